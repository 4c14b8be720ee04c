//! An answer that is kept until the caller's type has seen it.

use fillplan::bindings;
use napi::Either;
use napi_derive::napi;

use crate::failure::{Failure, or_failure};
use crate::inputs::{Fault, objections};

#[napi]
pub struct Pending(Option<bindings::Pending<'static>>);

impl From<bindings::Pending<'_>> for Pending {
    fn from(pending: bindings::Pending<'_>) -> Self {
        Self(Some(pending.into_owned()))
    }
}

#[napi]
impl Pending {
    /// The value, or the arguments of each call.
    #[napi]
    pub fn texts(&self) -> Vec<String> {
        self.0.iter().flat_map(bindings::Pending::texts).map(Into::into).collect()
    }

    /// Whether the schema refuses one of them, so that only the caller's own code may take it.
    #[napi]
    pub fn is_left_to_type(&self) -> bool {
        self.0.as_ref().is_some_and(bindings::Pending::is_left_to_type)
    }

    /// The reply of /validate. It frees the answer, whose size V8's collector cannot see.
    #[napi]
    pub fn settle(&mut self, faults: Vec<Vec<Fault>>) -> Either<String, Failure> {
        or_failure(self.0.take().map_or(Ok(String::new()), |pending| Ok(pending.settle(objections(faults))?.to_json())))
    }
}
