//! Conformal calibration: how far estimates had to be widened to hold labels that their measure never saw.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::refuse;

/// An interval before calibration. A margin of *t* moves its ends out by *t* × `below` and *t* × `above`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f64; 4]", into = "[f64; 4]")]
pub struct Estimate {
    pub lower: f64,
    pub upper: f64,
    pub below: f64,
    pub above: f64,
}

impl From<[f64; 4]> for Estimate {
    fn from([lower, upper, below, above]: [f64; 4]) -> Estimate {
        Estimate { lower, upper, below, above }
    }
}

impl From<Estimate> for [f64; 4] {
    fn from(estimate: Estimate) -> [f64; 4] {
        [estimate.lower, estimate.upper, estimate.below, estimate.above]
    }
}

impl Estimate {
    pub fn centre(&self) -> f64 {
        self.lower.midpoint(self.upper)
    }

    /// The least margin with which it holds a label.
    pub fn margin_for(&self, label: f64) -> f64 {
        ((self.lower - label) / self.below).max((label - self.upper) / self.above)
    }

    /// Its ends with a margin. Ends that cross collapse to their midpoint, so the interval is never empty.
    pub fn widened(&self, margin: f64) -> [f64; 2] {
        let (lower, upper) = (self.lower - margin * self.below, self.upper + margin * self.above);
        if lower <= upper { [lower, upper] } else { [self.centre(); 2] }
    }
}

/// The fewest held-out cases with which a level of confidence can be promised.
pub fn cases_needed(confidence: f64) -> Result<usize> {
    if !(confidence > 0.0 && confidence < 1.0) {
        refuse!("the confidence must lie between 0 and 1, such as 0.9 for 90%, not {confidence}");
    }
    Ok(((confidence / (1.0 - confidence) * (1.0 - 1e-9)).ceil() as usize).max(1))
}

/// The margins that held-out cases needed, in rising order.
#[derive(Clone, Debug)]
pub struct Margins(Vec<f64>);

impl Margins {
    pub fn new(margins: impl IntoIterator<Item = f64>) -> Margins {
        let mut margins: Vec<f64> = margins.into_iter().collect();
        margins.sort_by(f64::total_cmp);
        Margins(margins)
    }

    /// The ⌈(n + 1) × confidence⌉-th smallest, which holds a new label with at least that probability.
    pub fn margin(&self, confidence: f64) -> Result<f64> {
        let (needed, count) = (cases_needed(confidence)?, self.0.len());
        if count < needed {
            refuse!(
                "a confidence of {confidence} needs {needed} cases to calibrate on, and the model has {count}";
                "ask for at most " ((count as f64 / (count + 1) as f64 * 1e4).floor() / 1e4)
                ", or train again with that " [confidence]
            );
        }
        // The slack keeps a product such as 10 × 0.7, which floating point makes a hair too large, from rounding up.
        let rank = ((count + 1) as f64 * confidence - 1e-9).ceil() as usize;
        Ok(self.0[rank.clamp(1, count) - 1])
    }
}

/// The interval (Winkler) score: the width, and a penalty for a miss that grows with the confidence.
pub fn interval_score([lower, upper]: [f64; 2], label: f64, confidence: f64) -> f64 {
    upper - lower + 2.0 / (1.0 - confidence) * (lower - label).max(label - upper).max(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_margin_is_the_conformal_order_statistic() {
        let margins = |count: u32| Margins::new((1..=count).rev().map(f64::from));
        assert_eq!(margins(9).margin(0.9).unwrap(), 9.0);
        assert_eq!(margins(9).margin(0.7).unwrap(), 7.0);
        assert_eq!(margins(100).margin(0.9).unwrap(), 91.0);
        assert_eq!(margins(99).margin(0.99).unwrap(), 99.0);
        assert!(margins(98).margin(0.99).unwrap_err().to_string().contains("needs 99 cases"));
        assert!(margins(100).margin(90.0).is_err());
    }
}
