//! A problem in the shapes that the kernels on all pairs read.

use std::sync::Arc;

use super::layout::TableLayout;
use super::part::Operands;
use super::simd::{LANES, SimdLevel};
use crate::measure::FixedMeasure;
use crate::score::Problem;
use crate::score::weights::coarse_labels;

/// Labels come in blocks, and the last is repeated to fill its block.
#[derive(Debug)]
pub struct Prepared {
    pub problem: Arc<Problem>,
    pub level: SimdLevel,
    pub layout: TableLayout,
    pub labels: Vec<[u32; LANES]>,
    /// Each label's distance below the largest.
    pub flipped: Vec<[u32; LANES]>,
    pub coarse: Vec<[u16; LANES]>,
}

impl Prepared {
    pub fn new(problem: Arc<Problem>, level: SimdLevel) -> Prepared {
        let span = problem.ranks.span();
        let mut labels = problem.ranks.labels.clone();
        labels.resize(problem.size().next_multiple_of(LANES), span);
        let coarse = coarse_labels(&labels, span)
            .as_chunks::<LANES>()
            .0
            .iter()
            .map(|block| block.map(|label| label as u16))
            .collect();
        let labels = labels.as_chunks::<LANES>().0.to_vec();
        let flipped = labels.iter().map(|block| block.map(|label| span - label)).collect();
        Prepared { layout: TableLayout::new(&problem.cases), labels, flipped, coarse, problem, level }
    }

    pub fn operands<'a>(&'a self, measure: &'a FixedMeasure, positions: &'a [Vec<u32>]) -> Operands<'a> {
        Operands { measure, cases: &self.problem.cases, layout: &self.layout, positions }
    }

    /// How many of a block's cases are not padding.
    #[inline(always)]
    pub fn real(&self, block: usize) -> usize {
        (self.problem.size() - block * LANES).min(LANES)
    }
}
