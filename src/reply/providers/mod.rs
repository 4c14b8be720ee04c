//! A provider's whole reply or stream, read into one typed value before anything else looks at it. One file a provider.

mod anthropic;
mod batch;
mod bedrock;
mod chunks;
mod cohere;
mod completion;
mod failure;
mod finish_reason;
mod gemini;
mod headers;
mod langchain;
mod llama_cpp;
mod ollama;
mod openai;
mod sglang;
mod tgi;
mod usage;
mod vercel;

pub use chunks::{CutCharacters, MessageId, Transcript};
pub use completion::{Completion, ScoredToken, ToolCall};
pub use failure::{failure_saying, is_lasting, provider_error, refuse_error};
pub use finish_reason::FinishReason;
pub use ollama::refuse_cut_prompt;
pub use usage::Usage;

pub use headers::without_headers;

use failure::error_in;

use crate::base::json::Json;
use crate::base::limits;
use crate::base::problem::{Code, Refusal};
use crate::syntax::parse;

/// Each gives None for a reply that is not its provider's. The more particular forms come first.
const READERS: [for<'r> fn(&'r Json<'r>) -> Option<Completion<'r>>; 11] = [
    langchain::read,
    vercel::read,
    openai::read,
    gemini::read,
    bedrock::read,
    cohere::read,
    ollama::read,
    llama_cpp::read,
    anthropic::read,
    sglang::read,
    tgi::read,
];
/// The JSON text of the member `response`, as a value.
pub fn parsed(json: &str) -> Result<Json<'_>, Refusal> {
    // A token's log-probability is some twenty values, and the bytes of a reply are limited as it is.
    let most_values = limits::OUTPUT_VALUES.max(json.len() / 8);
    parse::member_within("response", json, most_values).or_else(|refusal| {
        let mut cut = CutCharacters::default();
        let mended = cut.whole_in_json(json);
        cut.finish().and_then(|()| parse::member("response", &mended)).map(Json::into_owned).map_err(|_| refusal)
    })
}

/// Groq refuses an answer that fails the schema, and puts it into the error. A conversation can still mend it, or ask again.
pub fn rejected_answer<'r>(response: &'r Json<'r>) -> Option<&'r str> {
    let reply = batch::reply_in(response).unwrap_or(response);
    reply.get("error").unwrap_or(reply).text("failed_generation")
}

pub fn read<'r>(response: &'r Json<'r>) -> Result<Completion<'r>, Refusal> {
    refuse_error(response)?;
    let reply = batch::reply_in(response).unwrap_or(response);
    let completion = completion_in(reply)?;
    Ok(Completion {
        usage: Usage::of(reply),
        is_from_ollama: completion.is_from_ollama || ollama::has_served(reply),
        ..completion
    })
}

fn completion_in<'r>(reply: &'r Json<'r>) -> Result<Completion<'r>, Refusal> {
    if let Some(chunks @ [_, ..]) = reply.as_array()
        && tgi::read(reply).is_none()
    {
        let mut joined = Transcript::default();
        chunks.iter().try_for_each(|chunk| joined.add_chunk(chunk))?;
        return Ok(joined.into_completion());
    }
    if openai::is_chunk(reply) {
        let msg = "This is one chunk of a stream. Send the list of all its chunks.";
        return Err(Refusal::invalid_request("response", Code::UnknownResponse, msg));
    }
    READERS.iter().find_map(|read| read(reply)).or_else(|| openai::read_bare_message(reply)).ok_or_else(|| {
        let msg = "This is not the whole reply of a known provider. Send one, or send the text as \"output\".";
        Refusal::invalid_request("response", Code::UnknownResponse, msg)
    })
}

/// The first of these members that is not null. SDKs write null for what is unset, and some rename members.
fn set<'r>(holder: &'r Json<'r>, names: &[&str]) -> Option<&'r Json<'r>> {
    names.iter().find_map(|name| holder.get(name).filter(|member| !member.is_null()))
}
