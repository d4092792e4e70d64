//! The leave-one-out error of the similarity-weighted mean.

use fearless_simd::prelude::*;
use fearless_simd::{i16x32, mask16x32, u16x32, u32x16};

use super::chunk::Chunk;
use super::prepared::Prepared;
use super::simd::{LANES, store_halves};
use crate::score::weights::{FULL_WEIGHT, HALVING_BITS, WEIGHTLESS};

/// A block's similarities to all cases. Weights are relative to a query's best, which only the last chunk settles.
pub struct Strip<S: Simd> {
    pub chunks: Vec<Chunk<S>>,
    pub best: u16x32<S>,
}

impl<S: Simd> Strip<S> {
    #[inline(always)]
    pub fn new(simd: S, prepared: &Prepared) -> Self {
        Strip { chunks: vec![Chunk::new(simd); prepared.labels.len()], best: u16x32::splat(simd, 0) }
    }

    /// Takes the block's next chunk. Padding gets no weight, nor does a query that is one of the cases.
    #[inline(always)]
    pub fn set(&mut self, simd: S, index: usize, chunk: &Chunk<S>, real: usize, own: bool) {
        let zero = u16x32::splat(simd, 0);
        // Below zero, so that it falls short of any best by at least WEIGHTLESS.
        let left_out = zero - WEIGHTLESS as u16;
        let kept = &mut self.chunks[index];
        *kept = *chunk;
        if own {
            kept.most = zero;
            for (case, similarities) in kept.cases[..real].iter_mut().enumerate() {
                let own = mask16x32::from_bitmask(simd, 1 << case);
                kept.most = kept.most.max(own.select(zero, *similarities));
                *similarities = own.select(left_out, *similarities);
            }
        }
        kept.cases[real..].fill(left_out);
        self.best = if index == 0 { kept.most } else { self.best.max(kept.most) };
    }

    /// Whether no case of a chunk has any weight.
    #[inline(always)]
    pub fn is_weightless(&self, chunk: &Chunk<S>) -> bool {
        (self.best - chunk.most).simd_ge(WEIGHTLESS as u16).all_true()
    }

    /// One case's weight for each query.
    #[inline(always)]
    pub fn weights(&self, simd: S, similarities: u16x32<S>) -> u16x32<S> {
        let shortfall = (self.best - similarities).min(WEIGHTLESS as u16);
        let fraction = shortfall & ((1 << HALVING_BITS) - 1);
        let line = u16x32::splat(simd, FULL_WEIGHT as u16) - (fraction << (FULL_WEIGHT.ilog2() - HALVING_BITS - 1));
        line >> (shortfall >> HALVING_BITS)
    }

    /// The summed errors of the weighted means of a block of cases.
    #[inline(always)]
    pub fn error(&self, simd: S, prepared: &Prepared, block: usize) -> u64 {
        let (mut weight, mut weighted) = ([0u64; LANES], [0u64; LANES]);
        for (chunk, labels) in self.chunks.iter().zip(&prepared.coarse) {
            if self.is_weightless(chunk) {
                continue;
            }
            let zero = [u32x16::splat(simd, 0); 2];
            let (mut chunk_weight, mut chunk_weighted) = (zero, zero);
            // Eight weights fit 16 bits.
            for (cases, labels) in chunk.cases.as_chunks::<8>().0.iter().zip(labels.as_chunks::<8>().0) {
                let mut sum = u16x32::splat(simd, 0);
                for (cases, &labels) in cases.as_chunks::<2>().0.iter().zip(labels.as_chunks::<2>().0) {
                    let (even, odd) = (self.weights(simd, cases[0]), self.weights(simd, cases[1]));
                    sum += even + odd;
                    let labels: i16x32<S> = u32x16::splat(simd, bytemuck::cast(labels)).bitcast();
                    let (first, second) = even.cast_signed().interleave(odd.cast_signed());
                    chunk_weighted[0] += first.pairwise_dot_product(labels).cast_unsigned();
                    chunk_weighted[1] += second.pairwise_dot_product(labels).cast_unsigned();
                }
                let (first, second) = sum.widen();
                chunk_weight = [chunk_weight[0] + first, chunk_weight[1] + second];
            }
            let (chunk_weight, chunk_weighted) = (store_halves(chunk_weight), store_halves(chunk_weighted));
            for lane in 0..LANES {
                weight[lane] += u64::from(chunk_weight[lane]);
                weighted[lane] += u64::from(chunk_weighted[lane]);
            }
        }
        (0..prepared.real(block))
            .map(|lane| (weighted[lane] / weight[lane]).abs_diff(prepared.coarse[block][lane].into()))
            .sum()
    }
}
