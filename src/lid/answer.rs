//! A class, and the terms that speak for and against it.

use std::sync::Arc;

use serde::Serialize;

use super::case_base::{Finding, Index};
use super::descriptions::Feature;
use super::step::essential;
use super::term::Term;

/// Where a term comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    /// LID's search.
    Lid,
    /// C-LID's cache.
    Pattern,
    /// The best of the query's anti-unifiers.
    AntiUnifier,
    /// The agent with this index.
    Agent(usize),
}

/// A finding's say in one answer.
#[derive(Clone, Debug)]
pub(super) struct Ballot {
    pub source: Source,
    pub finding: Arc<Finding>,
    pub weight: f64,
}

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
    pub(super) ballots: Vec<Ballot>,
    /// The ballot that explains the answer.
    pub(super) chosen: usize,
    is_tied: bool,
}

impl Answer {
    /// Counts at least one ballot. The earliest ballot of a leading class settles a tie, and explains the answer.
    pub(super) fn elect(index: &Index, ballots: Vec<Ballot>) -> Answer {
        let mut leaders = totals(&ballots);
        let most = leaders.iter().map(|&(_, weight)| weight).fold(0.0, f64::max);
        leaders.retain(|&(_, weight)| weight == most);
        let leads = |ballot: &Ballot| leaders.iter().any(|&(class, _)| class == ballot.finding.class);
        let chosen = ballots.iter().position(leads).unwrap_or_default();
        let (features, classes) = (index.cases.features.clone(), index.classes.clone());
        Answer { features, classes, ballots, chosen, is_tied: leaders.len() > 1 }
    }

    pub(super) fn alone(index: &Index, source: Source, finding: Arc<Finding>) -> Answer {
        Answer::elect(index, vec![Ballot { source, finding, weight: 1.0 }])
    }

    pub(super) fn finding(&self) -> &Finding {
        &self.ballots[self.chosen].finding
    }

    /// The class.
    pub fn class(&self) -> &str {
        &self.classes[self.label() as usize]
    }

    /// The class as an index into the classifier's classes.
    pub fn label(&self) -> u32 {
        self.finding().class
    }

    /// `ambiguous` if it [is](Self::is_ambiguous), and otherwise `ok`.
    pub(crate) fn status(&self) -> &'static str {
        if self.is_ambiguous() { "ambiguous" } else { "ok" }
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
        Reason::new(&self.ballots[self.chosen], &self.features, &self.classes)
    }

    /// Every term that had a say: LID's, the matching patterns, or each agent's justification.
    pub fn reasons(&self) -> impl ExactSizeIterator<Item = Reason<'_>> {
        self.ballots.iter().map(|ballot| Reason::new(ballot, &self.features, &self.classes))
    }

    /// Whether the term also subsumes cases of another class, or the vote was tied.
    pub fn is_ambiguous(&self) -> bool {
        self.is_tied || self.finding().counterexamples > 0
    }

    /// The cases of each class in the discriminatory set, most first. Empty for a committee, whose cases are private.
    pub fn class_counts(&self) -> Vec<(&str, u32)> {
        self.counts_among(&self.classes)
    }

    /// The same with the names of the classifier, which outlive the answer.
    pub(super) fn counts_among<'a>(&self, classes: &'a [String]) -> Vec<(&'a str, u32)> {
        self.most_first(self.finding().class_counts.clone(), classes)
    }

    /// Each class's share of the vote or, where one term decides, of its discriminatory set; most first.
    /// These are not calibrated: LID stops at a unanimous set, so it mostly says 1.
    pub fn probabilities(&self) -> Vec<(&str, f64)> {
        self.shares_among(&self.classes)
    }

    pub(super) fn shares_among<'a>(&self, classes: &'a [String]) -> Vec<(&'a str, f64)> {
        let mut shares = match &self.finding().class_counts {
            counts if self.ballots.len() == 1 && !counts.is_empty() => {
                counts.iter().map(|&(class, count)| (class, f64::from(count))).collect()
            }
            _ => totals(&self.ballots),
        };
        let total: f64 = shares.iter().map(|(_, weight)| weight).sum();
        shares.iter_mut().for_each(|(_, weight)| *weight /= total);
        self.most_first(shares, classes)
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

/// The weight of each class that has a ballot.
fn totals(ballots: &[Ballot]) -> Vec<(u32, f64)> {
    let mut totals: Vec<(u32, f64)> = Vec::new();
    for Ballot { finding, weight, .. } in ballots {
        match totals.iter_mut().find(|(class, _)| *class == finding.class) {
            Some((_, total)) => *total += weight,
            None => totals.push((finding.class, *weight)),
        }
    }
    totals
}
