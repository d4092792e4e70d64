//! A ready matrix of similarities, as a measure.

use super::{Bins, Problem};
use crate::Result;
use crate::cases::{Column, Labels, Table};
use crate::error::refuse;
use crate::limits::MAX_SUPPLIED_MATRIX;
use crate::measure::{FixedLocal, FixedMeasure, Form, ONE, Precision, SymbolTable};

/// A ready matrix as a problem and a measure that any backend can score: each case is a symbol of one attribute, and
/// the matrix is its table. Only a similarity's bin is kept. `cells` gives the matrix row by row.
pub fn supplied_matrix(
    labels: Labels,
    bins: Bins,
    cells: impl IntoIterator<Item = Result<f64>>,
) -> Result<(Problem, FixedMeasure)> {
    let cases = labels.steps().len();
    if cases > MAX_SUPPLIED_MATRIX {
        refuse!(
            "a matrix is held in memory, so its limit is {MAX_SUPPLIED_MATRIX} cases, not {cases}"; "use " [measures]
        );
    }
    let size = cases + 1;
    let (mut losses, mut count) = (vec![0; size * size], 0);
    for cell in cells {
        let (cell, row, column) = (cell?, count / cases + 1, count % cases + 1);
        if row > cases {
            refuse!(
                "the matrix has more than {cases} rows"; "it needs one row and one column for each case, and no header"
            );
        }
        // A sum of weights in floating point can pass 1 by a rounding error.
        if !(-1e-9..=1.0 + 1e-9).contains(&cell) {
            refuse!("row {row}, column {column}: {cell} is not a similarity"; "it must be from 0 to 1");
        }
        losses[row * size + column] = ONE - bins.floors()[bins.of_real(cell.max(0.0))];
        count += 1;
    }
    if count < cases * cases {
        refuse!(
            "the matrix has {} rows", count / cases; "it needs one row and one column for each of the {cases} cases"
        );
    }
    let names: Vec<String> = (0..cases).map(|case| case.to_string()).collect();
    let table = Table::new(vec![Column::symbols("case", names.iter().map(|name| Some(name.as_str())))])?;
    let form = Form::Table(SymbolTable { classes: (1..=cases as u32).collect(), size, losses });
    let locals = vec![FixedLocal { missing: 0, form }];
    let measure = FixedMeasure { locals, precision: Precision::Narrow, root: false, symmetric: false };
    Ok((Problem::new(&table, labels, bins, None), measure))
}
