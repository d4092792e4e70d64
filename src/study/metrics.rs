//! What is measured of the answers to test cases.

use std::sync::Arc;

use super::sets::CredibleAnswer;
use crate::lid;
use crate::model::{Prediction, Verdict};

/// A measure of quality, which is a mean over the test cases.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Metric {
    /// Its name in JSON and CSV.
    pub name: &'static str,
    /// Its name for people.
    pub title: &'static str,
    /// Whether it is a share, and so shown as a percentage.
    pub is_share: bool,
    /// Whether a report tabulates its change from each baseline.
    pub is_compared: bool,
    /// Whether a report plots it against generations and cases.
    pub is_plotted: bool,
}

pub const OF_INTERVALS: &[Metric] = &[
    Metric { name: "confidence", title: "Confidence", is_share: true, is_compared: true, is_plotted: true },
    Metric { name: "imprecision", title: "Imprecision", is_share: false, is_compared: true, is_plotted: true },
    Metric { name: "empty", title: "Empty sets", is_share: true, is_compared: false, is_plotted: false },
    Metric { name: "point_error", title: "Point error", is_share: false, is_compared: false, is_plotted: true },
    Metric { name: "interval_score", title: "Interval score", is_share: false, is_compared: true, is_plotted: false },
];

pub const OF_CLASSES: &[Metric] = &[
    Metric { name: "accuracy", title: "Accuracy", is_share: true, is_compared: true, is_plotted: true },
    Metric { name: "ambiguous", title: "Ambiguous", is_share: true, is_compared: false, is_plotted: false },
    Metric { name: "explanation_length", title: "Conditions", is_share: false, is_compared: false, is_plotted: true },
    Metric { name: "brier", title: "Brier", is_share: false, is_compared: true, is_plotted: true },
    Metric { name: "log_loss", title: "Log loss", is_share: false, is_compared: false, is_plotted: false },
    Metric { name: "auc", title: "AUC", is_share: false, is_compared: false, is_plotted: false },
    Metric { name: "confidence", title: "Confidence", is_share: true, is_compared: false, is_plotted: false },
    Metric { name: "set_size", title: "Set size", is_share: false, is_compared: false, is_plotted: false },
    Metric { name: "empty", title: "Empty sets", is_share: true, is_compared: false, is_plotted: false },
    Metric { name: "precise", title: "Precise sets", is_share: true, is_compared: false, is_plotted: false },
];

/// The place of `auc` among those. It takes all answers together, so [`Answer::scores`] leaves it out.
pub const AUC: usize = 5;
/// The log loss counts no probability as less than this.
const LEAST_PROBABILITY: f64 = 1e-15;

/// What a method or a baseline gives for one case.
#[derive(Clone, Debug)]
pub enum Answer {
    /// With the level that its interval score is for.
    Interval(Prediction, f64),
    Point(f64),
    /// With the index of each of its classes among those of all cases.
    Explained(lid::Answer, Arc<[u32]>),
    Credible(CredibleAnswer),
    /// Probabilities with no set.
    Likely(Verdict),
    /// Only the index of a class.
    Class(u32),
}

impl Answer {
    /// The point, or the index of the class.
    pub fn value(&self) -> f64 {
        match self {
            Answer::Interval(Prediction { point, .. }, _) | Answer::Point(point) => *point,
            Answer::Explained(answer, classes) => classes[answer.label() as usize].into(),
            Answer::Credible(own) => own.classes[own.verdict.label as usize].into(),
            Answer::Likely(verdict) => verdict.label.into(),
            Answer::Class(label) => (*label).into(),
        }
    }

    /// For an answer with a set: its verdict, and the index of each of its classes among those of all cases.
    pub fn verdict(&self) -> Option<(&Verdict, &[u32])> {
        match self {
            Answer::Explained(answer, classes) => Some((answer.verdict(), classes)),
            Answer::Credible(own) => Some((&own.verdict, &own.classes)),
            _ => None,
        }
    }

    /// The probability of a class. One that training never saw has none.
    pub fn probability(&self, class: u32) -> Option<f64> {
        if let Answer::Likely(verdict) = self {
            return Some(verdict.probability(class));
        }
        let (verdict, classes) = self.verdict()?;
        Some(classes.binary_search(&class).map_or(0.0, |own| verdict.probability(own as u32)))
    }

    /// The metrics from `brier` to `set_size`.
    fn set_scores(&self, verdict: &Verdict, classes: &[u32], truth: u32) -> [f64; 5] {
        let [brier, log_loss] = self.losses(verdict, truth);
        let holds = verdict.set.iter().any(|&own| classes[own as usize] == truth);
        [brier, log_loss, f64::NAN, holds.into(), verdict.set.len() as f64]
    }

    /// The Brier score, summed over the classes, and the log loss.
    fn losses(&self, verdict: &Verdict, truth: u32) -> [f64; 2] {
        let of_truth = self.probability(truth).unwrap_or_default();
        let squares: f64 = verdict.probabilities().map(|probability| probability * probability).sum();
        [squares - 2.0 * of_truth + 1.0, -libm::log(of_truth.max(LEAST_PROBABILITY))]
    }

    /// The value of each metric, given the true number or the index of the true class. NaN leaves the case out.
    pub fn scores(&self, truth: f64) -> Vec<f64> {
        const NONE: f64 = f64::NAN;
        let miss = (self.value() - truth).abs();
        let is_right = f64::from(miss == 0.0);
        match self {
            Answer::Interval(prediction, level) => {
                let Some([lower, upper]) = prediction.interval else { return vec![0.0, NONE, 1.0, NONE, NONE] };
                let score = prediction.interval_score(truth, *level).unwrap_or(NONE);
                vec![prediction.holds(truth).into(), upper - lower, 0.0, miss, score]
            }
            Answer::Point(_) => vec![NONE, NONE, NONE, miss, NONE],
            Answer::Explained(answer, classes) => {
                let first = [is_right, answer.is_ambiguous().into(), answer.term_length() as f64];
                [&first[..], &self.set_scores(answer.verdict(), classes, truth as u32), &[NONE; 2]].concat()
            }
            Answer::Credible(own) => {
                let first = [is_right, (own.verdict.set.len() > 1).into(), NONE];
                let last = [own.verdict.set.is_empty().into(), own.is_precise(truth as u32).into()];
                [&first[..], &self.set_scores(&own.verdict, &own.classes, truth as u32), &last].concat()
            }
            Answer::Likely(verdict) => {
                [&[is_right, NONE, NONE][..], &self.losses(verdict, truth as u32), &[NONE; 5]].concat()
            }
            Answer::Class(_) => [&[is_right][..], &[NONE; 9]].concat(),
        }
    }
}

/// For each answer with its true class: the share of the other classes' cases that got a lower probability for that
/// class, with a tie as a half. Their mean is the area under the ROC curve, one class against the rest, by class size.
pub fn placements(answers: &[(u32, &Answer)]) -> Vec<f64> {
    let mut placements = vec![f64::NAN; answers.len()];
    for class in answers.iter().map(|&(truth, _)| truth).collect::<std::collections::BTreeSet<_>>() {
        let others = answers.iter().filter(|&&(truth, _)| truth != class);
        let mut others: Vec<f64> = others.filter_map(|(_, answer)| answer.probability(class)).collect();
        others.sort_unstable_by(f64::total_cmp);
        for (placement, (_, answer)) in placements.iter_mut().zip(answers).filter(|(_, own)| own.0 == class) {
            let own = answer.probability(class).unwrap_or_default();
            let passed = others.partition_point(|&other| other < own) + others.partition_point(|&other| other <= own);
            *placement = passed as f64 / (2 * others.len()) as f64;
        }
    }
    placements
}

/// An answer, and where it was given.
#[derive(Clone, Debug)]
pub struct Answered {
    /// The seed of the repeat.
    pub seed: u64,
    /// The fold and the case's row, both from 0.
    pub fold: usize,
    pub row: usize,
    pub answer: Answer,
}
