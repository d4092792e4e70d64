"""Probabilities and sets of classes."""

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.metrics import brier_score_loss
from support import data

import casebound
from casebound import CaseClassifier


@pytest.mark.parametrize("method", [None, "lid"])
def test_probabilities_and_sets_are_true_and_follow_the_order_of_the_classes(method, tmp_path):
    X, codes = make_classification(3000, 6, n_informative=4, n_classes=3, flip_y=0.15, random_state=0)
    y = np.array([10, 9, 100])[codes]
    model = CaseClassifier(method, confidence_level=[0.8, 0.95]).fit(X[:1500], y[:1500])
    assert model.classes_.tolist() == [9, 10, 100]
    classes, sets = model.predict_set(X[1500:])
    shares, rows = model.predict_proba(X[1500:]), np.arange(1500)
    answered, true = np.searchsorted(model.classes_, classes), np.searchsorted(model.classes_, y[1500:])
    assert shares[rows, answered].mean() == pytest.approx((answered == true).mean(), abs=0.04)
    assert sets[rows, answered].all()
    assert sets[rows, true].mean(axis=0) == pytest.approx([0.8, 0.95], abs=0.04)

    model.save(tmp_path / "model.json")
    np.testing.assert_array_equal(casebound.load(tmp_path / "model.json").predict_proba(X[1500:]), shares)


def test_the_default_learns_a_measure_and_takes_groups():
    X, y = data("vote")
    model = CaseClassifier(calibrate_by="target").fit(X[100:], y[100:], groups=np.arange(335) // 5)
    assert brier_score_loss(y[:100] == model.classes_[1], model.predict_proba(X[:100])[:, 1]) < 0.06
    assert "physician" in X.columns[model.feature_importances_.argmax()]
    assert model.summary()["held_out"]["groups"]["count"] == 67
    assert len(model.explain(X[:1])[0]["voters"]) == 31
    assert model.outside(X[:1].assign(crime="perhaps")).all()
