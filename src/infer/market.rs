//! How the labels have moved since the training, as the cases that were added later show.
//!
//! What was learned about the time stands still after the last case of the training. This carries it on, so that an old
//! comparable is brought up to date and a new one is left as it is.

use crate::cases::{Table, quantile, sorted_present};
use crate::measure::Curve;

/// A level comes from at least so many cases, unless all are fewer. There are at most about so many levels.
const LEAST_CASES: usize = 60;
const MOST_LEVELS: usize = 40;
/// The standard error of a median of one normal draw, as a multiple of the median deviation.
const ERROR_PER_DEVIATION: f64 = 1.86;

#[derive(Clone)]
pub struct Market {
    /// The place of the time among the attributes.
    pub attribute: usize,
    /// The time of the last case.
    pub latest: f64,
    levels: Curve,
}

impl Market {
    /// `residuals` are what the attributes leave of the labels. None if no case came after the time `trained_until`.
    pub fn new(cases: &Table, attribute: usize, trained_until: f64, residuals: &[f64]) -> Option<Market> {
        let times = cases.columns()[attribute].numeric_labels().ok()?;
        let (mut later, earlier): (Vec<usize>, Vec<usize>) =
            (0..times.len()).partition(|&row| times[row] > trained_until);
        later.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
        let latest = times[*later.last()?];
        let median = |rows: &[usize], of: &dyn Fn(usize) -> f64| {
            quantile(&sorted_present(&rows.iter().map(|&row| of(row)).collect::<Vec<_>>()), 0.5)
        };
        let usual = if earlier.is_empty() { &later } else { &earlier };
        let start = median(usual, &|row| residuals[row]);
        let error_of_one = ERROR_PER_DEVIATION * median(usual, &|row| (residuals[row] - start).abs());

        let mut points = Vec::new();
        let size = LEAST_CASES.max(later.len() / MOST_LEVELS);
        let mut rest = &later[..];
        while !rest.is_empty() {
            // Runs of whole moments, from the latest back.
            let from = times[rest[if rest.len() < 2 * size { 0 } else { rest.len() - size }]];
            let run;
            (rest, run) = rest.split_at(rest.partition_point(|&row| times[row] < from));
            let level = median(run, &|row| residuals[row]) - start;
            // A level that chance could explain is drawn to 0.
            let noise = error_of_one * error_of_one / run.len() as f64;
            points.push([median(run, &|row| times[row]), level * (1.0 - noise / (level * level)).max(0.0)]);
        }
        points.push([trained_until, 0.0]);
        points.reverse();
        Some(Market { attribute, latest, levels: points.try_into().ok()? })
    }

    /// The level at the time of a row. A query with no time gets the latest.
    pub fn level(&self, rows: &Table, row: usize) -> f32 {
        let time = rows.columns()[self.attribute].numeric_labels().map_or(f64::NAN, |times| times[row]);
        self.levels.at(time.min(self.latest)) as f32
    }
}
