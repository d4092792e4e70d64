"""Case-based inference with learned similarity measures: narrow prediction intervals and explained classifications."""

from ._classifier import CaseClassifier
from ._core import VERSION as __version__
from ._load import load
from ._regressor import CaseRegressor
from ._report import Report
from ._scoring import Scorer, similarity

__all__ = ["CaseClassifier", "CaseRegressor", "Report", "Scorer", "__version__", "load", "similarity"]
