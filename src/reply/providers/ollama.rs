//! Ollama's `/api/chat` and `/api/generate`.

use super::{Completion, FinishReason, openai};
use crate::base::json::Json;

pub fn read<'r>(reply: &'r Json<'r>) -> Option<Completion<'r>> {
    let done = reply.get("done").or(reply.get("done_reason"))?;
    let (message, text) = (reply.get("message"), reply.text("response"));
    if message.is_none() && text.is_none() {
        return None;
    }
    let mut completion = Completion::stopped_by(reply.text("done_reason"));
    completion.add_text(text);
    if let Some(message) = message {
        openai::add_message(&mut completion, message);
    }
    openai::add_tokens(&mut completion, reply.list("logprobs"));
    if *done == Json::Bool(false) {
        completion.stop = FinishReason::INTERRUPTED;
    }
    Some(completion)
}
