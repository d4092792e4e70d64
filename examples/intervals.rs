//! Trains on most of the Auto MPG cars, and gives 90% intervals for the rest: `cargo run --example intervals`.

use casebound::cases::{ReadOptions, read_cases};
use casebound::model::{RegressionSettings, Regressor};
use casebound::score::Backend;
use casebound::{Progress, Result};

fn main() -> Result<()> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/data/auto-mpg.csv");
    let cars = read_cases(path, &ReadOptions::default())?.cases;
    let (asked, known): (Vec<usize>, Vec<usize>) = (0..cars.rows()).partition(|row| row % 40 == 0);
    let (asked, known) = (cars.select(&asked), cars.select(&known));

    let model = Regressor::train(&known, &RegressionSettings::default(), &Backend::default(), &Progress::default())?;
    for (answer, truth) in model.predict(&asked.attributes, None)?.iter().zip(asked.target.numeric_labels()?) {
        let [lower, upper] = answer.interval.expect("a calibrated interval is never empty");
        println!("{lower:5.1} to {upper:5.1} mpg; really {truth}");
    }
    Ok(())
}
