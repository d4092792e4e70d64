"""Compare `casebound evaluate` with scikit-learn's entropy tree, in accuracy and in CPU time on one thread.

    python benches/classifiers.py data/car.csv data/soybean.csv --repeats 10

Both get the same folds. The time of casebound is that of the whole command, from its start and with reading the file.
The time of the tree is only that of fitting and predicting, on arrays that are already encoded.
Besides files, the names digits, wine and breast_cancer give the sets that come with scikit-learn.
"""

import argparse
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.tree import DecisionTreeClassifier

BUILT_IN = ("digits", "wine", "breast_cancer")
TIMINGS = 5


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def evaluate(binary: Path, data: Path, *options: str) -> float:
    """Run a 10-fold evaluation of LID, and return its CPU time."""
    start = children_seconds()
    command = [str(binary), "evaluate", str(data), "--method", "lid", "--no-baselines", "--threads", "1", *options]
    subprocess.run(command, check=True, capture_output=True)
    return children_seconds() - start


def tree(features: np.ndarray, classes: np.ndarray, answers: pd.DataFrame) -> tuple[float, float]:
    """The tree's accuracy on the folds of `answers`, and its median CPU time for the ten folds of one repeat."""
    right, seconds = 0, []
    for _, repeat in answers.groupby("seed"):
        spent = 0.0
        for _, fold in repeat.groupby("fold"):
            is_test = np.isin(np.arange(len(classes)), fold["row"].to_numpy() - 1)
            train, labels, test = features[~is_test], classes[~is_test], features[is_test]
            start = time.process_time()
            given = DecisionTreeClassifier(criterion="entropy", random_state=0).fit(train, labels).predict(test)
            spent += time.process_time() - start
            right += int((given == classes[is_test]).sum())
        seconds.append(spent)
    return right / len(answers), statistics.median(seconds)


def compare(binary: Path, data: Path, repeats: int, scratch: Path) -> dict[str, float]:
    evaluate(binary, data, "--repeats", str(repeats), "-o", str(scratch / "answers.csv"))
    answers, table = pd.read_csv(scratch / "answers.csv"), pd.read_csv(data)
    attributes, classes = table.iloc[:, :-1], pd.factorize(table.iloc[:, -1])[0]
    # One column for each symbol gives the tree the same = and ≠ tests; codes in one column are quicker to fit.
    coded = attributes.apply(lambda column: column if column.dtype.kind in "if" else pd.factorize(column)[0])
    accuracy, one_hot_seconds = tree(pd.get_dummies(attributes).to_numpy("float32"), classes, answers)
    _, coded_seconds = tree(coded.to_numpy("float32"), classes, answers)
    return {
        "LID %": 100 * (answers["label"] == answers["class"]).mean(),
        "tree %": 100 * accuracy,
        "LID ms": 1000 * statistics.median(evaluate(binary, data) for _ in range(TIMINGS)),
        "one-hot tree ms": 1000 * one_hot_seconds,
        "coded tree ms": 1000 * coded_seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", nargs="+", help="CSV files with the class in the last column")
    parser.add_argument("--repeats", type=int, default=10)
    parser.add_argument("--binary", type=Path, default=Path("target/release/casebound"))
    arguments = parser.parse_args()
    rows = {}
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.data:
            data = Path(name)
            if name in BUILT_IN:
                data = Path(folder) / f"{name}.csv"
                getattr(datasets, f"load_{name}")(as_frame=True).frame.to_csv(data, index=False)
            rows[data.stem] = compare(arguments.binary, data, arguments.repeats, Path(folder))
    results = pd.DataFrame.from_dict(rows, orient="index")
    print(results.round(1).to_string())
    print(f"mean accuracy: LID {results['LID %'].mean():.1f}%, tree {results['tree %'].mean():.1f}%")


if __name__ == "__main__":
    main()
