//! All that is asked for one opinion, and how its threads' answers become one.

use std::collections::BTreeMap;

use super::Task;
use super::follow_up::{Completed, RowOrigins};
use super::thread::{Thread, ThreadState, Topic};
use crate::api::reply::Content;
use crate::api::{Error, Pending, Reply, Schema};
use crate::base::limits;
use crate::base::problem::{Code, ErrorKind, Problem, Refusal};
use crate::evidence::attempts;
use crate::grounding::Source;
use crate::pieces::join::{self, Joined, LongSource, Origins, PieceAnswer};
use crate::reply::check::{Answer, Judge, Validation};
use crate::request::Preparation;
use crate::schema::compile::Loaded;

pub enum Stage {
    Asking,
    /// The caller's own checks are next.
    Checking(Pending<'static>),
    Accepted(Answer<'static>),
    /// With the answer, if that has a value and only some of its fields are at fault.
    Refused(Error, Option<Answer<'static>>),
}

pub struct Inquiry {
    /// Its `context` only says whether there is a source.
    pub asked: Preparation<'static>,
    pub options: Validation<'static>,
    pub model: String,
    /// Threads are only added, so a position stays valid.
    pub threads: Vec<Thread>,
    /// The open threads whose next request is yet to be written.
    pub unwritten: Vec<usize>,
    /// Requests that are written and have no reply yet.
    pub unanswered: usize,
    /// A part is refused for good, so it will have no value, and no more is worth paying for.
    pub is_lost: bool,
    pub stage: Stage,
    /// Of the last join.
    origins: Origins,
    row_origins: RowOrigins,
    /// The answers to closing questions from before a piece was asked again, each with its number.
    outdated_closings: Vec<(usize, Answer<'static>)>,
    pub follow_up_rounds: usize,
    /// The first code of each refusal that was asked again.
    pub retried: Vec<Code>,
}

impl Inquiry {
    pub fn new(asked: Preparation<'static>, options: Validation<'static>, model: String) -> Self {
        let (threads, unwritten, origins, retried) = Default::default();
        Self {
            asked,
            options,
            model,
            threads,
            unwritten,
            unanswered: 0,
            is_lost: false,
            stage: Stage::Asking,
            origins,
            row_origins: RowOrigins::default(),
            outdated_closings: Vec::new(),
            follow_up_rounds: 0,
            retried,
        }
    }

    pub fn open(&mut self, topic: Topic) {
        self.unwritten.push(self.threads.len());
        self.threads.push(Thread::new(topic));
    }

    /// Fails only for a fault that is not the model's, which ends the whole conversation.
    pub fn take(
        &mut self,
        position: usize,
        reply: &Reply<'_>,
        content: &Content<'_>,
        task: &mut Task,
    ) -> Result<(), Refusal> {
        let thread = &self.threads[position];
        let bytes = thread.source_bytes(task) + reply.text.len();
        task.budget.grow(bytes);
        match task.budget.step(bytes + task.bytes, || thread.read(task, self, reply, content)) {
            Ok(answer) => {
                task.budget.count(&answer)?;
                let refusal = answer.refusals.first().cloned();
                self.threads[position].accept(answer);
                if let Some(refusal) = refusal {
                    self.refuse(position, refusal, task);
                }
            }
            Err(refusal) if !refusal.is_of_reply() => return Err(refusal),
            Err(refusal) if refusal.kind == ErrorKind::TruncatedOutput && self.halve(position, task)? => {}
            Err(refusal) => self.refuse(position, refusal, task),
        }
        Ok(())
    }

    /// A smaller piece has a shorter answer. Returns false if the thread cannot be halved.
    fn halve(&mut self, position: usize, task: &Task) -> Result<bool, Refusal> {
        let source = task.source().unwrap_or_default();
        let smaller: Vec<_> = match &self.threads[position].topic {
            Topic::Piece { piece, halvings } if *halvings < limits::HALVINGS => {
                let halves = task.budget.step(piece.span.bytes().len(), || Ok(piece.halves(source, &self.asked)))?;
                halves.into_iter().map(|piece| Topic::Piece { piece, halvings: halvings + 1 }).collect()
            }
            Topic::FollowUp { request, halvings } if *halvings < limits::HALVINGS => {
                let parts = task.budget.step(source.len(), || Ok(request.smaller(&Source::new(source))))?;
                parts.into_iter().map(|part| Topic::FollowUp { request: part.into(), halvings: halvings + 1 }).collect()
            }
            _ => Vec::new(),
        };
        if smaller.len() < 2 {
            return Ok(false);
        }
        self.threads[position].state = ThreadState::Dropped;
        self.retried.push(Code::CutOff);
        smaller.into_iter().for_each(|topic| self.open(topic));
        Ok(true)
    }

    fn refuse(&mut self, position: usize, refusal: Refusal, task: &Task) {
        let (thread, code) = (&mut self.threads[position], refusal.detail.first().map(|problem| problem.code));
        thread.refuse(refusal, task.retries);
        match (thread.state, &thread.topic) {
            (ThreadState::Open, _) => {
                self.unwritten.push(position);
                self.retried.extend(code);
            }
            // Without its answer the dispute or the omission stands, as a doubt.
            (_, Topic::Closing { .. } | Topic::FollowUp { .. }) => {}
            _ => self.is_lost |= thread.answer.is_none() || !task.has_vote,
        }
    }

    /// Moves on once no request is under way: to the caller's checks, to a refusal, or to more requests.
    pub fn conclude(&mut self, task: &Task) -> Result<(), Refusal> {
        if self.is_lost {
            let mut error = self.refusal_of_threads().unwrap_or_else(|| Refusal::internal().into());
            if task.has_vote && self.asked.split.is_some() {
                error.refusal.of_other_pieces =
                    self.with_pieces(task, |judge, source| Ok(join::remnant(judge, source)))?;
            }
            self.stage = Stage::Refused(error, None);
            return Ok(());
        }
        let outcome = match self.asked.split {
            None => task.budget.once(|| self.threads[0].answer.clone().ok_or_else(Refusal::internal)),
            Some(size) => {
                let Joined { outcome, question, origins } = self.join(task, size)?;
                self.origins = origins;
                if let Some(question) = question {
                    self.open(Topic::Closing {
                        schema: Schema::unchecked(&question.schema),
                        passages: question.passages,
                        pieces: question.pieces,
                    });
                    return Ok(());
                }
                outcome
            }
        };
        match (outcome, self.refusal_of_threads()) {
            (outcome, Some(error)) => self.stage = Stage::Refused(error, outcome.ok()),
            (Ok(answer), None) if answer.is_refused() => {
                self.row_origins = RowOrigins::default();
                self.ask_again(answer, task);
            }
            (Ok(answer), None) => self.follow_up_or_check(answer, task)?,
            (Err(refusal), None) => self.stage = Stage::Refused(refusal.into(), None),
        }
        Ok(())
    }

    fn follow_up_or_check(&mut self, answer: Answer<'static>, task: &Task) -> Result<(), Refusal> {
        let Completed { answer, requests, origins } = self.completed(answer, task)?;
        self.row_origins = origins;
        if requests.is_empty() {
            let pending = task.pending(answer, &self.options);
            self.stage = pending.map_or_else(|refusal| Stage::Refused(refusal.into(), None), Stage::Checking);
        } else {
            self.follow_up_rounds += 1;
            requests
                .into_iter()
                .for_each(|request| self.open(Topic::FollowUp { request: request.into(), halvings: 0 }));
        }
        Ok(())
    }

    fn join(&self, task: &Task, size: usize) -> Result<Joined, Refusal> {
        let question_chars = self.closing().is_none().then_some(size);
        self.with_pieces(task, |judge, source| {
            let mut joined = join::join(judge, source, question_chars)?;
            if let Ok(answer) = &mut joined.outcome {
                let walker = judge.loaded.and_then(Loaded::text_walker);
                answer.findings.extend(attempts::changes(walker, answer, &self.outdated_closings));
            }
            Ok(joined)
        })
    }

    /// Some work on the pieces that have an answer, as one step of the budget.
    fn with_pieces<T: Send>(
        &self,
        task: &Task,
        work: impl Fn(&Judge<'_>, &LongSource<'_>) -> Result<T, Refusal> + Sync,
    ) -> Result<T, Refusal> {
        let source = self.long_source(task);
        let bytes = source.text.len() + source.pieces.iter().map(|piece| piece.answer.raw_text.len()).sum::<usize>();
        task.budget.step(bytes, || {
            task.schema
                .with_judge_of_whole(&self.options, Some(&Source::new(source.text)), |judge| work(&judge, &source))
        })
    }

    /// Takes its whole answer back, refused. Of a long source, only the pieces that gave the faulty values are asked again.
    pub fn ask_again(&mut self, answer: Answer<'static>, task: &Task) {
        let Some(refusal) = answer.refusals.first().cloned() else { return };
        self.stage = Stage::Asking;
        let (of_first, of_follow_ups) = self.row_origins.sort(&refusal.detail);
        if self.asked.split.is_none() && self.row_origins.is_empty() {
            return self.refuse(0, refusal, task);
        }
        let of_first = Refusal::new(refusal.kind, of_first);
        let by_thread = match self.asked.split {
            _ if of_first.detail.is_empty() => Some(BTreeMap::new()),
            Some(_) => self.blame(&of_first, task),
            None => Some(BTreeMap::from([(0, of_first.detail)])),
        };
        let Some(by_thread) = by_thread
            .filter(|_| of_follow_ups.keys().all(|position| self.threads[*position].state == ThreadState::Answered))
        else {
            self.stage = Stage::Refused(refusal.into(), Some(answer));
            return;
        };
        if let Some(closing) = self.closing().filter(|_| !by_thread.is_empty()) {
            let thread = &mut self.threads[closing];
            thread.state = ThreadState::Dropped;
            self.outdated_closings.extend(thread.answer.take().map(|answer| (self.outdated_closings.len(), answer)));
        }
        for (position, problems) in by_thread.into_iter().chain(of_follow_ups) {
            let raw_text = self.threads[position].answer.as_ref().map(|answer| answer.raw_text.to_string());
            self.refuse(position, Refusal { raw_text, ..Refusal::new(refusal.kind, problems) }, task);
        }
    }

    /// The problems by the thread that caused them. None if there is one that no piece can mend.
    fn blame(&self, refusal: &Refusal, task: &Task) -> Option<BTreeMap<usize, Vec<Problem>>> {
        if [Code::PiecesDisagree, Code::ItemsMerged, Code::NotInSource].into_iter().any(|code| refusal.has(code)) {
            return None;
        }
        let (source, positions) = (self.long_source(task), self.pieces());
        let mut by_thread = BTreeMap::<usize, Vec<Problem>>::new();
        // Those past the limit come up in the next round.
        for problem in refusal.detail.iter().filter(|problem| problem.code != Code::TooManyProblems) {
            let givers = self.origins.of(&problem.loc, &source);
            if givers.is_empty() {
                return None;
            }
            for (piece, loc) in givers {
                by_thread.entry(positions[piece]).or_default().push(Problem { loc, ..problem.clone() });
            }
        }
        (!by_thread.is_empty()).then_some(by_thread)
    }

    /// The positions of the threads of pieces, in the order of the source.
    fn pieces(&self) -> Vec<usize> {
        let is_piece = |position: &usize| {
            self.threads[*position].piece().is_some() && self.threads[*position].state != ThreadState::Dropped
        };
        let mut positions: Vec<_> = (0..self.threads.len()).filter(is_piece).collect();
        positions
            .sort_by_key(|position| self.threads[*position].piece().map(|piece| (piece.span.start, piece.span.end)));
        positions
    }

    fn closing(&self) -> Option<usize> {
        self.threads
            .iter()
            .rposition(|thread| matches!(thread.topic, Topic::Closing { .. }) && thread.state != ThreadState::Dropped)
    }

    fn long_source<'c>(&'c self, task: &'c Task) -> LongSource<'c> {
        let threads = self.pieces().into_iter().map(|position| &self.threads[position]);
        let closing = self
            .closing()
            .map(|position| &self.threads[position])
            .filter(|thread| thread.state == ThreadState::Answered);
        LongSource {
            text: task.source().unwrap_or_default(),
            pieces: threads
                .filter_map(|thread| Some(PieceAnswer { span: thread.piece()?.span, answer: thread.answer.as_ref()? }))
                .collect(),
            closing: closing.and_then(|thread| thread.answer.as_ref()),
        }
    }

    /// Lists each thread that is refused for good, with the attempts of the first.
    fn refusal_of_threads(&self) -> Option<Error> {
        let has_pieces = self.asked.split.is_some();
        let positions = if has_pieces { self.pieces() } else { vec![0] };
        let (mut refusals, mut attempts) = (Vec::new(), None);
        for (index, thread) in positions.into_iter().map(|position| &self.threads[position]).enumerate() {
            if let (ThreadState::Refused, Some(last)) = (thread.state, thread.refusals.last()) {
                let refusal = Refusal::clone(&last.refusal);
                refusals.push(if has_pieces { refusal.inside("pieces", index) } else { refusal });
                attempts.get_or_insert_with(|| thread.refusals.clone());
            }
        }
        Some(Error { attempts: attempts?, ..Refusal::of_all(refusals)?.into() })
    }
}
