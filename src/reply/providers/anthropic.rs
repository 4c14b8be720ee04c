//! Anthropic's Messages.

use super::Completion;
use crate::base::json::Json;

pub fn read<'r>(reply: &'r Json<'r>) -> Option<Completion<'r>> {
    let blocks = reply.get("content")?.as_array()?;
    let is_message = reply.get("role").or(reply.get("stop_reason")).is_some();
    // A message of OpenAI's chat may have a list as its content too.
    if !is_message || !reply.list("tool_calls").is_empty() {
        return None;
    }
    let mut completion = Completion::stopped_by(reply.text("stop_reason"));
    for block in blocks {
        match block.text("type") {
            Some("text" | "output_text") => completion.add_text(block.text("text")),
            Some("refusal") => completion.refuse(block.text("refusal")),
            Some("tool_use") => completion.add_call(block.text("id"), block.text("name"), block.get("input")),
            Some(kind) if is_run_by_server(kind) => completion.drop_drafts(),
            _ => {}
        }
    }
    Some(completion)
}

pub fn is_run_by_server(kind: &str) -> bool {
    kind.ends_with("_tool_use") || kind.ends_with("_tool_result")
}
