//! Retrieving a model's cases, adding to them and taking some out.

use casebound::cases::{Column, Table};
use casebound::model::Retrieved;
use casebound::report::{retrieval_columns, retrieval_rows};
use casebound::{Progress, Result};
use numpy::IntoPyArray;
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::columns::{PyCases, PyColumn, table};
use crate::model::{Flat, Model};
use crate::runner::Runner;
use crate::values::text;

/// With no queries, each case is one, and is left out of its own list.
fn lists(
    model: &Model,
    queries: Option<Table>,
    count: usize,
    same: &[String],
    progress: &Progress,
) -> Result<Vec<Vec<Retrieved>>> {
    match queries {
        Some(queries) => model.retriever()?.nearest(&queries, count, same, progress),
        None => model.retriever()?.nearest_others(count, same, progress),
    }
}

#[pyfunction]
pub fn nearest<'py>(
    py: Python<'py>,
    model: &Model,
    queries: Option<Vec<PyColumn>>,
    count: usize,
    same: Vec<String>,
    runner: &Runner,
) -> PyResult<(Flat<'py, f64>, Flat<'py, isize>)> {
    let model = model.clone();
    let queries = queries.map(table).transpose()?;
    let (distances, rows): (Vec<f64>, Vec<isize>) = runner.run(py, move |progress| {
        let none = (f64::INFINITY, model.0.cases().rows() as isize);
        let padded = |list: Vec<Retrieved>| {
            let found = list.into_iter().map(|near| (1.0 - near.similarity, near.row as isize));
            found.chain(std::iter::repeat(none)).take(count)
        };
        Ok(lists(&model, queries, count, &same, progress)?.into_iter().flat_map(padded).unzip())
    })?;
    Ok((distances.into_pyarray(py), rows.into_pyarray(py)))
}

#[pyfunction]
pub fn retrieve(
    py: Python,
    model: &Model,
    queries: Vec<PyColumn>,
    count: usize,
    same: Vec<String>,
    runner: &Runner,
) -> PyResult<String> {
    let model = model.clone();
    let queries = table(queries)?;
    runner.run(py, move |progress| {
        let cases = model.0.cases();
        let places = Column::numbers("", (0..queries.rows()).map(|place| place as f64).collect());
        let mut rows: Vec<Value> = Vec::new();
        for (query, list) in lists(&model, Some(queries), count, &same, progress)?.iter().enumerate() {
            rows.extend(retrieval_rows(cases, (&places, query), list).map(Value::from_iter));
        }
        Ok(text(&json!({"columns": retrieval_columns(cases, &[]), "data": rows})))
    })
}

#[pyfunction]
pub fn add(py: Python, model: &Model, cases: PyCases, runner: &Runner) -> PyResult<(Model, String, String)> {
    let model = model.0.clone();
    let cases = cases.read(py)?;
    runner.run(py, move |progress| {
        let (model, retention) = model.add(&cases, progress)?;
        Ok((Model::of(model), text(&retention), retention.to_string()))
    })
}

#[pyfunction]
pub fn remove(py: Python, model: &Model, names: Vec<String>, runner: &Runner) -> PyResult<Model> {
    let model = model.0.clone();
    runner.run(py, move |progress| model.remove(&names, progress).map(Model::of))
}
