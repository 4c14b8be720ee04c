//! The caller's own turns. Many chat templates refuse a second system turn, or two turns in a row of one role, so ours
//! join theirs.

use std::borrow::Cow;

use super::Target;
use super::images::{self, PageImage};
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

/// A user's turn that has nothing yet.
pub fn blank(target: Target) -> Json<'static> {
    let (name, content) = match target {
        Target::Gemini => ("parts", Json::Array(Vec::new())),
        Target::Ollama => ("content", "".into()),
        _ => ("content", Json::Array(Vec::new())),
    };
    Json::object([("role", "user".into()), (name, content)])
}

/// The user's turn with the images and then `text` at its end. None for a turn of another role.
pub fn with_source<'r>(turn: &Json<'r>, images: &[PageImage<'r>], text: &str, target: Target) -> Option<Json<'r>> {
    if turn.text("role") != Some("user") {
        return None;
    }
    let (mut joined, mut images) =
        (turn.clone(), images.iter().map(|(_, image)| images::part(image, target)).peekable());
    if let (Target::Ollama, Some(_)) = (target, images.peek()) {
        let all = Json::Array(turn.list("images").iter().cloned().chain(images.by_ref()).collect());
        joined = joined.merged_with(&Json::object([("images", all)]));
    }
    let content = joined.at_mut(&format!("/{}", parts_name(turn)))?;
    if let (Json::String(own), Some(_)) = (&*content, images.peek()) {
        *content = Json::Array(vec![text_part(own, target)]);
    }
    match content {
        Json::String(own) if own.is_empty() => *own = Cow::Owned(text.to_owned()),
        Json::String(own) => *own = Cow::Owned(format!("{own}\n\n{text}")),
        Json::Array(parts) => parts.extend(images.chain([text_part(text, target)])),
        _ => return None,
    }
    Some(joined)
}

fn text_part(text: &str, target: Target) -> Json<'static> {
    let kind = match target {
        Target::Gemini | Target::Bedrock => None,
        Target::OpenAiResponses => Some("input_text"),
        _ => Some("text"),
    };
    let kind = kind.map(|kind| ("type", kind.into()));
    Json::object(kind.into_iter().chain([("text", Json::String(text.to_owned().into()))]))
}
