//! What crosses between Python and the crate: replies and types one way, errors the other.

use fillplan::{Answer, Decimals, Error, Output, Step, Validation};
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::{ENGINE, objects};

/// A reply's text, and whether that is JSON: a provider's reply, or the answers to pieces.
#[derive(FromPyObject)]
pub enum Given<'py> {
    Reply(Bound<'py, PyString>, bool),
    Pieces(Bound<'py, PyString>),
}

impl Given<'_> {
    pub fn output(&self) -> PyResult<Output<'_>> {
        let (text, output): (_, fn(_) -> _) = match self {
            Self::Reply(text, false) => (text, Output::Text),
            Self::Reply(text, true) => (text, Output::Response),
            Self::Pieces(text) => (text, Output::Pieces),
        };
        // Only a lone surrogate keeps a string from being UTF-8. It gets the refusal that the route has for one.
        let refusal = |_| raised(text.py(), ENGINE.validate(br#"{"output": "\ud800"}"#).json(), Vec::new());
        text.to_str().map(output).map_err(refusal)
    }
}

/// A type that Pydantic takes.
#[pyclass(frozen)]
pub struct Type {
    /// Makes an instance from JSON text.
    build: Py<PyAny>,
    pub tolerated: std::sync::Arc<str>,
    decimals: Decimals,
}

#[derive(FromPyObject)]
enum PathStep {
    Index(usize),
    Name(String),
}

/// A type's refusal of an answer, and the exception that it came as.
pub struct Refused {
    pub error: Error,
    pub cause: PyErr,
}

impl Refused {
    pub fn raise(self, py: Python<'_>) -> PyErr {
        let raised = raise(py, &self.error);
        raised.set_cause(py, Some(self.cause));
        raised
    }
}

#[pymethods]
impl Type {
    #[new]
    fn new(build: Py<PyAny>, tolerated: &str, quoted: Option<&str>) -> Self {
        let decimals = match quoted {
            None => Decimals::AsWritten,
            Some("all") => Decimals::Quoted,
            Some(_) => Decimals::QuotedIfLong,
        };
        Self { build, tolerated: tolerated.into(), decimals }
    }
}

impl Type {
    pub fn judging<'r>(wanted: Option<&Self>, options: Validation<'r>) -> Validation<'r> {
        match wanted {
            Some(wanted) => options.judged_by_type(wanted.tolerated.clone(), wanted.decimals),
            None => options,
        }
    }

    /// Without a type, the answer as plain values.
    pub fn instance<'py>(
        wanted: Option<&Self>,
        py: Python<'py>,
        answer: &Answer<'_>,
    ) -> PyResult<Result<Bound<'py, PyAny>, Refused>> {
        let Some(wanted) = wanted else { return objects::of(py, answer.value()).map(Ok) };
        let cause = match wanted.build.bind(py).call1((answer.value_json(),)) {
            Ok(instance) => return Ok(Ok(instance)),
            Err(cause) => cause,
        };
        let faults = py.import("fillplan._schemas")?.call_method1("faults_in", (cause.value(py),))?;
        let Some(faults) = faults.extract::<Option<Vec<(Vec<PathStep>, String)>>>()? else { return Err(cause) };
        let step = |step| match step {
            PathStep::Index(index) => Step::Index(index),
            PathStep::Name(name) => Step::Name(name),
        };
        let error = answer.reject(faults.into_iter().map(|(path, msg)| (path.into_iter().map(step).collect(), msg)));
        Ok(Err(Refused { error, cause }))
    }
}

pub trait OrRaise<T> {
    fn or_raise(self, py: Python<'_>) -> PyResult<T>;
}

impl<T> OrRaise<T> for Result<T, Error> {
    fn or_raise(self, py: Python<'_>) -> PyResult<T> {
        self.map_err(|error| raise(py, &error))
    }
}

fn raise(py: Python<'_>, error: &Error) -> PyErr {
    raised(py, &error.to_json(), error.attempts().iter().map(Error::to_json).collect())
}

/// The package's `Error`, from the bodies of refusals.
pub fn raised(py: Python<'_>, body: &str, attempts: Vec<String>) -> PyErr {
    let made = py.import("fillplan._replies").and_then(|module| module.call_method1("error_of", (body, attempts)));
    made.map_or_else(|failure| failure, PyErr::from_value)
}
