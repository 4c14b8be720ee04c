//! The tokens that a reply was billed for.

use std::ops::AddAssign;

use super::{batch, set};
use crate::base::json::Json;

/// Members that may hold the counts, or an object that does.
const HOLDERS: [&str; 12] = [
    "totalUsage",
    "usage",
    "usageMetadata",
    "usage_metadata",
    "tokens",
    "meta_info",
    "meta",
    "metadata",
    "response",
    "message",
    "kwargs",
    "data",
];
const INPUT: [&str; 8] = [
    "prompt_tokens",
    "promptTokens",
    "input_tokens",
    "inputTokens",
    "promptTokenCount",
    "prompt_token_count",
    "prompt_eval_count",
    "tokens_evaluated",
];
const OUTPUT: [&str; 8] = [
    "completion_tokens",
    "completionTokens",
    "output_tokens",
    "outputTokens",
    "candidatesTokenCount",
    "candidates_token_count",
    "eval_count",
    "tokens_predicted",
];
/// Anthropic, Bedrock and Gemini count these apart from the input.
const INPUT_APART: [&str; 6] = [
    "cache_creation_input_tokens",
    "cache_read_input_tokens",
    "cacheReadInputTokens",
    "cacheWriteInputTokens",
    "toolUsePromptTokenCount",
    "tool_use_prompt_token_count",
];
/// Gemini counts these apart from the output.
const REASONING: [&str; 2] = ["thoughtsTokenCount", "thoughts_token_count"];

/// Tokens, as the provider counted them. A reply that does not say counts as none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// Of the prompts, cached or not.
    pub input: u64,
    /// Of the answers, reasoning included.
    pub output: u64,
}

impl Usage {
    pub(crate) fn of(response: &Json<'_>) -> Self {
        let reply = batch::reply_in(response).unwrap_or(response);
        let chunks = reply.as_array().unwrap_or(std::slice::from_ref(reply));
        chunks.iter().filter_map(Self::counted_in).fold(Self::default(), Self::larger)
    }

    /// The counts of a stream are running totals.
    pub(super) fn larger(self, other: Self) -> Self {
        Self { input: self.input.max(other.input), output: self.output.max(other.output) }
    }

    fn counted_in(holder: &Json<'_>) -> Option<Self> {
        holder.as_object()?;
        crate::base::work::charge(10);
        let count = |count: &Json<'_>| count.as_number()?.parse::<u64>().ok();
        let (input, output) = (set(holder, &INPUT).and_then(count), set(holder, &OUTPUT).and_then(count));
        if input.is_none() && output.is_none() {
            return HOLDERS.iter().find_map(|name| Self::counted_in(holder.get(name)?));
        }
        let with = |own: Option<u64>, names: &[&str]| {
            names.iter().filter_map(|name| count(holder.get(name)?)).fold(own.unwrap_or(0), u64::saturating_add)
        };
        // OpenAI's form has the cached tokens in the prompt's count. A gateway repeats Anthropic's members beside it.
        let is_as_openai = set(holder, &["prompt_tokens"]).is_some();
        let input = with(input, if is_as_openai { &[] } else { &INPUT_APART });
        // xAI leaves the reasoning out of the answer's count, and has it in the total.
        let rest = set(holder, &["total_tokens"])
            .and_then(count)
            .filter(|_| is_as_openai)
            .map(|total| total.saturating_sub(input));
        Some(Self { input, output: with(output, &REASONING).max(rest.unwrap_or(0)) })
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input = self.input.saturating_add(other.input);
        self.output = self.output.saturating_add(other.output);
    }
}
