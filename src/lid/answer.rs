//! A class, and the terms that speak for and against it.

use std::sync::Arc;

use serde::Serialize;

use super::case_base::{Finding, Index};
use super::decision::{Ballot, Decision, Source};
use super::descriptions::Feature;
use super::step::essential;
use super::term::Term;
use crate::infer::Verdict;

/// A term that had a say in an answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reason<'a> {
    /// Where it comes from.
    pub source: Source,
    /// The class that it speaks for.
    pub class: &'a str,
    /// The term, which subsumes the query.
    #[serde(flatten)]
    pub term: Term,
    /// The cases that it subsumes and that have its class; in a committee, those of all agents.
    pub endorsing: u32,
    /// The cases that it subsumes and that have another class.
    pub counterexamples: u32,
    /// The weight of its vote.
    pub weight: f64,
}

impl<'a> Reason<'a> {
    pub(super) fn new(ballot: &Ballot, features: &[Feature], classes: &'a [String]) -> Reason<'a> {
        let Finding { ref steps, class, endorsing, counterexamples, .. } = *ballot.finding;
        let (class, term) = (&classes[class as usize], Term::new(steps, features));
        Reason { source: ballot.source, class, term, endorsing, counterexamples, weight: ballot.weight }
    }
}

/// The classification of one query.
#[derive(Clone, Debug)]
pub struct Answer {
    pub(super) features: Arc<[Feature]>,
    classes: Arc<[String]>,
    pub(super) decision: Decision,
    verdict: Arc<Verdict>,
}

impl Answer {
    pub(super) fn new(index: &Index, decision: Decision, verdict: impl Into<Arc<Verdict>>) -> Answer {
        Answer {
            features: index.cases.features.clone(),
            classes: index.classes.clone(),
            decision,
            verdict: verdict.into(),
        }
    }

    pub(super) fn finding(&self) -> &Finding {
        self.decision.finding()
    }

    /// The class.
    pub fn class(&self) -> &str {
        &self.classes[self.label() as usize]
    }

    /// The class as an index into the classifier's classes.
    pub fn label(&self) -> u32 {
        self.finding().class
    }

    /// The calibrated probability of the class.
    pub fn probability(&self) -> f64 {
        self.verdict.probability(self.label())
    }

    /// The classes that together hold the true one with the confidence. The answer comes first, then the likeliest.
    pub fn set(&self) -> Vec<&str> {
        self.verdict.set.iter().map(|&class| self.classes[class as usize].as_str()).collect()
    }

    /// The probabilities and the set by the classes' indices, and where the query lies outside the cases.
    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// `outside` if the query lies outside the cases, `ambiguous` if it [is](Self::is_ambiguous), and otherwise `ok`.
    /// An uncalibrated credible set may be `empty`.
    pub fn status(&self) -> &'static str {
        self.verdict.status(self.is_ambiguous())
    }

    /// The similitude term that explains the class.
    pub fn term(&self) -> Term {
        Term::new(&self.finding().steps, &self.features)
    }

    /// The number of conditions in [`term`](Self::term).
    pub(crate) fn term_length(&self) -> usize {
        essential(&self.finding().steps, &self.features).count()
    }

    /// The term that explains the class, with its support.
    pub fn reason(&self) -> Reason<'_> {
        Reason::new(&self.decision.ballots[self.decision.chosen], &self.features, &self.classes)
    }

    /// Every term that had a say: LID's, the matching patterns, or each agent's justification.
    pub fn reasons(&self) -> impl ExactSizeIterator<Item = Reason<'_>> {
        self.decision.ballots.iter().map(|ballot| Reason::new(ballot, &self.features, &self.classes))
    }

    /// Whether the term also subsumes cases of another class, or the vote was tied. Under a learned measure, whether
    /// the set has several classes.
    pub fn is_ambiguous(&self) -> bool {
        self.decision.is_ambiguous
    }

    /// The cases of each class in the discriminatory set, most first. Empty for a committee, whose cases are private.
    pub fn class_counts(&self) -> Vec<(&str, u32)> {
        self.counts_among(&self.classes)
    }

    /// The same with the names of the classifier, which outlive the answer.
    pub(super) fn counts_among<'a>(&self, classes: &'a [String]) -> Vec<(&'a str, u32)> {
        self.most_first(self.finding().class_counts.clone(), classes)
    }

    /// Every class's calibrated probability, most first. In the LID family the answer need not be the likeliest.
    pub fn probabilities(&self) -> Vec<(&str, f64)> {
        self.probabilities_among(&self.classes)
    }

    pub(super) fn probabilities_among<'a>(&self, classes: &'a [String]) -> Vec<(&'a str, f64)> {
        self.most_first((0..).zip(self.verdict.probabilities()).collect(), classes)
    }

    fn most_first<'a, T: Copy + Into<f64>>(
        &self,
        mut amounts: Vec<(u32, T)>,
        classes: &'a [String],
    ) -> Vec<(&'a str, T)> {
        amounts.sort_by_key(|&(class, _)| class != self.finding().class);
        amounts.sort_by(|one, other| other.1.into().total_cmp(&one.1.into()));
        amounts.into_iter().map(|(class, amount)| (classes[class as usize].as_str(), amount)).collect()
    }
}
