"""Solution similarities, and matrices of one's own."""

import numpy as np
import pytest

from casebound import Scorer, similarity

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
