"""Python and the command line give the same answers, and read each other's models."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from support import DATA, QUICK, QUICK_OPTIONS, command, command_json, command_table, data

import casebound
from casebound import CaseClassifier, CaseRegressor, Scorer


@pytest.mark.parametrize(
    ("name", "parameters", "options"),
    [
        ("auto-mpg", {}, []),
        ("servo", {"method": "ccbi", "random_state": 7}, ["--method", "ccbi", "--seed", 7]),
        ("servo", {"confidence_level": None, "error": "pii"}, ["--uncalibrated", "--error", "pii"]),
        ("auto-mpg", {"symbolic": ["origin"], "log_target": True}, ["--symbolic", "origin", "--log-target"]),
    ],
)
def test_regressors_agree(tmp_path, name, parameters, options):
    (X, y), file, theirs, ours = data(name), DATA / f"{name}.csv", tmp_path / "theirs.json", tmp_path / "ours.json"
    command("train", file, "-o", theirs, *QUICK_OPTIONS, *options)
    fitted = CaseRegressor(**QUICK, **parameters).fit(X, y)
    fitted.save(ours)
    columns = ["point", "lower", "upper"]
    expected = command_table("predict", theirs, file)[columns]
    pd.testing.assert_frame_equal(command_table("predict", ours, file)[columns], expected, check_exact=True)

    loaded = casebound.load(theirs)
    for points, intervals in [fitted.predict_interval(X), loaded.predict_interval(pd.read_csv(file).iloc[:, ::-1])]:
        np.testing.assert_array_equal(np.column_stack([points, intervals[:, :, 0]]), expected)
    (why,) = command_json("explain", theirs, file, "--row", 5)
    assert {"row": 5, "id": "6", **loaded.explain(X)[4]} == why
    assert (loaded.method, loaded.confidence_level) == (fitted.summary()["method"], fitted.confidence_level)


@pytest.mark.parametrize("method", ["weighted", "lid", "c-lid", "antiunify", "committee"])
@pytest.mark.parametrize("name", ["vote", "zoo"])
def test_classifiers_agree(tmp_path, name, method):
    frame, theirs, ours = pd.read_csv(DATA / f"{name}.csv"), tmp_path / "theirs.json", tmp_path / "ours.json"
    frame = frame.loc[:, frame.nunique() < 20]
    train, test = frame[::2], frame[1::2]
    train.to_csv(tmp_path / "train.csv", index=False)
    test.to_csv(tmp_path / "test.csv", index=False)
    command("train", tmp_path / "train.csv", "-o", theirs, "--method", method)
    fitted = CaseClassifier(method).fit(train.iloc[:, :-1], train.iloc[:, -1])
    fitted.save(ours)
    expected = command_table("predict", theirs, tmp_path / "test.csv")["class"].tolist()
    assert command_table("predict", ours, tmp_path / "test.csv")["class"].tolist() == expected
    assert fitted.predict(test.iloc[:, :-1]).tolist() == expected
    assert casebound.load(theirs).predict(test).tolist() == expected
    shares = fitted.predict_proba(test.iloc[:, :-1])[np.arange(len(test)), np.searchsorted(fitted.classes_, expected)]
    assert shares == pytest.approx(command_table("predict", ours, tmp_path / "test.csv")["probability"], rel=1e-5)
    assert [why["class"] for why in fitted.explain(test.iloc[:, :-1])] == [str(name) for name in expected]


def test_scores_and_similarities_agree(tmp_path):
    (X, y), file = data("auto-mpg"), DATA / "auto-mpg.csv"
    (learned,) = CaseRegressor(**QUICK).fit(X, y).measures_
    slanted = {"attributes": {"weight": {"weight": 1, "points": [[-900, 0], [0, 1], [300, 0.2]]}}}
    scorer = Scorer(X, y, bins=10)
    # The cases are coded anew for each of these batches.
    for batch in [[learned], [learned, slanted], [slanted]]:
        (tmp_path / "batch.jsonl").write_text("\n".join(map(json.dumps, batch)))
        expected = command_json("score", file, "--measures", tmp_path / "batch.jsonl", "--bins", 10)
        scores = scorer.score(batch)
        assert {key: scores[key].tolist() for key in scores} == {key: [e[key] for e in expected] for key in expected[0]}
        assert scores["pci"].dtype == np.int64
    matrix = np.loadtxt(io.StringIO(command("similarity", file, "--measures", tmp_path / "batch.jsonl")), delimiter=",")
    np.testing.assert_allclose(casebound.similarity(X, slanted), matrix, rtol=0, atol=1e-7)


@pytest.mark.parametrize("method", ["lid", "c-lid", "antiunify", "committee"])
def test_nested_cases_agree(tmp_path, method):
    lines = (DATA / "parcels.jsonl").read_text().splitlines(keepends=True)
    train, test, theirs, ours = (tmp_path / name for name in ["train.jsonl", "test.jsonl", "theirs.json", "ours.json"])
    train.write_text("".join(lines[:40]))
    test.write_text("".join(lines[40:]))
    X = [json.loads(line) for line in lines]
    y = [case.pop("handling") for case in X]
    command("train", train, "-o", theirs, "--method", method)
    fitted = CaseClassifier(method).fit(X[:40], y[:40])
    fitted.save(ours)
    expected = command_table("predict", theirs, test)
    pd.testing.assert_frame_equal(command_table("predict", ours, test), expected)
    for model, queries in [(fitted, X[40:]), (casebound.load(theirs), pd.DataFrame(X[40:]))]:
        assert model.predict(queries).tolist() == expected["class"].tolist()
        shares = model.predict_proba(queries)[expected.index, np.searchsorted(model.classes_, expected["class"])]
        assert shares == pytest.approx(expected["probability"], rel=1e-5)
        assert [why["explanation"] for why in model.explain(queries)] == expected["explanation"].tolist()
