//! Text Generation Inference's `/generate`, whose root route puts the reply in a list.

use super::Completion;
use crate::base::json::Json;

pub fn read<'r>(reply: &'r Json<'r>) -> Option<Completion<'r>> {
    let reply = if let Some([only]) = reply.as_array() { only } else { reply };
    let details = reply.get("details").unwrap_or(&Json::Null);
    let mut completion = Completion::stopped_by(details.text("finish_reason"));
    completion.add_text(Some(reply.text("generated_text")?));
    for token in details.list("tokens").iter().filter(|token| token.get("special") != Some(&Json::Bool(true))) {
        completion.add_token(token.text("text"), token.get("logprob"));
    }
    Some(completion)
}
