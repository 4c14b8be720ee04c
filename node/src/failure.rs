//! A refusal, as a value that a call gives in place of its result. `lib/errors.ts` throws it.

use napi::Either;
use napi_derive::napi;

#[napi(object)]
pub struct Failure {
    /// The route's reply.
    pub refusal: String,
    pub message: String,
    pub attempts: Vec<Failure>,
}

impl From<&fillplan::Error> for Failure {
    fn from(error: &fillplan::Error) -> Self {
        Self {
            refusal: error.to_json(),
            message: error.to_string(),
            attempts: error.attempts().iter().map(Self::from).collect(),
        }
    }
}

pub fn or_failure<T>(result: Result<T, fillplan::Error>) -> Either<T, Failure> {
    match result {
        Ok(value) => Either::A(value),
        Err(error) => Either::B(Failure::from(&error)),
    }
}
