"""The frames of other libraries as those of pandas, and sparse matrices as arrays."""

from typing import Any

import narwhals as nw
import pandas as pd
from scipy.sparse import issparse

# The reader's limits on a file of cases.
_MAX_ATTRIBUTES = 5_000
_MAX_CELLS = 100_000_000


def as_pandas(X: Any) -> Any:
    """Any frame as one of pandas, and a sparse matrix as a dense one. Other data is left as it is."""
    if isinstance(X, pd.DataFrame | pd.Series):
        return X
    if issparse(X):
        return _dense(X)
    frame = nw.from_native(X, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    elif not isinstance(frame, nw.DataFrame):
        if not hasattr(X, "__arrow_c_stream__") or nw.dependencies.is_into_series(X):
            return X
        frame = nw.from_arrow(X, backend="pyarrow")
    return pd.DataFrame({column.name: _series(column) for column in frame.iter_columns()})


def _series(column: nw.Series[Any]) -> pd.Series:
    """Goes through NumPy where that loses nothing, and otherwise through Python's values. Neither needs pyarrow."""
    dtype = column.dtype
    is_whole = dtype.is_integer() and not column.null_count()
    if is_whole or dtype.is_float() or dtype in (nw.Date, nw.Datetime, nw.Duration):
        return pd.Series(column.to_numpy())
    values = pd.Series(column.to_list(), dtype=object)
    return values.astype("category") if dtype in (nw.Categorical, nw.Enum) else values


def _dense(matrix: Any) -> Any:
    rows, columns = matrix.shape[0], matrix.shape[-1]
    if columns > _MAX_ATTRIBUTES or rows * columns > _MAX_CELLS:
        raise ValueError(
            f"the sparse X is {rows} by {columns}, and the limits are {_MAX_ATTRIBUTES} attributes and {_MAX_CELLS} "
            "cells; use fewer columns or rows, or give categories as they are and not one-hot"
        )
    return matrix.toarray()
