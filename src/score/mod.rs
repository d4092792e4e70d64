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
mod queries;
mod ranks;
mod reference;
pub(crate) mod samples;
mod supplied;
#[cfg(test)]
mod tests;
pub(crate) mod weights;

use std::ops::Range;
use std::sync::Arc;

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
pub(crate) use queries::{Neighbour, Probes, Reach, least};
pub(crate) use reference::ReferenceScorer;

use crate::measure::FixedMeasure;
use crate::{Progress, Result};

/// A backend that holds one [`Problem`] and scores measures on it.
pub(crate) trait Scorer: Send + Sync {
    /// One summary for each measure, which must come from [`Problem::quantise`]. Each measure advances `progress` by
    /// [`Problem::pairs`], in steps.
    fn summarise(&mut self, measures: &[FixedMeasure], wanted: Wanted, progress: &Progress) -> Result<Vec<Summary>>;

    /// Fills `out`, row by row, with the similarities of some of the cases, as queries, to all of them. Cases are in
    /// the problem's order, which is that of their labels.
    fn similarities(&mut self, measure: &FixedMeasure, rows: Range<usize>, out: &mut [u16]) -> Result<()>;

    /// Each query's nearest cases. It advances `progress` by the queries times the cases, in steps.
    fn nearest(
        &self,
        measure: &Arc<FixedMeasure>,
        queries: &Probes,
        reach: Reach,
        progress: &Progress,
    ) -> Result<Vec<Vec<Neighbour>>>;

    /// The lower and upper end of each query's set, in label steps; they cross if it is empty. An empty bin has radius
    /// 0. It advances `progress` like [`Scorer::nearest`].
    fn credible_sets(
        &self,
        measure: &Arc<FixedMeasure>,
        radii: &[u32],
        queries: &Probes,
        progress: &Progress,
    ) -> Result<Vec<[i64; 2]>>;
}
