"""Explanations and summaries, for people and for programs."""

import html
import json
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any


class Report(Mapping[str, Any]):
    """Prints as the command line's text, and has the keys of its `--json`."""

    def __init__(self, data: str, text: str, markup: str | None = None) -> None:
        self._json, self._text, self._markup = data, text, markup

    @cached_property
    def _data(self) -> dict[str, Any]:
        return dict(json.loads(self._json))

    def __getitem__(self, key: str) -> Any:
        return self._data[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._data)

    def __len__(self) -> int:
        return len(self._data)

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return self._markup or f"<pre>{html.escape(self._text)}</pre>"
