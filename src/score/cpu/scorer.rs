//! Deals measures and queries out to the threads, and puts their results together.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use rayon::prelude::*;

use super::index::Index;
use super::nearest::nearest;
use super::passes::{Covers, SecondPass, Share, needs_second_pass};
use super::pci::{self, Covered};
use super::prepared::Prepared;
use super::simd::{LANES, SimdLevel, dispatch};
use super::similarity::GROUP;
use super::solutions::summarise_tallies;
use super::{histogram, profile};
use crate::measure::{FixedMeasure, Probe};
use crate::output::counted;
use crate::score::ErrorFunction::{Pci, PciLoo, Pii, WeightedLoo};
use crate::score::{Neighbour, Probes, Problem, Reach, Scorer, Summary, Wanted};
use crate::{Progress, Result};

/// The credible sets that wait, at 8 bytes each, for one sweep over the prefix sums.
const MAX_WAITING_SETS: usize = 1 << 24;
/// From this many cases, a measure takes long enough that threads should share it rather than wait for it.
const SHARED_FROM: usize = 2048;

/// The instruction set and threads that the CPU backend uses, such as "AVX2, 8 threads".
pub fn description() -> String {
    let threads = rayon::current_num_threads();
    let level = SimdLevel::chosen().map_or("no such SIMD level", |level| level.name());
    format!("{level}, {}", counted(threads, "thread"))
}

/// Scores on the processor's vector units, with the threads of rayon's current pool.
#[derive(Debug)]
pub struct CpuScorer {
    pub(super) problem: Arc<Problem>,
    level: SimdLevel,
    /// Made when it is first needed, since a search of the index does without it.
    prepared: OnceLock<Prepared>,
    /// For the measure that was last searched.
    index: Mutex<Option<Arc<Index>>>,
}

/// One measure's result before the prefix sums: the counts of PCI hold what must come off them.
struct Unfinished {
    summary: Summary,
    pci: Vec<Covered>,
    pci_loo: Vec<Covered>,
}

impl CpuScorer {
    /// A scorer at [`SimdLevel::chosen`].
    pub fn new(problem: Arc<Problem>) -> CpuScorer {
        CpuScorer { problem, level: SimdLevel::chosen_or_best(), prepared: OnceLock::new(), index: Mutex::default() }
    }

    /// The same at another level.
    pub fn at(self, level: SimdLevel) -> CpuScorer {
        CpuScorer { level, ..CpuScorer::new(self.problem) }
    }

    pub(super) fn prepared(&self) -> &Prepared {
        self.prepared.get_or_init(|| Prepared::new(Arc::clone(&self.problem), self.level))
    }

    /// The index is built outside the lock: a thread that waits for rayon may take up another search meanwhile.
    fn index(&self, measure: &Arc<FixedMeasure>) -> Arc<Index> {
        let cached = || self.index.lock().expect("no holder panics");
        let known = cached().clone().filter(|index| Arc::ptr_eq(&index.measure, measure));
        known.unwrap_or_else(|| {
            *cached() = None;
            let index = Arc::new(Index::new(&self.problem, Arc::clone(measure)));
            Arc::clone(cached().insert(index))
        })
    }

    /// The result of `each` for every query's number and its similarities to the cases.
    pub fn map_rows<T: Send>(
        &self,
        measure: &FixedMeasure,
        probes: &[Vec<Probe>],
        each: impl Fn(usize, &[u16]) -> T + Sync,
    ) -> Vec<T> {
        self.prepared().map_rows(measure, probes, &Progress::default(), each).expect("nothing can stop it")
    }

    fn score(&self, whole: Share, shares: usize) -> Result<Unfinished> {
        let Share { prepared, measure, wanted, .. } = whole;
        let (ranks, level) = (&prepared.problem.ranks, prepared.level);
        let share = |first: usize| Share { first, stride: shares, ..whole };
        let mut summary = Summary::default();
        let mut second = Vec::new();

        if wanted.profile() {
            // PII counts for each case, not each query, so the lanes must hold the cases.
            let measure = if wanted.has(Pii) && !measure.symmetric {
                Cow::Owned(measure.transposed())
            } else {
                Cow::Borrowed(measure)
            };
            let first = each(
                shares,
                |first| dispatch!(level, simd => Share { measure: &measure, ..share(first) }.first_pass(simd)),
            )?;
            let (extremes, counts): (Vec<_>, Vec<_>) = first.into_iter().unzip();
            let extremes = extremes.into_iter().reduce(profile::Extremes::merged).expect("at least one share");
            (summary.radii, summary.gaps) = (extremes.radii(), extremes.gaps());

            let radii = &summary.radii;
            if wanted.has(Pii) {
                let within = each(shares, |first| {
                    let blocks =
                        share(first).blocks(1).map(|blocks| blocks.start).zip(counts[first].chunks(radii.len()));
                    let labels = |block: usize| &prepared.labels[block][..prepared.real(block)];
                    Ok(blocks
                        .map(|(block, counts)| histogram::within_radius(counts, labels(block), radii, ranks))
                        .map(u128::from)
                        .sum::<u128>())
                })?;
                summary.pii = ranks.pii(within.iter().sum(), extremes.at_radius());
            }
            if needs_second_pass(wanted) {
                second = each(shares, |first| dispatch!(level, simd => share(first).second_pass(simd, radii)))?;
            }
        }
        if wanted.has(WeightedLoo) {
            summary.weighted_loo = each(shares, |first| dispatch!(level, simd => share(first).weighted_pass(simd)))?
                .into_iter()
                .map(u128::from)
                .sum();
        }

        summary.ss2p = second.iter().map(|share| share.ss2p).sum();
        summary.width = second.iter().map(|share| u128::from(share.width)).sum();
        let gather = |of: fn(&SecondPass) -> &Covers| {
            let mut groups: Vec<_> = second.iter().map(|share| of(share).covered.chunks(GROUP * LANES)).collect();
            let in_order = (0..groups.len()).cycle().map_while(|share| groups[share].next());
            (second.iter().map(|share| of(share).excess).sum(), in_order.collect::<Vec<_>>().concat())
        };
        let (pci, pci_loo);
        (summary.pci, pci) = gather(|share| &share.pci);
        (summary.pci_loo, pci_loo) = gather(|share| &share.pci_loo);
        Ok(Unfinished { summary, pci, pci_loo })
    }

    fn finish(&self, batch: Vec<Unfinished>, wanted: Wanted) -> impl Iterator<Item = Summary> {
        let lists = batch.iter().flat_map(|measure| [&measure.pci[..], &measure.pci_loo[..]]);
        let lists: Vec<&[Covered]> = lists.filter(|list| !list.is_empty()).collect();
        let sums = if lists.is_empty() { Vec::new() } else { pci::covered_sums(&lists, &self.problem.ranks) };
        let mut sums = sums.into_iter();
        batch.into_iter().map(move |Unfinished { mut summary, .. }| {
            for (error, count) in [(Pci, &mut summary.pci), (PciLoo, &mut summary.pci_loo)] {
                if wanted.has(error) {
                    *count = sums.next().expect("one for each list") - *count;
                }
            }
            summary
        })
    }
}

/// The results of some shares, in parallel if there is more than one.
fn each<T: Send>(shares: usize, work: impl Fn(usize) -> Result<T> + Sync + Send) -> Result<Vec<T>> {
    if shares == 1 { Ok(vec![work(0)?]) } else { (0..shares).into_par_iter().with_max_len(1).map(work).collect() }
}

impl Scorer for CpuScorer {
    fn summarise(&mut self, measures: &[FixedMeasure], wanted: Wanted, progress: &Progress) -> Result<Vec<Summary>> {
        let (prepared, threads) = (self.prepared(), rayon::current_num_threads());
        if self.problem.grid.solutions().is_some() {
            let of_measure = |measure: &FixedMeasure| {
                let count = |band| Ok(prepared.tallies_of_cases(measure, band));
                summarise_tallies(&self.problem, self.level, wanted, progress, count)
            };
            return measures.par_iter().with_max_len(1).map(of_measure).collect();
        }
        let size = prepared.problem.size();
        let lists = (usize::from(wanted.has(Pci)) + usize::from(wanted.has(PciLoo))).max(1);
        let batches = (measures.len() * size * lists).div_ceil(MAX_WAITING_SETS).max(1);
        let mut summaries = Vec::with_capacity(measures.len());
        for batch in measures.chunks(measures.len().div_ceil(batches).max(1)) {
            // Each share finds the radii anew, so a measure is only split if there are too few to go round.
            let shares = if size >= SHARED_FROM && threads > 1 { (8 * threads).div_ceil(batch.len()) } else { 1 };
            let shares = shares.min(prepared.labels.len().div_ceil(2 * GROUP));
            let scored = batch.par_iter().with_max_len(1).map(|measure| {
                let positions = &prepared.layout.positions(measure);
                self.score(Share { prepared, measure, positions, wanted, progress, first: 0, stride: 1 }, shares)
            });
            summaries.extend(self.finish(scored.collect::<Result<_>>()?, wanted));
        }
        Ok(summaries)
    }

    fn similarities(&mut self, measure: &FixedMeasure, rows: Range<usize>, out: &mut [u16]) -> Result<()> {
        let probes = measure.probes_of(&self.problem.cases, rows);
        self.prepared()
            .for_each_row(measure, &probes, out, &Progress::default(), |_, row, out| out.copy_from_slice(row))
    }

    fn nearest(
        &self,
        measure: &Arc<FixedMeasure>,
        queries: &Probes,
        reach: Reach,
        progress: &Progress,
    ) -> Result<Vec<Vec<Neighbour>>> {
        if let (Reach::Count(count), true) = (reach, Index::suits(measure)) {
            return nearest(&self.index(measure), self.level, queries, count, progress);
        }
        let of_row = |query: usize, row: &[u16]| queries.nearest(query, row, &self.problem, reach);
        self.prepared().map_rows(measure, &queries.columns, progress, of_row)
    }

    fn tallies(&self, measure: &FixedMeasure, queries: &Probes, progress: &Progress) -> Result<Vec<Vec<u32>>> {
        self.prepared().tallies(measure, queries, progress)
    }

    fn credible_sets(
        &self,
        measure: &Arc<FixedMeasure>,
        radii: &[u32],
        queries: &Probes,
        progress: &Progress,
    ) -> Result<Vec<[i64; 2]>> {
        self.prepared().credible_sets(measure, radii, queries, progress)
    }
}
