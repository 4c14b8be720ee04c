//! What a model said, whoever served it.

use std::borrow::Cow;

use super::{FinishReason, Usage};
use crate::base::json::Json;

#[derive(Default)]
pub struct Completion<'r> {
    /// One for each message. Reasoning is left out.
    pub texts: Vec<Cow<'r, str>>,
    pub calls: Vec<ToolCall<'r>>,
    pub stop: FinishReason,
    /// The tokens of the text, where the reply has their probabilities.
    pub tokens: Vec<ScoredToken>,
    /// The message of the error that ended a stream.
    pub failure: Option<String>,
    /// It has reasoning in a member of its own.
    pub has_reasoning: bool,
    pub usage: Usage,
    /// Be that through a gateway.
    pub is_from_ollama: bool,
    /// The server ran a tool, so the text of a stream's earlier chunks does not count either.
    pub(super) follows_server_tool: bool,
}

pub struct ToolCall<'r> {
    pub id: Option<Cow<'r, str>>,
    pub name: Option<Cow<'r, str>>,
    /// As JSON text, broken or not.
    pub arguments: Cow<'r, str>,
}

#[derive(Clone)]
pub struct ScoredToken {
    /// A token may end in the middle of a character.
    pub bytes: Vec<u8>,
    pub log_probability: f64,
}

impl<'r> Completion<'r> {
    pub(super) fn stopped_by(word: Option<&str>) -> Self {
        Self { stop: word.map(FinishReason::named).unwrap_or_default(), ..Self::default() }
    }

    pub(super) fn into_owned(self) -> Completion<'static> {
        let owned = |text: Cow<'_, str>| Cow::Owned(text.into_owned());
        let call = |call: ToolCall<'_>| ToolCall {
            id: call.id.map(owned),
            name: call.name.map(owned),
            arguments: owned(call.arguments),
        };
        let Self { texts, calls, stop, tokens, failure, has_reasoning, usage, is_from_ollama, follows_server_tool } =
            self;
        let (texts, calls) = (texts.into_iter().map(owned).collect(), calls.into_iter().map(call).collect());
        Completion { texts, calls, stop, tokens, failure, has_reasoning, usage, is_from_ollama, follows_server_tool }
    }

    /// Adds a part to the current message.
    pub(super) fn add_text(&mut self, part: Option<&'r str>) {
        match (self.texts.last_mut(), part) {
            (_, None) => {}
            (Some(text), Some(part)) if !text.is_empty() => text.to_mut().push_str(part),
            (Some(text), Some(part)) => *text = part.into(),
            (None, Some(part)) => self.texts.push(part.into()),
        }
    }

    pub(super) fn start_message(&mut self) {
        self.texts.push(Cow::default());
    }

    /// What was written before the server ran a tool, such as a search, was a guess.
    pub(super) fn drop_drafts(&mut self) {
        self.follows_server_tool = true;
        self.texts.clear();
        self.tokens.clear();
    }

    pub(super) fn refuse(&mut self, words: Option<&'r str>) {
        if let Some(words) = words.filter(|words| !words.is_empty()) {
            (self.texts, self.stop) = (vec![words.into()], FinishReason::Refused);
        }
    }

    /// `arguments` are text, or a value that the provider has parsed.
    pub(super) fn add_call(&mut self, id: Option<&'r str>, name: Option<&'r str>, arguments: Option<&'r Json<'r>>) {
        let arguments = match arguments {
            None | Some(Json::Null) => Cow::default(),
            Some(Json::String(text)) => Cow::Borrowed(&**text),
            Some(parsed) => parsed.to_string().into(),
        };
        self.calls.push(ToolCall { id: id.map(Cow::Borrowed), name: name.map(Cow::Borrowed), arguments });
    }

    pub(super) fn add_token(&mut self, text: Option<&str>, log_probability: Option<&Json<'_>>) {
        self.add_token_bytes(text.unwrap_or_default().as_bytes().to_vec(), log_probability);
    }

    pub(super) fn add_token_bytes(&mut self, bytes: Vec<u8>, log_probability: Option<&Json<'_>>) {
        crate::base::work::charge(10);
        let log_probability = log_probability.and_then(Json::as_number).and_then(|digits| digits.parse().ok());
        self.tokens.extend(log_probability.map(|log_probability| ScoredToken { bytes, log_probability }));
    }
}
