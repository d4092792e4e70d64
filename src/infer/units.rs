//! The scale on which `weighted` sees the labels.

use serde::{Deserialize, Serialize};

use crate::cases::{Table, quantile, sorted_present};
use crate::learn::lists::{Additive, Axis, Clusters, pick, places, select};

/// The cases on which logarithms are tried.
const TRIAL_CASES: usize = 4000;

/// A working label is `centre` + `unit` × the number that learning sees.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Units {
    centre: f64,
    pub unit: f64,
    /// A wild label counts as lying at one of these numbers, which are as far outside the others as those are spread.
    limits: [f64; 2],
}

impl Units {
    /// Gives the labels a median of 0 and a median size of 1.
    pub fn new(labels: &[f64]) -> Units {
        let sorted = sorted_present(labels);
        let centre = quantile(&sorted, 0.5);
        let sizes: Vec<f64> = sorted.iter().map(|label| (label - centre).abs()).filter(|&size| size > 0.0).collect();
        let unit = if sizes.is_empty() { 1.0 } else { quantile(&sorted_present(&sizes), 0.5) };
        let few = sorted.len().div_ceil(1000).min((sorted.len() - 1) / 2);
        let [low, high] = [few, sorted.len() - 1 - few].map(|rank| (sorted[rank] - centre) / unit);
        let room = (high - low).max(1.0);
        Units { centre, unit, limits: [low - room, high + room] }
    }

    pub fn number(&self, label: f64) -> f32 {
        ((label - self.centre) / self.unit).max(self.limits[0]).min(self.limits[1]) as f32
    }

    pub fn numbers(&self, labels: &[f64]) -> Vec<f32> {
        labels.iter().map(|&label| self.number(label)).collect()
    }

    pub fn label(&self, number: f32) -> f64 {
        self.centre + self.unit * f64::from(number)
    }
}

/// Whether an additive model of the logarithms misses other cases' labels by less than one of the labels does. The
/// `rows` must be in a random order.
pub fn logarithms_help(cases: &Table, labels: &[f64], rows: &[usize]) -> bool {
    if rows.iter().any(|&row| labels[row] <= 0.0) {
        return false;
    }
    let rows = &rows[..rows.len().min(TRIAL_CASES)];
    let table = cases.select(rows);
    let labels: Vec<f64> = rows.iter().map(|&row| labels[row]).collect();
    let axes: Vec<Axis> = table.columns().iter().map(Axis::new).collect();
    let places = places(&axes, &table, &table);
    let miss = |forth: fn(f64) -> f64, back: fn(f64) -> f64| {
        let working: Vec<f64> = labels.iter().map(|&label| forth(label)).collect();
        let units = Units::new(&working);
        let numbers = units.numbers(&working);
        let mut sum = 0.0;
        // Each half is answered from the other.
        for half in 0..2 {
            let (unseen, seen): (Vec<usize>, Vec<usize>) = (0..rows.len()).partition(|row| row % 2 == half);
            let model = Additive::of_labels(
                &axes.iter().collect::<Vec<_>>(),
                &select(&places, &seen),
                &pick(&numbers, &seen),
                &Clusters::default(),
            );
            sum +=
                unseen.iter().map(|&row| (labels[row] - back(units.label(model.at(&places, row)))).abs()).sum::<f64>();
        }
        sum
    };
    let (of_logarithms, of_labels) = rayon::join(|| miss(libm::log, libm::exp), || miss(|label| label, |label| label));
    of_logarithms < of_labels
}
