//! What a measure means in real numbers, before any rounding.

use super::{Axis, Combine, Local, Measure, Shape};
use crate::cases::{Column, Values};

impl Shape {
    /// The local similarity of a query's and a case's symbol, by their codes.
    pub fn of_symbols(&self, query: u32, case: u32) -> f64 {
        match self {
            Shape::Function { axis: Axis::Symbols(at), points } => points.at(at[case as usize] - at[query as usize]),
            Shape::Function { .. } => unreachable!("it is bound to numbers"),
            Shape::Table { listed, similarities } => match [query, case].map(|code| listed.binary_search(&code)) {
                [Ok(row), Ok(column)] => similarities[row * listed.len() + column],
                _ => f64::from(query == case),
            },
        }
    }
}

impl Local {
    /// Each case's position on the axis of a function, or its code for a table; NaN for a missing value.
    pub fn places(&self, column: &Column) -> Vec<f64> {
        let place = |row: usize| match (&column.values, &self.shape) {
            (Values::Numbers(numbers), Shape::Function { axis, .. }) => axis.position_of_number(numbers[row]),
            (Values::Symbols(symbols), Shape::Function { axis: Axis::Symbols(at), .. }) => {
                at[symbols.codes[row] as usize]
            }
            (Values::Symbols(symbols), _) => symbols.codes[row].into(),
            (Values::Numbers(_), Shape::Table { .. }) => unreachable!("a table is bound to symbols"),
        };
        (0..column.rows()).map(|row| if column.is_missing(row) { f64::NAN } else { place(row) }).collect()
    }

    fn of_places(&self, query: f64, case: f64) -> f64 {
        match &self.shape {
            _ if query.is_nan() || case.is_nan() => self.missing,
            Shape::Function { points, .. } => points.at(case - query),
            table => table.of_symbols(query as u32, case as u32),
        }
    }
}

impl Measure {
    /// The similarity of a query's row to a case's, among columns that the measure is bound to.
    pub fn in_reals(&self, columns: &[Column]) -> impl Fn(usize, usize) -> f64 {
        let weights = self.weights();
        let places: Vec<_> = self.locals.iter().zip(columns).map(|(local, column)| local.places(column)).collect();
        move |query, case| {
            let locals = self.locals.iter().zip(&places);
            let shortfalls = locals.map(|(local, at)| 1.0 - local.of_places(at[query], at[case])).zip(&weights);
            1.0 - match self.combine {
                Combine::Mean => shortfalls.map(|(shortfall, weight)| weight * shortfall).sum(),
                Combine::Euclidean => {
                    shortfalls.map(|(shortfall, weight)| weight * shortfall * shortfall).sum::<f64>().sqrt()
                }
            }
        }
    }
}
