//! The crate's conversation as a Python class.

use fillplan::Validation;
use pyo3::prelude::*;

use crate::schema_of;
use crate::values::{Given, OrRaise, Refused, Type};

#[pyclass]
pub struct Conversation {
    inner: fillplan::Conversation,
    wanted: Option<Py<Type>>,
}

#[pymethods]
impl Conversation {
    #[classattr]
    const CONCURRENT_REQUESTS: usize = fillplan::Conversation::CONCURRENT_REQUESTS;

    #[classattr]
    const MEMBERS: &[&str] = fillplan::Conversation::MEMBERS;

    #[new]
    #[pyo3(signature = (schema, members, wanted, *, is_bare))]
    fn new(py: Python<'_>, schema: &str, members: &str, wanted: Option<Py<Type>>, is_bare: bool) -> PyResult<Self> {
        let defaults = if is_bare { Validation::for_bare_value() } else { Validation::new() };
        let defaults = Type::judging(wanted.as_ref().map(Py::get), defaults);
        let inner = fillplan::Conversation::from_members(&schema_of(Some(schema)), members, defaults).or_raise(py)?;
        Ok(Self { inner, wanted })
    }

    fn warnings(&self) -> Vec<(&str, &str)> {
        self.inner.warnings().iter().map(|warning| (warning.code(), warning.message())).collect()
    }

    fn next_request(&mut self, py: Python<'_>) -> PyResult<Option<(usize, String)>> {
        Ok(self.inner.next_request().or_raise(py)?.map(|request| (request.id(), request.body().to_owned())))
    }

    fn receive(&mut self, py: Python<'_>, id: usize, reply: Given<'_>) -> PyResult<()> {
        self.inner.receive(id, reply.output()?).or_raise(py)
    }

    /// The value and the whole reply, or None if there is more to ask.
    fn answer<'py>(&mut self, py: Python<'py>) -> PyResult<Option<(Bound<'py, PyAny>, String)>> {
        let Some(answer) = self.inner.answer().or_raise(py)? else { return Ok(None) };
        match Type::instance(self.wanted.as_ref().map(Py::get), py, &answer)? {
            Ok(value) => Ok(Some((value, answer.to_json()))),
            Err(Refused { error, cause }) => {
                self.inner.ask_again(error).map_err(|error| Refused { error, cause }.raise(py))?;
                Ok(None)
            }
        }
    }
}
