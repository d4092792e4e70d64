//! One thread's passes over its share of the blocks, for one measure.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::bounds::{Squares, Sweep, Task};
use super::chunk::Chunk;
use super::histogram::Histogram;
use super::pci::Covered;
use super::prepared::Prepared;
use super::profile::{Extremes, Square};
use super::simd::LANES;
use super::similarity::{Comparer, GROUP};
use super::weighted::Strip;
use crate::measure::FixedMeasure;
use crate::score::ErrorFunction::{B2p, Pci, PciLoo, Pii, Ss2p, WeightedLoo, Width};
use crate::score::Wanted;
use crate::{Progress, Result};

/// Threads would contend for the shared counter if every small block went to it.
const PAIRS_PER_REPORT: u64 = 1 << 20;

/// Every `stride`-th [`GROUP`] of blocks from `first`, so that each share has some of the long and short rows of a triangle.
#[derive(Clone, Copy)]
pub struct Share<'a> {
    pub prepared: &'a Prepared,
    pub measure: &'a FixedMeasure,
    pub positions: &'a [Vec<u32>],
    pub wanted: Wanted,
    pub progress: &'a Progress,
    pub first: usize,
    pub stride: usize,
}

/// A share's credible sets for one of the two PCI errors.
#[derive(Default)]
pub struct Covers {
    /// For each case of the share.
    pub covered: Vec<Covered>,
    pub excess: u128,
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
    /// Its blocks, `size` at a time.
    pub fn blocks(&self, size: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let all = self.prepared.labels.len();
        let groups = (self.first * GROUP..all).step_by(self.stride * GROUP);
        groups
            .flat_map(move |group| (group..all.min(group + GROUP)).step_by(size))
            .map(move |first| first..all.min(first + size))
    }

    #[inline(always)]
    fn comparer<S: Simd>(&self, simd: S) -> Comparer<'_, S> {
        Comparer::for_cases(simd, self.prepared.operands(self.measure, self.positions))
    }

    /// Counts the blocks of one pass, and reports now and then, and when there are none left.
    fn count(&self, blocks: Range<usize>, unreported: &mut u64) -> Result<()> {
        *unreported +=
            blocks.clone().map(|block| (self.prepared.real(block) * self.prepared.problem.size()) as u64).sum::<u64>();
        if *unreported < PAIRS_PER_REPORT && !blocks.is_empty() {
            return Ok(());
        }
        let passes = [self.wanted.profile(), needs_second_pass(self.wanted), self.wanted.has(WeightedLoo)];
        self.progress.advance(std::mem::take(unreported) / passes.into_iter().map(u64::from).sum::<u64>())
    }

    /// The extremes of each bin and, for PII, each block's histogram.
    #[inline(always)]
    pub fn first_pass<S: Simd>(&self, simd: S) -> Result<(Extremes, Vec<[u32; LANES]>)> {
        let (prepared, bins, counting) = (self.prepared, &self.prepared.problem.bins, self.wanted.has(Pii));
        let mut extremes = Extremes::new(bins.count(), self.wanted.has(B2p), counting);
        let (mut queries, mut chunks, mut counts, mut unreported) =
            (self.comparer(simd), [Chunk::new(simd); GROUP], Vec::new(), 0);
        let mut histograms = Vec::new();
        if counting {
            for _ in 0..queries.group() {
                histograms.push(Histogram::new(simd, bins.count(), prepared.labels.len()));
            }
        }
        let first_chunk = |block: usize| if self.measure.symmetric && !counting { block } else { 0 };
        for blocks in self.blocks(queries.group()) {
            queries.load_cases(blocks.start);
            // Far labels first, so that the radii are soon near their final values.
            for index in (first_chunk(blocks.start)..prepared.labels.len()).rev() {
                queries.compare(index, &mut chunks);
                for (block, chunk) in blocks.clone().zip(&chunks).filter(|&(block, _)| index >= first_chunk(block)) {
                    let (present, real) = (chunk.bins(bins), (prepared.real(block), prepared.real(index)));
                    if let Some(histogram) = histograms.get_mut(block - blocks.start) {
                        histogram.add(simd, chunk, present.clone(), real.1, bins);
                    }
                    let square = Square {
                        queries: &prepared.labels[block],
                        cases: &prepared.labels[index],
                        real,
                        side: index.cmp(&block),
                    };
                    extremes.add(simd, chunk, present, &square, bins);
                }
            }
            for histogram in histograms.iter_mut().take(blocks.len()) {
                let start = counts.len();
                counts.resize(start + bins.count(), [0; LANES]);
                histogram.finish(simd, &mut counts[start..]);
            }
            self.count(blocks, &mut unreported)?;
        }
        self.count(0..0, &mut unreported)?;
        Ok((extremes, counts))
    }

    /// Everything that needs the finished profile.
    #[inline(always)]
    pub fn second_pass<S: Simd>(&self, simd: S, radii: &[Option<u32>]) -> Result<SecondPass> {
        let (prepared, problem, wanted) = (self.prepared, &*self.prepared.problem, self.wanted);
        let mut sweep = Sweep::new(simd, prepared, radii);
        let (mut queries, mut found, mut unreported) = (self.comparer(simd), SecondPass::default(), 0);
        let squares = match (wanted.has(Ss2p), self.measure.symmetric) {
            (false, _) => Squares::Skip,
            (true, false) => Squares::All,
            (true, true) => Squares::UpperTriangle,
        };
        for blocks in self.blocks(queries.group()) {
            queries.load_cases(blocks.start);
            found.ss2p += sweep.run(
                &queries,
                Task {
                    blocks: blocks.len(),
                    first: blocks.start,
                    left_out: std::array::from_fn(|lane| (blocks.start * LANES + lane) as u32),
                    bounds: wanted.credible_sets(),
                    squares,
                },
            );
            for (place, block) in blocks.clone().enumerate() {
                let sets = |sweep: &Sweep<S>| sweep.bounds(place).zip(&prepared.labels[block][..prepared.real(block)]);
                if wanted.has(Width) {
                    found.width += sets(&sweep).map(|(set, _)| (set.upper - set.lower) as u64).sum::<u64>();
                }
                if wanted.has(PciLoo) {
                    found.pci_loo.extend(sets(&sweep).map(|(set, &label)| set.cover(label, true, &problem.ranks)));
                }
                if wanted.has(Pci) {
                    queries.compare(block, &mut sweep.chunks);
                    found.pci.extend(sets(&sweep).enumerate().map(|(lane, (set, &label))| {
                        let own_radius =
                            radii[problem.bins.of(sweep.chunks[place].cases[lane][lane].into())].unwrap_or(0);
                        set.with(label, own_radius).cover(label, false, &problem.ranks)
                    }));
                }
            }
            self.count(blocks, &mut unreported)?;
        }
        self.count(0..0, &mut unreported)?;
        Ok(found)
    }

    #[inline(always)]
    pub fn weighted_pass<S: Simd>(&self, simd: S) -> Result<u64> {
        let (prepared, mut queries, mut chunks) = (self.prepared, self.comparer(simd), [Chunk::new(simd); GROUP]);
        let (mut strips, mut error, mut unreported) = (Vec::new(), 0, 0);
        for _ in 0..queries.group() {
            strips.push(Strip::new(simd, prepared));
        }
        for blocks in self.blocks(queries.group()) {
            queries.load_cases(blocks.start);
            for index in 0..prepared.labels.len() {
                queries.compare(index, &mut chunks);
                for ((block, strip), chunk) in blocks.clone().zip(&mut strips).zip(&chunks) {
                    strip.set(simd, index, chunk, prepared.real(index), block == index);
                }
            }
            for (block, strip) in blocks.clone().zip(&strips) {
                error += strip.error(simd, prepared, block);
            }
            self.count(blocks, &mut unreported)?;
        }
        self.count(0..0, &mut unreported)?;
        Ok(error)
    }
}

impl Covers {
    #[inline(always)]
    fn extend(&mut self, block: impl Iterator<Item = (Covered, u64)>) {
        self.covered.extend(block.map(|(covered, excess)| {
            self.excess += u128::from(excess);
            covered
        }));
    }
}
