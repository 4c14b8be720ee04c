//! Ollama's `/api/chat` and `/api/generate`.

use super::{Completion, FinishReason, Usage, openai};
use crate::base::json::Json;
use crate::base::problem::{Code, Refusal};
use crate::base::{limits, work};
use crate::request::tokens;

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

/// Whether a reply or a chunk is Ollama's, as it stands or through LangChain or LiteLLM.
pub fn has_served(reply: &Json<'_>) -> bool {
    let about = reply.get("response_metadata").unwrap_or(reply);
    about.get("prompt_eval_count").is_some() || reply.text("model").is_some_and(|model| model.starts_with("ollama"))
}

/// Past its context, Ollama may drop a part of the prompt in silence. Only its counts of tokens show that.
/// `shown` is the source in the prompt, and `context_tokens` the size of the context, if that is known.
pub fn refuse_cut_prompt(usage: Usage, shown: &str, context_tokens: Option<usize>) -> Result<(), Refusal> {
    let (read, written) = (usage.input as usize, usage.output as usize);
    if read == 0 {
        return Ok(());
    }
    let (fewest, most) = (fewest_tokens(shown), tokens::at_most(shown));
    // A short prompt's count may be low because its start was cached.
    let is_too_few =
        read < fewest && (fewest > limits::OLLAMA_SPARE_TOKENS || context_tokens.is_some_and(|size| fewest > size));
    // It keeps half of the context, and two or three tokens of the start.
    let is_half_of = |size: usize| (2..=3).contains(&read.wrapping_sub(size / 2)) && most > size;
    let was_halved = is_half_of(context_tokens.unwrap_or(read.next_power_of_two()));
    // An answer that overruns the context pushes the prompt's start out of it.
    let was_shifted = context_tokens.is_some_and(|size| read.saturating_add(written) > size);
    if !(is_too_few || was_halved || was_shifted) {
        return Ok(());
    }
    let msg = format!(
        "The server kept only a part of the prompt ({read} tokens read, {written} written), so the model did \
            not see all of the source. Send \"split\", or use a larger context."
    );
    Err(Refusal::invalid_request("response", Code::PromptCutOff, msg))
}

/// No tokenizer joins two words, or more than three digits.
fn fewest_tokens(text: &str) -> usize {
    work::scan(text.len());
    let in_word = |word: &str| if word.bytes().all(|byte| byte.is_ascii_digit()) { word.len().div_ceil(3) } else { 1 };
    text.split(|c: char| !c.is_alphanumeric() && c != '\'').filter(|word| !word.is_empty()).map(in_word).sum()
}
