"""Compares the CPU time of each Python call with that of the same work in Rust, on one thread.

Install a release build of the package first. The two sides take turns, and each figure is the least of its rounds.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from casebound import CaseClassifier, CaseRegressor, Scorer, similarity

ROOT = Path(__file__).parents[1]
RUST_SIDE = ["cargo", "bench", "--quiet", "--package", "casebound-python", "--bench", "rust_side"]
AS_IN_MATURIN = {"PYO3_BUILD_EXTENSION_MODULE": "1", "PYO3_PYTHON": sys.executable}


def prepare(folder: Path) -> dict[str, Callable[[], object]]:
    """Writes the inputs of the Rust side, and gives the Python side of each job."""
    X = pd.read_csv(ROOT / "data" / "abalone.csv")
    X.to_csv(folder / "numeric.csv", index=False)
    y = X.pop("rings")
    ages = ("rings " + (y // 3).astype(str)).rename("age")
    X.join(ages).to_csv(folder / "classes.csv", index=False)
    measures: list[Any] = [
        {"attributes": {name: {"weight": weight} for name, weight in zip(X.columns, weights, strict=True)}}
        for weights in np.random.default_rng(0).uniform(size=(64, X.shape[1])).tolist()
    ]
    (folder / "measures.jsonl").write_text("\n".join(map(json.dumps, measures)))

    regressor = CaseRegressor(backend="cpu", n_jobs=1).fit(X, y)
    classifier = CaseClassifier(n_jobs=1).fit(X, ages)
    scorer, one = Scorer(X, y, errors="pci-loo", backend="cpu", n_jobs=1), X[:1]
    many = X.iloc[np.arange(100_000) % len(X)]
    return {
        "CaseRegressor.fit": lambda: regressor.fit(X, y),
        "predict_interval": lambda: regressor.predict_interval(X),
        "predict_interval, 100,000 rows": lambda: regressor.predict_interval(many),
        "predict_interval, one row": lambda: regressor.predict_interval(one),
        "Scorer.score": lambda: scorer.score(measures),
        "similarity": lambda: similarity(X, backend="cpu", n_jobs=1),
        "CaseClassifier.fit": lambda: classifier.fit(X, ages),
        "CaseClassifier.predict": lambda: classifier.predict(X),
        "CaseClassifier.predict, 100,000 rows": lambda: classifier.predict(many),
    }


def cpu_seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as folder:
        jobs, settings = prepare(Path(folder)), os.environ | AS_IN_MATURIN | {"CASEBOUND_OVERHEAD_INPUTS": folder}
        pipe = subprocess.PIPE
        with subprocess.Popen(RUST_SIDE, cwd=ROOT, env=settings, stdin=pipe, stdout=pipe, text=True) as rust:

            def in_rust(name: str) -> float:
                assert rust.stdin and rust.stdout
                print(name, file=rust.stdin, flush=True)
                return float(rust.stdout.readline())

            print("| call | Rust, ms | Python, ms | more |\n| --- | ---: | ---: | ---: |")
            for name, job in jobs.items():
                theirs, ours = np.min([(in_rust(name), cpu_seconds(job)) for _ in range(rounds)], axis=0)
                print(f"| {name} | {theirs * 1e3:.2f} | {ours * 1e3:.2f} | {ours / theirs - 1:+.0%} |", flush=True)


if __name__ == "__main__":
    main()
