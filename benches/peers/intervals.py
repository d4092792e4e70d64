"""Intervals at 90% on the same splits, from casebound's defaults, MAPIE and quantile-forest."""

import io
import logging
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import ROOT, Casebound, print_header, print_row
from joblib import Parallel, delayed
from mapie.regression import ConformalizedQuantileRegressor, CrossConformalRegressor
from quantile_forest import RandomForestQuantileRegressor
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor

LEVEL = 0.9
PAPER_SPLITS = {
    "abalone": (200, 1000),
    "auto-mpg": (200, 198),
    "housing": (200, 306),
    "liver": (200, 145),
    "machines": (100, 109),
    "servo": (75, 91),
}
MORE_SPLITS = {"concrete": (700, 330), "power-plant": (3000, 2000), "wine-quality-red": (1000, 599)}
OURS = {"weighted": [], "ccbi --adapt": ["--method", "ccbi", "--adapt"], "ccbi": ["--method", "ccbi"]}
STANDARD = "MAPIE forest"


def mapie_forest(train: Any, labels: Any, test: Any) -> Any:
    model = CrossConformalRegressor(RandomForestRegressor(random_state=0), LEVEL, cv=5, random_state=0)
    return model.fit_conformalize(train, labels).predict_interval(test)[1][:, :, 0]


def mapie_quantiles(train: Any, labels: Any, test: Any) -> Any:
    logging.disable(logging.INFO)
    model = ConformalizedQuantileRegressor(GradientBoostingRegressor(loss="quantile", random_state=0), LEVEL)
    fitted = len(labels) * 7 // 10
    model.fit(train[:fitted], labels[:fitted]).conformalize(train[fitted:], labels[fitted:])
    return np.sort(model.predict_interval(test)[1][:, :, 0], axis=1)


def quantile_forest(leaf: int) -> Callable[[Any, Any, Any], Any]:
    def intervals(train: Any, labels: Any, test: Any) -> Any:
        model = RandomForestQuantileRegressor(min_samples_leaf=leaf, max_samples_leaf=None, random_state=0)
        return model.fit(train, labels).predict(test, quantiles=[(1 - LEVEL) / 2, (1 + LEVEL) / 2])

    return intervals


PEERS = {
    STANDARD: mapie_forest,
    "MAPIE CQR": mapie_quantiles,
    "quantile-forest": quantile_forest(1),
    "quantile-forest, leaf 5": quantile_forest(5),
}


def judge(intervals: Any, labels: Any, level: float) -> dict[str, float]:
    lower, upper = intervals.T
    miss = np.maximum(0, np.maximum(lower - labels, labels - upper))
    score = np.mean(upper - lower + 2 / (1 - level) * miss)
    return {"level": level, "confidence": float(np.mean(miss == 0)), "score": float(score)}


def one_split(casebound: Casebound, path: Path, sizes: tuple[int, int], seed: int) -> list[dict[str, object]]:
    frame = pd.read_csv(path).sample(frac=1, random_state=seed)[: sum(sizes)]
    labels, encoded = frame.iloc[:, -1].to_numpy(float), pd.get_dummies(frame.iloc[:, :-1]).astype(float)
    numbers = encoded.fillna(encoded[: sizes[0]].median()).to_numpy()
    truth, rows = labels[sizes[0] :], []
    for name, peer in PEERS.items():
        start = time.process_time()
        found = peer(numbers[: sizes[0]], labels[: sizes[0]], numbers[sizes[0] :])
        rows.append({"method": name, "seconds": time.process_time() - start, **judge(found, truth, LEVEL)})

    with tempfile.TemporaryDirectory() as folder:
        train, test, model = (Path(folder) / name for name in ["train.csv", "test.csv", "model.json"])
        frame[: sizes[0]].to_csv(train, index=False)
        frame[sizes[0] :].to_csv(test, index=False)
        for name, options in OURS.items():
            trained = casebound("train", train, "-o", model, "--threads", 1, "--backend", "cpu", *options)
            for level in [0.5, LEVEL, *([0.99] if sizes[0] >= 99 else [])]:
                asked = casebound("predict", model, test, "--threads", 1, "--confidence", level)
                found = pd.read_csv(io.StringIO(asked.output))[["lower", "upper"]].to_numpy()
                seconds = trained.cpu_seconds + asked.cpu_seconds
                rows.append({"method": name, "seconds": seconds, **judge(found, truth, level)})
    return [{"data": path.stem, **row} for row in rows]


def show(title: str, table: pd.DataFrame, last: str, summary: Any) -> None:
    print_header(title, *map(str, table.columns))
    for name, row in [*table.iterrows(), (f"**{last}**", summary)]:
        print_row([name, *("" if np.isnan(value) else f"{value:.3f}" for value in row)])


def run(casebound: Casebound, more_data: Path | None, repeats: int, seed: int) -> None:
    sets = [(ROOT / "data" / f"{name}.csv", sizes, repeats) for name, sizes in PAPER_SPLITS.items()]
    if more_data:
        sets += [(more_data / f"{name}.csv", sizes, max(1, repeats // 4)) for name, sizes in MORE_SPLITS.items()]
    jobs = [delayed(one_split)(casebound, path, sizes, seed + n) for path, sizes, count in sets for n in range(count)]
    results = pd.DataFrame([row for rows in Parallel(n_jobs=-1)(jobs) for row in rows])

    def means(value: str, level: float, methods: list[str]) -> pd.DataFrame:
        return results[results.level == level].pivot_table(value, "data", "method", sort=False)[methods]

    everyone = [*OURS, *PEERS]
    for value, title in [("score", "interval score"), ("seconds", "CPU time")]:
        table = means(value, LEVEL, everyone)
        table = table.div(table.pop(STANDARD), axis=0)
        show(f"{title} ÷ {STANDARD}'s", table, "geometric mean", np.exp(np.log(table).mean()))
    for level, methods in [(LEVEL, everyone), (0.5, list(OURS)), (0.99, list(OURS))]:
        table = means("confidence", level, methods)
        show(f"confidence at {level}", table, "mean", table.mean())
