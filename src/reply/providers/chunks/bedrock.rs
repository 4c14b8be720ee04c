//! The events of Amazon Bedrock's ConverseStream, as its SDKs give them: `{name: payload}`.

use super::{Transcript, index_in};
use crate::base::json::Json;
use crate::reply::providers::FinishReason;

fn event_in<'c>(chunk: &'c Json<'c>) -> Option<(&'c str, &'c Json<'c>)> {
    chunk.members().find(|(_, payload)| !payload.is_null())
}

pub fn error_in<'c>(chunk: &'c Json<'c>) -> Option<&'c str> {
    let (name, payload) = event_in(chunk).filter(|(name, _)| name.ends_with("Exception"))?;
    Some(payload.text("message").unwrap_or(name))
}

pub fn add(transcript: &mut Transcript, chunk: &Json<'_>) -> Option<()> {
    let (name, event) = event_in(chunk)?;
    let index = index_in(event, "contentBlockIndex");
    let part = event.get("start").or(event.get("delta")).unwrap_or(&Json::Null);
    match (name, part.get("toolUse")) {
        ("contentBlockStart", Some(call)) if call.text("type") == Some("server_tool_use") => transcript.drop_drafts(),
        ("contentBlockStart", Some(call)) => {
            _ = transcript.start_call(index, call.text("toolUseId"), call.text("name"))
        }
        ("contentBlockDelta", Some(call)) => transcript.add_arguments(index, call.text("input").unwrap_or_default()),
        ("contentBlockDelta", None) => transcript.add_text(part.text("text").unwrap_or_default()),
        ("messageStop", _) => {
            transcript.end_with(event.text("stopReason").map(FinishReason::named).unwrap_or_default())
        }
        ("messageStart", _) => transcript.restart(),
        ("contentBlockStart" | "contentBlockStop" | "metadata", _) => {}
        _ => return None,
    }
    Some(())
}
