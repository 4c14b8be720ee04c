//! A provider's stream, joined chunk by chunk into what its whole reply would have been. One file a provider.

mod anthropic;
mod bedrock;
mod openai;
mod replies;

use std::borrow::Cow;

use super::{Completion, FinishReason, ScoredToken, ToolCall, error_in, provider_error};
use crate::base::json::Json;
use crate::base::problem::{Code, Refusal};
use crate::base::work;

/// Each gives None for a chunk that is not its provider's.
const JOINERS: [fn(&mut Transcript, &Json<'_>) -> Option<()>; 6] =
    [openai::add_chunk, openai::add_event, anthropic::add, replies::add_gemini, replies::add_ollama, bedrock::add];

/// What a message, a call or a token counts for beside its text.
const ENTRY_BYTES: usize = 16;

#[derive(Default)]
pub struct Transcript {
    /// One for each message.
    texts: Vec<String>,
    calls: Vec<JoinedCall>,
    tokens: Vec<ScoredToken>,
    refusal: String,
    /// How often the text was dropped, because the server ran a tool after it.
    drafts: usize,
    /// Of all texts, names and arguments.
    bytes: usize,
    /// The number of an output item whose text is commentary.
    commentary: Option<String>,
    stop: FinishReason,
    state: StreamState,
    /// The whole reply, if the last event has it.
    whole: Option<Json<'static>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum StreamState {
    /// No provider's chunk has come, so nothing is known about the end.
    #[default]
    PlainText,
    Open,
    Ended,
    Failed,
}

#[derive(Default)]
pub struct JoinedCall {
    /// The number by which the provider's chunks refer to it.
    index: Option<String>,
    id: Option<String>,
    pub name: Option<String>,
    pub arguments: String,
    /// Arguments that came with its start. They count only if none follow.
    placeholder: String,
}

/// Tells one message of a stream from another.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct MessageId {
    pub draft: usize,
    pub position: usize,
}

/// The number under this name, as it is written.
fn index_in<'c>(holder: &'c Json<'c>, name: &str) -> Option<&'c str> {
    holder.get(name)?.as_number()
}

impl Transcript {
    pub fn add_text(&mut self, part: &str) {
        self.bytes += part.len();
        match self.texts.last_mut() {
            Some(text) => text.push_str(part),
            None => self.texts.push(part.to_owned()),
        }
    }

    pub fn add_chunk(&mut self, chunk: &Json<'_>) -> Result<(), Refusal> {
        work::charge(20);
        // OpenAI's SDK has a helper that wraps each chunk in an event.
        let chunk = chunk.get("chunk").filter(|_| chunk.text("type") == Some("chunk")).unwrap_or(chunk);
        let is_first = self.state == StreamState::PlainText;
        if is_first {
            self.state = StreamState::Open;
        }
        if let Some(error) = error_in(chunk).or_else(|| openai::error_in(chunk)).or_else(|| bedrock::error_in(chunk)) {
            self.state = StreamState::Failed;
            return if is_first && self.texts.is_empty() { Err(provider_error(error)) } else { Ok(()) };
        }
        let is_known = !replies::has_partial_arguments(chunk) && JOINERS.iter().any(|add| add(self, chunk).is_some());
        // Providers add kinds of event, and tell their clients to pass over those that they do not know.
        if is_known || !is_first && chunk.text("type").is_some() {
            return Ok(());
        }
        let msg = "This is not a chunk of a known provider's stream. Send one, or send the text.";
        Err(Refusal::invalid_request("response", Code::UnknownResponse, msg))
    }

    pub fn last_message(&self) -> (MessageId, &str) {
        let id = MessageId { draft: self.drafts, position: self.texts.len().saturating_sub(1) };
        (id, self.texts.last().map_or("", String::as_str))
    }

    pub fn calls(&self) -> &[JoinedCall] {
        &self.calls
    }

    /// About the bytes that it holds.
    pub fn bytes(&self) -> usize {
        self.bytes + self.refusal.len() + ENTRY_BYTES * (self.texts.len() + self.calls.len() + self.tokens.len())
    }

    pub fn completion(&self) -> Completion<'_> {
        let mut completion = self.whole.as_ref().and_then(super::openai::read).unwrap_or_else(|| {
            let mut joined = Completion {
                texts: self.texts.iter().map(|text| text.as_str().into()).collect(),
                calls: self.calls.iter().map(JoinedCall::whole).collect(),
                stop: self.stop,
                tokens: self.tokens.clone(),
                ..Completion::default()
            };
            joined.refuse(Some(&self.refusal));
            joined
        });
        if matches!(self.state, StreamState::Open | StreamState::Failed) {
            completion.stop = completion.stop.worst(FinishReason::INTERRUPTED);
        }
        completion
    }

    /// The same, no longer tied to the stream.
    pub fn into_completion(self) -> Completion<'static> {
        self.completion().into_owned()
    }

    /// Adds a chunk that reads like a whole reply with only the new parts.
    fn merge(&mut self, part: Completion<'_>) {
        if part.follows_server_tool {
            self.drop_drafts();
        }
        part.texts.iter().for_each(|text| self.add_text(text));
        for ToolCall { id, name, arguments } in part.calls {
            self.start_call(None, id.as_deref(), name.as_deref());
            self.add_arguments(None, Some(&arguments));
        }
        self.tokens.extend(part.tokens);
    }

    fn add_tokens(&mut self, listed: &[Json<'_>]) {
        let mut part = Completion::default();
        super::openai::add_tokens(&mut part, listed);
        self.tokens.append(&mut part.tokens);
    }

    fn start_call(&mut self, index: Option<&str>, id: Option<&str>, name: Option<&str>) -> &mut JoinedCall {
        self.bytes += [index, id, name].into_iter().flatten().map(str::len).sum::<usize>();
        let [index, id, name] = [index, id, name].map(|text| text.map(str::to_owned));
        self.calls.push_mut(JoinedCall { index, id, name, ..JoinedCall::default() })
    }

    /// None if no call has this number, as when the block is that of a tool which the server runs.
    fn call_at(&mut self, index: Option<&str>) -> Option<&mut JoinedCall> {
        self.calls.iter_mut().rev().inspect(|_| work::charge(1)).find(|call| call.index.as_deref() == index)
    }

    fn add_arguments(&mut self, index: Option<&str>, part: Option<&str>) {
        self.bytes += part.map_or(0, str::len);
        if let Some(call) = self.call_at(index) {
            call.arguments.push_str(part.unwrap_or_default());
        }
    }

    fn drop_drafts(&mut self) {
        self.drafts += 1;
        self.texts.clear();
        self.tokens.clear();
    }

    fn end(&mut self) {
        if self.state != StreamState::Failed {
            self.state = StreamState::Ended;
        }
    }

    fn end_with(&mut self, stop: FinishReason) {
        self.stop = stop;
        self.end();
    }
}

impl JoinedCall {
    fn whole(&self) -> ToolCall<'_> {
        let arguments = if self.arguments.is_empty() { &self.placeholder } else { &self.arguments };
        let [id, name] = [&self.id, &self.name].map(|text| text.as_deref().map(Cow::Borrowed));
        ToolCall { id, name, arguments: arguments.into() }
    }
}
