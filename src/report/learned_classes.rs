//! The short summary of a model for classes with a learned measure.

use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;

use super::classification::{SHOWN, class_sizes, classes_table};
use super::facts::{Fact, facts_table, weight_shares, weights_table};
use super::held_out::HeldOutQuality;
use crate::model::{LearnedClassifier, RegressionMethod, Role};
use crate::output::{count, listed, table};
use crate::score::ErrorFunction;

/// What `train` prints, as text or JSON.
#[derive(Clone, Debug, Serialize)]
pub struct LearnedSummary<'a> {
    method: RegressionMethod,
    target: &'a str,
    cases: usize,
    /// The cases that only repeat others.
    copies: usize,
    /// The cases of each class, most first.
    classes: IndexMap<&'a str, usize>,
    generations: usize,
    /// Whether the search found nothing better than the measure that it started from.
    kept_start: bool,
    uncalibrated: bool,
    /// What evolution lowered, for CCBI.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<ErrorFunction>,
    /// For each bin of CCBI, the least solution similarity of its pairs.
    #[serde(skip_serializing_if = "Option::is_none")]
    profile: Option<Vec<f64>>,
    pub held_out: HeldOutQuality,
    pub weights: IndexMap<String, f64>,
}

impl LearnedSummary<'_> {
    pub fn new(model: &LearnedClassifier) -> LearnedSummary<'_> {
        let (settings, cases) = (model.settings(), model.cases());
        LearnedSummary {
            method: settings.method,
            target: &cases.target.name,
            cases: cases.rows(),
            copies: (0..cases.rows()).filter(|&row| model.role(row) == Role::Copy).count(),
            classes: class_sizes(model.classes(), model.labels().iter().copied()),
            generations: settings.generations.unwrap_or(0),
            kept_start: model.kept_its_start(),
            uncalibrated: settings.uncalibrated,
            error: model.credible().map(|_| settings.error_function()),
            profile: model.credible().map(|credible| credible.profile.least()),
            held_out: HeldOutQuality::new(cases, model.labels(), model.referee(), settings.confidence, model.upkeep()),
            weights: weight_shares(model.measure()),
        }
    }

    pub fn facts(&self) -> Vec<Fact> {
        let mut method = vec![format!("{} for {} on {} cases", self.method, self.target, count(self.cases))];
        method.extend((self.copies > 0).then(|| format!("less {} that repeat others", count(self.copies))));
        let on = self.error.map_or("short lists".into(), |error| error.to_string());
        let outcome = if self.kept_start { "; the starting measure stays, since nothing did better" } else { "" };
        let search = format!("{} generations on {on}{outcome}", count(self.generations));
        let mut facts = vec![("Model", method.join(", ")), ("Search", search)];
        if let Some(profile) = &self.profile {
            let runs = profile.chunk_by(|a, b| a == b).map(|run| format!("{:.2} × {}", run[0], run.len()));
            facts.push(("Profile", format!("{} bins, from the least similar: {}", profile.len(), listed(runs))));
        }
        if self.uncalibrated {
            facts.push(("Confidence", "none is promised: the sets and the probabilities are uncalibrated".into()));
        } else {
            facts.extend(self.held_out.facts());
        }
        facts
    }
}

impl fmt::Display for LearnedSummary<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let classes = table("  ", "<>", &classes_table(&self.classes, SHOWN));
        write!(out, "{}\nClasses\n{classes}{}", facts_table(self.facts()), weights_table(&self.weights))
    }
}
