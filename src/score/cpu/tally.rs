//! How many cases of each solution fall in each bin of a query: all that the errors need under a solution similarity.
//!
//! ```text
//!              cases, sorted by solution
//!   window 0 │ a a a a a a a a b b b b │   A window's bins are bytes, one vector of 32 queries for each case.
//!   window 1 │ b b c c c c c c c c c c │   Each run of one solution in it is counted by itself.
//! ```

use std::ops::{Range, RangeInclusive};

use fearless_simd::prelude::*;
use fearless_simd::u8x32;
use rayon::prelude::*;

use super::chunk::Chunk;
use super::prepared::Prepared;
use super::queries::block_of;
use super::simd::{LANES, bin_of, dispatch};
use super::similarity::{Comparer, GROUP};
use crate::measure::FixedMeasure;
use crate::score::{Probes, Problem};
use crate::{Progress, Result};

/// The cases of a window: few enough to be counted in bytes.
const WINDOW: usize = 7 * LANES;
/// The bins that are counted in one walk over a run.
const BINS_AT_ONCE: usize = 4;
/// Past so many bins it is quicker to count each pair by itself.
const MOST_COMPARED_BINS: usize = 64;

/// For each solution and in it each bin, a count for each of a block's queries.
type Counts = Vec<[u32; LANES]>;

/// The counts of a block of cases as queries. Each counts its own pair too.
pub struct Tally {
    /// The places of the block's cases.
    pub cases: Range<usize>,
    pub counts: Counts,
    /// The bin of each case's pair with itself.
    pub own_bins: [usize; LANES],
}

impl Tally {
    /// From what [`Scorer::tallies`](crate::score::Scorer::tallies) gave for the cases from `first` on.
    pub fn from_rows(problem: &Problem, measure: &FixedMeasure, first: usize, rows: &[Vec<u32>]) -> Vec<Tally> {
        let block = |(block, rows): (usize, &[Vec<u32>])| {
            let cases = first + block * LANES..first + block * LANES + rows.len();
            let mut tally = Tally { cases, counts: vec![[0; LANES]; problem.tally_size()], own_bins: [0; LANES] };
            for (lane, (case, row)) in tally.cases.clone().zip(rows).enumerate() {
                tally.counts.iter_mut().zip(row).for_each(|(counts, &count)| counts[lane] = count);
                tally.own_bins[lane] = problem.bins.of(measure.similarity(&problem.cases, case, case));
            }
            tally
        };
        rows.par_chunks(LANES).enumerate().map(block).collect()
    }
}

#[inline(always)]
fn count_run<S: Simd>(simd: S, run: &[u8x32<S>], present: RangeInclusive<usize>, counts: &mut [[u32; LANES]]) {
    if present.end() - present.start() >= MOST_COMPARED_BINS {
        for bins in run {
            for (lane, bin) in bins.to_array().into_iter().enumerate() {
                counts[usize::from(bin)][lane] += 1;
            }
        }
        return;
    }
    for first in (*present.start()..present.end() + 1).step_by(BINS_AT_ONCE) {
        let mut found = [u8x32::splat(simd, 0); BINS_AT_ONCE];
        for &bins in run {
            for next in 0..BINS_AT_ONCE {
                found[next] = bins.simd_eq((first + next) as u8).select(found[next] + 1, found[next]);
            }
        }
        for (counts, found) in counts[first..].iter_mut().zip(found) {
            let found = found.to_array();
            for lane in 0..LANES {
                counts[lane] += u32::from(found[lane]);
            }
        }
    }
}

/// The counts of so many blocks of the queries that `queries` has loaded.
#[inline(always)]
fn count_blocks<S: Simd>(simd: S, problem: &Problem, queries: &Comparer<S>, blocks: usize) -> Vec<Counts> {
    let Problem { ranks, bins, .. } = problem;
    let mut counts = vec![vec![[0; LANES]; problem.tally_size()]; blocks];
    let mut chunks = [Chunk::new(simd); GROUP];
    // On the stack, where the compiler can see that writing them changes nothing else.
    let mut windows = [[u8x32::splat(simd, 0); WINDOW]; GROUP];
    for first in (0..problem.size()).step_by(WINDOW) {
        let end = problem.size().min(first + WINDOW);
        let mut present = [(usize::MAX, 0); GROUP];
        for (place, index) in (first / LANES..end.div_ceil(LANES)).enumerate() {
            queries.compare(index, &mut chunks);
            for ((window, chunk), (least, most)) in windows.iter_mut().zip(&chunks[..blocks]).zip(&mut present) {
                for (bytes, &similarities) in window[place * LANES..][..LANES].iter_mut().zip(&chunk.cases) {
                    let (low, high) = bin_of(simd, similarities, bins).split();
                    *bytes = low.relaxed_narrow(high);
                }
                let own = chunk.bins(bins);
                (*least, *most) = (*own.start().min(least), *own.end().max(most));
            }
        }
        for distinct in ranks.place_of(ranks.labels[first])..=ranks.place_of(ranks.labels[end - 1]) {
            let cases = ranks.cases_of(distinct);
            let run = cases.start.max(first) - first..cases.end.min(end) - first;
            let start = ranks.distinct[distinct] as usize * bins.count();
            for ((window, counts), (least, most)) in windows.iter().zip(&mut counts).zip(present) {
                count_run(simd, &window[run.clone()], least..=most, &mut counts[start..][..bins.count()]);
            }
        }
    }
    counts
}

impl Prepared {
    /// The tallies of some cases, which start at a whole block.
    pub fn tallies_of_cases(&self, measure: &FixedMeasure, cases: Range<usize>) -> Vec<Tally> {
        let positions = self.layout.positions(measure);
        let blocks: Vec<usize> = (cases.start / LANES..cases.end.div_ceil(LANES)).collect();
        let of_group = |group: &[usize]| {
            let mut tallies = Vec::new();
            dispatch!(self.level, simd => {
                let mut queries = Comparer::for_cases(simd, self.operands(measure, &positions));
                let mut chunks = [Chunk::new(simd); GROUP];
                for blocks in group.chunks(queries.group()) {
                    queries.load_cases(blocks[0]);
                    let counts = count_blocks(simd, &self.problem, &queries, blocks.len());
                    for (place, (&block, counts)) in blocks.iter().zip(counts).enumerate() {
                        queries.compare(block, &mut chunks);
                        let own_bins = std::array::from_fn(|lane| {
                            self.problem.bins.of(chunks[place].cases[lane][lane].into())
                        });
                        tallies.push(Tally { cases: block * LANES..block * LANES + self.real(block), counts, own_bins });
                    }
                }
            });
            tallies
        };
        blocks.par_chunks(GROUP).flat_map_iter(of_group).collect()
    }

    /// As [`Scorer::tallies`](crate::score::Scorer::tallies).
    pub fn tallies(&self, measure: &FixedMeasure, queries: &Probes, progress: &Progress) -> Result<Vec<Vec<u32>>> {
        let positions = self.layout.positions(measure);
        let mut rows = vec![Vec::new(); queries.len()];
        rows.par_chunks_mut(LANES).enumerate().try_for_each(|(block, rows)| {
            let counts = dispatch!(self.level, simd => {
                let mut comparer = Comparer::for_queries(simd, self.operands(measure, &positions));
                comparer.load(&block_of(&queries.columns, block * LANES));
                count_blocks(simd, &self.problem, &comparer, 1)
            });
            for (lane, row) in rows.iter_mut().enumerate() {
                row.extend(counts[0].iter().map(|counts| counts[lane]));
            }
            progress.advance((rows.len() * self.problem.size()) as u64)
        })?;
        Ok(rows)
    }
}
