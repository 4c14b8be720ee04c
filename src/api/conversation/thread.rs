//! The turns about one topic: the whole source, one piece of it, the closing question, or some omitted rows.

use std::ops::Range;

use super::request::Cause;
use super::{Inquiry, Task};
use crate::api::judging::Subject;
use crate::api::reply::Content;
use crate::api::{Error, Reply, Schema};
use crate::base::limits;
use crate::base::problem::{Problems, Refusal};
use crate::evidence::attempts;
use crate::grounding::Source;
use crate::pieces::Piece;
use crate::pieces::closing::ClosingQuestion;
use crate::pieces::follow_up::FollowUp;
use crate::reply::check::{Answer, Validation, retry};
use crate::request::{PageImage, Passage, Preparation, RequestWriter, Retry, Use};
use crate::schema::plan::Extent;

pub enum Topic {
    Whole,
    Piece { piece: Piece, halvings: usize },
    Closing { schema: Schema, passages: String, pieces: Vec<Range<usize>> },
    FollowUp { request: Box<FollowUp>, halvings: usize },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ThreadState {
    /// Its next request is to be written, sent or answered.
    Open,
    Answered,
    /// For good.
    Refused,
    /// Other threads have taken its place.
    Dropped,
}

pub struct Thread {
    pub topic: Topic,
    pub state: ThreadState,
    /// The last that had a value. In a refused thread, it is refused for some of its fields.
    pub answer: Option<Answer<'static>>,
    /// Each refused answer, and what the model was told of it.
    turns: Vec<Retry>,
    /// The earlier ones of those that had a value, with their numbers.
    attempts: Vec<(usize, Answer<'static>)>,
    pub refusals: Vec<Error>,
    /// How its last request was written.
    pub sent: Sent,
}

/// What the reading of a reply must know of its request.
#[derive(Clone, Copy, Default)]
pub struct Sent {
    is_constrained: bool,
    context_tokens: Option<usize>,
}

pub struct Written {
    pub body: String,
    pub warnings: Problems,
    pub sent: Sent,
}

impl Thread {
    pub fn new(topic: Topic) -> Self {
        let (turns, attempts, refusals, sent) = Default::default();
        Self { topic, state: ThreadState::Open, answer: None, turns, attempts, refusals, sent }
    }

    pub fn piece(&self) -> Option<Piece> {
        if let Topic::Piece { piece, .. } = self.topic { Some(piece) } else { None }
    }

    pub fn cause(&self) -> Cause {
        match self.topic {
            _ if !self.turns.is_empty() => Cause::AnswerRefused,
            Topic::Piece { halvings: 1.., .. } => Cause::AnswerCutOff,
            Topic::Closing { .. } => Cause::PiecesDisagree,
            Topic::FollowUp { .. } => Cause::RowsOmitted,
            Topic::Whole | Topic::Piece { .. } => Cause::FirstTime,
        }
    }

    /// Of the source that its values are looked for in.
    pub fn source_bytes(&self, task: &Task) -> usize {
        match &self.topic {
            Topic::Piece { piece, .. } => piece.span.bytes().len(),
            Topic::FollowUp { request, .. } => request.excerpt.text.len(),
            Topic::Whole | Topic::Closing { .. } => task.source().map_or(0, str::len),
        }
    }

    /// Its next request.
    pub fn request(&self, task: &Task, inquiry: &Inquiry) -> Result<Written, Refusal> {
        let own;
        let with_task = |task: &str| [inquiry.asked.instructions.as_deref().unwrap_or_default(), task].join("\n\n");
        let (schema, asked, passage) = match &self.topic {
            Topic::Whole => (&task.schema, &inquiry.asked, task.source().map(Passage::from)),
            Topic::Piece { piece, .. } => {
                (&task.schema, &inquiry.asked, task.source().map(|source| piece.passage(source)))
            }
            Topic::Closing { schema, passages, .. } => {
                // The caller's examples are of another schema.
                let plain = Preparation::new(inquiry.asked.target).context("").examples("[]");
                own = Preparation {
                    logprobs: inquiry.asked.logprobs,
                    ..plain.instructions(with_task(ClosingQuestion::TASK))
                };
                (schema, &own, Some(passages.as_str().into()))
            }
            Topic::FollowUp { request, .. } => {
                own = Preparation {
                    is_follow_up: true,
                    ..inquiry.asked.clone().instructions(with_task(&request.task()))
                };
                (&task.schema, &own, task.source().map(|source| request.passage(source)))
            }
        };
        let adapted = schema.adapted_for(asked)?;
        let mut writer = RequestWriter::new(&adapted, asked)?;
        let body = writer.write(passage, &self.images(&inquiry.asked), &self.turns)?;
        let sent = Sent {
            is_constrained: asked.using == Use::Format && adapted.is_enforced(),
            context_tokens: writer.context_tokens,
        };
        Ok(Written { body, warnings: writer.warnings, sent })
    }

    fn images<'p>(&self, asked: &'p Preparation<'_>) -> Vec<PageImage<'p>> {
        let stretches = match &self.topic {
            Topic::Whole => return asked.all_images(),
            Topic::Piece { piece, .. } => return asked.images_for(&[piece.span.bytes()]),
            Topic::Closing { pieces, .. } => pieces,
            Topic::FollowUp { request, .. } => &request.stretches,
        };
        asked.images_for(stretches).into_iter().take(limits::IMAGES_IN_LATER_REQUEST).collect()
    }

    pub fn read(
        &self,
        task: &Task,
        inquiry: &Inquiry,
        reply: &Reply<'_>,
        content: &Content<'_>,
    ) -> Result<Answer<'static>, Refusal> {
        let whole = task.source().map(Source::new);
        let (schema, subject, extent) = match (&self.topic, &whole) {
            (Topic::Piece { piece, .. }, Some(source)) => {
                (&task.schema, Subject::Piece { source: source.text, piece: *piece }, Extent::Partial)
            }
            (Topic::Closing { schema, passages, .. }, Some(source)) => {
                (schema, Subject::Through { source, shown: passages }, Extent::Whole)
            }
            (Topic::FollowUp { request, .. }, Some(source)) => {
                (&task.schema, Subject::FollowUp { source: source.text, request }, Extent::Partial)
            }
            _ => (&task.schema, Subject::Whole(whole.as_ref()), Extent::Whole),
        };
        let mut options = Validation {
            is_constrained: self.sent.is_constrained,
            context_tokens: inquiry.options.context_tokens.or(self.sent.context_tokens),
            ..inquiry.options.clone()
        };
        // A provider's reply says itself why it ended, so the job's word is only for bare text.
        if reply.is_response || reply.stop_word.is_some() {
            options.finish_reason = reply.stop();
        }
        let mut answer = schema.read_content(subject, content, &options)?;
        if !self.attempts.is_empty() {
            let loaded = schema.products()?.loaded(options.formats, extent)?;
            let part = loaded.parts().iter().find(|part| part.tool == answer.tool_name()).or(loaded.for_text());
            let changes = attempts::changes(part.and_then(|part| part.walker().ok()), &answer, &self.attempts);
            answer.findings.extend(changes);
        }
        Ok(answer)
    }

    pub fn accept(&mut self, answer: Answer<'static>) {
        (self.state, self.answer) = (ThreadState::Answered, Some(answer));
    }

    /// Opens the thread again if to ask again can help, and `retries` allow it. `refusal` is of its last reply.
    pub fn refuse(&mut self, refusal: Refusal, retries: usize) {
        self.refusals.push(refusal.clone().into());
        if let Some(answer) = self.answer.as_mut().filter(|answer| !answer.is_refused()) {
            answer.refusals.push(refusal.clone());
        }
        match retry::prompt(&refusal) {
            Some(prompt) if self.turns.len() < retries => {
                self.attempts.extend(self.answer.take().map(|answer| (self.turns.len(), answer)));
                // Providers refuse an empty turn.
                let answer =
                    refusal.raw_text.filter(|text| !text.trim().is_empty()).unwrap_or_else(|| "(no answer)".to_owned());
                self.turns.push(Retry { answer, prompt });
                self.state = ThreadState::Open;
            }
            _ => {
                self.answer = self.answer.take().or_else(|| self.attempts.pop().map(|(_, answer)| answer));
                self.state = ThreadState::Refused;
            }
        }
    }
}
