//! All that is asked for one opinion, and how its threads' answers become one.

use std::collections::BTreeMap;

use super::Metering;
use super::reply::StoredReply;
use super::thread::{Brief, Thread, ThreadState, Topic};
use crate::api::{Error, Pending, Schema, given};
use crate::base::limits;
use crate::base::problem::{Code, ErrorKind, Problem, Refusal};
use crate::pieces::join::{Joined, LongSource, PieceAnswer};
use crate::reply::check::{Answer, Validation};
use crate::request::Preparation;

/// What all opinions share.
pub struct Commission {
    pub schema: Schema,
    pub source: Option<String>,
    pub retries: usize,
    pub metering: Metering,
}

pub enum Stage {
    Asking,
    /// The caller's own checks are next.
    Checking(Pending<'static>),
    Accepted(Answer<'static>),
    Refused(Error),
}

pub struct Inquiry {
    pub asked: Preparation<'static>,
    pub options: Validation<'static>,
    pub model: String,
    /// Threads are only added, so a position stays valid.
    pub threads: Vec<Thread>,
    /// The open threads whose next request is yet to be written.
    pub unwritten: Vec<usize>,
    /// Requests that are written and have no reply yet.
    pub unanswered: usize,
    /// A part is refused for good, so no more is worth paying for.
    pub is_lost: bool,
    pub stage: Stage,
}

impl Inquiry {
    pub fn new(asked: Preparation<'static>, options: Validation<'static>, model: String) -> Self {
        Self {
            asked,
            options,
            model,
            threads: Vec::new(),
            unwritten: Vec::new(),
            unanswered: 0,
            is_lost: false,
            stage: Stage::Asking,
        }
    }

    pub fn brief<'c>(&'c self, commission: &'c Commission) -> Brief<'c> {
        Brief {
            schema: &commission.schema,
            source: commission.source.as_deref(),
            asked: &self.asked,
            options: &self.options,
        }
    }

    pub fn open(&mut self, topic: Topic) {
        self.unwritten.push(self.threads.len());
        self.threads.push(Thread::new(topic));
    }

    /// Fails only for a fault that is not the model's, which ends the whole conversation.
    pub fn take(&mut self, position: usize, reply: &StoredReply, commission: &Commission) -> Result<(), Refusal> {
        let (thread, brief) = (&self.threads[position], self.brief(commission));
        match commission.metering.part(thread.bytes(brief) + reply.text.len(), || thread.read(brief, reply)) {
            Ok(answer) => self.threads[position].progress = ThreadState::Answered(answer.into()),
            Err(refusal) if !refusal.is_of_reply() => return Err(refusal),
            Err(refusal) if refusal.kind == ErrorKind::TruncatedOutput && self.halve(position, commission) => {}
            Err(refusal) => self.refuse(position, refusal, commission),
        }
        Ok(())
    }

    /// A smaller piece has a shorter answer. Returns false if the thread cannot be halved.
    fn halve(&mut self, position: usize, commission: &Commission) -> bool {
        let (Topic::Piece { piece, halvings }, Some(source)) = (&self.threads[position].topic, &commission.source)
        else {
            return false;
        };
        let (halves, halvings) = (piece.halves(source), halvings + 1);
        if halves.len() < 2 || halvings > limits::HALVINGS {
            return false;
        }
        self.threads[position].progress = ThreadState::Dropped;
        for piece in halves {
            self.open(Topic::Piece { piece, halvings });
        }
        true
    }

    fn refuse(&mut self, position: usize, refusal: Refusal, commission: &Commission) {
        let thread = &mut self.threads[position];
        thread.refuse(refusal, commission.retries);
        match (&thread.progress, &thread.topic) {
            (ThreadState::Open, _) => self.unwritten.push(position),
            // Without its answer the dispute stands, and the join says so.
            (_, Topic::Closing { .. }) => {}
            _ => self.is_lost = true,
        }
    }

    /// Moves on once no request is under way: to the caller's checks, to a refusal, or to more requests.
    pub fn conclude(&mut self, commission: &Commission) -> Result<(), Refusal> {
        if self.is_lost {
            self.stage = Stage::Refused(self.refusal_of_threads());
            return Ok(());
        }
        let outcome = match self.asked.split {
            None => match std::mem::replace(&mut self.threads[0].progress, ThreadState::Dropped) {
                ThreadState::Answered(given) => Ok(given.answer),
                _ => Err(Refusal::internal()),
            },
            Some(size) => {
                let question_chars = self.closing().is_none().then_some(size);
                let source = self.long_source(commission);
                let join = || {
                    commission.schema.with_judge_of_whole(&self.options, Some(source.text), |judge| {
                        judge.joined(&source, question_chars)
                    })
                };
                let Joined { outcome, question } = commission.metering.whole(source.text.len(), join)?;
                if let Some(question) = question {
                    self.open(Topic::Closing {
                        schema: Schema::unchecked(&question.schema),
                        passages: question.passages,
                    });
                    return Ok(());
                }
                outcome
            }
        };
        match outcome.and_then(|answer| commission.pending(answer, &self.options)) {
            Ok(pending) => self.stage = Stage::Checking(pending),
            Err(refusal) => self.ask_again(refusal, commission)?,
        }
        Ok(())
    }

    /// Takes the refusal of its whole answer. Of a long source, only the pieces that gave the faulty values are asked again.
    pub fn ask_again(&mut self, refusal: Refusal, commission: &Commission) -> Result<(), Refusal> {
        self.stage = Stage::Asking;
        if self.asked.split.is_none() {
            self.refuse(0, refusal, commission);
            return Ok(());
        }
        let Some(by_thread) = self.blame(&refusal, commission)? else {
            self.stage = Stage::Refused(refusal.into());
            return Ok(());
        };
        if let Some(closing) = self.closing() {
            self.threads[closing].progress = ThreadState::Dropped;
        }
        for (position, problems) in by_thread {
            let raw_text = self.answer_of(position).map(|given| given.answer.raw_text.to_string());
            self.refuse(position, Refusal { raw_text, ..Refusal::new(refusal.kind, problems) }, commission);
        }
        Ok(())
    }

    /// The problems by the thread that caused them. None if there is one that no piece can mend.
    fn blame(
        &self,
        refusal: &Refusal,
        commission: &Commission,
    ) -> Result<Option<BTreeMap<usize, Vec<Problem>>>, Refusal> {
        if [Code::PiecesDisagree, Code::ItemsMerged, Code::NotInSource].into_iter().any(|code| refusal.has(code)) {
            return Ok(None);
        }
        // Those past the limit come up in the next round.
        let problems: Vec<_> = refusal.detail.iter().filter(|problem| problem.code != Code::TooManyProblems).collect();
        let places: Vec<_> = problems.iter().map(|problem| &problem.loc).collect();
        let (source, positions) = (self.long_source(commission), self.pieces());
        let blame = || {
            commission
                .schema
                .with_judge_of_whole(&self.options, Some(source.text), |judge| judge.blame(&source, &places))
        };
        let mut by_thread = BTreeMap::<usize, Vec<Problem>>::new();
        for (problem, givers) in problems.iter().zip(commission.metering.whole(source.text.len(), blame)?) {
            if givers.is_empty() {
                return Ok(None);
            }
            for (piece, loc) in givers {
                by_thread.entry(positions[piece]).or_default().push(Problem { loc, ..Problem::clone(problem) });
            }
        }
        Ok((!by_thread.is_empty()).then_some(by_thread))
    }

    /// The positions of the threads of pieces, in the order of the source.
    fn pieces(&self) -> Vec<usize> {
        let mut positions = Vec::new();
        for (position, thread) in self.threads.iter().enumerate() {
            if let (Some(piece), false) = (thread.piece(), matches!(thread.progress, ThreadState::Dropped)) {
                positions.push((piece.span.start, piece.span.end, position));
            }
        }
        positions.sort_unstable();
        positions.into_iter().map(|(_, _, position)| position).collect()
    }

    fn closing(&self) -> Option<usize> {
        self.threads.iter().rposition(|thread| {
            matches!(thread.topic, Topic::Closing { .. }) && !matches!(thread.progress, ThreadState::Dropped)
        })
    }

    fn answer_of(&self, position: usize) -> Option<&PieceAnswer> {
        if let ThreadState::Answered(given) = &self.threads[position].progress { Some(given) } else { None }
    }

    fn long_source<'c>(&'c self, commission: &'c Commission) -> LongSource<'c> {
        LongSource {
            text: commission.source.as_deref().unwrap_or_default(),
            pieces: self.pieces().into_iter().filter_map(|position| self.answer_of(position)).collect(),
            closing: self.closing().and_then(|position| self.answer_of(position)).map(|given| &given.answer),
        }
    }

    /// Lists each thread that is refused, with the attempts of the first.
    fn refusal_of_threads(&self) -> Error {
        let has_pieces = self.asked.split.is_some();
        let positions = if has_pieces { self.pieces() } else { vec![0] };
        let (mut refusals, mut attempts) = (Vec::new(), None);
        for (index, thread) in positions.into_iter().map(|position| &self.threads[position]).enumerate() {
            if let ThreadState::Refused(refusal) = &thread.progress {
                refusals.push(if has_pieces { refusal.clone().inside("pieces", index) } else { refusal.clone() });
                attempts.get_or_insert_with(|| thread.attempts.clone());
            }
        }
        Error {
            attempts: attempts.unwrap_or_default(),
            ..given::as_one(refusals).unwrap_or_else(Refusal::internal).into()
        }
    }
}

impl Commission {
    pub fn pending(&self, answer: Answer<'static>, options: &Validation<'_>) -> Result<Pending<'static>, Refusal> {
        self.metering.once(|| self.schema.pending(answer, options))
    }
}
