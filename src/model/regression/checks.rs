//! The cases that calibrate a model, each with an estimate that never saw its label.

use std::collections::HashSet;

use xxhash_rust::xxh3::xxh3_64;

use super::stored::Stored;
use crate::infer::{Arrival, Estimate, Gap, Gaps, Margins, Stratum, by_recency, strata};
use crate::learn::Role;

#[derive(Clone, Copy)]
pub struct Check {
    pub row: usize,
    /// The fold whose search made the estimate; none for a held-out or a retained case.
    pub fold: Option<usize>,
    pub estimate: Estimate,
    /// The working label. It is none if the limits on answers keep every interval from reaching it.
    pub label: Option<f64>,
    pub stratum: Stratum,
    pub gap: Option<Gap>,
    pub group: u64,
    /// None unless the cases have a time.
    pub arrival: Option<Arrival>,
}

impl Check {
    /// The least margin with which its interval holds its label.
    pub fn margin(&self) -> f64 {
        self.label.map_or(f64::INFINITY, |label| self.estimate.margin_for(label))
    }
}

/// A model's checks, in an order that looks random and does not come from the file.
pub fn checks(
    stored: &Stored,
    attribute: Option<usize>,
    gaps: &Gaps,
    label: impl Fn(usize) -> Option<f64>,
) -> Vec<Check> {
    let Stored { cases, roles, estimates, .. } = stored;
    let stratum = strata(&cases.attributes, attribute);
    let groups = cases.group_keys();
    let arrival = Arrival::of_rows(cases, roles);
    let check = |(row, &estimate): (usize, &Estimate)| Check {
        row,
        fold: if let Role::Validation(fold) = roles.of(row) { Some(fold) } else { None },
        estimate,
        label: label(row),
        stratum: stratum(row),
        gap: gaps.of(&cases.attributes, row, &[]),
        group: groups.as_ref().map_or(row as u64, |groups| groups[row]),
        arrival: arrival(row),
    };
    let mut checks: Vec<Check> = roles.calibrating().into_iter().zip(estimates).map(check).collect();
    checks.sort_by_cached_key(|check| {
        let numbers = [check.estimate.lower, check.estimate.below, check.margin()];
        xxh3_64(numbers.map(f64::to_le_bytes).as_flattened())
    });
    checks
}

pub fn margins_of<'a>(checks: impl Iterator<Item = &'a Check> + Clone) -> Margins {
    let groups: HashSet<u64> = checks.clone().map(|check| check.group).collect();
    by_recency(checks.map(|check| (check.margin(), check.arrival))).in_groups(groups.len())
}
