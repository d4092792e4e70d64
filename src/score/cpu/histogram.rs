//! How many of each lane's pairs fall in each bin, which is all that PII needs besides the profile.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;
use fearless_simd::{u8x64, u16x32, u32x16};

use super::chunk::Chunk;
use super::simd::{LANES, bin_of, store_halves};
use crate::score::Bins;
use crate::score::ranks::Ranks;

/// The counts of one block, bit-sliced: a byte has a bit for each of eight bins, and each binary digit of the counts
/// is a vector of its own. A case then costs one shuffle and one carry-save adder for eight bins.
pub struct Histogram<S: Simd> {
    /// For each eight bins, `digits` vectors. Each lane has a byte for the even cases and one for the odd.
    slices: Vec<u8x64<S>>,
    digits: usize,
    /// The bins of the chunk in hand.
    bytes: [u8x64<S>; LANES / 2],
    /// The padding that was counted: each lane's bin, and how often.
    padding: ([u16; LANES], u32),
}

/// Adds two bits to a digit, and returns the carry.
#[inline(always)]
fn carry_save<S: Simd>(digit: &mut u8x64<S>, a: u8x64<S>, b: u8x64<S>) -> u8x64<S> {
    let differ = *digit ^ a;
    let carry = (*digit & a) | (differ & b);
    *digit = differ ^ b;
    carry
}

impl<S: Simd> Histogram<S> {
    #[inline(always)]
    pub fn new(simd: S, bins: usize, chunks: usize) -> Self {
        let digits = (chunks * LANES / 2).ilog2() as usize + 1;
        let zero = u8x64::splat(simd, 0);
        Histogram {
            slices: vec![zero; bins.div_ceil(8) * digits],
            digits,
            bytes: [zero; LANES / 2],
            padding: ([0; LANES], 0),
        }
    }

    /// Counts the first `real` cases of a chunk.
    #[inline(always)]
    pub fn add(&mut self, simd: S, chunk: &Chunk<S>, present: RangeInclusive<usize>, real: usize, bins: &Bins) {
        let zero = u8x64::splat(simd, 0);
        for (bytes, [even, odd]) in self.bytes.iter_mut().zip(chunk.cases.as_chunks().0) {
            *bytes = (bin_of(simd, *even, bins) | bin_of(simd, *odd, bins) << 8).bitcast();
        }
        let bit_of = u8x64::block_splat([1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0].simd_into(simd));
        for eight in present.start() / 8..present.end() / 8 + 1 {
            let (low, high) = self.slices[eight * self.digits..][..self.digits].split_at_mut(4);
            let mut carries = [zero; LANES / 2];
            for (bits, bytes) in carries.iter_mut().zip(&self.bytes) {
                *bits = bit_of.swizzle_dyn_within_blocks((*bytes - 8 * eight as u8).min(8));
            }
            for (place, stored) in low.iter_mut().enumerate() {
                let mut digit = *stored;
                for pair in 0..8 >> place {
                    carries[pair] = carry_save(&mut digit, carries[2 * pair], carries[2 * pair + 1]);
                }
                *stored = digit;
            }
            let mut carry = carries[0];
            for digit in high {
                (*digit, carry) = (*digit ^ carry, *digit & carry);
            }
        }
        if real < LANES {
            self.padding = (bin_of(simd, chunk.cases[LANES - 1], bins).to_array(), (LANES - real) as u32);
        }
    }

    /// Writes the block's counts, bin by bin, and starts afresh.
    #[inline(always)]
    pub fn finish(&mut self, simd: S, counts: &mut [[u32; LANES]]) {
        for (bin, counts) in counts.iter_mut().enumerate() {
            let mut sums = [u32x16::splat(simd, 0); 2];
            // Seven digits at a time, which a byte holds.
            for (group, digits) in self.slices[bin / 8 * self.digits..][..self.digits].chunks(7).enumerate() {
                let mut bytes = u16x32::splat(simd, 0);
                for digit in digits.iter().rev() {
                    bytes = bytes + bytes + ((digit.bitcast::<u16x32<S>>() >> (bin as u32 % 8)) & 0x0101);
                }
                let (first, second) = ((bytes & 0xff) + (bytes >> 8)).widen();
                sums = [sums[0] + (first << (7 * group as u32)), sums[1] + (second << (7 * group as u32))];
            }
            *counts = store_halves(sums);
        }
        let (bins, repeats) = self.padding;
        bins.iter().enumerate().for_each(|(lane, &bin)| counts[bin as usize][lane] -= repeats);
        self.slices.fill(u8x64::splat(simd, 0));
    }
}

/// Over a block's pairs, the cases that are nearer to the lane's label than the pair's radius.
pub fn within_radius(counts: &[[u32; LANES]], labels: &[u32], radii: &[Option<u32>], ranks: &Ranks) -> u64 {
    let mut total = 0;
    for (counts, radius) in counts.iter().zip(radii) {
        let Some(radius @ 1..) = *radius else { continue };
        if counts == &[0; LANES] {
            continue;
        }
        for (&count, &label) in counts.iter().zip(labels) {
            total += u64::from(count) * u64::from(ranks.nearer_than(label, radius));
        }
    }
    total
}
