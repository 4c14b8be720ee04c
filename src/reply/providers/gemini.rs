//! Gemini's `generateContent`. The REST API writes camelCase, and the Python SDK snake_case.

use super::{Completion, FinishReason, set};
use crate::base::json::Json;

/// Parts that show that the server ran a tool.
const RUN_BY_SERVER: [&str; 8] = [
    "executableCode",
    "executable_code",
    "codeExecutionResult",
    "code_execution_result",
    "toolCall",
    "tool_call",
    "toolResponse",
    "tool_response",
];

pub fn read<'r>(reply: &'r Json<'r>) -> Option<Completion<'r>> {
    let feedback = set(reply, &["promptFeedback", "prompt_feedback"]);
    if feedback.is_some_and(|feedback| set(feedback, &["blockReason", "block_reason"]).is_some()) {
        return Some(Completion { stop: FinishReason::Refused, ..Completion::default() });
    }
    let candidate = reply.get("candidates")?.as_array()?.first().unwrap_or(&Json::Null);
    let mut completion =
        Completion::stopped_by(set(candidate, &["finishReason", "finish_reason"]).and_then(Json::as_str));
    for part in candidate.get("content").map_or(&[][..], |content| content.list("parts")) {
        if part.get("thought") == Some(&Json::Bool(true)) {
            continue;
        }
        completion.add_text(part.text("text"));
        if let Some(call) = set(part, &["functionCall", "function_call"]) {
            completion.add_call(call.text("id"), call.text("name"), call.get("args"));
        } else if set(part, &RUN_BY_SERVER).is_some() {
            completion.drop_drafts();
        }
    }
    let result = set(candidate, &["logprobsResult", "logprobs_result"]);
    for token in result
        .and_then(|result| set(result, &["chosenCandidates", "chosen_candidates"]))
        .into_iter()
        .flat_map(Json::children)
    {
        // Protocol buffers leave out a zero.
        completion.add_token(
            token.text("token"),
            set(token, &["logProbability", "log_probability"]).or(Some(&Json::integer(0))),
        );
    }
    Some(completion)
}
