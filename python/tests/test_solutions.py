"""Solution similarities, and matrices of one's own."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from casebound import CaseClassifier, CaseRegressor, Scorer, load, similarity

RANDOM = np.random.default_rng(0)
X = RANDOM.random((90, 3))
GRADES = np.floor(4 * X[:, 0]).astype(int)
NAMES = np.array(["poor", "fair", "good", "best"])
LINE = {"points": [[-3, 0], [0, 1], [3, 0]]}


def test_a_line_of_named_solutions_counts_like_the_numbers() -> None:
    named = LINE | {"positions": {name: place for place, name in enumerate(NAMES)}}
    numbers = Scorer(X, GRADES).score("uniform")
    for y, solutions in [(GRADES, LINE), (NAMES[GRADES], named)]:
        found = Scorer(X, y, solution_similarity=solutions).score("uniform")
        for name in ["pii", "pci", "pci-loo", "ss2p", "profile"]:
            np.testing.assert_allclose(found[name], numbers[name], rtol=1e-10)
    assert set(Scorer(X, NAMES[GRADES]).score("uniform")["profile"][0]) == {0, 1}


def test_matrices_score_like_their_measures_in_any_mix() -> None:
    scorer, matrix = Scorer(X, NAMES[GRADES]), similarity(X, "euclidean")
    expected = scorer.score(["euclidean", "uniform", "euclidean"])
    for name, values in scorer.score([matrix, "uniform", np.asfortranarray(matrix)]).items():
        np.testing.assert_array_equal(values, expected[name])
    assert Scorer(None, NAMES[GRADES]).score(matrix)["pci"] == expected["pci"][0]


def test_what_cannot_be_scored_is_refused() -> None:
    with pytest.raises(ValueError, match="each of the 90 cases"):
        Scorer(X, GRADES).score(np.ones((45, 180)))
    with pytest.raises(ValueError, match="row 1, column 1"):
        Scorer(X, GRADES).score(np.full((90, 90), np.nan))
    with pytest.raises(ValueError, match="needs the cases' attributes"):
        Scorer(None, GRADES).score("uniform")
    with pytest.raises(ValueError, match="solution_similarity.*'poor'"):
        Scorer(X, NAMES[GRADES], solution_similarity=LINE)


def test_a_classifier_gives_credible_sets_of_solutions_and_survives_a_file(tmp_path: Path) -> None:
    model = CaseClassifier(solution_similarity=LINE, generations=3, population=8).fit(X, GRADES)
    assert model.summary()["method"] == "ccbi"
    assert model.score(X, GRADES) > 0.8
    model.save(tmp_path / "model.json")
    opened = load(tmp_path / "model.json")
    assert isinstance(opened, CaseClassifier)
    assert opened.solution_similarity == LINE
    np.testing.assert_array_equal(opened.predict_set(X)[1], model.predict_set(X)[1])

    paper = CaseClassifier(confidence_level=None, error="pii", generations=2).fit(X, NAMES[GRADES])
    sets = paper.predict_set(X)[1][:, :, 0]
    assert sets[paper.classes_[None, :] == NAMES[GRADES][:, None]].all()
    assert len(paper.explain(X[:1])[0]["exclusions"]) == 4 - sets[0].sum()


def test_nested_cases_with_numbers_are_learned_like_their_table() -> None:
    records = [{"a": {"x": x, "y": y}, "b": z} for x, y, z in X.tolist()]
    nested = CaseRegressor(generations=1).fit(records, X[:, 0])
    flat = CaseRegressor(generations=1).fit(pd.DataFrame(X, columns=["a.x", "a.y", "b"]), X[:, 0])
    np.testing.assert_array_equal(nested.predict(records), flat.predict(records))
    with pytest.raises(ValueError, match="'b' has several values"):
        nested.predict([{"b": [1, 2]}])
