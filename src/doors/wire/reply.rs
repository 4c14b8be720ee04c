//! The reply to one request, with what the service counts of it.

use std::sync::Arc;

use crate::api::Error;
use crate::base::path::Path;
use crate::base::problem::{Code, ErrorKind, Refusal, WarningKind};
use crate::base::repair::RepairKind;
use crate::evidence::doubts::Reason;
use crate::reply::check::Answer;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Media {
    #[default]
    Json,
    Html,
}

#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub body: Arc<String>,
    pub media: Media,
    pub error: Option<ErrorKind>,
    pub repairs: Vec<RepairKind>,
    pub doubts: Vec<Reason>,
    /// The first guess for which the answer was refused.
    pub refused_guess: Option<Code>,
}

impl Reply {
    pub fn success(json: impl Into<Arc<String>>) -> Self {
        Self { body: json.into(), ..Self::default() }
    }

    pub fn of_answer(answer: &Answer<'_>) -> Self {
        let mut reply = Self::success(answer.to_json());
        for part in answer.with_calls() {
            reply.repairs.extend(part.repairs());
            reply.doubts.extend(part.doubts().into_iter().flat_map(|doubt| doubt.reasons));
        }
        reply
    }

    /// A refusal of the request as a whole.
    pub fn rejection(kind: ErrorKind, code: Code, msg: impl Into<String>) -> Self {
        Refusal::one(kind, Path::default(), code, msg).into()
    }

    pub fn internal_error() -> Self {
        Refusal::internal().into()
    }

    pub fn with_page(self, html: String) -> Self {
        Self { body: html.into(), media: Media::Html, ..self }
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        let mut codes = error.problems().iter().map(|problem| problem.code);
        let refused_guess = error.guess().and_then(|_| codes.find(|code| code.warning_kind() == WarningKind::Guess));
        Self { error: Some(error.kind()), refused_guess, ..Self::success(error.to_json()) }
    }
}

impl From<Refusal> for Reply {
    fn from(refusal: Refusal) -> Self {
        Error::from(refusal).into()
    }
}
