"""The shipped data sets, and the command line to compare with."""

import io
import json
import os
import subprocess
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).parents[2]
DATA = ROOT / "data"
BINARY = os.environ.get("CASEBOUND", ROOT / "target" / "debug" / "casebound")
QUICK = {"generations": 3, "population": 8}
QUICK_OPTIONS = ["--generations", 3, "--population", 8]


def data(name):
    """The attributes and the target of a shipped data set."""
    frame = pd.read_csv(DATA / f"{name}.csv")
    return frame.iloc[:, :-1], frame.iloc[:, -1]


def command(*arguments):
    """The standard output of a command that must succeed."""
    done = subprocess.run([BINARY, *map(str, arguments)], capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def command_table(*arguments):
    return pd.read_csv(io.StringIO(command(*arguments)))


def command_json(*arguments):
    return [json.loads(line) for line in command(*arguments, "--json").splitlines()]
