//! A quick and robust guess at labels from the attributes, which needs no measure.

use super::Units;
use crate::cases::Table;
use crate::learn::lists::{Additive, Axis, Clusters, places};
use crate::learn::spread_evenly;

const FITTED_CASES: usize = 4000;

/// What an additive model of the labels of some `known` rows expects of the `asked` rows.
pub fn trend(table: &Table, label: impl Fn(usize) -> f64, known: &[usize], asked: &[usize]) -> Vec<f64> {
    let rows = spread_evenly(known, FITTED_CASES);
    let known = table.select(&rows);
    let labels: Vec<f64> = rows.into_iter().map(label).collect();
    let units = Units::new(&labels);
    let axes: Vec<Axis> = known.columns().iter().map(Axis::new).collect();
    let model = Additive::of_labels(
        &axes.iter().collect::<Vec<_>>(),
        &places(&axes, &known, &known),
        &units.numbers(&labels),
        &Clusters::default(),
    );
    let places = places(&axes, &known, &table.select(asked));
    (0..asked.len()).map(|query| units.label(model.at(&places, query))).collect()
}
