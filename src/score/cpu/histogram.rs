//! How many of each lane's pairs fall in each bin, which is all that PII needs besides the profile.

use std::ops::RangeInclusive;

use fearless_simd::{prelude::*, u8x64};

use super::simd::{LANES, bins_of};
use super::similarity::Chunk;
use crate::score::Bins;
use crate::score::ranks::Ranks;

/// A byte counts half a chunk's cases at a time, so it holds this many chunks.
const CHUNKS_IN_A_BYTE: usize = 255 / (LANES / 2);

/// The counts of one block.
pub struct Histogram<S: Simd> {
    /// Recent counts, for the even cases and then for the odd ones.
    recent: Vec<u8x64<S>>,
    chunks: usize,
    counts: Vec<[u32; LANES]>,
}

impl<S: Simd> Histogram<S> {
    #[inline(always)]
    pub fn new(simd: S, bins: usize) -> Self {
        Histogram { recent: vec![u8x64::splat(simd, 0); bins], chunks: 0, counts: vec![[0; LANES]; bins] }
    }

    /// Counts the first `real` cases of a chunk.
    #[inline(always)]
    pub fn add(&mut self, simd: S, chunk: &Chunk<S>, present: RangeInclusive<usize>, real: usize, bins: &Bins) {
        let zero = u8x64::splat(simd, 0);
        let mut bytes = [zero; LANES / 2];
        for (bytes, [even, odd]) in bytes.iter_mut().zip(chunk.cases.as_chunks().0) {
            *bytes = (bins_of(simd, *even, bins) | bins_of(simd, *odd, bins) << 8).bitcast();
        }
        for bin in *present.start()..present.end() + 1 {
            let mut counts = [self.recent[bin], zero];
            for (index, bytes) in bytes.iter().enumerate() {
                counts[index % 2] -= bytes.simd_eq(bin as u8).to_vector().cast_unsigned();
            }
            self.recent[bin] = counts[0] + counts[1];
        }
        if real < LANES {
            let repeated = bins_of(simd, chunk.cases[LANES - 1], bins).to_array();
            for (lane, bin) in repeated.into_iter().enumerate() {
                let count = &mut self.counts[bin as usize][lane];
                *count = count.wrapping_sub((LANES - real) as u32);
            }
        }
        self.chunks += 1;
        if self.chunks == CHUNKS_IN_A_BYTE {
            self.flush(simd);
        }
    }

    #[inline(always)]
    fn flush(&mut self, simd: S) {
        for (recent, counts) in self.recent.iter_mut().zip(&mut self.counts) {
            let both = recent.pairwise_widening_add().to_array();
            for lane in 0..LANES {
                counts[lane] = counts[lane].wrapping_add(both[lane].into());
            }
            *recent = u8x64::splat(simd, 0);
        }
        self.chunks = 0;
    }

    /// Appends the block's counts, bin by bin, and starts afresh.
    #[inline(always)]
    pub fn finish(&mut self, simd: S, out: &mut Vec<[u32; LANES]>) {
        self.flush(simd);
        out.extend_from_slice(&self.counts);
        self.counts.fill([0; LANES]);
    }
}

/// Over a block's pairs, the cases that are nearer to the lane's label than the pair's radius.
pub fn within_radius(counts: &[[u32; LANES]], labels: &[u32], radii: &[u32], ranks: &Ranks) -> u64 {
    let mut total = 0;
    for (counts, &radius) in counts.iter().zip(radii).filter(|(_, radius)| **radius > 0) {
        for (&count, &label) in counts.iter().zip(labels) {
            total += u64::from(count) * u64::from(ranks.nearer_than(label, radius));
        }
    }
    total
}
