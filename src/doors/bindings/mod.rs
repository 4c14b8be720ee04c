//! What the packages for Python and Node.js share. It is no part of the public API, and changes with them.
//!
//! Options come as one JSON object of the routes' members. All else is the typed API.

#![allow(missing_docs)]

mod client;

use std::sync::{Arc, LazyLock};

pub use client::{check_client, check_client_settings};

pub use crate::api::{Pending, around_long_work, integer_bytes};
pub use crate::reply::check::Delivery;
pub use crate::reply::check::decimals::Decimals;

use super::settings::{Choices, Route};
use super::wire::RequestMembers;
use crate::api::{
    Cache, CallersType, Check, Conversation, Error, Objection, Output, Plan, Prepared, ReviewPage, Schema, Stream,
};
use crate::base::limits;
use crate::base::problem::{Code, Refusal};
use crate::base::span::Offsets;
use crate::reply::check::{Pick, Validation};

pub const CONCURRENT_REQUESTS: usize = limits::CONCURRENT_REQUESTS;

pub const FAILURES_IN_A_ROW: usize = limits::FAILURES_IN_A_ROW;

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
        let (_, mut members) =
            RequestMembers::of_body(if self.members.is_empty() { b"{}" } else { self.members.as_bytes() })?;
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

pub fn validate<'t>(schema: &Schema, output: Output<'t>, keywords: Keywords<'_>) -> Result<Pending<'t>, Error> {
    schema.validate_for_package(output, &keywords.validation()?)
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

/// `settings` has a JSON object for the first opinion and for each further one that is listed: all that its client is given
/// beside our request.
pub fn conversation(schema: &Schema, keywords: Keywords<'_>, settings: &[String]) -> Result<Conversation, Error> {
    let mut job = keywords.choices(Route::Fill)?.into_job();
    if job.options.pick == Pick::All {
        let msg = "\"pick\": \"all\" gives calls and no one value. Use prepare() and validate().";
        return Err(Refusal::invalid_request("pick", Code::InvalidMember, msg).into());
    }
    let mut models = settings.iter().map(|settings| client::model_in(settings));
    job.model = models.next().unwrap_or_default();
    for (opinion, model) in job.further.iter_mut().zip(models) {
        opinion.model = Some(model);
    }
    Conversation::new(schema, job)
}

pub fn pending<'c>(check: &'c Check<'_>) -> Option<&'c Pending<'static>> {
    check.pending()
}

pub fn settle(check: Check<'_>, objections: Vec<Vec<Objection>>) {
    check.settle_each(objections);
}

/// `id` and `reply` are JSON text.
pub fn add_to_page(page: &mut ReviewPage, id: Option<&str>, reply: &str, source: &str, offsets: Offsets) {
    page.add_reply(id, reply, source, offsets);
}

/// For text with half of a surrogate pair, or bytes that are not UTF-8.
pub fn not_unicode() -> Error {
    Refusal::not_unicode().into()
}

/// A client's own exception as a refusal, for a run that goes on without this document.
pub fn client_failure(message: &str) -> Error {
    crate::reply::providers::provider_error(message).into()
}
