"""A similarity measure that casebound learned, for cbrkit.

    retriever = cbrkit.retrieval.build(similarity)

Cases and queries are mappings or objects with the attributes of MEASURE. None, NaN and "" are missing values.
A date is a number of days since 1970-01-01.
"""

import math

import cbrkit
import numpy as np

MEASURE = {}

# cbrkit has one similarity for None in all attributes, and a measure has one for each.
_MISSING = object()


def _value(case, name):
    value = cbrkit.helpers.getitem_or_getattr(case, name)
    is_nan = isinstance(value, float | np.floating) and math.isnan(value)
    return _MISSING if value is None or is_nan or value == "" else value


def _symbol(value):
    # A loader may have read the symbol 3 as the number 3.0.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _curve(points):
    xs, ys = np.array(points, dtype=float).T.copy()
    return lambda x: float(np.interp(x, xs, ys))


def _position(local):
    if "positions" in local:
        return lambda value: local["positions"].get(_symbol(value), 0.0)
    scale = _curve(local["scale"]) if "scale" in local else float
    if "levels" not in local:
        return lambda value: scale(float(value))
    levels = np.array(local["levels"])
    return lambda value: scale(levels[np.abs(levels - float(value)).argmin()])


def _comparison(local):
    if "points" in local:
        position, of_difference = _position(local), _curve(local["points"])
        return lambda case, query: of_difference(position(case) - position(query))
    entries = [(case, query, value) for query, row in local["table"].items() for case, value in row.items()]
    table = cbrkit.sim.generic.static_table(entries, default=cbrkit.sim.generic.equality(), symmetric=False)
    return lambda case, query: table(_symbol(case), _symbol(query))


def _local_similarity(local):
    compare = _comparison(local)
    return lambda case, query: local["missing"] if case is _MISSING or query is _MISSING else compare(case, query)


_LOCALS = {name: local for name, local in MEASURE["attributes"].items() if local["weight"] > 0}
_mean = cbrkit.sim.aggregator("mean", {name: local["weight"] for name, local in _LOCALS.items()})


def _euclidean(similarities):
    return 1 - math.sqrt(_mean({name: (1 - value) ** 2 for name, value in similarities.items()}))


similarity = cbrkit.sim.attribute_value(
    attributes={name: _local_similarity(local) for name, local in _LOCALS.items()},
    aggregator=_euclidean if MEASURE.get("combine") == "euclidean" else _mean,
    value_getter=_value,
)
