//! The cases that calibrate a model, each with an estimate that never saw its label.

use std::collections::HashSet;

use xxhash_rust::xxh3::xxh3_64;

use super::settings::RegressionSettings;
use super::stored::Stored;
use crate::Result;
use crate::cases::{Cases, Table};
use crate::error::refuse;
use crate::infer::{Arrival, Estimate, Gap, Gaps, Margins, cases_needed, recency_weights};
use crate::learn::Role;
use crate::message::Place;
use crate::output::quoted;

/// The cases within which the confidence holds: those with one value of `calibrate_by`, or else all.
pub type Stratum = u64;

/// The attribute that `calibrate_by` names, if it can serve.
pub fn calibrating_attribute(cases: &Cases, settings: &RegressionSettings) -> Result<Option<usize>> {
    let Some(name) = &settings.calibrate_by else { return Ok(None) };
    let attribute = cases.attribute("calibrate_by", name)?;
    let values: HashSet<u64> = (0..cases.rows()).map(cases.attributes.columns()[attribute].keys()).collect();
    if values.len() * 2 > cases.rows() {
        refuse!(
            at Place::setting("calibrate_by"),
            "{} has {} values in {} cases, and each needs {} cases", quoted(name), values.len(), cases.rows(),
            cases_needed(settings.confidence)?;
            "name an attribute with few symbols"
        );
    }
    Ok(Some(attribute))
}

/// Gives the stratum of each row of a table.
pub fn strata(table: &Table, attribute: Option<usize>) -> impl Fn(usize) -> Stratum {
    let keys = attribute.map(|attribute| table.columns()[attribute].keys());
    move |row| keys.as_ref().map_or(0, |key| key(row))
}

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
    let times = cases.times();
    let check = |(row, &estimate): (usize, &Estimate)| Check {
        row,
        fold: if let Role::Validation(fold) = roles.of(row) { Some(fold) } else { None },
        estimate,
        label: label(row),
        stratum: stratum(row),
        gap: gaps.of(&cases.attributes, row, &[]),
        group: groups.as_ref().map_or(row as u64, |groups| groups[row]),
        arrival: times.map(|times| Arrival { time: times[row], is_retained: roles.of(row) == Role::Retained }),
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
    let arrivals: Option<Vec<Arrival>> = checks.clone().map(|check| check.arrival).collect();
    let margins = checks.map(Check::margin);
    match arrivals {
        Some(arrivals) => Margins::weighted(margins.zip(recency_weights(&arrivals))),
        None => Margins::new(margins),
    }
    .in_groups(groups.len())
}
