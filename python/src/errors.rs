//! The library's errors as Python's exceptions.

use casebound::{Error, Setting};
use pyo3::PyErr;
use pyo3::exceptions::{PyRuntimeError, PyValueError};

/// A setting as a parameter of the package.
pub fn spell_parameter(Setting { name, value }: &Setting) -> String {
    let name = match *name {
        "uncalibrated" => return "confidence_level=None".into(),
        "target" => "y",
        "confidence" => "confidence_level",
        "group" => "groups",
        "seed" => "random_state",
        "bin_edges" => "bins",
        other => other,
    };
    match value.as_ref().map(|value| value.trim_matches('\'')) {
        None => name.into(),
        Some(column) if name == "symbolic" => format!("{name}=['{column}']"),
        Some(number) if number.parse::<f64>().is_ok() => format!("{name}={number}"),
        Some(word) => format!("{name}='{word}'"),
    }
}

pub fn exception(error: Error) -> PyErr {
    let message = error.spelled(spell_parameter);
    match error {
        Error::Input(_) => PyValueError::new_err(message),
        // The kind chooses the subclass of `OSError`.
        Error::Io { cause, .. } => std::io::Error::new(cause.kind(), message).into(),
        _ => PyRuntimeError::new_err(message),
    }
}
