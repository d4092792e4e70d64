//! A model of any kind, as a Python object.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use casebound::model::{self, Options, Retriever};
use casebound::{Progress, report};
use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde_json::json;

use crate::asking::{self, Classes, Queries, Report};
use crate::columns::{PyCases, PyQueries};
use crate::errors::{exception, spell_parameter};
use crate::runner::{PyBackend, Runner, warn};
use crate::values::{parse, text};

pub type Flat<'py, T> = Bound<'py, PyArray1<T>>;

#[pyclass(frozen, module = "casebound._core")]
#[derive(Clone)]
pub struct Model(pub Arc<model::Model>, Arc<OnceLock<Retriever>>);

impl Model {
    pub fn of(model: model::Model) -> Model {
        Model(model.into(), Arc::default())
    }

    /// It is prepared by the first call that needs it.
    pub fn retriever(&self) -> casebound::Result<&Retriever> {
        match self.1.get() {
            Some(retriever) => Ok(retriever),
            None => self.0.retriever().map(|retriever| self.1.get_or_init(|| retriever)),
        }
    }

    /// Runs a job on queries of either shape, and warns of what was noted in reading them.
    fn ask<T: Send + 'static>(
        &self,
        py: Python,
        queries: PyQueries,
        runner: &Runner,
        job: impl FnOnce(&model::Model, Queries, &Progress) -> casebound::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let (sender, notes) = std::sync::mpsc::channel();
        let (model, queries) = (self.0.clone(), queries.read(sender)?);
        let result = runner.run(py, move |progress| job(&model, queries, progress))?;
        warn(py, notes.try_iter()).map(|()| result)
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python, json: String) -> PyResult<Model> {
        Runner::default().run(py, move |_| model::Model::from_json(&json).map(Model::of))
    }

    fn __getnewargs__(&self, py: Python) -> PyResult<(String,)> {
        let mut json = Vec::new();
        py.detach(|| self.0.write(&mut json))?;
        Ok((String::from_utf8(json)?,))
    }

    #[staticmethod]
    fn read(py: Python, path: PathBuf) -> PyResult<Model> {
        Runner::default().run(py, move |_| model::Model::read(path).map(Model::of))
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
    fn train(
        py: Python,
        cases: PyCases,
        labels: &Bound<PyAny>,
        options: &Bound<PyAny>,
        backend: PyBackend,
        time_limit: Option<f64>,
        runner: &Runner,
    ) -> PyResult<Model> {
        let cases = cases.read(py)?;
        let settings =
            parse::<Options>(options, "parameters")?.resolve_as(&cases, parse(labels, "labels")?).map_err(exception)?;
        let backend = backend.read()?;
        let limit = time_limit.map(Duration::try_from_secs_f64).transpose();
        let limit = limit.map_err(|cause| PyValueError::new_err(format!("time_limit: {cause}")))?;
        let progress = limit.map_or_else(Progress::default, Progress::with_time_limit);
        let used = backend.clone();
        let model =
            runner.run_with(py, progress, move |progress| model::Model::train(cases, &settings, &used, progress))?;
        warn(py, backend.take_notes())?;
        Ok(Model::of(model))
    }

    fn description(&self) -> String {
        let table = &self.0.cases().attributes;
        let names: Vec<_> = table.columns().iter().filter(|_| !table.is_nested()).map(|column| &column.name).collect();
        let mut description =
            json!({"attributes": names, "time": self.0.cases().time, "settings": self.0.settings().options()});
        if !self.0.classes().is_empty() {
            description["classes"] = json!(self.0.classes());
        }
        text(&description)
    }

    fn cases(&self) -> usize {
        self.0.cases().rows()
    }

    fn measures(&self) -> PyResult<String> {
        Ok(text(&[self.0.measure().map_err(exception)?]))
    }

    fn summary(&self, py: Python, runner: &Runner) -> PyResult<(String, String)> {
        let model = self.0.clone();
        runner.run(py, move |_| {
            let summary = report::summarise(&model).spelled(|setting| format!("`{}`", spell_parameter(setting)));
            Ok((text(&summary), summary.to_string()))
        })
    }

    fn intervals<'py>(
        &self,
        py: Python<'py>,
        queries: PyQueries,
        levels: Vec<Option<f64>>,
        runner: &Runner,
    ) -> PyResult<(Flat<'py, f64>, Flat<'py, f64>, Flat<'py, bool>)> {
        let (points, ends, outside) = self.ask(py, queries, runner, move |model, queries, progress| {
            asking::intervals(model, queries, &levels, progress)
        })?;
        Ok((points.into_pyarray(py), ends.into_pyarray(py), outside.into_pyarray(py)))
    }

    #[allow(clippy::type_complexity, reason = "Python unpacks it")]
    fn classes<'py>(
        &self,
        py: Python<'py>,
        queries: PyQueries,
        level: Option<f64>,
        for_each_class: bool,
        runner: &Runner,
    ) -> PyResult<(Flat<'py, isize>, Flat<'py, f64>, Flat<'py, bool>, Flat<'py, bool>)> {
        let Classes { labels, probabilities, sets, outside } =
            self.ask(py, queries, runner, move |model, queries, progress| {
                asking::classes(model, queries, level, for_each_class, progress)
            })?;
        Ok((labels.into_pyarray(py), probabilities.into_pyarray(py), sets.into_pyarray(py), outside.into_pyarray(py)))
    }

    fn explain(
        &self,
        py: Python,
        queries: PyQueries,
        titles: Vec<String>,
        level: Option<f64>,
        comparables: usize,
        runner: &Runner,
    ) -> PyResult<Vec<Report>> {
        self.ask(py, queries, runner, move |model, queries, progress| {
            asking::explain(model, queries, &titles, level, comparables, progress)
        })
    }
}
