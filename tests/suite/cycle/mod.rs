//! Retrieving cases, reusing them in an explanation, and retaining new ones.

mod classes;
mod retain;
mod retrieve;
mod reuse;

use serde_json::Value;

use crate::support::data;

/// The manual's example, which saves `sales.model.json`.
const VALUER: &str = "train @valuer/sales.csv --id parcel --keep address --time sold --init @valuer/weights.json";

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

/// The header of a shipped data set, and those of its rows whose place from 0 is wanted.
fn rows_of(name: &str, is_wanted: impl Fn(usize) -> bool) -> String {
    let text = std::fs::read_to_string(data(name)).unwrap();
    let lines = text.lines().enumerate().filter(|&(line, _)| line == 0 || is_wanted(line - 1));
    lines.map(|(_, line)| format!("{line}\n")).collect()
}
