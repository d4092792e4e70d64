//! The similarity kernel: blocks of 32 queries in the vector lanes, against one case after another.

use std::ops::RangeInclusive;

use fearless_simd::{f32x16, prelude::*, u16x32, u32x16};

use super::layout::{ENTRY_BYTES, Layout, TILE};
use super::losses::Queries;
use super::simd::{LANES, Words, has_full_registers, shuffle_words};
use crate::measure::{Coded, FixedMeasure, ONE, Precision, Probe};
use crate::score::Bins;

/// The most blocks that are compared at once.
pub const GROUP: usize = 4;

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
    /// Sets a bit in the lanes whose similarity lies outside.
    #[inline(always)]
    fn mark(&self, marks: u16x32<S>, similarities: u16x32<S>, bit: usize) -> u16x32<S> {
        (similarities - self.start).simd_ge(self.size).select(marks + BITS[bit], marks)
    }
}

/// A load from here is cheaper than a shift and a broadcast.
static BITS: [u16; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768];

/// The low and high 16 bits that any lane has.
#[inline(always)]
fn any_lane<S: Simd>([low, high]: [u16x32<S>; 2]) -> u32 {
    let (first, second) = low.interleave(high);
    (first | second).bitcast::<u32x16<S>>().to_array().into_iter().fold(0, |any, bits| any | bits)
}

/// One measure, ready for one group of blocks of queries at a time.
pub struct Comparer<'a, S: Simd> {
    simd: S,
    measure: &'a FixedMeasure,
    cases: &'a Coded,
    layout: &'a Layout,
    positions: &'a [Vec<u32>],
    lanes: Lanes<S>,
}

enum Lanes<S: Simd> {
    Narrow(Part<S, u16x32<S>>),
    Wide([Part<S, u32x16<S>>; 2]),
    /// Where every attribute's codes fit one register, the table is built once, with the codes as its queries. One
    /// load of a case's entry then serves a whole group, each block shuffling it by its own codes: shuffles are
    /// twice as quick as scattered loads.
    Shuffled {
        by_code: Part<S, u16x32<S>>,
        codes: Vec<[u16x32<S>; GROUP]>,
    },
}

impl<'a, S: Simd> Comparer<'a, S> {
    /// For [`Comparer::load`], one block at a time.
    #[inline(always)]
    pub fn for_queries(
        simd: S,
        measure: &'a FixedMeasure,
        cases: &'a Coded,
        layout: &'a Layout,
        positions: &'a [Vec<u32>],
    ) -> Self {
        let lanes = match measure.precision {
            Precision::Narrow => Lanes::Narrow(Part::new(simd, layout)),
            Precision::Wide => Lanes::Wide([Part::new(simd, layout), Part::new(simd, layout)]),
        };
        Comparer { simd, measure, cases, layout, positions, lanes }
    }

    /// For [`Comparer::load_cases`].
    #[inline(always)]
    pub fn for_cases(
        simd: S,
        measure: &'a FixedMeasure,
        cases: &'a Coded,
        layout: &'a Layout,
        positions: &'a [Vec<u32>],
    ) -> Self {
        let mut comparer = Self::for_queries(simd, measure, cases, layout, positions);
        if has_full_registers::<S>() && measure.precision == Precision::Narrow && layout.fits_registers() {
            comparer.load(&|attribute| std::array::from_fn(|code| measure.locals[attribute].probe(code as u32)));
            if let Lanes::Narrow(by_code) = comparer.lanes {
                comparer.lanes = Lanes::Shuffled { by_code, codes: Vec::new() };
            }
        }
        comparer
    }

    /// The blocks that are loaded and compared at once: 1 or [`GROUP`].
    #[inline(always)]
    pub fn group(&self) -> usize {
        if matches!(self.lanes, Lanes::Shuffled { .. }) { GROUP } else { 1 }
    }

    /// Takes the cases of a group of blocks, from `block` on, as the queries.
    #[inline(never)]
    pub fn load_cases(&mut self, block: usize) {
        let Comparer { simd, measure, cases, layout, .. } = *self;
        if let Lanes::Shuffled { codes, .. } = &mut self.lanes {
            codes.clear();
            codes.extend((0..cases.columns.len()).map(|attribute| {
                std::array::from_fn(|next| u16x32::load_array_ref(simd, layout.lane_codes(block + next, attribute)))
            }));
            return;
        }
        self.load(&|attribute| {
            let codes = &cases.columns[attribute].codes[block * LANES..];
            let local = &measure.locals[attribute];
            std::array::from_fn(|lane| local.probe(codes[lane.min(codes.len() - 1)]))
        });
    }

    /// Takes the queries that have these probes for each attribute.
    #[inline(never)]
    pub fn load(&mut self, probes: &dyn Fn(usize) -> [Probe; LANES]) {
        let Comparer { simd, measure, cases, layout, lanes, .. } = self;
        simd.vectorize(
            #[inline(always)]
            || match lanes {
                Lanes::Narrow(part) => part.load(*simd, (measure, cases), layout, probes, 0),
                Lanes::Shuffled { .. } => unreachable!("its queries are cases"),
                Lanes::Wide(parts) => {
                    for (half, part) in parts.iter_mut().enumerate() {
                        part.load(*simd, (measure, cases), layout, probes, 16 * half);
                    }
                }
            },
        );
    }

    /// Fills one of `out` for each block of the group with its similarities to the cases of a chunk.
    #[inline(never)]
    pub fn compare(&self, chunk: usize, out: &mut [Chunk<S>]) {
        self.simd.vectorize(
            #[inline(always)]
            || match &self.lanes {
                Lanes::Shuffled { by_code, codes } if has_full_registers::<S>() => {
                    self.compare_shuffled(
                        by_code,
                        codes,
                        chunk,
                        out.first_chunk_mut().expect("one for each block"),
                        None,
                    );
                }
                _ if has_full_registers::<S>() => self.compare_by::<TILE>(chunk, &mut out[0]),
                _ => self.compare_by::<{ TILE / 2 }>(chunk, &mut out[0]),
            },
        );
    }

    /// Like [`Comparer::compare`], but in place of the extremes it gives, for each block, a bit for each case whose
    /// similarity to some query lies outside that query's window.
    #[inline(never)]
    pub fn screen(&self, chunk: usize, windows: &[Window<S>; GROUP], out: &mut [Chunk<S>; GROUP]) -> [u32; GROUP] {
        self.simd.vectorize(
            #[inline(always)]
            || match &self.lanes {
                Lanes::Shuffled { by_code, codes } if has_full_registers::<S>() => {
                    self.compare_shuffled(by_code, codes, chunk, out, Some(windows))
                }
                _ => {
                    self.compare(chunk, out);
                    let mut outside = [u16x32::splat(self.simd, 0); 2];
                    for (case, &similarities) in out[0].cases.iter().enumerate() {
                        outside[case / 16] = windows[0].mark(outside[case / 16], similarities, case % 16);
                    }
                    [any_lane(outside), 0, 0, 0]
                }
            },
        )
    }

    #[inline(always)]
    fn compare_shuffled(
        &self,
        by_code: &Part<S, u16x32<S>>,
        codes: &[[u16x32<S>; GROUP]],
        chunk: usize,
        out: &mut [Chunk<S>; GROUP],
        windows: Option<&[Window<S>; GROUP]>,
    ) -> [u32; GROUP] {
        const N: usize = TILE / 2;
        let (simd, one, zero) = (self.simd, u16x32::splat(self.simd, ONE as u16), u16x32::splat(self.simd, 0));
        let (mut least, mut most, mut outside) = ([one; GROUP], [zero; GROUP], [[zero; GROUP]; 2]);
        for (half, outside) in outside.iter_mut().enumerate() {
            let mut marks = [zero; GROUP];
            for first in (16 * half..16 * half + 16).step_by(N) {
                let mut totals = [[zero; GROUP]; N];
                for (entries, codes) in by_code.entries::<N>(self.layout, chunk * LANES + first).zip(codes) {
                    for case in 0..N {
                        for block in 0..GROUP {
                            totals[case][block] += shuffle_words(simd, entries[case], codes[block]);
                        }
                    }
                }
                for block in 0..GROUP {
                    for case in 0..N {
                        let similarity = one.saturating_sub(totals[case][block]);
                        match windows {
                            Some(windows) => {
                                marks[block] = windows[block].mark(marks[block], similarity, first % 16 + case)
                            }
                            None => {
                                (least[block], most[block]) =
                                    (least[block].min(similarity), most[block].max(similarity))
                            }
                        }
                        out[block].cases[first + case] = similarity;
                    }
                }
            }
            *outside = marks;
        }
        let mut suspects = [0; GROUP];
        for block in 0..GROUP {
            match windows {
                Some(_) => suspects[block] = any_lane([outside[0][block], outside[1][block]]),
                None => (out[block].least, out[block].most) = (least[block], most[block]),
            }
        }
        suspects
    }

    /// Compares `N` cases at a time, as many as there are registers for.
    #[inline(always)]
    fn compare_by<const N: usize>(&self, chunk: usize, out: &mut Chunk<S>) {
        let (simd, one, zero) = (self.simd, u16x32::splat(self.simd, ONE as u16), u16x32::splat(self.simd, 0));
        let (mut least, mut most) = (one, zero);
        // A loop of its own for learned measures, whose sums would otherwise have to share the registers.
        if let (Lanes::Narrow(part), []) = (&self.lanes, &self.layout.direct[..]) {
            for (tile, out) in out.cases.as_chunks_mut::<N>().0.iter_mut().enumerate() {
                let totals = part.tabled_totals::<N>(simd, self.layout, chunk * LANES + tile * N);
                for case in 0..N {
                    let similarity = one.saturating_sub(totals[case]);
                    (least, most, out[case]) = (least.min(similarity), most.max(similarity), similarity);
                }
            }
            (out.least, out.most) = (least, most);
            return;
        }
        for (tile, out) in out.cases.as_chunks_mut::<N>().0.iter_mut().enumerate() {
            let first = chunk * LANES + tile * N;
            let shortfalls = match &self.lanes {
                Lanes::Narrow(part) => part.totals::<N>(simd, self.measure, self.layout, self.positions, first),
                Lanes::Wide(parts) => {
                    let mut totals = [[u32x16::splat(simd, 0); N]; 2];
                    for (totals, part) in totals.iter_mut().zip(parts) {
                        *totals = part.totals(simd, self.measure, self.layout, self.positions, first);
                    }
                    let mut shortfalls = [zero; N];
                    for case in 0..N {
                        shortfalls[case] =
                            self.shortfall(totals[0][case]).relaxed_narrow(self.shortfall(totals[1][case]));
                    }
                    shortfalls
                }
                Lanes::Shuffled { .. } => unreachable!("compared by shuffling"),
            };
            for case in 0..N {
                let similarity = one.saturating_sub(shortfalls[case]);
                (least, most, out[case]) = (least.min(similarity), most.max(similarity), similarity);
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
        (measure, cases): (&FixedMeasure, &Coded),
        layout: &Layout,
        probes: &dyn Fn(usize) -> [Probe; LANES],
        first: usize,
    ) {
        for (attribute, entries) in &layout.tabled {
            let queries =
                Queries::<S, W>::new(simd, &probes(*attribute)[first..], cases.columns[*attribute].has_missing);
            let local = &measure.locals[*attribute];
            for level in (0..entries.len()).step_by(TILE / 2) {
                let levels: [u32; TILE / 2] = std::array::from_fn(|next| (level + next) as u32);
                let mut cases = [W::all(simd, 0); TILE / 2];
                for (case, &level) in cases.iter_mut().zip(&levels) {
                    *case = W::all(simd, local.probe(level).unwrap_or(0));
                }
                let losses = queries.losses(simd, local, measure.root, &levels, cases);
                self.table[entries.start + level..][..TILE / 2].copy_from_slice(&losses);
            }
        }
        self.direct.clear();
        for (attribute, _) in &layout.direct {
            self.direct.push(Queries::new(simd, &probes(*attribute)[first..], cases.columns[*attribute].has_missing));
        }
    }

    /// For each tabled attribute, the entries of `N` cases from `first`.
    #[inline(always)]
    fn entries<const N: usize>(&self, layout: &Layout, first: usize) -> impl Iterator<Item = [W; N]> {
        assert!(self.table.len() >= layout.entries());
        layout.offsets(first).iter().map(
            #[inline(always)]
            move |offsets| {
                let offsets = offsets.as_chunks::<N>().0[first % TILE / N];
                // SAFETY: a layout's offsets are those of whole entries below `entries()`, which the table has.
                // A checked index would take as long as the load itself.
                std::array::from_fn(
                    #[inline(always)]
                    |case| unsafe { *self.table.as_ptr().byte_add(offsets[case] as usize) },
                )
            },
        )
    }

    /// The sums of the tabled attributes' losses for `N` cases from `first`.
    #[inline(always)]
    fn tabled_totals<const N: usize>(&self, simd: S, layout: &Layout, first: usize) -> [W; N] {
        let mut totals = [W::all(simd, 0); N];
        for entries in self.entries::<N>(layout, first) {
            for case in 0..N {
                totals[case] += entries[case];
            }
        }
        totals
    }

    /// The same for all attributes.
    #[inline(always)]
    fn totals<const N: usize>(
        &self,
        simd: S,
        measure: &FixedMeasure,
        layout: &Layout,
        positions: &[Vec<u32>],
        first: usize,
    ) -> [W; N] {
        let mut totals = self.tabled_totals(simd, layout, first);
        for (((attribute, codes), queries), positions) in layout.direct.iter().zip(&self.direct).zip(positions) {
            let mut cases = totals;
            for (case, &position) in cases.iter_mut().zip(&positions[first..first + N]) {
                *case = W::from_wide(u32x16::splat(simd, position));
            }
            let codes = codes[first..].first_chunk::<N>().expect("padded to whole chunks");
            let losses = queries.losses(simd, &measure.locals[*attribute], measure.root, codes, cases);
            for case in 0..N {
                totals[case] += losses[case];
            }
        }
        totals
    }
}
