"""Probabilities and sets at 90% from casebound's defaults, beside LightGBM and a random forest, on one thread each.

A peer is the mean of five folds' models. The better peer is chosen for each data set and each metric.
"""

import argparse
import io
import shlex
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from boosted import FOLDS, LIGHTGBM, PATIENCE, print_table, split, train_and_predict
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import KFold

# The cases to train on. The rest of each file is the test, and any other file is split 3 to 1.
TRAINING_CASES = {"soybean": 480, "attrition": 1000, "car": 1200, "cells": 1400, "credit": 3200, "churn": 3600}

# From all attributes, all classes as codes, the rows to learn from and to stop by, and the rows to answer.
Peer = Callable[[pd.DataFrame, Any, Any, Any, slice], Any]


def boosted_trees(attributes: pd.DataFrame, codes: Any, seen: Any, unseen: Any, asked: slice) -> Any:
    classes = int(codes.max()) + 1
    objective = {"objective": "binary"} if classes == 2 else {"objective": "multiclass", "num_class": classes}
    learned, held = (lightgbm.Dataset(attributes.iloc[rows], codes[rows]) for rows in (seen, unseen))
    stop = lightgbm.early_stopping(PATIENCE, verbose=False)
    model = lightgbm.train(LIGHTGBM | objective, learned, 2000, [held], callbacks=[stop])
    shares: Any = model.predict(attributes[asked], num_threads=1)
    return np.column_stack([1 - shares, shares]) if classes == 2 else shares


def forest(attributes: pd.DataFrame, codes: Any, seen: Any, _: Any, asked: slice) -> Any:
    numbers = pd.get_dummies(attributes).to_numpy("float32")
    model = RandomForestClassifier(random_state=0).fit(numbers[seen], codes[seen])
    shares = np.zeros((len(numbers[asked]), codes.max() + 1))
    shares[:, model.classes_] = model.predict_proba(numbers[asked])
    return shares


def judge(shares: Any, codes: Any, seconds: float) -> dict[str, float]:
    brier = ((shares - np.eye(shares.shape[1])[codes]) ** 2).sum(axis=1).mean()
    return {"brier": brier, "accuracy": (shares.argmax(axis=1) == codes).mean(), "seconds": seconds}


def run_peer(peer: Peer, train: pd.DataFrame, test: pd.DataFrame) -> dict[str, float]:
    attributes = pd.concat([train, test], ignore_index=True)
    codes = pd.factorize(attributes.pop(attributes.columns[-1]))[0]
    for name in attributes.select_dtypes(exclude="number"):
        attributes[name] = attributes[name].astype("category")
    asked = slice(len(train), None)
    start = time.process_time()
    folds = KFold(FOLDS).split(train)
    shares = np.mean([peer(attributes, codes, seen, unseen, asked) for seen, unseen in folds], axis=0)
    return judge(shares, codes[asked], time.process_time() - start)


def run_casebound(binary: Path, options: list[str], train: pd.DataFrame, test: pd.DataFrame) -> dict[str, float]:
    output, seconds = train_and_predict(binary, options, train, test, "--json")
    answers = pd.read_json(io.StringIO(output), lines=True, dtype=False)
    labels = test.iloc[:, -1].astype(str).to_numpy()
    shares = pd.DataFrame(answers["probabilities"].tolist())
    shares = shares.reindex(columns=shares.columns.union(list(set(labels))), fill_value=0.0)
    return judge(shares.to_numpy(), shares.columns.get_indexer(pd.Index(labels)), seconds) | {
        "accuracy": (answers["class"] == labels).mean(),
        "probability": answers["probability"].mean(),
        "confidence": float(np.mean([label in own for label, own in zip(labels, answers["set"], strict=True)])),
        "size": answers["set"].map(len).mean(),
    }


def compare(binary: Path, options: list[str], path: Path, seeds: range) -> dict[str, float]:
    """One row of the table, from each contender's means over the seeds."""
    splits = [split(path, seed, TRAINING_CASES) for seed in seeds]
    light = pd.DataFrame(run_peer(boosted_trees, *parts) for parts in splits).mean()
    trees = pd.DataFrame(run_peer(forest, *parts) for parts in splits).mean()
    ours = pd.DataFrame(run_casebound(binary, options, *parts) for parts in splits).mean()
    return {
        "Brier score ÷ the better peer's": ours["brier"] / min(light["brier"], trees["brier"]),
        "CPU time ÷ LightGBM's": ours["seconds"] / light["seconds"],
        "accuracy": ours["accuracy"],
        "the better peer's": max(light["accuracy"], trees["accuracy"]),
        "mean probability": ours["probability"],
        "labels in the sets": ours["confidence"],
        "size of the sets": ours["size"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"a folder with NAME.csv for {', '.join(TRAINING_CASES)}")
    parser.add_argument("--binary", type=Path, default=Path(__file__).parents[1] / "target/release/casebound")
    parser.add_argument("--sets", nargs="+", default=list(TRAINING_CASES), help="names in the folder")
    parser.add_argument("--seed", type=int, default=0, help="of the first split")
    parser.add_argument("--repeats", type=int, default=1, help="the number of splits")
    parser.add_argument("--options", type=shlex.split, default=[], help="for `train`, such as --options='--method lid'")
    arguments = parser.parse_args()

    seeds = range(arguments.seed, arguments.seed + arguments.repeats)
    files = {name: arguments.data / f"{name}.csv" for name in arguments.sets}
    print_table(
        (name, compare(arguments.binary.resolve(), arguments.options, path, seeds)) for name, path in files.items()
    )


if __name__ == "__main__":
    main()
