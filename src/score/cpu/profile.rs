//! The first pass: each bin's radius and gap.
//!
//! Labels are sorted, so a chunk's distances lie in a narrow band. Most chunks cannot move any bin that they touch,
//! and cost nothing beyond their similarities.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;

use super::chunk::Chunk;
use super::simd::{LANES, lanes_equal, load_halves};
use crate::score::Bins;

/// The extremes found so far.
pub struct Extremes {
    /// −1 for an empty bin.
    radii: Vec<i32>,
    /// `i32::MAX` for an empty bin; no entries if gaps are not wanted.
    gaps: Vec<i32>,
    /// The pairs at each radius; no entries if they are not wanted.
    at_radius: Vec<u64>,
}

/// The labels of a chunk's queries and cases.
pub struct Square<'a> {
    pub queries: &'a [u32; LANES],
    pub cases: &'a [u32; LANES],
    /// How many of the queries and of the cases are not padding.
    pub real: (usize, usize),
    /// Whether the cases come before the queries in label order, are the same, or come after.
    pub side: std::cmp::Ordering,
}

impl Extremes {
    pub fn new(bins: usize, gaps: bool, at_radius: bool) -> Extremes {
        Extremes {
            radii: vec![-1; bins],
            gaps: vec![i32::MAX; if gaps { bins } else { 0 }],
            at_radius: vec![0; if at_radius { bins } else { 0 }],
        }
    }

    #[inline(always)]
    pub fn add<S: Simd>(
        &mut self,
        simd: S,
        chunk: &Chunk<S>,
        present: RangeInclusive<usize>,
        square: &Square,
        bins: &Bins,
    ) {
        let above = square.cases[LANES - 1] as i32 - square.queries[0] as i32;
        let below = square.queries[LANES - 1] as i32 - square.cases[0] as i32;
        let counting = !self.at_radius.is_empty();
        let settled_from = above.max(below) + i32::from(counting);
        let nearest = (-above.min(below)).max(0);
        for bin in *present.start()..present.end() + 1 {
            let radius_open = self.radii[bin] < settled_from;
            let gap_open = self.gaps.get(bin).is_some_and(|&gap| gap > nearest);
            if !(radius_open || gap_open) {
                continue;
            }
            let (floor, size) = (bins.floors()[bin] as u16, (bins.floors()[bin + 1] - bins.floors()[bin]) as u16);
            let mut members = [0; LANES];
            for (members, &similarities) in members.iter_mut().zip(&chunk.cases) {
                *members = (similarities - floor).simd_lt(size).to_bitmask() as u32;
            }
            if members.iter().fold(0, |any, members| any | members) == 0 {
                continue;
            }
            if radius_open {
                self.widen(simd, bin, &members, square);
            }
            if gap_open {
                self.gaps[bin] = self.gaps[bin].min(nearest_member(&members, square));
            }
        }
    }

    /// `members` has, for each case, a bit for each query whose pair with it is in the bin.
    #[inline(always)]
    fn widen<S: Simd>(&mut self, simd: S, bin: usize, members: &[u32; LANES], square: &Square) {
        let mut farthest = [-1; LANES];
        for case in 0..LANES {
            let (label, members) = (square.cases[case] as i32, members[case]);
            let first = square.queries[members.trailing_zeros() as usize % LANES] as i32;
            let last = square.queries[(31 ^ members.leading_zeros()) as usize % LANES] as i32;
            farthest[case] = if members == 0 { -1 } else { (label - first).max(last - label) };
        }
        let radius = farthest.iter().fold(-1, |radius, &distance| radius.max(distance));
        if let Some(at_radius) = self.at_radius.get_mut(bin).filter(|_| radius >= self.radii[bin]) {
            *at_radius = if radius > self.radii[bin] { 0 } else { *at_radius };
            let (queries, real) = (load_halves(simd, square.queries), u32::MAX >> (LANES - square.real.0));
            for case in 0..square.real.1 {
                if farthest[case] == radius {
                    let label = square.cases[case];
                    let far = lanes_equal(queries, label + radius as u32)
                        | lanes_equal(queries, label.wrapping_sub(radius as u32));
                    *at_radius += u64::from((far & members[case] & real).count_ones());
                }
            }
        }
        self.radii[bin] = self.radii[bin].max(radius);
    }

    pub fn merged(mut self, other: Extremes) -> Extremes {
        for (bin, at_radius) in self.at_radius.iter_mut().enumerate() {
            let radius = self.radii[bin].max(other.radii[bin]);
            let if_at = |own: i32, count: u64| if own == radius { count } else { 0 };
            *at_radius = if_at(self.radii[bin], *at_radius) + if_at(other.radii[bin], other.at_radius[bin]);
        }
        self.radii.iter_mut().zip(&other.radii).for_each(|(radius, &other)| *radius = other.max(*radius));
        self.gaps.iter_mut().zip(&other.gaps).for_each(|(gap, &other)| *gap = other.min(*gap));
        self
    }

    pub fn radii(&self) -> Vec<Option<u32>> {
        self.radii.iter().map(|&radius| u32::try_from(radius).ok()).collect()
    }

    pub fn gaps(&self) -> Vec<Option<u32>> {
        self.gaps.iter().map(|&gap| (gap != i32::MAX).then_some(gap as u32)).collect()
    }

    /// The pairs whose distance is the radius of their bin.
    pub fn at_radius(&self) -> u64 {
        self.at_radius.iter().sum()
    }
}

#[inline(always)]
fn nearest_member(members: &[u32; LANES], square: &Square) -> i32 {
    let mut nearest = u32::MAX;
    for case in 0..LANES {
        let not_after = match square.side {
            std::cmp::Ordering::Less => 0,
            std::cmp::Ordering::Equal => u32::MAX >> (LANES - 1 - case),
            std::cmp::Ordering::Greater => u32::MAX,
        };
        let (before, after) = (members[case] & not_after, members[case] & !not_after);
        for (side, lane) in [(before, 31 ^ before.leading_zeros()), (after, after.trailing_zeros())] {
            let distance = square.queries[lane as usize % LANES].abs_diff(square.cases[case]);
            nearest = nearest.min(if side == 0 { u32::MAX } else { distance });
        }
    }
    nearest as i32
}
