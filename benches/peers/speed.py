"""Pair evaluations a second of casebound, beside peers that run in the same minute."""

import json
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import ROOT, Casebound, Run, print_header, print_row, synthetic
from scipy.spatial.distance import cdist

PARTS = ["errors", "solutions", "shapes", "supplied", "queries", "scale", "curve"]
REPEATS = 3
# The most offspring that `train` scores in full on any number of cases.
UNRACED = 15


def scipy_rate(cases: int, attributes: int) -> float:
    """Weighted city-block distances, and nothing else, on one core: the best of some runs."""
    random = np.random.default_rng(0)
    points, weights = random.random((cases, attributes)), random.random(attributes)
    seconds = []
    for _ in range(5):
        start = time.process_time()
        cdist(points, points, "cityblock", w=weights)
        seconds.append(time.process_time() - start)
    return cases**2 / min(seconds)


class Bench:
    def __init__(self, casebound: Casebound, folder: Path) -> None:
        self.casebound, self.folder = casebound, folder
        self.model = folder / "model.json"

    def cases(self, cases: int, numeric: int = 8, symbolic: int = 0) -> Path:
        path = self.folder / f"{cases}-{numeric}-{symbolic}.csv"
        if not path.exists():
            synthetic(cases, numeric, symbolic).to_csv(path, index=False)
        return path

    def train(self, data: Path, population: int, generations: int, *options: object) -> Run:
        search = ("--population", population, "--generations", generations)
        return self.casebound("train", data, "--uncalibrated", "-o", self.model, *search, *options)

    def report(self, name: str, rates: list[float], shape: tuple[int, int]) -> None:
        ours, scipy = statistics.median(rates) / 1e9, scipy_rate(min(shape[0], 3000), shape[1]) / 1e9
        spread = f"{min(rates) / 1e9:.2f} to {max(rates) / 1e9:.2f}"
        print_row([name, f"{ours:.2f} ({spread})", f"{scipy:.3f}", f"{ours / scipy:.1f}"])

    def compare(self, name: str, pairs: float, shape: tuple[int, int], run: Callable[[], Run]) -> None:
        self.report(name, [pairs / run().wall_seconds for _ in range(REPEATS)], shape)

    def generations(self, data: Path, cases: int, population: int, *options: object, simd: str | None = None) -> Any:
        """The rates of generations that score every offspring in full, which a raced `train` does not."""
        timed = ("--cases", cases, "--population", population, "--seconds", 4, "--json")
        return json.loads(self.casebound("speed", data, *timed, *options, simd=simd).output)["throughput"][0]

    def training(
        self, name: str, data: Path, *options: object, population: int = 128, threads: int = 1, simd: str | None = None
    ) -> None:
        cases, columns = pd.read_csv(data).shape
        found = self.generations(data, cases, population, *options, "--backend", "cpu", "--threads", threads, simd=simd)
        self.report(name, [found[key] for key in ("least", "median", "most")], (cases, columns - 1))

    def errors(self) -> None:
        for label, data in [("abalone", ROOT / "data/abalone.csv"), ("synthetic", self.cases(4000))]:
            for error in ["pci-loo", "pci", "pii", "width", "ss2p", "b2p", "str"]:
                if label == "synthetic" or error in ("pci-loo", "pci", "pii"):
                    self.training(f"`{error}`, {label}", data, "--error", error)
            for error in ["pci-loo", "pii"]:
                self.training(f"`{error}`, {label}, AVX2", data, "--error", error, simd="avx2")

    def classes(self, count: int) -> Path:
        """The synthetic cases, with their labels cut into equally common classes."""
        path, cases = self.folder / f"{count}-classes.csv", synthetic(4000, 8)
        cases.assign(label=pd.qcut(cases["label"], count, labels=False)).to_csv(path, index=False)
        return path

    def solutions(self) -> None:
        """In CPU time, for whole processes that score the measures of short trainings."""
        plateau, measures = self.folder / "plateau.json", self.folder / "learned.jsonl"
        plateau.write_text(json.dumps({"points": [[-6, 0], [-0.5, 1], [0.5, 1], [6, 0]]}))
        learned = []
        for seed in range(8):
            self.train(self.cases(4000), 16, 3, "--seed", seed)
            self.casebound("export", self.model, "--to", "json", "-o", self.folder / "measure.json")
            learned.append(json.dumps(json.loads((self.folder / "measure.json").read_text())))
        for count, bins, copies in [(2, 15, 32), (20, 15, 32), (20, 32, 32), (256, 15, 2)]:
            measures.write_text("\n".join(learned * copies))
            options = ("--solution-similarity", plateau, "--bins", bins, "--backend", "cpu", "--threads", 1)
            score = ("score", self.classes(count), "--measures", measures, *options)
            rates = [8 * copies * 4000**2 / self.casebound(*score).cpu_seconds for _ in range(REPEATS)]
            self.report(f"`score`, all seven errors, {count} solutions, {bins} bins", rates, (4000, 8))

    def shapes(self) -> None:
        for error in ["pci-loo", "pii"]:
            self.training(f"`{error}`, 64 bins", self.cases(4000), "--error", error, "--bins", 64)
        self.training("`pci-loo`, 200 cases, population 64", self.cases(200), population=64)
        self.training("`pci-loo`, two cores", self.cases(4000), threads=2)
        for numeric, symbolic in [(4, 0), (0, 8), (12, 8), (60, 0)]:
            self.training(f"`pci-loo`, {numeric} numeric, {symbolic} symbolic", self.cases(4000, numeric, symbolic))

    def supplied(self) -> None:
        random, data, measures = np.random.default_rng(1), self.cases(4000), self.folder / "measures.jsonl"
        for knots in [1, 2]:

            def side(sign: int, knots: int = knots) -> list[list[float]]:
                distances, heights = np.cumsum(random.uniform(1, 3, knots)), np.sort(random.random(knots))[::-1]
                return [[sign * distance, height] for distance, height in zip(distances, heights, strict=True)]

            def local() -> dict[str, object]:
                return {"weight": random.random(), "points": [*side(-1)[::-1], [0, 1], *side(1)]}

            lines = [json.dumps({"attributes": {f"n{index}": local() for index in range(8)}}) for _ in range(64)]
            measures.write_text("\n".join(lines))
            self.compare(
                f"`score`, all seven errors of 64 asymmetric measures with {2 * knots + 1} points",
                64 * 4000**2,
                (4000, 8),
                lambda: self.casebound("score", data, "--measures", measures, "--backend", "cpu", "--threads", 1),
            )

    def queries(self) -> None:
        self.train(self.cases(4000), 32, 5)
        queries, sink = self.cases(100_000), self.folder / "discarded.npy"
        sink.symlink_to(os.devnull)
        predict = ("predict", self.model, queries, "--threads", 1, "-o", os.devnull)
        self.compare("`predict`, 100,000 queries", 100_000 * 4000, (4000, 8), lambda: self.casebound(*predict))
        for name, measure in [("learned", self.model), ("`uniform`", "uniform"), ("`euclidean`", "euclidean")]:
            matrix = ("similarity", self.cases(16_000), "--measures", measure, "--threads", 1, "-o", sink)
            self.compare(
                f"`similarity`, 16,000 cases, {name}",
                16_000**2,
                (16_000, 8),
                lambda matrix=matrix: self.casebound(*matrix),  # type: ignore[misc]
            )

    def scale(self, large: Path | None) -> None:
        print_header("on two cores", "seconds")
        jobs = [(self.cases(10_000), 64, 100), *([(large, 64, 1)] if large else [])]
        for data, population, generations in jobs:
            cases = len(pd.read_csv(data))
            run = self.train(data, population, generations, "--backend", "cpu", "--threads", 2)
            name = f"{cases:,} cases, population {population}, {generations} generations"
            print_row([name, f"{run.wall_seconds:.1f}"])

    def curve(self, plot: Path | None) -> None:
        print_header("backend", "cases", "seconds for `pci` of one measure, on one core")
        curves: dict[str, dict[int, float]] = {"reference": {}, "cpu": {}}
        for backend, sizes in [("reference", [50, 100, 200, 400]), ("cpu", [100, 300, 1000, 3000, 10_000, 30_000])]:
            for cases in sizes:
                measures = max(1, round((100 / cases) ** 4 * 4)) if backend == "reference" else round(4e9 / cases**2)
                population = min(max(measures, 1 if backend == "reference" else 8), UNRACED)
                generations = min(max(1, measures // population), 500)
                options = ("--error", "pci", "--backend", backend, "--threads", 1)
                run = self.train(self.cases(cases), population, generations, *options)
                curves[backend][cases] = run.wall_seconds / (population * generations)
                print_row([f"`{backend}`", f"{cases:,}", f"{curves[backend][cases]:.3g}"])
        if plot:
            draw(curves, plot)


def draw(curves: dict[str, dict[int, float]], path: Path) -> None:
    from matplotlib import pyplot

    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "casebound"})
    figure, axes = pyplot.subplots(figsize=(6.4, 4), layout="constrained")
    for (backend, name), colour in zip(
        [("reference", "the literal loops, O(M⁴)"), ("cpu", "the cpu backend, O(M²)")],
        ["#d55e00", "#0072b2"],
        strict=True,
    ):
        axes.loglog(list(curves[backend]), list(curves[backend].values()), "o-", label=name, color=colour)
    axes.set(xlabel="cases", ylabel="seconds for pci of one measure, on one core")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def run(casebound: Casebound, parts: list[str], plot: Path | None, large: Path | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(casebound, Path(folder))
        rates = {"errors": bench.errors, "shapes": bench.shapes, "supplied": bench.supplied, "queries": bench.queries}
        rates["solutions"] = bench.solutions
        others = {"scale": lambda: bench.scale(large), "curve": lambda: bench.curve(plot)}
        if any(part in rates for part in parts):
            print_header("job", "10⁹ pairs a second (range)", "SciPy", "ratio")
        for part in parts:
            (rates | others)[part]()
