//! llama.cpp's own `/completion`.

use super::{Completion, FinishReason, openai};
use crate::base::json::Json;

pub fn read<'r>(reply: &'r Json<'r>) -> Option<Completion<'r>> {
    let text = reply.text("content")?;
    reply.get("stop_type").or(reply.get("stop"))?;
    let is = |name, flag| reply.get(name) == Some(&Json::Bool(flag));
    let mut completion = Completion::stopped_by(reply.text("stop_type"));
    if is("stop", false) || is("stopped_limit", true) {
        completion.stop = FinishReason::INTERRUPTED;
    }
    completion.add_text(Some(text));
    openai::add_tokens(&mut completion, reply.list("completion_probabilities"));
    Some(completion)
}
