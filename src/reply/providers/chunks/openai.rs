//! The chunks of OpenAI's chat and legacy completions, and the events of its Responses.

use super::{Transcript, index_in};
use crate::base::json::Json;
use crate::reply::providers::{FinishReason, openai, set};

pub fn add_chunk(joined: &mut Transcript, chunk: &Json<'_>) -> Option<()> {
    let is_first = |choice: &&Json<'_>| index_in(choice, "index").is_none_or(|index| index == "0");
    let Some(choice) = chunk.get("choices")?.as_array()?.iter().find(is_first) else { return Some(()) };
    let delta = set(choice, &["delta", "message"]).unwrap_or(&Json::Null);
    let parts = delta.list("content").iter().filter(|part| part.text("type") == Some("text"));
    let texts = [choice.text("text"), delta.text("content")].into_iter().chain(parts.map(|part| part.text("text")));
    texts.flatten().for_each(|text| joined.add_text(text));
    joined.refusal.push_str(delta.text("refusal").unwrap_or_default());
    for call in delta.list("tool_calls").iter().chain(set(delta, &["function_call"])) {
        add_to_call(joined, call);
    }
    joined.tokens.append(&mut openai::tokens_of(choice));
    if let Some(word) = choice.text("finish_reason").filter(|word| !word.is_empty()) {
        joined.end_with(FinishReason::named(word));
    }
    Some(())
}

/// Some servers leave `index` out or always send 0, so a new `id` starts a new call too.
fn add_to_call(joined: &mut Transcript, delta: &Json<'_>) {
    let tool = set(delta, &["function", "custom"]).unwrap_or(delta);
    let [id, name] = [delta.text("id"), tool.text("name")].map(|text| text.filter(|text| !text.is_empty()));
    let index = index_in(delta, "index");
    let is_new = joined.call_at(index).is_none_or(|known| match id {
        Some(id) => known.id.as_deref().is_some_and(|known| known != id),
        None => name.is_some() && known.name.is_some() && known.id.is_none() && !known.arguments.is_empty(),
    });
    if is_new {
        joined.start_call(index, id, name);
    }
    let Some(call) = joined.call_at(index) else { return };
    call.id = call.id.take().or_else(|| id.map(str::to_owned));
    call.name = call.name.take().or_else(|| name.map(str::to_owned));
    match set(tool, &["arguments", "input"]) {
        Some(Json::String(part)) => joined.add_arguments(index, Some(part)),
        Some(parsed) => joined.add_arguments(index, Some(&parsed.to_string())),
        None => {}
    }
}

/// The message of an error event of Responses, which is flat.
pub fn error_in<'c>(event: &'c Json<'c>) -> Option<&'c str> {
    (event.text("type") == Some("error")).then(|| event.text("message").unwrap_or_default())
}

pub fn add_event(joined: &mut Transcript, event: &Json<'_>) -> Option<()> {
    let index = index_in(event, "output_index");
    match event.text("type")?.strip_prefix("response.")? {
        "output_item.added" => start_item(joined, index, event.get("item").unwrap_or(&Json::Null)),
        "output_text.delta" if index.is_none() || index != joined.commentary.as_deref() => {
            joined.add_text(event.text("delta").unwrap_or_default());
            joined.add_tokens(event.list("logprobs"));
        }
        "refusal.delta" => joined.refusal.push_str(event.text("delta").unwrap_or_default()),
        "function_call_arguments.delta" | "custom_tool_call_input.delta" => {
            joined.add_arguments(index, event.text("delta"))
        }
        status @ ("completed" | "incomplete" | "failed") => {
            let response = event.get("response").unwrap_or(&Json::Null);
            joined.end_with(openai::stop_of(response).unwrap_or(FinishReason::named(status)));
            joined.whole =
                (!response.list("output").is_empty() && status == "completed").then(|| response.clone().into_owned());
        }
        _ => {}
    }
    Some(())
}

fn start_item(joined: &mut Transcript, index: Option<&str>, item: &Json<'_>) {
    match item.text("type") {
        Some("message") if item.text("phase") == Some("commentary") => joined.commentary = index.map(str::to_owned),
        Some("message") => joined.texts.push(String::new()),
        Some("function_call" | "custom_tool_call") => {
            let call = joined.start_call(index, item.text("call_id"), item.text("name"));
            call.placeholder = item.text("arguments").unwrap_or_default().to_owned();
        }
        Some(kind) if kind.ends_with("_call") => joined.drop_drafts(),
        _ => {}
    }
}
