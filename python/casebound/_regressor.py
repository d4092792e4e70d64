"""Prediction intervals for a numeric target."""

import warnings
from collections.abc import Sequence
from typing import Any, Literal, Self, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import RegressorMixin

from ._columns import Cases, Data, Symbolic, column_name, numeric_target
from ._cycle import CaseBaseEstimator
from ._estimator import Backend, ErrorName, Floats, Levels, Measure, Seed, listed_levels
from ._nested import NestedCases, Records, are_records, nested_cases
from ._report import Report
from ._running import running


class CaseRegressor(RegressorMixin, CaseBaseEstimator):
    """Learns a similarity measure, and infers calibrated intervals from similar cases.

    Parameters
    ----------
    method : "weighted" takes the weighted mean of the nearest cases; "ccbi" bounds a label by two cases. With None
        it is "weighted", unless `error`, `bins` or `confidence_level=None` is given, which only "ccbi" has.
    error : What evolution lowers for "ccbi"; "pci-loo" unless given.
    confidence_level : The share of true values that the intervals must hold, or several such shares. With None
        the inference is uncalibrated: it promises nothing, and an interval can be empty.
    calibrate_by : A column, by name or by place from 0, within each of whose symbols the confidence must hold.
    time : A column of dates or numbers, by name or by place from 0, in which queries come later than the cases.
    bins : The number of equal bins in the profile of "ccbi", or a list of their edges.
    adapt : Correct each case's label for how it differs from the query. Without this "weighted" learns how much.
    log_target : Infer the logarithm of the target; answers are still in its units. Without this "weighted" decides.
    population, generations : The offspring of each generation, and the number of generations.
    mutation : Multiplies every step.
    init : The measure to start from.
    weights_only : Learn the weights, and leave functions and tables as they start.
    sample : Learn on changing subsets of so many cases.
    time_limit : Seconds within which to have a model, from the best measure so far.
    symbolic : Columns of numbers that are symbols, by name or by place from 0.
    keep : Columns that are no attributes, but are shown with a case, by name or by place from 0.
    backend, adapter : Where measures are scored, and a part of the GPU's name. All give the same model.
    random_state : The seed. With None it is the command line's constant, so a fit repeats its result.
    n_jobs : Threads; by default OMP_NUM_THREADS, or else one for each core.
    verbose : Show a progress bar.
    """

    def __init__(
        self,
        method: Literal["weighted", "ccbi"] | None = None,
        *,
        error: ErrorName | None = None,
        confidence_level: Levels = 0.9,
        calibrate_by: str | int | None = None,
        time: str | int | None = None,
        bins: int | Sequence[float] | None = None,
        adapt: bool = False,
        log_target: bool = False,
        population: int | None = None,
        generations: int | None = None,
        mutation: float | None = None,
        init: Measure | None = None,
        weights_only: bool = False,
        sample: int | None = None,
        time_limit: float | None = None,
        symbolic: Symbolic = None,
        keep: Symbolic = None,
        backend: Backend = "auto",
        adapter: str | None = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.method = method
        self.error = error
        self.confidence_level = confidence_level
        self.calibrate_by = calibrate_by
        self.time = time
        self.bins = bins
        self.adapt = adapt
        self.log_target = log_target
        self.population = population
        self.generations = generations
        self.mutation = mutation
        self.init = init
        self.weights_only = weights_only
        self.sample = sample
        self.time_limit = time_limit
        self.symbolic = symbolic
        self.keep = keep
        self.backend = backend
        self.adapter = adapter
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Data | Records, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from an array or a frame, which may have categories, strings, dates and gaps, or from nested
        dictionaries whose paths hold single values.

        With `groups`, which has a value for each case, the confidence holds for queries from new groups.
        """
        self._forget()
        target = numeric_target(y)
        cases: Cases | NestedCases
        cases = nested_cases(X, target, self.symbolic) if are_records(X) else self._cases(cast(Data, X), target)
        settings = self._settings("method", "error", "bins", "adapt", "log_target")
        settings |= self._calibration(len(cases.target.values))
        settings["calibrate-by"] = column_name("calibrate_by", self.calibrate_by, self._names)
        self._train(cases, groups, "numbers", settings)
        return self

    def partial_fit(self, X: Data, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Answer solved cases and then retain them, with the measure unchanged. The first call is `fit`.

        `retention_` says how many of the labels lay inside their intervals. If a frame's index has a name or holds
        text, a case whose label in it is already there replaces that case.
        """
        if not self.__sklearn_is_fitted__():
            return self.fit(X, y, groups)
        self._add(self._more_cases(X, numeric_target(y), groups))
        return self

    def _calibration(self, rows: int) -> dict[str, Any]:
        if rows == 1:
            raise ValueError("1 sample is too few, since labels are compared in pairs; add cases")
        if self.confidence_level is None:
            return {"uncalibrated": True}
        wanted, possible = max(listed_levels(self.confidence_level)), rows / (rows + 1)
        if wanted > possible:
            warnings.warn(
                f"{rows} cases allow a confidence of at most {possible:.4g}, so predict works, but intervals at "
                f"{wanted} will be refused; add cases, or lower confidence_level",
                stacklevel=3,
            )
        return {"confidence": min(wanted, possible)}

    def _answers(self, X: Data | Records, levels: Sequence[float | None]) -> tuple[Floats, Floats, NDArray[np.bool_]]:
        with running("predicting", self.n_jobs, self.verbose) as runner:
            return self._fitted().intervals(self._any_queries(X), levels, runner)

    def predict(self, X: Data | Records) -> Floats:
        """The best single value for each query."""
        return self._answers(X, [None])[0]

    def predict_interval(self, X: Data | Records, confidence_level: Levels = None) -> tuple[Floats, Floats]:
        """Points `(n,)` and intervals `(n, 2, levels)`, at the estimator's levels unless others are given.

        An empty uncalibrated interval is NaN. A level that the model has too few cases for is a ValueError.
        """
        points, ends, _ = self._answers(X, self._levels(confidence_level))
        return points, ends.reshape(len(points), 2, -1)

    def outside(self, X: Data | Records) -> NDArray[np.bool_]:
        """Whether each query has a number beyond the cases' range, a new symbol, or a blank where no case has one."""
        return self._answers(X, [None])[2]

    def explain(self, X: Data | Records, confidence_level: float | None = None, k: int = 6) -> list[Report]:
        """The `k` comparables behind each interval, at the estimator's first level unless another is given."""
        return self._explain(X, self._any_queries(X), self._levels(confidence_level)[0], k)
