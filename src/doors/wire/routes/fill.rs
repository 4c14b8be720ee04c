//! /fill: a conversation is started, given the replies so far, and taken as far as they lead.

use std::sync::Arc;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::{Reviewed, required_schema, verdict};
use crate::api::{self, Cache, Conversation, Job, Metering, Replayed, Request, Schema, StoredReply};
use crate::base::json::{ObjectWriter, write_list};
use crate::base::path::Path;
use crate::base::problem::{Code, Problem, Refusal};
use crate::base::{limits, work};
use crate::doors::settings::{Choices, Route};
use crate::doors::wire::{Media, Reply, RequestMembers};
use crate::reply::check::Validation;
use crate::reply::providers::FinishReason;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GivenReply<'t> {
    id: String,
    output: Option<String>,
    #[serde(borrow)]
    response: Option<&'t RawValue>,
    finish_reason: Option<String>,
    /// What a request or a line of a journal has, which a caller may leave in.
    #[serde(rename = "request")]
    _request: Option<IgnoredAny>,
    #[serde(rename = "opinion", alias = "journal")]
    _number: Option<IgnoredAny>,
}

pub fn route(cache: &Arc<Cache>, mut members: RequestMembers<'_>, media: Media) -> Result<Reply, Refusal> {
    work::grant(limits::JOINING_STEPS);
    let schema = required_schema(cache, &mut members);
    let (replies, mut choices) = (members.given("replies"), Choices::new(Validation::new()));
    members.require_target();
    members.choose(Route::Fill, &mut choices);
    members.finish(["schema", "replies"].into_iter().chain(Route::Fill.names()))?;
    let job = choices.into_job();
    check_size(&schema, &job)?;
    let (source, offsets) = (job.asked.context.clone(), job.options.offsets);

    let mut conversation = Conversation::metered(&schema, job, Metering::OneRequest).map_err(|error| *error.refusal)?;
    let given: Vec<GivenReply<'_>> =
        api::items("replies", replies.unwrap_or("[]"), r#"{"id", "response" or "output"}"#)?;
    for (index, item) in given.iter().enumerate() {
        let output = api::output_in(item.output.as_deref(), item.response, Path::from("replies").index(index))?;
        let finish_reason = item.finish_reason.as_deref().map(FinishReason::named);
        if let Ok(id) = item.id.parse() {
            conversation.offer(id, index, StoredReply { finish_reason, ..StoredReply::new(output)? });
        }
    }
    let mut requests = Vec::new();
    let mut bytes = 0;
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
    Ok(match replayed {
        Replayed::Open => Reply::success(write_requests(&requests, conversation.warnings())),
        Replayed::Ended(outcome) => {
            verdict(*outcome, media, Reviewed { schema: &schema, source: source.as_deref(), offsets })
        }
    })
}

/// The last round reads all replies within one request's budget. That must not fail after all are paid for.
fn check_size(schema: &Schema, job: &Job<'_>) -> Result<(), Refusal> {
    let (opinions, source) = (1 + job.further.len(), job.asked.context.as_deref().unwrap_or_default());
    let has_many_calls = job.asked.split.is_some() || opinions > 1;
    if !has_many_calls {
        return Ok(());
    }
    let too_large = |limit: String| {
        let msg = format!(
            "/fill takes {limit}, counted once for each opinion. Send the document in parts, or use fill in a package or on the command line."
        );
        Refusal::invalid_request("context", Code::JobTooLarge, msg)
    };
    if opinions * source.len() > limits::FILL_SOURCE_BYTES {
        return Err(too_large(format!("{} MiB of source", limits::FILL_SOURCE_BYTES / limits::MIB)));
    }
    if opinions * schema.row_values_in(source, &job.options)? > limits::FILL_VALUES {
        return Err(too_large(format!("tables of about {} values", limits::FILL_VALUES)));
    }
    Ok(())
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
