"""Arrays and frames as columns of numbers or symbols."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from narwhals.typing import IntoFrame
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array, check_consistent_length, column_or_1d

from ._frames import as_pandas

Data: TypeAlias = pd.DataFrame | IntoFrame | ArrayLike
Rows: TypeAlias = pd.DataFrame | NDArray[Any]
Symbolic: TypeAlias = Collection[str | int] | None

_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_DATES = {"date", "datetime", "datetime64"}
# Larger whole numbers lose digits as floats.
_MAX_EXACT = 2**53
DAY = pd.Timedelta(days=1)
EPOCH = pd.Timestamp("1970-01-01", tz="UTC")


class Column(NamedTuple):
    """Numbers with NaN for a gap or, with `symbols`, indices into those with -1 for a gap."""

    name: str
    values: NDArray[Any]
    symbols: list[str] | None = None
    dates: bool = False


class Cases(NamedTuple):
    attributes: list[Column]
    target: Column
    ids: Column
    groups: Column | None = None
    time: str | None = None
    keep: Sequence[str] = ()


def as_rows(X: Data) -> Rows:
    """A frame or a two-dimensional array that is not empty, with the types of its columns untouched."""
    if type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "iuf":
        return X
    X = as_pandas(X)
    if isinstance(X, pd.DataFrame) and not X.empty:
        return X
    if isinstance(X, np.ma.MaskedArray):
        return pd.DataFrame(X)
    if isinstance(X, list | tuple | pd.Series) and isinstance(next(iter(X), None), Mapping):
        raise ValueError("X holds dictionaries, and a table is needed here; make one with pandas.json_normalize")
    # NumPy would turn the numbers of a list into text if there is any text beside them.
    rows: Rows = check_array(X, dtype=object if isinstance(X, list | tuple) else None, ensure_all_finite=False)
    return rows


def default_names(count: int) -> list[str]:
    return [f"x{place}" for place in range(count)]


def names_of(rows: Rows) -> list[str]:
    """The names of a frame's columns if they are all text, as scikit-learn has it, and otherwise x0, x1 and so on."""
    names: list[Any] = np.asarray(getattr(rows, "columns", [None]), dtype=object).tolist()
    return names if all(isinstance(name, str) for name in names) else default_names(rows.shape[1])


def columns(rows: Rows, names: Sequence[str], symbolic: Symbolic = None) -> list[Column]:
    forced = {column_name("symbolic", key, names) for key in listed(symbolic)}
    return [(symbols if name in forced else _column)(name, cells) for name, cells in _by_name(rows, names)]


def query_columns(rows: Rows, names: Sequence[str]) -> list[Column]:
    """Long whole numbers go as text, which the model reads as symbols or as numbers, whichever it has."""
    return [_exact_column(name, cells) for name, cells in _by_name(rows, names)]


def _by_name(rows: Rows, names: Sequence[str]) -> Iterator[tuple[str, Any]]:
    cells: Any = (series for _, series in rows.items()) if isinstance(rows, pd.DataFrame) else rows.T
    return zip(names, cells, strict=True)


def _exact_column(name: str, cells: Any) -> Column:
    column = _column(name, cells)
    may_be_whole = column.symbols is None and not column.dates and cells.dtype.kind in "iuO"
    return symbols(name, cells) if may_be_whole and (np.abs(column.values) >= _MAX_EXACT).any() else column


def listed(symbolic: Symbolic) -> list[str | int]:
    return [] if symbolic is None else [symbolic] if isinstance(symbolic, str) else list(symbolic)


def column_name(parameter: str, key: str | int | None, names: Sequence[str]) -> str | None:
    """The column that a parameter gives by name or by place from 0."""
    if key is None:
        return None
    if key in names:
        return str(key)
    if key in range(len(names)):
        return names[int(key)]
    raise ValueError(f"{parameter} names {key!r}, but X has no such column; give a name, or a place from 0")


def group_column(groups: ArrayLike | None, cases: Cases) -> Column | None:
    if groups is None:
        return None
    if np.shape(groups) != cases.target.values.shape:
        raise ValueError(f"groups must hold one value for each case, but its shape is {np.shape(groups)}")
    return symbols(str(getattr(groups, "name", None) or "group"), pd.Series(np.asarray(groups, dtype=object)))


def _column(name: str, cells: Any) -> Column:
    kind = cells.dtype.kind
    if kind in ("i", "u", "f") and isinstance(cells.dtype, np.dtype):
        return Column(name, np.require(getattr(cells, "values", cells), np.float64, "A"))
    if kind == "c":
        raise ValueError(f"Complex data not supported: column {name!r} must hold real numbers or symbols")
    if isinstance(cells.dtype, pd.CategoricalDtype | pd.StringDtype):
        return symbols(name, cells.array)
    content = pd.api.types.infer_dtype(cells, skipna=True)
    if content in _NUMBERS:
        return Column(name, pd.Series(cells).to_numpy(np.float64, na_value=np.nan))
    if content in _DATES:
        since = pd.to_datetime(pd.Series(cells), utc=True) - EPOCH
        return Column(name, (since / DAY).to_numpy(np.float64), dates=True)
    if content == "time":
        since = pd.to_timedelta(pd.Series(cells).map(str, na_action="ignore"))
        return Column(name, (since / DAY).to_numpy(np.float64), dates=True)
    if content in ("timedelta", "timedelta64"):
        return Column(name, (pd.to_timedelta(pd.Series(cells)) / DAY).to_numpy(np.float64))
    return symbols(name, cells)


def symbols(name: str, cells: Any) -> Column:
    try:
        codes, distinct = pd.factorize(cells)
    except TypeError:
        # A cell such as a list has no hash, so its text stands for it.
        codes, distinct = pd.factorize(pd.Series(cells).map(symbol, na_action="ignore"))
    return Column(name, codes, [symbol(value) for value in distinct.tolist()])


def symbol(value: object) -> str:
    """A value as a file would spell it: pandas turns the 3 of a column with gaps into 3.0."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def cases(X: Data, target: Column, symbolic: Symbolic) -> Cases:
    """Cases that are named by a frame's index, or else by their row from 0."""
    rows = as_rows(X)
    check_consistent_length(rows, target.values)
    names = names_of(rows)
    while target.name in names:
        target = target._replace(name=f"{target.name}_")
    if isinstance(rows, pd.DataFrame):
        index, name = rows.index.to_flat_index(), str(rows.index.name or "row")
        ids = _exact_column(name, index) if index.dtype.kind == "i" else symbols(name, index)
    else:
        ids = numbered(len(rows))
    return Cases(columns(rows, names, symbolic), target, ids)


def numbered(count: int) -> Column:
    return Column("row", np.arange(count, dtype=np.float64))


def target_name(y: object) -> str:
    name = getattr(y, "name", None)
    return name if isinstance(name, str) and name else "y"


def labels(y: ArrayLike, dtype: type | None) -> NDArray[Any]:
    """One label for each case, with none missing."""
    if y is None:
        raise ValueError("learning from cases requires y to be passed, but the target y is None")
    checked: NDArray[Any] = column_or_1d(check_array(y, ensure_2d=False, dtype=dtype, input_name="y"), warn=True)
    return checked


def numeric_target(y: ArrayLike) -> Column:
    return Column(target_name(y), labels(y, np.float64))
