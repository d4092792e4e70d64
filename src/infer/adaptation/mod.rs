//! Case adaptation: an additive function a, with which a case's label becomes λ + a(query) − a(case).
//!
//! Each number gets a straight line plus a bend at a few quantiles, and each symbol an offset. The fit is by ridge
//! regression, with the penalty chosen by cross-validation.

mod ridge;

use rayon::prelude::*;
use ridge::{Design, Effect};
use serde::{Deserialize, Serialize};

use crate::cases::{Table, Values};

/// From the stiffest fit to the most supple; each solution is the next one's starting point.
const PENALTIES: [f64; 7] = [1000.0, 200.0, 50.0, 15.0, 5.0, 1.5, 0.4];
const FOLDS: usize = 5;
/// With more cases than this, one fold is enough to choose the penalty.
const ONE_FOLD_FROM: usize = 2500;

/// The function, attribute by attribute in the table's order. Its constant is left out, since it cancels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Adaptation(Vec<Effect>);

impl Adaptation {
    pub fn fit(cases: &Table, labels: &[f64]) -> Adaptation {
        let design = Design::new(cases);
        let folds = FOLDS.min(labels.len());
        let errors_of = |fold: usize| {
            let mut coefficients = vec![0.0; design.width];
            PENALTIES.map(|penalty| {
                design.solve(labels, |row| row % folds != fold, penalty, &mut coefficients);
                let misses = design.times(&coefficients).into_iter().zip(labels).skip(fold).step_by(folds);
                misses.map(|(fitted, label)| (fitted - label).abs()).sum::<f64>()
            })
        };
        let errors: Vec<_> =
            (0..if labels.len() < ONE_FOLD_FROM { folds } else { 1 }).into_par_iter().map(errors_of).collect();
        let error = |choice: usize| errors.iter().map(|fold| fold[choice]).sum::<f64>();
        let best = (0..PENALTIES.len()).min_by(|&a, &b| error(a).total_cmp(&error(b))).expect("there are penalties");
        let mut coefficients = vec![0.0; design.width];
        design.solve(labels, |_| true, PENALTIES[best], &mut coefficients);
        Adaptation(design.effects(cases, &coefficients))
    }

    /// For each attribute, the offsets of its symbols.
    pub fn symbols_mut(&mut self) -> impl Iterator<Item = &mut indexmap::IndexMap<String, f64>> {
        self.0.iter_mut().map(|effect| &mut effect.symbols)
    }

    pub fn attributes(&self) -> usize {
        self.0.len()
    }

    /// One attribute's term for a row.
    pub fn effect(&self, rows: &Table, attribute: usize, row: usize) -> f64 {
        let (effect, column) = (&self.0[attribute], &rows.columns()[attribute]);
        match &column.values {
            _ if column.is_missing(row) => effect.missing,
            Values::Numbers(numbers) => effect.points.as_ref().map_or(0.0, |points| points.at(numbers[row])),
            Values::Symbols(symbols) => {
                symbols.get(row).and_then(|name| effect.symbols.get(name)).copied().unwrap_or(0.0)
            }
        }
    }

    /// The standard deviation of each attribute's term over some rows.
    pub fn sizes(&self, rows: &Table) -> Vec<f64> {
        let size = |attribute: usize| {
            let effects = || (0..rows.rows()).map(|row| self.effect(rows, attribute, row));
            let mean = effects().sum::<f64>() / rows.rows() as f64;
            (effects().map(|effect| (effect - mean) * (effect - mean)).sum::<f64>() / rows.rows() as f64).sqrt()
        };
        (0..self.0.len()).map(size).collect()
    }

    pub fn values(&self, rows: &Table) -> Vec<f64> {
        (0..rows.rows()).map(|row| (0..self.0.len()).map(|attribute| self.effect(rows, attribute, row)).sum()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cases::Column;

    #[test]
    fn an_additive_function_is_recovered() {
        let sizes: Vec<f64> = (0..600).map(|case| f64::from(case * 37 % 101) / 100.0).collect();
        let kinds: Vec<usize> = (0..600).map(|case| case % 3).collect();
        let truth = |case: usize| 8.0 * sizes[case] + 6.0 * (sizes[case] - 0.5).abs() + [0.0, 5.0, -2.0][kinds[case]];
        let columns = vec![
            Column::numbers("size", sizes.clone()),
            Column::symbols("kind", kinds.iter().map(|&kind| Some(["a", "b", "c"][kind]))),
        ];
        let table = Table::new(columns).unwrap();
        let values = Adaptation::fit(&table, &(0..600).map(truth).collect::<Vec<_>>()).values(&table);
        for case in 1..600 {
            let miss = values[case] - values[0] - (truth(case) - truth(0));
            assert!(miss.abs() < 0.1, "case {case} is off by {miss}");
        }
    }
}
