//! A reply, and the error body that every refusal shares.

use std::sync::Arc;

use crate::api::Error;
use crate::base::json::ObjectWriter;
use crate::base::path::Path;
use crate::base::problem::{Code, ErrorKind, Problem, Refusal};
use crate::base::repair::RepairKind;
use crate::reply::check::retry;

/// The answer to one request: a result, or a refusal.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reply {
    json: Arc<String>,
    pub(crate) error: Option<ErrorKind>,
    pub(crate) repairs: Vec<RepairKind>,
}

impl Reply {
    /// Whether the route would answer 200.
    pub fn is_success(&self) -> bool {
        self.error.is_none()
    }

    /// The body that the route would send.
    pub fn json(&self) -> &str {
        &self.json
    }

    pub(crate) fn success(json: impl Into<Arc<String>>, repairs: Vec<RepairKind>) -> Self {
        Self { json: json.into(), error: None, repairs }
    }

    pub(crate) fn refusal(refusal: &Refusal) -> Self {
        let mut json = String::new();
        write_error(ObjectWriter::new(&mut json).member("error"), refusal);
        Self { json: json.into(), error: Some(refusal.kind), repairs: Vec::new() }
    }

    /// A refusal of the request as a whole.
    pub(crate) fn rejection(kind: ErrorKind, code: Code, msg: impl Into<String>) -> Self {
        Refusal::one(kind, Path::default(), code, msg).into()
    }

    pub(crate) fn internal_error() -> Self {
        Refusal::internal().into()
    }
}

impl Error {
    /// The body that a route would send.
    pub fn to_json(&self) -> String {
        Reply::refusal(&self.refusal).json().to_owned()
    }
}

pub(super) fn write_error(out: &mut String, refusal: &Refusal) {
    let mut error = ObjectWriter::new(out);
    error.string("type", refusal.kind.into());
    error.number("status", refusal.kind.status());
    Problem::write_all(error.member("detail"), &refusal.detail);
    if let Some(text) = &refusal.raw_text {
        error.string("raw_text", text);
    }
    if let Some(prompt) = retry::prompt(refusal) {
        error.string("retry_prompt", &prompt);
    }
    if let Some(guess) = &refusal.guess {
        error.value("guess", guess);
    }
    if let Some(partial) = &refusal.partial {
        error.value("partial", &partial.complete);
        error.value("so_far", &partial.so_far);
    }
}

impl From<Refusal> for Reply {
    fn from(refusal: Refusal) -> Self {
        Self::refusal(&refusal)
    }
}
