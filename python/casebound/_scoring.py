"""The batch evaluator and the similarity matrix."""

import os
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._columns import (
    Column,
    Data,
    Symbolic,
    as_rows,
    cases,
    columns,
    labels,
    names_of,
    numeric_target,
    symbols,
    target_name,
)
from ._estimator import Backend, ErrorName, Measure
from ._running import running

# "auto" starts a GPU only for work that repays it, and an optimiser calls many times.
_EXPECTED_CALLS = 100


def _is_matrix(measure: object) -> bool:
    return getattr(measure, "ndim", None) == 2


def _target(y: ArrayLike) -> Column:
    """Numbers if the labels can be read as such, and else classes."""
    cells = labels(y, None)
    try:
        cells.astype(np.float64)
    except (TypeError, ValueError):
        return symbols(target_name(y), cells)
    return numeric_target(y)


class Scorer:
    """Keeps cases on a backend, and computes the errors of whole batches of measures.

    Parameters
    ----------
    X, y : The cases and their labels, which are numbers or classes. `X` may be None if only matrices are scored.
    errors : The errors to compute; all seven by default, and fewer are quicker.
    bins : The number of equal bins in the profile (15 by default), or a list of their edges.
    solution_similarity : How alike two labels are: a dictionary with a "table" or with "points". Without it numbers
        are alike by their difference, and classes only if they are equal.

    The others are those of `CaseRegressor`.
    """

    def __init__(
        self,
        X: Data | None,
        y: ArrayLike,
        *,
        errors: ErrorName | Sequence[ErrorName] | None = None,
        bins: int | Sequence[float] | None = None,
        solution_similarity: Mapping[str, Any] | None = None,
        symbolic: Symbolic = None,
        backend: Backend = "auto",
        adapter: str | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        target = _target(y)
        self._size, self._has_attributes = len(target.values), X is not None
        found = cases(np.zeros((self._size, 1)) if X is None else X, target, symbolic)
        attributes = [column._replace(values=column.values.copy()) for column in found.attributes]
        found = found._replace(attributes=attributes, target=found.target._replace(values=found.target.values.copy()))
        calls = _EXPECTED_CALLS if backend == "auto" else 1
        names = [errors] if isinstance(errors, str) else errors
        self._arguments = (found, bins, names, deepcopy(solution_similarity), (backend, adapter), calls)
        self.n_jobs, self.verbose = n_jobs, verbose
        self._by_process = {os.getpid(): _core.Scorer(*self._arguments)}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_by_process": {}}

    def _own(self) -> _core.Scorer:
        # A device cannot follow a fork or a pickle, so each process opens its own.
        if os.getpid() not in self._by_process:
            self._by_process[os.getpid()] = _core.Scorer(*self._arguments)
        return self._by_process[os.getpid()]

    def score(self, measures: Measure | NDArray[Any] | Iterable[Measure | NDArray[Any]]) -> dict[str, NDArray[Any]]:
        """An array for each error, with a value for each measure, and `profile` with a row for each.

        A measure is a dictionary in the format of a measure file, "uniform" or "euclidean", or an array with the
        similarities of all pairs, with the query as the row. The counts `pii`, `pci` and `pci-loo` are exact integers.
        With `b2p` there is a `boundary` too.
        """
        is_one = isinstance(measures, dict | str) or _is_matrix(measures)
        batch: list[Any] = [measures] if is_one else list(measures)
        if not batch:
            raise ValueError("there is no measure to score; give at least one")
        with running("scoring", self.n_jobs, self.verbose) as runner:
            parts = []
            for are_matrices, run in groupby(batch, _is_matrix):
                if are_matrices:
                    parts += [self._own().score_matrix(self._checked(matrix), runner) for matrix in run]
                elif self._has_attributes:
                    parts.append(self._own().score(list(run), runner))
                else:
                    raise ValueError("a measure needs the cases' attributes; give the Scorer an X, or score a matrix")
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def _checked(self, matrix: ArrayLike) -> NDArray[np.float64]:
        cells = np.asarray(matrix, dtype=np.float64)
        if cells.shape != (self._size, self._size):
            remedy = f"it needs a row and a column for each of the {self._size} cases"
            raise ValueError(f"the matrix has the shape {cells.shape}; {remedy}")
        return cells

    @property
    def used_gpu(self) -> bool:
        """Whether any result so far came from a GPU."""
        return self._own().used_gpu()


def similarity(
    X: Data,
    measure: Measure = "uniform",
    *,
    symbolic: Symbolic = None,
    backend: Backend = "auto",
    adapter: str | None = None,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> NDArray[np.float64]:
    """The similarity of every pair of rows, with the query as the row of the matrix."""
    rows = as_rows(X)
    with running("comparing", n_jobs, verbose) as runner:
        cells = _core.similarity(columns(rows, names_of(rows), symbolic), measure, (backend, adapter), runner)
    return cells.reshape(len(rows), len(rows))
