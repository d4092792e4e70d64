//! Calibration sees queries only one period ahead. Beyond that, a margin grows as fast as the errors did within a period.

use super::checks::Check;
use super::stored::Stored;
use crate::cases::{Table, quantile, sorted_present};

#[derive(Clone)]
pub struct Drift {
    /// The place of the time among the attributes.
    attribute: usize,
    /// The last case's time, plus the most by which a period lay ahead of its cases on average.
    covered_until: f64,
    /// The margin for each unit of time.
    rate: f64,
}

impl Drift {
    /// None unless the cases have a time. The rate is that of the period whose labels moved away fastest.
    pub fn new(stored: &Stored, checks: &[Check]) -> Option<Drift> {
        let Stored { cases, roles, .. } = stored;
        let times = cases.times()?;
        let last_known = |fold| roles.known(cases, fold).iter().map(|&row| times[row]).fold(f64::MIN, f64::max);
        let mut rate: f64 = 0.0;
        let mut horizon: f64 = 0.0;
        for fold in (0..roles.folds.len()).map(Some) {
            let start = last_known(fold);
            let period = checks.iter().filter(|check| check.fold == fold);
            let leads: Vec<f64> = period.clone().map(|check| times[check.row] - start).collect();
            let errors: Vec<f64> = period.filter_map(signed_error).collect();
            let lead = leads.iter().sum::<f64>() / leads.len() as f64;
            if lead > 0.0 && !errors.is_empty() {
                rate = rate.max(quantile(&sorted_present(&errors), 0.5).abs() / lead);
                horizon = horizon.max(lead);
            }
        }
        Some(Drift { attribute: cases.time_attribute()?, covered_until: last_known(None) + horizon, rate })
    }

    /// What a query adds to its margin.
    pub fn margin(&self, queries: &Table, row: usize) -> f64 {
        let times = queries.columns()[self.attribute].numeric_labels();
        times.map_or(0.0, |times| self.rate * (times[row] - self.covered_until).max(0.0))
    }
}

/// How far a check's label lies above its estimate, in the units of a margin.
fn signed_error(check: &Check) -> Option<f64> {
    let estimate = check.estimate;
    let error = check.label? - estimate.centre();
    Some(error / if error > 0.0 { estimate.above } else { estimate.below })
}
