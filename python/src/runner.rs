//! Runs the library's work on other threads, while the calling one watches for Ctrl-C without holding the GIL.
//!
//! Every call that may use rayon must come through here. Its global pool would have no threads after a `fork`.

use std::ffi::CString;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use casebound::Progress;
use casebound::score::Backend;
use pyo3::exceptions::{PyRuntimeError, PyRuntimeWarning};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::exception;
use crate::values::parse;

const TICK: Duration = Duration::from_millis(100);
const MAX_IDLE_POOLS: usize = 8;

/// A call takes a pool out, so calls from several threads never wait for each other. It is locked only with the GIL
/// held, and so never during a `fork`.
static IDLE: Mutex<Vec<Pool>> = Mutex::new(Vec::new());

struct Pool {
    process: u32,
    size: usize,
    threads: ThreadPool,
}

impl Pool {
    fn take(size: usize) -> PyResult<Pool> {
        let (mut idle, process) = (IDLE.lock().expect("no panic under the lock"), std::process::id());
        // The threads of another process cannot even be told to end.
        idle.extract_if(.., |pool| pool.process != process).for_each(std::mem::forget);
        if let Some(index) = idle.iter().rposition(|pool| pool.size == size) {
            return Ok(idle.remove(index));
        }
        let threads = ThreadPoolBuilder::new().num_threads(size).build();
        let threads =
            threads.map_err(|cause| PyRuntimeError::new_err(format!("no threads could be started: {cause}")))?;
        Ok(Pool { process, size, threads })
    }

    fn give_back(self) {
        let mut idle = IDLE.lock().expect("no panic under the lock");
        idle.push(self);
        if idle.len() > MAX_IDLE_POOLS {
            idle.remove(0);
        }
    }
}

/// How a call is run: on how many threads (0 for one on each core), and who is told of its progress.
#[pyclass(frozen, module = "casebound._core")]
#[derive(Default)]
pub struct Runner {
    threads: usize,
    report: Option<Py<PyAny>>,
}

#[pymethods]
impl Runner {
    #[new]
    fn new(threads: usize, report: Option<Py<PyAny>>) -> Runner {
        Runner { threads, report }
    }
}

impl Runner {
    pub fn run<T: Send + 'static>(
        &self,
        py: Python,
        job: impl FnOnce(&Progress) -> casebound::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        self.run_with(py, Progress::default(), job)
    }

    /// An exception ends the wait at once. The job owns its data, and ends when it next looks at its progress.
    pub fn run_with<T: Send + 'static>(
        &self,
        py: Python,
        progress: Progress,
        job: impl FnOnce(&Progress) -> casebound::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let (pool, progress, (sender, receiver)) = (Pool::take(self.threads)?, Arc::new(progress), channel());
        let shared = Arc::clone(&progress);
        pool.threads.spawn(move || drop(sender.send(catch_unwind(AssertUnwindSafe(|| job(&shared))))));
        let outcome = py.detach(move || {
            loop {
                match receiver.recv_timeout(TICK) {
                    Ok(outcome) => return Ok::<_, PyErr>(outcome),
                    Err(RecvTimeoutError::Timeout) => {
                        Python::attach(|py| self.tick(py, progress.fraction())).inspect_err(|_| progress.abandon())?
                    }
                    Err(RecvTimeoutError::Disconnected) => unreachable!("the job sends even a panic"),
                }
            }
        })?;
        pool.give_back();
        outcome.unwrap_or_else(|panic| resume_unwind(panic)).map_err(exception)
    }

    fn tick(&self, py: Python, fraction: f64) -> PyResult<()> {
        py.check_signals()?;
        self.report.iter().try_for_each(|report| report.call1(py, (fraction,)).map(drop))
    }
}

/// The name of a backend, and a part of an adapter's.
#[derive(FromPyObject)]
pub struct PyBackend<'py>(Bound<'py, PyAny>, Option<String>);

impl PyBackend<'_> {
    pub fn read(&self) -> PyResult<Backend> {
        Ok(Backend::new(parse(&self.0, "backend")?, self.1.clone()))
    }
}

/// Warns of what happened on the way, such as that the GPU failed and the CPU took over.
pub fn warn(py: Python, notes: impl IntoIterator<Item = String>) -> PyResult<()> {
    let category = py.get_type::<PyRuntimeWarning>();
    notes.into_iter().try_for_each(|note| PyErr::warn(py, &category, &CString::new(note)?, 2))
}
