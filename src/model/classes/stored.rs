//! A learned classifier in a model file.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::cases::Cases;
use crate::infer::{ClassCalibration, VoteFit};
use crate::learn::{History, Roles};
use crate::measure::MeasureFile;
use crate::model::learning::RegressionSettings;

/// A [`LearnedClassifier`](super::LearnedClassifier) as it is saved.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct StoredClasses {
    /// With the generations that were really done.
    pub settings: RegressionSettings,
    pub measure: MeasureFile,
    pub fitted: FittedClasses,
    pub history: History,
    pub roles: Roles,
    pub calibration: ClassCalibration,
    pub cases: Cases,
}

/// What was fitted to the measure.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub enum FittedClasses {
    Weighted(Arc<VoteFit>),
}
