//! The nearest cases of one query at a time. Here the lanes hold the items of an [`Index`].
//!
//! The least loss of a box is the loss of its point nearest to the query, so cases and boxes share one kernel.

use fearless_simd::prelude::*;
use fearless_simd::{u16x32, u32x4, u32x16};
use rayon::prelude::*;

use super::index::{Attribute, BLOCK, Index, Line, key};
use super::losses::climbed;
use super::simd::{SimdLevel, Words, dispatch};
use crate::measure::{FixedLocal, Form, ONE, Precision, SymbolTable};
use crate::score::queries::Least;
use crate::score::{Neighbour, Probes};
use crate::{Progress, Result};

/// About the pairs of queries and cases that a thread takes at a time.
const PAIRS_PER_BATCH: usize = 1 << 18;
/// The attributes between two tests of whether a block can be abandoned.
const ATTRIBUTES_PER_TEST: usize = 8;

/// The `count` nearest cases of each query.
pub fn nearest(
    index: &Index,
    level: SimdLevel,
    queries: &Probes,
    count: usize,
    progress: &Progress,
) -> Result<Vec<Vec<Neighbour>>> {
    let cases = index.tiers[0].rows.len();
    let size = PAIRS_PER_BATCH.div_ceil(cases);
    let mut found = vec![Vec::new(); queries.len()];
    found.par_chunks_mut(size).enumerate().try_for_each(|(batch, found)| {
        for (found, query) in found.iter_mut().zip(batch * size..) {
            *found = dispatch!(level, simd => match index.measure.precision {
                Precision::Narrow => Search::new(simd, index, queries, query, count).run::<u16x32<_>, 2>(),
                Precision::Wide => Search::new(simd, index, queries, query, count).run::<u32x16<_>, 4>(),
            });
        }
        progress.advance((found.len() * cases) as u64)
    })?;
    Ok(found)
}

/// An attribute that the query has a value for.
struct Term<'a> {
    /// Its place among the index's attributes.
    slot: usize,
    attribute: &'a Attribute,
    local: &'a FixedLocal,
    key: u32,
}

struct Search<'a, S: Simd> {
    simd: S,
    index: &'a Index,
    terms: Vec<Term<'a>>,
    /// The loss of the query's missing values.
    base: u32,
    count: usize,
    left_out: Option<usize>,
    /// The ranks of the nearest cases so far.
    best: Least<u64>,
    /// No item with a greater loss can matter.
    limit: u32,
}

impl<'a, S: Simd> Search<'a, S> {
    fn new(simd: S, index: &'a Index, queries: &Probes, query: usize, count: usize) -> Self {
        let mut terms = Vec::with_capacity(index.attributes.len());
        let mut base = 0;
        for (slot, attribute) in index.attributes.iter().enumerate() {
            let local = &index.measure.locals[attribute.number];
            match queries.columns[attribute.number][query] {
                Some(probe) => terms.push(Term { slot, attribute, local, key: key(&local.form, probe) }),
                None => base += local.missing,
            }
        }
        let left_out = queries.left_out(query);
        let best = Least::new(count.saturating_add(left_out.is_some().into()));
        Search { simd, index, terms, base, count, left_out, best, limit: index.measure.greatest_loss(0) }
    }

    /// `N` vectors of words hold a block.
    fn run<W: Words<S>, const N: usize>(mut self) -> Vec<Neighbour> {
        self.visit::<W, N>(self.index.tiers.len() - 1, 0);
        let neighbour = |rank: u64| Neighbour {
            case: self.index.case_of_row[rank as u32 as usize],
            similarity: similarity_of(rank) as u16,
        };
        let mut found: Vec<Neighbour> = self.best.sorted().into_iter().map(neighbour).collect();
        found.retain(|near| Some(near.case as usize) != self.left_out);
        found.truncate(self.count);
        found
    }

    /// Orders cases by falling similarity and then by row. A box ranks no later than any of its cases.
    #[inline(always)]
    fn rank(&self, loss: u32, row: u32) -> u64 {
        u64::from(ONE - self.index.measure.similarity_of_loss(loss)) << 32 | u64::from(row)
    }

    /// Searches a block of a tier: its boxes from the nearest on, for as long as they can matter.
    #[inline(never)]
    fn visit<W: Words<S>, const N: usize>(&mut self, tier: usize, block: usize) {
        let simd = self.simd;
        simd.vectorize(
            #[inline(always)]
            || {
                if tier == 0 {
                    return self.take_cases::<W, N>(block);
                }
                let Some(mut losses) = self.losses::<W, N, true>(tier, block) else { return };
                let rows = &self.index.tiers[tier].rows[block * BLOCK..];
                loop {
                    let loss = W::word(least_of(&losses).reduce_min());
                    if loss > self.limit {
                        return;
                    }
                    let nearest = lanes_within(simd, &losses, loss, rows.len());
                    for losses in &mut losses {
                        *losses = losses.simd_eq(W::all(simd, loss)).select(W::all(simd, u32::MAX), *losses);
                    }
                    for lane in nearest {
                        if self.best.admits(self.rank(loss, rows[lane])) {
                            self.visit::<W, N>(tier - 1, block * BLOCK + lane);
                        }
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn take_cases<W: Words<S>, const N: usize>(&mut self, block: usize) {
        let Some(losses) = self.losses::<W, N, false>(0, block) else { return };
        let rows = &self.index.tiers[0].rows[block * BLOCK..];
        for lane in lanes_within(self.simd, &losses, self.limit, rows.len()) {
            self.best.offer(self.rank(W::word(losses[lane / W::LEN][lane % W::LEN]), rows[lane]));
        }
        if let Some(bound) = self.best.tighten() {
            self.limit = self.index.measure.greatest_loss(similarity_of(bound));
        }
    }

    /// The losses of a block's cases, or the least that its boxes allow; `None` as soon as all are past the limit.
    #[inline(always)]
    fn losses<W: Words<S>, const N: usize, const BOXES: bool>(&self, tier: usize, block: usize) -> Option<[W; N]> {
        let simd = self.simd;
        let tier = &self.index.tiers[tier];
        let first = block * self.index.attributes.len();
        let mut totals = [W::all(simd, self.base); N];
        for terms in self.terms.chunks(ATTRIBUTES_PER_TEST) {
            for term in terms {
                if BOXES && term.attribute.falls {
                    continue;
                }
                let sides = 1 + usize::from(BOXES);
                let lines = &tier.keys[(first + term.slot) * sides * N..][..sides * N];
                let mut losses = self.term_losses::<W, N, BOXES>(term, lines);
                let lacking = tier.missing[first + term.slot];
                if lacking != 0 {
                    let missing = W::all(simd, term.local.missing);
                    for (part, loss) in losses.iter_mut().enumerate() {
                        let lanes = W::Mask::from_bitmask(simd, lacking >> (part * W::LEN));
                        *loss = lanes.select(if BOXES { missing.min(*loss) } else { missing }, *loss);
                    }
                }
                for part in 0..N {
                    totals[part] += losses[part];
                }
            }
            if !least_of(&totals).simd_le(W::all(simd, self.limit)).any_true() {
                return None;
            }
        }
        Some(totals)
    }

    /// The same for one attribute, as if no value were missing.
    #[inline(always)]
    fn term_losses<W: Words<S>, const N: usize, const BOXES: bool>(&self, term: &Term, lines: &[Line]) -> [W; N] {
        let simd = self.simd;
        let query = W::all(simd, term.key);
        let mut keys = [query; N];
        for part in 0..N {
            let least: W = load(simd, &lines[part]);
            keys[part] = if BOXES { query.max(least).min(load::<S, W>(simd, &lines[N + part])) } else { least };
        }
        match &term.local.form {
            Form::Difference(difference) => {
                let mut losses = climbed(simd, difference, query, keys, [W::all(simd, difference.base); N]);
                if W::LEN == 16 && self.index.measure.root {
                    for loss in &mut losses {
                        *loss = loss.mul_high(simd, *loss);
                    }
                }
                losses
            }
            Form::Table(table) => {
                let class = if (term.key as usize) < table.size { term.key as usize } else { 0 };
                let mut losses = looked_up(simd, table, term, class, keys);
                if BOXES {
                    let other = W::all(simd, term.attribute.least_other[class]);
                    for part in 0..N {
                        let is_one_symbol =
                            load::<S, W>(simd, &lines[part]).simd_eq(load::<S, W>(simd, &lines[N + part]));
                        losses[part] = is_one_symbol.select(losses[part], losses[part].min(other));
                    }
                }
                losses
            }
        }
    }
}

/// The losses of symbols with these keys against a query of a class.
#[inline(always)]
fn looked_up<S: Simd, W: Words<S>, const N: usize>(
    simd: S,
    table: &SymbolTable,
    term: &Term,
    class: usize,
    keys: [W; N],
) -> [W; N] {
    let per_page = W::LEN as u32 / 4;
    let bytes = 16 / per_page;
    let mut losses = [W::all(simd, table.losses[class * table.size]); N];
    for (page, number) in term.attribute.pages[class].iter().zip(0..) {
        let page = W::from_wide(u32x16::block_splat(u32x4::load_array_ref(simd, page)));
        for part in 0..N {
            let places = (keys[part] & W::all(simd, per_page - 1)) * W::all(simd, bytes * 0x0101_0101)
                + W::all(simd, 0x0302_0100);
            let on_page = (keys[part] >> per_page.ilog2()).simd_eq(W::all(simd, number));
            losses[part] = on_page.select(page.swizzle_dyn_within_blocks(places.to_bytes()), losses[part]);
        }
    }
    if class == 0 {
        for part in 0..N {
            losses[part] = keys[part].simd_eq(W::all(simd, term.key)).select(W::all(simd, 0), losses[part]);
        }
    }
    losses
}

fn similarity_of(rank: u64) -> u32 {
    ONE - (rank >> 32) as u32
}

#[inline(always)]
fn load<S: Simd, W: Words<S>>(simd: S, line: &Line) -> W {
    W::from_wide(u32x16::load_array_ref(simd, &line.0))
}

#[inline(always)]
fn least_of<S: Simd, W: Words<S>, const N: usize>(losses: &[W; N]) -> W {
    let mut least = losses[0];
    for part in 1..N {
        least = least.min(losses[part]);
    }
    least
}

/// The lanes, among the first `real`, whose loss is at most `limit`.
#[inline(always)]
fn lanes_within<S: Simd, W: Words<S>, const N: usize>(
    simd: S,
    losses: &[W; N],
    limit: u32,
    real: usize,
) -> impl Iterator<Item = usize> + use<S, W, N> {
    let mut bits = 0;
    for part in 0..N {
        bits |= losses[part].simd_le(W::all(simd, limit)).to_bitmask() << (part * W::LEN);
    }
    bits &= u64::MAX >> BLOCK.saturating_sub(real);
    std::iter::from_fn(move || {
        let lane = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lane
    })
}
