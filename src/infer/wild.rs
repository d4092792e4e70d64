//! Labels that lie far from all others, such as a 9999 that stood for "unknown".
//!
//! A radius is a maximum and an adaptation squares its misses, so one such label would decide the whole model. Its case
//! stays a precedent, but speaks with a *stand-in*: the ordinary label that its attributes suggest. Calibration still
//! counts the label as it is.

use serde::{Deserialize, Serialize};

use super::trend::trend;
use crate::cases::{Table, quantile, sorted_present};

/// Fewer distinct labels than this have no range to judge by.
const LEAST_DISTINCT: usize = 5;
/// A label is far if the gap before it is this many times the range of those within.
const FAR: f64 = 0.5;
/// Up to so many ranges out, it is no mistake if its attributes suggest one of the most extreme labels too.
const PLAUSIBLE: f64 = 3.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StandIn {
    pub row: usize,
    /// In the target's units.
    pub label: f64,
}

fn on_scale(label: f64, log_scale: bool) -> f64 {
    if log_scale { libm::log(label.max(0.0)) } else { label }
}

/// The few of some rows whose labels lie far from the others.
pub fn far_rows(labels: &[f64], rows: &[usize], log_scale: bool) -> Vec<usize> {
    let working: Vec<f64> = rows.iter().map(|&row| on_scale(labels[row], log_scale)).collect();
    let sorted = sorted_present(&working);
    let few = (3 + sorted.len() / 2000).min(sorted.len() / 20);
    let core = &sorted[few..sorted.len() - few];
    if core.chunk_by(|a, b| a == b).nth(LEAST_DISTINCT - 1).is_none() || core[0].is_infinite() {
        return Vec::new();
    }
    let mut low = core[0];
    let mut high = core[core.len() - 1];
    for step in (0..few).rev() {
        let reach = FAR * (high - low);
        let [below, above] = [sorted[step], sorted[sorted.len() - 1 - step]];
        low = if low - below <= reach { below } else { low };
        high = if above - high <= reach { above } else { high };
    }
    rows.iter().zip(working).filter(|(_, label)| !(low..=high).contains(label)).map(|(&row, _)| row).collect()
}

/// A stand-in for each wild label among some rows, in the order of the table.
pub fn stand_ins(table: &Table, labels: &[f64], rows: &[usize], log_scale: bool) -> Vec<StandIn> {
    let mut far = far_rows(labels, rows, log_scale);
    if far.is_empty() {
        return Vec::new();
    }
    far.sort_unstable();
    let ordinary: Vec<usize> = rows.iter().copied().filter(|row| far.binary_search(row).is_err()).collect();
    let working = |label: f64| on_scale(label, log_scale);
    let sorted = sorted_present(&ordinary.iter().map(|&row| labels[row]).collect::<Vec<_>>());
    let [least, low, high, most] = [0.0, 0.05, 0.95, 1.0].map(|share| working(quantile(&sorted, share)));

    let suggestions = trend(table, |row| working(labels[row]), &ordinary, &far);

    let stand_in = |(&row, suggested): (&usize, f64)| {
        let own = working(labels[row]);
        let is_suggested = if own > most { suggested >= high } else { suggested <= low };
        let is_plausible = is_suggested && (own - most).max(least - own) <= PLAUSIBLE * (most - least);
        // One of the labels keeps them all on their grid.
        let next = sorted.partition_point(|&label| working(label) < suggested).min(sorted.len() - 1);
        (!is_plausible).then_some(StandIn { row, label: sorted[next] })
    };
    far.iter().zip(suggestions).filter_map(stand_in).collect()
}
