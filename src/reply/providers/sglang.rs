//! SGLang's own `/generate`.

use super::Completion;
use crate::base::json::Json;

pub fn read<'r>(reply: &'r Json<'r>) -> Option<Completion<'r>> {
    let (text, about) = (reply.text("text")?, reply.get("meta_info")?);
    let mut completion =
        Completion::stopped_by(about.get("finish_reason").and_then(|reason| reason.text("type").or(reason.as_str())));
    completion.add_text(Some(text));
    for token in about.list("output_token_logprobs") {
        if let Some([log_probability, _id, text]) = token.as_array() {
            completion.add_token(text.as_str(), Some(log_probability));
        }
    }
    Some(completion)
}
