//! The events of Anthropic's Messages.

use super::{Transcript, index_in};
use crate::base::json::Json;
use crate::reply::providers::FinishReason;
use crate::reply::providers::anthropic::is_run_by_server;

pub fn add(joined: &mut Transcript, event: &Json<'_>) -> Option<()> {
    let (index, delta) = (index_in(event, "index"), event.get("delta").unwrap_or(&Json::Null));
    match (event.text("type")?, delta.text("type")) {
        ("content_block_start", _) => start_block(joined, index, event.get("content_block").unwrap_or(&Json::Null)),
        ("content_block_delta", Some("text_delta")) => joined.add_text(delta.text("text").unwrap_or_default()),
        ("content_block_delta", Some("input_json_delta")) => joined.add_arguments(index, delta.text("partial_json")),
        ("message_delta", _) => joined.stop = delta.text("stop_reason").map_or(joined.stop, FinishReason::named),
        ("message_stop", _) => joined.end(),
        ("message_start" | "content_block_delta" | "content_block_stop" | "ping", _) => {}
        _ => return None,
    }
    Some(())
}

fn start_block(joined: &mut Transcript, index: Option<&str>, block: &Json<'_>) {
    match block.text("type") {
        Some("text") => joined.add_text(block.text("text").unwrap_or_default()),
        Some("tool_use") => {
            let input = block.get("input").filter(|input| input.children().next().is_some());
            joined.start_call(index, block.text("id"), block.text("name")).placeholder =
                input.map(Json::to_string).unwrap_or_default();
        }
        Some(kind) if is_run_by_server(kind) => joined.drop_drafts(),
        _ => {}
    }
}
