"""The batch evaluator and the similarity matrix."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._columns import Data, Symbolic, as_rows, cases, columns, names_of, numeric_target
from ._estimator import Backend, Measure
from ._regressor import ErrorName
from ._running import running

# "auto" starts a GPU only for work that repays it, and an optimiser calls many times.
_EXPECTED_CALLS = 100


class Scorer:
    """Keeps cases on a backend, and computes the errors of whole batches of measures.

    Parameters
    ----------
    X, y : The cases and their numeric labels.
    errors : The errors to compute; all seven by default, and fewer are quicker.
    bins : The number of equal bins in the profile (15 by default), or a list of their edges.

    The others are those of `CaseRegressor`.
    """

    def __init__(
        self,
        X: Data,
        y: ArrayLike,
        *,
        errors: ErrorName | Sequence[ErrorName] | None = None,
        bins: int | Sequence[float] | None = None,
        symbolic: Symbolic = None,
        backend: Backend = "auto",
        adapter: str | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        found = cases(X, numeric_target(y), symbolic)
        attributes = [column._replace(values=column.values.copy()) for column in found.attributes]
        found = found._replace(attributes=attributes, target=found.target._replace(values=found.target.values.copy()))
        calls = _EXPECTED_CALLS if backend == "auto" else 1
        self._arguments = (found, bins, [errors] if isinstance(errors, str) else errors, (backend, adapter), calls)
        self.n_jobs, self.verbose = n_jobs, verbose
        self._by_process = {os.getpid(): _core.Scorer(*self._arguments)}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_by_process": {}}

    def _own(self) -> _core.Scorer:
        # A device cannot follow a fork or a pickle, so each process opens its own.
        if os.getpid() not in self._by_process:
            self._by_process[os.getpid()] = _core.Scorer(*self._arguments)
        return self._by_process[os.getpid()]

    def score(self, measures: Measure | Iterable[Measure]) -> dict[str, NDArray[Any]]:
        """An array for each error, with a value for each measure, and `profile` with a row for each.

        A measure is a dictionary in the format of a measure file, "uniform" or "euclidean". The counts `pii`, `pci`
        and `pci-loo` are exact integers. With `b2p` there is a `boundary` too.
        """
        batch: list[Any] = [measures] if isinstance(measures, dict | str) else list(measures)
        if not batch:
            raise ValueError("there is no measure to score; give at least one")
        with running("scoring", self.n_jobs, self.verbose) as runner:
            return self._own().score(batch, runner)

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
