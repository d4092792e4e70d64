//! Training, asking and saving a model of either kind.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use casebound::cases::{Problems, Table};
use casebound::lid::{Answer, Classifier};
use casebound::model::{self, Regressor};
use casebound::report::{self, Document};
use casebound::{Error, Progress, Result};
use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde_json::json;

use crate::columns::{PyCases, PyColumn, table};
use crate::errors::exception;
use crate::runner::{PyBackend, Runner, warn_of_notes};
use crate::values::{parse, text};

/// The pairs of a query and a case between two looks at the progress.
const PAIRS_AT_ONCE: usize = 1 << 30;
const EXPLAINED_AT_ONCE: usize = 256;

type Flat<'py, T> = Bound<'py, PyArray1<T>>;
/// JSON, text and HTML.
type Report = (String, String, String);

#[pyclass(frozen, module = "casebound._core")]
pub struct Model(Arc<model::Model>);

fn regressor(model: &model::Model) -> Result<&Regressor> {
    let model::Model::Regression(regressor) = model else { return Err(Error::Input("this is a classifier".into())) };
    Ok(regressor)
}

fn classifier(model: &model::Model) -> Result<&Classifier> {
    let model::Model::Classification(classifier) = model else {
        return Err(Error::Input("this is a regressor".into()));
    };
    Ok(classifier)
}

fn attributes(model: &model::Model) -> Result<&Table> {
    match model {
        model::Model::Regression(regressor) => Ok(&regressor.cases().attributes),
        model::Model::Classification(classifier) => match &classifier.cases().problems {
            Problems::Table(table) => Ok(table),
            Problems::Nested(_) => Err(Error::Input(
                "this model has nested cases, and Python takes only tables; use the command line".into(),
            )),
        },
    }
}

/// Gives `each` the queries in order, in parts between which the job can stop.
fn in_parts(
    model: &model::Model,
    queries: &Table,
    progress: &Progress,
    mut each: impl FnMut(&Table) -> Result<()>,
) -> Result<()> {
    let (rows, at_once) = (queries.rows(), PAIRS_AT_ONCE.div_ceil(attributes(model)?.rows()));
    if rows <= at_once {
        return each(queries);
    }
    progress.expect(rows as u64);
    for start in (0..rows).step_by(at_once) {
        let part: Vec<usize> = (start..rows.min(start + at_once)).collect();
        each(&queries.select(&part))?;
        progress.advance(part.len() as u64)?;
    }
    Ok(())
}

fn shown(data: &impl serde::Serialize, document: Document) -> Report {
    (text(data), document.text(), document.html())
}

impl Model {
    /// Calls `each` with every answer and the index of its class in `classes`, and collects what it adds.
    fn classify<T: Send + 'static>(
        &self,
        py: Python,
        queries: Vec<PyColumn>,
        classes: Vec<String>,
        runner: &Runner,
        each: impl Fn(&Answer, &HashMap<&str, usize>, &mut Vec<T>) + Send + 'static,
    ) -> PyResult<Vec<T>> {
        let (model, queries) = (self.0.clone(), table(queries)?);
        runner.run(py, move |progress| {
            let (places, mut results) = (classes.iter().map(String::as_str).zip(0..).collect(), Vec::new());
            in_parts(&model, &queries, progress, |part| {
                let answers = classifier(&model)?.classify(part)?;
                answers.iter().for_each(|answer| each(answer, &places, &mut results));
                Ok(())
            })?;
            Ok(results)
        })
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python, json: String) -> PyResult<Model> {
        Runner::default().run(py, move |_| Ok(Model(model::Model::from_json(&json)?.into())))
    }

    fn __getnewargs__(&self, py: Python) -> PyResult<(String,)> {
        let mut json = Vec::new();
        py.detach(|| self.0.write(&mut json))?;
        Ok((String::from_utf8(json)?,))
    }

    #[staticmethod]
    fn read(py: Python, path: PathBuf) -> PyResult<Model> {
        Runner::default().run(py, move |_| Ok(Model(model::Model::read(path)?.into())))
    }

    fn write(&self, py: Python, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).map_err(exception)
    }

    fn export(&self, py: Python, path: PathBuf, to: &Bound<PyAny>) -> PyResult<Vec<String>> {
        let (model, format) = (self.0.clone(), parse(to, "to")?);
        Runner::default().run(py, move |progress| {
            let export = report::export_measure(&model, format, &path)?;
            progress.advance(0)?;
            export.save(path).map(|()| export.notes)
        })
    }

    #[staticmethod]
    fn train_regressor(
        py: Python,
        cases: PyCases,
        settings: &Bound<PyAny>,
        backend: PyBackend,
        time_limit: Option<f64>,
        runner: &Runner,
    ) -> PyResult<Model> {
        let (cases, settings, backend) = (cases.read()?, parse(settings, "parameters")?, backend.read()?);
        let limit = time_limit.map(Duration::try_from_secs_f64).transpose();
        let limit = limit.map_err(|cause| PyValueError::new_err(format!("time_limit: {cause}")))?;
        let (progress, used) = (limit.map_or_else(Progress::default, Progress::with_time_limit), backend.clone());
        let regressor =
            runner.run_with(py, progress, move |progress| Regressor::train(&cases, &settings, &used, progress))?;
        warn_of_notes(py, &backend)?;
        Ok(Model(model::Model::Regression(regressor).into()))
    }

    #[staticmethod]
    fn train_classifier(py: Python, cases: PyCases, settings: &Bound<PyAny>, runner: &Runner) -> PyResult<Model> {
        let (cases, settings) = (cases.read()?, parse(settings, "parameters")?);
        runner.run(py, move |progress| {
            Ok(Model(model::Model::Classification(Classifier::train(cases, &settings, progress)?).into()))
        })
    }

    fn description(&self) -> PyResult<String> {
        let names: Vec<_> =
            attributes(&self.0).map_err(exception)?.columns().iter().map(|column| &column.name).collect();
        Ok(text(&match &*self.0 {
            model::Model::Regression(regressor) => json!({"attributes": names, "settings": regressor.settings()}),
            model::Model::Classification(classifier) => {
                json!({"attributes": names, "settings": classifier.settings(), "classes": classifier.classes()})
            }
        }))
    }

    fn measures(&self) -> PyResult<String> {
        Ok(text(&regressor(&self.0).map_err(exception)?.measures().collect::<Vec<_>>()))
    }

    fn summary(&self, py: Python, runner: &Runner) -> PyResult<(String, String)> {
        let model = self.0.clone();
        runner.run(py, move |_| {
            let summary = report::summarise(&model);
            Ok((text(&summary), summary.to_string()))
        })
    }

    fn intervals<'py>(
        &self,
        py: Python<'py>,
        queries: Vec<PyColumn>,
        levels: Vec<Option<f64>>,
        runner: &Runner,
    ) -> PyResult<(Flat<'py, f64>, Flat<'py, f64>, Flat<'py, bool>)> {
        if levels.is_empty() {
            return Err(PyValueError::new_err("confidence_level is empty; give at least one level, such as 0.9"));
        }
        let (model, queries) = (self.0.clone(), table(queries)?);
        let (points, ends, outside) = runner.run(py, move |progress| {
            let (mut points, mut ends, mut outside) = (Vec::new(), Vec::new(), Vec::new());
            in_parts(&model, &queries, progress, |part| {
                let by_level = regressor(&model)?.predict_levels(part, &levels)?;
                for (row, first) in by_level[0].iter().enumerate() {
                    points.push(first.point);
                    outside.push(!first.outside.is_empty());
                    for end in 0..2 {
                        ends.extend(
                            by_level.iter().map(|level| level[row].interval.map_or(f64::NAN, |ends| ends[end])),
                        );
                    }
                }
                Ok(())
            })?;
            Ok((points, ends, outside))
        })?;
        Ok((points.into_pyarray(py), ends.into_pyarray(py), outside.into_pyarray(py)))
    }

    fn classes<'py>(
        &self,
        py: Python<'py>,
        queries: Vec<PyColumn>,
        classes: Vec<String>,
        runner: &Runner,
    ) -> PyResult<Flat<'py, isize>> {
        let found = self.classify(py, queries, classes, runner, |answer, places, found| {
            found.push(places[answer.class()] as isize)
        });
        Ok(found?.into_pyarray(py))
    }

    fn probabilities<'py>(
        &self,
        py: Python<'py>,
        queries: Vec<PyColumn>,
        classes: Vec<String>,
        runner: &Runner,
    ) -> PyResult<Flat<'py, f64>> {
        let shares = self.classify(py, queries, classes, runner, |answer, places, all: &mut Vec<f64>| {
            let (start, shares) = (all.len(), answer.probabilities());
            all.resize(start + places.len(), 0.0);
            shares.iter().for_each(|(class, share)| all[start + places[class]] = *share);
            // scikit-learn takes the largest share for the class, so the winner of a tie gets one last bit more.
            if shares.get(1).is_some_and(|second| second.1 == shares[0].1) {
                all[start + places[answer.class()]] = shares[0].1.next_up();
            }
        });
        Ok(shares?.into_pyarray(py))
    }

    fn explain(
        &self,
        py: Python,
        queries: Vec<PyColumn>,
        level: Option<f64>,
        runner: &Runner,
    ) -> PyResult<Vec<Report>> {
        let (model, queries) = (self.0.clone(), table(queries)?);
        runner.run(py, move |progress| {
            let mut reports = Vec::new();
            progress.expect(queries.rows() as u64);
            for rows in (0..queries.rows()).collect::<Vec<_>>().chunks(EXPLAINED_AT_ONCE) {
                let (part, title) = (queries.select(rows), |row: usize| format!("Query {}", rows[row]));
                match &*model {
                    model::Model::Regression(regressor) => {
                        for (row, why) in regressor.explain(&part, level)?.iter().enumerate() {
                            reports.push(shown(why, report::explain_interval(title(row), regressor, why)));
                        }
                    }
                    model::Model::Classification(classifier) => {
                        for (row, why) in classifier.explain(&part, 0..rows.len())?.enumerate() {
                            reports.push(shown(&why, report::explain_class(title(row), classifier, &why)));
                        }
                    }
                }
                progress.advance(rows.len() as u64)?;
            }
            Ok(reports)
        })
    }
}
