//! The short summary of a model for classes with a learned measure.

use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;

use super::classification::{SHOWN, class_sizes, classes_table};
use super::facts::{Fact, facts_table, weight_shares, weights_table};
use super::held_out::HeldOutQuality;
use crate::model::{LearnedClassifier, RegressionMethod, Role};
use crate::output::{count, table};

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
            held_out: HeldOutQuality::new(cases, model.labels(), model.referee(), settings.confidence, model.upkeep()),
            weights: weight_shares(model.measure()),
        }
    }

    pub fn facts(&self) -> Vec<Fact> {
        let mut method = vec![format!("{} for {} on {} cases", self.method, self.target, count(self.cases))];
        method.extend((self.copies > 0).then(|| format!("less {} that repeat others", count(self.copies))));
        let search = format!("{} generations on short lists", count(self.generations));
        [("Model", method.join(", ")), ("Search", search)].into_iter().chain(self.held_out.facts()).collect()
    }
}

impl fmt::Display for LearnedSummary<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let classes = table("  ", "<>", &classes_table(&self.classes, SHOWN));
        write!(out, "{}\nClasses\n{classes}{}", facts_table(self.facts()), weights_table(&self.weights))
    }
}
