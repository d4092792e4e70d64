//! The second pass: each query's credible set, and the squares of SS2P.

use fearless_simd::prelude::*;
use fearless_simd::{u16x32, u32x16, u64x8};

use super::chunk::{Chunk, Window};
use super::prepared::Prepared;
use super::simd::{Halves, LANES, RadiusPages, bin_of, even_and_odd_products, load_halves, store_halves};
use super::similarity::{Comparer, GROUP};

/// A radius that keeps a case out of a credible set: more than any label plus any true radius.
const LEFT_OUT: u32 = 1 << 31;

/// A credible set in label steps.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bounds {
    pub lower: i64,
    pub upper: i64,
    /// The cases that attain the lower end.
    pub lower_ties: u32,
    /// The cases that attain the upper end with a radius above zero, so that none is counted at both.
    pub upper_ties: u32,
}

/// One end of a block's credible sets. Both ends are a least label plus radius: the lower on labels turned upside down.
#[derive(Clone, Copy)]
struct End<S: Simd> {
    least: Halves<S>,
    ties: Halves<S>,
}

impl<S: Simd> End<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        End { least: [u32x16::splat(simd, u32::MAX); 2], ties: [u32x16::splat(simd, 0); 2] }
    }

    /// For each lane, a coarse radius from which no case with at least this label can matter.
    #[inline(always)]
    fn limits(&self, label: u32, coarseness: u32) -> u16x32<S> {
        let mut limits = self.least;
        for limit in &mut limits {
            *limit = (limit.saturating_add(1 << coarseness).max(label) - label) >> coarseness;
        }
        limits[0].saturating_narrow(limits[1])
    }

    /// Whether a case that reaches no less far than this could matter to any lane.
    #[inline(always)]
    fn is_open_to(&self, reach: u32) -> bool {
        self.least[0].max(self.least[1]).simd_ge(reach).any_true()
    }

    #[inline(always)]
    fn add<const UPPER: bool>(&mut self, simd: S, radii: Halves<S>, label: u32) {
        for half in 0..2 {
            let (reach, least) = (radii[half] + label, self.least[half]);
            let ties = reach.simd_lt(least).select(u32x16::splat(simd, 0), self.ties[half]);
            let attains = if UPPER { reach.simd_le(least) & radii[half].simd_ne(0) } else { reach.simd_le(least) };
            (self.ties[half], self.least[half]) = (attains.select(ties + 1, ties), least.min(reach));
        }
    }
}

/// The chunks whose squares are summed, for queries that are cases.
#[derive(Clone, Copy)]
pub enum Squares {
    Skip,
    All,
    /// For a symmetric measure: the chunks past a block's own count twice, and those before it not at all.
    UpperTriangle,
}

impl Squares {
    /// How often the squares of a block and a chunk count.
    #[inline(always)]
    fn copies(self, block: usize, chunk: usize) -> u128 {
        match self {
            Squares::Skip => 0,
            Squares::All => 1,
            Squares::UpperTriangle => u128::from(chunk >= block) + u128::from(chunk > block),
        }
    }
}

/// What to find for a group of blocks.
#[derive(Clone, Copy)]
pub struct Task {
    pub blocks: usize,
    /// For the squares: the first block of cases that the queries are.
    pub first: usize,
    /// The case that each query of the first block leaves out of its set. Those of the next lie a block further on.
    pub left_out: [u32; LANES],
    pub bounds: bool,
    pub squares: Squares,
}

/// The second pass for one measure.
pub struct Sweep<'a, S: Simd> {
    simd: S,
    prepared: &'a Prepared,
    pages: RadiusPages<S>,
    /// For the bins below the widest, and for the others, from the outside in: the radius, cut to 15 bits by
    /// `coarseness`, and the bin's inner edge. A bin is left out if one further in has no larger radius.
    steps: [Vec<[u16; 2]>; 2],
    coarseness: u32,
    /// No pair has a smaller radius.
    least_radius: u32,
    pub chunks: [Chunk<S>; GROUP],
    ends: [[End<S>; 2]; GROUP],
}

impl<'a, S: Simd> Sweep<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, prepared: &'a Prepared, radii: &[Option<u32>]) -> Self {
        let widest = (0..radii.len()).max_by_key(|&bin| radii[bin]).unwrap_or(0);
        let coarseness = radii[widest].unwrap_or(0).max(1).ilog2().saturating_sub(14);
        let floors = prepared.problem.bins.floors();
        let step = |bin: usize, edge: usize| Some([(radii[bin]? >> coarseness) as u16, floors[edge] as u16]);
        let falling = |outwards: &mut dyn Iterator<Item = [u16; 2]>| {
            let mut least = u16::MAX;
            let mut steps: Vec<_> = outwards
                .filter(|step| {
                    let falls = step[0] < least;
                    least = least.min(step[0]);
                    falls
                })
                .collect();
            steps.reverse();
            steps
        };
        let below = falling(&mut (0..widest).rev().filter_map(|bin| step(bin, bin + 1)));
        Sweep {
            simd,
            prepared,
            pages: RadiusPages::new(simd, radii),
            steps: [below, falling(&mut (widest..radii.len()).filter_map(|bin| step(bin, bin)))],
            coarseness,
            least_radius: radii.iter().flatten().copied().min().unwrap_or(0),
            chunks: [Chunk::new(simd); GROUP],
            ends: [[End::new(simd); 2]; GROUP],
        }
    }

    /// Finds the credible sets of the loaded queries, and returns their sum of squares.
    #[inline(never)]
    pub fn run(&mut self, queries: &Comparer<S>, task: Task) -> u128 {
        self.simd.vectorize(
            #[inline(always)]
            || self.sweep(queries, task),
        )
    }

    /// The credible sets that the last run found for a block of its group.
    #[inline(always)]
    pub fn bounds(&self, block: usize) -> impl Iterator<Item = Bounds> + use<S> {
        let span = i64::from(self.prepared.problem.ranks.span());
        let [lower, upper] = self.ends[block];
        let [flipped, lower_ties, upper, upper_ties] =
            [lower.least, lower.ties, upper.least, upper.ties].map(store_halves);
        (0..LANES).map(move |lane| Bounds {
            lower: span - i64::from(flipped[lane]),
            upper: upper[lane].into(),
            lower_ties: lower_ties[lane],
            upper_ties: upper_ties[lane],
        })
    }

    /// Works inwards from the lowest and the highest labels. A case cannot lower an upper end that lies below its
    /// label plus the least radius, so the chunks in the middle are often never compared.
    #[inline(always)]
    fn sweep(&mut self, queries: &Comparer<S>, task: Task) -> u128 {
        let prepared = self.prepared;
        self.ends[..task.blocks].fill([End::new(self.simd); 2]);
        let (mut left, mut squares) = (0..prepared.labels.len(), 0);
        let mut windows = [self.window(u16x32::splat(self.simd, 0)); GROUP];
        while !left.is_empty() {
            let (mut lower_open, mut upper_open) = (false, false);
            if task.bounds {
                for [lower, upper] in &self.ends[..task.blocks] {
                    lower_open |= lower.is_open_to(prepared.flipped[left.end - 1][LANES - 1] + self.least_radius);
                    upper_open |= upper.is_open_to(prepared.labels[left.start][0] + self.least_radius);
                }
            }
            let from_below = upper_open && (!lower_open || left.len() % 2 == 0);
            let chunk = if from_below { left.next() } else { left.next_back() }.expect("not empty");
            let has_squares = task.squares.copies(task.first, chunk) > 0;
            if !(lower_open || upper_open || has_squares) {
                break;
            }
            let mut sides = [[false; 2]; GROUP];
            if lower_open || upper_open {
                for block in 0..task.blocks {
                    let [lower, upper] = &self.ends[block];
                    let lower = lower.limits(prepared.flipped[chunk][LANES - 1], self.coarseness);
                    let upper = upper.limits(prepared.labels[chunk][0], self.coarseness);
                    sides[block] = [lower.simd_ne(0).any_true(), upper.simd_ne(0).any_true()];
                    windows[block] = self.window(lower.max(upper));
                }
            }
            let suspects = queries.screen(chunk, &windows, &mut self.chunks);
            for block in 0..task.blocks {
                let copies = task.squares.copies(task.first + block, chunk);
                if copies > 0 {
                    squares += copies * self.squares(&self.chunks[block], task.first + block, chunk);
                }
                let cases = suspects[block] & u32::MAX >> (LANES - prepared.real(chunk));
                if cases != 0 && sides[block] != [false; 2] {
                    self.narrow(block, chunk, cases, &task.left_out, sides[block]);
                }
            }
        }
        squares
    }

    /// For each lane, the similarities around the widest bin whose coarse radii all reach its limit. Cases there cannot
    /// matter, and testing that needs neither bins nor radii. Few cases are left.
    #[inline(always)]
    fn window(&self, limit: u16x32<S>) -> Window<S> {
        let mut ends = [u16x32::splat(self.simd, 0), u16x32::splat(self.simd, u16::MAX)];
        for (end, steps) in ends.iter_mut().zip(&self.steps) {
            for &[radius, edge] in steps {
                *end = limit.simd_gt(radius).select(u16x32::splat(self.simd, edge), *end);
            }
        }
        Window { start: ends[0], size: ends[1] - ends[0] }
    }

    /// Takes some of a chunk's cases into the lower ends of a block's credible sets, or the upper, or both.
    #[inline(always)]
    fn narrow(&mut self, block: usize, chunk: usize, mut cases: u32, left_out: &[u32; LANES], sides: [bool; 2]) {
        let (simd, prepared) = (self.simd, self.prepared);
        let (labels, flipped, similarities) = (&prepared.labels[chunk], &prepared.flipped[chunk], &self.chunks[block]);
        let [mut lower, mut upper] = self.ends[block];
        let left_out = load_halves(simd, left_out);
        // Each lane's left-out case, counted from the start of this chunk.
        let shift = ((block * LANES) as u32).wrapping_sub((chunk * LANES) as u32);
        let left_out = [left_out[0] + shift, left_out[1] + shift];
        let leaves_any_out = left_out[0].min(left_out[1]).simd_lt(LANES as u32).any_true();
        while cases != 0 {
            let case = cases.trailing_zeros() as usize;
            cases &= cases - 1;
            let mut radii = self.pages.look_up(simd, bin_of(simd, similarities.cases[case], &prepared.problem.bins));
            if leaves_any_out {
                for half in 0..2 {
                    radii[half] =
                        left_out[half].simd_eq(case as u32).select(u32x16::splat(simd, LEFT_OUT), radii[half]);
                }
            }
            if sides[0] {
                lower.add::<false>(simd, radii, flipped[case]);
            }
            if sides[1] {
                upper.add::<true>(simd, radii, labels[case]);
            }
        }
        self.ends[block] = [lower, upper];
    }

    #[inline(always)]
    fn squares(&self, similarities: &Chunk<S>, block: usize, chunk: usize) -> u128 {
        let (simd, prepared) = (self.simd, self.prepared);
        let queries = load_halves(simd, &prepared.labels[block]);
        let real =
            load_halves(simd, &std::array::from_fn(|lane| if lane < prepared.real(block) { u32::MAX } else { 0 }));
        let zero = u64x8::splat(simd, 0);
        let (mut low, mut high) = (zero, zero);
        // A square is below 2⁶⁰, so sixteen of them fit a word.
        for (cases, labels) in
            similarities.cases[..prepared.real(chunk)].chunks(8).zip(prepared.labels[chunk].chunks(8))
        {
            let mut sums = [zero; 2];
            for (&similarities, &label) in cases.iter().zip(labels) {
                let radii = self.pages.look_up(simd, bin_of(simd, similarities, &prepared.problem.bins));
                for half in 0..2 {
                    let slack = (radii[half] - (queries[half] - label).cast_signed().unsigned_abs()) & real[half];
                    let [even, odd] = even_and_odd_products(slack, slack);
                    sums[half] += even + odd;
                }
            }
            for sum in sums {
                (low, high) = (low + (sum & u64::from(u32::MAX)), high + (sum >> 32));
            }
        }
        u128::from(low.reduce_sum()) + (u128::from(high.reduce_sum()) << 32)
    }
}
