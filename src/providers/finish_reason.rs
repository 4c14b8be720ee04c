//! The providers' words for why a model stopped.

use crate::parse::Ending;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FinishReason {
    Ended(Ending),
    /// OpenAI's `content_filter`, which also ends a stream midway: a refusal, unless it left a value cut off.
    Filtered,
    Refused,
}

impl Default for FinishReason {
    fn default() -> Self {
        Self::Ended(Ending::Unknown)
    }
}

impl FinishReason {
    pub const INTERRUPTED: Self = Self::Ended(Ending::Interrupted);

    pub fn named(word: &str) -> Self {
        // An SDK's enum prints as `FinishReason.STOP`.
        let word = word.trim().rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
        match word.as_str() {
            "stop" | "end_turn" | "stop_sequence" | "eos" | "eos_token" | "complete" | "completed" | "word" => {
                Self::Ended(Ending::Finished)
            }
            "tool_calls" | "tool_call" | "tool_use" | "function_call" => Self::Ended(Ending::Called),
            "content_filter" => Self::Filtered,
            "refusal"
            | "refused"
            | "content_filtered"
            | "safety"
            | "recitation"
            | "guardrail_intervened"
            | "blocklist"
            | "prohibited_content"
            | "spii"
            | "language"
            | "error_toxic"
            | "sensitive"
            | "image_safety"
            | "image_prohibited_content"
            | "image_recitation"
            | "model_armor" => Self::Refused,
            "incomplete"
            | "in_progress"
            | "queued"
            | "failed"
            | "cancelled"
            | "canceled"
            | "user_cancel"
            | "timeout"
            | "pause_turn"
            | "repetition"
            | "schema_enforcement_failed"
            | "continuation"
            | "other"
            | "escalation"
            | "too_many_tool_calls"
            | "unexpected_tool_call"
            | "missing_thought_signature"
            | "no_image"
            | "image_other"
            | "load"
            | "unload"
            | "insufficient_system_resource" => Self::INTERRUPTED,
            _ if ["length", "max_", "limit", "exceeded", "abort", "error", "malformed"]
                .iter()
                .any(|part| word.contains(part)) =>
            {
                Self::INTERRUPTED
            }
            _ => Self::default(),
        }
    }
}
