//! Cases and queries from NumPy's arrays. They are copied, so Python may change its own while a job runs.

use std::sync::mpsc::Sender;

use casebound::cases::{
    Cases, Column, MISSING_SYMBOL, Notation, ReadOptions, Symbols, Table, Values, read_nested_cases_from,
};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::asking::Queries;
use crate::errors::exception;

/// A `Column` of `_columns.py`.
#[derive(FromPyObject)]
pub struct PyColumn<'py> {
    name: String,
    values: Bound<'py, PyAny>,
    /// What the values stand for, if they are codes. An empty symbol is a missing one, as in a file.
    symbols: Option<Vec<String>>,
    dates: bool,
}

impl PyColumn<'_> {
    pub fn read(self) -> PyResult<Column> {
        let values = match self.symbols {
            None => Values::Numbers(self.values.extract::<PyReadonlyArray1<f64>>()?.as_array().to_vec()),
            Some(names) => {
                // Two of Python's values, such as 1 and "1", may be one symbol.
                let distinct: Symbols = names.iter().map(|name| (!name.is_empty()).then_some(name.as_str())).collect();
                let recode = |&code: &isize| distinct.codes.get(code as usize).copied().unwrap_or(MISSING_SYMBOL);
                let codes = self.values.extract::<PyReadonlyArray1<isize>>()?.as_array().iter().map(recode).collect();
                Values::Symbols(Symbols { codes, names: distinct.names })
            }
        };
        Ok(Column {
            name: self.name,
            values,
            notation: if self.dates { Notation::Dates(None) } else { Notation::Plain },
        })
    }
}

pub fn table(columns: Vec<PyColumn>) -> PyResult<Table> {
    Table::new(columns.into_iter().map(PyColumn::read).collect::<PyResult<_>>()?).map_err(exception)
}

/// A `NestedCases` of `_nested.py`, or a `Cases` of `_columns.py`: the attributes, the target and the names.
/// A table also has any groups, the name of any time, and the names of the attributes that are only kept.
#[derive(FromPyObject)]
pub enum PyCases<'py> {
    Table(Vec<PyColumn<'py>>, PyColumn<'py>, PyColumn<'py>, Option<PyColumn<'py>>, Option<String>, Vec<String>),
    Nested { lines: String, symbolic: Vec<String>, target: PyColumn<'py>, ids: PyColumn<'py> },
}

impl PyCases<'_> {
    pub fn read(self, py: Python) -> PyResult<Cases> {
        let cases = match self {
            PyCases::Table(attributes, target, ids, groups, time, keep) => {
                let mut cases = Cases::with_ids(table(attributes)?, target.read()?, ids.read()?)
                    .and_then(|cases| cases.keeping(&keep));
                if let Some(groups) = groups.map(PyColumn::read).transpose()? {
                    cases = cases.and_then(|cases| cases.with_groups(groups));
                }
                if let Some(time) = time {
                    cases = cases.and_then(|cases| cases.with_time(&time));
                }
                cases
            }
            PyCases::Nested { lines, symbolic, target, ids } => {
                let options = ReadOptions { target: Some(target.name.clone()), symbolic, ..ReadOptions::default() };
                let reading = py.detach(|| read_nested_cases_from(lines.as_bytes(), "X", &options));
                let (mut attributes, target) = (reading.map_err(exception)?.cases.attributes, target.read()?);
                if target.numeric_labels().is_ok() {
                    attributes = attributes.flattened().map_err(exception)?;
                }
                Cases::with_ids(attributes, target, ids.read()?)
            }
        };
        cases.map_err(exception)
    }
}

/// Columns, or nested queries as JSON Lines.
#[derive(FromPyObject)]
pub enum PyQueries<'py> {
    Table(Vec<PyColumn<'py>>),
    Lines(String),
}

impl PyQueries<'_> {
    pub fn read(self, notes: Sender<String>) -> PyResult<Queries> {
        Ok(match self {
            PyQueries::Table(columns) => Queries::Table(table(columns)?),
            PyQueries::Lines(lines) => Queries::Lines(lines, notes),
        })
    }
}
