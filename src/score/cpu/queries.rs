//! The kernels, for queries that need not be cases.

use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::CpuScorer;
use super::bounds::{Sweep, Task};
use super::chunk::Chunk;
use super::simd::{LANES, dispatch};
use super::similarity::Comparer;
use crate::measure::{FixedMeasure, Probe};

/// The queries that a thread takes at a time.
const BATCH: usize = 4 * LANES;

/// The probes of the block of queries from `first`; past the last query, the last repeats.
fn block_of(probes: &[Vec<Probe>], first: usize) -> impl Fn(usize) -> [Probe; LANES] {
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

impl CpuScorer {
    /// Calls `each` with a query's number, its similarities to the cases, and its equal part of `out`.
    pub(super) fn for_each_row<T: Send>(
        &self,
        measure: &FixedMeasure,
        probes: &[Vec<Probe>],
        out: &mut [T],
        each: impl Fn(usize, &[u16], &mut [T]) + Sync,
    ) {
        let Some(part) = out.len().checked_div(probes[0].len()) else { return };
        let (cases, layout) = (&self.prepared.problem.cases, &self.prepared.layout);
        let (padded, positions) = (cases.rows().next_multiple_of(LANES), layout.positions(measure));
        let buffer = || vec![0; LANES * padded];
        out.par_chunks_mut(LANES * part).enumerate().for_each_init(buffer, |rows, (block, out)| {
            let probes = block_of(probes, block * LANES);
            dispatch!(self.level, simd => {
                fill_rows(simd, Comparer::for_queries(simd, self.prepared.operands(measure, &positions)), &probes, rows)
            });
            for (lane, (row, out)) in rows.chunks(padded).zip(out.chunks_mut(part)).enumerate() {
                each(block * LANES + lane, &row[..cases.rows()], out);
            }
        });
    }

    /// The result of `each` for every query's number and its similarities to the cases.
    pub fn map_rows<T: Send>(
        &self,
        measure: &FixedMeasure,
        probes: &[Vec<Probe>],
        each: impl Fn(usize, &[u16]) -> T + Sync,
    ) -> Vec<T> {
        let mut out: Vec<Option<T>> = probes[0].iter().map(|_| None).collect();
        self.for_each_row(measure, probes, &mut out, |query, row, out| out[0] = Some(each(query, row)));
        out.into_iter().flatten().collect()
    }

    /// The lower and upper end of each query's set, in label steps. They cross if it is empty. With
    /// `own`, the queries are the cases in their order, and each is left out of its own set.
    pub fn credible_sets(
        &self,
        measure: &FixedMeasure,
        radii: &[u32],
        probes: &[Vec<Probe>],
        own: bool,
    ) -> Vec<[i64; 2]> {
        // A query can fall in a bin that no pair of cases is in, and that bin has radius 0.
        let radii: Vec<Option<u32>> = radii.iter().copied().map(Some).collect();
        let mut sets = vec![[0; 2]; probes[0].len()];
        let positions = self.prepared.layout.positions(measure);
        sets.par_chunks_mut(BATCH).enumerate().for_each(|(batch, sets)| {
            dispatch!(self.level, simd => {
                let queries = Comparer::for_queries(simd, self.prepared.operands(measure, &positions));
                self.sweep(simd, queries, &radii, (probes, own), batch * BATCH, sets)
            });
        });
        sets
    }

    #[inline(always)]
    fn sweep<S: Simd>(
        &self,
        simd: S,
        mut queries: Comparer<S>,
        radii: &[Option<u32>],
        (probes, own): (&[Vec<Probe>], bool),
        first: usize,
        sets: &mut [[i64; 2]],
    ) {
        let mut sweep = Sweep::new(simd, &self.prepared, radii);
        for (block, sets) in sets.chunks_mut(LANES).enumerate() {
            queries.load(&block_of(probes, first + block * LANES));
            sweep.run(
                &queries,
                Task { blocks: 1, own: own.then_some(first / LANES + block), bounds: true, squares: None },
            );
            sets.iter_mut().zip(sweep.bounds(0)).for_each(|(set, bounds)| *set = [bounds.lower, bounds.upper]);
        }
    }
}
