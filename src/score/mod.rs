//! The batch evaluator: every error of a whole population of measures, in the same integers on every backend.

mod backend;
mod bins;
pub mod cpu;
mod errors;
#[cfg(feature = "gpu")]
mod gpu;
mod matrix;
mod problem;
mod ranks;
mod reference;
pub mod samples;
pub(crate) mod weights;

use std::ops::Range;

pub use backend::{Adapter, AdapterKind, Backend, BackendChoice, Plan};
pub use bins::{Bins, MAX_BINS};
pub use cpu::CpuScorer;
pub use errors::{ErrorFunction, ErrorValue, Summary, Wanted};
pub use matrix::{SimilarityMatrix, supplied_matrix};
pub use problem::Problem;
pub use reference::ReferenceScorer;

use crate::measure::FixedMeasure;
use crate::{Progress, Result};

/// A backend that holds one [`Problem`] and scores measures on it.
pub trait Scorer: Send {
    /// One summary for each measure, which must come from [`Problem::quantise`]. Each measure advances `progress` by
    /// [`Problem::pairs`], in steps.
    fn summarise(&mut self, measures: &[FixedMeasure], wanted: Wanted, progress: &Progress) -> Result<Vec<Summary>>;

    /// Fills `out`, row by row, with the similarities of some of the cases, as queries, to all of them. Cases are in
    /// the problem's order, which is that of their labels.
    fn similarities(&mut self, measure: &FixedMeasure, rows: Range<usize>, out: &mut [u16]) -> Result<()>;
}
