//! The library's errors as Python's exceptions.

use casebound::Error;
use pyo3::PyErr;
use pyo3::exceptions::{PyRuntimeError, PyValueError};

/// The library's remedies name options of the command line. These are their names in Python.
const SPELLINGS: [(&str, &str); 11] = [
    (" with --target", " as y"),
    ("--method ccbi", "method='ccbi'"),
    ("--uncalibrated", "confidence_level=None"),
    ("--confidence", "confidence_level"),
    ("--log-target", "log_target"),
    ("--backend cpu", "backend='cpu'"),
    ("--backend", "backend"),
    ("--adapter", "adapter"),
    ("--symbolic", "symbolic with"),
    ("--error", "error"),
    ("--bins", "bins"),
];

pub fn exception(error: Error) -> PyErr {
    let message = SPELLINGS.iter().fold(error.to_string(), |text, (option, parameter)| text.replace(option, parameter));
    match error {
        Error::Input(_) => PyValueError::new_err(message),
        // The kind chooses the subclass of `OSError`.
        Error::Io { cause, .. } => std::io::Error::new(cause.kind(), message).into(),
        _ => PyRuntimeError::new_err(message),
    }
}
