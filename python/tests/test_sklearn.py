"""The estimators among scikit-learn's and joblib's tools."""

import multiprocessing
import pickle

import numpy as np
import pandas as pd
import pytest
from joblib import Parallel, delayed
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks
from support import QUICK, data

from casebound import CaseClassifier, CaseRegressor, Scorer

ESTIMATORS = [
    CaseRegressor(generations=10, population=16),
    CaseRegressor("ccbi", generations=10, population=16),
    *(CaseClassifier(method) for method in ["weighted", "lid", "c-lid", "antiunify", "committee"]),
]


def expected_failures(estimator):
    reason = "a committee keeps its answer where held-out cases make another class likelier"
    return {"check_classifiers_train": reason} if estimator.method == "committee" else {}


@parametrize_with_checks(ESTIMATORS, expected_failed_checks=expected_failures)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", [CaseRegressor(**QUICK), CaseClassifier()])
def test_column_names_are_checked(estimator):
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


def test_a_grid_search_in_workers_equals_one_in_this_process():
    X, y = data("auto-mpg")
    pipeline = make_pipeline(StandardScaler(), CaseRegressor(**QUICK))
    grid, folds = {"caseregressor__method": ["ccbi", "weighted"]}, KFold(2, shuffle=True, random_state=0)
    here, there = (GridSearchCV(pipeline, grid, cv=folds, n_jobs=jobs).fit(X, y) for jobs in [1, 2])
    assert here.best_score_ > 0.7
    np.testing.assert_array_equal(here.cv_results_["mean_test_score"], there.cv_results_["mean_test_score"])


def test_strings_and_gaps_need_no_encoding():
    X, y = data("vote")
    assert X.isna().any(axis=None)
    assert cross_val_score(CaseClassifier(), X, y).mean() > 0.9


def answers(regressor, classifier, scorer, X):
    refitted = CaseRegressor(**QUICK).fit(X, regressor.predict(X))
    return pd.Series([*refitted.predict(X), *classifier.predict(X), *scorer.score("uniform")["pci"]])


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
@pytest.mark.parametrize("workers", ["loky", "threading", "fork"])
def test_fitted_objects_work_in_workers(workers):
    X, y = data("servo")
    fitted = (CaseRegressor(**QUICK).fit(X, y), CaseClassifier().fit(X, y > 1), Scorer(X, y), X)
    expected = answers(*fitted)
    assert answers(*pickle.loads(pickle.dumps(fitted))).equals(expected)
    if workers == "fork":
        if "fork" not in multiprocessing.get_all_start_methods():
            pytest.skip("this system cannot fork")
        workers = multiprocessing.get_context("fork")
    results = Parallel(2, backend=workers, timeout=300)(delayed(answers)(*fitted) for _ in range(2))
    assert [result.equals(expected) for result in results] == [True, True]
