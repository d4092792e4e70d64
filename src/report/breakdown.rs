//! The confidence and the width for each symbol and period, as `inspect` and `evaluate` show them.

use super::Document;
use crate::output::{count, number, percent, with_header};
use crate::study::{Breakdown, Slice};

pub fn add_breakdowns(document: &mut Document, breakdowns: &[Breakdown]) {
    let row = |Slice { value, held, thin }: &Slice| {
        let [low, high] = held.interval.map(percent);
        let mark = if *thin { "thin" } else { "" };
        vec![
            value.clone(),
            count(held.cases),
            percent(held.observed),
            format!("{low} to {high}"),
            number(held.mean_width),
            mark.into(),
        ]
    };
    for Breakdown { attribute, slices } in breakdowns {
        document.heading(format!("By {attribute}"));
        let header = [attribute, "Cases", "Observed", "95% interval", "Mean width", ""];
        document.table("<>", with_header(header, slices.iter().map(row)));
    }
    if breakdowns.iter().flat_map(|breakdown| &breakdown.slices).any(|slice| slice.thin) {
        document.paragraph("A thin part held less than was promised. For symbols, --calibrate-by mends that.");
    }
}
