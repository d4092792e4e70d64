"""Intervals at 90% from casebound's defaults, beside conformal LightGBM and CatBoost, on one thread each.

A peer is the mean of five folds' models. A small LightGBM model with a gamma loss learns the size of the out-of-fold
error from the attributes and the estimate, and two quantiles of error ÷ size give the ends.
"""

import argparse
import io
import resource
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from catboost import CatBoostRegressor  # type: ignore[import-untyped]
from sklearn.model_selection import KFold

LEVEL = 0.9
FOLDS = 5
PATIENCE = 50
LIGHTGBM: dict[str, Any] = {"learning_rate": 0.05, "feature_fraction": 0.7, "num_threads": 1, "verbose": -1}
# The cases to train on. The rest of each file is the test, and any other file is split 3 to 1.
TRAINING_CASES = {
    "concrete": 700,
    "ames": 2200,
    "abalone": 3177,
    "computers": 4700,
    "power-plant": 7500,
    "deliveries": 7500,
    "california": 16000,
    "diamonds": 44000,
}

Examples = tuple[pd.DataFrame, Any]
Learner = Callable[[Examples, Examples], Any]


def fit_lightgbm(seen: Examples, unseen: Examples) -> Any:
    stop = lightgbm.early_stopping(PATIENCE, verbose=False)
    return lightgbm.train(LIGHTGBM, lightgbm.Dataset(*seen), 2000, [lightgbm.Dataset(*unseen)], callbacks=[stop])


def fit_catboost(seen: Examples, unseen: Examples) -> Any:
    model = CatBoostRegressor(iterations=800, learning_rate=0.08, thread_count=1, allow_writing_files=False)
    symbolic = list(seen[0].select_dtypes("category"))
    return model.fit(*seen, cat_features=symbolic, eval_set=unseen, early_stopping_rounds=PATIENCE, verbose=False)


def boosted_intervals(learner: Learner, cases: pd.DataFrame, labels: Any, queries: pd.DataFrame) -> Any:
    out_of_fold, estimates = np.zeros(len(cases)), np.zeros(len(queries))
    for seen, unseen in KFold(FOLDS, shuffle=True, random_state=0).split(cases):
        model = learner((cases.iloc[seen], labels[seen]), (cases.iloc[unseen], labels[unseen]))
        out_of_fold[unseen] = model.predict(cases.iloc[unseen])
        estimates += model.predict(queries) / FOLDS

    errors = labels - out_of_fold
    clues = cases.assign(_estimate=out_of_fold)
    sizes = lightgbm.Dataset(clues, np.abs(errors) + 1e-3 * np.abs(errors).mean())
    small = {"objective": "gamma", "learning_rate": 0.05, "num_leaves": 8, "min_data_in_leaf": 40}
    spread: Any = lightgbm.train(small | {"num_threads": 1, "verbose": -1}, sizes, 100)
    ends = np.quantile(errors / spread.predict(clues), [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    return estimates[:, None] + spread.predict(queries.assign(_estimate=estimates))[:, None] * ends


def judge(intervals: Any, labels: Any, seconds: float) -> dict[str, float]:
    lower, upper = intervals.T
    miss = np.maximum(0, np.maximum(lower - labels, labels - upper))
    score = np.mean(upper - lower + 2 / (1 - LEVEL) * miss)
    return {"score": float(score), "confidence": float(np.mean(miss == 0)), "seconds": seconds}


def run_peer(learner: Learner, train: pd.DataFrame, test: pd.DataFrame) -> dict[str, float]:
    attributes = pd.concat([train, test], ignore_index=True).iloc[:, :-1]
    for name in attributes.select_dtypes(exclude="number"):
        attributes[name] = attributes[name].fillna("(blank)").astype(str).astype("category")
    labels = train.iloc[:, -1].to_numpy(float)
    start = time.process_time()
    intervals = boosted_intervals(learner, attributes[: len(train)], labels, attributes[len(train) :])
    return judge(intervals, test.iloc[:, -1].to_numpy(float), time.process_time() - start)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def train_and_predict(
    binary: Path, options: list[str], train: pd.DataFrame, test: pd.DataFrame, *asking: str
) -> tuple[str, float]:
    """The answers, and the CPU time of both commands."""
    with tempfile.TemporaryDirectory() as folder:
        cases, queries, model = (f"{folder}/{name}" for name in ["train.csv", "test.csv", "model.json"])
        train.to_csv(cases, index=False)
        test.to_csv(queries, index=False)
        start = children_seconds()
        for arguments in [
            ["train", cases, "-o", model, "--backend", "cpu", *options],
            ["predict", model, queries, *asking],
        ]:
            done = subprocess.run([binary, *arguments, "--threads", "1"], capture_output=True, text=True)
            if done.returncode != 0:
                raise SystemExit(done.stderr)
        return done.stdout, children_seconds() - start


def run_casebound(binary: Path, options: list[str], train: pd.DataFrame, test: pd.DataFrame) -> dict[str, float]:
    output, seconds = train_and_predict(binary, options, train, test)
    intervals = pd.read_csv(io.StringIO(output))[["lower", "upper"]].to_numpy()
    return judge(intervals, test.iloc[:, -1].to_numpy(float), seconds)


def split(path: Path, seed: int, training_cases: dict[str, int]) -> tuple[pd.DataFrame, pd.DataFrame]:
    frame = pd.read_csv(path).sample(frac=1, random_state=seed)
    count = training_cases.get(path.stem, len(frame) * 3 // 4)
    return frame[:count], frame[count:]


def compare(binary: Path, options: list[str], path: Path, seeds: range) -> dict[str, float]:
    """One row of the table, from each contender's means over the seeds."""
    splits = [split(path, seed, TRAINING_CASES) for seed in seeds]
    light = pd.DataFrame(run_peer(fit_lightgbm, *parts) for parts in splits).mean()
    cat = pd.DataFrame(run_peer(fit_catboost, *parts) for parts in splits).mean()
    ours = pd.DataFrame(run_casebound(binary, options, *parts) for parts in splits).mean()
    better = light if light["score"] <= cat["score"] else cat
    return {
        "interval score ÷ the better peer's": ours["score"] / better["score"],
        "CPU time ÷ LightGBM's": ours["seconds"] / light["seconds"],
        "confidence": ours["confidence"],
        "the better peer's confidence": better["confidence"],
        "LightGBM's score ÷ CatBoost's": light["score"] / cat["score"],
        "LightGBM, seconds": light["seconds"],
    }


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_table(named_rows: Iterable[tuple[str, dict[str, float]]]) -> None:
    """Prints each row as it comes, and then their geometric mean."""
    rows: list[dict[str, float]] = []
    for name, row in named_rows:
        if not rows:
            print_row("data", *row)
            print_row(*["---"] * (len(row) + 1))
        print_row(name, *(f"{value:.3f}" for value in row.values()))
        rows.append(row)
    print_row("**geometric mean**", *(f"{value:.3f}" for value in np.exp(np.log(pd.DataFrame(rows)).mean())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"a folder with NAME.csv for {', '.join(TRAINING_CASES)}")
    parser.add_argument("--binary", type=Path, default=Path(__file__).parents[1] / "target/release/casebound")
    parser.add_argument("--sets", nargs="+", default=list(TRAINING_CASES), help="names in the folder, or CSV files")
    parser.add_argument("--seed", type=int, default=0, help="of the first split")
    parser.add_argument("--repeats", type=int, default=1, help="the number of splits")
    parser.add_argument("--options", type=shlex.split, default=[], help="for `train`, such as --options='--adapt'")
    arguments = parser.parse_args()

    seeds = range(arguments.seed, arguments.seed + arguments.repeats)
    paths = [Path(name) if name.endswith(".csv") else arguments.data / f"{name}.csv" for name in arguments.sets]
    print_table((path.stem, compare(arguments.binary.resolve(), arguments.options, path, seeds)) for path in paths)


if __name__ == "__main__":
    main()
