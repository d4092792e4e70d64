"""Retrieving an estimator's cases, adding to them and taking some out."""

import json
import warnings
from collections.abc import Hashable, Iterable, Sequence
from numbers import Integral
from typing import Literal, Self, TypeAlias, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_scalar

from . import _core
from ._columns import Cases, Column, Data, Symbolic, cases, column_name, group_column, listed, symbol
from ._estimator import CaseEstimator
from ._nested import NestedCases
from ._report import Report
from ._running import running

Rows: TypeAlias = NDArray[np.intp]
Distances: TypeAlias = NDArray[np.float64]


class CaseBaseEstimator(CaseEstimator):
    @overload
    def kneighbors(
        self,
        X: Data | None = ...,
        n_neighbors: int | None = ...,
        return_distance: Literal[True] = ...,
        *,
        same: Symbolic = ...,
    ) -> tuple[Distances, Rows]: ...
    @overload
    def kneighbors(
        self,
        X: Data | None = ...,
        n_neighbors: int | None = ...,
        *,
        return_distance: Literal[False],
        same: Symbolic = ...,
    ) -> Rows: ...
    def kneighbors(
        self,
        X: Data | None = None,
        n_neighbors: int | None = None,
        return_distance: bool = True,
        *,
        same: Symbolic = None,
    ) -> tuple[Distances, Rows] | Rows:
        """The distances (1 - similarity) and the places of each query's nearest cases, as in scikit-learn.

        There are 10 unless `n_neighbors` is given. With no `X`, each case is a query and is not its own neighbour.
        With `same`, only cases count that equal the query in those columns. Where they are too few, the list is filled
        up with an infinite distance and the number of cases.
        """
        model = self._fitted()
        available = model.cases() - (X is None)
        count = min(10, available) if n_neighbors is None else n_neighbors
        if not (isinstance(count, int | np.integer) and 1 <= count <= available):
            raise ValueError(f"n_neighbors must be a whole number from 1 to {available}, not {count!r}")
        queries = None if X is None else self._queries(X)
        with running("retrieving", self.n_jobs, self.verbose) as runner:
            distances, rows = _core.nearest(model, queries, count, self._same(same), runner)
        return (distances.reshape(-1, count), rows.reshape(-1, count)) if return_distance else rows.reshape(-1, count)

    def retrieve(self, X: Data, k: int = 10, same: Symbolic = None) -> pd.DataFrame:
        """The table of `casebound retrieve`: `query`, `rank`, `case`, `similarity` and the case's own columns."""
        check_scalar(k, "k", Integral, min_val=1)
        with running("retrieving", self.n_jobs, self.verbose) as runner:
            found = _core.retrieve(self._fitted(), self._queries(X), k, self._same(same), runner)
        table = pd.DataFrame(**json.loads(found))
        if isinstance(X, pd.DataFrame):
            table["query"] = X.index.to_flat_index()[table["query"].to_numpy(int)]
        return table

    def remove(self, names: Iterable[Hashable]) -> Self:
        """Take cases out, by the names that `retrieve` gives them. The measure stays, and later cases move up."""
        spelt = [names] if isinstance(names, str) else [symbol(name) for name in names]
        with running("removing", self.n_jobs, self.verbose) as runner:
            self._take(_core.remove(self._fitted(), spelt, runner))
        return self

    def _take(self, model: _core.Model, new_classes: Sequence[object] = ()) -> None:
        """Carries on with a model that has other cases."""
        self._model = model

    def _same(self, same: Symbolic) -> list[str]:
        return [key if isinstance(key, str) else str(column_name("same", key, self._names)) for key in listed(same)]

    def _more_cases(self, X: Data, target: Column, groups: ArrayLike | None) -> Cases:
        attributes = self._queries(X)
        found = cases(X, target, None)
        return found._replace(attributes=attributes, groups=group_column(groups, found))

    def _add(self, more: Cases | NestedCases, new_classes: Sequence[object] = ()) -> None:
        with running("adding", self.n_jobs, self.verbose) as runner:
            model, data, text = _core.add(self._fitted(), more, runner)
        self._take(model, new_classes)
        self.retention_ = Report(data, text)
        if reasons := self.retention_["training_due"]:
            warnings.warn(f"it is time to fit again on all cases: {'; '.join(reasons)}", stacklevel=3)
