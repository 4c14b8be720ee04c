//! The turns about one topic: the whole source, one piece of it, or the closing question.

use super::reply::StoredReply;
use crate::api::judging::Subject;
use crate::api::{Error, Output, Schema};
use crate::base::problem::{Problems, Refusal};
use crate::pieces::Piece;
use crate::pieces::closing::ClosingQuestion;
use crate::pieces::join::PieceAnswer;
use crate::reply::check::{Validation, retry};
use crate::request::{Passage, Preparation, RequestWriter, Retry};

/// What all threads of one opinion are asked and checked with.
#[derive(Clone, Copy)]
pub struct Brief<'c> {
    pub schema: &'c Schema,
    pub source: Option<&'c str>,
    /// Its `context` only says whether there is a source.
    pub asked: &'c Preparation<'static>,
    pub options: &'c Validation<'static>,
}

pub enum Topic {
    Whole,
    Piece { piece: Piece, halvings: usize },
    Closing { schema: Schema, passages: String },
}

pub enum ThreadState {
    /// Its next request is to be written, sent or answered.
    Open,
    Answered(Box<PieceAnswer>),
    /// For good.
    Refused(Refusal),
    /// Other threads have taken its place.
    Dropped,
}

pub struct Thread {
    pub topic: Topic,
    pub progress: ThreadState,
    /// Each refused answer, and what the model was told of it.
    turns: Vec<Retry>,
    pub attempts: Vec<Error>,
}

impl Thread {
    pub fn new(topic: Topic) -> Self {
        Self { topic, progress: ThreadState::Open, turns: Vec::new(), attempts: Vec::new() }
    }

    pub fn piece(&self) -> Option<Piece> {
        if let Topic::Piece { piece, .. } = self.topic { Some(piece) } else { None }
    }

    /// About the bytes that one of its steps reads, beside the reply.
    pub fn bytes(&self, brief: Brief<'_>) -> usize {
        let source = self.piece().map_or(brief.source.map_or(0, str::len), |piece| piece.span.bytes().len());
        source + brief.asked.bytes() + brief.schema.text().len()
    }

    /// The body of its next request, and the warnings on that.
    pub fn request(&self, brief: Brief<'_>) -> Result<(String, Problems), Refusal> {
        let closing;
        let (schema, asked, passage) = match &self.topic {
            Topic::Whole => (brief.schema, brief.asked, brief.source.map(Passage::from)),
            Topic::Piece { piece, .. } => (brief.schema, brief.asked, brief.source.map(|source| piece.passage(source))),
            Topic::Closing { schema, passages } => {
                let instructions =
                    [brief.asked.instructions.as_deref().unwrap_or_default(), ClosingQuestion::TASK].join("\n\n");
                // The caller's examples are of another schema.
                closing = Preparation {
                    logprobs: brief.asked.logprobs,
                    ..Preparation::new(brief.asked.target).context("").examples("[]").instructions(instructions)
                };
                (schema, &closing, Some(passages.as_str().into()))
            }
        };
        let adapted = schema.adapted_for(asked)?;
        let mut writer = RequestWriter::new(&adapted, asked)?;
        Ok((writer.write(passage, &self.turns)?, writer.warnings))
    }

    pub fn read(&self, brief: Brief<'_>, reply: &StoredReply) -> Result<PieceAnswer, Refusal> {
        let source = brief.source.unwrap_or_default();
        let (schema, subject) = match &self.topic {
            Topic::Whole => (brief.schema, Subject::whole(brief.source)),
            Topic::Piece { piece, .. } => (brief.schema, Subject::piece(source, *piece)),
            Topic::Closing { schema, passages } => (schema, Subject::through(source, passages)),
        };
        let mut options = brief.options.clone();
        // A provider's reply says itself why it ended, so the job's word is only for bare text.
        if reply.is_response || reply.finish_reason.is_some() {
            options.finish_reason = reply.finish_reason;
        }
        let rejected = reply.rejected_answer();
        let answer =
            schema.answer_about(subject, rejected.as_deref().map_or(reply.output(), Output::Text), &options)?;
        Ok(PieceAnswer { span: self.piece().map(|piece| piece.span).unwrap_or_default(), answer: answer.into_owned() })
    }

    /// Opens the thread again if to ask again can help, and `retries` allow it.
    pub fn refuse(&mut self, refusal: Refusal, retries: usize) {
        self.attempts.push(refusal.clone().into());
        match retry::prompt(&refusal) {
            Some(prompt) if self.turns.len() < retries => {
                // Providers refuse an empty turn.
                let answer =
                    refusal.raw_text.filter(|text| !text.trim().is_empty()).unwrap_or_else(|| "(no answer)".to_owned());
                self.turns.push(Retry { answer, prompt });
                self.progress = ThreadState::Open;
            }
            _ => self.progress = ThreadState::Refused(refusal),
        }
    }
}
