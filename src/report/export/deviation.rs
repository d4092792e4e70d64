//! How far the similarities of an exported measure, computed in real numbers, lie from casebound's own.

use crate::Result;
use crate::cases::{Column, Table, Values};
use crate::measure::{Axis, Combine, Local, Measure, Shape};
use crate::report::count;
use crate::score::SimilarityMatrix;

/// With more local similarities than this among the cases, evenly spaced cases stand for all as queries.
const MAX_COMPARISONS: usize = 20_000_000;

/// Compares `measure` on `cases` with `exported` on `columns`, which hold the same cases, and says so in words.
pub fn deviation(cases: &Table, measure: &Measure, columns: &[Column], exported: &Measure) -> Result<String> {
    let mut matrix = SimilarityMatrix::new(cases, measure)?;
    let (rows, weights) = (cases.rows(), exported.weights());
    let places: Vec<_> = exported.locals.iter().zip(columns).map(|(local, column)| places(local, column)).collect();
    let (mut ours, mut largest, mut sum, mut pairs) = (vec![0.0; rows], 0.0_f64, 0.0, 0_u64);
    for query in (0..rows).step_by((rows * rows * columns.len()).div_ceil(MAX_COMPARISONS)) {
        matrix.fill::<f64>(query..query + 1, &mut ours)?;
        for (case, ours) in ours.iter().enumerate() {
            let locals = exported.locals.iter().zip(&places);
            let shortfalls = locals.map(|(local, at)| 1.0 - similarity(local, at[query], at[case])).zip(&weights);
            let loss: f64 = match exported.combine {
                Combine::Mean => shortfalls.map(|(shortfall, weight)| weight * shortfall).sum(),
                Combine::Euclidean => {
                    shortfalls.map(|(shortfall, weight)| weight * shortfall * shortfall).sum::<f64>().sqrt()
                }
            };
            let difference = (1.0 - loss - ours).abs();
            (largest, sum, pairs) = (largest.max(difference), sum + difference, pairs + 1);
        }
    }
    Ok(format!(
        "similarities differ by at most {:.6}, and by {:.6} on average, over {} {} pairs of the model's cases",
        (largest * 1e6).ceil() / 1e6,
        sum / pairs as f64,
        if pairs == (rows * rows) as u64 { "all" } else { "a sample of" },
        count(pairs)
    ))
}

/// Each case's position on the axis of a function, or its code for a table; NaN for a missing value.
pub fn places(local: &Local, column: &Column) -> Vec<f64> {
    let place = |row: usize| match (&column.values, &local.shape) {
        (Values::Numbers(numbers), Shape::Function { axis, .. }) => axis.position_of_number(numbers[row]),
        (Values::Symbols(symbols), Shape::Function { axis: Axis::Symbols(at), .. }) => at[symbols.codes[row] as usize],
        (Values::Symbols(symbols), _) => symbols.codes[row].into(),
        (Values::Numbers(_), Shape::Table { .. }) => unreachable!("a table is bound to symbols"),
    };
    (0..column.rows()).map(|row| if column.is_missing(row) { f64::NAN } else { place(row) }).collect()
}

fn similarity(local: &Local, query: f64, case: f64) -> f64 {
    match &local.shape {
        _ if query.is_nan() || case.is_nan() => local.missing,
        Shape::Function { points, .. } => points.at(case - query),
        Shape::Table { listed, similarities } => match [query, case].map(|code| listed.binary_search(&(code as u32))) {
            [Ok(row), Ok(column)] => similarities[row * listed.len() + column],
            _ => f64::from(query == case),
        },
    }
}
