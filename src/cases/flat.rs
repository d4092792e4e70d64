//! Nested cases as a table, which a measure can compare. That needs a single value at each path.

use super::{Column, Table, Values, cells_of};
use crate::Result;
use crate::error::refuse;
use crate::message::Place;
use crate::output::{listed, quoted};

/// The values at one path: a column of symbols, one of numbers, or both, each with the rows that have its cells.
type PathValues<'a> = [super::FeatureValues<'a>];

/// A cell for each row. Numbers beside symbols become symbols.
fn single_values(name: &str, path: &PathValues, rows: usize, place: &dyn Fn(usize) -> Place) -> Result<Column> {
    let mut cells = Vec::with_capacity(rows);
    for row in 0..rows {
        let mut values =
            path.iter().flat_map(|&(column, owners)| cells_of(owners, row).map(move |cell| (column, cell)));
        cells.push(values.next());
        if values.next().is_some() {
            refuse!(
                at place(row), "{} has several values, and a measure compares single ones", quoted(name);
                "give each its own key, or train with " [ignore = name]
            );
        }
    }
    if let [(Column { values: Values::Numbers(numbers), .. }, _)] = path {
        return Ok(Column::numbers(
            name,
            cells.iter().map(|cell| cell.map_or(f64::NAN, |(_, at)| numbers[at])).collect(),
        ));
    }
    let texts: Vec<_> = cells.iter().map(|cell| cell.and_then(|(column, at)| column.text(at))).collect();
    Ok(Column::symbols(name, texts.iter().map(Option::as_deref)))
}

impl Table {
    /// Nested cases as a flat table with a column for each path, unless a case has several values at one.
    pub fn flattened(&self) -> Result<Table> {
        self.flattened_at(&|row| format!("row {}", row + 1).into())
    }

    /// `place` says where a row is.
    pub(crate) fn flattened_at(&self, place: &dyn Fn(usize) -> Place) -> Result<Table> {
        let features: Vec<_> = self.features().collect();
        let mut columns = Vec::new();
        for path in features.chunk_by(|a, b| a.0.name == b.0.name) {
            let name = &path[0].0.name;
            if let [(symbols, _), _] = path {
                let word = quoted(&symbols.text(0).unwrap_or_default());
                refuse!(
                    "{} has both numbers and words, such as {word}", quoted(name);
                    "pass " [missing = word] " if it means a missing value, or " [symbolic = name]
                );
            }
            columns.push(single_values(name, path, self.rows(), place)?);
        }
        let mut table = Table::new(columns)?;
        table.conventions.missing = self.conventions.missing.clone();
        table.conventions.encoding = self.conventions.encoding.clone();
        Ok(table)
    }

    /// Nested queries with the columns of a flat model. A path that they lack is blank.
    pub(crate) fn flattened_like(&self, model: &Table, place: &dyn Fn(usize) -> Place) -> Result<Table> {
        let features: Vec<_> = self.features().collect();
        let path = |name: &str| {
            let first = features.partition_point(|(column, _)| column.name.as_str() < name);
            &features[first..features.partition_point(|(column, _)| column.name.as_str() <= name)]
        };
        let names = || model.columns().iter().map(|column| column.name.as_str());
        if !features.is_empty() && names().all(|name| path(name).is_empty()) {
            refuse!("the queries have none of the model's paths"; "these are " (listed(names().map(quoted))));
        }
        let columns = names().map(|name| single_values(name, path(name), self.rows(), place));
        Table::new(columns.collect::<Result<_>>()?)?.arranged_like(model)
    }
}
