//! The CPU kernels alone, in pair evaluations a second: `cargo bench --bench kernels -- FILTER`.

use std::sync::Arc;

use casebound::Progress;
use casebound::cases::Labels;
use casebound::measure::Measure;
use casebound::score::cpu::SimdLevel;
use casebound::score::samples::{Recipe, varied_measures};
use casebound::score::{Bins, CpuScorer, ErrorFunction, Problem, Scorer, SimilarityMatrix, Wanted};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};

const CASES: usize = 3000;
const POPULATION: usize = 32;

/// Times a population like those of training or, if not `learned`, of supplied measures of every kind.
fn time(criterion: &mut Criterion, name: String, recipe: Recipe, learned: bool, wanted: Wanted, level: SimdLevel) {
    let (table, labels) = recipe.cases(1);
    let measures = match learned {
        true => casebound::diagnose::learned_measures(&table, &labels, POPULATION, 1),
        false => varied_measures(&table, POPULATION, 1),
    };
    let like = measures.first().filter(|_| learned);
    let problem = Arc::new(Problem::new(&table, Labels::new("y", &labels).unwrap(), Bins::default(), like));
    let mut scorer = CpuScorer::new(problem.clone()).at(level);
    let mut group = criterion.benchmark_group(level.name());
    group.throughput(Throughput::Elements(POPULATION as u64 * problem.pairs())).sample_size(10);
    group.bench_function(name, |bencher| {
        bencher.iter(|| scorer.summarise(&problem.quantise(&measures).unwrap(), wanted, &Progress::default()).unwrap());
    });
}

fn errors(criterion: &mut Criterion) {
    for level in SimdLevel::available() {
        for error in ErrorFunction::CCBI.into_iter().chain([ErrorFunction::WeightedLoo]) {
            time(criterion, error.to_string(), Recipe::continuous(CASES, 8), true, Wanted::of(&[error]), level);
        }
    }
}

fn attributes(criterion: &mut Criterion) {
    let (best, pci_loo) = (SimdLevel::available()[0], Wanted::of(&[ErrorFunction::PciLoo]));
    for (numeric, symbolic) in [(4, 0), (0, 8), (12, 8), (60, 0), (0, 60)] {
        let recipe = Recipe { symbolic, ..Recipe::continuous(CASES, numeric) };
        time(criterion, format!("{numeric} numeric, {symbolic} symbolic"), recipe, true, pci_loo, best);
    }
    time(criterion, "supplied".into(), Recipe::continuous(CASES, 8), false, Wanted::of(&ErrorFunction::CCBI), best);
}

fn matrix(criterion: &mut Criterion) {
    let (table, _) = Recipe::continuous(CASES, 8).cases(1);
    let mut cells = vec![0.0f64; CASES * CASES];
    let mut group = criterion.benchmark_group("matrix");
    group.throughput(Throughput::Elements(cells.len() as u64));
    for (name, measure) in [("uniform", Measure::uniform(&table)), ("euclidean", Measure::euclidean(&table))] {
        group.bench_function(name, |bencher| {
            bencher.iter(|| SimilarityMatrix::new(&table, &measure).unwrap().fill(0..CASES, &mut cells).unwrap());
        });
    }
}

criterion_group!(kernels, errors, attributes, matrix);
criterion_main!(kernels);
