//! The chunks of Gemini and Ollama, each of which is shaped like a whole reply that has only the new parts.

use super::Transcript;
use crate::base::json::Json;
use crate::reply::providers::{FinishReason, gemini, ollama, set};

fn candidate<'c>(chunk: &'c Json<'c>) -> &'c Json<'c> {
    chunk.list("candidates").first().unwrap_or(&Json::Null)
}

pub fn add_gemini(joined: &mut Transcript, chunk: &Json<'_>) -> Option<()> {
    let Some(part) = gemini::read(chunk) else {
        return set(chunk, &["usageMetadata", "usage_metadata", "promptFeedback", "prompt_feedback"]).map(drop);
    };
    if candidate(chunk).get("index").and_then(Json::as_number).is_some_and(|index| index != "0") {
        return Some(());
    }
    if part.stop == FinishReason::Refused || set(candidate(chunk), &["finishReason", "finish_reason"]).is_some() {
        joined.end_with(part.stop);
    }
    joined.merge(part);
    Some(())
}

/// Vertex can stream a call's arguments as paths and values. Read as a whole call, that would have none.
pub fn has_partial_arguments(chunk: &Json<'_>) -> bool {
    let parts = candidate(chunk).get("content").map_or(&[][..], |content| content.list("parts"));
    let mut calls = parts.iter().filter_map(|part| set(part, &["functionCall", "function_call"]));
    calls.any(|call| {
        set(call, &["partialArgs", "partial_args"]).is_some()
            || set(call, &["willContinue", "will_continue"]) == Some(&Json::Bool(true))
    })
}

pub fn add_ollama(joined: &mut Transcript, chunk: &Json<'_>) -> Option<()> {
    let is_done = chunk.get("done")? == &Json::Bool(true);
    if is_done {
        joined.end_with(chunk.text("done_reason").map(FinishReason::named).unwrap_or_default());
    }
    joined.merge(ollama::read(chunk).unwrap_or_default());
    Some(())
}
