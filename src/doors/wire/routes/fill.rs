//! /fill: a conversation is started, given the replies so far, and taken as far as they lead.

use std::sync::Arc;

use super::{required_schema, verdict};
use crate::api::{Budget, Cache, Conversation, Replayed, Request};
use crate::base::json::{ObjectWriter, write_list};
use crate::base::limits;
use crate::base::path::Path;
use crate::base::problem::{Code, Problem, Problems, Refusal};
use crate::doors::settings::{Choices, Route};
use crate::doors::wire::page::Background;
use crate::doors::wire::{Media, Outcome, RequestMembers, RouteReply, replies};
use crate::reply::check::Validation;

pub fn route(cache: &Arc<Cache>, mut members: RequestMembers<'_>, media: Media) -> Result<RouteReply, Refusal> {
    let schema = required_schema(cache, &mut members);
    let (given, mut choices) = (members.given("replies"), Choices::new(Validation::new()));
    members.require_target();
    members.choose(Route::Fill, &mut choices);
    members.finish(["schema", "replies"].into_iter().chain(Route::Fill.names()))?;
    let page = (media == Media::Html).then(|| Background::of(&choices.options));
    let job = choices.into_job();
    let mut conversation = Conversation::within(&schema, job, Budget::of_request())?;
    let mut unknown = Vec::new();
    for (position, (id, reply)) in replies::with_ids(given.unwrap_or("[]"))?.into_iter().enumerate() {
        match id.parse() {
            Ok(id) => conversation.offer(id, position, reply.into_owned()),
            Err(_) => unknown.push(position),
        }
    }
    let (mut requests, mut bytes) = (Vec::new(), 0);
    let replayed = conversation.replay(|request| {
        bytes += request.body().len();
        requests.push(request);
        if bytes > limits::REQUESTS_BYTES {
            let msg = format!(
                "The requests of one round are limited to {} MiB. Send a larger \"split\".",
                limits::REQUESTS_BYTES / limits::MIB
            );
            return Err(Refusal::invalid_request("split", Code::JobTooLarge, msg));
        }
        Ok(())
    })?;
    let Replayed::Ended(outcome) = replayed else {
        unknown.extend(conversation.unused_offers());
        let warnings = with_unknown_replies(conversation.warnings(), unknown);
        return Ok(RouteReply {
            outcome: Outcome::Asking,
            ..RouteReply::success(write_requests(&requests, warnings.as_slice()))
        });
    };
    let mut reply = verdict(*outcome, &schema, page)?;
    // Each round goes through the earlier ones again, so only the last counts them.
    reply.counts.get_or_insert_default().retries.extend(conversation.retried());
    Ok(reply)
}

/// A caller who changes the job between two rounds would else pay for all again, and never learn why.
fn with_unknown_replies(warnings: &[Problem], mut positions: Vec<usize>) -> Problems {
    const MSG: &str =
        "No request so far has this id. Send the same job in each round, and each reply under the id of its request.";
    positions.sort_unstable();
    let mut all = Problems::default();
    all.extend(warnings.iter().cloned());
    all.extend(
        positions
            .into_iter()
            .map(|position| Problem::new(Path::from("replies").index(position), Code::UnknownReply, MSG)),
    );
    all
}

fn write_requests(requests: &[Request], warnings: &[Problem]) -> String {
    let mut out = String::new();
    let mut body = ObjectWriter::new(&mut out);
    write_list(body.member("requests"), requests, |out, request| {
        let mut object = ObjectWriter::new(out);
        object.string("id", &request.id().to_string());
        object.number("opinion", request.opinion());
        object.member("request").push_str(request.body());
    });
    Problem::write_all(body.member("warnings"), warnings);
    drop(body);
    out
}
