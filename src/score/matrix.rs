//! The similarity matrix of a measure.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Backend, Bins, Problem, Scorer, Wanted};
use crate::cases::{Labels, Table};
use crate::error::refuse;
use crate::limits::MAX_WRITTEN_MATRIX;
use crate::measure::{FixedMeasure, Measure, MeasureSource, ONE};
use crate::{Error, Progress, Result};

/// The cells that are computed at a time: few enough to stay in a cache.
const STRIP_CELLS: usize = 1 << 19;

/// The similarities among cases, computed as they are asked for. The row is the query, in the table's order.
///
/// ```
/// use casebound::Progress;
/// use casebound::cases::{Column, Table};
/// use casebound::measure::MeasureSource;
/// use casebound::score::{Backend, SimilarityMatrix};
///
/// let cases = Table::new(vec![Column::numbers("x", vec![0.0, 1.0, 4.0])])?;
/// let mut matrix = SimilarityMatrix::new(&cases, &MeasureSource::Uniform, &Backend::default())?;
/// assert_eq!(matrix.to_vec(&Progress::default())?[..3], [1.0, 0.75, 0.0]);
/// # Ok::<(), casebound::Error>(())
/// ```
#[derive(Debug)]
pub struct SimilarityMatrix {
    size: usize,
    measure: FixedMeasure,
    scorer: Box<dyn Scorer>,
}

impl SimilarityMatrix {
    /// The `auto` backend takes the CPU, which computes a similarity sooner than a GPU could send it.
    pub fn new(cases: &Table, measure: &MeasureSource, backend: &Backend) -> Result<SimilarityMatrix> {
        SimilarityMatrix::bound(cases, &measure.bind(cases)?, backend)
    }

    pub(crate) fn bound(cases: &Table, measure: &Measure, backend: &Backend) -> Result<SimilarityMatrix> {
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

    /// Refuses a matrix that is too large to be kept whole.
    pub(crate) fn check_whole(size: usize) -> Result<()> {
        if size > MAX_WRITTEN_MATRIX {
            refuse!("a whole matrix may have {MAX_WRITTEN_MATRIX} cases, not {size}"; "scoring needs no matrix");
        }
        Ok(())
    }

    /// All rows, one after another.
    pub fn to_vec(&mut self, progress: &Progress) -> Result<Vec<f64>> {
        let size = self.size;
        SimilarityMatrix::check_whole(size)?;
        let no_room = |()| Error::io(format!("a matrix of {size} by {size}"))(std::io::ErrorKind::OutOfMemory.into());
        let mut cells = bytemuck::allocation::try_zeroed_vec(size.saturating_mul(size)).map_err(no_room)?;
        progress.expect(cells.len() as u64);
        self.fill(0..size, &mut cells, progress)?;
        Ok(cells)
    }

    /// Writes some rows, one after another. Every similarity is a multiple of 2⁻¹⁵, so an `f32` holds it exactly.
    ///
    /// # Panics
    /// If the matrix has no such rows, or `out` is not just large enough for them.
    pub fn fill<T: From<f32> + Send>(&mut self, rows: Range<usize>, out: &mut [T], progress: &Progress) -> Result<()> {
        assert!(rows.end <= self.size && out.len() == rows.len() * self.size);
        let mut out = out;
        self.for_each_strip(rows, progress, |strip| {
            let part = out.split_off_mut(..strip.len()).expect("checked above");
            part.par_chunks_mut(1 << 16).zip(strip.par_chunks(1 << 16)).for_each(|(part, strip)| {
                part.iter_mut().zip(strip).for_each(|(cell, &similarity)| *cell = as_real(similarity).into());
            });
            Ok(())
        })
    }

    /// Gives `each` the integer similarities of some rows, a few whole rows at a time.
    pub(crate) fn for_each_strip(
        &mut self,
        rows: Range<usize>,
        progress: &Progress,
        mut each: impl FnMut(&[u16]) -> Result<()>,
    ) -> Result<()> {
        let height = (STRIP_CELLS / self.size).max(32 * rayon::current_num_threads()).next_multiple_of(32);
        let mut strip = vec![0; rows.len().min(height) * self.size];
        for first in rows.clone().step_by(height) {
            let part = first..rows.end.min(first + height);
            let strip = &mut strip[..part.len() * self.size];
            self.scorer.similarities(&self.measure, part, strip)?;
            each(strip)?;
            progress.advance(strip.len() as u64)?;
        }
        Ok(())
    }
}

/// An integer similarity on the scale from 0 to 1.
pub(super) fn as_real(similarity: u16) -> f32 {
    f32::from(similarity) / ONE as f32
}
