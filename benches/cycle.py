"""Retrieval beside scikit-learn, the cost of adding cases, and the confidence while they are added month by month.

It needs a release build of the command line and of the package. Times are CPU time on one thread, the least of some
rounds. DATA is a folder with california.csv, diamonds.csv and ames.csv, each with its target last.
"""

import argparse
import copy
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from million import synthetic, time_command
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits

from casebound import CaseRegressor

ALGORITHMS = ("kd_tree", "ball_tree", "brute")


def cpu_seconds(job: Callable[[], object], rounds: int = 3) -> float:
    def once() -> float:
        start = time.process_time()
        job()
        return time.process_time() - start

    return min(once() for _ in range(rounds))


def as_numbers(X: pd.DataFrame) -> np.ndarray:
    """Numbers over their range and symbols one-hot at a half, so that Manhattan distance is that of `uniform`."""
    numbers = X.select_dtypes("number")
    scaled = ((numbers - numbers.min()) / (numbers.max() - numbers.min())).fillna(0.5)
    symbols = [pd.get_dummies(X[name], dummy_na=X[name].hasnans) / 2 for name in X.columns.difference(numbers.columns)]
    return pd.concat([scaled, *symbols], axis=1).to_numpy(float)


def as_codes(X: pd.DataFrame) -> np.ndarray:
    """Each symbol as one number, which is another distance but gives the peer no more columns than we have."""
    symbols = X.select_dtypes(exclude="number").columns
    return as_numbers(X.assign(**{name: pd.factorize(X[name])[0] for name in symbols}))


def retrieval(data: Path) -> None:
    print(
        "| data | cases | learned, µs | uniform, µs | peer, one-hot | peer, codes | times |",
        "| --- " * 7 + "|",
        sep="\n",
    )
    for name in ("california", "diamonds", "ames"):
        frame = pd.read_csv(data / f"{name}.csv").sample(frac=1, random_state=0)
        X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
        asked = min(len(X) // 5, 2000)
        ours = []
        for model in (CaseRegressor(n_jobs=1), CaseRegressor(init="uniform", generations=0, n_jobs=1)):
            ours.append(cpu_seconds(partial(model.fit(X[asked:], y[asked:]).kneighbors, X[:asked], 10)) / asked)
        theirs = []
        for rows in (as_numbers(X), as_codes(X)):
            peers = [NearestNeighbors(algorithm=one, metric="manhattan").fit(rows[asked:]) for one in ALGORITHMS]
            times = [cpu_seconds(partial(peer.kneighbors, rows[:asked], 10), rounds=2) / asked for peer in peers]
            theirs.append(min(zip(times, ALGORITHMS, strict=True)))
        cells = [f"{1e6 * seconds:.1f}" for seconds in ours] + [
            f"{1e6 * seconds:.1f} ({one})" for seconds, one in theirs
        ]
        ratios = " and ".join(f"{seconds / ours[0]:.1f}" for seconds, _ in theirs)
        print(f"| {name} | {len(X) - asked:,} | {' | '.join(cells)} | {ratios} |", flush=True)


def large(binary: Path) -> None:
    cases, new = synthetic(100_000, seed=1), synthetic(100, seed=2)
    model = CaseRegressor(n_jobs=1).fit(cases.drop(columns="y"), cases["y"])
    queries = [new.iloc[[row], :-1] for row in range(len(new))]
    seconds = cpu_seconds(lambda: [model.kneighbors(query) for query in queries]) / len(queries)
    print(f"\nOne query as a frame, on 100,000 cases: {1e3 * seconds:.2f} ms\n")
    print("| interface | job | CPU seconds | peak MB |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        model.save(f"{folder}/model.json")
        new.to_csv(f"{folder}/new.csv", index=False)
        time_command(
            "add 100 cases, with loading and saving", [binary, "add", f"{folder}/model.json", f"{folder}/new.csv"]
        )


def months(data: Path) -> None:
    """Learns from 2006 and 2007. Prices are as they were, or rise by 1% a month throughout, or by a fifth at once."""
    sales = pd.read_csv(data / "ames.csv")
    prices = sales.pop("Sale_Price")
    sales["month"] = 12 * (sales["Year_Sold"] - 2008) + sales["Mo_Sold"]
    month = sales["month"]
    first = CaseRegressor(time="month").fit(sales[month <= 0], prices[month <= 0])
    markets = {
        "as it was": prices,
        "+1% a month": prices * 1.01**month,
        "+20% in month 7": prices.where(month < 7, prices * 1.2),
    }
    halves = "1-6 | 7-12 | 13-18 | 19-24 | 25-31"
    print(f"\n| market | model | months {halves} | all | mean width | due from |", "| --- " * 10 + "|", sep="\n")
    for market, labels in markets.items():
        for is_added in (False, True):
            model, due, rows = copy.deepcopy(first), "", []
            for now in range(1, month.max() + 1):
                X, y = sales[month == now], labels[month == now]
                lower, upper = model.predict_interval(X)[1][:, :, 0].T
                half = min((now - 1) // 6, 4)
                rows.append(pd.DataFrame({"half": half, "inside": y.between(lower, upper), "width": upper - lower}))
                if is_added and model.partial_fit(X, y).retention_["training_due"]:
                    due = due or f"month {now}"
            found = pd.concat(rows)
            shares = [*found.groupby("half")["inside"].mean(), found["inside"].mean()]
            cells = [market, "added to" if is_added else "left alone", *(f"{share:.1%}" for share in shares)]
            print(f"| {' | '.join(cells)} | {found['width'].mean():,.0f} | {due} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--binary", type=Path, default=Path(__file__).parents[1] / "target/release/casebound")
    parser.add_argument("--only", choices=["retrieval", "large", "months"])
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", "it is time to fit again")
    jobs = {
        "retrieval": partial(retrieval, arguments.data),
        "large": partial(large, arguments.binary),
        "months": partial(months, arguments.data),
    }
    with threadpool_limits(1):
        for name, job in jobs.items():
            if arguments.only in (None, name):
                job()


if __name__ == "__main__":
    main()
