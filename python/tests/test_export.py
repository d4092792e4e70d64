"""Exports, as the tools that they are for read them."""

import json
import re
import runpy
import zipfile
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from support import QUICK, ROOT, data

from casebound import CaseRegressor, similarity

HOSTILE = [
    '"]}; raise SystemExit #',
    "'''\\\nMEASURE = {}\n",
    '"/><evil a="&amp;]]>',
    "_unknown_",
    "nul\0 \x1b[2J \u202e \u2028 \U0001f600",
    "tab\t\r",
]


def hostile():
    random = np.random.default_rng(0)
    X = pd.DataFrame({name: random.normal(size=60) for name in HOSTILE[:4]})
    X[HOSTILE[4]] = np.array(HOSTILE, dtype=object)[random.integers(6, size=60)]
    X[HOSTILE[5]] = [f"<{number}>" for number in random.integers(20, size=60)]
    return X.mask(random.uniform(size=X.shape) < 0.1), X[HOSTILE[0]].rename("y") + random.normal(size=60)


def sample(name):
    X, y = data(name)
    return X[:130], y[:130]


GIVEN = {
    "attributes": {
        "motor": {"weight": 2, "table": {"A": {"B": 0.8}, "B": {"A": 0.1}}},
        "pgain": {"weight": 1, "points": [[-1, 0.1], [0, 0.9], [3, 0.4]]},
        "vgain": {"weight": 1, "points": [[-1, 0], [0, 1], [2, 0]], "scale": [[1, 0], [2, 1], [5, 1.5]]},
    }
}
MODELS = {
    "learned": (lambda: sample("auto-mpg"), QUICK),
    "evolved": (lambda: sample("auto-mpg"), {"method": "ccbi", **QUICK}),
    "symbols": (lambda: sample("servo"), {"method": "weighted", **QUICK}),
    "asymmetric": (lambda: sample("servo"), {"init": GIVEN, "generations": 0}),
    "uniform": (lambda: sample("auto-mpg"), {"init": "uniform", "generations": 0}),
    "euclidean": (lambda: sample("auto-mpg"), {"init": "euclidean", "generations": 0}),
    "hostile": (hostile, {"method": "weighted", "generations": 10, "population": 8}),
}


@pytest.fixture(scope="module", params=MODELS)
def trained(request):
    cases, parameters = MODELS[request.param]
    X, y = cases()
    model = CaseRegressor(**parameters).fit(X, y)
    return request.param, X, model, similarity(X, model.measures_[0])


def check_noted_difference(notes, theirs, ours):
    largest, mean = map(float, re.search(r"at most ([\d.]+), and by ([\d.]+)", " ".join(notes)).groups())
    differences = np.abs(theirs - ours)
    assert (differences.max(), differences.mean()) == pytest.approx((largest, mean), abs=1.1e-6)
    return largest


def test_json(trained, tmp_path):
    _, _, model, _ = trained
    model.export(tmp_path / "measure.json")
    assert json.loads((tmp_path / "measure.json").read_text("utf-8")) == model.measures_[0]


def test_cbrkit(trained, tmp_path):
    cbrkit = pytest.importorskip("cbrkit", reason="cbrkit needs Python 3.13")
    _, X, model, ours = trained
    notes = model.export(tmp_path / "measure.py", to="cbrkit")
    retriever = cbrkit.retrieval.build(runpy.run_path(tmp_path / "measure.py")["similarity"])
    cases = dict(enumerate(X.to_dict("records")))
    results = cbrkit.retrieval.apply_queries(cases, cases, retriever).queries
    theirs = np.array([[results[query].similarities[case].value for case in cases] for query in cases])
    assert check_noted_difference(notes, theirs, ours) < 0.001


def table(function):
    rows = function.findall("qsym")
    return {(query.get("name"), case.get("name")): float(case.get("sim")) for query in rows for case in query}


def local_similarity(description):
    """A function of query and case, by the rules of myCBR's SymbolFct and AdvancedDoubleFct."""
    if description.get("type") == "Symbol":
        entries, allowed = table(description.find("fct")), {one.get("value") for one in description.iter("symbol")}
        return lambda query, case: entries.get((query, case), query == case) if {query, case} <= allowed else np.nan
    least, most = float(description.get("min")), float(description.get("max"))
    given = {float(point.get("x")): float(point.get("y")) for point in description.iter("point")}
    points = {least - most: 0, 0: 1, most - least: 0} | {x: y for x, y in given.items() if abs(x) < most - least}
    xs, ys = np.array(sorted(points.items())).T

    def local(query, case):
        difference = float(case) - float(query)
        right = np.clip(np.searchsorted(xs, difference), 1, len(xs) - 1)
        slope = (ys[right] - ys[right - 1]) / (xs[right] - xs[right - 1])
        value = slope * difference + (ys[right] - slope * xs[right])
        # myCBR does not clamp: what rounding puts outside 0 to 1 is no similarity.
        return value if 0 <= value <= 1 and least < float(case) < most else np.nan

    return local


def mycbr_similarities(path):
    with zipfile.ZipFile(path) as archive:
        model, base, _ = (ElementTree.parse(archive.open(f"{path.stem}.{end}")) for end in ["myCBR", "myCB", "myExp"])
    cases = {one.get("id"): {att.get("name"): att.get("value") for att in one} for one in base.iter("instance")}
    cases = [cases[case.get("name")] for case in base.iter("case")]
    special, descriptions = table(model.find("svs/fct")), {one.get("name"): one for one in model.iter("desc")}
    weights = {one.get("name"): float(one.get("weight")) for one in model.iter("entry") if one.get("active") == "true"}
    total = np.zeros((len(cases), len(cases)))
    for name, weight in weights.items():
        local = local_similarity(descriptions[name])
        for row, column in np.ndindex(total.shape):
            pair = (cases[row][name], cases[column][name])
            kinds = tuple(value if value == "_unknown_" else "_others_" for value in pair)
            total[row, column] += weight * (special[kinds] if "_unknown_" in pair else local(*pair))
    return total / sum(weights.values())


def test_mycbr(trained, tmp_path):
    name, _, model, ours = trained
    notes = model.export(tmp_path / "project.prj", to="mycbr")
    largest = check_noted_difference(notes, mycbr_similarities(tmp_path / "project.prj"), ours)
    cause = {"euclidean": "`euclidean`", "hostile": "all missing values"}.get(name)
    assert largest < 0.001 if cause is None else cause in " ".join(notes)


def test_mycbr_has_room_for_rounding_at_the_edge_of_a_plateau(tmp_path):
    X = pd.read_csv(ROOT / "tests/files/plateau.csv")
    measure = json.loads((ROOT / "tests/files/plateau.json").read_text())
    CaseRegressor(init=measure, generations=0).fit(X[["x", "z"]], X["y"]).export(tmp_path / "p.prj", to="mycbr")
    assert mycbr_similarities(tmp_path / "p.prj")[0, 1] == pytest.approx(0.9375)
    with zipfile.ZipFile(tmp_path / "p.prj") as archive:
        knots = [float(point.get("y")) for point in ElementTree.parse(archive.open("p.myCBR")).iter("point")]
    assert 0 < min(knots) < max(knots) < 1
