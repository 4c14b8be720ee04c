//! The crate's rules on the caller's clients, and on runs of many documents.

use fillplan::bindings;
use napi::Either;
use napi_derive::napi;

use crate::failure::Failure;

#[napi]
pub const CONCURRENT_REQUESTS: u32 = bindings::CONCURRENT_REQUESTS as u32;

#[napi]
pub const DOCUMENTS_AHEAD: u32 = bindings::DOCUMENTS_AHEAD as u32;

#[napi]
pub fn fill_members() -> Vec<&'static str> {
    bindings::fill_members()
}

/// For each client, the names of the first one's settings that it gets too. Else what is wrong with them.
#[napi]
pub fn inherited_settings(described: String, has_journal: bool) -> Either<Vec<Vec<String>>, String> {
    bindings::inherited_settings(&described, has_journal).map_or_else(Either::B, Either::A)
}

#[napi]
pub fn has_rejected_answer(body: String) -> bool {
    bindings::has_rejected_answer(&body)
}

#[napi]
pub fn client_failure(message: String) -> Failure {
    Failure::from(&bindings::client_failure(&message))
}

#[napi]
pub fn unusable_source(message: String) -> Failure {
    Failure::from(&bindings::unusable_source(&message))
}

#[napi]
#[derive(Default)]
pub struct RunGuard(bindings::RunGuard);

#[napi]
impl RunGuard {
    #[napi(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[napi]
    pub fn ends_run(&mut self, kind: String, code: String) -> bool {
        self.0.ends_run(&kind, &code)
    }
}
