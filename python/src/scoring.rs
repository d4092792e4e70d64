//! The batch evaluator and the similarity matrix.

use std::sync::{Arc, Mutex, PoisonError};

use casebound::measure::MeasureSource;
use casebound::score::{Backend, ErrorValue, Evaluator, ScoreSettings, Scores, SimilarityMatrix};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use crate::columns::{PyCases, PyColumn, table};
use crate::errors::exception;
use crate::runner::{PyBackend, Runner, warn};
use crate::values::parse;

/// The name of a baseline, or a measure as its file has it.
fn source(measure: &Bound<PyAny>, what: impl std::fmt::Display) -> PyResult<MeasureSource> {
    if measure.is_instance_of::<PyString>() {
        parse(measure, what)
    } else {
        parse(measure, what).map(MeasureSource::Given)
    }
}

#[pyclass(frozen, module = "casebound._core")]
pub struct Scorer {
    evaluator: Arc<Mutex<Evaluator>>,
    backend: Backend,
}

#[pymethods]
impl Scorer {
    #[new]
    fn new(
        py: Python,
        cases: PyCases,
        bins: &Bound<PyAny>,
        errors: &Bound<PyAny>,
        solution_similarity: &Bound<PyAny>,
        backend: PyBackend,
        expected_batches: usize,
    ) -> PyResult<Scorer> {
        let defaults = ScoreSettings::default();
        let settings = ScoreSettings {
            errors: parse::<Option<_>>(errors, "errors")?.unwrap_or(defaults.errors),
            bins: parse::<Option<_>>(bins, "bins")?.unwrap_or(defaults.bins),
            solution_similarity: parse(solution_similarity, "solution_similarity")?,
            expected_batches,
            ..defaults
        };
        let backend = backend.read()?;
        let evaluator = Evaluator::new(cases.read(py)?, settings, &backend).map_err(exception)?;
        Ok(Scorer { evaluator: Arc::new(Mutex::new(evaluator)), backend })
    }

    fn used_gpu(&self) -> bool {
        self.backend.used_gpu()
    }

    fn score<'py>(
        &self,
        py: Python<'py>,
        measures: Vec<Bound<PyAny>>,
        runner: &Runner,
    ) -> PyResult<Bound<'py, PyDict>> {
        let read = |(measure, number)| source(measure, format_args!("measure {number} of {}", measures.len()));
        let sources = measures.iter().zip(1..).map(read).collect::<PyResult<Vec<_>>>()?;
        let evaluator = self.evaluator.clone();
        let scores = runner.run(py, move |progress| {
            evaluator.lock().unwrap_or_else(PoisonError::into_inner).score(&sources, progress)
        })?;
        warn(py, self.backend.take_notes())?;
        by_name(py, &scores)
    }

    fn score_matrix<'py>(
        &self,
        py: Python<'py>,
        matrix: PyReadonlyArray2<f64>,
        runner: &Runner,
    ) -> PyResult<Bound<'py, PyDict>> {
        let cells: Vec<f64> = matrix.as_array().iter().copied().collect();
        let evaluator = self.evaluator.clone();
        let scores = runner.run(py, move |progress| {
            evaluator.lock().unwrap_or_else(PoisonError::into_inner).score_matrix(cells.into_iter().map(Ok), progress)
        })?;
        warn(py, self.backend.take_notes())?;
        by_name(py, &[scores])
    }
}

/// An array for each error, and a matrix for the profiles and for any boundaries.
fn by_name<'py>(py: Python<'py>, scores: &[Scores]) -> PyResult<Bound<'py, PyDict>> {
    let results = PyDict::new(py);
    for error in scores.iter().take(1).flat_map(|first| first.errors.keys()) {
        let values = scores.iter().map(|each| each.errors[error]);
        let count = |value| if let ErrorValue::Count(count) = value { Some(count) } else { None };
        let name = error.to_string();
        let Some(counts) = values.clone().map(count).collect::<Option<Vec<_>>>() else {
            results.set_item(name, PyArray1::from_iter(py, values.map(ErrorValue::as_f64)))?;
            continue;
        };
        match counts.iter().map(|&count| i64::try_from(count)).collect::<Result<Vec<_>, _>>() {
            Ok(counts) => results.set_item(name, counts.into_pyarray(py))?,
            // Only Python's own integers hold these.
            Err(_) => results.set_item(name, py.import("numpy")?.call_method1("array", (counts, "object"))?)?,
        }
    }
    let profiles: Vec<_> = scores.iter().map(|each| each.profile.clone()).collect();
    results.set_item("profile", PyArray2::from_vec2(py, &profiles)?)?;
    if let Some(boundaries) = scores.iter().map(|each| each.boundary.clone()).collect::<Option<Vec<_>>>() {
        results.set_item("boundary", PyArray2::from_vec2(py, &boundaries)?)?;
    }
    Ok(results)
}

#[pyfunction]
pub fn similarity<'py>(
    py: Python<'py>,
    cases: Vec<PyColumn>,
    measure: &Bound<PyAny>,
    backend: PyBackend,
    runner: &Runner,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let (cases, source, backend) = (table(cases)?, source(measure, "the measure")?, backend.read()?);
    let used = backend.clone();
    let cells = runner.run(py, move |progress| SimilarityMatrix::new(&cases, &source, &used)?.to_vec(progress))?;
    warn(py, backend.take_notes())?;
    Ok(cells.into_pyarray(py))
}
