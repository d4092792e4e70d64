//! The summed losses of one vector of queries: from a table for attributes with few levels, and directly for others.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use super::layout::{ENTRY_BYTES, Layout, TILE};
use super::losses::Queries;
use super::simd::{LANES, Words};
use crate::measure::{Coded, FixedMeasure, Probe};

/// As many of a block's queries as one vector of words holds.
pub struct Part<S: Simd, W: Words<S>> {
    table: Vec<W>,
    direct: Vec<Queries<S, W>>,
}

impl<S: Simd, W: Words<S>> Part<S, W> {
    #[inline(always)]
    pub fn new(simd: S, layout: &Layout) -> Self {
        const { assert!(size_of::<W>() == ENTRY_BYTES) };
        // The table is filled a tile at a time, so the last tile may run over.
        Part { table: vec![W::all(simd, 0); layout.entries() + TILE], direct: Vec::new() }
    }

    #[inline(always)]
    pub fn load(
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
    pub fn entries<const N: usize>(&self, layout: &Layout, first: usize) -> impl Iterator<Item = [W; N]> {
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
    pub fn tabled_totals<const N: usize>(&self, simd: S, layout: &Layout, first: usize) -> [W; N] {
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
    pub fn totals<const N: usize>(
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
