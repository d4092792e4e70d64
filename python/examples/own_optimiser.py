"""Learns attribute weights with SciPy's differential evolution, which scores each generation in one call."""

from pathlib import Path

import pandas as pd
from scipy.optimize import differential_evolution

from casebound import Scorer

X = pd.read_csv(Path(__file__).parents[2] / "data" / "auto-mpg.csv")
y = X.pop("mpg")
scorer = Scorer(X, y, errors="width")


def widths(population):
    """SciPy gives one column of weights for each individual."""
    measures = [
        {"attributes": {name: {"weight": weight} for name, weight in zip(X.columns, weights, strict=True)}}
        for weights in population.T
    ]
    return scorer.score(measures)["width"]


bounds = [(0.001, 1)] * X.shape[1]
result = differential_evolution(widths, bounds, maxiter=20, vectorized=True, updating="deferred", polish=False, rng=1)
(uniform,) = scorer.score("uniform")["width"]

print(f"summed width: {uniform:.1f} with equal weights, {result.fun:.1f} with these:")
print(pd.Series(result.x / result.x.sum(), X.columns).round(3).to_string())
