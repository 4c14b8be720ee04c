//! OpenAI's chat completions, legacy completions and Responses, and the servers that follow them.

use super::{Completion, FinishReason, ScoredToken, set};
use crate::base::json::Json;

pub fn read<'r>(reply: &'r Json<'r>) -> Option<Completion<'r>> {
    match (reply.get("choices").and_then(Json::as_array), reply.get("output").and_then(Json::as_array)) {
        (Some(choices), _) => Some(choice(choices.first().unwrap_or(&Json::Null))),
        (_, Some(output)) => Some(response(reply, output)),
        _ => None,
    }
}

/// One choice, or its message alone.
pub fn read_bare_message<'r>(reply: &'r Json<'r>) -> Option<Completion<'r>> {
    if reply.get("message").is_some_and(|message| message.as_object().is_some()) {
        return Some(choice(reply));
    }
    let mut completion = Completion::default();
    add_message(&mut completion, reply);
    (reply.text("role") == Some("assistant")).then_some(completion)
}

pub fn is_chunk(reply: &Json<'_>) -> bool {
    reply
        .list("choices")
        .first()
        .is_some_and(|choice| set(choice, &["delta"]).is_some() && set(choice, &["message"]).is_none())
}

fn choice<'r>(choice: &'r Json<'r>) -> Completion<'r> {
    let mut completion = Completion { stop: stop_of_choice(choice).unwrap_or_default(), ..Completion::default() };
    completion.add_text(choice.text("text"));
    if let Some(message) = choice.get("message") {
        add_message(&mut completion, message);
    }
    completion.tokens.append(&mut tokens_of(choice));
    completion
}

/// Why a choice ended, if it says. A gateway maps words that it does not know to `stop`, and keeps the provider's own beside it.
pub fn stop_of_choice(choice: &Json<'_>) -> Option<FinishReason> {
    let said = set(choice, &["finish_reason", "finishReason"])?.as_str().filter(|word| !word.is_empty())?;
    let mut stop = FinishReason::named(said);
    let message = set(choice, &["message", "delta"]).unwrap_or(&Json::Null);
    let records =
        [choice, message].into_iter().flat_map(|holder| [Some(holder), holder.get("provider_specific_fields")]);
    for native in
        records.flatten().filter_map(|holder| set(holder, &["native_finish_reason", "nativeFinishReason"])?.as_str())
    {
        stop = stop.worst(FinishReason::named(native));
    }
    if set(choice, &["error"]).is_some() {
        stop = stop.worst(FinishReason::Failed);
    }
    // vLLM and SGLang name the stop sequence that matched.
    if set(choice, &["stop_reason", "matched_stop"]).is_some_and(|matched| matched.as_str().is_some()) {
        stop = stop.worst(FinishReason::StopSequence);
    }
    Some(stop)
}

/// Mistral's SDK for Node.js writes camelCase.
pub fn calls_in<'r>(message: &'r Json<'r>) -> &'r [Json<'r>] {
    set(message, &["tool_calls", "toolCalls"]).and_then(Json::as_array).unwrap_or_default()
}

pub fn has_reasoning(message: &Json<'_>) -> bool {
    ["reasoning_content", "reasoning"].iter().any(|name| message.text(name).is_some_and(|text| !text.is_empty()))
}

pub fn tokens_of(choice: &Json<'_>) -> Vec<ScoredToken> {
    let mut completion = Completion::default();
    if let Some(listed) = choice.get("logprobs") {
        add_tokens(&mut completion, listed.list("content"));
        for (token, log_probability) in listed.list("tokens").iter().zip(listed.list("token_logprobs")) {
            completion.add_token(token.as_str(), Some(log_probability));
        }
    }
    completion.tokens
}

pub fn add_message<'r>(completion: &mut Completion<'r>, message: &'r Json<'r>) {
    completion.add_text(message.text("content"));
    add_parts(completion, message.list("content"));
    add_calls(completion, message);
    completion.refuse(message.text("refusal"));
    completion.has_reasoning = has_reasoning(message);
}

pub fn add_calls<'r>(completion: &mut Completion<'r>, message: &'r Json<'r>) {
    for call in calls_in(message) {
        let tool = set(call, &["function", "custom"]).unwrap_or(call);
        completion.add_call(call.text("id"), tool.text("name"), set(tool, &["arguments", "input", "parameters"]));
    }
    if let Some(call) = set(message, &["function_call"])
        && completion.calls.is_empty()
    {
        completion.add_call(None, call.text("name"), call.get("arguments"));
    }
}

/// Reasoning has types of its own, and so is skipped.
fn add_parts<'r>(completion: &mut Completion<'r>, parts: &'r [Json<'r>]) {
    for part in parts {
        match part.text("type") {
            Some("text" | "output_text") => {
                completion.add_text(part.text("text"));
                add_tokens(completion, part.list("logprobs"));
            }
            Some("refusal") => completion.refuse(part.text("refusal")),
            _ => {}
        }
    }
}

/// Ollama and llama.cpp list tokens in this form too.
pub fn add_tokens(completion: &mut Completion<'_>, tokens: &[Json<'_>]) {
    for token in tokens {
        match token.list("bytes") {
            [] => completion.add_token(token.text("token"), token.get("logprob")),
            bytes => {
                let bytes = bytes.iter().filter_map(|byte| byte.as_number()?.parse().ok()).collect();
                completion.add_token_bytes(bytes, token.get("logprob"));
            }
        }
    }
}

/// Why a reply of Responses ended, if it says.
pub fn stop_of(reply: &Json<'_>) -> Option<FinishReason> {
    let reason = reply.get("incomplete_details").and_then(|details| details.text("reason")).map(FinishReason::named);
    reason.filter(|reason| *reason != FinishReason::default()).or(reply.text("status").map(FinishReason::named))
}

fn response<'r>(reply: &'r Json<'r>, output: &'r [Json<'r>]) -> Completion<'r> {
    let mut completion = Completion { stop: stop_of(reply).unwrap_or_default(), ..Completion::default() };
    for item in output {
        match item.text("type") {
            Some("message") if item.text("phase") != Some("commentary") => {
                completion.start_message();
                add_parts(&mut completion, item.list("content"));
            }
            Some("function_call" | "custom_tool_call") => {
                completion.add_call(item.text("call_id"), item.text("name"), set(item, &["arguments", "input"]));
            }
            Some(kind) if kind.ends_with("_call") => completion.drop_drafts(),
            _ => {}
        }
    }
    if output.iter().any(is_incomplete) {
        completion.stop = completion.stop.worst(FinishReason::INTERRUPTED);
    }
    completion
}

/// Whether an item of Responses is a message or a call that was not finished.
pub fn is_incomplete(item: &Json<'_>) -> bool {
    matches!(item.text("type"), Some("message" | "function_call" | "custom_tool_call"))
        && item.text("status") == Some("incomplete")
}
