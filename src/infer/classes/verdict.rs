//! The calibrated answer to one query.

use super::odds::{Evidence, Odds, Priors, Probabilities};

/// The margin that the answer itself needs, which is less than that of any other class.
const ANSWER: f64 = -2.0;

/// A class, with calibrated probabilities and a set of classes. Classes are indices into those of the classifier.
#[derive(Clone, Debug)]
pub struct Verdict {
    /// The class.
    pub label: u32,
    /// The classes that together hold the true one with the confidence. The answer comes first, then the likeliest.
    pub set: Vec<u32>,
    /// The attributes, by their place, in which the query lies outside the cases.
    pub outside: Vec<usize>,
    probabilities: Probabilities,
}

/// The least margin with which a set holds a class.
pub fn margin_for(is_answer: bool, probability: f32) -> f64 {
    if is_answer { ANSWER } else { -f64::from(probability) }
}

impl Verdict {
    /// Its set has only the answer.
    pub(crate) fn new(evidence: &Evidence, odds: &Odds, priors: &Priors) -> Verdict {
        let probabilities = odds.probabilities(evidence, priors);
        let likeliest =
            || probabilities.listed.iter().rev().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |best| best.0);
        let label = evidence.answer.unwrap_or_else(likeliest);
        Verdict { label, set: vec![label], outside: Vec::new(), probabilities }
    }

    /// The same, with each class in its set that is within that class's margin.
    pub(crate) fn within(mut self, margins: &[f64]) -> Verdict {
        let is_within = |&class: &u32| margin_for(false, self.probability(class) as f32) <= margins[class as usize];
        let mut others: Vec<u32> =
            (0..margins.len() as u32).filter(|&class| class != self.label).filter(is_within).collect();
        others.sort_by(|&a, &b| self.probability(b).total_cmp(&self.probability(a)));
        self.set.extend(others);
        self
    }

    /// The same with a set that calibration did not choose. Its class is the likeliest of those, if there are any.
    pub(crate) fn among(mut self, mut set: Vec<u32>) -> Verdict {
        set.sort_by(|&a, &b| self.probability(b).total_cmp(&self.probability(a)));
        self.label = set.first().copied().unwrap_or(self.label);
        Verdict { set, ..self }
    }

    /// What a user should know about it, in a word.
    pub(crate) fn status(&self, is_ambiguous: bool) -> &'static str {
        match (self.set.is_empty(), self.outside.is_empty(), is_ambiguous) {
            (true, ..) => "empty",
            (_, false, _) => "outside",
            (.., true) => "ambiguous",
            (.., false) => "ok",
        }
    }

    /// The calibrated probability of a class.
    ///
    /// # Panics
    /// If there is no such class.
    pub fn probability(&self, class: u32) -> f64 {
        self.probabilities.of(class)
    }

    /// That of every class, in their order.
    pub fn probabilities(&self) -> impl Iterator<Item = f64> {
        (0..self.probabilities.classes()).map(|class| self.probability(class))
    }
}
