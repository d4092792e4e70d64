"""Explained classes."""

from collections.abc import Mapping
from typing import Any, Literal, Self, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from ._columns import Cases, Column, Data, Symbolic, labels, symbol, symbols, target_name
from ._core import Model
from ._estimator import CaseEstimator, Seed
from ._frames import as_pandas
from ._nested import NestedCases, Records, is_nested, nested_cases, nested_queries
from ._report import Report
from ._running import running


def _typed(names: list[str]) -> NDArray[Any]:
    """A file's classes as whole numbers or truth values, if all are spelt as Python spells those."""
    if set(names) <= {"False", "True"}:
        return np.array([name == "True" for name in names])
    if all(name.removeprefix("-").isdecimal() and len(name) < 19 and str(int(name)) == name for name in names):
        return np.array([int(name) for name in names])
    return np.array(names, dtype=object)


class CaseClassifier(ClassifierMixin, CaseEstimator):
    """Classifies a query by a short term that it shares with cases of one class.

    Parameters
    ----------
    method : LID, LID with cached patterns, anti-unification, or a committee of agents with private cases.
    conditions : The conditions on symbols that LID may add.
    caching, reuse : For "c-lid": which terms are kept as patterns, and when they are used.
    shortlist : For "antiunify": the most cases that a query is anti-unified with.
    agents, dealing, vote : For "committee": the number of agents, how cases are dealt out, and what a vote weighs.
    symbolic : Columns of numbers that are symbols, by name or by place from 0; in nested cases, by path.
    random_state : The seed of the dealing.
    n_jobs : Threads; by default OMP_NUM_THREADS, or else one for each core.
    verbose : Show a progress bar.

    A parameter that is None has the command line's default. One that the method does not read is refused.
    """

    def __init__(
        self,
        method: Literal["lid", "c-lid", "antiunify", "committee"] = "lid",
        *,
        conditions: Literal["equal-or-not", "equal", "all-values"] | None = None,
        caching: Literal["pure", "majority"] | None = None,
        reuse: Literal["lid-first", "patterns-first", "majority"] | None = None,
        shortlist: int | None = None,
        agents: int | None = None,
        dealing: Literal["even", "skewed"] | None = None,
        vote: Literal["endorsed", "plain"] | None = None,
        symbolic: Symbolic = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.method = method
        self.conditions = conditions
        self.caching = caching
        self.reuse = reuse
        self.shortlist = shortlist
        self.agents = agents
        self.dealing = dealing
        self.vote = vote
        self.symbolic = symbolic
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Data | Records, y: ArrayLike) -> Self:
        """Learn from an array, from a frame with categories, strings, dates and gaps, or from nested dictionaries."""
        classes = labels(y, dtype=None)
        target = symbols(target_name(y), classes)
        if (gaps := np.flatnonzero(target.values < 0)).size:
            raise ValueError(f"y has no class in row {gaps[0]}; leave that case out")
        distinct = classes[np.unique(target.values, return_index=True)[1]]
        check_classification_targets(distinct if len(distinct) <= 20 else classes)
        cases = self._any_cases(X, target)
        settings = self._settings("method", "conditions", "caching", "reuse", "shortlist", "agents", "dealing", "vote")
        with running("training", self.n_jobs, self.verbose) as runner:
            self._model = Model.train(cases, "classes", settings, ("auto", None), None, runner)
        self.classes_ = np.unique(distinct)
        return self

    def _any_cases(self, X: Data | Records, target: Column) -> Cases | NestedCases:
        X = as_pandas(X)
        if not is_nested(X):
            return self._cases(cast(Data, X), target)
        self._forget()
        return nested_cases(X, target, self.symbolic)

    def _any_queries(self, X: Data | Records) -> list[Column] | str:
        self._fitted()
        return self._queries(cast(Data, X)) if self._names else nested_queries(X)

    @classmethod
    def _of_file(cls, model: Model, description: Mapping[str, Any]) -> Self:
        self = super()._of_file(model, description)
        self.classes_ = np.unique(_typed(description["classes"]))
        return self

    def _class_names(self) -> list[str]:
        return [symbol(value) for value in self.classes_.tolist()]

    def predict(self, X: Data | Records) -> NDArray[Any]:
        """The class of each query."""
        with running("classifying", self.n_jobs, self.verbose) as runner:
            places = self._fitted().classes(self._any_queries(X), self._class_names(), runner)
        return np.asarray(self.classes_[places])

    def predict_proba(self, X: Data | Records) -> NDArray[np.float64]:
        """Each class's share of the vote or of the term's cases. It is not calibrated, and is mostly 0 or 1."""
        with running("classifying", self.n_jobs, self.verbose) as runner:
            shares = self._fitted().probabilities(self._any_queries(X), self._class_names(), runner)
        return shares.reshape(-1, len(self.classes_))

    def explain(self, X: Data | Records) -> list[Report]:
        """The term behind each class, and the cases that share it."""
        return self._explain(self._any_queries(X), None)
