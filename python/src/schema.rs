//! A schema, with the Pydantic type that it was made from, and that type's verdict on an answer.

use fillplan::bindings::{self, Decimals, Pending};
use fillplan::{Answer, Objection, Step};
use pyo3::prelude::*;

use crate::errors::raise;
use crate::objects;

#[pyclass(frozen)]
pub struct Schema {
    pub inner: fillplan::Schema,
    checks: Option<TypeChecks>,
}

/// Each takes JSON text.
struct TypeChecks {
    /// Makes an instance.
    build: Py<PyAny>,
    /// Raises for a value that `build` has made up.
    probe: Py<PyAny>,
}

impl TypeChecks {
    fn instance(&self, py: Python<'_>, text: &str, is_left_to_type: bool) -> PyResult<Py<PyAny>> {
        let instance = self.build.call1(py, (text,))?;
        if is_left_to_type {
            self.probe.call1(py, (text,))?;
        }
        Ok(instance)
    }
}

#[derive(FromPyObject)]
enum PathStep {
    Index(usize),
    Name(String),
}

/// What the type makes of an answer.
#[derive(Default)]
pub struct TypeVerdict {
    /// The instance, or without a type the plain value.
    pub value: Option<Py<PyAny>>,
    pub objections: Vec<Vec<Objection>>,
    /// The exception that the objections came as.
    pub cause: Option<PyErr>,
}

#[pymethods]
impl Schema {
    #[new]
    fn new(text: Option<&str>) -> Self {
        Self { inner: bindings::schema(text), checks: None }
    }

    #[staticmethod]
    fn of_type(text: &str, tolerated: &str, quoted: Option<&str>, build: Py<PyAny>, probe: Py<PyAny>) -> Self {
        let decimals = match quoted {
            None => Decimals::AsWritten,
            Some("all") => Decimals::Quoted,
            Some(_) => Decimals::QuotedIfLong,
        };
        Self { inner: bindings::schema_of_type(text, tolerated, decimals), checks: Some(TypeChecks { build, probe }) }
    }
}

impl Schema {
    pub fn has_type(&self) -> bool {
        self.checks.is_some()
    }

    pub fn verdict(&self, py: Python<'_>, pending: &Pending<'_>) -> PyResult<TypeVerdict> {
        let mut verdict = TypeVerdict::default();
        let Some(checks) = &self.checks else {
            verdict.value = Some(objects::of(py, pending.value())?.unbind());
            return Ok(verdict);
        };
        for text in pending.texts() {
            match checks.instance(py, &text, pending.is_left_to_type()) {
                Ok(instance) => {
                    verdict.value = Some(instance);
                    verdict.objections.push(Vec::new());
                }
                Err(cause) => {
                    verdict.objections.push(objections_in(py, &cause)?);
                    verdict.cause = Some(cause);
                }
            }
        }
        Ok(verdict)
    }

    /// The value as the caller gets it, and the answer.
    pub fn settle<'t>(&self, py: Python<'_>, pending: Pending<'t>) -> PyResult<(Option<Py<PyAny>>, Answer<'t>)> {
        let TypeVerdict { value, objections, cause } = self.verdict(py, &pending)?;
        let answer = pending.settle(objections).map_err(|error| {
            let raised = raise(py, &error);
            raised.set_cause(py, cause);
            raised
        })?;
        Ok((value, answer))
    }
}

/// Any other exception than the type's refusal is a bug in a validator, and passes through.
fn objections_in(py: Python<'_>, cause: &PyErr) -> PyResult<Vec<Objection>> {
    let faults = py.import("fillplan._schemas")?.call_method1("faults_in", (cause.value(py),))?;
    let faults = faults.extract::<Option<Vec<(Vec<PathStep>, String)>>>()?.ok_or_else(|| cause.clone_ref(py))?;
    let step = |step| match step {
        PathStep::Index(index) => Step::Index(index),
        PathStep::Name(name) => Step::Name(name),
    };
    Ok(faults
        .into_iter()
        .map(|(path, message)| Objection::new(path.into_iter().map(step).collect(), message))
        .collect())
}
