//! Scores a batch of measures in one call, as an optimiser of your own would: `cargo run --example score_measures`.

use std::sync::Arc;

use casebound::cases::{Labels, ReadOptions, read_cases};
use casebound::measure::{LocalFile, MeasureFile};
use casebound::score::{Backend, Bins, ErrorFunction, Problem, Wanted};
use casebound::{Progress, Result};

fn main() -> Result<()> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/data/machines.csv");
    let cases = read_cases(path.as_ref(), &ReadOptions::default())?.cases;
    let labels = Labels::new(&cases.target.name, cases.target.numeric_labels()?)?;
    let problem = Arc::new(Problem::new(&cases.attributes, labels, Bins::default(), None));

    // One measure for each attribute, which has all the weight.
    let names: Vec<&String> = cases.attributes.columns().iter().map(|column| &column.name).collect();
    let measures = names.iter().map(|&name| {
        let attributes = [(name.clone(), LocalFile { weight: 1.0, ..LocalFile::default() })].into();
        MeasureFile { attributes, combine: None, bits: None, name: None }.bind(&cases.attributes)
    });
    let measures = problem.quantise(&measures.collect::<Result<Vec<_>>>()?)?;

    let wanted = Wanted::of(&[ErrorFunction::PciLoo]);
    let mut scorer = Backend::default().scorer(problem.clone(), wanted, measures.len())?;
    for (name, summary) in names.iter().zip(scorer.summarise(&measures, wanted, &Progress::default())?) {
        println!("{name:6} {}", summary.error(ErrorFunction::PciLoo, &problem));
    }
    Ok(())
}
