//! What every backend does with pairs of cases.

use std::ops::Range;
use std::sync::Arc;

use super::lists::{ShortList, Weighting, list_errors};
use super::{Neighbour, Probes, Problem, Reach, Summary, Wanted};
use crate::measure::FixedMeasure;
use crate::{Progress, Result};

/// A backend that holds one problem and scores measures on it.
pub trait Scorer: Send + Sync {
    /// One summary for each measure, which must come from `Problem::quantise`. Each measure advances `progress` by
    /// `Problem::pairs`, in steps.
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

    /// For each query, how many cases of each solution lie in each of its bins: [`Problem::tally_size`] counts,
    /// solution by solution. No case is left out. It advances `progress` like [`Scorer::nearest`].
    fn tallies(&self, measure: &FixedMeasure, queries: &Probes, progress: &Progress) -> Result<Vec<Vec<u32>>>;

    /// The error on short lists of each way to weigh a measure's attributes. `problem` is the one that it holds.
    fn list_errors(
        &self,
        problem: &Problem,
        measure: &FixedMeasure,
        lists: &[ShortList],
        population: &[Weighting],
    ) -> Result<Vec<u64>> {
        Ok(list_errors(problem, measure, lists, population))
    }
}

impl std::fmt::Debug for dyn Scorer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("Scorer")
    }
}
