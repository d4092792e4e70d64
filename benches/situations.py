"""The confidence of 90% intervals where the data are not clean, beside MAPIE's cross-conformal random forest."""

import argparse
import io
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from mapie.regression import CrossConformalRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import GroupKFold, KFold

LEVEL = 0.9
# With its default search, ccbi would take hours here.
OPTIONS = {"weighted": [], "ccbi": ["--generations", "8", "--population", "12"]}
ROOT = Path(__file__).parents[1]
Random = np.random.Generator


@dataclass
class Trial:
    """Cases and queries, each with the label last, and the options that say how they came about."""

    cases: pd.DataFrame
    queries: pd.DataFrame
    options: dict[str, str] = field(default_factory=dict)

    def told(self, **options: str) -> "Trial":
        return Trial(self.cases, self.queries, options)


Situation = Callable[[Random], Trial]


def linear(random: Random, rows: int, noise: Any = 1.0) -> pd.DataFrame:
    a, b, idle = random.random((3, rows))
    return pd.DataFrame({"a": a, "b": b, "idle": idle, "y": 10 * a + 5 * b + noise * random.normal(size=rows)}).round(4)


def drawn(frame: pd.DataFrame, random: Random, cases: int, queries: int = 1000) -> Trial:
    shuffled = frame.sample(frac=1, random_state=random)
    return Trial(shuffled[:cases], shuffled[cases : cases + queries])


def repeated(trial: Trial, times: Any) -> Trial:
    return Trial(trial.cases.loc[trial.cases.index.repeat(times)], trial.queries)


def blanked(trial: Trial, *names: str) -> Trial:
    return Trial(trial.cases, trial.queries.assign(**dict.fromkeys(names, np.nan)))


def blanked_at_random(trial: Trial, random: Random, share: float) -> Trial:
    blank = random.random(trial.queries.shape) < share
    blank[:, -1] = False
    return Trial(trial.cases, trial.queries.mask(blank))


def rarely_blank(random: Random) -> Trial:
    cases = linear(random, 600)
    cases.loc[random.random(600) < 0.05, "a"] = np.nan
    return blanked(Trial(cases, linear(random, 1000)), "a")


def new_towns(random: Random) -> Trial:
    def in_towns(rows: int, towns: int, prefix: str) -> pd.DataFrame:
        frame, town = linear(random, rows), random.integers(towns, size=rows)
        frame["y"] += 4 * random.normal(size=towns)[town]
        frame.insert(0, "town", [f"{prefix}{one}" for one in town])
        return frame.round(4)

    return Trial(in_towns(600, 30, "old"), in_towns(1000, 200, "new"))


def with_wild_label(trial: Trial, label: float) -> Trial:
    cases = trial.cases.copy()
    cases.iloc[0, -1] = label
    return Trial(cases, trial.queries)


def noisy_subgroup(random: Random) -> Trial:
    def marked(noisy: Any) -> pd.DataFrame:
        frame = linear(random, len(noisy), np.where(noisy, 5, 1))
        frame.insert(0, "kind", np.where(noisy, "noisy", "quiet"))
        return frame

    return Trial(marked(random.random(800) < 0.15), marked(np.full(1000, True)))


def subjects(random: Random) -> Trial:
    """Each subject has an offset, and 8 rows whose attributes hardly differ."""

    def rows_of(count: int) -> pd.DataFrame:
        frame = linear(random, count, noise=2).loc[np.arange(count).repeat(8)]
        frame += random.normal(size=frame.shape) * [0.01, 0.01, 0.01, 0.3]
        return frame.round(4).reset_index(names="subject")

    return Trial(rows_of(60), rows_of(250))


def without(trial: Trial, name: str) -> Trial:
    return Trial(trial.cases.drop(columns=name), trial.queries)


def latest(frame: pd.DataFrame, time: str, random: Random, cases: int, queries: int) -> Trial:
    """The last rows as queries, and a sample of the earlier ones as cases."""
    ordered = frame.sample(frac=1, random_state=random).sort_values(time, kind="stable")
    return Trial(ordered[:-queries].sample(cases, random_state=random), ordered[-queries:])


def situations(data: Path) -> dict[str, Situation]:
    plant, ames, computers = (pd.read_csv(data / f"{name}.csv") for name in ["power-plant", "ames", "computers"])
    ames.insert(0, "sold", 12 * ames["Year_Sold"] + ames["Mo_Sold"])
    cars = pd.read_csv(ROOT / "data/auto-mpg.csv")
    # The last six months.
    late_computers = int((computers["trend"] >= 30).sum())

    def houses(random: Random) -> Trial:
        return latest(ames, "sold", random, 1500, 500)

    def prices(random: Random) -> Trial:
        return latest(computers, "trend", random, 1500, late_computers)

    return {
        "400 of power-plant": lambda r: drawn(plant, r, 400),
        "the same, each row twice": lambda r: repeated(drawn(plant, r, 400), 2),
        "the same, one row in four ten times": lambda r: repeated(drawn(plant, r, 400), [10, 1, 1, 1] * 100),
        "the same, each row 1 to 30 times": lambda r: repeated(drawn(plant, r, 400), r.integers(1, 31, 400)),
        "the same, `at` blank in the queries": lambda r: blanked(drawn(plant, r, 400), "at"),
        "the same, all blank in the queries": lambda r: blanked(drawn(plant, r, 400), "at", "v", "ap", "rh"),
        "600 of Ames, 30% of query cells blank": lambda r: blanked_at_random(drawn(ames, r, 600), r, 0.3),
        "600 linear, `a` blank in 5%; blank queries": rarely_blank,
        "600 linear in 30 towns; new towns": new_towns,
        "250 of auto-mpg": lambda r: drawn(cars, r, 250),
        "the same, one label 999999": lambda r: with_wild_label(drawn(cars, r, 250), 999999),
        "800 linear, a marked 15% noisy; those queries": noisy_subgroup,
        "the same, `--calibrate-by`": lambda r: noisy_subgroup(r).told(calibrate_by="kind"),
        "60 subjects of 8 rows; new subjects": lambda r: without(subjects(r), "subject"),
        "the same, `--group`": lambda r: subjects(r).told(group="subject"),
        "1,500 of Ames; the last 500 sales": houses,
        "the same houses, `--time`": lambda r: houses(r).told(time="sold"),
        "1,500 of computers; the last 6 months": prices,
        "the same computers, `--time`": lambda r: prices(r).told(time="trend"),
    }


def mapie(trial: Trial) -> Any:
    """Symbols are one-hot, and the forest takes blanks as they are."""
    group = trial.options.get("group")
    names = [name for name in trial.cases.columns[:-1] if name != group]
    rows = pd.get_dummies(pd.concat([trial.cases[names], trial.queries[names]])).to_numpy(float)
    folds = GroupKFold(5) if group else KFold(5, shuffle=True, random_state=0)
    model = CrossConformalRegressor(RandomForestRegressor(50, random_state=0), LEVEL, cv=folds, random_state=0)
    count = len(trial.cases)
    model.fit_conformalize(rows[:count], trial.cases.iloc[:, -1], groups=trial.cases[group] if group else None)
    return model.predict_interval(rows[count:])[1][:, :, 0]


def casebound(binary: Path, method: str, trial: Trial) -> Any:
    options = [word for name, value in trial.options.items() for word in [f"--{name.replace('_', '-')}", value]]
    options += ["--method", method, *OPTIONS[method]]
    with tempfile.TemporaryDirectory() as folder:
        cases, queries, model = (f"{folder}/{name}" for name in ["cases.csv", "queries.csv", "model.json"])
        trial.cases.to_csv(cases, index=False)
        trial.queries.to_csv(queries, index=False)
        for arguments in [["train", cases, "-o", model, *options], ["predict", model, queries]]:
            command = [str(binary), *arguments, "--threads", "1", "--backend", "cpu"]
            done = subprocess.run(command, capture_output=True, text=True)
            if done.returncode != 0:
                raise SystemExit(done.stderr)
    return pd.read_csv(io.StringIO(done.stdout))[["lower", "upper"]].to_numpy()


def judge(intervals: Any, trial: Trial) -> tuple[float, float]:
    lower, upper = intervals.T
    labels = trial.queries.iloc[:, -1].to_numpy()
    return float(np.mean((lower <= labels) & (labels <= upper))), float(np.median(upper - lower))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with power-plant.csv, ames.csv and computers.csv")
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/casebound")
    parser.add_argument("--methods", nargs="+", default=["weighted", "ccbi", "MAPIE"])
    parser.add_argument("--only", nargs="+", default=[""], help="parts of the names of the situations to run")
    parser.add_argument("--seed", type=int, default=100, help="the first")
    parser.add_argument("--repeats", type=int, default=20)
    arguments = parser.parse_args()

    print("| confidence / median width | " + " | ".join(arguments.methods) + " |")
    print("| --- " * (1 + len(arguments.methods)) + "|")
    for name, situation in situations(arguments.data).items():
        if not any(part in name for part in arguments.only):
            continue
        trials = [situation(np.random.default_rng(arguments.seed + repeat)) for repeat in range(arguments.repeats)]
        cells = []
        for method in arguments.methods:
            if method == "MAPIE" and trials[0].options.keys() - {"group"}:
                cells.append("")
                continue
            found = [mapie(one) if method == "MAPIE" else casebound(arguments.binary, method, one) for one in trials]
            confidence, width = np.mean([judge(*pair) for pair in zip(found, trials, strict=True)], axis=0)
            cells.append(f"{confidence:.1%} / {width:,.{1 if width < 100 else 0}f}")
        print(f"| {name} | " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
