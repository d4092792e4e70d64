//! The cases that were retrieved for a query, as rows of a table.

use serde_json::Value;

use crate::cases::{Cases, Column, Values};
use crate::model::Retrieved;

/// Numbers up to this size are written without a fraction if they have none.
const LARGEST_WHOLE: f64 = 1e15;

/// The header for [`retrieval_rows`], and then for the columns that are `kept` of a query. A name that is taken gets
/// a prefix.
pub fn retrieval_columns(cases: &Cases, kept: &[String]) -> Vec<String> {
    let mut names: Vec<String> = ["query", "rank", "case", "similarity"].map(String::from).into();
    let own = cases.own_columns().map(|column| (column.name.clone(), "case_"));
    for (mut name, prefix) in own.chain(kept.iter().map(|name| (name.clone(), "query_"))) {
        while names.contains(&name) {
            name.insert_str(0, prefix);
        }
        names.push(name);
    }
    names
}

/// The cells of a row for each case that was found for one of the queries that have these `ids`.
pub fn retrieval_rows(
    cases: &Cases,
    (ids, query): (&Column, usize),
    found: &[Retrieved],
) -> impl Iterator<Item = impl Iterator<Item = Value>> {
    found.iter().zip(1u64..).map(move |(&Retrieved { row, similarity }, rank)| {
        let fixed = [cell(ids, query), rank.into(), cell(&cases.ids, row), similarity.into()];
        fixed.into_iter().chain(cases.own_columns().map(move |column| cell(column, row)))
    })
}

fn cell(column: &Column, row: usize) -> Value {
    match &column.values {
        Values::Numbers(numbers) if !column.holds_dates() => match numbers[row] {
            whole if whole.fract() == 0.0 && whole.abs() < LARGEST_WHOLE => (whole as i64).into(),
            number => number.into(),
        },
        _ => column.text(row).into(),
    }
}
