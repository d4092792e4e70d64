"""The native module. Arrays come back flat, in C order, and reports as JSON."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, Self, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from ._columns import Cases, Column
from ._nested import NestedCases

__all__ = ["VERSION", "Model", "Runner", "Scorer", "add", "nearest", "remove", "retrieve", "similarity"]

_Path: TypeAlias = str | PathLike[str]
_Backend: TypeAlias = tuple[str, str | None]
_Queries: TypeAlias = list[Column] | str
_Floats: TypeAlias = NDArray[np.float64]

VERSION: str

@final
class Runner:
    """A call's threads (0 for one on each core), and who is told the share of its work that is done."""

    def __new__(cls, threads: int, report: Callable[[float], object] | None) -> Self: ...

@final
class Model:
    def __new__(cls, json: str) -> Self: ...
    def __getnewargs__(self) -> tuple[str]: ...
    @staticmethod
    def read(path: _Path) -> Model: ...
    def write(self, path: _Path) -> None: ...
    def export(self, path: _Path, to: str) -> list[str]: ...
    @staticmethod
    def train(
        cases: Cases | NestedCases,
        labels: Literal["numbers", "classes"],
        options: Mapping[str, Any],
        backend: _Backend,
        time_limit: float | None,
        runner: Runner,
    ) -> Model: ...
    def description(self) -> str:
        """Its `attributes` (none for nested cases), `time`, `settings` and, for a classifier, `classes`."""

    def cases(self) -> int: ...
    def measures(self) -> str: ...
    def summary(self, runner: Runner) -> tuple[str, str]:
        """JSON and text."""

    def intervals(
        self, queries: _Queries, levels: Sequence[float | None], runner: Runner
    ) -> tuple[_Floats, _Floats, NDArray[np.bool_]]:
        """The points, the ends by query, end and level, and whether each query lies outside the cases."""

    def classes(
        self, queries: _Queries, level: float | None, for_each_class: bool, runner: Runner
    ) -> tuple[NDArray[np.intp], _Floats, NDArray[np.bool_], NDArray[np.bool_]]:
        """The answers' places, the probabilities and sets if wanted, and whether each query lies outside the cases."""

    def explain(
        self, queries: _Queries, titles: list[str], level: float | None, comparables: int, runner: Runner
    ) -> list[tuple[str, str, str]]:
        """JSON, text and HTML for each query."""

@final
class Scorer:
    def __new__(
        cls,
        cases: Cases,
        bins: int | Sequence[float] | None,
        errors: Sequence[str] | None,
        solution_similarity: Mapping[str, Any] | None,
        backend: _Backend,
        expected_batches: int,
    ) -> Self: ...
    def used_gpu(self) -> bool: ...
    def score(self, measures: Sequence[object], runner: Runner) -> dict[str, NDArray[Any]]: ...
    def score_matrix(self, matrix: _Floats, runner: Runner) -> dict[str, NDArray[Any]]: ...

def nearest(
    model: Model, queries: list[Column] | None, count: int, same: list[str], runner: Runner
) -> tuple[_Floats, NDArray[np.intp]]:
    """The distances and the rows, `count` for each query."""

def retrieve(model: Model, queries: list[Column], count: int, same: list[str], runner: Runner) -> str:
    """The `columns` and the `data` of a table, in which a query goes by its place."""

def add(model: Model, cases: Cases | NestedCases, runner: Runner) -> tuple[Model, str, str]:
    """The new model, and the report as JSON and text."""

def remove(model: Model, names: list[str], runner: Runner) -> Model: ...
def similarity(cases: list[Column], measure: object, backend: _Backend, runner: Runner) -> _Floats: ...
