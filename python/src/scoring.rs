//! The batch evaluator and the similarity matrix.

use std::sync::{Arc, Mutex, PoisonError};

use casebound::cases::{Labels, Table};
use casebound::limits::MAX_WRITTEN_MATRIX;
use casebound::measure::{Measure, MeasureSource};
use casebound::score::{self, Backend, Bins, ErrorFunction, ErrorValue, Problem, SimilarityMatrix, Summary, Wanted};
use casebound::{Progress, Result};
use numpy::{IntoPyArray, PyArray1, PyArray2};
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use crate::columns::{PyCases, PyColumn, table};
use crate::errors::exception;
use crate::runner::{PyBackend, Runner, warn_of_notes};
use crate::values::parse;

/// The cells of a matrix between two looks at the progress.
const CELLS_AT_ONCE: usize = 1 << 24;

/// The name of a baseline, or a measure as its file has it.
fn source(measure: &Bound<PyAny>, what: impl std::fmt::Display) -> PyResult<MeasureSource> {
    if measure.is_instance_of::<PyString>() {
        parse(measure, what)
    } else {
        parse(measure, what).map(MeasureSource::Given)
    }
}

#[pyclass(frozen, module = "casebound._core")]
pub struct Scorer(Arc<Evaluator>);

struct Evaluator {
    cases: Table,
    labels: Labels,
    bins: Bins,
    errors: Vec<ErrorFunction>,
    backend: Backend,
    loaded: Mutex<Option<Loaded>>,
}

/// The cases on a backend, coded for the levels of `like`. They stay there while measures have those levels.
struct Loaded {
    like: Option<Measure>,
    problem: Arc<Problem>,
    scorer: Box<dyn score::Scorer>,
}

impl Loaded {
    fn suits(&self, like: Option<&Measure>) -> bool {
        match (&self.like, like) {
            (Some(own), Some(other)) => own.has_levels_of(other),
            (own, other) => own.is_none() && other.is_none(),
        }
    }
}

impl Evaluator {
    fn score(
        &self,
        sources: &[MeasureSource],
        expected: usize,
        progress: &Progress,
    ) -> Result<(Arc<Problem>, Vec<Summary>)> {
        let place = |index: usize| move |error: casebound::Error| error.at(format!("measure {index}"));
        let measures = sources.iter().enumerate().map(|(index, source)| source.bind(&self.cases).map_err(place(index)));
        let measures = measures.collect::<Result<Vec<_>>>()?;
        let (like, wanted) = (Measure::with_common_levels(&measures), Wanted::of(&self.errors));

        // It is out of its place during the work, so a scorer that failed or was stopped is never used again.
        let mut slot = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        let mut loaded = match slot.take().filter(|loaded| loaded.suits(like)) {
            Some(loaded) => loaded,
            None => {
                let problem = Arc::new(Problem::new(&self.cases, self.labels.clone(), self.bins.clone(), like));
                Loaded { like: like.cloned(), scorer: self.backend.scorer(problem.clone(), wanted, expected)?, problem }
            }
        };
        let (problem, mut summaries) = (loaded.problem.clone(), Vec::with_capacity(measures.len()));
        progress.expect(problem.pairs().saturating_mul(measures.len() as u64));
        for batch in measures.chunks(problem.measures_at_once()) {
            let fixed = problem.quantise_each(batch).into_iter().zip(summaries.len()..);
            let fixed = fixed.map(|(fixed, index)| fixed.map_err(place(index))).collect::<Result<Vec<_>>>()?;
            summaries.extend(loaded.scorer.summarise(&fixed, wanted, progress)?);
        }
        *slot = Some(loaded);
        Ok((problem, summaries))
    }
}

#[pymethods]
impl Scorer {
    #[new]
    fn new(cases: PyCases, bins: &Bound<PyAny>, errors: &Bound<PyAny>, backend: PyBackend) -> PyResult<Scorer> {
        let cases = cases.read()?;
        let labels = cases.target.numeric_labels().and_then(|labels| Labels::new(&cases.target.name, labels));
        let errors = parse::<Option<Vec<_>>>(errors, "errors")?.filter(|errors| !errors.is_empty());
        Ok(Scorer(Arc::new(Evaluator {
            labels: labels.map_err(exception)?,
            cases: cases.attributes,
            bins: parse::<Option<Bins>>(bins, "bins")?.unwrap_or_default(),
            errors: errors.unwrap_or_else(|| ErrorFunction::CCBI.to_vec()),
            backend: backend.read()?,
            loaded: Mutex::new(None),
        })))
    }

    fn used_gpu(&self) -> bool {
        self.0.backend.used_gpu()
    }

    fn score<'py>(
        &self,
        py: Python<'py>,
        measures: Vec<Bound<PyAny>>,
        expected: usize,
        runner: &Runner,
    ) -> PyResult<Bound<'py, PyDict>> {
        let sources =
            measures.iter().enumerate().map(|(index, measure)| source(measure, format_args!("measure {index}")));
        let (sources, evaluator) = (sources.collect::<PyResult<Vec<_>>>()?, self.0.clone());
        let (problem, summaries) = runner.run(py, move |progress| evaluator.score(&sources, expected, progress))?;
        warn_of_notes(py, &self.0.backend)?;

        let results = PyDict::new(py);
        for &error in &self.0.errors {
            let values = summaries.iter().map(|summary| summary.error(error, &problem));
            let count = |value| if let ErrorValue::Count(count) = value { i64::try_from(count).ok() } else { None };
            match values.clone().map(count).collect::<Option<Vec<_>>>() {
                Some(counts) => results.set_item(error.name(), counts.into_pyarray(py))?,
                None => results.set_item(error.name(), PyArray1::from_iter(py, values.map(ErrorValue::as_f64)))?,
            }
        }
        let add_rows = |name: &str, row: fn(&Summary, &Problem) -> Vec<f64>| {
            let rows: Vec<_> = summaries.iter().map(|summary| row(summary, &problem)).collect();
            results.set_item(name, PyArray2::from_vec2(py, &rows)?)
        };
        add_rows("profile", Summary::profile)?;
        if self.0.errors.contains(&ErrorFunction::B2p) {
            add_rows("boundary", Summary::boundary)?;
        }
        Ok(results)
    }
}

#[pyfunction]
pub fn similarity<'py>(
    py: Python<'py>,
    cases: Vec<PyColumn>,
    measure: &Bound<PyAny>,
    backend: PyBackend,
    runner: &Runner,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let (cases, source) = (table(cases)?, source(measure, "the measure")?);
    let (size, backend) = (cases.rows(), backend.read()?);
    if size > MAX_WRITTEN_MATRIX {
        let problem = format!("a matrix may have {MAX_WRITTEN_MATRIX} cases, not {size}; a Scorer needs no matrix");
        return Err(PyValueError::new_err(problem));
    }
    let mut cells = bytemuck::allocation::try_zeroed_vec::<f64>(size * size).map_err(|()| {
        PyMemoryError::new_err(format!("there is no room for a matrix of {size} by {size} similarities"))
    })?;
    let used = backend.clone();
    let cells = runner.run(py, move |progress| {
        let mut matrix = SimilarityMatrix::on(&used, &cases, &source.bind(&cases)?)?;
        let at_once = CELLS_AT_ONCE.div_ceil(size);
        progress.expect(cells.len() as u64);
        for (part, start) in cells.chunks_mut(at_once * size).zip((0..).step_by(at_once)) {
            matrix.fill(start..start + part.len() / size, part)?;
            progress.advance(part.len() as u64)?;
        }
        Ok(cells)
    })?;
    warn_of_notes(py, &backend)?;
    Ok(cells.into_pyarray(py))
}
