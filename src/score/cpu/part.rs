//! The summed losses of one vector of queries: from a table for attributes with few levels, and directly for others.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use super::layout::{ENTRY_BYTES, TILE, TableLayout};
use super::losses::{Queries, climbed};
use super::simd::{LANES, Words};
use crate::measure::{Coded, Difference, FixedLocal, FixedMeasure, Form, Probe};

/// A measure, and the cases that it compares queries with.
#[derive(Clone, Copy)]
pub struct Operands<'a> {
    pub measure: &'a FixedMeasure,
    pub cases: &'a Coded,
    pub layout: &'a TableLayout,
    /// From [`TableLayout::positions`].
    pub positions: &'a [Vec<u32>],
}

/// As many of a block's queries as one vector of words holds.
pub struct Part<'a, S: Simd, W: Words<S>> {
    table: Vec<W>,
    /// The direct attributes whose ramps go straight into the totals, which spares half the registers.
    plain: Vec<Direct<'a, S, W, Difference>>,
    /// Their losses at no difference.
    base: u32,
    others: Vec<Direct<'a, S, W, FixedLocal>>,
}

/// A direct attribute: the queries, the part of the measure that compares them, and the cases.
struct Direct<'a, S: Simd, W: Words<S>, Local> {
    queries: Queries<S, W>,
    local: &'a Local,
    positions: &'a [u32],
    codes: &'a [u32],
}

impl<'a, S: Simd, W: Words<S>> Part<'a, S, W> {
    #[inline(always)]
    pub fn new(simd: S, layout: &TableLayout) -> Self {
        const { assert!(size_of::<W>() == ENTRY_BYTES) };
        // The table is filled a tile at a time, so the last tile may run over.
        Part { table: vec![W::all(simd, 0); layout.entries() + TILE], plain: Vec::new(), base: 0, others: Vec::new() }
    }

    #[inline(always)]
    pub fn load(
        &mut self,
        simd: S,
        Operands { measure, cases, layout, positions }: Operands<'a>,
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
        self.plain.clear();
        self.others.clear();
        self.base = 0;
        for ((attribute, codes), positions) in layout.direct.iter().zip(positions) {
            let queries = Queries::new(simd, &probes(*attribute)[first..], cases.columns[*attribute].has_missing);
            match &measure.locals[*attribute] {
                FixedLocal { form: Form::Difference(difference), .. } if queries.is_complete() && !measure.root => {
                    self.base += difference.base;
                    self.plain.push(Direct { queries, local: difference, positions, codes });
                }
                local => self.others.push(Direct { queries, local, positions, codes }),
            }
        }
    }

    /// For each tabled attribute, the entries of `N` cases from `first`.
    #[inline(always)]
    pub fn entries<const N: usize>(&self, layout: &TableLayout, first: usize) -> impl Iterator<Item = [W; N]> {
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
    pub fn tabled_totals<const N: usize>(&self, simd: S, layout: &TableLayout, first: usize) -> [W; N] {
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
    pub fn totals<const N: usize>(&self, simd: S, layout: &TableLayout, root: bool, first: usize) -> [W; N] {
        let mut totals = self.tabled_totals(simd, layout, first);
        for total in &mut totals {
            *total += W::all(simd, self.base);
        }
        for Direct { queries, local: difference, positions, .. } in &self.plain {
            totals = climbed(simd, difference, queries.positions, broadcast(simd, &positions[first..]), totals);
        }
        for Direct { queries, local, positions, codes } in &self.others {
            let codes = codes[first..].first_chunk::<N>().expect("padded to whole chunks");
            let losses = queries.losses(simd, local, root, codes, broadcast(simd, &positions[first..]));
            for case in 0..N {
                totals[case] += losses[case];
            }
        }
        totals
    }
}

/// A vector for each of the first `N` positions.
#[inline(always)]
fn broadcast<S: Simd, W: Words<S>, const N: usize>(simd: S, positions: &[u32]) -> [W; N] {
    let mut cases = [W::all(simd, 0); N];
    for (case, &position) in cases.iter_mut().zip(&positions[..N]) {
        *case = W::from_wide(u32x16::splat(simd, position));
    }
    cases
}
