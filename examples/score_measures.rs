//! Scores a batch of measures in one call, as an optimiser of your own would: `cargo run --example score_measures`.

use casebound::cases::{ReadOptions, read_cases};
use casebound::measure::{LocalFile, MeasureFile};
use casebound::score::{Backend, ErrorFunction, Evaluator, ScoreSettings};
use casebound::{Progress, Result};

fn main() -> Result<()> {
    let cases = read_cases(concat!(env!("CARGO_MANIFEST_DIR"), "/data/machines.csv"), &ReadOptions::default())?.cases;
    let names: Vec<String> = cases.attributes.columns().iter().map(|column| column.name.clone()).collect();
    let mut evaluator = Evaluator::new(cases, ScoreSettings::default(), &Backend::default())?;

    // One measure for each attribute, which has all the weight.
    let alone = |name| MeasureFile::from_iter([(name, LocalFile { weight: 1.0, ..LocalFile::default() })]).into();
    let measures: Vec<_> = names.iter().map(alone).collect();
    for (name, scores) in names.iter().zip(evaluator.score(&measures, &Progress::default())?) {
        println!("{name:6} {}", scores.errors[&ErrorFunction::PciLoo]);
    }
    Ok(())
}
