//! The problems of cases or queries, as named columns.
//!
//! A flat table has one cell for each row in every column. A nested one has a column for each path, with any number of
//! cells for a row, and says which row owns each cell:
//!
//! ```text
//! {"items": ["book", "toy"]}      column items    book  toy  food
//! {}                              owners          0     0    2
//! {"items": ["food"]}
//! ```

use indexmap::{IndexMap, IndexSet};

use super::{Column, Conventions, FileLayout, MISSING_SYMBOL, Names, Symbols, Values};
use crate::error::refuse;
use crate::limits::MAX_ATTRIBUTES;
use crate::output::quoted;

/// The shape of nested problems.
#[derive(Clone, Debug, PartialEq)]
struct Nesting {
    rows: usize,
    /// For each column, the row that has each cell. These never fall.
    owners: Vec<Vec<u32>>,
}

/// A column, with the row that has each cell unless there is one cell for each row.
pub(crate) type FeatureValues<'a> = (&'a Column, Option<&'a [u32]>);

/// Problems as named columns. It is flat, with a cell for each row in every column, unless it was read from nested cases.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    columns: Vec<Column>,
    nesting: Option<Nesting>,
    pub(crate) conventions: Conventions,
}

impl Table {
    /// Checks that the columns make a table.
    pub fn new(columns: Vec<Column>) -> crate::Result<Table> {
        let Some(first) = columns.first() else {
            refuse!("there is no attribute"; "a case needs at least one column besides the target");
        };
        if columns.len() > MAX_ATTRIBUTES {
            refuse!("there are {} attributes, and the limit is {MAX_ATTRIBUTES}", columns.len(); "leave some out");
        }
        let mut names = IndexSet::new();
        for column in &columns {
            column.check(first.rows())?;
            if !names.insert(&column.name) {
                refuse!("two columns are named {}", quoted(&column.name); "rename one");
            }
        }
        let conventions = Conventions { layout: FileLayout::usual(columns.len()), ..Conventions::default() };
        Ok(Table { columns, nesting: None, conventions })
    }

    /// A nested table, from each path's values and their owners. A path that leads to both symbols and numbers has a
    /// column for each. Paths are sorted, so that the order of the keys in a file decides nothing.
    pub(super) fn nested(rows: usize, mut paths: Vec<(Column, Vec<u32>)>, conventions: &Conventions) -> Table {
        paths.sort_by(|one, other| path_order(&one.0).cmp(&path_order(&other.0)));
        let (columns, owners): (Vec<_>, _) = paths.into_iter().unzip();
        let conventions = Conventions { layout: FileLayout::usual(columns.len()), ..conventions.clone() };
        Table { columns, nesting: Some(Nesting { rows, owners }), conventions }
    }

    /// Whether a row can have a set of values in a column.
    pub fn is_nested(&self) -> bool {
        self.nesting.is_some()
    }

    /// For work that takes one cell of each column for a row.
    pub(crate) fn check_flat(&self) -> crate::Result<()> {
        if self.is_nested() {
            refuse!("a measure compares nested cases only where the target is numeric"; "give a table");
        }
        Ok(())
    }

    pub(crate) fn features(&self) -> impl Iterator<Item = FeatureValues<'_>> {
        let owners = |place: usize| self.nesting.as_ref().map(|nesting| nesting.owners[place].as_slice());
        self.columns.iter().enumerate().map(move |(place, column)| (column, owners(place)))
    }

    /// The columns, in order. One of a nested table has all the values at its path.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The names of some columns.
    pub(crate) fn names_at(&self, places: &[usize]) -> Vec<String> {
        places.iter().map(|&place| self.columns()[place].name.clone()).collect()
    }

    /// What one row has for each attribute. The values of a set are listed.
    pub(crate) fn texts(&self, row: usize) -> IndexMap<String, Option<String>> {
        let mut texts: IndexMap<String, Option<String>> = IndexMap::new();
        for (column, owners) in self.features() {
            let text = texts.entry(column.name.clone()).or_default();
            let values = text.take().into_iter().chain(cells_of(owners, row).filter_map(|cell| column.text(cell)));
            *text = values.reduce(|list, value| list + ", " + &value);
        }
        texts
    }

    pub(crate) fn names(&self) -> Names {
        Names::new(self.columns.iter().map(|column| column.name.clone()))
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.nesting.as_ref().map_or_else(|| self.columns[0].rows(), |nesting| nesting.rows)
    }

    /// The same cells, with the given symbols of each column first among its symbols, whether or not a row has them.
    pub(crate) fn with_symbols_first(mut self, first: &[Vec<String>]) -> Table {
        for (column, first) in self.columns.iter_mut().zip(first) {
            let Values::Symbols(Symbols { names, codes }) = &mut column.values else { continue };
            let own = std::mem::replace(names, first.iter().cloned().collect());
            let recoded: Vec<u32> = own.into_iter().map(|name| names.insert_full(name).0 as u32).collect();
            codes.iter_mut().for_each(|code| *code = recoded.get(*code as usize).copied().unwrap_or(MISSING_SYMBOL));
        }
        self
    }

    /// The given rows, in that order.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn select(&self, rows: &[usize]) -> Table {
        if self.is_nested() {
            assert!(rows.iter().all(|&row| row < self.rows()), "there is no such row");
            let paths = self.features().map(|feature| select_path(feature, rows));
            Table::nested(rows.len(), paths.filter(|(_, owners)| !owners.is_empty()).collect(), &self.conventions)
        } else {
            let columns = self.columns.iter().map(|column| column.select(rows)).collect();
            Table { columns, nesting: None, conventions: self.conventions.clone() }
        }
    }
}

pub(super) fn path_order(path: &Column) -> (&str, bool) {
    (&path.name, matches!(path.values, Values::Numbers(_)))
}

/// The cells of a column that one row has.
pub(crate) fn cells_of(owners: Option<&[u32]>, row: usize) -> std::ops::Range<usize> {
    let first_cell = |row: usize| owners.map_or(row, |owners| owners.partition_point(|&owner| (owner as usize) < row));
    first_cell(row)..first_cell(row + 1)
}

fn select_path((column, owners): FeatureValues, rows: &[usize]) -> (Column, Vec<u32>) {
    let kept = rows.iter().zip(0..).flat_map(|(&row, owner)| cells_of(owners, row).map(move |cell| (cell, owner)));
    let (cells, owners): (Vec<usize>, Vec<u32>) = kept.unzip();
    (column.select(&cells), owners)
}
