//! The similarity kernel: a block of 32 queries in the vector lanes, against one case after another.

use std::ops::RangeInclusive;

use fearless_simd::{f32x16, prelude::*, u16x32, u32x16};

use super::layout::{ENTRY_BYTES, Layout, TILE};
use super::simd::{Halves, LANES, Words, has_full_registers, lanes_equal, load_halves};
use crate::measure::{Coded, Difference, FixedLocal, FixedMeasure, Form, ONE, Precision, Probe, Ramp, SymbolTable};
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

/// One measure, ready for one block of queries at a time.
pub struct Block<'a, S: Simd> {
    simd: S,
    measure: &'a FixedMeasure,
    cases: &'a Coded,
    layout: &'a Layout,
    lanes: Lanes<S>,
}

enum Lanes<S: Simd> {
    Narrow(Part<S, u16x32<S>>),
    Wide([Part<S, u32x16<S>>; 2]),
}

impl<'a, S: Simd> Block<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, measure: &'a FixedMeasure, cases: &'a Coded, layout: &'a Layout) -> Self {
        let lanes = match measure.precision {
            Precision::Narrow => Lanes::Narrow(Part::new(simd, layout)),
            Precision::Wide => Lanes::Wide([Part::new(simd, layout), Part::new(simd, layout)]),
        };
        Block { simd, measure, cases, layout, lanes }
    }

    /// Takes the cases of a block as the queries.
    #[inline(never)]
    pub fn load_cases(&mut self, block: usize) {
        let (measure, cases) = (self.measure, self.cases);
        self.load(&|attribute| {
            let codes = &cases.columns[attribute].codes[block * LANES..];
            let local = &measure.locals[attribute];
            std::array::from_fn(|lane| local.probe(codes[lane.min(codes.len() - 1)]))
        });
    }

    /// Takes the queries that have these probes for each attribute.
    #[inline(never)]
    pub fn load(&mut self, probes: &dyn Fn(usize) -> [Probe; LANES]) {
        let Block { simd, measure, layout, lanes, .. } = self;
        simd.vectorize(
            #[inline(always)]
            || match lanes {
                Lanes::Narrow(part) => part.load(*simd, measure, layout, probes, 0),
                Lanes::Wide(parts) => {
                    for (half, part) in parts.iter_mut().enumerate() {
                        part.load(*simd, measure, layout, probes, 16 * half);
                    }
                }
            },
        );
    }

    /// Fills `out` with the similarities to the cases of a chunk.
    #[inline(never)]
    pub fn compare(&self, chunk: usize, out: &mut Chunk<S>) {
        let simd = self.simd;
        simd.vectorize(
            #[inline(always)]
            || {
                if has_full_registers::<S>() {
                    self.compare_by::<TILE>(chunk, out)
                } else {
                    self.compare_by::<4>(chunk, out)
                }
            },
        );
    }

    #[inline(always)]
    fn compare_by<const N: usize>(&self, chunk: usize, out: &mut Chunk<S>) {
        let simd = self.simd;
        let one = u16x32::splat(simd, ONE as u16);
        let (mut least, mut most) = (one, u16x32::splat(simd, 0));
        match &self.lanes {
            Lanes::Narrow(part) => {
                for (tile, out) in out.cases.as_chunks_mut::<N>().0.iter_mut().enumerate() {
                    let totals = part.totals::<N>(simd, self.measure, self.layout, chunk * LANES + tile * N);
                    for case in 0..N {
                        let similarity = one.saturating_sub(totals[case]);
                        (least, most, out[case]) = (least.min(similarity), most.max(similarity), similarity);
                    }
                }
            }
            Lanes::Wide(parts) => {
                for (tile, out) in out.cases.as_chunks_mut::<N>().0.iter_mut().enumerate() {
                    let mut totals = [[u32x16::splat(simd, 0); N]; 2];
                    for (totals, part) in totals.iter_mut().zip(parts) {
                        *totals = part.totals(simd, self.measure, self.layout, chunk * LANES + tile * N);
                    }
                    for case in 0..N {
                        let (first, second) = (self.shortfall(totals[0][case]), self.shortfall(totals[1][case]));
                        let similarity = one.saturating_sub(first.relaxed_narrow(second));
                        (least, most, out[case]) = (least.min(similarity), most.max(similarity), similarity);
                    }
                }
            }
        }
        (out.least, out.most) = (least, most);
    }

    /// How far a wide sum of losses puts the similarity below one.
    #[inline(always)]
    fn shortfall(&self, total: u32x16<S>) -> u32x16<S> {
        if !self.measure.root {
            return (total + Precision::WIDE_SLACK) >> 15;
        }
        // The float root of a sum below 2³¹ is never too small, and too large by one at most.
        let total = total.cast_signed();
        let root: fearless_simd::i32x16<S> = (total.to_float::<f32x16<S>>().sqrt() + 0.5).to_int();
        (root * root).simd_gt(total).select(root - 1, root).cast_unsigned()
    }
}

/// As many of a block's queries as one vector of words holds.
struct Part<S: Simd, W: Words<S>> {
    table: Vec<W>,
    direct: Vec<Queries<S, W>>,
}

/// One attribute of a part's queries.
struct Queries<S: Simd, W: Words<S>> {
    probes: [u32; LANES],
    positions: W,
    missing: Option<W::Mask>,
}

impl<S: Simd, W: Words<S>> Part<S, W> {
    #[inline(always)]
    fn new(simd: S, layout: &Layout) -> Self {
        const { assert!(size_of::<W>() == ENTRY_BYTES) };
        // The table is filled a tile at a time, so the last tile may run over.
        Part { table: vec![W::all(simd, 0); layout.entries() + TILE], direct: Vec::new() }
    }

    #[inline(always)]
    fn load(
        &mut self,
        simd: S,
        measure: &FixedMeasure,
        layout: &Layout,
        probes: &dyn Fn(usize) -> [Probe; LANES],
        first: usize,
    ) {
        for (attribute, entries) in &layout.tabled {
            let queries = Queries::<S, W>::new(simd, &probes(*attribute)[first..]);
            let local = &measure.locals[*attribute];
            for level in (0..entries.len()).step_by(TILE / 2) {
                let levels: [u32; TILE / 2] = std::array::from_fn(|next| (level + next) as u32);
                let losses = queries.losses(simd, local, measure.root, &levels);
                self.table[entries.start + level..][..TILE / 2].copy_from_slice(&losses);
            }
        }
        self.direct.clear();
        for (attribute, _) in &layout.direct {
            self.direct.push(Queries::new(simd, &probes(*attribute)[first..]));
        }
    }

    /// The sums of the losses for `N` cases from `first`.
    #[inline(always)]
    fn totals<const N: usize>(&self, simd: S, measure: &FixedMeasure, layout: &Layout, first: usize) -> [W; N] {
        let mut totals = [W::all(simd, 0); N];
        assert!(self.table.len() >= layout.entries());
        for offsets in layout.offsets(first) {
            for case in 0..N {
                let offset = offsets[first % TILE / N * N + case] as usize;
                // SAFETY: a layout's offsets are those of whole entries below `entries()`, which the table has.
                // A checked index would take as long as the load itself.
                totals[case] += unsafe { *self.table.as_ptr().byte_add(offset) };
            }
        }
        for ((attribute, codes), queries) in layout.direct.iter().zip(&self.direct) {
            let codes = codes[first..].first_chunk::<N>().expect("padded to whole chunks");
            let losses = queries.losses(simd, &measure.locals[*attribute], measure.root, codes);
            for case in 0..N {
                totals[case] += losses[case];
            }
        }
        totals
    }
}

impl<S: Simd, W: Words<S>> Queries<S, W> {
    #[inline(always)]
    fn new(simd: S, given: &[Probe]) -> Self {
        let (mut probes, mut positions, mut missing) = ([0; LANES], W::all(simd, 0), 0);
        for (lane, probe) in given[..W::LEN].iter().enumerate() {
            probes[lane] = probe.unwrap_or(0);
            positions.as_mut_slice()[lane] = W::element(probes[lane]);
            missing |= u64::from(probe.is_none()) << lane;
        }
        let missing = if missing == 0 { None } else { Some(W::Mask::from_bitmask(simd, missing)) };
        Queries { probes, positions, missing }
    }

    /// The losses against `N` codes; one that is no level stands for a missing value.
    #[inline(always)]
    fn losses<const N: usize>(&self, simd: S, local: &FixedLocal, root: bool, codes: &[u32; N]) -> [W; N] {
        let missing = W::all(simd, local.missing);
        let (mut losses, levels) = match &local.form {
            Form::Difference(difference) => {
                (self.difference(simd, difference, root, codes), difference.positions.len())
            }
            Form::Table(table) => (self.table(simd, table, codes), table.classes.len()),
        };
        if let Some(lanes) = self.missing {
            for loss in &mut losses {
                *loss = lanes.select(missing, *loss);
            }
        }
        if codes.iter().fold(0, |most, &code| most.max(code)) as usize >= levels {
            for case in 0..N {
                losses[case] = W::Mask::splat(simd, codes[case] as usize >= levels).select(missing, losses[case]);
            }
        }
        losses
    }

    #[inline(always)]
    fn difference<const N: usize>(&self, simd: S, difference: &Difference, root: bool, codes: &[u32; N]) -> [W; N] {
        let mut losses = [W::all(simd, difference.base); N];
        let mut cases = losses;
        for case in 0..N {
            cases[case] = W::all(simd, difference.positions.get(codes[case] as usize).copied().unwrap_or(0));
        }
        let mut past_start = losses;
        if let Some(below) = &difference.below {
            for ramp in &difference.above {
                let start = self.positions.saturating_add(W::all(simd, ramp.start));
                for case in 0..N {
                    past_start[case] = cases[case].saturating_sub(start);
                }
                climb(simd, ramp, &past_start, &mut losses);
            }
            for ramp in below {
                let start = self.positions.saturating_sub(W::all(simd, ramp.start));
                for case in 0..N {
                    past_start[case] = start.saturating_sub(cases[case]);
                }
                climb(simd, ramp, &past_start, &mut losses);
            }
        } else {
            for case in &mut cases {
                *case = case.max(self.positions) - case.min(self.positions);
            }
            for ramp in &difference.above {
                for case in 0..N {
                    past_start[case] = cases[case].saturating_sub(W::all(simd, ramp.start));
                }
                climb(simd, ramp, &past_start, &mut losses);
            }
        }
        if root {
            for loss in &mut losses {
                *loss = loss.mul_high(simd, *loss);
            }
        }
        losses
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

/// Adds a ramp's height at the distances past its start.
#[inline(always)]
fn climb<S: Simd, W: Words<S>, const N: usize>(simd: S, ramp: &Ramp, past_start: &[W; N], losses: &mut [W; N]) {
    let (width, slope) = (W::all(simd, ramp.width), W::all(simd, ramp.slope));
    if ramp.shift == 0 && !ramp.lowers {
        for case in 0..N {
            losses[case] += past_start[case].min(width).mul_high(simd, slope);
        }
    } else if ramp.lowers {
        for case in 0..N {
            losses[case] -= (past_start[case].min(width) << ramp.shift).mul_high(simd, slope);
        }
    } else {
        for case in 0..N {
            losses[case] += (past_start[case].min(width) << ramp.shift).mul_high(simd, slope);
        }
    }
}
