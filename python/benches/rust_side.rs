//! The Rust half of `benches/python_overhead.py`. For each job that is named on standard input, it makes the library
//! calls that the Python call stands for, on one thread, and prints their CPU seconds.

use std::hint::black_box;
use std::path::PathBuf;

use casebound::cases::{ReadOptions, Table, read_cases};
use casebound::lid::{Classifier, ClassifierSettings};
use casebound::measure::MeasureSource;
use casebound::model::{RegressionSettings, Regressor, read_measures};
use casebound::score::{Backend, BackendChoice, ErrorFunction, Evaluator, ScoreSettings, SimilarityMatrix};
use casebound::{Progress, Result};
use cpu_time::ProcessTime;

fn main() -> Result<()> {
    // A bare `cargo bench` has no inputs to give.
    let Some(folder) = std::env::var_os("CASEBOUND_OVERHEAD_INPUTS").map(PathBuf::from) else { return Ok(()) };
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("the first pool");
    let read = |name: &str| Ok::<_, casebound::Error>(read_cases(folder.join(name), &ReadOptions::default())?.cases);
    let (cases, classified) = (read("numeric.csv")?, read("classes.csv")?);
    let (table, one) = (&cases.attributes, cases.attributes.select(&[0]));
    let repeated = |table: &Table| table.select(&(0..100_000).map(|row| row % table.rows()).collect::<Vec<_>>());
    let (many, many_classified) = (repeated(table), repeated(&classified.attributes));
    let (backend, progress) = (Backend::new(BackendChoice::Cpu, None), Progress::default());

    let settings = RegressionSettings::default();
    let regressor = Regressor::train(&cases, &settings, &backend, &progress)?;
    let classifier = Classifier::train(classified.clone(), &ClassifierSettings::default(), &progress)?;
    let sources = read_measures(folder.join("measures.jsonl"))?;
    let pci_loo = ScoreSettings { errors: vec![ErrorFunction::PciLoo], ..ScoreSettings::default() };
    let mut evaluator = Evaluator::new(cases.clone(), pci_loo, &backend)?;

    for job in std::io::stdin().lines().map_while(|line| line.ok()) {
        let start = ProcessTime::now();
        match job.as_str() {
            "CaseRegressor.fit" => drop(black_box(Regressor::train(&cases, &settings, &backend, &progress)?)),
            "predict_interval" => drop(black_box(regressor.predict(table, None)?)),
            "predict_interval, 100,000 rows" => drop(black_box(regressor.predict(&many, None)?)),
            "predict_interval, one row" => drop(black_box(regressor.predict(&one, None)?)),
            "Scorer.score" => drop(black_box(evaluator.score(&sources, &progress)?)),
            "similarity" => {
                drop(black_box(SimilarityMatrix::new(table, &MeasureSource::Uniform, &backend)?.to_vec(&progress)?))
            }
            "CaseClassifier.fit" => {
                drop(black_box(Classifier::train(classified.clone(), &ClassifierSettings::default(), &progress)?))
            }
            "CaseClassifier.predict" => drop(black_box(classifier.classify(&classified.attributes)?)),
            "CaseClassifier.predict, 100,000 rows" => drop(black_box(classifier.classify(&many_classified)?)),
            other => panic!("there is no job {other}"),
        }
        println!("{}", start.elapsed().as_secs_f64());
    }
    Ok(())
}
