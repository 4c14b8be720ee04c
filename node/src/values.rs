//! What crosses between JavaScript and the crate: replies and faults one way, errors the other.

use fillplan::{Decimals, Output, Schema, Step, Validation};
use napi::{Either, Error, Result};
use napi_derive::napi;

/// One of its members is set.
#[napi(object)]
pub struct Given {
    pub text: Option<String>,
    pub response: Option<String>,
    pub pieces: Option<String>,
}

impl Given {
    pub fn output(&self) -> Output<'_> {
        match (&self.pieces, &self.response) {
            (Some(pieces), _) => Output::Pieces(pieces),
            (_, Some(response)) => Output::Response(response),
            _ => Output::Text(self.text.as_deref().unwrap_or_default()),
        }
    }
}

/// What the caller does with an answer.
#[napi(object)]
pub struct Wanted {
    /// They get the value alone.
    pub is_bare: bool,
    /// A Standard Schema will check it.
    pub has_type: bool,
}

impl Wanted {
    pub fn defaults(&self) -> Validation<'static> {
        let defaults = if self.is_bare { Validation::for_bare_value() } else { Validation::new() };
        if self.has_type { defaults.judged_by_type("false".into(), Decimals::AsWritten) } else { defaults }
    }
}

/// What a Standard Schema has against a value.
#[napi(object)]
pub struct Fault {
    pub path: Vec<Either<u32, String>>,
    pub message: String,
}

pub fn refusal(answer: &fillplan::Answer<'_>, faults: Vec<Fault>) -> fillplan::Error {
    let step = |step| match step {
        Either::A(index) => Step::Index(index as usize),
        Either::B(name) => Step::Name(name),
    };
    answer.reject(faults.into_iter().map(|Fault { path, message }| (path.into_iter().map(step).collect(), message)))
}

pub fn schema_of(text: Option<&str>) -> Schema {
    text.map_or_else(Schema::any, Schema::deferred)
}

pub trait OrThrow<T> {
    /// The message is a JSON array: the body of the refusal, and then those of its attempts.
    fn or_throw(self) -> Result<T>;
}

impl<T> OrThrow<T> for std::result::Result<T, fillplan::Error> {
    fn or_throw(self) -> Result<T> {
        self.map_err(|error| {
            let bodies: Vec<_> = [&error].into_iter().chain(error.attempts()).map(fillplan::Error::to_json).collect();
            Error::from_reason(format!("[{}]", bodies.join(",")))
        })
    }
}
