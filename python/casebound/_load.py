"""Model files as estimators."""

import json

from ._classifier import CaseClassifier
from ._core import Model
from ._estimator import Path
from ._regressor import CaseRegressor


def load(path: Path) -> CaseRegressor | CaseClassifier:
    """Open a model that `save` or `casebound train` wrote. Like the command line, it finds columns by name."""
    model = Model.read(path)
    description = json.loads(model.description())
    kind = CaseClassifier if "classes" in description else CaseRegressor
    return kind._of_file(model, description)
