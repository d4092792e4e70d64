"""Retrieving cases, adding to them and taking some out."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import NearestNeighbors
from support import DATA, command, command_json, command_table, data

import casebound
from casebound import CaseClassifier, CaseRegressor


def sales(name):
    frame = pd.read_csv(DATA / "valuer" / f"{name}.csv", index_col="parcel", parse_dates=["sold"])
    return frame, frame.pop("price").str.replace(r"\D", "", regex=True).astype(float)


def test_kneighbors_is_that_of_scikit_learn():
    X = np.random.default_rng(0).random((300, 4))
    X[:2] = [[0], [1]]
    model = CaseRegressor(init="uniform", generations=0).fit(X, X.sum(axis=1))
    peer = NearestNeighbors(metric="manhattan").fit(X / 4)
    for queries in [X[:50] * 0.9, None]:
        distances, rows = model.kneighbors(queries, 3)
        expected, places = peer.kneighbors(None if queries is None else queries / 4, 3)
        np.testing.assert_allclose(distances, expected, atol=1e-4)
        assert (rows == places).mean() > 0.99
    assert model.kneighbors(X[:2], return_distance=False).shape == (2, 10)
    with pytest.raises(ValueError, match="from 1 to 300"):
        model.kneighbors(X, 301)


def test_same_fills_short_lists_with_no_case():
    X, y = sales("sales")
    distances, rows = CaseRegressor(keep="address").fit(X, y).kneighbors(X[:2], 2, same="address")
    assert (rows.tolist(), distances.tolist()) == ([[0, 400], [1, 400]], [[0, np.inf]] * 2)


def test_the_table_is_that_of_the_command_line(tmp_path):
    (X, y), path = sales("sales"), tmp_path / "model.json"
    model = CaseRegressor(keep=["address"]).fit(X, y)
    model.save(path)
    expected = command_table("retrieve", path, DATA / "valuer" / "sales.csv", "--id", "parcel", "--same", "district")
    pd.testing.assert_frame_equal(model.retrieve(X, same=["district"]), expected)
    why = model.explain(X[:1], k=2)[0]
    assert repr(why).startswith(X.index[0]) and why["carriers"][0]["kept"] == {"address": X["address"].iloc[0]}
    assert len(why["carriers"]) == 2


def test_partial_fit_is_add(tmp_path):
    (X, y), path = data("auto-mpg"), tmp_path / "model.json"
    X[::2].join(y).to_csv(tmp_path / "old.csv", index=False)
    X[1::8].join(y).to_csv(tmp_path / "new.csv", index=False)
    command("train", tmp_path / "old.csv", "-o", path)
    (report,) = command_json("add", path, tmp_path / "new.csv")
    model = pickle.loads(pickle.dumps(CaseRegressor().partial_fit(X[::2], y[::2]).partial_fit(X[1::8], y[1::8])))
    assert model.retention_ == report
    np.testing.assert_array_equal(model.predict_interval(X)[1], casebound.load(path).predict_interval(X)[1])


def test_only_an_index_that_names_cases_replaces_them():
    (X, y), (new, labels) = sales("sales"), sales("new-sales")
    named = CaseRegressor(keep="address", time="sold").fit(X, y).partial_fit(new, labels).partial_fit(new, labels + 1)
    assert (named.retention_["replaced"], named.retention_["cases"]) == (24, 424)
    assert new.index[0] not in named.remove([new.index[0]]).retrieve(new[:1], k=500)["case"].tolist()

    counted = CaseRegressor(keep="address").fit(X.reset_index(drop=True), y)
    counted.partial_fit(new.reset_index(drop=True), labels)
    assert counted.retrieve(new, k=1)["case"].tolist() == list(range(400, 424))
    with pytest.warns(UserWarning, match="fit again"):
        counted.partial_fit(X.reset_index(drop=True), 2 * y)


@pytest.mark.filterwarnings("ignore:it is time to fit again")
@pytest.mark.parametrize("method", ["weighted", "lid"])
def test_a_classifier_follows_its_classes(method):
    X, names = data("iris")
    y = names.map({"Iris-setosa": 10, "Iris-versicolor": 9, "Iris-virginica": 2})
    model = CaseClassifier(method).partial_fit(X[50:], y[50:], classes=[2, 9, 10]).partial_fit(X[:20], y[:20])
    assert model.classes_.tolist() == [2, 9, 10]
    assert (model.predict(X[20:50]) == 10).mean() > 0.9 and model.predict_proba(X[20:50])[:, 2].mean() > 0.5
    assert model.kneighbors(X[:1], 1)[1].tolist() == [[100]]
    assert model.remove(range(20)).classes_.tolist() == [2, 9]
