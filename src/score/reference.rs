//! The definitions, one loop for each sum. Slow, and the standard for the other backends.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::ErrorFunction::{B2p, Pci, PciLoo, Pii, Ss2p, WeightedLoo, Width};
use super::weights::{coarse_labels, weight};
use super::{Neighbour, Probes, Problem, Reach, Scorer, Summary, Wanted};
use crate::error::refuse;
use crate::measure::FixedMeasure;
use crate::{Progress, Result};

/// About a quarter of an hour of one core.
const MAX_STEPS: f64 = 2e12;

/// Scores by the literal definitions: O(M⁴) for `pci`.
pub struct ReferenceScorer {
    problem: Arc<Problem>,
}

impl ReferenceScorer {
    /// A scorer for these cases.
    pub fn new(problem: Arc<Problem>) -> ReferenceScorer {
        ReferenceScorer { problem }
    }

    /// Refuses a job that would take hours.
    pub fn check_size(problem: &Problem, wanted: Wanted, measures: usize) -> Result<()> {
        let cases = problem.size() as f64;
        let per_pair = 50.0 * problem.cases.columns.len() as f64
            + if wanted.has(Pii) { cases } else { 0.0 }
            + if wanted.any(&[Pci, PciLoo]) { cases * cases } else { 0.0 };
        if cases * cases * per_pair * measures as f64 > MAX_STEPS {
            refuse!(
                "the reference backend follows the definitions literally, and {measures} evaluation(s) on {cases} \
                 cases could take it hours";
                "use fewer cases, or " [backend = "cpu"] ", which gives the same result"
            );
        }
        Ok(())
    }

    /// The result of `each` for every query's number and its similarities to the cases.
    fn map_rows<T: Send>(
        &self,
        measure: &FixedMeasure,
        queries: &Probes,
        progress: &Progress,
        each: impl Fn(usize, &[u16]) -> T + Sync,
    ) -> Result<Vec<T>> {
        let of_query = |query: usize| {
            let probe = |attribute: usize| queries.columns[attribute][query];
            let row =
                (0..self.problem.size()).map(|case| measure.similarity_to(&self.problem.cases, probe, case) as u16);
            progress.advance(self.problem.size() as u64)?;
            Ok(each(query, &row.collect::<Vec<_>>()))
        };
        (0..queries.len()).into_par_iter().map(of_query).collect()
    }
}

impl Scorer for ReferenceScorer {
    fn summarise(&mut self, measures: &[FixedMeasure], wanted: Wanted, progress: &Progress) -> Result<Vec<Summary>> {
        Self::check_size(&self.problem, wanted, measures.len())?;
        measures.par_iter().map(|measure| summarise(&self.problem, measure, wanted, progress)).collect()
    }

    fn similarities(&mut self, measure: &FixedMeasure, rows: Range<usize>, out: &mut [u16]) -> Result<()> {
        let pairs = rows.flat_map(|x| (0..self.problem.size()).map(move |y| (x, y)));
        out.iter_mut().zip(pairs).for_each(|(out, (x, y))| *out = measure.similarity(&self.problem.cases, x, y) as u16);
        Ok(())
    }

    fn nearest(
        &self,
        measure: &Arc<FixedMeasure>,
        queries: &Probes,
        reach: Reach,
        progress: &Progress,
    ) -> Result<Vec<Vec<Neighbour>>> {
        self.map_rows(measure, queries, progress, |query, row| queries.nearest(query, row, &self.problem, reach))
    }

    fn credible_sets(
        &self,
        measure: &Arc<FixedMeasure>,
        radii: &[u32],
        queries: &Probes,
        progress: &Progress,
    ) -> Result<Vec<[i64; 2]>> {
        self.map_rows(measure, queries, progress, |query, row| queries.credible_set(query, row, &self.problem, radii))
    }

    fn tallies(&self, measure: &FixedMeasure, queries: &Probes, progress: &Progress) -> Result<Vec<Vec<u32>>> {
        let Problem { ranks, bins, .. } = &*self.problem;
        self.map_rows(measure, queries, progress, |_, row| {
            let mut counts = vec![0; self.problem.tally_size()];
            for (&similarity, &solution) in row.iter().zip(&ranks.labels) {
                counts[solution as usize * bins.count() + bins.of(similarity.into())] += 1;
            }
            counts
        })
    }
}

fn summarise(problem: &Problem, measure: &FixedMeasure, wanted: Wanted, progress: &Progress) -> Result<Summary> {
    let labels = &problem.ranks.labels;
    let cases = || 0..labels.len();
    let has_solutions = problem.grid.solutions().is_some();
    let first_cases = || (0..problem.ranks.distinct.len()).map(|distinct| problem.ranks.cases_of(distinct).start);
    let distance = |x: usize, y: usize| problem.distance(x, y);
    let similarity = |x: usize, y: usize| measure.similarity(&problem.cases, x, y);

    let mut radii = vec![None; problem.bins.count()];
    let mut gaps: Vec<Option<u32>> = radii.clone();
    for x in cases() {
        for y in cases() {
            let bin = problem.bins.of(similarity(x, y));
            radii[bin] = radii[bin].max(Some(distance(x, y)));
            gaps[bin] = Some(gaps[bin].unwrap_or(u32::MAX).min(distance(x, y)));
        }
    }

    let coarse = coarse_labels(labels, problem.ranks.span());
    let mut summary = Summary::default();
    for x in cases() {
        let others = || cases().filter(move |&other| other != x);
        let radius: Vec<u32> = cases().map(|y| radii[problem.bins.of(similarity(x, y))].unwrap_or(0)).collect();
        let radius = &radius;
        // The (y, u) where u lies in the imprecision interval of (x, y).
        let imprecise = || {
            let all = cases().flat_map(|y| others().map(move |u| (y, u)));
            all.filter(|&(y, u)| distance(x, y) <= distance(u, y) && distance(u, y) < radius[y])
        };
        let excluded =
            |u: usize, skipped: [usize; 2]| cases().any(|z| !skipped.contains(&z) && distance(u, z) > radius[z]);

        if wanted.has(Ss2p) {
            let slack = |y: usize| problem.length(radius[y]) - problem.length(distance(x, y));
            summary.ss2p += cases().map(|y| u128::from(slack(y)).pow(2)).sum::<u128>();
        }
        if wanted.has(Pii) {
            summary.pii += imprecise().count() as u128;
        }
        if wanted.has(Pci) {
            summary.pci += imprecise().filter(|&(y, u)| !excluded(u, [y, y])).count() as u128;
        }
        if wanted.has(PciLoo) {
            summary.pci_loo += imprecise().filter(|&(y, u)| y != x && !excluded(u, [x, y])).count() as u128;
        }
        if wanted.has(Width) && has_solutions {
            summary.width += first_cases().filter(|&u| !excluded(u, [x, x])).count() as u128;
        } else if wanted.has(Width) {
            let lower = others().map(|z| i64::from(labels[z]) - i64::from(radius[z])).max();
            let upper = others().map(|z| i64::from(labels[z]) + i64::from(radius[z])).min();
            summary.width += upper.zip(lower).map_or(0, |(upper, lower)| (upper - lower) as u128);
        }
        if wanted.has(WeightedLoo) && !has_solutions {
            let best = others().map(|y| similarity(x, y)).max().unwrap_or(0);
            let weight = |y: usize| u64::from(weight(best - similarity(x, y)));
            let mean =
                others().map(|y| weight(y) * u64::from(coarse[y])).sum::<u64>() / others().map(weight).sum::<u64>();
            summary.weighted_loo += u128::from(mean.abs_diff(u64::from(coarse[x])));
        }
        progress.advance(labels.len() as u64)?;
    }
    if wanted.profile() {
        summary.radii = radii;
    }
    if wanted.has(B2p) {
        summary.gaps = gaps;
    }
    Ok(summary)
}
