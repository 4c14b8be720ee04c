//! The parts of `fullStream` in Vercel's AI SDK.

use super::Transcript;
use crate::base::json::Json;
use crate::reply::providers::vercel::{is_commentary, is_run_by_server, stop_of};
use crate::reply::providers::{FinishReason, set};

pub fn add(transcript: &mut Transcript, part: &Json<'_>) -> Option<()> {
    let text = set(part, &["text", "delta", "inputTextDelta"]).and_then(Json::as_str).unwrap_or_default();
    let id = set(part, &["toolCallId", "id"]).and_then(Json::as_str);
    match part.text("type")? {
        // As in a whole result, the last step counts.
        "start" | "start-step" => transcript.restart(),
        "text-start" => transcript.is_in_commentary = is_commentary(part),
        "text-delta" if transcript.is_in_commentary => {}
        "text-delta" => transcript.add_text(text),
        "tool-input-start" | "tool-call" if is_run_by_server(part) => transcript.drop_drafts(),
        "tool-input-start" => _ = transcript.start_call(id, id, part.text("toolName")),
        "tool-input-delta" => transcript.add_arguments(id, text),
        // Its `input` has been parsed, so the text of the deltas is nearer to what the model wrote.
        "tool-call" => {
            let input = part.get("input").map(|input| input.as_str().map_or_else(|| input.to_string(), str::to_owned));
            if transcript.call_at(id).is_none() {
                transcript.start_call(id, id, part.text("toolName"));
            }
            transcript.call_at(id)?.placeholder = input.unwrap_or_default();
        }
        "finish-step" | "finish" => transcript.end_with(stop_of(part).unwrap_or_default()),
        "abort" => transcript.end_with(FinishReason::INTERRUPTED),
        _ => return None,
    }
    Some(())
}
