//! The loop of asking, checking and asking again, without its I/O.
//!
//! A conversation has an *inquiry* for each opinion, and an inquiry has a *thread* for each piece of the source. A thread's
//! request is written, then sent unless a reply to it is stored, then answered. When all its threads are answered, an inquiry
//! joins them and the caller checks the value. When all inquiries have ended, they vote.

mod budget;
mod check;
mod follow_up;
mod inbox;
mod inquiry;
mod job;
mod receive;
#[cfg(feature = "cli")]
mod replay;
mod request;
mod start;
mod thread;

use std::collections::VecDeque;
use std::fmt;

use foldhash::HashMap;

pub use budget::Budget;
pub use check::Check;
pub use job::{Job, Opinion};
#[cfg(feature = "cli")]
pub use replay::Replayed;
pub use request::{Cause, Request, RequestId};

use super::{Error, Journal, Pending, Schema};
use crate::base::limits;
use crate::base::problem::{Problem, Problems, Refusal, WarningKind};
use crate::evidence::conclusion::conclude;
use crate::evidence::vote::Deciding;
use crate::grounding::Source;
use crate::reply::check::{Answer, Validation};
use crate::reply::providers::Usage;
use inbox::Inbox;
use inquiry::{Inquiry, Stage};

/// Has a model fill a schema, and asks again while that can help. It sends nothing itself: [`step`](Self::step) says what
/// comes next. `docs/rust.md` has an example.
pub struct Conversation {
    task: Task,
    inquiries: Vec<Inquiry>,
    /// Written, and not given out yet.
    unsent: VecDeque<Unsent>,
    unsent_bytes: usize,
    waiting: HashMap<RequestId, Waiting>,
    inbox: Inbox,
    usage: Usage,
    warnings: Problems,
    /// Of the whole, once all inquiries have ended.
    stage: Stage,
    deciding: Deciding,
}

/// What all opinions share.
struct Task {
    schema: Schema,
    source: Option<String>,
    /// Of the schema and of all that a request shows beside the source.
    bytes: usize,
    retries: usize,
    has_vote: bool,
    may_ask_for_rows: bool,
    budget: Budget,
}

/// Those who wait for one reply. Equal pieces share a request.
#[derive(Clone)]
struct Waiting {
    opinion: usize,
    threads: Vec<usize>,
}

struct Unsent {
    id: RequestId,
    /// None where it is written again when it is sent, as when very many wait.
    body: Option<String>,
}

/// What a [`Conversation`] needs next.
#[derive(Debug)]
pub enum Next<'c> {
    /// Send this, and hand the reply to [`receive`](Conversation::receive). Several may be under way at once.
    Send(Request),
    /// Nothing, until a reply that is under way has been received.
    Wait,
    /// The caller's own verdict on a value.
    Check(Check<'c>),
    /// The answer. Its value is the one that was checked last.
    Done(Box<Answer<'static>>),
}

impl Task {
    fn source(&self) -> Option<&str> {
        self.source.as_deref()
    }

    fn pending(&self, answer: Answer<'static>, options: &Validation<'_>) -> Result<Pending<'static>, Refusal> {
        self.budget.once(|| self.schema.pending(answer, options))
    }
}

impl Conversation {
    /// Keeps each reply in the journal, and asks for none that it has.
    pub fn journal(mut self, journal: Journal) -> Self {
        self.inbox.journal = Some(journal);
        self
    }

    /// The tokens of all replies so far, those from the journal too.
    pub fn usage(&self) -> Usage {
        self.usage
    }

    /// What the requests so far cannot do for this schema or source. The answer has these notes too.
    pub fn warnings(&self) -> &[Problem] {
        self.warnings.as_slice()
    }

    /// Does all that needs no one else, and says what comes next. A refusal is final.
    pub fn step(&mut self) -> Result<Next<'_>, Error> {
        match self.advance() {
            Ok(Some(request)) => return Ok(Next::Send(request)),
            Ok(None) => {}
            Err(refusal) => self.end_with(refusal),
        }
        let checking = self.inquiries.iter().position(|inquiry| matches!(inquiry.stage, Stage::Checking(_)));
        match &self.stage {
            Stage::Refused(error, _) => Err(self.billed_for(error.clone())),
            Stage::Accepted(answer) => Ok(Next::Done(self.finished(answer.clone()).into())),
            Stage::Checking(_) => Ok(Next::Check(Check { conversation: self, opinion: None })),
            Stage::Asking if checking.is_some() => Ok(Next::Check(Check { conversation: self, opinion: checking })),
            Stage::Asking => Ok(Next::Wait),
        }
    }

    /// The first refusal of the whole counts.
    fn end_with(&mut self, refusal: Refusal) {
        if !matches!(self.stage, Stage::Refused(..)) {
            self.stage = Stage::Refused(refusal.into(), None);
        }
    }

    fn billed_for(&self, error: Error) -> Error {
        Error { usage: Some(self.usage), ..error }
    }

    /// Gives a request, if one can be sent.
    fn advance(&mut self) -> Result<Option<Request>, Refusal> {
        while matches!(self.stage, Stage::Asking) {
            // All stored replies are read before anything is sent, since one of them may end the inquiry.
            for opinion in 0..self.inquiries.len() {
                while !self.inquiries[opinion].unwritten.is_empty() {
                    for thread in std::mem::take(&mut self.inquiries[opinion].unwritten) {
                        self.write(opinion, thread)?;
                    }
                }
            }
            if let Some(request) = self.next_unsent()? {
                return Ok(Some(request));
            }
            let is_ready = |inquiry: &&mut Inquiry| matches!(inquiry.stage, Stage::Asking) && inquiry.unanswered == 0;
            let has_ended = |inquiry: &Inquiry| matches!(inquiry.stage, Stage::Accepted(_) | Stage::Refused(..));
            if let Some(inquiry) = self.inquiries.iter_mut().find(is_ready) {
                inquiry.conclude(&self.task)?;
            } else if self.inquiries.iter().all(has_ended) {
                self.stage = self.verdict()?;
            } else {
                break;
            }
        }
        Ok(None)
    }

    fn body(&mut self, opinion: usize, position: usize) -> Result<String, Refusal> {
        let (task, inquiry) = (&self.task, &self.inquiries[opinion]);
        let thread = &inquiry.threads[position];
        let written =
            task.budget.step(task.bytes + thread.source_bytes(task) + inquiry.asked.image_bytes() / 100, || {
                thread.request(task, inquiry)
            })?;
        self.inquiries[opinion].threads[position].sent = written.sent;
        // The guesses among them are on the schema, and each answer has those itself.
        let notes =
            written.warnings.into_vec().into_iter().filter(|warning| warning.code.warning_kind() == WarningKind::Note);
        self.warnings.extend_with_new(notes);
        Ok(written.body)
    }

    /// Writes a thread's next request, and answers it at once if its reply is stored.
    fn write(&mut self, opinion: usize, thread: usize) -> Result<(), Refusal> {
        let body = self.body(opinion, thread)?;
        let id = RequestId::new(opinion, &self.inquiries[opinion].model, &body);
        if let Some(waiting) = self.waiting.get_mut(&id) {
            waiting.threads.push(thread);
            return Ok(());
        }
        self.waiting.insert(id, Waiting { opinion, threads: vec![thread] });
        self.inquiries[opinion].unanswered += 1;
        if !self.answer_from_store(id)? {
            let body = (self.unsent_bytes < limits::REQUESTS_BYTES).then_some(body);
            self.unsent_bytes += body.as_ref().map_or(0, String::len);
            self.unsent.push_back(Unsent { id, body });
        }
        Ok(())
    }

    fn next_unsent(&mut self) -> Result<Option<Request>, Refusal> {
        while let Some(Unsent { id, body }) = self.unsent.pop_front() {
            self.unsent_bytes -= body.as_ref().map_or(0, String::len);
            let Some(Waiting { opinion, threads }) = self.waiting.get(&id).cloned() else { continue };
            if self.inquiries[opinion].is_lost {
                self.stop_waiting(id);
                continue;
            }
            let body = body.map_or_else(|| self.body(opinion, threads[0]), Ok)?;
            let inquiry = &self.inquiries[opinion];
            let has_failed = self.inbox.failures.contains_key(&id);
            let cause = if has_failed { Cause::ProviderFailed } else { inquiry.threads[threads[0]].cause() };
            return Ok(Some(Request { id, opinion, target: inquiry.asked.target, body, cause }));
        }
        Ok(None)
    }

    fn stop_waiting(&mut self, id: RequestId) -> Option<Waiting> {
        let waiting = self.waiting.remove(&id)?;
        self.inquiries[waiting.opinion].unanswered -= 1;
        Some(waiting)
    }

    /// What the inquiries come to, once all have ended.
    fn verdict(&self) -> Result<Stage, Refusal> {
        let (task, options) = (&self.task, &self.inquiries[0].options);
        let mut opinions = Vec::new();
        for inquiry in &self.inquiries {
            opinions.push(match &inquiry.stage {
                Stage::Refused(error, _) if !task.has_vote => return Ok(Stage::Refused(error.clone(), None)),
                Stage::Accepted(answer) | Stage::Refused(_, Some(answer)) => Ok(answer),
                Stage::Refused(error, None) => Err(&*error.refusal),
                Stage::Asking | Stage::Checking(_) => return Err(Refusal::internal()),
            });
        }
        let bytes = task.source().map_or(0, str::len)
            + opinions.iter().flatten().map(|answer| answer.raw_text.len()).sum::<usize>();
        let answer = task.budget.step(bytes, || {
            let source = task.source().map(Source::new);
            match opinions[..] {
                [Ok(only)] => {
                    task.schema.with_judge_of_whole(options, source.as_ref(), |judge| conclude(&judge, only.clone()))
                }
                _ => task.schema.vote(&opinions, source.as_ref(), options, self.deciding),
            }
        })?;
        // The caller has checked each opinion, but not what they make together.
        Ok(if task.has_vote { Stage::Checking(task.pending(answer, options)?) } else { Stage::Accepted(answer) })
    }

    fn finished(&self, mut answer: Answer<'static>) -> Answer<'static> {
        answer.warnings.extend_with_new(self.warnings.as_slice().iter().cloned());
        answer.usage = Some(self.usage);
        answer.count_in(&self.inquiries[0].options);
        answer
    }
}

impl fmt::Debug for Conversation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Conversation").field("usage", &self.usage).finish_non_exhaustive()
    }
}
