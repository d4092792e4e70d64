//! Every SIMD level against the reference, on seeded awkward problems.

use super::pci::covered_sums;
use crate::Progress;
use crate::measure::FixedMeasure;
use crate::score::cpu::SimdLevel;
use crate::score::ranks::Ranks;
use crate::score::tests::Awkward;
use crate::score::{CpuScorer, ErrorFunction, ReferenceScorer, Scorer, Summary, Wanted};

fn summaries(mut scorer: impl Scorer, measures: &[FixedMeasure], wanted: Wanted) -> Vec<Summary> {
    scorer.summarise(measures, wanted, &Progress::default()).unwrap()
}

fn assert_levels_equal_reference(seed: u64, cases: std::ops::Range<usize>, wanted: Wanted) {
    let Awkward { problem, measures, .. } = Awkward::new(seed, cases);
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
fn every_level_equals_the_reference_under_a_solution_similarity() {
    for seed in 0..64 {
        let count = [2, 3, 7, 20, 256][seed as usize % 5];
        let alone = Wanted::of(&[ErrorFunction::CCBI[seed as usize % 7]]);
        // Past 224 cases there is a second window.
        let (cases, wanted) = match seed / 8 {
            0..2 => (2..12, Wanted::all()),
            2..5 => (28..72, Wanted::all()),
            5..7 => (28..72, alone),
            _ => (225..260, Wanted::of(&[ErrorFunction::B2p, ErrorFunction::Ss2p, ErrorFunction::Pii])),
        };
        let awkward = Awkward::new(seed, cases).with_solutions(count);
        let Awkward { problem, measures, .. } = &awkward;
        let expected = summaries(ReferenceScorer::new(problem.clone()), measures, wanted);
        for level in SimdLevel::available() {
            let scorer = CpuScorer::new(problem.clone()).at(level);
            awkward.assert_tallies_equal_reference(&scorer);
            assert_eq!(summaries(scorer, measures, wanted), expected, "seed {seed}, {}", level.name());
        }
    }
}

/// With 256 solutions and bins, these tallies are too many to keep.
#[test]
fn tallies_that_are_counted_twice_give_the_same() {
    let Awkward { problem, measures, .. } = Awkward::new(7, 270..271).with_solutions(256);
    let wanted = Wanted::of(&[ErrorFunction::Ss2p, ErrorFunction::Pii, ErrorFunction::Width]);
    let progress = Progress::default();
    let found = CpuScorer::new(problem.clone()).summarise(&measures[..1], wanted, &progress).unwrap();
    assert_eq!((problem.tally_size(), progress.done()), (1 << 16, problem.pairs()));
    assert_eq!(found, summaries(ReferenceScorer::new(problem), &measures[..1], wanted));
}

#[test]
fn threads_that_share_a_measure_find_the_same() {
    for seed in [3, 4] {
        let Awkward { problem, measures, .. } = Awkward::new(seed, 2050..2100);
        let [alone, shared] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| summaries(CpuScorer::new(problem.clone()), &measures[..2], Wanted::all()))
        });
        assert_eq!(alone, shared);
    }
}

#[test]
fn the_reference_refuses_what_would_take_hours() {
    let Awkward { problem, measures, .. } = Awkward::new(1, 3000..3001);
    let error = ReferenceScorer::new(problem).summarise(&measures, Wanted::all(), &Progress::default()).unwrap_err();
    assert!(error.to_string().contains("`backend: cpu`"), "{error}");
}

#[test]
fn counts_pass_64_bits_at_the_limit_of_cases() {
    // Two labels with half of the cases each, and one bin.
    let ranks = Ranks::new([0, 1].map(|label| vec![label; crate::limits::MAX_CASES / 2]).concat());
    let half = ranks.labels.len() as u128 / 2;
    let pii = ranks.pii(4 * half.pow(3), 2 * half.pow(2) as u64);
    assert!(pii > u64::MAX.into());
    assert_eq!(pii, 2 * half * half * (half - 1));
    let covered = vec![[0, 2]; ranks.labels.len()];
    assert_eq!(covered_sums(&[&covered], &ranks), [2 * half * (2 * half * (half - 1) + half * half)]);
}
