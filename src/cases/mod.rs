//! Cases and queries: what they are, and how they are read.

mod labels;
mod table;

pub use labels::Labels;
pub use table::{Column, MISSING_SYMBOL, Symbols, Table, Values};

/// Solved problems: attributes, and the label that each one has.
#[derive(Clone, Debug)]
pub struct Cases {
    /// The problems.
    pub attributes: Table,
    /// The labels; none is missing.
    pub target: Column,
    /// What names each case in an explanation: the `--id` column, or else `line`, its line in the file.
    pub ids: Column,
}

impl Cases {
    /// The number of cases.
    pub fn rows(&self) -> usize {
        self.attributes.rows()
    }

    /// The given cases, in that order, with no trace of the others.
    pub fn select(&self, rows: &[usize]) -> Cases {
        Cases { attributes: self.attributes.select(rows), target: self.target.select(rows), ids: self.ids.select(rows) }
    }
}
