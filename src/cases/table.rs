//! Named columns of one length.

use indexmap::IndexSet;

use super::{Column, Names};
use crate::error::refuse;
use crate::limits::MAX_ATTRIBUTES;
use crate::output::quoted;

/// Where the attributes and the target stood in the file of cases, for queries that have no header.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Layout {
    pub width: usize,
    pub attributes: Vec<usize>,
    pub target: usize,
}

impl Layout {
    /// The attributes in order, and then the target.
    pub fn usual(attributes: usize) -> Layout {
        Layout { width: attributes + 1, attributes: (0..attributes).collect(), target: attributes }
    }
}

/// At least one column, all of one length and with distinct names.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    columns: Vec<Column>,
    /// The user's own words for "missing", which hold for queries too.
    pub(super) missing: Vec<String>,
    /// Whether the cases had decimal commas, which settles a query such as 1,234.
    pub(super) decimal_comma: bool,
    pub(super) layout: Layout,
}

impl Table {
    /// Checks that the columns make a table.
    pub fn new(columns: Vec<Column>) -> crate::Result<Table> {
        let Some(first) = columns.first() else {
            refuse!("there is no attribute; a case needs at least one column besides the target");
        };
        if columns.len() > MAX_ATTRIBUTES {
            refuse!("there are {} attributes, and the limit is {MAX_ATTRIBUTES}; leave some out", columns.len());
        }
        let mut names = IndexSet::new();
        for column in &columns {
            column.check(first.rows())?;
            if !names.insert(&column.name) {
                refuse!("two columns are named {}; rename one", quoted(&column.name));
            }
        }
        Ok(Table { layout: Layout::usual(columns.len()), missing: Vec::new(), decimal_comma: false, columns })
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    pub(crate) fn names(&self) -> Names {
        Names::new(self.columns.iter().map(|column| column.name.clone()))
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns[0].rows()
    }

    /// The given rows, in that order.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn select(&self, rows: &[usize]) -> Table {
        let columns = self.columns.iter().map(|column| column.select(rows)).collect();
        Table { columns, missing: self.missing.clone(), decimal_comma: self.decimal_comma, layout: self.layout.clone() }
    }
}
