"""What the regressor and the classifier share."""

import json
from collections.abc import Mapping, Sequence
from numbers import Integral
from os import PathLike
from typing import Any, Literal, Self, TypeAlias, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from ._columns import (
    Cases,
    Column,
    Data,
    Symbolic,
    as_rows,
    cases,
    column_name,
    default_names,
    group_column,
    listed,
    names_of,
    query_columns,
)
from ._core import Model
from ._nested import NestedCases, Records, are_records, nested_queries
from ._report import Report
from ._running import running

Path: TypeAlias = str | PathLike[str]
Seed: TypeAlias = int | np.random.RandomState | None
Backend: TypeAlias = Literal["auto", "gpu", "cpu", "reference"]
Measure: TypeAlias = dict[str, Any] | Literal["uniform", "euclidean"]
Levels: TypeAlias = float | Sequence[float] | None
ErrorName: TypeAlias = Literal["str", "b2p", "ss2p", "pii", "pci", "pci-loo", "width"]
Floats: TypeAlias = NDArray[np.float64]

_LEARNING = ("population", "generations", "mutation", "init", "weights_only", "sample")


def listed_levels(levels: Levels) -> list[float]:
    listed: list[float] = [] if levels is None else np.ravel(levels).astype(float).tolist()
    if levels is not None and not (listed and all(0 < level < 1 for level in listed)):
        raise ValueError(f"confidence_level must lie between 0 and 1, such as 0.9 or [0.8, 0.95], not {levels!r}")
    return listed


def _titles(X: object) -> list[str]:
    """What a frame's index calls the queries, unless it only numbers them."""
    if not isinstance(X, pd.DataFrame) or (X.index.name is None and X.index.dtype.kind == "i"):
        return []
    return [label if isinstance(label, str) else f"{X.index.name or 'row'} {label}" for label in X.index]


class CaseEstimator(BaseEstimator):
    confidence_level: Levels
    time: str | int | None
    init: Measure | None
    time_limit: float | None
    backend: Backend
    adapter: str | None
    symbolic: Symbolic
    keep: Symbolic
    random_state: Seed
    n_jobs: int | None
    verbose: bool
    _model: Model

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _forget(self) -> None:
        """A fit that fails must not leave the last model under the new columns."""
        for name in ("_model", "n_features_in_", "feature_names_in_", "retention_"):
            self.__dict__.pop(name, None)
        self._names: list[str] = []

    def _cases(self, X: Data, target: Column) -> Cases:
        self._forget()
        rows = as_rows(X)
        found = cases(rows, target, self.symbolic)
        validate_data(self, rows, skip_check_array=True)
        self._names, self._by_name = [column.name for column in found.attributes], False
        return found._replace(keep=[str(column_name("keep", key, self._names)) for key in listed(self.keep)])

    def _settings(self, *parameters: str) -> dict[str, Any]:
        """The parameters that are given, under their names in a model file."""
        settings = {name.replace("_", "-"): getattr(self, name) for name in parameters + _LEARNING}
        if isinstance(self.init, dict):
            settings["init"] = {"given": self.init}
        seed: object = self.random_state
        if seed is not None and not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        return {name: value for name, value in (settings | {"seed": seed}).items() if value is not None}

    def _train(
        self,
        cases: Cases | NestedCases,
        groups: ArrayLike | None,
        labels: Literal["numbers", "classes"],
        settings: Mapping[str, Any],
    ) -> None:
        if isinstance(cases, Cases):
            time = column_name("time", self.time, self._names)
            cases = cases._replace(groups=group_column(groups, cases), time=time)
        elif groups is not None or self.time is not None or self.keep is not None:
            raise ValueError("nested cases take no groups, time or keep; make a table with pandas.json_normalize")
        with running("training", self.n_jobs, self.verbose) as runner:
            self._model = Model.train(cases, labels, settings, (self.backend, self.adapter), self.time_limit, runner)

    @classmethod
    def _of_file(cls, model: Model, description: Mapping[str, Any]) -> Self:
        settings = {name.replace("-", "_"): value for name, value in description["settings"].items()}
        known = cls._get_param_names()
        self = cls(random_state=settings["seed"], **{name: settings[name] for name in known if name in settings})
        self._model, self._names, self._by_name = model, description["attributes"], True
        self.time = description["time"]
        self.confidence_level = None if settings["uncalibrated"] else settings["confidence"]
        if isinstance(self.init, dict):
            self.init = self.init["given"]
        if self._names:
            self.n_features_in_ = len(self._names)
        if self._names != default_names(len(self._names)):
            self.feature_names_in_ = np.array(self._names, dtype=object)
        return self

    def _fitted(self) -> Model:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        return self._model

    def _queries(self, X: Data) -> list[Column]:
        self._fitted()
        rows = as_rows(X)
        if self._by_name and (names := names_of(rows)) != default_names(rows.shape[1]):
            return query_columns(rows, names)
        if names_of(rows) != self._names:
            validate_data(self, rows, skip_check_array=True, reset=False)
        return query_columns(rows, self._names)

    def _any_queries(self, X: Data | Records) -> list[Column] | str:
        self._fitted()
        return self._queries(cast(Data, X)) if self._names and not are_records(X) else nested_queries(X)

    def _levels(self, given: Levels) -> Sequence[float | None]:
        return listed_levels(self.confidence_level if given is None else given) or [None]

    def _explain(self, X: object, queries: list[Column] | str, level: float | None, k: int) -> list[Report]:
        check_scalar(k, "k", Integral, min_val=1)
        with running("explaining", self.n_jobs, self.verbose) as runner:
            return [Report(*forms) for forms in self._fitted().explain(queries, _titles(X), level, k, runner)]

    def summary(self) -> Report:
        """What `casebound train` prints about the model."""
        with running("summing up", self.n_jobs, verbose=False) as runner:
            return Report(*self._fitted().summary(runner))

    def save(self, path: Path) -> None:
        """Write a model file, which `load` and the command line read. It holds the training cases."""
        self._fitted().write(path)

    @property
    def measures_(self) -> list[dict[str, Any]]:
        """A list that holds the learned measure, in the format of a measure file."""
        return list(json.loads(self._fitted().measures()))

    @property
    def feature_importances_(self) -> Floats:
        """Each attribute's share of the weight."""
        weights = self.summary()["weights"]
        return np.array([weights.get(name, 0.0) for name in self._names])

    def export(self, path: Path, to: Literal["json", "mycbr", "cbrkit"] = "json") -> list[str]:
        """Write the measure for another tool, and return notes on what that format changes."""
        return self._fitted().export(path, to)
