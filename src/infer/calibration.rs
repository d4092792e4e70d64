//! Conformal calibration: how far estimates had to be widened to hold labels that their measure never saw.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::refuse;

/// An interval before calibration. A margin of *t* moves its ends out by *t* × `below` and *t* × `above`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<f64>", into = "Vec<f64>")]
pub struct Estimate {
    pub lower: f64,
    pub upper: f64,
    pub below: f64,
    pub above: f64,
    /// The best single value, if that is not the centre.
    pub point: Option<f64>,
}

impl TryFrom<Vec<f64>> for Estimate {
    type Error = &'static str;

    fn try_from(numbers: Vec<f64>) -> Result<Estimate, Self::Error> {
        match numbers[..] {
            [lower, upper, below, above] => Ok(Estimate { lower, upper, below, above, point: None }),
            [lower, upper, below, above, point] => Ok(Estimate { lower, upper, below, above, point: Some(point) }),
            _ => Err("an estimate has four or five numbers"),
        }
    }
}

impl From<Estimate> for Vec<f64> {
    fn from(Estimate { lower, upper, below, above, point }: Estimate) -> Vec<f64> {
        [lower, upper, below, above].into_iter().chain(point).collect()
    }
}

impl Estimate {
    pub fn centre(&self) -> f64 {
        self.lower.midpoint(self.upper)
    }

    /// This estimate, changed as much as another has changed from `before` to `after`.
    pub fn changed_like(&self, before: &Estimate, after: &Estimate) -> Estimate {
        Estimate {
            lower: self.lower + after.lower - before.lower,
            upper: self.upper + after.upper - before.upper,
            below: self.below * after.below / before.below,
            above: self.above * after.above / before.above,
            point: None,
        }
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
pub struct Margins {
    sorted: Vec<f64>,
    /// For each, its weight plus the weights of those before it.
    weight_up_to: Vec<f64>,
    /// The independent draws that they are worth: fewer than the cases if those come in groups, or weigh unequally.
    draws: f64,
}

impl Margins {
    pub fn new(margins: impl IntoIterator<Item = f64>) -> Margins {
        Margins::weighted(margins.into_iter().map(|margin| (margin, 1.0)))
    }

    /// Margins, each with how much it counts.
    pub fn weighted(margins: impl IntoIterator<Item = (f64, f64)>) -> Margins {
        let mut margins: Vec<(f64, f64)> = margins.into_iter().collect();
        margins.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (sorted, mut weights): (Vec<f64>, Vec<f64>) = margins.into_iter().unzip();
        let squares: f64 = weights.iter().map(|weight| weight * weight).sum();
        let mut total = 0.0;
        for weight in &mut weights {
            total += *weight;
            *weight = total;
        }
        Margins { sorted, weight_up_to: weights, draws: total * total / squares }
    }

    /// The same margins, from cases in so many groups.
    pub fn in_groups(self, groups: usize) -> Margins {
        Margins { draws: self.draws * groups as f64 / self.count() as f64, ..self }
    }

    pub fn count(&self) -> usize {
        self.sorted.len()
    }

    /// The share of them that a margin is enough for; NaN if there are none.
    pub fn share_within(&self, margin: f64) -> f64 {
        self.sorted.partition_point(|&needed| needed <= margin) as f64 / self.sorted.len() as f64
    }

    pub fn largest_finite(&self) -> Option<f64> {
        self.sorted.iter().copied().rfind(|margin| margin.is_finite())
    }

    /// The margin for a level, if there is a finite one.
    pub fn finite_margin(&self, confidence: f64) -> Option<f64> {
        self.margin(confidence).ok().filter(|margin| margin.is_finite())
    }

    /// The ⌈(n + 1) × confidence⌉-th smallest, which holds a new label with at least that probability. A new
    /// group adds a whole group's cases to n, not one.
    pub fn margin(&self, confidence: f64) -> Result<f64> {
        let (needed, count) = (cases_needed(confidence)?, self.sorted.len());
        if count < needed {
            refuse!(
                "a confidence of {confidence} needs {needed} cases to calibrate on, and the model has {count}";
                "ask for at most " ((count as f64 / (count + 1) as f64 * 1e4).floor() / 1e4)
                ", or train again with that " [confidence]
            );
        }
        // The slack keeps a product such as 10 × 0.7, which floating point makes a hair too large, from rounding up.
        let total = self.weight_up_to[count - 1];
        let wanted = (total + total / self.draws) * confidence - 1e-9;
        Ok(self.sorted[self.weight_up_to.partition_point(|&weight| weight < wanted).min(count - 1)])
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
        assert_eq!(margins(100).in_groups(20).margin(0.9).unwrap(), 95.0);
        assert!(margins(98).margin(0.99).unwrap_err().to_string().contains("needs 99 cases"));
        assert!(margins(100).margin(90.0).is_err());
    }
}
