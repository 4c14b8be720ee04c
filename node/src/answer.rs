//! An accepted answer, kept until the caller's type has seen it.

use napi::Result;
use napi_derive::napi;

use crate::values::{Fault, OrThrow, refusal};

#[napi]
pub struct Answer(Option<fillplan::Answer<'static>>);

impl Answer {
    pub fn new(answer: fillplan::Answer<'_>) -> Self {
        Self(Some(answer.into_owned()))
    }
}

#[napi]
impl Answer {
    /// The reply of /validate.
    #[napi]
    pub fn json(&self) -> Option<String> {
        self.0.as_ref().map(fillplan::Answer::to_json)
    }

    /// Throws if there are faults. It frees the answer, whose size V8's collector cannot see.
    #[napi]
    pub fn settle(&mut self, faults: Vec<Fault>) -> Result<()> {
        let refused = self.0.take().filter(|_| !faults.is_empty());
        refused.map_or(Ok(()), |answer| Err(refusal(&answer, faults)).or_throw())
    }
}
