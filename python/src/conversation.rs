//! The crate's conversation and journal as Python classes.

use std::path::PathBuf;

use fillplan::Next;
use fillplan::bindings::{self, Delivery};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::errors::{OrRaise, raise};
use crate::given::Given;
use crate::keywords;
use crate::schema::Schema;

#[pyclass(frozen)]
pub struct Journal(fillplan::Journal);

#[pymethods]
impl Journal {
    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        py.detach(|| fillplan::Journal::open(path)).map(Self).or_raise(py)
    }
}

#[pyclass(frozen, get_all)]
pub struct Request {
    id: String,
    opinion: usize,
    body: String,
}

#[pyclass(frozen, get_all)]
pub struct Done {
    value: Option<Py<PyAny>>,
    /// Of /fill.
    reply: String,
}

#[derive(IntoPyObject)]
enum NextStep {
    Send(Request),
    Done(Done),
}

#[pyclass]
pub struct Conversation {
    inner: fillplan::Conversation,
    schema: Py<Schema>,
    /// The one that was checked last.
    value: Option<Py<PyAny>>,
}

#[pymethods]
impl Conversation {
    #[new]
    #[pyo3(signature = (schema, members, described, journal, *, is_bare))]
    fn new(
        py: Python<'_>,
        schema: Py<Schema>,
        members: &str,
        described: &str,
        journal: Option<&Journal>,
        is_bare: bool,
    ) -> PyResult<Self> {
        let delivery = if is_bare { Delivery::BareValue } else { Delivery::Report };
        let mut inner =
            bindings::conversation(&schema.get().inner, keywords(members, delivery), described).or_raise(py)?;
        if let Some(Journal(journal)) = journal {
            inner = inner.journal(journal.clone());
        }
        Ok(Self { inner, schema, value: None })
    }

    /// None while it waits for a reply. The type's checks are made on the way.
    fn step(&mut self, py: Python<'_>) -> PyResult<Option<NextStep>> {
        let mut cause = None;
        loop {
            match self.inner.step() {
                Ok(Next::Send(request)) => {
                    let (id, opinion, body) = (request.id().to_string(), request.opinion(), request.body().to_owned());
                    return Ok(Some(NextStep::Send(Request { id, opinion, body })));
                }
                Ok(Next::Wait) => return Ok(None),
                Ok(Next::Check(check)) => {
                    let verdict = bindings::pending(&check)
                        .map(|pending| self.schema.get().verdict(py, pending))
                        .transpose()?
                        .unwrap_or_default();
                    (self.value, cause) = (verdict.value, verdict.cause);
                    bindings::settle(check, verdict.objections);
                }
                Ok(Next::Done(answer)) => {
                    return Ok(Some(NextStep::Done(Done { value: self.value.take(), reply: answer.to_json() })));
                }
                Err(error) => {
                    let raised = raise(py, &error);
                    raised.set_cause(py, cause);
                    return Err(raised);
                }
            }
        }
    }

    fn receive(&mut self, py: Python<'_>, id: &str, reply: Given<'_>) -> PyResult<()> {
        self.inner.receive(id.parse().or_raise(py)?, reply.read()?.one()).or_raise(py)
    }

    /// The tokens of the prompts and of the answers.
    fn usage(&self) -> (u64, u64) {
        (self.inner.usage().input, self.inner.usage().output)
    }
}

#[pyfunction]
pub fn inherited_settings(described: &str, has_journal: bool) -> PyResult<Vec<Vec<String>>> {
    bindings::inherited_settings(described, has_journal).map_err(PyTypeError::new_err)
}

#[pyfunction]
pub fn has_rejected_answer(body: &str) -> bool {
    bindings::has_rejected_answer(body)
}

#[pyclass]
#[derive(Default)]
pub struct RunGuard(bindings::RunGuard);

#[pymethods]
impl RunGuard {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn ends_run(&mut self, kind: &str, code: &str) -> bool {
        self.0.ends_run(kind, code)
    }
}
