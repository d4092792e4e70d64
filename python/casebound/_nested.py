"""Dictionaries as nested cases."""

import json
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any, NamedTuple, TypeAlias, TypeGuard

import numpy as np
import pandas as pd
from sklearn.utils import check_consistent_length

from ._columns import Column, Symbolic, listed, numbered

Records: TypeAlias = Sequence[Mapping[str, Any]]


class NestedCases(NamedTuple):
    lines: str
    symbolic: list[str]
    target: Column
    ids: Column


def are_records(X: object) -> TypeGuard[Records]:
    return isinstance(X, list | tuple) and bool(X) and all(isinstance(case, Mapping) for case in X)


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(member) for key, member in value.items()}
    if isinstance(value, Set):
        # A set's order changes from run to run, and the model's bytes must not.
        return sorted(map(_plain, value), key=repr)
    if isinstance(value, list | tuple):
        return [_plain(member) for member in value]
    return None if value is pd.NA or value != value else value


def _lines(records: Iterable[Mapping[Any, Any]]) -> str:
    return "\n".join(json.dumps(_plain(record), allow_nan=False) for record in records)


def nested_cases(records: Records, target: Column, symbolic: Symbolic) -> NestedCases:
    """Cases that are named by their place from 0."""
    check_consistent_length(records, target.values)
    while any(target.name in record for record in records):
        target = target._replace(name=f"{target.name}_")
    # The reader wants a class on each line; the real ones come beside the text.
    lines = _lines({**record, target.name: True} for record in records)
    return NestedCases(lines, [str(path) for path in listed(symbolic)], target, numbered(len(records)))


def nested_queries(X: object) -> str:
    if isinstance(X, pd.DataFrame):
        return _lines(X.to_dict("records"))
    if not are_records(X):
        raise ValueError("this model has nested cases, so X must be a list of dictionaries, or a frame")
    return _lines(X)
