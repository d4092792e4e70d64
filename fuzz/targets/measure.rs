//! Any JSON is a measure or is refused. A measure scores the same on the CPU as in the reference.

#![no_main]

use casebound::Progress;
use casebound::cases::{Cases, Column, Table};
use casebound::measure::{MeasureFile, MeasureSource};
use casebound::score::{Backend, BackendChoice, Bins, ErrorFunction, Evaluator, ScoreSettings, SimilarityMatrix};

libfuzzer_sys::fuzz_target!(|json: &[u8]| {
    let table = Table::new(vec![
        Column::numbers("x", vec![0.0, 1.5, f64::NAN, -2.0, 1.5]),
        Column::symbols("s", [Some("a"), Some("b"), Some("a"), None, Some("c")]),
    ])
    .unwrap();
    let Ok(file) = serde_json::from_slice::<MeasureFile>(json) else { return };
    let measures = [MeasureSource::from(file)];
    // A matrix refuses just the measures that do not fit the table, so scoring any other must succeed.
    if SimilarityMatrix::new(&table, &measures[0], &Backend::new(BackendChoice::Cpu, None)).is_err() {
        return;
    }
    let cases = Cases::new(table, Column::numbers("y", vec![1.0, 2.0, 2.0, 5.0, 9.0])).unwrap();
    let [cpu, reference] = [BackendChoice::Cpu, BackendChoice::Reference].map(|choice| {
        let errors = [&ErrorFunction::CCBI[..], &[ErrorFunction::WeightedLoo]].concat();
        let settings = ScoreSettings { errors, bins: Bins::equal(4).unwrap(), ..ScoreSettings::default() };
        let mut evaluator = Evaluator::new(cases.clone(), settings, &Backend::new(choice, None)).unwrap();
        evaluator.score(&measures, &Progress::default()).unwrap()
    });
    assert_eq!(cpu, reference);
});
