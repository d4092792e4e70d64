//! A measure's summary under a solution similarity, from the tallies that the CPU or a GPU has counted.

use std::ops::Range;

use fearless_simd::Simd;
use rayon::prelude::*;

use super::simd::{LANES, SimdLevel, dispatch};
use super::similarity::GROUP;
use super::tally::Tally;
use super::terms::{Run, Terms};
use crate::cases::Solutions;
use crate::score::ErrorFunction::{B2p, Pci, PciLoo, Pii, Ss2p, Width};
use crate::score::{Problem, Summary, Wanted};
use crate::{Progress, Result};

/// So many counts wait for the profile. If there are more, they are counted again once it is known.
const MAX_KEPT_COUNTS: usize = 1 << 24;
/// A band of cases has about so many counts and pairs at most, which bounds the memory and the wait for a stop.
const BAND_COUNTS: usize = 1 << 22;
const BAND_PAIRS: usize = 1 << 30;

/// Runs of cases that start at whole groups of blocks.
pub fn bands(problem: &Problem) -> impl Iterator<Item = Range<usize>> {
    let size = problem.size();
    let height = (BAND_COUNTS / problem.tally_size()).min(BAND_PAIRS / size).next_multiple_of(GROUP * LANES);
    (0..size).step_by(height).map(move |first| first..size.min(first + height))
}

/// Takes a tally's pairs into the radii and the gaps.
#[inline(always)]
fn add_extremes<S: Simd>(simd: S, summary: &mut Summary, tally: &Tally, problem: &Problem, solutions: &Solutions) {
    let Summary { radii, gaps, .. } = summary;
    for run in Run::all(tally, problem) {
        for (&distance, counts) in solutions.distances_from(run.solution).iter().zip(tally.counts.chunks(radii.len())) {
            for ((radius, gap), counts) in radii.iter_mut().zip(gaps.iter_mut()).zip(counts) {
                let is_new = *radius < Some(distance) || *gap > Some(distance);
                if is_new && run.sum(simd, counts) > 0 {
                    *radius = Some(distance).max(*radius);
                    *gap = Some(gap.unwrap_or(distance).min(distance));
                }
            }
        }
    }
}

/// A tally's `ss2p`, `pii`, `pci`, `pci-loo` and `width`, as far as they are wanted.
#[inline(always)]
fn sums<S: Simd>(simd: S, mut tally: Tally, problem: &Problem, terms: &Terms, wanted: Wanted) -> [u128; 5] {
    let [mut ss2p, mut pii, mut pci, mut pci_loo, mut width] = [0; 5];
    let real = tally.cases.len();
    let total = |counts: &[u64]| counts[..real].iter().copied().map(u128::from).sum();
    if wanted.any(&[Ss2p, Pii]) {
        for run in Run::all(&tally, problem) {
            let (squares, triples) = terms.squares_and_pii(simd, &tally, &run);
            ss2p += squares;
            pii += u128::from(triples);
        }
    }
    if wanted.has(Pci) {
        pci = total(&terms.sets(&tally).pci);
    }
    if wanted.any(&[PciLoo, Width]) {
        terms.leave_out(&mut tally);
        let sets = terms.sets(&tally);
        pci_loo = total(&sets.pci);
        width = sets.sizes(real) as u128;
    }
    [ss2p, pii, pci, pci_loo, width]
}

/// `count` gives the tallies of one of the [`bands`].
pub fn summarise_tallies(
    problem: &Problem,
    level: SimdLevel,
    wanted: Wanted,
    progress: &Progress,
    mut count: impl FnMut(Range<usize>) -> Result<Vec<Tally>>,
) -> Result<Summary> {
    let solutions = problem.grid.solutions().expect("only solutions are tallied");
    let empty = vec![None; problem.bins.count()];
    let mut summary = Summary { radii: empty.clone(), gaps: empty, ..Summary::default() };
    let has_sums = wanted.credible_sets() || wanted.any(&[Ss2p, Pii]);
    let counts_twice = has_sums && problem.size() * problem.tally_size() > MAX_KEPT_COUNTS;
    let pairs = |band: &Range<usize>| band.len() as u64 * problem.size() as u64;
    let second_pairs = |band: &Range<usize>| if counts_twice { pairs(band) / 2 } else { 0 };

    let mut kept = Vec::new();
    for band in bands(problem) {
        let tallies = count(band.clone())?;
        dispatch!(level, simd => for tally in &tallies {
            add_extremes(simd, &mut summary, tally, problem, solutions);
        });
        if has_sums {
            kept.push((!counts_twice).then_some(tallies));
        }
        progress.advance(pairs(&band) - second_pairs(&band))?;
    }

    let terms = Terms::new(problem, solutions, &summary.radii);
    let add = |a: [u128; 5], b: [u128; 5]| std::array::from_fn(|error| a[error] + b[error]);
    let mut totals = [0; 5];
    for (band, kept) in bands(problem).zip(kept) {
        let tallies = kept.map_or_else(|| count(band.clone()), Ok)?;
        let each =
            tallies.into_par_iter().map(|tally| dispatch!(level, simd => sums(simd, tally, problem, &terms, wanted)));
        totals = add(totals, each.reduce(|| [0; 5], add));
        progress.advance(second_pairs(&band))?;
    }

    let Summary { radii, gaps, ss2p, pii, pci, pci_loo, width, .. } = &mut summary;
    let fields = [(Ss2p, ss2p), (Pii, pii), (Pci, pci), (PciLoo, pci_loo), (Width, width)];
    for ((error, field), total) in fields.into_iter().zip(totals) {
        *field = if wanted.has(error) { total } else { 0 };
    }
    if !wanted.has(B2p) {
        gaps.clear();
    }
    if !wanted.profile() {
        radii.clear();
    }
    Ok(summary)
}
