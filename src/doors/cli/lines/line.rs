//! One line of a log: a request among members of the log's own, or a line of batch results.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::summary::Facts;
use crate::api::{self, Output};
use crate::base::limits;
use crate::base::problem::{ErrorKind, Refusal, listed, shorten};
use crate::doors::cli::args::OutputFormat;
use crate::doors::cli::terminal::{safe_json, visible};
use crate::doors::wire::validate::MEMBERS;
use crate::doors::wire::{self, Engine, Reply, RequestMembers};
use crate::reply::check::Validation;

/// Members that are copied to the reply.
const IDS: [&str; 2] = ["id", "custom_id"];

/// Usual in logs, and one letter from a request's member.
const ORDINARY: [&str; 3] = ["content", "format", "repairs"];

/// What the flags say, for the members that a line lacks.
pub struct Defaults<'d> {
    pub schema: Option<&'d str>,
    pub options: Validation<'d>,
}

pub struct Checked {
    /// Its line of standard output.
    pub printed: String,
    /// A line for people, where the log or the schema is at fault and not the model.
    pub callers_fault: Option<String>,
    pub facts: Facts,
}

impl Checked {
    pub fn new(number: u64, line: &[u8], engine: &Engine, defaults: &Defaults<'_>, format: OutputFormat) -> Self {
        let (mut ids, mut facts) = (Vec::new(), Facts::default());
        let check = || {
            let (text, mut members) = RequestMembers::of_body(line)?;
            ids.extend(IDS.into_iter().filter_map(|name| Some((name, members.text(name)?))));
            facts.ignored = keep_request(text, &mut members);
            let has_stop_word = members.given("finish_reason").is_some();
            let mut request = wire::validate::ValidateRequest::read(members, defaults.options.clone())?;
            // The flag is only a default, and a provider's reply says itself why it ended.
            if matches!(request.output(), Output::Response(_)) && !has_stop_word {
                request.options.finish_reason = None;
            }
            let answer =
                engine.schema(request.schema.or(defaults.schema)).answer(request.output(), &request.options)?;
            facts.note_verdict(&answer);
            Ok(wire::validate::reply(&answer))
        };
        let outcome =
            catch_unwind(AssertUnwindSafe(|| api::in_full(check))).unwrap_or_else(|_| Err(Refusal::internal()));
        if let Err(refusal) = &outcome {
            facts.note_refusal(refusal);
        }
        let for_people = || {
            let ids: String =
                ids.iter().map(|(_, id)| format!(" {}", shorten((*id).to_owned(), limits::QUOTED_CHARS))).collect();
            visible(&format!("line {number}{ids}: {}", described(&outcome, &facts)))
        };
        let is_callers =
            |kind| matches!(kind, ErrorKind::InvalidRequest | ErrorKind::PayloadTooLarge | ErrorKind::InvalidSchema);
        let callers_fault = outcome.as_ref().is_err_and(|refusal| is_callers(refusal.kind)).then(for_people);
        let printed = match format {
            OutputFormat::Text => for_people(),
            OutputFormat::Json => {
                // Outside a string these are white space, which would be escaped as if it were inside one.
                let ids: String =
                    ids.iter().map(|(name, id)| format!("\"{name}\":{},", id.replace(['\t', '\r'], " "))).collect();
                safe_json(&format!("{{{ids}{}", &outcome.unwrap_or_else(Reply::from).json()[1..])).into_owned()
            }
        };
        Self { printed, callers_fault, facts }
    }
}

/// Leaves the members that /validate reads, and those that it should refuse as misspelt. Returns the names of the others.
fn keep_request<'l>(line: &'l str, members: &mut RequestMembers<'l>) -> Vec<String> {
    let has = |name| members.text(name).is_some();
    let is_batch = has("custom_id")
        && members.given("output").is_none()
        && (has("result") || has("error"))
        && members.given("response").is_none();
    // Beside an output, "pieces" is a word of the log's own.
    let has_output = is_batch || has("output") || has("response");
    let known: Vec<_> = MEMBERS.into_iter().filter(|name| *name != "pieces" || !has_output).collect();
    let absent: Vec<_> = known.iter().filter(|name| !has(name)).collect();
    let mut ignored = Vec::new();
    members.retain(|name| {
        let is_kept = known.contains(&name) || absent.iter().any(|meant| is_misspelt(name, meant));
        let is_read = IDS.contains(&name) || is_batch && name == "result";
        if !is_kept && !is_read && ignored.len() < limits::SUMMARY_NAMES {
            ignored.push(shorten(name.to_owned(), limits::QUOTED_CHARS));
        }
        is_kept
    });
    if is_batch {
        members.add("response", line);
    }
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

fn described(outcome: &Result<Reply, Refusal>, facts: &Facts) -> String {
    match outcome {
        Err(Refusal { kind, detail, .. }) => {
            let place = detail.first().map(|problem| problem.loc.pointer()).filter(|pointer| !pointer.is_empty());
            let place = place.map(|pointer| format!(" at {pointer}")).unwrap_or_default();
            format!("{}{place}: {}", <&str>::from(kind), detail.first().map_or("", |problem| &problem.msg))
        }
        Ok(_) => {
            let part = |lead: &str, names: &[&str]| {
                Some(names).filter(|names| !names.is_empty()).map(|names| format!(" ({lead}{})", listed(names)))
            };
            let parts = [part("", &facts.repairs), part("warned: ", &facts.warnings), part("", &facts.codes)];
            parts.into_iter().flatten().fold(facts.outcome.to_owned(), |line, part| line + &part)
        }
    }
}
