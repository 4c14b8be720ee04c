//! The reply to one request, with what the service counts of it.

use std::sync::Arc;

use crate::api::Error;
use crate::base::path::Path;
use crate::base::problem::{Code, ErrorKind, Problem, Refusal, WarningKind};
use crate::base::repair::RepairKind;
use crate::reply::check::{Answer, Reason};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Media {
    #[default]
    Json,
    Html,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    #[default]
    Ok,
    /// A round of /fill that wants more replies.
    Asking,
    /// A reply with all tool calls, of which some are refused.
    CallRefused,
    Refused(ErrorKind, Option<Code>),
}

#[derive(Clone, Debug, Default)]
pub struct RouteReply {
    pub body: Arc<String>,
    pub media: Media,
    pub outcome: Outcome,
    pub repairs: Vec<RepairKind>,
    /// Of a refusal or of doubts. A usual reply has none, and stays small.
    pub counts: Option<Box<Counts>>,
}

#[derive(Clone, Debug, Default)]
pub struct Counts {
    /// Each once.
    pub refusals: Vec<Code>,
    /// The first guess for which the answer was refused.
    pub refused_guess: Option<Code>,
    pub retries: Vec<Code>,
    pub doubts: Vec<Reason>,
    /// Of the answers that could be doubted.
    pub fields: usize,
    pub to_check: usize,
    pub answers_left_out: usize,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Asking => "asking",
            Self::CallRefused => "call_refused",
            Self::Refused(kind, _) => kind.into(),
        }
    }
}

impl RouteReply {
    pub fn success(json: impl Into<Arc<String>>) -> Self {
        Self { body: json.into(), ..Self::default() }
    }

    pub fn of_answer(answer: &Answer<'_>) -> Self {
        let mut reply = Self::success(answer.to_json());
        for refusal in answer.calls.iter().flatten().filter_map(|call| call.outcome.as_ref().err()) {
            reply.outcome = Outcome::CallRefused;
            add_codes(&mut reply.counts.get_or_insert_default().refusals, &refusal.detail);
        }
        for part in answer.with_calls() {
            reply.repairs.extend(part.repairs());
            let Some(doubts) = &part.doubts else { continue };
            let counts = reply.counts.get_or_insert_default();
            counts.doubts.extend(doubts.iter().flat_map(|doubt| &doubt.reasons));
            counts.to_check += part.to_check.as_ref().map_or(doubts.len(), Vec::len);
            counts.fields += part.value.count_scalars();
            counts.answers_left_out += part.warnings().iter().filter(|note| note.code == Code::AnswerLeftOut).count();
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

fn add_codes(codes: &mut Vec<Code>, problems: &[Problem]) {
    for problem in problems {
        if !codes.contains(&problem.code) {
            codes.push(problem.code);
        }
    }
}

impl From<Error> for RouteReply {
    fn from(error: Error) -> Self {
        let mut refusals = Vec::new();
        add_codes(&mut refusals, error.problems());
        let refused_guess =
            error.guess().and_then(|_| refusals.iter().copied().find(|code| code.warning_kind() == WarningKind::Guess));
        let outcome = Outcome::Refused(error.kind(), refusals.first().copied());
        let counts = Some(Box::new(Counts { refusals, refused_guess, ..Counts::default() }));
        Self { outcome, counts, ..Self::success(error.to_json()) }
    }
}

impl From<Refusal> for RouteReply {
    fn from(refusal: Refusal) -> Self {
        Error::from(refusal).into()
    }
}
