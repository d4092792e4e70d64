"""What the estimators take, and what they refuse."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from support import DATA, QUICK, data

import casebound
from casebound import CaseClassifier, CaseRegressor, Scorer, similarity


@pytest.mark.parametrize(
    "column",
    [
        pd.Series([1, None, 2, 5], dtype="Int64"),
        pd.Series([1, pd.NA, 2, 5.0], dtype=object),
        pd.Series([1, np.nan, 2, 5], dtype="float32"),
        pd.Series(pd.to_datetime(["2024-01-01", None, "2024-01-02", "2024-01-05"])),
        pd.Series(pd.to_datetime(["2024-01-01", None, "2024-01-02", "2024-01-05"])).dt.tz_localize("Asia/Tokyo"),
        pd.Series(pd.to_timedelta([1, None, 2, 5], unit="h")),
    ],
)
def test_kinds_of_numbers(column):
    np.testing.assert_allclose(similarity(column.to_frame("a"))[0], [1, 0.5, 0.75, 0], atol=1e-4)


@pytest.mark.parametrize(
    "column",
    [
        pd.Series(["a", None, "a", "A"], dtype="string"),
        pd.Series(["a", "", "a", "NA"], dtype=object),
        pd.Series([1, None, 1, 2], dtype="category"),
        pd.Series([True, None, True, False], dtype="boolean"),
        pd.Series([1, np.nan, "1", "b"]),
    ],
)
def test_kinds_of_symbols(column):
    assert similarity(column.to_frame("a"))[0].tolist() == [1, 0.5, 1, 0]


def test_lists_and_masked_arrays_keep_their_types_and_gaps():
    assert similarity([[0, "a"], [1, "a"], [4, None]])[0] == pytest.approx([1, 0.875, 0.25], abs=1e-4)
    assert similarity(np.ma.masked_equal([[0], [-99], [4]], -99))[0] == pytest.approx([1, 0.5, 0], abs=1e-4)


def test_similarities_are_scipys():
    X = np.random.default_rng(0).normal(size=(50, 4))
    scaled = X / np.ptp(X, axis=0)
    np.testing.assert_allclose(similarity(X), 1 - cdist(scaled, scaled, "cityblock") / 4, atol=1e-3)
    np.testing.assert_allclose(similarity(X, "euclidean"), 1 - cdist(scaled, scaled) / 2, atol=1e-3)


def test_the_reference_backend_agrees():
    X, y = (part[:20] for part in data("servo"))
    np.testing.assert_array_equal(similarity(X, backend="reference"), similarity(X))
    np.testing.assert_equal(Scorer(X, y, backend="reference").score("uniform"), Scorer(X, y).score("uniform"))


def test_the_codes_of_categories_do_not_matter():
    X, y = data("servo")
    model = CaseRegressor(**QUICK).fit(X.astype({"motor": "category", "pgain": "category"}), y)
    recoded = X.astype({"motor": pd.CategoricalDtype([*"ZEDCBA"]), "pgain": float})
    np.testing.assert_array_equal(model.predict(recoded), model.predict(X))
    assert model.outside(X[:2].assign(motor=["A", "new"])).tolist() == [False, True]


def test_intervals_hold_their_levels():
    random = np.random.default_rng(0)
    X = random.uniform(size=(3000, 3))
    y = 5 * X[:, 0] + random.normal(size=3000) / 4
    model = CaseRegressor("weighted", confidence_level=[0.5, 0.9], generations=10, population=16).fit(X[:600], y[:600])
    points, intervals = model.predict_interval(X[600:])
    assert (points.shape, intervals.shape) == ((2400,), (2400, 2, 2))
    held = (intervals[:, 0] <= y[600:, None]) & (y[600:, None] <= intervals[:, 1])
    assert held.mean(axis=0) == pytest.approx([0.5, 0.9], abs=0.06)
    np.testing.assert_array_equal(model.predict_interval(X[600:], 0.9)[1], intervals[:, :, 1:])


def test_few_cases_give_points_and_only_the_intervals_that_can_hold():
    X, y = np.arange(5.0)[:, None], np.arange(5.0)
    with pytest.warns(UserWarning, match="at most 0.8333"):
        model = CaseRegressor(**QUICK).fit(X, y)
    assert model.predict(X).shape == (5,)
    assert np.isfinite(model.predict_interval(X, 0.8)[1]).all()
    for ask in [model.predict_interval, model.explain]:
        with pytest.raises(ValueError, match="needs 9 cases"):
            ask(X)


def test_explanations_name_cases_by_the_index_and_keep_markup_as_text():
    X = pd.DataFrame({"<b>legs": [2, 2, 4]}, index=pd.Index(["wren", "crow", "vole"], name="animal"))
    (why,) = CaseClassifier().fit(X, ["bird", "bird", "mammal"]).explain(X[:1])
    assert "y is bird, because <b>legs ≤ 3" in str(why)
    assert "wren, crow" in str(why)
    assert "<b>legs" not in why._repr_html_()


@pytest.mark.parametrize("classes", [[10, 9, -1], [True, False, True], ["b", "01", "a"]])
def test_classes_keep_their_type_in_a_file(tmp_path, classes):
    X = [[1], [2], [3]]
    CaseClassifier().fit(X, classes).save(tmp_path / "model.json")
    assert casebound.load(tmp_path / "model.json").predict(X).tolist() == classes


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"method": "lid"}, "lid is no method for this kind of target; use method='weighted'"),
        ({"method": "weighted", "error": "pii"}, "error: this is not an option of weighted; .* method='ccbi'"),
        ({"error": "weighted-loo"}, "no error of ccbi"),
        ({"backend": "tpu"}, "backend: unknown variant"),
        ({"confidence_level": 90}, "between 0 and 1"),
        ({"population": -1}, "population"),
        ({"bins": 1000}, "from 1 to 256"),
        ({"time_limit": -1}, "time_limit"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"symbolic": ["motr"]}, "no such column"),
        ({"init": {"attributes": {"motr": {"weight": 1}}}}, "did you mean 'motor'"),
    ],
)
def test_wrong_parameters(parameters, message):
    with pytest.raises(ValueError, match=message):
        CaseRegressor(**parameters).fit(*data("servo"))


def test_an_option_of_another_method_is_refused():
    with pytest.raises(ValueError, match="agents.*lid"):
        CaseClassifier(method="lid", agents=9).fit(*data("vote"))


def test_wrong_data():
    X, y = data("servo")
    with pytest.raises(ValueError, match="'pgain' has an infinite value"):
        CaseRegressor(**QUICK).fit(X.assign(pgain=np.inf), y)
    with pytest.raises(ValueError, match="pgain"):
        CaseRegressor(**QUICK).fit(X, y).predict(X.assign(pgain="high"))
    with pytest.raises(ValueError, match="no class in row 1"):
        CaseClassifier().fit(X[:3], ["a", None, "b"])


def test_wrong_measures_leave_the_scorer_usable():
    scorer, endless = Scorer(*data("servo"), errors="width"), []
    endless.append(endless)
    for wrong, message in [
        ({"weight": -1}, "measure 2 of 2: attribute"),
        ({"weight": np.nan}, "finite"),
        (endless, "deep"),
    ]:
        with pytest.raises(ValueError, match=message):
            scorer.score(["uniform", {"attributes": {"pgain": wrong}}])
    in_numpy = {"attributes": {"pgain": {"weight": np.int64(2), "points": np.array([[-3, 0], [0, 1], [3, 0]])}}}
    widths = scorer.score([in_numpy, {"attributes": {"pgain": {"weight": 1}}}, "uniform"])["width"]
    assert widths[0] == widths[1] != widths[2]


def test_wrong_files(tmp_path):
    with pytest.raises(FileNotFoundError):
        casebound.load(tmp_path / "none.json")
    with pytest.raises(ValueError, match="casebound model"):
        casebound.load(DATA / "servo.csv")
