//! A ready matrix of similarities, as a measure.

use std::sync::Arc;

use indexmap::IndexSet;

use super::{Bins, least};
use crate::Result;
use crate::cases::{Column, Symbols, Table, Values};
use crate::error::refuse;
use crate::limits::MAX_SUPPLIED_MATRIX;
use crate::measure::{FixedLocal, FixedMeasure, Form, ONE, Precision, SymbolTable};

/// A ready matrix as a measure that any backend can evaluate: each case is a symbol of one attribute, and the matrix is
/// its table. A similarity is rounded down to an integer, but never out of its bin.
#[derive(Debug)]
pub struct SuppliedMatrix {
    pub measure: Arc<FixedMeasure>,
    pub bins: Bins,
    names: IndexSet<String>,
}

impl SuppliedMatrix {
    /// `cells` gives the matrix for so many cases row by row, with the query as the row.
    pub fn new(cases: usize, bins: Bins, cells: impl IntoIterator<Item = Result<f64>>) -> Result<SuppliedMatrix> {
        if cases > MAX_SUPPLIED_MATRIX {
            refuse!("a matrix is held in memory, so its limit is {MAX_SUPPLIED_MATRIX} cases, not {cases}"; "use a sample");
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
            let floors = &bins.floors()[bins.of_real(cell.max(0.0))..];
            losses[row * size + column] = ONE - ((cell * f64::from(ONE)) as u32).clamp(floors[0], floors[1] - 1);
            count += 1;
        }
        if count < cases * cases {
            refuse!(
                "the matrix has {} rows", count / cases; "it needs one row and one column for each of the {cases} cases"
            );
        }
        let form = Form::Table(SymbolTable { classes: (1..=cases as u32).collect(), size, losses });
        let locals = vec![FixedLocal { missing: 0, form }];
        let measure = FixedMeasure { locals, precision: Precision::Narrow, root: false, symmetric: false };
        Ok(SuppliedMatrix { measure: measure.into(), bins, names: (0..cases).map(|case| case.to_string()).collect() })
    }

    /// Some rows as cases or queries of its measure. The table knows every row's symbol, so all have the same codes.
    pub fn cases(&self, rows: &[usize]) -> Result<Table> {
        let symbols = Symbols { names: self.names.clone(), codes: rows.iter().map(|&row| row as u32).collect() };
        Table::new(vec![Column::new("case", Values::Symbols(symbols))])
    }

    /// So many of some rows, the most similar to a query first. Among equals the earlier in `rows` wins.
    pub fn nearest(&self, query: usize, rows: &[usize], count: usize) -> Vec<usize> {
        let losses = rows.iter().map(|&row| self.measure.loss(0, Some(query as u32), Some(row as u32)));
        least(losses.zip(0..), count).into_iter().map(|(_, place): (u32, usize)| rows[place]).collect()
    }
}
