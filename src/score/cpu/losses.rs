//! One attribute's losses between a vector of queries and a few cases.

use fearless_simd::prelude::*;

use super::simd::{Halves, LANES, Words, lanes_equal, load_halves};
use crate::measure::{Difference, FixedLocal, Form, Probe, Ramp, SymbolTable};

/// One attribute of as many queries as a vector of words holds.
pub struct Queries<S: Simd, W: Words<S>> {
    probes: [u32; LANES],
    pub positions: W,
    /// The lanes with no value; `None` if no case lacks one either.
    missing: Option<W::Mask>,
}

impl<S: Simd, W: Words<S>> Queries<S, W> {
    #[inline(always)]
    pub fn new(simd: S, given: &[Probe], cases_miss: bool) -> Self {
        let (mut probes, mut positions, mut missing) = ([0; LANES], W::all(simd, 0), 0);
        for (lane, probe) in given[..W::LEN].iter().enumerate() {
            probes[lane] = probe.unwrap_or(0);
            positions.as_mut_slice()[lane] = W::element(probes[lane]);
            missing |= u64::from(probe.is_none()) << lane;
        }
        let missing = if missing == 0 && !cases_miss { None } else { Some(W::Mask::from_bitmask(simd, missing)) };
        Queries { probes, positions, missing }
    }

    /// The losses against `N` cases, which have these codes and positions. A code that is no level is a missing value.
    #[inline(always)]
    pub fn losses<const N: usize>(
        &self,
        simd: S,
        local: &FixedLocal,
        root: bool,
        codes: &[u32; N],
        cases: [W; N],
    ) -> [W; N] {
        let (mut losses, levels) = match &local.form {
            Form::Difference(difference) => {
                let mut losses = climbed(simd, difference, self.positions, cases, [W::all(simd, difference.base); N]);
                if root {
                    for loss in &mut losses {
                        *loss = loss.mul_high(simd, *loss);
                    }
                }
                (losses, difference.positions.len())
            }
            Form::Table(table) => (self.table(simd, table, codes), table.classes.len()),
        };
        if let Some(lanes) = self.missing {
            let missing = W::all(simd, local.missing);
            for case in 0..N {
                let either = lanes | W::Mask::splat(simd, codes[case] as usize >= levels);
                losses[case] = either.select(missing, losses[case]);
            }
        }
        losses
    }

    /// Whether no query and no case lacks a value.
    pub fn is_complete(&self) -> bool {
        self.missing.is_none()
    }

    #[inline(always)]
    fn table<const N: usize>(&self, simd: S, table: &SymbolTable, codes: &[u32; N]) -> [W; N] {
        let mut losses = [W::all(simd, table.losses[0]); N];
        let probes: Halves<S> = load_halves(simd, &self.probes);
        let mut rows = [0; LANES];
        if table.size > 1 {
            (0..W::LEN).for_each(|lane| rows[lane] = table.class(self.probes[lane]) * table.size);
        }
        for (loss, &code) in losses.iter_mut().zip(codes) {
            if code as usize >= table.classes.len() {
                continue;
            }
            let class = table.class(code);
            if table.size > 1 {
                let column = &table.losses[class..];
                loss.as_mut_slice().iter_mut().zip(rows).for_each(|(loss, row)| *loss = W::element(column[row]));
            }
            if class == 0 {
                *loss = W::Mask::from_bitmask(simd, lanes_equal(probes, code).into()).select(W::all(simd, 0), *loss);
            }
        }
        losses
    }
}

/// Adds the heights of the ramps to `sums`, for queries and `N` vectors of cases with these positions.
#[inline(always)]
pub fn climbed<S: Simd, W: Words<S>, const N: usize>(
    simd: S,
    difference: &Difference,
    queries: W,
    mut cases: [W; N],
    mut sums: [W; N],
) -> [W; N] {
    if let Some(below) = &difference.below {
        for ramp in &difference.above {
            let start = queries.saturating_add(W::all(simd, ramp.start));
            climb(
                simd,
                ramp,
                &mut sums,
                #[inline(always)]
                |case| cases[case].saturating_sub(start),
            );
        }
        for ramp in below {
            let start = queries.saturating_sub(W::all(simd, ramp.start));
            climb(
                simd,
                ramp,
                &mut sums,
                #[inline(always)]
                |case| start.saturating_sub(cases[case]),
            );
        }
        return sums;
    }
    for case in &mut cases {
        *case = case.max(queries) - case.min(queries);
    }
    // The distances move on from one ramp's start to the next, and the first ramp mostly starts at once.
    let mut passed = 0;
    for ramp in &difference.above {
        if ramp.start > passed {
            for case in &mut cases {
                *case = case.saturating_sub(W::all(simd, ramp.start - passed));
            }
            passed = ramp.start;
        }
        climb(
            simd,
            ramp,
            &mut sums,
            #[inline(always)]
            |case| cases[case],
        );
    }
    sums
}

/// Adds a ramp's height at each case's distance past its start.
#[inline(always)]
fn climb<S: Simd, W: Words<S>, const N: usize>(
    simd: S,
    ramp: &Ramp,
    sums: &mut [W; N],
    past_start: impl Fn(usize) -> W,
) {
    let (width, slope) = (W::all(simd, ramp.width), W::all(simd, ramp.slope));
    if ramp.shift == 0 && !ramp.lowers {
        for case in 0..N {
            sums[case] += past_start(case).min(width).mul_high(simd, slope);
        }
    } else if ramp.lowers {
        for case in 0..N {
            sums[case] -= (past_start(case).min(width) << ramp.shift).mul_high(simd, slope);
        }
    } else {
        for case in 0..N {
            sums[case] += (past_start(case).min(width) << ramp.shift).mul_high(simd, slope);
        }
    }
}
