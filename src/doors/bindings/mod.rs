//! What the packages for Python and Node.js share. It is no part of the public API, and changes with them.
//!
//! Options come as one JSON object of the routes' members. All else is the typed API.

#![allow(missing_docs)]

#[cfg(feature = "read")]
mod files;
mod runs;

use std::sync::{Arc, LazyLock};

#[cfg(feature = "read")]
pub use files::*;
pub use runs::*;

pub use crate::api::{Pending, around_long_work, integer_bytes};
pub use crate::reply::check::Delivery;
pub use crate::reply::check::decimals::Decimals;

use super::clients;
use super::settings::{Choices, Route};
use super::wire::RequestMembers;
use super::wire::replies::Several;

use crate::api::{Cache, CallersType, Check, Conversation, Error, Objection, Output, Plan, Prepared, Schema, Stream};
use crate::base::problem::{Code, ErrorKind, Refusal};
use crate::base::span::Offsets;
use crate::base::{limits, work};

use crate::reply::check::{Pick, Validation};
use crate::reply::providers;

pub const CONCURRENT_REQUESTS: usize = limits::CONCURRENT_REQUESTS;

pub const DOCUMENTS_AHEAD: usize = limits::DOCUMENTS_AHEAD;

/// A package gets a schema as a value of its language, and so as text, with every call.
static SCHEMAS: LazyLock<Arc<Cache>> = LazyLock::new(|| Cache::new(limits::CACHE_MIB));

pub fn schema(text: Option<&str>) -> Schema {
    SCHEMAS.schema(text)
}

/// The schema of a type that checks each value too. `tolerated` is the wider schema of all that the type may take.
pub fn schema_of_type(text: &str, tolerated: &str, decimals: Decimals) -> Schema {
    schema(Some(text)).with_type(CallersType { tolerated: schema(Some(tolerated)), decimals })
}

/// A call's options.
#[derive(Clone, Copy)]
pub struct Keywords<'m> {
    /// A JSON object. Empty in the usual call, which then has nothing to read.
    pub members: &'m str,
    pub delivery: Delivery,
    /// The language's own unit.
    pub offsets: Offsets,
}

impl<'m> Keywords<'m> {
    fn defaults(self) -> Validation<'m> {
        let defaults =
            if self.delivery == Delivery::BareValue { Validation::for_bare_value() } else { Validation::new() };
        Validation { offsets: self.offsets, has_floats: true, ..defaults }
    }

    fn choices(self, route: Route) -> Result<Choices<'m>, Refusal> {
        let mut choices = Choices::new(self.defaults());
        let (_, mut members) = RequestMembers::of_body_within(
            if self.members.is_empty() { b"{}" } else { self.members.as_bytes() },
            limits::DOCUMENT_BYTES,
        )?;
        if route == Route::Prepare {
            members.require_target();
        }
        members.choose(route, &mut choices);
        members.finish(route.names())?;
        Ok(choices)
    }

    fn validation(self) -> Result<Validation<'m>, Refusal> {
        if self.members.is_empty() { Ok(self.defaults()) } else { Ok(self.choices(Route::Validate)?.options) }
    }
}

/// What a model gave. All but the text are the JSON of the member with that name.
#[derive(Clone, Copy)]
pub enum Given<'t> {
    Text(&'t str),
    Response(&'t str),
    Pieces(&'t str),
    Answers(&'t str),
}

impl<'t> Given<'t> {
    /// For where only one reply can stand.
    pub fn one(self) -> Output<'t> {
        match self {
            Self::Text(text) => Output::Text(text),
            Self::Response(json) | Self::Pieces(json) | Self::Answers(json) => Output::Response(json),
        }
    }
}

pub fn validate<'t>(schema: &Schema, given: Given<'t>, keywords: Keywords<'_>) -> Result<Pending<'t>, Error> {
    let options = keywords.validation()?;
    let several = match given {
        Given::Pieces(json) => Several::pieces(json)?,
        Given::Answers(json) => Several::answers(json)?,
        one => return schema.validate_for_package(one.one(), &options),
    };
    Ok(schema.validate_for_package(several.output(), &options)?.into_owned())
}

pub fn prepare(schema: &Schema, keywords: Keywords<'_>) -> Result<Prepared, Error> {
    schema.prepare(&keywords.choices(Route::Prepare)?.into_preparation())
}

pub fn compile(schema: &Schema, members: &str) -> Result<Plan, Error> {
    let (_, mut members) = RequestMembers::of_body(members.as_bytes())?;
    let profile = members.choice("profile").unwrap_or_default();
    members.finish(["profile"].into_iter())?;
    schema.compile(profile)
}

pub fn stream(schema: &Schema, keywords: Keywords<'_>) -> Result<Stream, Error> {
    Stream::new(schema, keywords.validation()?)
}

/// For when a chunk could not be handed over. Without it, the rest is not what the model wrote.
pub fn abandon(stream: &mut Stream) {
    stream.abandon();
}

pub fn finish(stream: &mut Stream) -> Result<Pending<'static>, Error> {
    stream.finish_for_package()
}

/// The keywords of `fill` that are fillplan's. A package passes the others to the caller's client.
pub fn fill_members() -> Vec<&'static str> {
    Route::Fill.names().collect()
}

/// For each client, the names of the first one's settings that it gets too. `described` is as [`conversation`] takes it. The
/// error is for a `TypeError`.
pub fn inherited_settings(described: &str, has_journal: bool) -> Result<Vec<Vec<String>>, String> {
    work::with_room(|| {
        let clients = clients::clients(described)?;
        if has_journal {
            clients.iter().try_for_each(clients::Client::check_for_journal)?;
        }
        Ok(clients.into_iter().map(|client| client.inherited).collect())
    })
}

/// `described` is a JSON array with the first client, and one for each opinion that is listed. `doors/clients.rs` has the members.
pub fn conversation(schema: &Schema, keywords: Keywords<'_>, described: &str) -> Result<Conversation, Error> {
    let mut job = keywords.choices(Route::Fill)?.into_job();
    if job.options.pick == Pick::All {
        let msg = "\"pick\": \"all\" gives calls and no one value. Use prepare() and validate().";
        return Err(Refusal::invalid_request("pick", Code::InvalidMember, msg).into());
    }
    work::with_room(|| clients::name_in(&mut job, &clients::clients(described).unwrap_or_default()));
    Conversation::new(schema, job)
}

pub fn pending<'c>(check: &'c Check<'_>) -> Option<&'c Pending<'static>> {
    check.pending()
}

pub fn settle(check: Check<'_>, objections: Vec<Vec<Objection>>) {
    check.settle_each(objections);
}

/// For text with half of a surrogate pair, or bytes that are not UTF-8.
pub fn not_unicode() -> Error {
    Refusal::not_unicode().into()
}

/// An exception of the caller's client or validator as a refusal, for a run that goes on without this document.
pub fn client_failure(message: &str) -> Error {
    providers::failure_saying("Your client or validator failed", message).into()
}

/// Whether the body of a client's exception holds an answer, which the provider has refused itself.
pub fn has_rejected_answer(body: &str) -> bool {
    work::with_room(|| providers::parsed(body).is_ok_and(|body| providers::rejected_answer(&body).is_some()))
}

/// Says when a refusal is the whole run's, and not one document's.
#[derive(Default)]
pub struct RunGuard {
    failures_in_a_row: usize,
}

impl RunGuard {
    /// Takes each document's outcome in order: the type and the first code of its refusal, or two empty texts.
    pub fn ends_run(&mut self, kind: &str, code: &str) -> bool {
        // A wrong key or an empty account fails every call.
        self.failures_in_a_row = if code == <&str>::from(Code::ProviderError) { self.failures_in_a_row + 1 } else { 0 };
        let is_of_run = kind == <&str>::from(ErrorKind::InvalidSchema) || code == <&str>::from(Code::InvalidJournal);
        is_of_run || self.failures_in_a_row == limits::FAILURES_IN_A_ROW
    }
}

/// For a document of a run that cannot even be sent, such as one that is no text.
pub fn unusable_source(message: &str) -> Error {
    Refusal::invalid_request("context", Code::InvalidMember, message).into()
}
