//! A learned classifier in a model file.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::cases::{Cases, Table};
use crate::infer::{ClassCalibration, SolutionProfile, VoteFit};
use crate::learn::{History, Roles, Upkeep};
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upkeep: Option<Upkeep>,
    pub cases: Cases,
}

impl StoredClasses {
    /// The attributes of some rows, with the symbols in the order that the fit has.
    pub fn attributes_of(&self, rows: &[usize]) -> Table {
        self.cases.attributes.select(rows).with_symbols_first(Upkeep::learned_symbols(self.upkeep.as_ref()))
    }
}

/// What was fitted to the measure.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub enum FittedClasses {
    Weighted(Arc<VoteFit>),
    Profile(Arc<SolutionProfile>),
}
