//! Every SIMD level against the reference, on seeded awkward problems.

use std::sync::Arc;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::Progress;
use crate::cases::Labels;
use crate::measure::FixedMeasure;
use crate::score::cpu::SimdLevel;
use crate::score::samples::{Recipe, varied_measures};
use crate::score::{Bins, CpuScorer, ErrorFunction, Problem, ReferenceScorer, Scorer, Summary, Wanted};

/// A problem with ties, duplicates, gaps and odd sizes in seeded doses, and measures of every kind for it.
fn awkward(seed: u64, cases: std::ops::Range<usize>) -> (Arc<Problem>, Vec<FixedMeasure>) {
    let random = &mut rand_pcg::Pcg64Mcg::seed_from_u64(seed);
    let numeric = random.random_range(0..5);
    let recipe = Recipe {
        cases: random.random_range(cases),
        numeric,
        symbolic: random.random_range(usize::from(numeric == 0)..3),
        numbers: *[2, 7, 1_000_000].choose(random).unwrap(),
        symbols: *[2, 6, 2000].choose(random).unwrap(),
        label_span: *[1, 3, 20, 70_000, (1 << 30) - 3].choose(random).unwrap(),
        missing: *[0.0, 0.0, 0.2].choose(random).unwrap(),
    };
    let bins = match seed % 8 {
        0 => Bins::with_edges(&[0.3, 0.5, 0.55, 0.8, 0.99]),
        1 => Bins::equal(random.random_range(1..=256)),
        other => Bins::equal([1, 2, 15, 15, 65, 256][other as usize - 2]),
    };
    let (table, labels) = recipe.cases(seed);
    let problem = Problem::new(&table, Labels::new("y", &labels).unwrap(), bins.unwrap(), None);
    let measures = problem.quantise(&varied_measures(&table, 5, seed)).unwrap();
    (Arc::new(problem), measures)
}

fn summaries(mut scorer: impl Scorer, measures: &[FixedMeasure], wanted: Wanted) -> Vec<Summary> {
    scorer.summarise(measures, wanted, &Progress::default()).unwrap()
}

fn assert_levels_equal_reference(seed: u64, cases: std::ops::Range<usize>, wanted: Wanted) {
    let (problem, measures) = awkward(seed, cases);
    let expected = summaries(ReferenceScorer::new(problem.clone()), &measures, wanted);
    for level in SimdLevel::available() {
        let found = summaries(CpuScorer::new(problem.clone()).at(level), &measures, wanted);
        assert_eq!(found, expected, "seed {seed}, {}, {wanted:?}", level.name());
    }
}

#[test]
fn every_level_equals_the_reference_on_all_errors() {
    (0..40).for_each(|seed| assert_levels_equal_reference(seed, 2..12, Wanted::all()));
    (40..80).for_each(|seed| assert_levels_equal_reference(seed, 28..72, Wanted::all()));
}

#[test]
fn every_level_equals_the_reference_on_each_error_alone() {
    for (index, error) in ErrorFunction::CCBI.into_iter().chain([ErrorFunction::WeightedLoo]).enumerate() {
        let cases = if matches!(error, ErrorFunction::Pci | ErrorFunction::PciLoo) { 66..104 } else { 100..200 };
        (0..9).for_each(|seed| {
            assert_levels_equal_reference(100 * index as u64 + seed, cases.clone(), Wanted::of(&[error]))
        });
    }
}

/// Past 256 levels an attribute is computed for each case, and past 480 cases the byte counters are emptied.
#[test]
fn every_level_equals_the_reference_with_many_levels() {
    let quadratic =
        Wanted::of(&[ErrorFunction::B2p, ErrorFunction::Ss2p, ErrorFunction::Width, ErrorFunction::WeightedLoo]);
    (0..8).for_each(|seed| assert_levels_equal_reference(seed, 300..400, quadratic));
    assert_levels_equal_reference(4, 520..521, Wanted::of(&[ErrorFunction::Pii]));
}

#[test]
fn threads_that_share_a_measure_find_the_same() {
    for seed in [3, 4] {
        let (problem, measures) = awkward(seed, 2050..2100);
        let [alone, shared] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| summaries(CpuScorer::new(problem.clone()), &measures[..2], Wanted::all()))
        });
        assert_eq!(alone, shared);
    }
}

#[test]
fn the_reference_refuses_what_would_take_hours() {
    let (problem, measures) = awkward(1, 3000..3001);
    let error = ReferenceScorer::new(problem).summarise(&measures, Wanted::all(), &Progress::default()).unwrap_err();
    assert!(error.to_string().contains("--backend cpu"), "{error}");
}
