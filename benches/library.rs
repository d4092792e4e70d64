//! The Rust interface on abalone, in pair evaluations a second: `cargo bench --bench library -- FILTER`.

use casebound::Progress;
use casebound::cases::{Cases, ReadOptions, read_cases};
use casebound::measure::{LocalFile, MeasureFile, MeasureSource};
use casebound::model::{RegressionSettings, Regressor};
use casebound::score::{Backend, BackendChoice, ErrorFunction, Evaluator, ScoreSettings, SimilarityMatrix};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};

const POPULATION: usize = 32;

fn abalone() -> Cases {
    read_cases(concat!(env!("CARGO_MANIFEST_DIR"), "/data/abalone.csv"), &ReadOptions::default()).unwrap().cases
}

fn cpu() -> Backend {
    Backend::new(BackendChoice::Cpu, None)
}

fn model(cases: &Cases, seed: u64) -> Regressor {
    let settings =
        RegressionSettings { uncalibrated: true, population: 8, generations: Some(2), seed, ..Default::default() };
    Regressor::train(cases, &settings, &cpu(), &Progress::default()).unwrap()
}

/// Learned measures share their levels. Measures of plain weights, as an outside optimiser makes them, have none.
fn errors(criterion: &mut Criterion) {
    let cases = abalone();
    let learned = |seed: usize| model(&cases, seed as u64).measures().next().unwrap().clone().into();
    let weighted = |seed: usize| {
        let local = |place: usize| LocalFile { weight: 1.0 + ((seed + 1) * place % 7) as f64, ..LocalFile::default() };
        let columns = cases.attributes.columns().iter().enumerate();
        MeasureFile::from_iter(columns.map(|(place, column)| (&column.name, local(place)))).into()
    };
    for (kind, measure) in [("learned", &learned as &dyn Fn(usize) -> MeasureSource), ("weights", &weighted)] {
        let measures: Vec<_> = (0..POPULATION).map(measure).collect();
        let mut group = criterion.benchmark_group(kind);
        group.throughput(Throughput::Elements((POPULATION * cases.rows().pow(2)) as u64)).sample_size(10);
        for error in ErrorFunction::CCBI {
            let settings = ScoreSettings { errors: vec![error], ..ScoreSettings::default() };
            let mut evaluator = Evaluator::new(cases.clone(), settings, &cpu()).unwrap();
            group.bench_function(error.to_string(), |bencher| {
                bencher.iter(|| evaluator.score(&measures, &Progress::default()).unwrap());
            });
        }
    }
}

fn queries(criterion: &mut Criterion) {
    let cases = abalone();
    let (table, model, mut cells) = (&cases.attributes, model(&cases, 1), vec![0.0f64; cases.rows().pow(2)]);
    let mut group = criterion.benchmark_group("queries");
    group.throughput(Throughput::Elements(cells.len() as u64));
    group.bench_function("predict", |bencher| bencher.iter(|| model.predict(table, None).unwrap()));
    for (name, measure) in [("uniform matrix", MeasureSource::Uniform), ("euclidean matrix", MeasureSource::Euclidean)]
    {
        let mut matrix = SimilarityMatrix::new(table, &measure, &cpu()).unwrap();
        group.bench_function(name, |bencher| {
            bencher.iter(|| matrix.fill(0..table.rows(), &mut cells, &Progress::default()).unwrap());
        });
    }
}

criterion_group!(library, errors, queries);
criterion_main!(library);
