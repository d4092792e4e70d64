//! A measure as a Python module for cbrkit: fixed code, and the measure as one literal.

use super::deviation::deviation;
use super::{Export, json};
use crate::Result;
use crate::cases::Table;
use crate::measure::MeasureFile;

const TEMPLATE: &str = include_str!("cbrkit_module.py");
const PLACEHOLDER: &str = "MEASURE = {}\n";

pub fn module(measure: &MeasureFile, cases: &Table) -> Result<Export> {
    let bound = measure.bind(cases)?;
    let note = format!(
        "cbrkit does not round to integers as casebound does: {}",
        deviation(cases, &bound, cases.columns(), &bound)?
    );
    // Binding fills in every default, so the module needs none of its own.
    let mut file = bound.to_file(cases);
    // Nothing is learned there, and Python has no `true`.
    file.attributes.values_mut().for_each(|local| local.fixed = false);
    let literal = json::text(&file);
    let source = TEMPLATE.replace("\r\n", "\n").replacen(PLACEHOLDER, &format!("# {note}.\nMEASURE = {literal}"), 1);
    Ok(Export { bytes: source.into(), notes: vec![note] })
}
