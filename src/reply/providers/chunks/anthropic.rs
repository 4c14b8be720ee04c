//! The events of Anthropic's Messages.

use super::{Transcript, index_in};
use crate::base::json::Json;
use crate::reply::providers::FinishReason;
use crate::reply::providers::anthropic::is_run_by_server;

pub fn add(transcript: &mut Transcript, event: &Json<'_>) -> Option<()> {
    let (index, delta) = (index_in(event, "index"), event.get("delta").unwrap_or(&Json::Null));
    match (event.text("type")?, delta.text("type")) {
        ("content_block_start", _) => start_block(transcript, index, event.get("content_block").unwrap_or(&Json::Null)),
        ("content_block_delta", Some("text_delta")) => transcript.add_text(delta.text("text").unwrap_or_default()),
        ("content_block_delta", Some("input_json_delta")) => {
            transcript.add_arguments(index, delta.text("partial_json").unwrap_or_default())
        }
        ("message_delta", _) => {
            transcript.stop =
                transcript.stop.worst(delta.text("stop_reason").map(FinishReason::named).unwrap_or_default())
        }
        ("message_start", _) => transcript.restart(),
        ("message_stop", _) => transcript.end(),
        ("content_block_delta" | "content_block_stop" | "ping", _) => {}
        _ => return None,
    }
    Some(())
}

fn start_block(transcript: &mut Transcript, index: Option<&str>, block: &Json<'_>) {
    match block.text("type") {
        Some("text") => transcript.add_text(block.text("text").unwrap_or_default()),
        Some("tool_use") => {
            let input = block.get("input").filter(|input| input.children().next().is_some());
            transcript.start_call(index, block.text("id"), block.text("name")).placeholder =
                input.map(Json::to_string).unwrap_or_default();
        }
        Some(kind) if is_run_by_server(kind) => transcript.drop_drafts(),
        _ => {}
    }
}
