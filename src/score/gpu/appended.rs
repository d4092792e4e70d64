//! Queries as further cases, so that the matrix stage can find their similarities.

use std::ops::Range;

use crate::measure::{Coded, CodedColumn, FixedMeasure, Form, Levels};
use crate::score::ranks::Ranks;
use crate::score::{Probes, Problem};

/// The cases followed by some of the queries, with no labels, and the measure with levels for the queries' values.
pub fn with_queries(
    problem: &Problem,
    measure: &FixedMeasure,
    queries: &Probes,
    batch: Range<usize>,
) -> (Problem, FixedMeasure) {
    let mut measure = measure.clone();
    let mut columns = Vec::new();
    for ((local, column), probes) in measure.locals.iter_mut().zip(&problem.cases.columns).zip(&queries.columns) {
        let probes = &probes[batch.clone()];
        let known = column.levels.count() as u32;
        let (levels, asked): (usize, Vec<Option<u32>>) = match &mut local.form {
            Form::Difference(difference) => {
                difference.positions.extend(probes.iter().map(|probe| probe.unwrap_or(0)));
                let codes = probes.iter().zip(known..).map(|(probe, code)| probe.map(|_| code));
                (difference.positions.len(), codes.collect())
            }
            Form::Table(table) => {
                // The level of the symbols that no case has.
                table.classes.push(0);
                (table.classes.len(), probes.to_vec())
            }
        };
        let codes = column.codes.iter().map(|&code| (code < known).then_some(code)).chain(asked);
        columns.push(CodedColumn {
            name: column.name.clone(),
            levels: Levels::Symbols(levels),
            codes: codes.map(|code| code.unwrap_or(levels as u32)).collect(),
            has_missing: column.has_missing || probes.contains(&None),
            snapped_to: None,
        });
    }
    let size = problem.size() + batch.len();
    let (cases, ranks) = (Coded { columns }.into(), Ranks::new(vec![0; size]).into());
    (Problem { cases, ranks, bins: Default::default(), grid: problem.grid.clone(), rows: (0..size).collect() }, measure)
}
