//! The events of OpenAI's Responses. Gateways leave some out, so each text may come in parts, whole, or both.

use super::calls::JoinedCall;
use super::{StreamState, Transcript, complete, index_in};
use crate::base::json::Json;
use crate::reply::providers::{Completion, FinishReason, error_in, openai, set};

/// What is known of the items of the output, each by its index.
#[derive(Default)]
pub struct OutputItems {
    /// The last that began.
    current: Option<String>,
    /// Its text is commentary.
    commentary: Option<String>,
    /// Where the current part begins in the last message.
    pub part_start: usize,
    /// The whole reply, if the last event has it.
    whole: Option<Json<'static>>,
}

impl OutputItems {
    /// None if it lacks what the events before it had.
    pub fn whole_reply(&self, streamed: &[JoinedCall]) -> Option<Completion<'_>> {
        let whole = openai::read(self.whole.as_ref()?)?;
        let has_text = whole.texts.iter().any(|text| !text.is_empty());
        let mut pairs = streamed.iter().zip(&whole.calls);
        let lost_arguments =
            pairs.any(|(streamed, whole)| whole.arguments.is_empty() && !streamed.arguments.is_empty());
        let is_complete =
            whole.calls.len() >= streamed.len() && !lost_arguments && (has_text || !whole.calls.is_empty());
        is_complete.then_some(whole)
    }
}

pub fn add(transcript: &mut Transcript, event: &Json<'_>) -> Option<()> {
    let kind = event.text("type")?.strip_prefix("response.")?;
    let (index, item) = (index_in(event, "output_index"), event.get("item").unwrap_or(&Json::Null));
    let is_commentary = index.is_some() && index == transcript.items.commentary.as_deref();
    let delta = event.text("delta").unwrap_or_default();
    match kind {
        "created" => transcript.restart(),
        "output_item.added" => start_item(transcript, index, item),
        "output_item.done" => end_item(transcript, index, item),
        "output_text.delta" | "output_text.done" if is_commentary => {}
        "output_text.delta" => {
            transcript.add_text(delta);
            let mut part = Completion::default();
            openai::add_tokens(&mut part, event.list("logprobs"));
            transcript.tokens.append(&mut part.tokens);
        }
        "output_text.done" => {
            complete_text(transcript, transcript.items.part_start, event.text("text").unwrap_or_default())
        }
        "refusal.delta" => transcript.refusal.push_str(delta),
        "refusal.done" => _ = complete(&mut transcript.refusal, 0, event.text("refusal").unwrap_or_default()),
        "function_call_arguments.delta" | "custom_tool_call_input.delta" => transcript.add_arguments(index, delta),
        "function_call_arguments.done" | "custom_tool_call_input.done" => {
            transcript.complete_arguments(index, arguments_in(event))
        }
        "completed" | "incomplete" | "failed" => {
            let response = event.get("response").unwrap_or(&Json::Null);
            transcript.end_with(FinishReason::named(kind).worst(openai::stop_of(response).unwrap_or_default()));
            if let Some(message) = error_in(response) {
                transcript.state = StreamState::Failed(message.to_owned());
            } else if kind == "completed" {
                transcript.items.whole = Some(response.clone().into_owned());
            }
        }
        _ => {}
    }
    Some(())
}

fn arguments_in<'e>(holder: &'e Json<'e>) -> &'e str {
    set(holder, &["arguments", "input"]).and_then(Json::as_str).unwrap_or_default()
}

fn start_item(transcript: &mut Transcript, index: Option<&str>, item: &Json<'_>) {
    transcript.items.current = index.map(str::to_owned);
    match item.text("type") {
        Some("message") if item.text("phase") == Some("commentary") => {
            transcript.items.commentary = index.map(str::to_owned)
        }
        Some("message") => {
            transcript.texts.push(String::new());
            transcript.items.part_start = 0;
        }
        Some("function_call" | "custom_tool_call") => {
            transcript.start_call(index, item.text("call_id"), item.text("name")).placeholder =
                arguments_in(item).to_owned();
        }
        Some(kind) if kind.ends_with("_call") => transcript.drop_drafts(),
        _ => {}
    }
}

fn end_item(transcript: &mut Transcript, index: Option<&str>, item: &Json<'_>) {
    if openai::is_incomplete(item) {
        transcript.stop = transcript.stop.worst(FinishReason::INTERRUPTED);
    }
    match item.text("type") {
        Some("message") if item.text("phase") != Some("commentary") => {
            let text: String = item.list("content").iter().filter_map(|part| part.text("text")).collect();
            let is_known = index == transcript.items.current.as_deref() || transcript.texts.last() == Some(&text);
            if !is_known {
                start_item(transcript, index, item);
            }
            complete_text(transcript, 0, &text);
        }
        Some("function_call" | "custom_tool_call") => {
            if transcript.call_at(index).is_none() {
                start_item(transcript, index, item);
            }
            transcript.complete_arguments(index, arguments_in(item));
        }
        _ => {}
    }
}

fn complete_text(transcript: &mut Transcript, start: usize, whole: &str) {
    transcript.add_text("");
    let Some(text) = transcript.texts.last_mut() else { return };
    let before = text.len();
    if !complete(text, start, whole) {
        transcript.drafts += 1;
        transcript.tokens.clear();
    }
    transcript.bytes += text.len().saturating_sub(before);
    transcript.items.part_start = text.len();
}
