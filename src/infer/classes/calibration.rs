//! What the cases that a method answered blind say about its probabilities and its sets.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::odds::{Evidence, Odds, Priors};
use super::verdict::{Verdict, margin_for};
use crate::Result;
use crate::cases::{Cases, Column};
use crate::infer::recency::{Arrival, by_recency};
use crate::infer::strata::{Stratum, calibrating_attribute, strata};
use crate::learn::{Record, Roles};

/// A case that was answered without its label.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(from = "Numbers", into = "Numbers")]
pub struct Check {
    pub row: usize,
    pub is_right: bool,
    /// The probability that the answer got, and that the true class got.
    pub of_answer: f32,
    pub of_truth: f32,
}

type Numbers = (usize, bool, f32, f32);

impl From<Numbers> for Check {
    fn from((row, is_right, of_answer, of_truth): Numbers) -> Check {
        Check { row, is_right, of_answer, of_truth }
    }
}

impl From<Check> for Numbers {
    fn from(check: Check) -> Numbers {
        (check.row, check.is_right, check.of_answer, check.of_truth)
    }
}

impl Check {
    pub fn new(row: usize, verdict: &Verdict, truth: u32) -> Check {
        let [of_answer, of_truth] = [verdict.label, truth].map(|class| verdict.probability(class) as f32);
        Check { row, is_right: verdict.label == truth, of_answer, of_truth }
    }

    /// The least margin with which its set holds its class.
    pub fn margin(&self) -> f64 {
        margin_for(self.is_right, self.of_truth)
    }
}

/// As a model stores it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClassCalibration {
    pub odds: Odds,
    pub checks: Vec<Check>,
}

impl ClassCalibration {
    /// Fits the odds, from a first guess, to the evidence for some rows.
    pub fn fit(first: Odds, answered: &[(usize, Evidence)], labels: &[u32], priors: &Priors) -> ClassCalibration {
        // The only case of a class gets no vote for it, and would teach that votes mislead.
        let mut sizes = vec![0; priors.len()];
        answered.iter().for_each(|(row, _)| sizes[labels[*row] as usize] += 1);
        let mut with_truths: Vec<_> = answered.iter().map(|(row, evidence)| (evidence, labels[*row])).collect();
        with_truths.retain(|&(evidence, truth)| evidence.answer.is_some() || sizes[truth as usize] > 1);
        let odds = first.fitted(&with_truths, priors);
        let check = |(row, evidence): &(usize, Evidence)| {
            Check::new(*row, &Verdict::new(evidence, &odds, priors), labels[*row])
        };
        ClassCalibration { odds, checks: answered.iter().map(check).collect() }
    }

    /// Takes in the `verdicts` on new cases that have these `truths`, and their rows from `first` on. A class that was
    /// not among the `classes` lies outside every set, and says nothing of how large the sets must be.
    pub fn retain(
        &mut self,
        roles: &Roles,
        first: usize,
        verdicts: &[Verdict],
        truths: &Column,
        classes: &[String],
    ) -> Record {
        let labels: HashMap<&str, u32> = classes.iter().map(String::as_str).zip(0..).collect();
        let mut inside = 0;
        for (place, verdict) in verdicts.iter().enumerate() {
            let Some(&truth) = truths.text(place).and_then(|name| labels.get(name.as_str())) else { continue };
            inside += usize::from(verdict.set.contains(&truth));
            if roles.retained.binary_search(&(first + place)).is_ok() {
                self.checks.push(Check::new(first + place, verdict, truth));
            }
        }
        Record { answered: verdicts.len(), inside }
    }

    /// Once only these rising rows are left.
    pub fn keep(&mut self, rows: &[usize]) {
        self.checks.retain_mut(|check| rows.binary_search(&check.row).map(|row| check.row = row).is_ok());
    }
}

/// Within which cases the confidence holds.
#[derive(Clone, Debug)]
pub struct Scope {
    /// The place of `calibrate_by`, if that is an attribute.
    pub attribute: Option<usize>,
    /// Whether it is the target.
    pub is_by_class: bool,
    groups: Option<Vec<u64>>,
    /// By row; empty if all checks count alike.
    arrivals: Vec<Arrival>,
}

impl Scope {
    pub fn new(cases: &Cases, calibrate_by: Option<&str>, confidence: f64) -> Result<Scope> {
        let is_by_class = calibrate_by.is_some_and(|name| cases.is_target(name));
        let attribute = calibrating_attribute(cases, calibrate_by.filter(|_| !is_by_class), confidence)?;
        Ok(Scope { attribute, is_by_class, groups: cases.group_keys(), arrivals: Vec::new() })
    }

    /// The same, in which recent checks count more if cases in time were added.
    pub fn favouring_the_recent(self, cases: &Cases, roles: &Roles) -> Scope {
        Scope { arrivals: (0..cases.rows()).map_while(Arrival::of_rows(cases, roles)).collect(), ..self }
    }

    /// The checks of one stratum.
    pub fn checks(&self, cases: &Cases, checks: &[Check], stratum: Stratum) -> Vec<Check> {
        let stratum_of = strata(&cases.attributes, self.attribute);
        checks.iter().filter(|check| stratum_of(check.row) == stratum).copied().collect()
    }

    /// For each of so many classes, the margin that some checks give it. It is infinite if they are too few.
    pub fn margins(&self, checks: &[Check], labels: &[u32], classes: usize, confidence: f64) -> Vec<f64> {
        let margin = |checks: &[Check]| {
            let groups = self.groups.as_ref().map(|keys| checks.iter().map(|check| keys[check.row]));
            let draws = groups.map_or(checks.len(), |groups| groups.collect::<HashSet<_>>().len());
            let margins =
                by_recency(checks.iter().map(|check| (check.margin(), self.arrivals.get(check.row).copied())))
                    .in_groups(draws);
            margins.finite_margin(confidence).unwrap_or(f64::INFINITY)
        };
        if !self.is_by_class {
            return vec![margin(checks); classes];
        }
        let mut by_class = vec![Vec::new(); classes];
        checks.iter().for_each(|check| by_class[labels[check.row] as usize].push(*check));
        by_class.iter().map(|checks| margin(checks)).collect()
    }
}
