//! What the files of today's format hold.

use serde::{Deserialize, Serialize};

use super::learning::State;
use crate::learn::Roles;

/// A model, under the name of its kind.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Content<Regression, Classification, LearnedClasses> {
    Regression(Regression),
    Classification(Classification),
    LearnedClasses(LearnedClasses),
}

/// A training that is not finished.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Checkpoint<S = State> {
    /// The fingerprints of what it is for.
    pub cases: String,
    pub settings: String,
    pub state: S,
    /// The roles that an earlier release gave the cases, if it began the training.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub roles: Option<Roles>,
}
