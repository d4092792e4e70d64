use std::sync::Arc;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::{Trial, coarse, shared_gpu};
use crate::Progress;
use crate::cases::{Column, Table};
use crate::measure::Measure;
use crate::score::ErrorFunction::{self, Pci, PciLoo, Pii, WeightedLoo};
use crate::score::gpu::kernels::Tuning;
use crate::score::gpu::layout::DeviceLayout;
use crate::score::gpu::stream::Budget;
use crate::score::gpu::tuning::OTHER_SIZES;
use crate::score::samples::Recipe;
use crate::score::tests::Awkward;
use crate::score::{
    Backend, BackendChoice, Bins, CpuScorer, Probes, Reach, ReferenceScorer, Scorer, ShortList, Wanted,
};

#[test]
fn small_cases_of_every_kind_equal_the_reference() {
    let Some(gpu) = shared_gpu() else { return };
    let mut random = Pcg64Mcg::seed_from_u64(1);
    for seed in 0..48 {
        let recipe = Recipe {
            cases: if seed < 8 { 2 + seed as usize } else { random.random_range(10..44) },
            numeric: random.random_range(1..4),
            symbolic: random.random_range(0..3),
            numbers: *[2, 5, 1000].choose(&mut random).unwrap(),
            symbols: *[2, 30].choose(&mut random).unwrap(),
            label_span: *[1, 6, 50, 1_000_000_000].choose(&mut random).unwrap(),
            missing: *[0.0, 0.2, 0.9].choose(&mut random).unwrap(),
        };
        let bins = match seed % 8 {
            0 => Bins::with_edges(&[0.3, 0.5, 0.75, 0.9, 0.99]),
            1 => Bins::equal(1),
            2 => Bins::equal(256),
            3 => Bins::equal(random.random_range(129..256)),
            _ => Bins::equal(random.random_range(2..=16)),
        };
        let trial = Trial::new(recipe, bins.unwrap(), 8, seed);
        let (mut scorer, mut reference) = (trial.scorer(&gpu), ReferenceScorer::new(Arc::clone(&trial.problem)));
        let alone = *ErrorFunction::CCBI.get(seed as usize / 6).unwrap_or(&WeightedLoo);
        for wanted in [Wanted::all(), Wanted::of(&[alone])] {
            let expected = trial.try_on(&mut reference, wanted).unwrap();
            assert_eq!(trial.try_on(&mut scorer, wanted).unwrap(), expected, "seed {seed}, {recipe:?}, {wanted:?}");
        }
    }
}

#[test]
fn every_size_of_workgroup_and_span_gives_the_same_integers() {
    let Some(gpu) = shared_gpu() else { return };
    let recipe = Recipe { symbolic: 1, label_span: 300, missing: 0.05, ..coarse(1061, 2) };
    let trial = Trial::new(recipe, Bins::default(), 6, 2);
    let expected = trial.on_cpu(Wanted::all());
    for (threads, parts) in [(256, 8), (128, 1)].into_iter().chain(OTHER_SIZES) {
        // The least span in each dispatch, and few rows in the first bands.
        let mut scorer = trial.scorer_with(&gpu, Budget(1 << 20));
        scorer.tuning = Some(Tuning { threads, parts, laps: 1, ..gpu.tuning });
        let progress = Progress::default();
        assert_eq!(scorer.summarise(&trial.measures, Wanted::all(), &progress).unwrap(), expected, "{threads} threads");
        assert_eq!(progress.done(), 6 * trial.problem.pairs());
    }
}

#[test]
fn attributes_that_are_not_resident_or_have_no_table_equal_the_cpu() {
    let Some(gpu) = shared_gpu() else { return };
    // Twelve numeric attributes overfill workgroup memory, and the symbolic one has too many values for a table.
    let overfull = Recipe { numbers: 255, symbolic: 1, symbols: 900, missing: 0.05, ..Recipe::continuous(531, 12) };
    let direct = Recipe { missing: 0.05, ..Recipe::continuous(301, 2) };
    for (recipe, overfills) in [(overfull, true), (direct, false)] {
        let trial = Trial::new(recipe, Bins::default(), 8, 3);
        let layout = DeviceLayout::of(&trial.problem, gpu.tuning.workgroup_bytes);
        assert!(layout.tabled < layout.columns.len() && (layout.resident < layout.tabled) == overfills);
        let wanted = Wanted::of(&[PciLoo, Pii]);
        assert_eq!(trial.try_on(&mut trial.scorer(&gpu), wanted).unwrap(), trial.on_cpu(wanted));
    }
}

#[test]
fn a_population_larger_than_a_batch_keeps_its_order() {
    let Some(gpu) = shared_gpu() else { return };
    let trial = Trial::new(coarse(9, 1), Bins::default(), 1100, 4);
    let wanted = Wanted::of(&[Pci, WeightedLoo]);
    let mut scorer = trial.scorer(&gpu);
    assert_eq!(trial.try_on(&mut scorer, wanted).unwrap(), trial.on_cpu(wanted));
    assert_eq!(scorer.summarise(&[], wanted, &Progress::default()).unwrap(), []);
}

#[test]
fn counts_past_32_bits_equal_the_cpu() {
    let Some(gpu) = shared_gpu() else { return };
    let trial = Trial::new(Recipe { label_span: 1_000_000_000, ..coarse(3001, 3) }, Bins::equal(4).unwrap(), 2, 5);
    let expected = trial.on_cpu(Wanted::all());
    assert!(expected.iter().all(|summary| summary.pci_loo.min(summary.pii) > 1 << 32 && summary.ss2p > 1 << 64));
    assert_eq!(trial.try_on(&mut trial.scorer(&gpu), Wanted::all()).unwrap(), expected);
}

#[test]
fn abalone_equals_the_cpu() {
    let Some(gpu) = shared_gpu() else { return };
    let lines = include_str!("../../../../data/abalone.csv").lines().skip(1);
    let rows: Vec<Vec<&str>> = lines.map(|line| line.split(',').collect()).collect();
    let numbers = |column: usize| rows.iter().map(|row| row[column].parse().unwrap()).collect::<Vec<f64>>();
    let mut columns = vec![Column::symbols("sex".to_string(), rows.iter().map(|row| Some(row[0])))];
    // All but the last are rounded to few levels, as training does.
    let rounded = |column: usize| numbers(column).into_iter().map(|number| (number * 50.0).round()).collect();
    columns.extend((1..7).map(|column| Column::numbers(column.to_string(), rounded(column))));
    columns.push(Column::numbers("shell".to_string(), numbers(7)));
    let trial = Trial::on(&Table::new(columns).unwrap(), &numbers(8), Bins::default(), 1, 6);
    assert_eq!(trial.problem.size(), 4177);
    let wanted = Wanted::of(&ErrorFunction::CCBI);
    assert_eq!(trial.try_on(&mut trial.scorer(&gpu), wanted).unwrap(), trial.on_cpu(wanted));
}

#[test]
fn a_long_job_is_tuned_once_and_scored_the_same() {
    let Some(gpu) = super::own_gpu() else { return };
    let (trial, wanted) = (Trial::new(coarse(203, 2), Bins::default(), 1, 7), Wanted::of(&[PciLoo]));
    trial.try_on(&mut trial.scorer(&gpu), wanted).unwrap();
    assert_eq!(gpu.tunings.lock().unwrap().len(), 0);
    let pipelines = gpu.pipelines.lock().unwrap().len();
    for _ in 0..2 {
        let mut scorer = super::GpuScorer::new(Arc::clone(&gpu), Arc::clone(&trial.problem), usize::MAX).unwrap();
        assert_eq!(trial.try_on(&mut scorer, wanted).unwrap(), trial.on_cpu(wanted));
    }
    assert_eq!(gpu.tunings.lock().unwrap().len(), 1);
    assert_eq!(gpu.pipelines.lock().unwrap().len(), pipelines + 2 * OTHER_SIZES.len());
}

#[test]
#[ignore = "takes minutes on a software adapter"]
fn more_than_65536_cases_equal_the_cpu() {
    let Some(gpu) = shared_gpu() else { return };
    // One attribute, few labels and a symmetric measure cost least.
    let (cases, labels) = Recipe { label_span: 500, ..coarse(65_571, 1) }.cases(8);
    let mut trial = Trial::on(&cases, &labels, Bins::default(), 0, 8);
    trial.measures = trial.problem.quantise(&[Measure { narrow: true, ..Measure::uniform(&cases) }]).unwrap();
    let wanted = Wanted::of(&[PciLoo, Pii]);
    assert_eq!(trial.try_on(&mut trial.scorer(&gpu), wanted).unwrap(), trial.on_cpu(wanted));
}

#[test]
fn similarity_matrices_equal_the_reference() {
    let Some(gpu) = shared_gpu() else { return };
    let trial = Trial::new(Recipe { symbolic: 1, missing: 0.1, ..Recipe::continuous(301, 2) }, Bins::default(), 4, 5);
    let (mut scorer, mut reference) =
        (trial.scorer_with(&gpu, Budget(1 << 18)), ReferenceScorer::new(Arc::clone(&trial.problem)));
    for (measure, rows) in trial.measures.iter().zip([0..301, 13..14, 299..301, 5..77]) {
        let (mut found, mut expected) = (vec![0; rows.len() * 301], vec![0; rows.len() * 301]);
        scorer.similarities(measure, rows.clone(), &mut found).unwrap();
        reference.similarities(measure, rows, &mut expected).unwrap();
        assert_eq!(found, expected);
    }
}

#[test]
fn answers_to_queries_equal_the_reference() {
    let Some(gpu) = shared_gpu() else { return };
    for seed in 0..12 {
        let awkward = Awkward::new(seed, [2..12, 28..140, 300..400][seed as usize % 3].clone());
        let scorer = super::GpuScorer::new(Arc::clone(&gpu), Arc::clone(&awkward.problem), 0).unwrap();
        awkward.assert_stops(&scorer);
        awkward.assert_answers_equal_reference(&[Box::new(scorer)]);
    }
}

#[test]
fn errors_and_tallies_of_solutions_equal_the_reference() {
    let Some(gpu) = shared_gpu() else { return };
    for seed in 0..10 {
        let awkward = Awkward::new(seed, [2..12, 28..72][seed as usize % 2].clone());
        let awkward = awkward.with_solutions([2, 3, 7, 20, 256][seed as usize % 5]);
        let trial = Trial { problem: Arc::clone(&awkward.problem), measures: awkward.measures.clone() };
        let expected = trial.try_on(&mut ReferenceScorer::new(Arc::clone(&trial.problem)), Wanted::all()).unwrap();
        assert_eq!(trial.try_on(&mut trial.scorer(&gpu), Wanted::all()).unwrap(), expected, "seed {seed}");
        awkward.assert_tallies_equal_reference(&trial.scorer(&gpu));
    }
}

/// A solution's cases lie in two segments, and in many spans.
#[test]
fn tallies_of_solutions_from_several_segments_equal_the_reference() {
    let Some(gpu) = shared_gpu() else { return };
    let mut awkward = Awkward::new(2, 40_001..40_002).with_solutions(5);
    awkward.measures.truncate(2);
    let trial = Trial { problem: Arc::clone(&awkward.problem), measures: Vec::new() };
    awkward.assert_tallies_equal_reference(&trial.scorer_with(&gpu, Budget(1 << 20)));
}

/// Few levels give ties, which the table's order must break across segments.
#[test]
fn answers_from_several_segments_equal_the_cpu() {
    let Some(gpu) = shared_gpu() else { return };
    let trial = Trial::new(coarse(70_001, 2), Bins::default(), 2, 10);
    let radii: Vec<u32> = (0..15).map(|bin| trial.problem.ranks.span() / (bin + 1)).collect();
    for measure in trial.measures.iter().cloned().map(Arc::new) {
        let queries = Probes::of_cases(&trial.problem, &measure, (0..70_001).step_by(10_000));
        let ask = |scorer: &dyn Scorer| {
            let progress = &Progress::default();
            let nearest = |count| scorer.nearest(&measure, &queries, Reach::Count(count), progress).unwrap();
            ([5, 127, 128].map(nearest), scorer.credible_sets(&measure, &radii, &queries, progress).unwrap())
        };
        assert!(ask(&trial.scorer(&gpu)) == ask(&CpuScorer::new(Arc::clone(&trial.problem))));
    }
}

#[test]
fn errors_on_short_lists_equal_the_cpu() {
    let Some(gpu) = shared_gpu() else { return };
    let random = &mut Pcg64Mcg::seed_from_u64(11);
    let trial = Trial::new(Recipe { symbolic: 2, missing: 0.1, ..Recipe::continuous(300, 2) }, Bins::default(), 4, 11);
    let scorer = trial.scorer(&gpu);
    for (measure, (lists, individuals)) in trial.measures.iter().zip([(1100, 2), (5, 300), (40, 9), (1, 1)]) {
        let list = |length: usize| ShortList {
            query: random.random_range(0..300),
            cases: (0..length % 40).map(|_| random.random_range(0..300)).collect(),
            misses: (0..length % 40).map(|_| random.random()).collect(),
        };
        let lists: Vec<ShortList> = (1..=lists).map(list).collect();
        let weighting = |_| (0..4).map(|_| random.random::<u16>() >> random.random_range(0..12)).collect();
        let population: Vec<Vec<u16>> = (0..individuals).map(weighting).collect();
        let ask = |scorer: &dyn Scorer| scorer.list_errors(&trial.problem, measure, &lists, &population).unwrap();
        assert_eq!(ask(&scorer), ask(&CpuScorer::new(Arc::clone(&trial.problem))));
    }
}

#[test]
fn many_queries_go_to_the_gpu_only_if_it_was_asked_for() {
    let Some(gpu) = shared_gpu() else { return };
    let trial = Trial::new(coarse(50, 2), Bins::default(), 1, 9);
    let measure = Arc::new(trial.measures[0].clone());
    let queries = Probes::of_cases(&trial.problem, &measure, (0..2100).map(|query| query % 50));
    let ask = |scorer: &dyn Scorer| scorer.nearest(&measure, &queries, Reach::Count(3), &Progress::default()).unwrap();
    for choice in [BackendChoice::Auto, BackendChoice::Gpu] {
        let backend = Backend::new(choice, None);
        let scorer = backend.supervise(Ok(Box::new(trial.scorer(&gpu))), Arc::clone(&trial.problem), 0).unwrap();
        assert_eq!(ask(&*scorer), ask(&CpuScorer::new(Arc::clone(&trial.problem))));
        assert_eq!(backend.used_gpu(), choice == BackendChoice::Gpu);
    }
}
