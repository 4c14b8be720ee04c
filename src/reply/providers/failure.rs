//! A reply that is no answer. Some failures pass, as an overload does, and the same request may then succeed. Others last.

use super::{batch, set};
use crate::base::json::Json;
use crate::base::problem::{Code, Refusal, shorten};

/// Characters of a provider's error that are passed on.
const ERROR_CHARS: usize = 180;

/// What providers put into an error's type, code or status when the request itself is at fault. In lower case, without marks.
const LASTING_KINDS: [&str; 12] = [
    "invalidrequest",
    "invalidargument",
    "badrequest",
    "validation",
    "contextlength",
    "contextsize",
    "toolarge",
    "authentic",
    "invalidapikey",
    "permission",
    "accessdenied",
    "notfound",
];

/// For servers that give a message alone.
const LASTING_WORDS: [&str; 4] = ["context length", "context window", "too long", "not found"];

pub fn provider_error(message: &str) -> Refusal {
    failure_saying("This is the provider's error, not a model's reply", message)
}

pub fn failure_saying(opening: &str, message: &str) -> Refusal {
    let message = shorten(message.to_owned(), ERROR_CHARS);
    let msg = format!("{opening}: {}", Json::from(message.as_str()));
    Refusal::invalid_request("response", Code::ProviderError, msg)
}

/// Refuses an error body, which is no reply of a model.
pub fn refuse_error(response: &Json<'_>) -> Result<(), Refusal> {
    let reply = batch::reply_in(response).unwrap_or(response);
    match error_in(response).or_else(|| error_in(reply)).or_else(|| batch::failure_in(response)) {
        Some(message) => Err(provider_error(message)),
        None => Ok(()),
    }
}

/// The message of an error body.
pub(super) fn error_in<'r>(reply: &'r Json<'r>) -> Option<&'r str> {
    let reply = reply.as_array().and_then(<[_]>::first).unwrap_or(reply);
    // FastAPI, and so many a server, says no more than this.
    if let (Some(detail), 1) = (reply.get("detail"), reply.members().count()) {
        return Some(detail.as_str().unwrap_or("the request is invalid"));
    }
    let is_error = reply.text("object") == Some("error") || reply.get("__type").is_some();
    let error = set(reply, &["error", "Error"]).or(is_error.then_some(reply))?;
    let error = set(error, &["error"]).unwrap_or(error);
    Some(error.text("message").or(error.text("Message")).or(error.as_str()).unwrap_or_default())
}

/// Whether the same request would fail again. What is not known to last is taken to pass, since `retries` bounds that.
pub fn is_lasting(response: &Json<'_>) -> bool {
    match response {
        Json::Array(chunks) => chunks.last().is_some_and(is_lasting),
        Json::String(message) => LASTING_WORDS.iter().any(|words| message.to_lowercase().contains(words)),
        _ => response.members().any(|(name, member)| match name {
            "status_code" | "status" | "code" | "Code" | "type" | "__type" => is_lasting_kind(member),
            "detail" if member.is_container() => true,
            "message" | "detail" | "error" | "Error" | "response" | "result" | "body" => is_lasting(member),
            "choices" => {
                member.as_array().and_then(<[_]>::first).and_then(|choice| choice.get("error")).is_some_and(is_lasting)
            }
            _ => false,
        }),
    }
}

fn is_lasting_kind(kind: &Json<'_>) -> bool {
    let written = kind.as_str().or(kind.as_number()).unwrap_or_default();
    let letters: String =
        written.chars().take(64).filter(char::is_ascii_alphabetic).map(|c| c.to_ascii_lowercase()).collect();
    matches!(written, "400" | "401" | "402" | "403" | "404" | "413" | "422")
        || LASTING_KINDS.iter().any(|known| letters.contains(known))
}
