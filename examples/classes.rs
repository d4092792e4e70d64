//! Classifies one flower by the others, and says why: `cargo run --example classes`.

use casebound::cases::{ReadOptions, read_cases};
use casebound::lid::{Classifier, ClassifierSettings};
use casebound::report::explain_class;
use casebound::{Progress, Result};

fn main() -> Result<()> {
    let flowers = read_cases(concat!(env!("CARGO_MANIFEST_DIR"), "/data/iris.csv"), &ReadOptions::default())?.cases;
    let (asked, known): (Vec<usize>, Vec<usize>) = (0..flowers.rows()).partition(|&row| row == 75);

    let model = Classifier::train(flowers.select(&known), &ClassifierSettings::default(), &Progress::default())?;
    for why in model.explain(&flowers.attributes.select(&asked), 0..asked.len())? {
        print!("{}", explain_class("The flower in row 76".into(), &model, &why).text());
    }
    Ok(())
}
