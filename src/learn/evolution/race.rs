//! Most offspring do not survive, and a *heat* on a few of the cases shows which. Only the finalists are scored on all.

use std::sync::Arc;

use crate::measure::FixedMeasure;
use crate::score::{Backend, ErrorFunction, Probes, Problem, Scorer, Wanted, least};
use crate::{Progress, Result};

/// With fewer cases or offspring, a heat saves too little.
const LEAST_CASES: usize = 1500;
const LEAST_OFFSPRING: usize = 16;
/// A heat has one in so many of the cases.
const CASES_PER_RUNNER: usize = 4;
const OFFSPRING_PER_FINALIST: usize = 6;

/// Whether a generation of this size has a heat.
pub fn is_raced(error: ErrorFunction, cases: usize, offspring: usize) -> bool {
    matches!(error, ErrorFunction::Pci | ErrorFunction::PciLoo) && cases >= LEAST_CASES && offspring >= LEAST_OFFSPRING
}

/// The pair evaluations of a generation that has a heat.
pub fn raced_pairs(cases: usize, offspring: usize) -> u64 {
    let pairs = |cases: usize, measures: usize| (cases as u64).pow(2).saturating_mul(measures as u64);
    pairs(cases / CASES_PER_RUNNER, offspring).saturating_add(pairs(cases, offspring.div_ceil(OFFSPRING_PER_FINALIST)))
}

/// The cases of a heat. They follow from the leader's integers alone, so every backend races alike, and so does a
/// search that was resumed.
pub struct Heat {
    /// The best measure so far.
    pub leader: Arc<FixedMeasure>,
    problem: Arc<Problem>,
    scorer: Box<dyn Scorer>,
}

impl Heat {
    /// Half of the cases are spread over the labels. The others are those that set the leader's radii, or nearly do: a
    /// radius is a maximum, so a plain sample would miss most changes to it.
    pub fn new(
        leader: Arc<FixedMeasure>,
        whole: &Problem,
        scorer: &mut dyn Scorer,
        backend: &Backend,
        offspring: usize,
        progress: &Progress,
    ) -> Result<Heat> {
        let size = whole.size() / CASES_PER_RUNNER;
        let mut slacks = slacks(&leader, whole, scorer, progress)?;
        for place in 0..size / 2 {
            slacks[place * (whole.size() - 1) / (size / 2 - 1)] = i64::MIN;
        }
        let mut kept: Vec<usize> = least(slacks.into_iter().zip(0..), size).into_iter().map(|(_, case)| case).collect();
        kept.sort_unstable();
        let problem = Arc::new(whole.select(&kept));
        let scorer = backend.scorer(Arc::clone(&problem), Wanted::of(&[ErrorFunction::PciLoo]), offspring)?;
        Ok(Heat { leader, problem, scorer })
    }

    /// The places of the measures that do best. Of those with the same error, which are nearly always alike, one goes on.
    pub fn finalists(
        &mut self,
        measures: &[FixedMeasure],
        error: ErrorFunction,
        progress: &Progress,
    ) -> Result<Vec<usize>> {
        let summaries = self.scorer.summarise(measures, Wanted::of(&[error]), progress)?;
        let mut ranked: Vec<_> = summaries.iter().map(|summary| summary.error(error, &self.problem)).zip(0..).collect();
        ranked.sort_by(|a, b| a.partial_cmp(b).expect("errors are finite"));
        ranked.dedup_by_key(|(error, _)| *error);
        ranked.truncate(measures.len().div_ceil(OFFSPRING_PER_FINALIST));
        Ok(ranked.into_iter().map(|(_, place)| place).collect())
    }
}

/// How far each case's label would lie inside its credible set, if a small change moved any pair up by one bin.
fn slacks(
    leader: &Arc<FixedMeasure>,
    whole: &Problem,
    scorer: &mut dyn Scorer,
    progress: &Progress,
) -> Result<Vec<i64>> {
    progress.expect(2 * whole.pairs());
    let radii =
        scorer.summarise(std::slice::from_ref(leader), Wanted::of(&[ErrorFunction::Str]), progress)?.remove(0).radii;
    let moved_up = |bin: usize| radii[bin..].iter().take(2).flatten().copied().min().unwrap_or(whole.ranks.span());
    let radii: Vec<u32> = (0..radii.len()).map(moved_up).collect();
    let sets = scorer.credible_sets(leader, &radii, &Probes::of_cases(whole, leader, 0..whole.size()), progress)?;
    let labels = whole.ranks.labels.iter().map(|&label| i64::from(label));
    Ok(labels.zip(sets).map(|(label, [lower, upper])| (label - lower).min(upper - label)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;
    use crate::learn::{Breeding, Evolution, Population, Search};
    use crate::score::samples::Recipe;
    use crate::score::{BackendChoice, Bins, CpuScorer};

    #[test]
    fn a_raced_search_counts_only_its_real_pairs_and_resumes_to_the_same_survivors() {
        let (table, labels) = Recipe::continuous(LEAST_CASES, 2).cases(1);
        let table = Arc::new(table);
        let breeding =
            Breeding { error: ErrorFunction::PciLoo, offspring: 16, mutation: 1.0, weights_only: false, seed: 1 };
        let evolution =
            Evolution { breeding, init: None, sample: None, bins: Bins::default(), levels: 32, generations: 6 };
        let search = || Search::new(Arc::clone(&table), &labels, &evolution, &[]).unwrap();
        let backend = Backend::new(BackendChoice::Cpu, None);

        let mut unbroken = search();
        let mut parents = unbroken.advance(&Population::default(), 0, &backend, 0, &Progress::default()).unwrap();
        let first = parents.least_error();
        for generation in 1..6 {
            let progress = Progress::default();
            let survivors = unbroken.advance(&parents, generation, &backend, 0, &progress).unwrap();
            assert_eq!(survivors, search().advance(&parents, generation, &backend, 0, &Progress::default()).unwrap());
            // A new leader takes two more passes over all the pairs.
            let expected = [3, 5].map(|passes| 16 * 375 * 375 + passes * 1500 * 1500);
            assert!(expected.iter().any(|&pairs| progress.done().abs_diff(pairs) < 100));
            unbroken.verify(&survivors, generation, &progress).unwrap();
            parents = survivors;
        }
        assert!(parents.least_error() < first);

        let stopped = Progress::default();
        stopped.stop();
        let fresh = search();
        let leader = Arc::new(parents.best(&fresh.space).quantise(&fresh.problem(0).cases).unwrap());
        let scorer = &mut CpuScorer::new(fresh.problem(0));
        assert!(matches!(Heat::new(leader, &fresh.problem(0), scorer, &backend, 16, &stopped), Err(Error::Stopped)));
    }
}
