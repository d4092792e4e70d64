//! The second pass: each query's credible set, and the squares of SS2P.

use fearless_simd::{prelude::*, u32x16, u64x8};

use super::Prepared;
use super::simd::{Halves, LANES, RadiusPages, even_and_odd_products, load_halves, store_halves};
use super::similarity::{Block, Chunk};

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

/// One end of the credible sets. Both ends are a least label plus radius: the lower on labels turned upside down.
struct End<S: Simd> {
    least: Halves<S>,
    ties: Halves<S>,
}

impl<S: Simd> End<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        End { least: [u32x16::splat(simd, u32::MAX); 2], ties: [u32x16::splat(simd, 0); 2] }
    }

    /// Whether a case with this label and radius could still matter to any lane.
    #[inline(always)]
    fn is_open_to(&self, reach: u32) -> bool {
        self.least[0].max(self.least[1]).simd_ge(reach).any_true()
    }

    #[inline(always)]
    fn add<const UPPER: bool>(&mut self, simd: S, radii: &[Halves<S>], labels: &[u32; LANES], count_ties: bool) {
        let mut least = [u32x16::splat(simd, u32::MAX); 2];
        for (radii, &label) in radii.iter().zip(labels) {
            least = [least[0].min(radii[0] + label), least[1].min(radii[1] + label)];
        }
        for half in 0..2 {
            if count_ties && least[half].simd_le(self.least[half]).any_true() {
                let least = least[half].min(self.least[half]);
                let mut ties = least.simd_eq(self.least[half]).select(self.ties[half], u32x16::splat(simd, 0));
                for (radii, &label) in radii.iter().zip(labels) {
                    let attains = (radii[half] + label).simd_eq(least);
                    ties = (if UPPER { attains & radii[half].simd_ne(0) } else { attains }).select(ties + 1, ties);
                }
                self.ties[half] = ties;
            }
            self.least[half] = self.least[half].min(least[half]);
        }
    }
}

/// What to find for a block.
#[derive(Clone, Copy)]
pub struct Task {
    /// The block of cases that the queries are, if they are cases: each is then left out of its own set.
    pub own_block: Option<usize>,
    pub bounds: bool,
    pub ties: bool,
    /// Sum the squares for the chunks from this one on; chunks other than the block's own count so many times.
    pub squares: Option<(usize, u32)>,
}

/// The second pass for one measure.
pub struct Sweep<'a, S: Simd> {
    simd: S,
    prepared: &'a Prepared,
    pages: RadiusPages<S>,
    /// No pair has a smaller radius.
    least_radius: u32,
    pub chunk: Chunk<S>,
    radii: [Halves<S>; LANES],
}

impl<'a, S: Simd> Sweep<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, prepared: &'a Prepared, radii: &[u32], least_radius: u32) -> Self {
        let pages = RadiusPages::new(simd, radii);
        Sweep {
            simd,
            prepared,
            pages,
            least_radius,
            chunk: Chunk::new(simd),
            radii: [[u32x16::splat(simd, 0); 2]; LANES],
        }
    }

    /// The credible sets of a block's queries, and their sum of squares.
    #[inline(never)]
    pub fn run(&mut self, block: &Block<S>, task: Task) -> ([Bounds; LANES], u128) {
        self.simd.vectorize(
            #[inline(always)]
            || self.sweep(block, task),
        )
    }

    /// Works inwards from the lowest and the highest labels. A case cannot lower an upper end that lies below its
    /// label plus the least radius, so the chunks in the middle are often never compared.
    #[inline(always)]
    fn sweep(&mut self, block: &Block<S>, task: Task) -> ([Bounds; LANES], u128) {
        let (simd, prepared) = (self.simd, self.prepared);
        let (mut lower, mut upper, mut squares) = (End::new(simd), End::new(simd), 0);
        let mut left = 0..prepared.labels.len();
        while !left.is_empty() {
            let upper_open = task.bounds && upper.is_open_to(prepared.labels[left.start][0] + self.least_radius);
            let lower_open =
                task.bounds && lower.is_open_to(prepared.flipped[left.end - 1][LANES - 1] + self.least_radius);
            let from_below = upper_open && (!lower_open || left.len() % 2 == 0);
            let chunk = if from_below { left.next() } else { left.next_back() }.expect("not empty");
            let times = match task.squares {
                Some((first, times)) if chunk >= first => {
                    if Some(chunk) == task.own_block {
                        1
                    } else {
                        times
                    }
                }
                _ if upper_open || lower_open => 0,
                _ => break,
            };
            let real = self.look_up(block, chunk);
            if let Some(own) = task.own_block {
                if times > 0 {
                    squares += u128::from(times) * self.squares(own, chunk);
                }
                if own == chunk {
                    (0..LANES).for_each(|case| self.radii[case][case / 16][case % 16] = LEFT_OUT);
                }
            }
            if upper_open && upper.is_open_to(prepared.labels[chunk][0] + self.least_radius) {
                upper.add::<true>(simd, &self.radii[..real], &prepared.labels[chunk], task.ties);
            }
            if lower_open && lower.is_open_to(prepared.flipped[chunk][LANES - 1] + self.least_radius) {
                lower.add::<false>(simd, &self.radii[..real], &prepared.flipped[chunk], task.ties);
            }
        }
        let span = i64::from(prepared.problem.ranks.span());
        let [flipped, lower_ties, upper, upper_ties] =
            [lower.least, lower.ties, upper.least, upper.ties].map(store_halves);
        let bounds = |lane: usize| Bounds {
            lower: span - i64::from(flipped[lane]),
            upper: upper[lane].into(),
            lower_ties: lower_ties[lane],
            upper_ties: upper_ties[lane],
        };
        (std::array::from_fn(bounds), squares)
    }

    /// Finds the radii of a chunk's pairs, and returns how many of its cases are not padding.
    #[inline(always)]
    fn look_up(&mut self, block: &Block<S>, chunk: usize) -> usize {
        let bins = &self.prepared.problem.bins;
        block.compare(chunk, &mut self.chunk);
        let present = self.pages.worth_narrowing().then(|| self.chunk.bins(bins));
        self.pages.look_up(self.simd, &self.chunk.cases, bins, present, &mut self.radii);
        self.prepared.real(chunk)
    }

    #[inline(always)]
    fn squares(&self, block: usize, chunk: usize) -> u128 {
        let (simd, prepared) = (self.simd, self.prepared);
        let queries = load_halves(simd, &prepared.labels[block]);
        let real =
            load_halves(simd, &std::array::from_fn(|lane| if lane < prepared.real(block) { u32::MAX } else { 0 }));
        let zero = u64x8::splat(simd, 0);
        let (mut low, mut high) = (zero, zero);
        // A square is below 2⁶⁰, so sixteen of them fit a word.
        for (radii, labels) in self.radii[..prepared.real(chunk)].chunks(8).zip(prepared.labels[chunk].chunks(8)) {
            for half in 0..2 {
                let mut sum = zero;
                for (radii, &label) in radii.iter().zip(labels) {
                    let distance = (queries[half] - label).cast_signed().unsigned_abs();
                    let slack = (radii[half] - distance) & real[half];
                    let [even, odd] = even_and_odd_products(slack, slack);
                    sum += even + odd;
                }
                (low, high) = (low + (sum & u64::from(u32::MAX)), high + (sum >> 32));
            }
        }
        u128::from(low.reduce_sum()) + (u128::from(high.reduce_sum()) << 32)
    }
}
