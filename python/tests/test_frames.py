"""Frames of any library, sparse matrices, and values that change their type on the way."""

import os
import subprocess
import sys
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from support import QUICK

import casebound
from casebound import CaseClassifier, CaseRegressor, similarity

COLUMNS = {
    "day": [date(2024, 1, 1), None, date(2024, 1, 2), date(2024, 1, 5)],
    "moment": [datetime(2024, 1, 1, 6), datetime(2024, 1, 1, 12), None, datetime(2024, 1, 3)],
    "clock": [time(6), time(7, 30), time(12), None],
    "wait": [timedelta(hours=1), None, timedelta(hours=2), timedelta(hours=9)],
    "count": [1, 2, 3, 9],
    "gaps": [1, None, 3, 4],
    "share": [0.5, 0.1, None, 0.2],
    "price": [Decimal("1.50"), Decimal("2.25"), None, Decimal("9.00")],
    "kind": ["a", None, "b", "a"],
    "sold": [True, False, None, True],
}


class OnlyArrow:
    """A frame of a library that nobody knows."""

    def __init__(self, columns):
        self.table = pa.table(columns)

    def __arrow_c_stream__(self, requested_schema=None):
        return self.table.__arrow_c_stream__(requested_schema)


@pytest.mark.parametrize("frame", [pl.DataFrame, pl.LazyFrame, pa.table, OnlyArrow])
def test_any_frame_is_read_as_in_pandas(frame):
    for name, values in COLUMNS.items():
        expected = similarity(pd.DataFrame({name: values}))
        np.testing.assert_array_equal(similarity(frame({name: values})), expected, err_msg=name)
    classes = ["w", "x", "y", "z"]
    model = CaseClassifier().fit(frame(COLUMNS), classes)
    assert model.feature_names_in_.tolist() == list(COLUMNS)
    assert model.predict(frame(COLUMNS)).tolist() == model.predict(pd.DataFrame(COLUMNS)).tolist()


def test_times_of_day_are_numbers_and_dictionaries_are_symbols():
    assert similarity(pd.DataFrame({"clock": COLUMNS["clock"]}))[0] == pytest.approx([1, 0.75, 0, 0.5], abs=1e-4)
    assert similarity(pa.table({"code": pa.array([1, 2, 9]).dictionary_encode()}))[0].tolist() == [1, 0, 0]


def test_a_frame_with_lists_holds_nested_cases():
    X = pl.DataFrame({"items": [["book", "food"], ["book"]]})
    assert CaseClassifier().fit(X, ["chilled", "plain"]).predict(X).tolist() == ["chilled", "plain"]


def test_a_sparse_matrix_is_its_dense_form():
    dense = np.random.default_rng(0).integers(0, 3, size=(40, 4))
    y = dense @ [1.0, 2, 3, 4]
    expected = CaseRegressor(**QUICK).fit(dense, y).predict(dense)
    matrix = sparse.csr_array(dense)
    np.testing.assert_array_equal(CaseRegressor(**QUICK).fit(matrix, y).predict(matrix), expected)
    with pytest.raises(ValueError, match="1000000 by 4000, and the limits"):
        similarity(sparse.csr_array((1_000_000, 4000)))


@pytest.mark.parametrize(("cases", "queries"), [(bool, int), (bool, float), (int, bool)])
def test_truth_values_are_one_and_zero(cases, queries):
    classes = ["a", "b", "c"] * 5
    X = pd.get_dummies(pd.Series(classes))
    assert CaseClassifier("lid").fit(X.astype(cases), classes).predict(X.astype(queries)).tolist() == classes


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_long_codes_keep_their_digits(frame, tmp_path):
    X, classes = frame({"code": [2**53 + step for step in range(6)]}), list("abcdef")
    model = CaseClassifier(symbolic=["code"]).fit(X, classes)
    model.save(tmp_path / "model.json")
    assert model.predict(X).tolist() == casebound.load(tmp_path / "model.json").predict(X).tolist() == classes
    X = frame({"size": [2**55 * step for step in range(6)]})
    assert CaseClassifier().fit(X, classes).predict(X).tolist() == classes


def test_looking_for_a_gpu_prints_nothing():
    script = """
import contextlib, casebound
with contextlib.suppress(RuntimeError):
    casebound.similarity([[1], [2]], backend="gpu")
"""
    unset = {"XDG_RUNTIME_DIR", "NODEVICE_SELECT"}
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    assert subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True).stderr == b""
