"""Groups, a time and a confidence for each symbol."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.model_selection import GroupKFold, cross_validate
from support import command, command_table

import casebound
from casebound import CaseRegressor


def visits():
    """60 patients with an offset each, and four visits in which little changes."""
    random = np.random.default_rng(1)
    patient = np.arange(60).repeat(4)
    X = pd.DataFrame(
        {
            "day": np.arange(240),
            "clinic": np.array(["north", "south"])[patient % 2],
            "age": random.integers(20, 90, 60)[patient],
        }
    )
    y = X["age"] / 10 + random.normal(size=60)[patient] + 0.05 * random.normal(size=240)
    return X, y.round(2).rename("level"), pd.Series([f"p{one}" for one in patient], name="patient")


@pytest.mark.parametrize(
    ("parameters", "options"),
    [
        ({}, ["--group", "patient"]),
        ({"time": "day"}, ["--ignore", "patient", "--time", "day"]),
        ({"calibrate_by": 1}, ["--ignore", "patient", "--calibrate-by", "clinic"]),
    ],
)
def test_each_option_gives_the_answers_of_the_command_line(tmp_path, parameters, options):
    (X, y, patients), file, theirs = visits(), tmp_path / "visits.csv", tmp_path / "model.json"
    pd.concat([patients, X, y], axis=1).to_csv(file, index=False)
    command("train", file, "-o", theirs, *options)
    fitted = CaseRegressor(**parameters).fit(X, y, groups=None if parameters else patients)
    points, intervals = fitted.predict_interval(X)
    expected = command_table("predict", theirs, file)[["point", "lower", "upper"]]
    np.testing.assert_array_equal(np.column_stack([points, intervals[:, :, 0]]), expected)
    loaded = casebound.load(theirs)
    assert (loaded.time, loaded.calibrate_by) == (fitted.time, fitted.calibrate_by and "clinic")


def test_the_summary_of_near_copies_names_the_parameter():
    X, y, patients = visits()
    assert "`groups`" in str(CaseRegressor().fit(X, y).summary())
    assert not CaseRegressor().fit(X, y, groups=patients).summary()["near_copies"]


def test_a_later_date_is_not_outside_and_an_earlier_one_is():
    X, y, _ = visits()
    X["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(X["day"], unit="D")
    queries = X[:2].assign(day=pd.to_datetime(["2025-01-01", "2023-01-01"]))
    assert CaseRegressor(time="day").fit(X, y).outside(queries).tolist() == [False, True]


def test_groups_reach_each_fit_of_a_cross_validation():
    X, y, patients = visits()
    with sklearn.config_context(enable_metadata_routing=True):
        model = CaseRegressor().set_fit_request(groups=True)
        fits = cross_validate(model, X, y, cv=GroupKFold(3), params={"groups": patients}, return_estimator=True)
    assert [fit.summary()["groups"]["count"] for fit in fits["estimator"]] == [40, 40, 40]


@pytest.mark.parametrize(
    ("parameters", "groups", "words"),
    [
        ({}, [1, 2], "one value for each case"),
        ({}, [1] * 240, "too few groups"),
        ({"time": "date"}, None, "no such column"),
        ({"time": "clinic"}, None, "dates or numbers"),
        ({"calibrate_by": "day"}, None, "few symbols"),
    ],
)
def test_what_cannot_serve_is_refused(parameters, groups, words):
    X, y, _ = visits()
    with pytest.raises(ValueError, match=words):
        CaseRegressor(**parameters).fit(X, y, groups=groups)
