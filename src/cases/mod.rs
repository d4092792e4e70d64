//! Cases and queries: what they are, and how they are read.

mod column;
mod conventions;
pub(crate) mod dates;
mod flat;
mod joined;
mod labels;
mod nested;
mod solutions;
pub(crate) mod spelling;
mod stored;
mod structure;
mod summary;
mod table;

pub use column::{Column, MISSING_SYMBOL, Notation, Symbols, Values};
pub(crate) use column::{extent, quantile, sorted_present};
pub(crate) use conventions::{Conventions, FileLayout};
pub use dates::DateOrder;
pub(crate) use labels::Labels;
pub(crate) use nested::NestedBuilder;
pub(crate) use solutions::{FULL_LENGTH, Solutions};
pub(crate) use spelling::{Names, Vocabulary};
pub use table::Table;
pub(crate) use table::{FeatureValues, cells_of};

use crate::error::{Result, refuse};
use crate::limits::MAX_CASES;
use crate::output::quoted;
// Users find the reader here. Nothing in this module uses it.
pub use crate::read::{
    Decimal, Dialect, LabelKind, QueryOptions, QueryReader, ReadOptions, Reading, Separator, read_cases,
    read_cases_from, read_classified_cases, read_nested_cases_from,
};
pub(crate) use crate::read::{is_currency, read_file, read_matrix};

/// Solved problems: attributes, and the label that each one has.
#[derive(Clone, Debug, PartialEq)]
pub struct Cases {
    /// The problems.
    pub attributes: Table,
    /// The labels, which are numbers or classes. None is missing.
    pub target: Column,
    /// What names each case in an explanation: the `id` column, or else `line`, its line in the file.
    pub ids: Column,
    /// See [`Cases::with_groups`].
    pub groups: Option<Column>,
    /// The name of an attribute; see [`Cases::with_time`].
    pub time: Option<String>,
    /// Columns that are kept only to be shown with a case, such as an address.
    pub kept: Vec<Column>,
}

/// Some queries, in the order of their file.
#[derive(Clone, Debug)]
pub struct Queries {
    /// What is asked about. A flat table has the model's attributes, in its order and spelling.
    pub attributes: Table,
    /// What names each query: the `id` column, or else `line`, its line in the file.
    pub ids: Column,
    /// The text of the `keep` columns.
    pub kept: Vec<Column>,
}

impl Cases {
    /// Checks that every row has a label. The cases are named by their `row`, from 1.
    pub fn new(attributes: Table, target: Column) -> Result<Cases> {
        let ids = Column::numbers("row", (1..=attributes.rows()).map(|row| row as f64).collect());
        Cases::with_ids(attributes, target, ids)
    }

    /// Like [`Cases::new`], with a column that names the cases.
    pub fn with_ids(attributes: Table, target: Column, ids: Column) -> Result<Cases> {
        let cases = Cases { attributes, target, ids, groups: None, time: None, kept: Vec::new() };
        cases.check().map(|()| cases)
    }

    /// Checks what the public fields cannot promise.
    pub(crate) fn check(&self) -> Result<()> {
        let Cases { attributes, target, ids, .. } = self;
        let (rows, name) = (attributes.rows(), quoted(&target.name));
        if rows > MAX_CASES {
            refuse!("there are {rows} cases, and the limit is {MAX_CASES}"; "use a sample");
        }
        target.check(rows)?;
        ids.check(rows)?;
        self.kept.iter().try_for_each(|column| column.check(rows))?;
        if let Some(row) = (0..rows).find(|&row| target.is_missing(row)) {
            refuse!("the target {name} has no value in row {}", row + 1; "leave that case out");
        }
        if !attributes.is_nested() && attributes.columns().iter().any(|column| column.name == target.name) {
            refuse!("the target and an attribute are both named {name}"; "rename one");
        }
        self.check_structure()
    }

    /// What a message calls a case, such as `line 7`.
    pub(crate) fn name_of(&self, row: usize) -> String {
        format!("{} {}", self.ids.name, self.ids.text(row).unwrap_or_default().escape_debug())
    }

    /// All its columns but the `ids`, in the order in which they are shown. A nested table has none to give.
    pub(crate) fn own_columns(&self) -> impl Iterator<Item = &Column> {
        let attributes = if self.attributes.is_nested() { &[] } else { self.attributes.columns() };
        self.kept.iter().chain(&self.groups).chain(attributes).chain([&self.target])
    }

    /// What one case has in each kept column.
    pub(crate) fn kept_texts(&self, row: usize) -> indexmap::IndexMap<String, Option<String>> {
        self.kept.iter().map(|column| (column.name.clone(), column.text(row))).collect()
    }

    /// The number of cases.
    pub fn rows(&self) -> usize {
        self.attributes.rows()
    }

    /// The given cases, in that order, with no trace of the others.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn select(&self, rows: &[usize]) -> Cases {
        Cases {
            attributes: self.attributes.select(rows),
            target: self.target.select(rows),
            ids: self.ids.select(rows),
            groups: self.groups.as_ref().map(|groups| groups.select(rows)),
            time: self.time.clone(),
            kept: self.kept.iter().map(|column| column.select(rows)).collect(),
        }
    }
}
