"""Classes, with calibrated probabilities and sets."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from ._columns import Cases, Column, Data, Symbolic, column_name, labels, symbol, symbols, target_name
from ._core import Model
from ._cycle import CaseBaseEstimator
from ._estimator import Backend, ErrorName, Floats, Levels, Measure, Seed, listed_levels
from ._frames import as_pandas
from ._nested import NestedCases, Records, is_nested, nested_cases
from ._report import Report
from ._running import running

_LID_FAMILY = ("conditions", "min_support", "caching", "reuse", "shortlist", "agents", "dealing", "vote")


def _typed(names: list[str]) -> NDArray[Any]:
    """A file's classes as whole numbers or truth values, if all are spelt as Python spells those."""
    if set(names) <= {"False", "True"}:
        return np.array([name == "True" for name in names])
    if all(name.removeprefix("-").isdecimal() and len(name) < 19 and str(int(name)) == name for name in names):
        return np.array([int(name) for name in names])
    return np.array(names, dtype=object)


def _class_target(y: ArrayLike, solution_similarity: object) -> tuple[Column, NDArray[Any]]:
    """The target, and its distinct values. With a solution similarity, fractions are classes too."""
    classes = labels(y, dtype=None)
    target = symbols(target_name(y), classes)
    if (gaps := np.flatnonzero(target.values < 0)).size:
        raise ValueError(f"y has no class in row {gaps[0]}; leave that case out")
    distinct = classes[np.unique(target.values, return_index=True)[1]]
    if solution_similarity is None:
        check_classification_targets(distinct if len(distinct) <= 20 else classes)
    return target, distinct


class CaseClassifier(ClassifierMixin, CaseBaseEstimator):
    """Classifies a query by similar cases, with calibrated probabilities and a short term that it shares with them.

    Parameters
    ----------
    method : "weighted" lets the nearest cases vote under a learned measure, and "ccbi" lets each case exclude classes.
        The LID family is "lid", "c-lid" with cached patterns, "antiunify", and a "committee" of agents with private
        cases. With None it is "weighted", unless the cases are nested or a parameter of another method is given.
    confidence_level : The share of true classes that the sets must hold, or several such shares. With None the sets
        are those of "ccbi" with no calibration: they promise nothing, and can be empty.
    solution_similarity : For "ccbi", how alike two classes are: a dictionary with a "table" or with "points".
    error, bins : For "ccbi", as in `CaseRegressor`.
    calibrate_by : A column, by name or by place from 0, within each of whose symbols the confidence must hold.
        With "target", or the name of y, it holds within each class.
    time : A column of dates or numbers, by name or by place from 0, in which queries come later than the cases.
    population, generations, mutation, init, weights_only, sample, time_limit, backend, adapter :
        For "weighted" and "ccbi", as in `CaseRegressor`.
    conditions : The conditions on symbols that LID may add.
    min_support : The fewest cases that a term of LID may keep, or "auto".
    caching, reuse : For "c-lid": which terms are kept as patterns, and when they are used.
    shortlist : For "antiunify": the most cases that a query is anti-unified with.
    agents, dealing, vote : For "committee": the number of agents, how cases are dealt out, and what a vote weighs.
    symbolic : Columns of numbers that are symbols, by name or by place from 0; in nested cases, by path.
    keep : Columns that are no attributes, but are shown with a case, by name or by place from 0.
    random_state : The seed of the folds and the dealing.
    n_jobs : Threads; by default OMP_NUM_THREADS, or else one for each core.
    verbose : Show a progress bar.

    Any other parameter that is None has the command line's default. One that the method does not read is refused.
    """

    def __init__(
        self,
        method: Literal["weighted", "ccbi", "lid", "c-lid", "antiunify", "committee"] | None = None,
        *,
        confidence_level: Levels = 0.9,
        solution_similarity: Mapping[str, Any] | None = None,
        error: ErrorName | None = None,
        bins: int | Sequence[float] | None = None,
        calibrate_by: str | int | None = None,
        time: str | int | None = None,
        population: int | None = None,
        generations: int | None = None,
        mutation: float | None = None,
        init: Measure | None = None,
        weights_only: bool = False,
        sample: int | None = None,
        time_limit: float | None = None,
        conditions: Literal["equal-or-not", "equal", "all-values"] | None = None,
        min_support: int | Literal["auto"] | None = None,
        caching: Literal["pure", "majority"] | None = None,
        reuse: Literal["lid-first", "patterns-first", "majority"] | None = None,
        shortlist: int | None = None,
        agents: int | None = None,
        dealing: Literal["even", "skewed"] | None = None,
        vote: Literal["endorsed", "plain"] | None = None,
        symbolic: Symbolic = None,
        keep: Symbolic = None,
        backend: Backend = "auto",
        adapter: str | None = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.method = method
        self.confidence_level = confidence_level
        self.solution_similarity = solution_similarity
        self.error = error
        self.bins = bins
        self.calibrate_by = calibrate_by
        self.time = time
        self.population = population
        self.generations = generations
        self.mutation = mutation
        self.init = init
        self.weights_only = weights_only
        self.sample = sample
        self.time_limit = time_limit
        self.conditions = conditions
        self.min_support = min_support
        self.caching = caching
        self.reuse = reuse
        self.shortlist = shortlist
        self.agents = agents
        self.dealing = dealing
        self.vote = vote
        self.symbolic = symbolic
        self.keep = keep
        self.backend = backend
        self.adapter = adapter
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Data | Records, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from an array, from a frame with categories, strings, dates and gaps, or from nested dictionaries.

        With `groups`, which has a value for each case, probabilities and sets hold for queries from new groups.
        """
        target, distinct = _class_target(y, self.solution_similarity)
        cases = self._any_cases(X, target)
        if len(target.values) == 1 and self.method in ("weighted", "ccbi"):
            raise ValueError("1 sample is too few to learn a measure from; add cases")
        settings = self._settings("method", "solution_similarity", "error", "bins", *_LID_FAMILY)
        settings["confidence"] = max(listed_levels(self.confidence_level), default=None)
        settings["uncalibrated"] = self.confidence_level is None
        is_by_class = self.calibrate_by in ("target", target.name) and self.calibrate_by not in self._names
        settings["calibrate-by"] = (
            target.name if is_by_class else column_name("calibrate_by", self.calibrate_by, self._names)
        )
        self._train(cases, groups, "classes", settings)
        self._know_classes(np.unique(distinct), json.loads(self._model.description())["classes"])
        return self

    def partial_fit(
        self, X: Data | Records, y: ArrayLike, classes: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Answer solved cases and then retain them, as `CaseRegressor.partial_fit` does. The first call is `fit`.

        A class may come at any time, and `classes_` has those that some case has. If `classes` is given, no other
        may be in `y`.
        """
        target, distinct = _class_target(y, self.solution_similarity)
        if classes is not None and not np.isin(distinct, classes).all():
            raise ValueError("y has a class that is not among the given classes")
        if not self.__sklearn_is_fitted__():
            return self.fit(X, y, groups)
        more = (
            self._more_cases(cast(Data, X), target, groups) if self._names else nested_cases(X, target, self.symbolic)
        )
        self._add(more, distinct.tolist())
        return self

    def _take(self, model: Model, new_classes: Sequence[object] = ()) -> None:
        values = {symbol(value): value for value in [*new_classes, *self.classes_.tolist()]}
        names = json.loads(model.description())["classes"]
        classes = np.array([values[name] for name in names], dtype=object if self.classes_.dtype == object else None)
        self._know_classes(np.unique(classes), names)
        self._model = model

    def _know_classes(self, classes: NDArray[Any], names: list[str]) -> None:
        """The model orders its classes by their names, and scikit-learn by their values."""
        self.classes_ = classes
        places = {symbol(value): place for place, value in enumerate(classes.tolist())}
        self._places = np.array([places[name] for name in names])

    def _any_cases(self, X: Data | Records, target: Column) -> Cases | NestedCases:
        X = as_pandas(X)
        if not is_nested(X):
            return self._cases(cast(Data, X), target)
        self._forget()
        return nested_cases(X, target, self.symbolic)

    @classmethod
    def _of_file(cls, model: Model, description: Mapping[str, Any]) -> Self:
        self = super()._of_file(model, description)
        self._know_classes(np.unique(_typed(description["classes"])), description["classes"])
        return self

    def _answers(
        self, X: Data | Records, level: float | None = None, for_each_class: bool = False
    ) -> tuple[NDArray[Any], Floats, NDArray[np.bool_], NDArray[np.bool_]]:
        with running("classifying", self.n_jobs, self.verbose) as runner:
            found, shares, sets, outside = self._fitted().classes(self._any_queries(X), level, for_each_class, runner)
        order = np.argsort(self._places)
        shares, sets = shares.reshape(-1, len(order)), sets.reshape(-1, len(order))
        return self.classes_[self._places[found]], shares[:, order], sets[:, order], outside

    def predict(self, X: Data | Records) -> NDArray[Any]:
        """The class of each query."""
        return self._answers(X)[0]

    def predict_proba(self, X: Data | Records) -> Floats:
        """Each class's calibrated probability. In the LID family, the answer need not be the likeliest class."""
        return self._answers(X, for_each_class=True)[1]

    def predict_set(self, X: Data | Records, confidence_level: Levels = None) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        """Classes `(n,)` and sets `(n, classes, levels)`, at the estimator's levels unless others are given."""
        answers = [self._answers(X, level, for_each_class=True) for level in self._levels(confidence_level)]
        return answers[0][0], np.stack([sets for _, _, sets, _ in answers], axis=-1)

    def outside(self, X: Data | Records) -> NDArray[np.bool_]:
        """Whether each query has a number beyond the cases' range, a new symbol, or a blank where no case has one."""
        return self._answers(X)[3]

    def explain(self, X: Data | Records, confidence_level: float | None = None, k: int = 6) -> list[Report]:
        """The term and `k` of the cases behind each class."""
        return self._explain(X, self._any_queries(X), self._levels(confidence_level)[0], k)
