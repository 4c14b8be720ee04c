//! LangChain's `AIMessage`, dumped or serialized.

use super::{Completion, FinishReason, anthropic, openai, set};
use crate::base::json::Json;

pub fn message_in<'r>(reply: &'r Json<'r>) -> Option<&'r Json<'r>> {
    let message = set(reply, &["kwargs", "data"]).unwrap_or(reply);
    let is_known =
        matches!(message.text("type"), Some("ai" | "AIMessageChunk")) || message.get("response_metadata").is_some();
    is_known.then_some(message)
}

pub fn stop_word<'r>(message: &'r Json<'r>) -> Option<&'r str> {
    let about = message.get("response_metadata")?;
    let word = set(about, &["finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason", "status"]);
    word.or_else(|| message.get("additional_kwargs")?.get("stop_reason"))?.as_str()
}

pub fn read<'r>(reply: &'r Json<'r>) -> Option<Completion<'r>> {
    let message = message_in(reply)?;
    let about = message.get("response_metadata").unwrap_or(&Json::Null);
    let mut completion = Completion::stopped_by(stop_word(message));
    completion.add_text(message.text("content"));
    for part in message.list("content") {
        match part.text("type") {
            Some("text") if part.text("phase") != Some("commentary") => completion.add_text(part.text("text")),
            Some("refusal") => completion.refuse(part.text("refusal")),
            Some(kind)
                if anthropic::is_run_by_server(kind) || kind.ends_with("search_call") || kind == "server_tool_call" =>
            {
                completion.drop_drafts();
            }
            _ => completion.add_text(part.as_str()),
        }
    }
    // LangChain closes what was cut off when it parses arguments, so the provider's own text comes first.
    let extra = message.get("additional_kwargs").unwrap_or(&Json::Null);
    if !extra.list("tool_calls").is_empty() {
        openai::add_calls(&mut completion, extra);
    } else {
        let parsed = [message.list("tool_calls"), message.list("invalid_tool_calls")];
        let calls = if let chunks @ [_, ..] = message.list("tool_call_chunks") { [chunks, &[]] } else { parsed };
        calls
            .into_iter()
            .flatten()
            .for_each(|call| completion.add_call(call.text("id"), call.text("name"), call.get("args")));
    }
    if let Some(listed) = about.get("logprobs") {
        openai::add_tokens(&mut completion, listed.list("content"));
    }
    completion.refuse(extra.text("refusal"));
    if about
        .get("prompt_feedback")
        .and_then(|feedback| feedback.text("block_reason"))
        .is_some_and(|reason| FinishReason::named(reason) == FinishReason::Refused)
    {
        completion.stop = FinishReason::Refused;
    }
    Some(completion)
}
