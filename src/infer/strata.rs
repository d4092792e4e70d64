//! The cases within which a confidence holds.

use std::collections::HashSet;

use super::calibration::cases_needed;
use crate::Result;
use crate::cases::{Cases, Table};
use crate::error::refuse;
use crate::message::Place;
use crate::output::quoted;

/// The cases with one value of `calibrate_by`, or else all.
pub type Stratum = u64;

/// The attribute that `calibrate_by` names, if it can serve.
pub fn calibrating_attribute(cases: &Cases, calibrate_by: Option<&str>, confidence: f64) -> Result<Option<usize>> {
    let Some(name) = calibrate_by else { return Ok(None) };
    let attribute = cases.attribute("calibrate_by", name)?;
    let values: HashSet<u64> = (0..cases.rows()).map(cases.attributes.columns()[attribute].keys()).collect();
    if values.len() * 2 > cases.rows() {
        refuse!(
            at Place::setting("calibrate_by"),
            "{} has {} values in {} cases, and each needs {} cases", quoted(name), values.len(), cases.rows(),
            cases_needed(confidence)?;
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
