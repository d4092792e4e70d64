//! The kernels, for queries that need not be cases.

use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::bounds::{Squares, Sweep, Task};
use super::chunk::Chunk;
use super::prepared::Prepared;
use super::simd::{LANES, dispatch};
use super::similarity::Comparer;
use crate::measure::{FixedMeasure, Probe};
use crate::score::Probes;
use crate::{Progress, Result};

/// The queries that a thread takes at a time.
const BATCH: usize = 4 * LANES;
/// What a query leaves out if it is not a case.
const NO_CASE: u32 = 1 << 31;

/// The probes of the block of queries from `first`; past the last query, the last repeats.
pub fn block_of(probes: &[Vec<Probe>], first: usize) -> impl Fn(usize) -> [Probe; LANES] {
    move |attribute| std::array::from_fn(|lane| probes[attribute][(first + lane).min(probes[attribute].len() - 1)])
}

#[inline(always)]
fn fill_rows<S: Simd>(simd: S, mut queries: Comparer<S>, probes: &dyn Fn(usize) -> [Probe; LANES], rows: &mut [u16]) {
    let (padded, mut chunk) = (rows.len() / LANES, [Chunk::new(simd)]);
    queries.load(probes);
    for index in 0..padded / LANES {
        queries.compare(index, &mut chunk);
        // Five perfect shuffles transpose 32 by 32.
        let mut square = chunk[0].cases;
        for _ in 0..LANES.ilog2() {
            let before = square;
            for pair in 0..LANES / 2 {
                (square[2 * pair], square[2 * pair + 1]) = before[pair].interleave(before[pair + LANES / 2]);
            }
        }
        for (lane, similarities) in square.iter().enumerate() {
            similarities.store_slice(&mut rows[lane * padded + index * LANES..][..LANES]);
        }
    }
}

impl Prepared {
    /// Calls `each` with a query's number, its similarities to the cases, and its equal part of `out`.
    pub fn for_each_row<T: Send>(
        &self,
        measure: &FixedMeasure,
        probes: &[Vec<Probe>],
        out: &mut [T],
        progress: &Progress,
        each: impl Fn(usize, &[u16], &mut [T]) + Sync,
    ) -> Result<()> {
        let Some(part) = out.len().checked_div(probes[0].len()) else { return Ok(()) };
        let cases = self.problem.size();
        let padded = cases.next_multiple_of(LANES);
        let positions = self.layout.positions(measure);
        let buffer = || vec![0; LANES * padded];
        out.par_chunks_mut(LANES * part).enumerate().try_for_each_init(buffer, |rows, (block, out)| {
            let probes = block_of(probes, block * LANES);
            dispatch!(self.level, simd => {
                fill_rows(simd, Comparer::for_queries(simd, self.operands(measure, &positions)), &probes, rows)
            });
            for (lane, (row, out)) in rows.chunks(padded).zip(out.chunks_mut(part)).enumerate() {
                each(block * LANES + lane, &row[..cases], out);
            }
            progress.advance((out.len() / part * cases) as u64)
        })
    }

    /// The result of `each` for every query's number and its similarities to the cases.
    pub fn map_rows<T: Send>(
        &self,
        measure: &FixedMeasure,
        probes: &[Vec<Probe>],
        progress: &Progress,
        each: impl Fn(usize, &[u16]) -> T + Sync,
    ) -> Result<Vec<T>> {
        let mut out: Vec<Option<T>> = probes[0].iter().map(|_| None).collect();
        self.for_each_row(measure, probes, &mut out, progress, |query, row, out| out[0] = Some(each(query, row)))?;
        Ok(out.into_iter().flatten().collect())
    }

    pub fn credible_sets(
        &self,
        measure: &FixedMeasure,
        radii: &[u32],
        queries: &Probes,
        progress: &Progress,
    ) -> Result<Vec<[i64; 2]>> {
        // A query can fall in a bin that no pair of cases is in, and that bin has radius 0.
        let radii: Vec<Option<u32>> = radii.iter().copied().map(Some).collect();
        let mut sets = vec![[0; 2]; queries.len()];
        let positions = self.layout.positions(measure);
        sets.par_chunks_mut(BATCH).enumerate().try_for_each(|(batch, sets)| {
            dispatch!(self.level, simd => {
                let mut comparer = Comparer::for_queries(simd, self.operands(measure, &positions));
                let mut sweep = Sweep::new(simd, self, &radii);
                for (sets, first) in sets.chunks_mut(LANES).zip((batch * BATCH..).step_by(LANES)) {
                    comparer.load(&block_of(&queries.columns, first));
                    let left_out = |lane: usize| queries.left_out(first + lane).map_or(NO_CASE, |case| case as u32);
                    let left_out = std::array::from_fn(left_out);
                    sweep.run(&comparer, Task { blocks: 1, first: 0, left_out, bounds: true, squares: Squares::Skip });
                    sets.iter_mut().zip(sweep.bounds(0)).for_each(|(set, found)| *set = [found.lower, found.upper]);
                    progress.advance((sets.len() * self.problem.size()) as u64)?;
                }
                Ok::<(), crate::Error>(())
            })
        })?;
        Ok(sets)
    }
}
