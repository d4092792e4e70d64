"""CPU time and memory of the default method on many synthetic cases, through the command line and through Python.

The attributes are uniform, and the label is Friedman's function of five of them with normal noise.
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd


def synthetic(rows: int, seed: int) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    x = random.random((10, rows))
    label = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4] + random.normal(size=rows)
    return pd.DataFrame({f"x{place}": cells for place, cells in enumerate(x)} | {"y": label}).round(6)


def time_command(job: str, command: list[str | Path]) -> None:
    child = subprocess.Popen([*command, "--threads", "1"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{job} failed")
    print(f"| command line | {job} | {usage.ru_utime + usage.ru_stime:.4g} | {usage.ru_maxrss // 1024} |", flush=True)


def time_call(job: str, call: Callable[[], object]) -> None:
    start = time.process_time()
    call()
    print(f"| Python | {job} | {time.process_time() - start:.4g} | |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=1_000_000)
    parser.add_argument("--binary", type=Path, default=Path(__file__).parents[1] / "target/release/casebound")
    parser.add_argument("--python", action="store_true", help="also time the installed package")
    arguments = parser.parse_args()
    cases, queries = synthetic(arguments.cases, seed=1), synthetic(100_000, seed=2).drop(columns="y")

    print("| interface | job | CPU seconds | peak MB |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        data, model = f"{folder}/data.csv", f"{folder}/model.json"
        cases.to_csv(data, index=False)
        time_command("train", [arguments.binary, "train", data, "-o", model])
        for count in (1, 10_000, 100_000):
            queries[:count].to_csv(data, index=False)
            time_command(f"{count:,} queries, with loading", [arguments.binary, "predict", model, data])
    if arguments.python:
        from casebound import CaseRegressor

        estimator = CaseRegressor(n_jobs=1)
        time_call("fit", lambda: estimator.fit(cases.drop(columns="y"), cases["y"]))
        time_call("the first query, which builds the index", lambda: estimator.predict_interval(queries[:1]))
        time_call("1 query", lambda: estimator.predict_interval(queries[1:2]))
        time_call("100,000 queries", lambda: estimator.predict_interval(queries))


if __name__ == "__main__":
    main()
