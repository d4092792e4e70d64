//! Similarity matrices: that of a measure, row by row, and a supplied one as a measure.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Backend, BackendChoice, Bins, Problem, Scorer, Wanted};
use crate::Result;
use crate::cases::{Column, Labels, Table};
use crate::error::refuse;
use crate::limits::MAX_SUPPLIED_MATRIX;
use crate::measure::{FixedLocal, FixedMeasure, Form, Measure, ONE, Precision, SymbolTable};

/// The cells that are computed at a time: few enough to stay in a cache.
const STRIP_CELLS: usize = 1 << 19;

/// The similarities among cases, computed as they are asked for. The row is the query, in the table's order.
pub struct SimilarityMatrix {
    size: usize,
    measure: FixedMeasure,
    scorer: Box<dyn Scorer>,
}

impl SimilarityMatrix {
    /// The matrix of a measure that is bound to `cases`, on the CPU.
    pub fn new(cases: &Table, measure: &Measure) -> Result<SimilarityMatrix> {
        SimilarityMatrix::on(&Backend::new(BackendChoice::Cpu, None), cases, measure)
    }

    /// The same on any backend. `auto` takes the CPU, which computes a similarity sooner than a GPU could send it.
    pub fn on(backend: &Backend, cases: &Table, measure: &Measure) -> Result<SimilarityMatrix> {
        let size = cases.rows();
        if size == 0 {
            refuse!("there are no cases to compare");
        }
        // Equal labels keep the cases in their order.
        let problem = Arc::new(Problem::new(cases, Labels::on_grid(&vec![0.0; size]), Bins::default(), Some(measure)));
        let measure = measure.quantise(&problem.cases)?;
        Ok(SimilarityMatrix { size, measure, scorer: backend.scorer(problem, Wanted::of(&[]), 0)? })
    }

    /// The number of rows, and of columns.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Writes some rows, one after another. Every similarity is a multiple of 2⁻¹⁵, so an `f32` holds it exactly.
    ///
    /// # Panics
    /// If `out` is not just large enough for them.
    pub fn fill<T: From<f32> + Send>(&mut self, rows: Range<usize>, out: &mut [T]) -> Result<()> {
        assert_eq!(out.len(), rows.len() * self.size);
        let height = (STRIP_CELLS / self.size).max(32 * rayon::current_num_threads()).next_multiple_of(32);
        let mut strip = vec![0; out.len().min(height * self.size)];
        for (first, out) in rows.step_by(height).zip(out.chunks_mut(height * self.size)) {
            let strip = &mut strip[..out.len()];
            self.scorer.similarities(&self.measure, first..first + out.len() / self.size, strip)?;
            out.par_chunks_mut(1 << 16).zip(strip.par_chunks(1 << 16)).for_each(|(out, strip)| {
                out.iter_mut()
                    .zip(strip)
                    .for_each(|(out, &similarity)| *out = (f32::from(similarity) / ONE as f32).into());
            });
        }
        Ok(())
    }
}

/// A ready matrix as a problem and a measure that any backend can score: each case is a symbol of one attribute, and
/// the matrix is its table. Only a similarity's bin is kept. `cells` gives the matrix row by row.
pub fn supplied_matrix(
    labels: Labels,
    bins: Bins,
    cells: impl IntoIterator<Item = Result<f64>>,
) -> Result<(Problem, FixedMeasure)> {
    let cases = labels.steps().len();
    if cases > MAX_SUPPLIED_MATRIX {
        refuse!("a matrix is held in memory, so its limit is {MAX_SUPPLIED_MATRIX} cases, not {cases}; use --measures");
    }
    let size = cases + 1;
    let (mut losses, mut count) = (vec![0; size * size], 0);
    for cell in cells {
        let (cell, row, column) = (cell?, count / cases + 1, count % cases + 1);
        if row > cases {
            refuse!(
                "the matrix has more than {cases} rows; it needs one row and one column for each case, and no header"
            );
        }
        // A sum of weights in floating point can pass 1 by a rounding error.
        if !(-1e-9..=1.0 + 1e-9).contains(&cell) {
            refuse!("row {row}, column {column}: {cell} is not a similarity; it must be from 0 to 1");
        }
        losses[row * size + column] = ONE - bins.floors()[bins.of_real(cell.max(0.0))];
        count += 1;
    }
    if count < cases * cases {
        refuse!("the matrix has {} rows; it needs one row and one column for each of the {cases} cases", count / cases);
    }
    let names: Vec<String> = (0..cases).map(|case| case.to_string()).collect();
    let table = Table::new(vec![Column::symbols("case", names.iter().map(|name| Some(name.as_str())))])?;
    let form = Form::Table(SymbolTable { classes: (1..=cases as u32).collect(), size, losses });
    let locals = vec![FixedLocal { missing: 0, form }];
    let measure = FixedMeasure { locals, precision: Precision::Narrow, root: false, symmetric: false };
    Ok((Problem::new(&table, labels, bins, None), measure))
}
