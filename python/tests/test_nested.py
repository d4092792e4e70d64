"""Dictionaries as nested cases, in the containers that people keep them in."""

import json
import pickle
from datetime import date, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from support import DATA

from casebound import CaseClassifier, CaseRegressor


def test_nested_cases_take_sets_gaps_and_numpy_values_and_work_in_a_search():
    X = [{"y": np.int64(row % 3), "tags": {"b", f"t{row % 2}"}, "part": {"size": np.nan}} for row in range(24)]
    y = [row % 2 for row in range(24)]
    model = GridSearchCV(CaseClassifier(symbolic=["y"]), {"method": ["lid", "c-lid"]}, cv=2).fit(X, y).best_estimator_
    assert pickle.loads(pickle.dumps(model)).predict([{"tags": np.array(["t1"])}, {"tags": "t0"}]).tolist() == [1, 0]
    assert model.explain(X[:1])[0]["explanation"] == "tags includes t0"
    with pytest.raises(ValueError, match="list of dictionaries"):
        model.predict([[1, 2]])
    assert model.set_params(symbolic=None).fit([[0], [1]], [0, 1]).predict([[1]]).tolist() == [1]


@pytest.mark.parametrize("container", [pd.Series, np.array, pd.DataFrame, pd.json_normalize])
def test_every_container_gives_the_same_terms(container):
    X = [json.loads(line) for line in (DATA / "parcels.jsonl").read_text().splitlines()]
    y = [case.pop("handling") for case in X]
    models = [CaseClassifier().fit(cases, y) for cases in (X, container(X))]
    expected = [why["explanation"] for why in models[0].explain(X)]
    for model in models:
        for queries in (X, container(X)):
            assert [why["explanation"] for why in model.explain(queries)] == expected


@pytest.mark.parametrize(
    ("values", "term"),
    [
        ([date(1970, 1, 2), np.datetime64("1970-01-04", "ns")], "0 ≤ 2"),
        ([timedelta(days=1), pd.Timedelta(days=3)], "0 ≤ 2"),
        ([Decimal("1.5"), np.float32(2.5)], "0 ≤ 2"),
        ([b"a", pd.NaT], "0 = a"),
    ],
)
def test_values_are_read_as_the_cells_of_a_table_are(values, term):
    X = [{0: value} for value in values]
    assert CaseClassifier().fit(X, pd.Series(["p", "q"], name="0")).explain(X)[0]["explanation"] == term


def test_what_cannot_be_used_is_named():
    with pytest.warns(RuntimeWarning, match="does not use these paths: 'typo'"):
        CaseClassifier().fit([{"a": 1}, {"a": 2}], [0, 1]).predict([{"a": 1, "typo": 2}])
    for second, message in [(None, "row 1 of X: this is not a dictionary"), ({"a": np.inf}, "row 1 of X: .* infinite")]:
        with pytest.raises(ValueError, match=message):
            CaseClassifier().fit([{"a": 1}, second], [0, 1])
    with pytest.raises(ValueError, match="json_normalize"):
        CaseRegressor(confidence_level=0.5).fit([{"a": 1}, {"a": 2}], [0, 1], groups=[0, 1])
