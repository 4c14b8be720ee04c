//! A provider's whole reply or stream, read into one typed value before anything else looks at it. One file a provider.

mod anthropic;
mod batch;
mod bedrock;
mod chunks;
mod cohere;
mod completion;
mod finish_reason;
mod gemini;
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
pub use finish_reason::FinishReason;
pub use usage::Usage;

use crate::base::json::Json;
use crate::base::problem::{Code, Refusal, shorten};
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
/// Characters of a provider's error that are passed on.
const ERROR_CHARS: usize = 180;

/// The JSON text of the member `response`, as a value.
pub fn parsed(json: &str) -> Result<Json<'_>, Refusal> {
    parse::member("response", json).or_else(|refusal| {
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

/// Refuses an error body, which is no reply of a model and may not come again.
pub fn refuse_error(response: &Json<'_>) -> Result<(), Refusal> {
    let reply = batch::reply_in(response).unwrap_or(response);
    match error_in(response).or_else(|| error_in(reply)).or_else(|| batch::failure_in(response)) {
        Some(message) => Err(provider_error(message)),
        None => Ok(()),
    }
}

pub fn read<'r>(response: &'r Json<'r>) -> Result<Completion<'r>, Refusal> {
    refuse_error(response)?;
    let reply = batch::reply_in(response).unwrap_or(response);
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

pub fn provider_error(message: &str) -> Refusal {
    let message = shorten(message.to_owned(), ERROR_CHARS);
    let msg = format!("This is the provider's error, not a model's reply: {}", Json::from(message.as_str()));
    Refusal::invalid_request("response", Code::ProviderError, msg)
}

/// The message of an error body.
fn error_in<'r>(reply: &'r Json<'r>) -> Option<&'r str> {
    let reply = reply.as_array().and_then(<[_]>::first).unwrap_or(reply);
    let is_error = reply.text("object") == Some("error") || reply.get("__type").is_some();
    let error = set(reply, &["error", "Error"]).or(is_error.then_some(reply))?;
    let error = set(error, &["error"]).unwrap_or(error);
    Some(error.text("message").or(error.text("Message")).or(error.as_str()).unwrap_or_default())
}

/// The first of these members that is not null. SDKs write null for what is unset, and some rename members.
fn set<'r>(holder: &'r Json<'r>, names: &[&str]) -> Option<&'r Json<'r>> {
    names.iter().find_map(|name| holder.get(name).filter(|member| !member.is_null()))
}
