//! The similarity kernel: blocks of 32 queries in the vector lanes, against one case after another.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u16x32, u32x16};

use super::chunk::{Chunk, Window, any_lane};
use super::layout::TILE;
use super::part::{Operands, Part};
use super::simd::{LANES, has_full_registers, shuffle_words};
use crate::measure::{ONE, Precision, Probe};

/// The most blocks that are compared at once.
pub const GROUP: usize = 4;

/// One measure, ready for one group of blocks of queries at a time.
pub struct Comparer<'a, S: Simd> {
    simd: S,
    operands: Operands<'a>,
    lanes: Lanes<'a, S>,
}

enum Lanes<'a, S: Simd> {
    Narrow(Part<'a, S, u16x32<S>>),
    Wide([Part<'a, S, u32x16<S>>; 2]),
    /// Where every attribute's codes fit one register, the table is built once, with the codes as its queries. One
    /// load of a case's entry then serves a whole group, each block shuffling it by its own codes: shuffles are
    /// twice as quick as scattered loads.
    Shuffled {
        by_code: Part<'a, S, u16x32<S>>,
        codes: Vec<[u16x32<S>; GROUP]>,
    },
}

impl<'a, S: Simd> Comparer<'a, S> {
    /// For [`Comparer::load`], one block at a time.
    #[inline(always)]
    pub fn for_queries(simd: S, operands: Operands<'a>) -> Self {
        let Operands { measure, layout, .. } = operands;
        let lanes = match measure.precision {
            Precision::Narrow => Lanes::Narrow(Part::new(simd, layout)),
            Precision::Wide => Lanes::Wide([Part::new(simd, layout), Part::new(simd, layout)]),
        };
        Comparer { simd, operands, lanes }
    }

    /// For [`Comparer::load_cases`].
    #[inline(always)]
    pub fn for_cases(simd: S, operands: Operands<'a>) -> Self {
        let Operands { measure, layout, .. } = operands;
        let mut comparer = Self::for_queries(simd, operands);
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
        let Comparer { simd, operands: Operands { measure, cases, layout, .. }, .. } = *self;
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
        let Comparer { simd, operands, lanes } = self;
        simd.vectorize(
            #[inline(always)]
            || match lanes {
                Lanes::Narrow(part) => part.load(*simd, *operands, probes, 0),
                Lanes::Shuffled { .. } => unreachable!("its queries are cases"),
                Lanes::Wide(parts) => {
                    for (half, part) in parts.iter_mut().enumerate() {
                        part.load(*simd, *operands, probes, 16 * half);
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
                    if windows[0].holds(out[0].least) && windows[0].holds(out[0].most) {
                        return [0; GROUP];
                    }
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
                for (entries, codes) in by_code.entries::<N>(self.operands.layout, chunk * LANES + first).zip(codes) {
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
        let (Operands { measure, layout, .. }, mut least, mut most) = (self.operands, one, zero);
        // A loop of its own for learned measures, whose sums would otherwise have to share the registers.
        if let (Lanes::Narrow(part), []) = (&self.lanes, &layout.direct[..]) {
            for (tile, out) in out.cases.as_chunks_mut::<N>().0.iter_mut().enumerate() {
                let totals = part.tabled_totals::<N>(simd, layout, chunk * LANES + tile * N);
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
                Lanes::Narrow(part) => part.totals::<N>(simd, layout, measure.root, first),
                Lanes::Wide(parts) => {
                    let mut totals = [[u32x16::splat(simd, 0); N]; 2];
                    for (totals, part) in totals.iter_mut().zip(parts) {
                        *totals = part.totals(simd, layout, measure.root, first);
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
        if !self.operands.measure.root {
            return (total + Precision::WIDE_SLACK) >> 15;
        }
        // The float root of a sum below 2³¹ is never too small, and too large by one at most.
        let total = total.cast_signed();
        let root: fearless_simd::i32x16<S> = (total.to_float::<f32x16<S>>().sqrt() + 0.5).to_int();
        (root * root).simd_gt(total).select(root - 1, root).cast_unsigned()
    }
}
