//! Amazon Bedrock's Converse.

use super::Completion;
use crate::base::json::Json;

pub fn read<'r>(reply: &'r Json<'r>) -> Option<Completion<'r>> {
    let message = reply.get("output")?.get("message")?;
    let mut completion = Completion::stopped_by(reply.text("stopReason"));
    for block in message.list("content") {
        completion.add_text(block.text("text"));
        for cited in block.get("citationsContent").map_or(&[][..], |cited| cited.list("content")) {
            completion.add_text(cited.text("text"));
        }
        match block.get("toolUse") {
            Some(call) if call.text("type") == Some("server_tool_use") => completion.drop_drafts(),
            Some(call) => completion.add_call(call.text("toolUseId"), call.text("name"), call.get("input")),
            None => {}
        }
    }
    Some(completion)
}
