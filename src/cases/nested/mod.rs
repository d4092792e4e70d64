//! Relational cases, flattened: a feature is a path from the root, and a case has a set of values at each path.

mod builder;
mod flatten;
mod objects;
mod queries;
mod read;

use builder::NestedBuilder;
pub(super) use queries::NestedQueries;
pub use read::read_nested_cases_from;
pub(super) use read::read_nested_source;
pub(crate) use read::{is_nested_file, read_more_nested_cases};
use serde::{Deserialize, Serialize};

use super::{Column, Values};
use crate::error::refuse;
use crate::output::quoted;
use crate::{Error, Result};

/// Every value found at one path. A path that leads to both numbers and symbols has one of these for each.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PathValues {
    /// The path, with dots between its keys, and the values.
    pub column: Column,
    /// For each value, the case that has it; these never fall.
    pub cases: Vec<u32>,
}

/// Nested cases without their labels.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct NestedTable {
    rows: usize,
    /// Sorted by path, so that the order of the keys in a file decides nothing.
    paths: Vec<PathValues>,
    /// The user's own words for "missing", which hold for queries too.
    missing: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Unchecked {
    rows: usize,
    paths: Vec<PathValues>,
    missing: Vec<String>,
}

impl TryFrom<Unchecked> for NestedTable {
    type Error = Error;

    fn try_from(Unchecked { rows, paths, missing }: Unchecked) -> Result<NestedTable> {
        for PathValues { column, cases } in &paths {
            if cases.len() != column.rows() || !cases.is_sorted() || cases.iter().any(|&case| case as usize >= rows) {
                refuse!("the values at {} do not match the cases that are said to have them", quoted(&column.name));
            }
        }
        if !paths.is_sorted_by(|one, next| sort_key(one) < sort_key(next)) {
            refuse!("the paths of the nested cases are repeated or out of order");
        }
        Ok(NestedTable { rows, paths, missing })
    }
}

fn sort_key(path: &PathValues) -> (&str, bool) {
    (&path.column.name, matches!(path.column.values, Values::Numbers(_)))
}

impl NestedTable {
    /// The number of cases.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The values, path by path.
    pub(crate) fn paths(&self) -> &[PathValues] {
        &self.paths
    }

    /// These cases and then the others.
    pub(crate) fn followed_by(&self, others: &[&NestedTable]) -> NestedTable {
        let mut builder = NestedBuilder::default();
        for table in [&self].into_iter().chain(others) {
            for PathValues { column, cases } in &table.paths {
                for (cell, case) in cases.iter().enumerate() {
                    let case = builder.rows as u32 + case;
                    match &column.values {
                        Values::Numbers(numbers) => builder.number(case, &column.name, numbers[cell]),
                        Values::Symbols(symbols) => builder.symbol(case, &column.name, symbols.get(cell)),
                    }
                }
            }
            builder.rows += table.rows;
        }
        builder.finish(&self.missing)
    }
}
