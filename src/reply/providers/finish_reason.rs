//! The providers' words for why a model stopped.

use crate::syntax::parse::Ending;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FinishReason {
    Ended(Ending),
    /// Finished, but by the caller's stop sequence.
    StopSequence,
    /// Interrupted by the provider's own trouble, so that the same request may succeed later.
    Failed,
    /// The same, and what was written must not be used.
    Void,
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

    /// Of two words on one reply, the one that trusts it less. A word that is not known says nothing against the other.
    pub fn worst(self, other: Self) -> Self {
        if other.gravity() > self.gravity() { other } else { self }
    }

    fn gravity(self) -> u8 {
        match self {
            Self::Ended(Ending::Unknown) => 0,
            Self::Ended(Ending::Finished) => 1,
            Self::StopSequence => 2,
            Self::Ended(Ending::Called) => 3,
            Self::Ended(Ending::Interrupted) => 4,
            Self::Failed => 5,
            Self::Filtered => 6,
            Self::Refused => 7,
            Self::Void => 8,
        }
    }

    pub fn named(word: &str) -> Self {
        // An SDK's enum prints as `FinishReason.STOP`.
        let word = word.trim().rsplit('.').next().unwrap_or_default().to_ascii_lowercase().replace('-', "_");
        let has_any = |parts: &[&str]| parts.iter().any(|part| word.contains(part));
        match word.as_str() {
            "stop" | "end_turn" | "eos" | "eos_token" | "complete" | "completed" => Self::Ended(Ending::Finished),
            "stop_sequence" | "word" => Self::StopSequence,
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
            "schema_enforcement_failed" => Self::Void,
            "in_progress"
            | "queued"
            | "cancelled"
            | "canceled"
            | "over_capacity"
            | "load"
            | "unload"
            | "insufficient_system_resource" => Self::Failed,
            "incomplete"
            | "user_cancel"
            | "compaction"
            | "steered"
            | "pause_turn"
            | "repetition"
            | "continuation"
            | "other"
            | "escalation"
            | "too_many_tool_calls"
            | "unexpected_tool_call"
            | "missing_thought_signature"
            | "no_image"
            | "image_other" => Self::INTERRUPTED,
            _ if has_any(&["length", "max_", "limit", "exceeded"]) => Self::INTERRUPTED,
            _ if has_any(&["abort", "error", "malformed", "timeout", "fail"]) => Self::Failed,
            _ => Self::default(),
        }
    }
}
