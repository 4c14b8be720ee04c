//! The result of `generateText` in Vercel's AI SDK, or one of its steps.

use super::{Completion, FinishReason, set};
use crate::base::json::Json;

pub fn read<'r>(reply: &'r Json<'r>) -> Option<Completion<'r>> {
    let step = reply.list("steps").last().unwrap_or(reply);
    let parts = step.get("content")?.as_array()?;
    let mut completion = Completion { stop: stop_of(step)?, ..Completion::default() };
    for part in parts {
        match part.text("type") {
            Some("text") if !is_commentary(part) => completion.add_text(part.text("text")),
            Some("tool-call") if is_run_by_server(part) => completion.drop_drafts(),
            Some("tool-call") => completion.add_call(part.text("toolCallId"), part.text("toolName"), part.get("input")),
            _ => {}
        }
    }
    Some(completion)
}

/// The SDK's own word, and the provider's beside it.
pub fn stop_of(step: &Json<'_>) -> Option<FinishReason> {
    let reason = set(step, &["finishReason"])?;
    let words = [reason.as_str(), reason.text("unified"), reason.text("raw"), step.text("rawFinishReason")];
    words.into_iter().flatten().map(FinishReason::named).reduce(FinishReason::worst)
}

pub fn is_run_by_server(call: &Json<'_>) -> bool {
    call.get("providerExecuted") == Some(&Json::Bool(true))
}

/// What a model says on its way to the answer.
pub fn is_commentary(part: &Json<'_>) -> bool {
    let mut of_providers = part.get("providerMetadata").into_iter().flat_map(Json::children);
    of_providers.any(|about| about.text("phase") == Some("commentary"))
}
