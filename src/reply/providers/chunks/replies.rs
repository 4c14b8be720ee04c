//! The chunks of Gemini, Ollama and LangChain, each of which is shaped like a whole reply that has only the new parts.

use super::{Transcript, chat};
use crate::base::json::Json;
use crate::reply::providers::{FinishReason, gemini, langchain, ollama, set};

fn candidate<'c>(chunk: &'c Json<'c>) -> &'c Json<'c> {
    chunk.list("candidates").first().unwrap_or(&Json::Null)
}

pub fn add_gemini(transcript: &mut Transcript, chunk: &Json<'_>) -> Option<()> {
    let Some(part) = gemini::read(chunk) else {
        return set(chunk, &["usageMetadata", "usage_metadata", "promptFeedback", "prompt_feedback"]).map(drop);
    };
    if candidate(chunk).get("index").and_then(Json::as_number).is_some_and(|index| index != "0") {
        return Some(());
    }
    let id = set(chunk, &["responseId", "response_id"]).and_then(Json::as_str);
    if transcript.is_new_reply(id) {
        transcript.restart();
        transcript.is_new_reply(id);
    }
    let stop = part.stop;
    transcript.merge(part);
    // Protobuf's default stands for a word that is not set.
    let word = set(candidate(chunk), &["finishReason", "finish_reason"])
        .filter(|word| word.as_str() != Some("FINISH_REASON_UNSPECIFIED"));
    if stop == FinishReason::Refused || word.is_some() {
        transcript.end_with(stop);
    }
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

pub fn add_ollama(transcript: &mut Transcript, chunk: &Json<'_>) -> Option<()> {
    let is_done = chunk.get("done")? == &Json::Bool(true);
    transcript.merge(ollama::read(chunk).unwrap_or_default());
    if is_done {
        transcript.end_with(chunk.text("done_reason").map(FinishReason::named).unwrap_or_default());
    }
    Some(())
}

pub fn add_langchain(transcript: &mut Transcript, chunk: &Json<'_>) -> Option<()> {
    let (message, mut part) = (langchain::message_in(chunk)?, langchain::read(chunk)?);
    let (stop, call_chunks) = (part.stop, message.list("tool_call_chunks"));
    if !call_chunks.is_empty() {
        part.calls.clear();
    }
    transcript.merge(part);
    for call in call_chunks {
        chat::add_to_call(transcript, call);
    }
    if stop == FinishReason::Refused || langchain::stop_word(message).is_some_and(|word| word != "in_progress") {
        transcript.end_with(stop);
    }
    Some(())
}
