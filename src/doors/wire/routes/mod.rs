//! A request's bytes to the typed API, and its result to a reply. All of it spends from the request's one budget.

mod fill;
mod labels;
mod validate;

use std::sync::Arc;

pub use validate::ValidateRequest;

use super::page::Background;
use super::{Media, RequestMembers, RouteReply};
use crate::api::{Cache, Error, ReviewPage, Schema};
use crate::base::limits;
use crate::base::problem::{Code, Refusal};
use crate::doors::settings::{Choices, Route};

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
    Learn,
}

impl Operation {
    pub fn most_bytes(self) -> usize {
        if matches!(self, Self::Fill | Self::Learn) { limits::FILL_BODY_BYTES } else { limits::BODY_BYTES }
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
                Operation::Score => labels::score(cache, members, head.media),
                Operation::Learn => labels::learn(cache, members, head.media),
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

fn required_schema(cache: &Arc<Cache>, members: &mut RequestMembers<'_>) -> Schema {
    if members.text("schema").is_none() {
        members.report("schema", Code::MissingMember, "The member \"schema\" is missing. Send {\"schema\": …}.");
    }
    cache.schema(members.text("schema"))
}

/// `page` is set if the caller asked for one.
fn verdict(
    outcome: Result<Answer<'_>, Error>,
    schema: &Schema,
    page: Option<Background<'_>>,
) -> Result<RouteReply, Refusal> {
    let reply = outcome.map_or_else(RouteReply::from, |answer| RouteReply::of_answer(&answer));
    let Some(background) = page else { return Ok(reply) };
    let html = ReviewPage::of_one(schema, &reply.body, &background)?;
    Ok(reply.with_page(html))
}
