//! The caller's own turns. Many chat templates refuse a second system turn, or two turns in a row of one role, so ours
//! join theirs.

use std::borrow::Cow;

use super::Target;
use crate::base::json::Json;
use crate::base::problem::{Code, Refusal};
use crate::syntax::parse;

#[derive(Default)]
pub struct Messages<'r> {
    /// The texts of their leading system turns.
    pub system: Vec<String>,
    pub turns: Vec<Json<'r>>,
}

impl<'r> Messages<'r> {
    /// From the JSON text of the member `messages`.
    pub fn read(text: &'r str) -> Result<Self, Refusal> {
        let mut turns = match parse::member("messages", text)? {
            Json::Array(turns) if turns.iter().all(|turn| turn.as_object().is_some()) => turns,
            _ => {
                let msg = "\"messages\" must be an array of objects: the turns, as the target writes them.";
                return Err(Refusal::invalid_request("messages", Code::InvalidMember, msg));
            }
        };
        let system: Vec<_> = turns.iter().map_while(system_text).collect();
        turns.drain(..system.len());
        Ok(Self { system, turns })
    }
}

/// The list of a turn's parts, whichever target wrote it.
fn parts_name(turn: &Json<'_>) -> &'static str {
    if turn.get("parts").is_some() { "parts" } else { "content" }
}

/// None for another role, and for a turn that has more than text.
fn system_text(turn: &Json<'_>) -> Option<String> {
    if !matches!(turn.text("role"), Some("system" | "developer")) {
        return None;
    }
    match turn.get(parts_name(turn))? {
        Json::String(text) => Some(text.to_string()),
        Json::Array(parts) => Some(parts.iter().map(|part| part.text("text")).collect::<Option<Vec<_>>>()?.join("\n")),
        _ => None,
    }
}

/// The user's turn with `text` at its end. None for a turn of another role.
pub fn with_text<'r>(turn: &Json<'r>, text: &str, target: Target) -> Option<Json<'r>> {
    if turn.text("role") != Some("user") {
        return None;
    }
    let mut joined = turn.clone();
    match joined.at_mut(&format!("/{}", parts_name(turn)))? {
        Json::String(own) => *own = Cow::Owned(format!("{own}\n\n{text}")),
        Json::Array(parts) => {
            let kind = match target {
                Target::Gemini | Target::Bedrock => None,
                Target::OpenAiResponses => Some("input_text"),
                _ => Some("text"),
            };
            let members = kind
                .map(|kind| ("type", kind.into()))
                .into_iter()
                .chain([("text", Json::String(text.to_owned().into()))]);
            parts.push(Json::object(members));
        }
        _ => return None,
    }
    Some(joined)
}
