//! The short summary of a model of any kind.

use std::fmt;

use serde::Serialize;

use super::classification::{ClassifierSummary, summarise_classifier};
use super::learned_classes::LearnedSummary;
use super::regression::{RegressionSummary, summarise_regressor};
use crate::Setting;
use crate::model::Model;

/// What `casebound train` prints. It displays as that text, and serialises to the output of `--json`.
#[derive(Clone, Debug, Serialize)]
pub struct ModelSummary<'a>(Kind<'a>);

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
enum Kind<'a> {
    Regression(Box<RegressionSummary>),
    Classification(ClassifierSummary<'a>),
    LearnedClasses(LearnedSummary<'a>),
}

/// Sums up a model.
pub fn summarise(model: &Model) -> ModelSummary<'_> {
    ModelSummary(match model {
        Model::Regression(regressor) => Kind::Regression(summarise_regressor(regressor).into()),
        Model::Classification(classifier) => Kind::Classification(summarise_classifier(classifier)),
        Model::LearnedClasses(classifier) => Kind::LearnedClasses(LearnedSummary::new(classifier)),
    })
}

impl ModelSummary<'_> {
    /// The same, but its text writes each setting as `spell` does, and not as an option.
    pub fn spelled(mut self, spell: fn(&Setting) -> String) -> Self {
        if let Kind::Regression(summary) = &mut self.0 {
            summary.spell = spell;
        }
        self
    }
}

impl fmt::Display for ModelSummary<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Kind::Regression(summary) => summary.fmt(out),
            Kind::Classification(summary) => summary.fmt(out),
            Kind::LearnedClasses(summary) => summary.fmt(out),
        }
    }
}
