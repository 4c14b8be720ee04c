//! A request's bytes to the typed API, and its result to a reply. All of it spends from the request's one budget.

mod fill;
mod validate;

use std::sync::Arc;

use serde_json::value::RawValue;

pub use validate::ValidateRequest;

use super::stored::Places;
use super::{Media, RequestMembers, RouteReply};
use crate::api::{Cache, Error, ReviewPage, Schema, Scorer};
use crate::base::problem::{Code, Refusal};
use crate::base::span::Offsets;
use crate::base::{limits, work};
use crate::doors::settings::{Choices, Route};
use crate::evidence::labelled::Labelled;
use crate::reply::check::{Answer, Validation};

/// A body for /compile with one of these and no `schema` is itself the schema.
const BARE_SCHEMA: [&str; 4] = ["type", "properties", "$ref", "$schema"];

#[derive(Clone, Copy)]
pub enum Operation {
    Compile,
    Prepare,
    Validate,
    Fill,
    Score,
}

impl Operation {
    pub fn most_bytes(self) -> usize {
        if matches!(self, Self::Fill) { limits::FILL_BODY_BYTES } else { limits::BODY_BYTES }
    }
}

/// What a request says outside its body.
#[derive(Clone)]
pub struct RequestHead {
    pub operation: Operation,
    pub media: Media,
    /// From the query, as a JSON string.
    pub profile: Option<String>,
}

pub fn answer(cache: &Arc<Cache>, head: &RequestHead, body: &[u8]) -> RouteReply {
    let reply =
        RequestMembers::of_body_within(body, head.operation.most_bytes()).and_then(|(text, members)| {
            match head.operation {
                Operation::Compile => compile(cache, text, members, head.profile.as_deref()),
                Operation::Prepare => prepare(cache, members),
                Operation::Validate => validate::route(cache, members, head.media),
                Operation::Fill => fill::route(cache, members, head.media),
                Operation::Score => score(cache, members, head.media),
            }
        });
    reply.unwrap_or_else(RouteReply::from)
}

fn compile<'b>(
    cache: &Arc<Cache>,
    body: &'b str,
    mut members: RequestMembers<'b>,
    profile: Option<&'b str>,
) -> Result<RouteReply, Refusal> {
    if members.text("schema").is_none() && BARE_SCHEMA.iter().any(|keyword| members.text(keyword).is_some()) {
        members = RequestMembers::default();
        members.add("schema", body);
    }
    if let (None, Some(profile)) = (members.given("profile"), profile) {
        members.add("profile", profile);
    }
    let schema = required_schema(cache, &mut members);
    let profile = members.choice("profile").unwrap_or_default();
    members.finish(["schema", "profile"].into_iter())?;
    Ok(RouteReply::success(schema.plan(profile)?.json))
}

fn prepare(cache: &Arc<Cache>, mut members: RequestMembers<'_>) -> Result<RouteReply, Refusal> {
    let schema = required_schema(cache, &mut members);
    let mut choices = Choices::new(Validation::new());
    members.require_target();
    members.choose(Route::Prepare, &mut choices);
    members.finish(["schema"].into_iter().chain(Route::Prepare.names()))?;
    Ok(RouteReply::success(schema.prepared(&choices.into_preparation())?.to_json()))
}

fn score(cache: &Arc<Cache>, mut members: RequestMembers<'_>, media: Media) -> Result<RouteReply, Refusal> {
    const FORM: &str = "\"documents\" must be an array of {\"label\", \"value\"}.";
    work::grant(limits::JOINING_STEPS);
    let (schema, documents) = (members.given("schema"), members.given("documents"));
    if documents.is_none() {
        members.report("documents", Code::MissingMember, FORM);
    }
    members.finish(["schema", "documents"].into_iter())?;
    let documents = documents.unwrap_or_default();
    work::scan(documents.len());
    let documents: Vec<&RawValue> = serde_json::from_str(documents)
        .map_err(|_| Refusal::invalid_request("documents", Code::InvalidMember, FORM))?;
    let mut scorer = Scorer::of(&cache.schema(schema))?;
    for (position, document) in documents.into_iter().enumerate() {
        work::charge(100);
        scorer.count(&Labelled::from_text(document.get(), position, Places::Ignored)?)?;
    }
    let score = scorer.sum()?;
    Ok(match media {
        Media::Json => RouteReply::success(score.to_json()),
        Media::Html => RouteReply::default().with_page(score.html()),
    })
}

fn required_schema(cache: &Arc<Cache>, members: &mut RequestMembers<'_>) -> Schema {
    if members.text("schema").is_none() {
        members.report("schema", Code::MissingMember, "The member \"schema\" is missing. Send {\"schema\": …}.");
    }
    cache.schema(members.text("schema"))
}

/// What a page shows beside a verdict.
struct Reviewed<'r> {
    schema: &'r Schema,
    source: Option<&'r str>,
    offsets: Offsets,
}

fn verdict(outcome: Result<Answer<'_>, Error>, media: Media, reviewed: Reviewed<'_>) -> RouteReply {
    let reply = outcome.map_or_else(RouteReply::from, |answer| RouteReply::of_answer(&answer));
    if media == Media::Json {
        return reply;
    }
    let mut page = ReviewPage::new(reviewed.schema);
    page.add_reply(None, &reply.body, reviewed.source.unwrap_or_default(), reviewed.offsets);
    reply.with_page(page.html())
}
