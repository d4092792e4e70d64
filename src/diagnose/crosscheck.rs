//! One population on every backend, compared for equality.

use std::sync::Arc;

use serde::Serialize;

use super::usual_space;
use crate::cases::Cases;
use crate::learn::first_generation;
use crate::measure::{FixedMeasure, Measure};
use crate::message::message;
use crate::score::cpu::SimdLevel;
use crate::score::samples::varied_measures;
use crate::score::{Backend, Bins, CpuScorer, ErrorFunction, Problem, ReferenceScorer, Scorer, Summary, Wanted};
use crate::{Error, Progress, Result};

/// The most cases on which the reference and the slower SIMD levels take part.
const REFERENCE_CASES: usize = 100;

/// What a cross-check compared, and what differed.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Crosscheck {
    /// The comparisons that were made.
    pub comparisons: Vec<Comparison>,
    /// Empty if all is well.
    pub differences: Vec<Difference>,
}

/// Backends that scored the same measures on the same cases.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The number of cases.
    pub cases: usize,
    /// The number of measures.
    pub measures: usize,
    /// The first is the standard for the others.
    pub backends: Vec<String>,
}

/// One integer on which two backends disagree.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    /// The number of cases.
    pub cases: usize,
    /// The measure's place in the population, from 1.
    pub measure: usize,
    /// What differs.
    pub quantity: String,
    /// Each of the two backends, with its value.
    pub values: [(String, String); 2],
}

fn quantities(summary: &Summary) -> Vec<(String, String)> {
    let Summary { radii, gaps, ss2p, pii, pci, pci_loo, width, weighted_loo } = summary;
    let counts = [("pii", pii), ("pci", pci), ("pci-loo", pci_loo), ("width", width), ("weighted-loo", weighted_loo)];
    let others = [("radii", format!("{radii:?}")), ("gaps", format!("{gaps:?}")), ("ss2p", ss2p.to_string())];
    let all = counts.map(|(name, count)| (name, count.to_string())).into_iter().chain(others);
    all.map(|(name, value)| (name.to_owned(), value)).collect()
}

/// The measures to compare the backends on.
pub enum Population {
    Given(Vec<Measure>),
    /// So many, half like those of training and half of every other kind.
    Seeded(usize),
}

/// `gpu` is a backend that takes the GPU, if there is one.
pub fn crosscheck(
    cases: &Cases,
    bins: &Bins,
    population: Population,
    seed: u64,
    gpu: Option<&Backend>,
    progress: &Progress,
) -> Result<Crosscheck> {
    let (labels, table) = (cases.labels()?, &cases.attributes);
    // Measures that share their levels take other kernels, so they are scored apart.
    let families = match population {
        Population::Given(measures) => vec![measures],
        Population::Seeded(size) => {
            let baselines = [Measure::uniform(table), Measure::euclidean(table)].into_iter();
            let others = baselines.chain(varied_measures(table, size / 2, seed)).take(size / 2).collect();
            vec![first_generation(&usual_space(cases)?, size.div_ceil(2), seed), others]
        }
    };
    let mut report = Crosscheck::default();
    let mut before = 0;
    for measures in &families {
        let whole = Arc::new(Problem::new(table, labels.clone(), bins.clone(), Measure::with_common_levels(measures)));
        let fixed = whole.quantise(measures)?;
        let small = Arc::new(whole.sample(whole.size().min(REFERENCE_CASES), |choices| seed as usize % choices));
        let problems = [Some(small), (whole.size() > REFERENCE_CASES).then_some(whole)];
        for (index, problem) in problems.iter().flatten().enumerate() {
            let backends = report.compare(problem, &fixed, before, gpu, progress)?;
            match report.comparisons.get_mut(index) {
                Some(comparison) => comparison.measures += fixed.len(),
                None => report.comparisons.push(Comparison { cases: problem.size(), measures: fixed.len(), backends }),
            }
        }
        before += measures.len();
    }
    Ok(report)
}

impl Crosscheck {
    /// Fails if the backends differ.
    pub fn verdict(&self) -> Result<()> {
        match self.differences.len() {
            0 => Ok(()),
            count => Err(Error::Gpu(message!(
                "the backends differ in {count} values"; "do not use the one that departs from the first"
            ))),
        }
    }

    fn compare(
        &mut self,
        problem: &Arc<Problem>,
        measures: &[FixedMeasure],
        before: usize,
        gpu: Option<&Backend>,
        progress: &Progress,
    ) -> Result<Vec<String>> {
        let small = problem.size() <= REFERENCE_CASES;
        let mut scorers: Vec<(String, Box<dyn Scorer>)> = Vec::new();
        if small {
            scorers.push(("reference".into(), Box::new(ReferenceScorer::new(problem.clone()))));
        }
        for level in SimdLevel::available().into_iter().take(if small { usize::MAX } else { 2 }) {
            scorers.push((format!("cpu ({})", level.name()), Box::new(CpuScorer::new(problem.clone()).at(level))));
        }
        if let Some(gpu) = gpu {
            let hardware = gpu.plan(problem, Wanted::all(), measures.len())?.hardware;
            scorers.push((format!("gpu ({hardware})"), gpu.scorer(problem.clone(), Wanted::all(), measures.len())?));
        }
        // An error that is asked for alone takes shorter paths.
        let asked = [Wanted::all(), Wanted::of(&[ErrorFunction::PciLoo])];
        progress.expect(problem.pairs() * (measures.len() * scorers.len() * asked.len()) as u64);
        for wanted in asked {
            let results = scorers
                .iter_mut()
                .map(|(name, scorer)| Ok((name.clone(), scorer.summarise(measures, wanted, progress)?)));
            self.differences.extend(differences(&results.collect::<Result<Vec<_>>>()?, problem.size(), before));
        }
        Ok(scorers.into_iter().map(|(name, _)| name).collect())
    }
}

fn differences(results: &[(String, Vec<Summary>)], cases: usize, before: usize) -> Vec<Difference> {
    let (standard, expected) = &results[0];
    let mut found = Vec::new();
    for (name, summaries) in &results[1..] {
        for (index, (expected, summary)) in expected.iter().zip(summaries).enumerate() {
            let unequal = quantities(expected).into_iter().zip(quantities(summary)).filter(|(a, b)| a != b);
            found.extend(unequal.map(|((quantity, expected), (_, value))| Difference {
                cases,
                measure: before + index + 1,
                quantity,
                values: [(standard.clone(), expected), (name.clone(), value)],
            }));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_is_reported_with_both_values() {
        let with = |pci| vec![Summary::default(), Summary { pci, ..Summary::default() }];
        let found = differences(&[("cpu".into(), with(7)), ("same".into(), with(7)), ("gpu".into(), with(8))], 50, 0);
        let values = [("cpu".into(), "7".into()), ("gpu".into(), "8".into())];
        assert_eq!(found, [Difference { cases: 50, measure: 2, quantity: "pci".into(), values }]);
    }
}
