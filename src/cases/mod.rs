//! Cases and queries: what they are, and how they are read.

mod cell;
mod findings;
mod joined;
mod labels;
mod matching;
mod matrix;
mod nested;
mod nested_read;
mod options;
mod queries;
mod read;
mod roles;
mod sheet;
mod stored;
mod summary;
mod table;
mod totals;
mod typing;

pub use labels::Labels;
pub use matrix::read_matrix;
pub use nested::{NestedTable, PathValues};
pub use nested_read::{
    NestedCases, NestedQueries, NestedQueryReader, is_nested_file, read_more_nested_cases, read_nested_cases,
    read_nested_cases_from,
};
pub use options::{DateOrder, Decimal, Dialect, LabelKind, QueryOptions, ReadOptions, Separator};
pub use queries::{Queries, QueryReader, read_test_cases};
pub use read::{DryRun, Reading, dry_run, read_cases, read_cases_from};
pub(crate) use table::extent;
pub use table::{Column, MISSING_SYMBOL, Notation, Symbols, Table, Values};

use crate::error::{Result, refuse};
use crate::limits::MAX_CASES;
use crate::output::quoted;

/// Solved problems: attributes, and the label that each one has.
#[derive(Clone, Debug, PartialEq)]
pub struct Cases {
    /// The problems.
    pub attributes: Table,
    /// The labels; none is missing.
    pub target: Column,
    /// What names each case in an explanation: the `--id` column, or else `line`, its line in the file.
    pub ids: Column,
}

impl Cases {
    /// Checks that every row has a label. The cases are named by their `row`, from 1.
    pub fn new(attributes: Table, target: Column) -> Result<Cases> {
        let ids = Column::numbers("row", (1..=attributes.rows()).map(|row| row as f64).collect());
        Cases::with_ids(attributes, target, ids)
    }

    /// Like [`Cases::new`], with a column that names the cases.
    pub fn with_ids(attributes: Table, target: Column, ids: Column) -> Result<Cases> {
        let (rows, name) = (attributes.rows(), quoted(&target.name));
        if rows > MAX_CASES {
            refuse!("there are {rows} cases, and the limit is {MAX_CASES}; use a sample");
        }
        target.check(rows)?;
        ids.check(rows)?;
        if let Some(row) = (0..rows).find(|&row| target.is_missing(row)) {
            refuse!("the target {name} has no value in row {}; leave that case out", row + 1);
        }
        if attributes.columns().iter().any(|column| column.name == target.name) {
            refuse!("the target and an attribute are both named {name}; rename one");
        }
        Ok(Cases { attributes, target, ids })
    }

    /// The number of cases.
    pub fn rows(&self) -> usize {
        self.attributes.rows()
    }

    /// The given cases, in that order, with no trace of the others.
    pub fn select(&self, rows: &[usize]) -> Cases {
        Cases { attributes: self.attributes.select(rows), target: self.target.select(rows), ids: self.ids.select(rows) }
    }
}
