"""What the benchmarks share: the binary, synthetic cases and Markdown tables."""

import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Run:
    output: str
    wall_seconds: float
    cpu_seconds: float


@dataclass
class Casebound:
    binary: Path

    def __call__(self, *arguments: object, simd: str | None = None) -> Run:
        """Runs and times a whole process."""
        command = [str(self.binary), *map(str, arguments)]
        environment = os.environ | ({"CASEBOUND_SIMD": simd} if simd else {})
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as notes:
            start = time.perf_counter()
            process = subprocess.Popen(command, stdout=output, stderr=notes, env=environment)
            _, status, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - start
            process.returncode = status
            output.seek(0)
            notes.seek(0)
            if status != 0:
                raise RuntimeError(f"{' '.join(command)}\n{notes.read()}")
            return Run(output.read(), wall, usage.ru_utime + usage.ru_stime)


def synthetic(cases: int, numeric: int, symbolic: int = 0) -> pd.DataFrame:
    """Normal attributes, symbols with six values, and a noisy, curved label with no ties."""
    random = np.random.default_rng(cases + numeric)
    numbers, codes = random.normal(size=(cases, numeric)), random.integers(6, size=(cases, symbolic))
    effects = np.hstack([np.sin(numbers) + numbers / 2, codes / 3]) / np.arange(1, numeric + symbolic + 1)
    frame = pd.DataFrame({f"n{index}": column.round(6) for index, column in enumerate(numbers.T)})
    frame = frame.assign(**{f"s{index}": np.array(list("abcdef"))[column] for index, column in enumerate(codes.T)})
    return frame.assign(label=(effects.sum(axis=1) + random.normal(scale=0.3, size=cases)).round(6))


def print_header(*names: str) -> None:
    print()
    print_row(names)
    print_row(["---"] * len(names))


def print_row(cells: Sequence[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
