//! Settings and measures from Python's dictionaries, through the checks that files get.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use serde::de::DeserializeOwned;
use serde_json::{Number, Value};

/// Deeper than any measure; it ends the walk through a list that holds itself.
const MAX_DEPTH: usize = 16;

/// Reads a value as if it were JSON. `what` names it in messages.
pub fn parse<T: DeserializeOwned>(object: &Bound<PyAny>, what: impl std::fmt::Display) -> PyResult<T> {
    serde_path_to_error::deserialize(json(object, &what, 0)?)
        .map_err(|cause| PyValueError::new_err(format!("{what}: {cause}")))
}

fn json(object: &Bound<PyAny>, what: &dyn std::fmt::Display, depth: usize) -> PyResult<Value> {
    let inner = |item: Bound<PyAny>| json(&item, what, depth + 1);
    if depth > MAX_DEPTH {
        Err(PyValueError::new_err(format!("{what}: it is nested too deeply")))
    } else if let Ok(number) = object.cast::<PyFloat>() {
        let finite = Number::from_f64(number.value()).map(Value::Number);
        finite.ok_or_else(|| PyValueError::new_err(format!("{what}: {number} is not a finite number")))
    } else if let Ok(list) = object.cast::<PyList>() {
        list.iter().map(inner).collect()
    } else if let Ok(entries) = object.cast::<PyDict>() {
        entries.iter().map(|(key, value)| Ok((key.str()?.to_str()?.to_owned(), inner(value)?))).collect()
    } else if let Ok(flag) = object.cast::<PyBool>() {
        Ok(flag.is_true().into())
    } else if object.is_instance_of::<PyInt>() {
        if object.lt(0)? { object.extract::<i64>().map(Value::from) } else { object.extract::<u64>().map(Value::from) }
    } else if let Ok(text) = object.cast::<PyString>() {
        Ok(text.to_str()?.into())
    } else if let Ok(tuple) = object.cast::<PyTuple>() {
        tuple.iter().map(inner).collect()
    } else if object.is_none() {
        Ok(Value::Null)
    } else if object.hasattr("tolist")? {
        inner(object.call_method0("tolist")?)
    } else {
        Err(PyTypeError::new_err(format!("{what}: a {} cannot be used here", object.get_type().name()?)))
    }
}

/// A result as JSON text.
pub fn text(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("results have string keys")
}
