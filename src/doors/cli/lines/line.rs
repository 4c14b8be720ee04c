//! One line of a log: a request among members of the log's own, or a line of batch results.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::verdict::{IDS, LineHead, LineVerdict};
use crate::api::{self, Cache, Error, Output, Schema};
use crate::base::problem::{Refusal, shorten};
use crate::base::{limits, work};
use crate::doors::cli::args::VerdictFormat;
use crate::doors::wire::RequestMembers;
use crate::doors::wire::page::Background;
use crate::doors::wire::routes::ValidateRequest;
use crate::reply::check::Validation;

/// Usual in logs, and one letter from a request's member.
const ORDINARY: [&str; 7] = ["content", "format", "repairs", "answer", "offset", "user", "options"];

/// What the flags say, for the members that a line lacks.
pub struct Defaults {
    pub schema: Schema,
    pub options: Validation<'static>,
}

pub fn check(number: u64, line: &[u8], cache: &Arc<Cache>, defaults: &Defaults, format: VerdictFormat) -> LineVerdict {
    let mut head = LineHead::numbered(number);
    let check = || {
        let (text, mut members) = RequestMembers::of_body_within(line, limits::LINE_BYTES)?;
        // A document has limits of its own, and its images do not count.
        let document = members.text("context").filter(|context| context.starts_with('{')).unwrap_or_default();
        if line.len() - document.len() > limits::BODY_BYTES {
            return Err(Refusal::too_large(limits::BODY_BYTES));
        }
        work::grant(document.len() as u64);
        head.note_ids(&members);
        head.ignored = keep_request(text, &mut members);
        let has_stop_word = members.given("finish_reason").is_some();
        let options = Validation {
            context: defaults.options.context.as_deref().map(Into::into),
            ..defaults.options.without_source()
        };
        let mut request = ValidateRequest::read(members, options)?;
        // The flag is only a default, and a provider's reply says itself why it ended.
        if matches!(request.output(), Output::Response(_)) && !has_stop_word {
            request.options.finish_reason = None;
        }
        let schema = if request.schema.is_some() { &cache.schema(request.schema) } else { &defaults.schema };
        if format == VerdictFormat::Html {
            head.background = Background { schema: Some(schema.clone()), ..Background::of(&request.options) };
        }
        Ok(schema.answer(request.output(), &request.options)?.into_owned())
    };
    let outcome = catch_unwind(AssertUnwindSafe(|| api::in_full(check))).unwrap_or_else(|_| Err(Refusal::internal()));
    head.with(&outcome.map_err(Error::from), format)
}

fn keep_request<'l>(line: &'l str, members: &mut RequestMembers<'l>) -> Vec<String> {
    let has = |name| members.text(name).is_some();
    let is_batch = has("custom_id")
        && members.given("output").is_none()
        && (has("result") || has("error"))
        && members.given("response").is_none();
    // Beside an output, "pieces" and "answers" are words of the log's own.
    let has_output = is_batch || has("output") || has("response");
    let known: Vec<_> =
        ValidateRequest::names().filter(|name| !(has_output && matches!(*name, "pieces" | "answers"))).collect();
    if is_batch {
        members.retain(|name| name != "result");
        members.add("response", line);
    }
    keep_known(members, &known)
}

/// Leaves the members that are known, and those that should be refused as misspelt. Returns the names of the others.
pub fn keep_known(members: &mut RequestMembers<'_>, known: &[&str]) -> Vec<String> {
    let absent: Vec<_> = known.iter().filter(|name| members.text(name).is_none()).collect();
    let mut ignored = Vec::new();
    members.retain(|name| {
        let is_kept = known.contains(&name) || absent.iter().any(|meant| is_misspelt(name, meant));
        if !is_kept && !IDS.contains(&name) && ignored.len() < limits::SUMMARY_NAMES {
            ignored.push(shorten(name.to_owned(), limits::QUOTED_CHARS));
        }
        is_kept
    });
    ignored
}

/// Stricter than a route's hint, since logs have names such as `source` and `response_id` that mean something else.
fn is_misspelt(name: &str, meant: &str) -> bool {
    if name.len().abs_diff(meant.len()) > 2 || ORDINARY.contains(&name) {
        return false;
    }
    let plain = |text: &str| text.to_lowercase().replace(['-', '_', ' '], "");
    let (name, meant) = (plain(name), plain(meant));
    let tolerated = if meant.len() >= 8 && !name.starts_with(&meant) { 2 } else { 1 };
    strsim::osa_distance(&name, &meant) <= tolerated
}
