//! One population on every backend, compared for equality.

use std::sync::Arc;

use serde::Serialize;

use super::usual_space;
use crate::cases::{Labels, Table};
use crate::learn::first_generation;
use crate::measure::{FixedMeasure, Measure};
use crate::message::message;
use crate::score::cpu::SimdLevel;
use crate::score::samples::varied_measures;
use crate::score::{
    Backend, Bins, CpuScorer, ErrorFunction, Probes, Problem, Reach, ReferenceScorer, Scorer, ShortList, Summary,
    Wanted,
};
use crate::{Error, Progress, Result};

/// The most cases on which the reference and the slower SIMD levels take part.
const REFERENCE_CASES: usize = 100;
/// The most cases that are also asked as queries, and the nearest cases that each asks for.
const QUERIES: usize = 100;
const NEAREST: usize = 10;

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

/// Names and values.
type Quantities = Vec<(String, String)>;

fn quantities(summary: &Summary) -> Quantities {
    let Summary { radii, gaps, ss2p, pii, pci, pci_loo, width, weighted_loo } = summary;
    let counts = [("pii", pii), ("pci", pci), ("pci-loo", pci_loo), ("width", width), ("weighted-loo", weighted_loo)];
    let others = [("radii", format!("{radii:?}")), ("gaps", format!("{gaps:?}")), ("ss2p", ss2p.to_string())];
    let all = counts.map(|(name, count)| (name, count.to_string())).into_iter().chain(others);
    all.map(|(name, value)| (name.to_owned(), value)).collect()
}

/// What a backend finds for some of the cases as queries.
fn answers(scorer: &dyn Scorer, problem: &Problem, measure: &FixedMeasure) -> Result<Quantities> {
    let measure = &Arc::new(measure.clone());
    let cases = (0..problem.size()).step_by(problem.size().div_ceil(QUERIES));
    let queries = &Probes::of_cases(problem, measure, cases.clone());
    let bins = problem.bins.count() as u32;
    let radii: Vec<u32> = (0..bins).map(|bin| problem.ranks.span() / bins * (bins - bin)).collect();
    let nearest = scorer.nearest(measure, queries, Reach::Count(NEAREST), &Progress::default())?;
    let sets: Vec<(&str, String)> = if problem.grid.solutions().is_some() {
        let tallies = scorer.tallies(measure, queries, &Progress::default())?;
        tallies.iter().map(|tally| ("tally", format!("{tally:?}"))).collect()
    } else {
        let sets = scorer.credible_sets(measure, &radii, queries, &Progress::default())?;
        sets.iter().map(|set| ("credible set", format!("{set:?}"))).collect()
    };

    let mut found = Vec::new();
    let mut lists = Vec::new();
    for ((query, nearest), (kind, set)) in cases.zip(nearest).zip(sets) {
        let row = problem.rows[query] + 1;
        found.push((format!("the list of case {row}'s nearest"), format!("{nearest:?}")));
        found.push((format!("case {row}'s {kind}"), set));
        let cases: Vec<usize> = nearest.iter().map(|near| near.case as usize).collect();
        lists.push(ShortList {
            query,
            misses: cases.iter().map(|&case| case.wrapping_sub(query) as i16).collect(),
            cases,
        });
    }
    let weighting = |step: usize| (0..measure.locals.len()).map(|attribute| (256 + attribute * step) as u16).collect();
    let errors = scorer.list_errors(problem, measure, &lists, &[0, 100, 3000].map(weighting))?;
    found.push(("the errors on short lists".into(), format!("{errors:?}")));
    Ok(found)
}

/// The measures to compare the backends on.
pub enum Population {
    Given(Vec<Measure>),
    /// So many, half like those of training and half of every other kind.
    Seeded(usize),
}

/// `gpu` is a backend that takes the GPU, if there is one.
pub fn crosscheck(
    table: &Table,
    labels: &Labels,
    bins: &Bins,
    population: Population,
    seed: u64,
    gpu: Option<&Backend>,
    progress: &Progress,
) -> Result<Crosscheck> {
    // Measures that share their levels take other kernels, so they are scored apart.
    let families = match population {
        Population::Given(measures) => vec![measures],
        Population::Seeded(size) => {
            let baselines = [Measure::uniform(table), Measure::euclidean(table)].into_iter();
            let others = baselines.chain(varied_measures(table, size / 2, seed)).take(size / 2).collect();
            vec![first_generation(&usual_space(table, labels), size.div_ceil(2), seed), others]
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
            let results = scorers.iter_mut().map(|(name, scorer)| {
                Ok((name.clone(), scorer.summarise(measures, wanted, progress)?.iter().map(quantities).collect()))
            });
            self.differences.extend(differences(&results.collect::<Result<Vec<_>>>()?, problem.size(), before));
        }
        let answers = scorers.iter().map(|(name, scorer)| {
            let answers = measures.iter().map(|measure| answers(&**scorer, problem, measure));
            Ok((name.clone(), answers.collect::<Result<_>>()?))
        });
        self.differences.extend(differences(&answers.collect::<Result<Vec<_>>>()?, problem.size(), before));
        Ok(scorers.into_iter().map(|(name, _)| name).collect())
    }
}

fn differences(results: &[(String, Vec<Quantities>)], cases: usize, before: usize) -> Vec<Difference> {
    let (standard, expected) = &results[0];
    let mut found = Vec::new();
    for (name, summaries) in &results[1..] {
        for (index, (expected, summary)) in expected.iter().zip(summaries).enumerate() {
            let unequal = expected.iter().cloned().zip(summary.iter().cloned()).filter(|(a, b)| a != b);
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
        let with = |pci| vec![quantities(&Summary::default()), quantities(&Summary { pci, ..Summary::default() })];
        let found = differences(&[("cpu".into(), with(7)), ("same".into(), with(7)), ("gpu".into(), with(8))], 50, 0);
        let values = [("cpu".into(), "7".into()), ("gpu".into(), "8".into())];
        assert_eq!(found, [Difference { cases: 50, measure: 2, quantity: "pci".into(), values }]);
    }
}
