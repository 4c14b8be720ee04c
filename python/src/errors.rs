//! The crate's refusals as the package's `Error`.

use fillplan::{Error, bindings};
use pyo3::prelude::*;

pub trait OrRaise<T> {
    fn or_raise(self, py: Python<'_>) -> PyResult<T>;
}

impl<T> OrRaise<T> for Result<T, Error> {
    fn or_raise(self, py: Python<'_>) -> PyResult<T> {
        self.map_err(|error| raise(py, &error))
    }
}

pub fn raise(py: Python<'_>, error: &Error) -> PyErr {
    instance(py, error).map_or_else(|failure| failure, PyErr::from_value)
}

fn instance<'py>(py: Python<'py>, error: &Error) -> PyResult<Bound<'py, PyAny>> {
    let attempts = error.attempts().iter().map(|attempt| instance(py, attempt)).collect::<PyResult<Vec<_>>>()?;
    py.import("fillplan._error")?.call_method1("error_of", (error.to_json(), error.to_string(), attempts))
}

#[pyfunction]
pub fn client_failure<'py>(py: Python<'py>, message: &str) -> PyResult<Bound<'py, PyAny>> {
    instance(py, &bindings::client_failure(message))
}

#[pyfunction]
pub fn unusable_source<'py>(py: Python<'py>, message: &str) -> PyResult<Bound<'py, PyAny>> {
    instance(py, &bindings::unusable_source(message))
}
