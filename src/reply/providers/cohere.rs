//! Cohere's chat, versions 1 and 2.

use super::{Completion, openai};
use crate::base::json::Json;

pub fn read<'r>(reply: &'r Json<'r>) -> Option<Completion<'r>> {
    let mut completion = Completion::stopped_by(reply.text("finish_reason"));
    if reply.get("generation_id").is_some() {
        completion.add_text(reply.text("text"));
        openai::add_calls(&mut completion, reply);
        return Some(completion);
    }
    reply.get("finish_reason").and(reply.get("id"))?;
    openai::add_message(&mut completion, reply.get("message")?);
    // One piece of text can be several tokens.
    for piece in reply.list("logprobs") {
        let sum: f64 = piece.list("logprobs").iter().filter_map(|one| one.as_number()?.parse::<f64>().ok()).sum();
        completion.add_token(piece.text("text"), Some(&Json::Number(sum.to_string().into())));
    }
    Some(completion)
}
