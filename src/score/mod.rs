//! The batch evaluator: every error of a whole population of measures, in the same integers on every backend.
//!
//! Start at [`Evaluator`], or at [`SimilarityMatrix`] for the similarities themselves.

mod backend;
mod bins;
pub(crate) mod cpu;
mod errors;
mod evaluator;
#[cfg(feature = "gpu")]
mod gpu;
mod matrix;
#[cfg(feature = "cli")]
pub(crate) mod matrix_file;
mod problem;
mod ranks;
mod reference;
pub(crate) mod samples;
mod supplied;
pub(crate) mod weights;

use std::ops::Range;

pub(crate) use backend::{Adapter, AdapterKind, Plan};
pub use backend::{Backend, BackendChoice};
pub use bins::Bins;
pub use cpu::CaseShare;
pub(crate) use cpu::CpuScorer;
pub use errors::{ErrorFunction, ErrorValue};
pub(crate) use errors::{Summary, Wanted};
pub use evaluator::{Evaluator, ScoreSettings, Scores};
pub use matrix::SimilarityMatrix;
pub(crate) use problem::Problem;
pub(crate) use reference::ReferenceScorer;

use crate::measure::FixedMeasure;
use crate::{Progress, Result};

/// A backend that holds one [`Problem`] and scores measures on it.
pub(crate) trait Scorer: Send {
    /// One summary for each measure, which must come from [`Problem::quantise`]. Each measure advances `progress` by
    /// [`Problem::pairs`], in steps.
    fn summarise(&mut self, measures: &[FixedMeasure], wanted: Wanted, progress: &Progress) -> Result<Vec<Summary>>;

    /// Fills `out`, row by row, with the similarities of some of the cases, as queries, to all of them. Cases are in
    /// the problem's order, which is that of their labels.
    fn similarities(&mut self, measure: &FixedMeasure, rows: Range<usize>, out: &mut [u16]) -> Result<()>;
}
