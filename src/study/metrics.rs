//! What is measured of the answers to test cases.

use crate::lid;
use crate::model::Prediction;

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
];

/// What a method or a baseline gives for one case.
#[derive(Clone, Debug)]
pub enum Answer {
    /// With the level that its interval score is for.
    Interval(Prediction, f64),
    Point(f64),
    Explained(lid::Answer),
    /// Only the index of a class.
    Class(u32),
}

impl Answer {
    /// The point, or the index of the class.
    pub fn value(&self) -> f64 {
        match self {
            Answer::Interval(Prediction { point, .. }, _) | Answer::Point(point) => *point,
            Answer::Explained(answer) => answer.label().into(),
            Answer::Class(label) => (*label).into(),
        }
    }

    /// The value of each metric, given the true number or the index of the true class. NaN leaves the case out.
    pub fn scores(&self, truth: f64) -> Vec<f64> {
        const NONE: f64 = f64::NAN;
        let miss = (self.value() - truth).abs();
        match self {
            Answer::Interval(prediction, level) => {
                let Some([lower, upper]) = prediction.interval else { return vec![0.0, NONE, 1.0, NONE, NONE] };
                let score = prediction.interval_score(truth, *level).unwrap_or(NONE);
                vec![prediction.holds(truth).into(), upper - lower, 0.0, miss, score]
            }
            Answer::Point(_) => vec![NONE, NONE, NONE, miss, NONE],
            Answer::Explained(answer) => {
                vec![(miss == 0.0).into(), answer.is_ambiguous().into(), answer.term_length() as f64]
            }
            Answer::Class(_) => vec![(miss == 0.0).into(), NONE, NONE],
        }
    }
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
