"""Dictionaries as nested cases."""

import json
import math
from collections.abc import Iterable, Mapping, Set
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from sklearn.utils import check_consistent_length

from ._columns import DAY, EPOCH, Column, Symbolic, listed, numbered, symbol
from ._frames import as_pandas

Record: TypeAlias = Mapping[Any, Any]
Records: TypeAlias = Iterable[Record]


class NestedCases(NamedTuple):
    lines: str
    symbolic: list[str]
    target: Column
    ids: Column


def is_nested(X: object) -> bool:
    """Whether it is a sequence of dictionaries, or a frame with dictionaries or collections in its cells."""
    if isinstance(X, pd.DataFrame):
        columns = (X.iloc[:, place] for place, dtype in enumerate(X.dtypes) if dtype == np.dtype(object))
        return any(issubclass(kind, Mapping | Set | list) for cells in columns for kind in set(map(type, cells)))
    is_sequence = isinstance(X, list | tuple) or (getattr(X, "ndim", None) == 1 and getattr(X, "dtype", None) == "O")
    return is_sequence and isinstance(X, Iterable) and any(isinstance(case, Mapping) for case in X)


def are_records(X: object) -> bool:
    """Whether it is a sequence of dictionaries."""
    return not isinstance(X, pd.DataFrame) and is_nested(X)


def _of_row(row: Record) -> Record:
    """A name such as `box.kg` is a path, as in `json_normalize`. Each cell joins the set at its first key."""
    record: dict[str, list[object]] = {}
    for name, value in row.items():
        first, *rest = str(name).split(".")
        for key in reversed(rest):
            value = {key: value}
        record.setdefault(first, []).append(value)
    return record


def _records(X: Any) -> list[dict[str, object]]:
    records = []
    for row, case in enumerate(map(_of_row, X.to_dict("records")) if isinstance(X, pd.DataFrame) else X):
        try:
            if not isinstance(case, Mapping):
                raise ValueError("this is not a dictionary; give {} for a case of which nothing is known")
            records.append(_plain_record(case))
        except ValueError as cause:
            raise ValueError(f"row {row} of X: {cause}") from None
    return records


def _plain_record(record: Record) -> dict[str, object]:
    return {str(key): _plain(value) for key, value in record.items()}


def _plain(value: Any) -> object:
    """What JSON can hold, by the rules for the cells of a table."""
    if isinstance(value, Mapping):
        return _plain_record(value)
    if isinstance(value, Set):
        # A set's order changes from run to run, and the model's bytes must not.
        return sorted(map(_plain, value), key=repr)
    if isinstance(value, list | tuple | np.ndarray):
        return [_plain(member) for member in value]
    if isinstance(value, str | bool | int):
        return value
    if pd.isna(value):
        return None
    if isinstance(value, date | np.datetime64):
        return (pd.to_datetime(value, utc=True) - EPOCH) / DAY
    if isinstance(value, timedelta | np.timedelta64):
        return pd.Timedelta(value) / DAY
    if isinstance(value, float | np.floating | Decimal):
        if math.isinf(value):
            raise ValueError("it has an infinite value; make it finite or missing")
        return float(value)
    return value.item() if isinstance(value, np.integer | np.bool_) else symbol(value)


def nested_cases(X: object, target: Column, symbolic: Symbolic) -> NestedCases:
    """Cases that are named by their place from 0."""
    records = _records(X)
    check_consistent_length(records, target.values)
    while any(target.name in record for record in records):
        target = target._replace(name=f"{target.name}_")
    # The reader wants a class on each line; the real ones come beside the text.
    lines = "\n".join(json.dumps(record | {target.name: True}) for record in records)
    return NestedCases(lines, [str(path) for path in listed(symbolic)], target, numbered(len(records)))


def nested_queries(X: object) -> str:
    X = as_pandas(X)
    if not isinstance(X, pd.DataFrame) and not is_nested(X):
        raise ValueError("this model has nested cases, so X must be a list of dictionaries, or a frame")
    return "\n".join(map(json.dumps, _records(X)))
