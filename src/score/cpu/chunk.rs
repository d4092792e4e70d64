//! A square of similarities, and the test that picks out its few cases of interest.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;
use fearless_simd::{u16x32, u32x16};

use super::simd::LANES;
use crate::score::Bins;

/// The similarities of a block's queries to 32 consecutive cases. Past the last case, the last repeats.
#[derive(Clone, Copy)]
pub struct Chunk<S: Simd> {
    /// For each case, a lane for each query.
    pub cases: [u16x32<S>; LANES],
    /// Each query's least and greatest.
    pub least: u16x32<S>,
    pub most: u16x32<S>,
}

impl<S: Simd> Chunk<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = u16x32::splat(simd, 0);
        Chunk { cases: [zero; LANES], least: zero, most: zero }
    }

    /// The bins from that of the least similarity to that of the greatest.
    #[inline(always)]
    pub fn bins(&self, bins: &Bins) -> RangeInclusive<usize> {
        bins.of(self.least.reduce_min().into())..=bins.of(self.most.reduce_max().into())
    }
}

/// For each query, the similarities from `start` on that are of no interest.
#[derive(Clone, Copy)]
pub struct Window<S: Simd> {
    pub start: u16x32<S>,
    pub size: u16x32<S>,
}

impl<S: Simd> Window<S> {
    /// Whether every lane's similarity lies inside.
    #[inline(always)]
    pub fn holds(&self, similarities: u16x32<S>) -> bool {
        (similarities - self.start).simd_lt(self.size).all_true()
    }

    /// Sets a bit in the lanes whose similarity lies outside.
    #[inline(always)]
    pub fn mark(&self, marks: u16x32<S>, similarities: u16x32<S>, bit: usize) -> u16x32<S> {
        (similarities - self.start).simd_ge(self.size).select(marks + BITS[bit], marks)
    }
}

/// A load from here is cheaper than a shift and a broadcast.
static BITS: [u16; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768];

/// The low and high 16 bits that any lane has.
#[inline(always)]
pub fn any_lane<S: Simd>([low, high]: [u16x32<S>; 2]) -> u32 {
    let (first, second) = low.interleave(high);
    (first | second).bitcast::<u32x16<S>>().to_array().into_iter().fold(0, |any, bits| any | bits)
}
