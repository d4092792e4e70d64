//! One thread's passes over its share of the blocks, for one measure.

use fearless_simd::prelude::*;

use super::Prepared;
use super::bounds::{Sweep, Task};
use super::histogram::Histogram;
use super::pci::Covered;
use super::profile::{Extremes, Square};
use super::simd::LANES;
use super::similarity::{Block, Chunk};
use super::weighted::Strip;
use crate::measure::FixedMeasure;
use crate::score::ErrorFunction::{B2p, Pci, PciLoo, Pii, Ss2p, WeightedLoo, Width};
use crate::score::Wanted;
use crate::{Progress, Result};

/// Threads would contend for the shared counter if every small block went to it.
const PAIRS_PER_REPORT: u64 = 1 << 20;

/// Every `stride`-th block from `first`, so that each share has some of the long and short rows of a triangle.
#[derive(Clone, Copy)]
pub struct Share<'a> {
    pub prepared: &'a Prepared,
    pub measure: &'a FixedMeasure,
    pub wanted: Wanted,
    pub progress: &'a Progress,
    pub first: usize,
    pub stride: usize,
}

/// A share's credible sets for one of the two PCI errors.
#[derive(Default)]
pub struct Covers {
    /// For each block of the share.
    pub covered: Vec<[Covered; LANES]>,
    pub excess: u64,
}

#[derive(Default)]
pub struct SecondPass {
    pub ss2p: u128,
    pub width: u64,
    pub pci: Covers,
    pub pci_loo: Covers,
}

pub fn needs_second_pass(wanted: Wanted) -> bool {
    wanted.credible_sets() || wanted.has(Ss2p)
}

impl Share<'_> {
    pub fn blocks(&self) -> impl Iterator<Item = usize> + use<> {
        (self.first..self.prepared.labels.len()).step_by(self.stride)
    }

    #[inline(always)]
    fn block<S: Simd>(&self, simd: S) -> Block<'_, S> {
        Block::new(simd, self.measure, &self.prepared.problem.cases, &self.prepared.layout)
    }

    /// Counts a block of one pass, and reports now and then.
    fn count(&self, block: usize, unreported: &mut u64) -> Result<()> {
        let passes = [self.wanted.profile(), needs_second_pass(self.wanted), self.wanted.has(WeightedLoo)];
        let passes = passes.into_iter().map(u64::from).sum::<u64>();
        *unreported += (self.prepared.real(block) * self.prepared.problem.size()) as u64;
        if *unreported < PAIRS_PER_REPORT && block + self.stride < self.prepared.labels.len() {
            return Ok(());
        }
        self.progress.advance(std::mem::take(unreported) / passes)
    }

    /// The extremes of each bin and, for PII, each block's histogram.
    #[inline(always)]
    pub fn first_pass<S: Simd>(&self, simd: S) -> Result<(Extremes, Vec<[u32; LANES]>)> {
        let (prepared, bins) = (self.prepared, &self.prepared.problem.bins);
        let mut extremes = Extremes::new(bins.count(), self.wanted.has(B2p), self.wanted.has(Pii));
        let mut histogram = if self.wanted.has(Pii) { Some(Histogram::new(simd, bins.count())) } else { None };
        let (mut queries, mut chunk, mut counts, mut unreported) = (self.block(simd), Chunk::new(simd), Vec::new(), 0);
        for block in self.blocks() {
            queries.load_cases(block);
            let first = if self.measure.symmetric && histogram.is_none() { block } else { 0 };
            // Far labels first, so that the radii are soon near their final values.
            for index in (first..prepared.labels.len()).rev() {
                queries.compare(index, &mut chunk);
                let (present, real) = (chunk.bins(bins), (prepared.real(block), prepared.real(index)));
                if let Some(histogram) = &mut histogram {
                    histogram.add(simd, &chunk, present.clone(), real.1, bins);
                }
                let square = Square {
                    queries: &prepared.labels[block],
                    cases: &prepared.labels[index],
                    real,
                    side: index.cmp(&block),
                };
                extremes.add(simd, &chunk, present, &square, bins);
            }
            if let Some(histogram) = &mut histogram {
                histogram.finish(simd, &mut counts);
            }
            self.count(block, &mut unreported)?;
        }
        Ok((extremes, counts))
    }

    /// Everything that needs the finished profile.
    #[inline(always)]
    pub fn second_pass<S: Simd>(&self, simd: S, radii: &[u32], least_radius: u32) -> Result<SecondPass> {
        let (prepared, problem, wanted) = (self.prepared, &*self.prepared.problem, self.wanted);
        let mut sweep = Sweep::new(simd, prepared, radii, least_radius);
        let (mut queries, mut found, mut unreported) = (self.block(simd), SecondPass::default(), 0);
        for block in self.blocks() {
            queries.load_cases(block);
            let squares = wanted.has(Ss2p).then_some(if self.measure.symmetric { (block, 2) } else { (0, 1) });
            let task = Task {
                own_block: Some(block),
                bounds: wanted.credible_sets(),
                ties: wanted.any(&[Pci, PciLoo]),
                squares,
            };
            let (bounds, squares) = sweep.run(&queries, task);
            found.ss2p += squares;
            let (sets, labels) = (&bounds[..prepared.real(block)], &prepared.labels[block]);
            if wanted.has(Width) {
                found.width += sets.iter().map(|set| (set.upper - set.lower) as u64).sum::<u64>();
            }
            if wanted.has(PciLoo) {
                found.pci_loo.push(sets.iter().zip(labels).map(|(set, &label)| set.cover(label, true, &problem.ranks)));
            }
            if wanted.has(Pci) {
                queries.compare(block, &mut sweep.chunk);
                found.pci.push(sets.iter().zip(labels).enumerate().map(|(lane, (set, &label))| {
                    let own_radius = radii[problem.bins.of(sweep.chunk.cases[lane][lane].into())];
                    set.with_own(label, own_radius).cover(label, false, &problem.ranks)
                }));
            }
            self.count(block, &mut unreported)?;
        }
        Ok(found)
    }

    #[inline(always)]
    pub fn weighted_pass<S: Simd>(&self, simd: S) -> Result<u64> {
        let (mut queries, mut strip, mut error, mut unreported) =
            (self.block(simd), Strip::new(simd, self.prepared), 0, 0);
        for block in self.blocks() {
            queries.load_cases(block);
            strip.fill(simd, self.prepared, &queries, Some(block));
            error += strip.error(simd, self.prepared, block);
            self.count(block, &mut unreported)?;
        }
        Ok(error)
    }
}

impl Covers {
    #[inline(always)]
    fn push(&mut self, block: impl Iterator<Item = (Covered, u64)>) {
        let mut lanes = [[0; 2]; LANES];
        for (lane, (covered, excess)) in lanes.iter_mut().zip(block) {
            *lane = covered;
            self.excess += excess;
        }
        self.covered.push(lanes);
    }
}
