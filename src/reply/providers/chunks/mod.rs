//! A provider's stream, joined chunk by chunk into what its whole reply would have been. One file a provider.
//!
//! Servers and gateways bend each format, so the joining follows a few rules that hold for all:
//!
//! - Of several stop words the worst counts, and content after one means that the stream has not ended yet.
//! - A stream that starts again replaces all that came before.
//! - An event that repeats a whole text replaces the parts of it, unless it is blank.
//! - Only a name starts a call. `calls` has the details.

mod anthropic;
mod bedrock;
mod calls;
mod characters;
mod chat;
mod replies;
mod responses;
mod vercel;

pub use characters::CutCharacters;

use super::{Completion, FinishReason, ScoredToken, ToolCall, Usage, error_in, ollama, provider_error};
use crate::base::json::Json;
use crate::base::problem::{Code, Refusal};
use crate::base::work;
use calls::{CallDelta, JoinedCall};

/// Each gives None for a chunk that is not its provider's.
const JOINERS: [fn(&mut Transcript, &Json<'_>) -> Option<()>; 8] = [
    chat::add,
    responses::add,
    anthropic::add,
    vercel::add,
    replies::add_gemini,
    replies::add_ollama,
    replies::add_langchain,
    bedrock::add,
];

/// What a message, a call or a token counts for beside its text.
const ENTRY_BYTES: usize = 16;

#[derive(Default)]
pub struct Transcript {
    /// One for each message.
    texts: Vec<String>,
    calls: Vec<JoinedCall>,
    tokens: Vec<ScoredToken>,
    refusal: String,
    has_reasoning: bool,
    usage: Usage,
    is_from_ollama: bool,
    /// How often the text was dropped or replaced.
    drafts: usize,
    /// How often that happened to calls.
    call_drafts: usize,
    /// Of all texts, names and arguments.
    bytes: usize,
    stop: FinishReason,
    state: StreamState,
    /// The provider's id for the reply, as the last chunk had it.
    reply_id: Option<String>,
    /// Whether the last chunk of a chat had a role.
    had_role: bool,
    /// The text under way is not the answer, as its first part said.
    is_in_commentary: bool,
    items: responses::OutputItems,
}

#[derive(Clone, Default, PartialEq, Eq)]
enum StreamState {
    /// No provider's chunk has come, so nothing is known about the end.
    #[default]
    PlainText,
    Open,
    Ended,
    /// With the error's message.
    Failed(String),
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

/// Some SDKs wrap each chunk in an event: OpenAI's helper, and Mistral's.
fn unwrapped<'c>(event: &'c Json<'c>) -> &'c Json<'c> {
    match (event.get("chunk"), event.get("data")) {
        (Some(chunk), _) if event.text("type") == Some("chunk") => chunk,
        (_, Some(chunk)) if chunk.get("choices").is_some() => chunk,
        _ => event,
    }
}

fn failure_in<'c>(chunk: &'c Json<'c>) -> Option<&'c str> {
    // An error event of Responses is flat.
    let flat = (chunk.text("type") == Some("error")).then(|| chunk.text("message").unwrap_or_default());
    error_in(chunk).or(flat).or_else(|| error_in(chunk.get("x_groq")?)).or_else(|| bedrock::error_in(chunk))
}

/// Makes `text[start..]` the whole text that an event repeats. False if what stood there was not its beginning.
fn complete(text: &mut String, start: usize, whole: &str) -> bool {
    work::scan(whole.len());
    if whole.trim().is_empty() {
        return true;
    }
    let start = text.floor_char_boundary(start);
    let has_grown = whole.starts_with(&text[start..]);
    text.replace_range(start.., whole);
    has_grown
}

impl Transcript {
    pub fn add_text(&mut self, part: &str) {
        self.note_content(part);
        match self.texts.last_mut() {
            Some(text) => text.push_str(part),
            None => self.texts.push(part.to_owned()),
        }
    }

    pub fn add_chunk(&mut self, event: &Json<'_>) -> Result<(), Refusal> {
        work::charge(20);
        let chunk = unwrapped(event);
        let is_first = self.state == StreamState::PlainText;
        if is_first {
            self.state = StreamState::Open;
        }
        self.usage = self.usage.larger(Usage::of(chunk));
        self.is_from_ollama |= ollama::has_served(chunk);
        if let Some(message) = failure_in(chunk) {
            self.state = StreamState::Failed(message.to_owned());
            return if is_first && self.texts.is_empty() { Err(provider_error(message)) } else { Ok(()) };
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

    /// It grows whenever a call is taken back.
    pub fn call_drafts(&self) -> usize {
        self.call_drafts
    }

    /// About the bytes that it holds.
    pub fn bytes(&self) -> usize {
        self.bytes + self.refusal.len() + ENTRY_BYTES * (self.texts.len() + self.calls.len() + self.tokens.len())
    }

    pub fn completion(&self) -> Completion<'_> {
        let mut completion = self.items.whole_reply(&self.calls).unwrap_or_else(|| {
            let mut joined = Completion {
                texts: self.texts.iter().map(|text| text.as_str().into()).collect(),
                calls: self.calls.iter().map(JoinedCall::whole).collect(),
                tokens: self.tokens.clone(),
                has_reasoning: self.has_reasoning,
                ..Completion::default()
            };
            joined.refuse(Some(&self.refusal));
            joined
        });
        completion.stop = completion.stop.worst(self.stop);
        if matches!(self.state, StreamState::Open | StreamState::Failed(_)) {
            completion.stop = completion.stop.worst(FinishReason::Failed);
        }
        (completion.usage, completion.is_from_ollama) = (self.usage, self.is_from_ollama);
        if let StreamState::Failed(message) = &self.state {
            completion.failure = Some(message.clone());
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
        for text in &part.texts {
            self.add_text(text);
        }
        for ToolCall { id, name, arguments } in part.calls {
            self.start_call(None, id.as_deref(), name.as_deref());
            self.add_arguments(None, &arguments);
        }
        self.tokens.extend(part.tokens);
    }

    fn note_content(&mut self, part: &str) {
        self.bytes += part.len();
        if self.state == StreamState::Ended && !part.trim().is_empty() {
            self.state = StreamState::Open;
        }
    }

    fn drop_drafts(&mut self) {
        self.drafts += 1;
        self.texts.clear();
        self.tokens.clear();
        self.items.part_start = 0;
    }

    /// A gateway that retries a failed call sends the new stream after the old.
    fn restart(&mut self) {
        let drafts = self.drafts + usize::from(!self.texts.is_empty());
        let call_drafts = self.call_drafts + usize::from(!self.calls.is_empty());
        *self = Self { drafts, call_drafts, state: StreamState::Open, ..Self::default() };
    }

    /// Notes the id that a chunk has for its reply. True if the chunk before had another.
    fn is_new_reply(&mut self, id: Option<&str>) -> bool {
        let Some(id) = id.filter(|id| !id.is_empty() && self.reply_id.as_deref() != Some(id)) else { return false };
        self.reply_id.replace(id.to_owned()).is_some()
    }

    fn end(&mut self) {
        if !matches!(self.state, StreamState::Failed(_)) {
            self.state = StreamState::Ended;
        }
    }

    fn end_with(&mut self, stop: FinishReason) {
        self.stop = self.stop.worst(stop);
        self.end();
    }
}
