//! The loop of asking, checking and asking again, without its I/O.
//!
//! A conversation has an *inquiry* for each opinion, and an inquiry has a *thread* for each piece of the source. A thread's
//! request is written, then sent unless a reply to it is stored, then answered. When all its threads are answered, an inquiry
//! joins them and the caller checks the value. When all inquiries have ended, they vote.

mod check;
mod inquiry;
mod job;
mod metering;
#[cfg(feature = "cli")]
mod replay;
mod reply;
mod thread;

use std::collections::VecDeque;
use std::fmt;

use foldhash::HashMap;

pub use check::Check;
pub use job::{Job, Opinion};
pub use metering::Metering;
#[cfg(feature = "cli")]
pub use replay::Replayed;
pub use reply::{Request, RequestId, StoredReply};

use super::judging::Subject;
use super::{Error, Journal, Output, Schema};
use crate::base::limits;
use crate::base::problem::{Problem, Problems, Refusal, WarningKind};
use crate::evidence::vote::Franchise;
use crate::pieces::Piece;
use crate::reply::check::{Answer, Validation};
use crate::reply::providers::Usage;
use crate::request::Preparation;
use inquiry::{Commission, Inquiry, Stage};
use thread::Topic;

/// Has a model fill a schema, and asks again while that can help. It sends nothing itself: [`step`](Self::step) says what
/// comes next. `docs/rust.md` has an example.
pub struct Conversation {
    commission: Commission,
    inquiries: Vec<Inquiry>,
    /// Written, and not given out yet.
    unsent: VecDeque<Unsent>,
    unsent_bytes: usize,
    /// The opinion and the threads that wait for each reply. Equal pieces share a request.
    waiting: HashMap<RequestId, (usize, Vec<usize>)>,
    /// Those that have been read, and counted in `usage`.
    replies: HashMap<RequestId, StoredReply>,
    /// By a caller who may have several under one id, such as an error and then the reply. Each has its position.
    offered: HashMap<RequestId, Vec<(usize, StoredReply)>>,
    journal: Option<Journal>,
    usage: Usage,
    warnings: Problems,
    /// Of the vote, once all inquiries have ended.
    stage: Stage,
    franchise: Franchise,
}

struct Unsent {
    id: RequestId,
    opinion: usize,
    thread: usize,
    /// None where so many wait that it is written again when it is sent.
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

impl Conversation {
    /// Fails for a fault in the schema or the job, before anything is paid for.
    pub fn new(schema: &Schema, job: Job<'_>) -> Result<Self, Error> {
        Self::metered(schema, job, Metering::EachStep)
    }

    pub(crate) fn metered(schema: &Schema, job: Job<'_>, metering: Metering) -> Result<Self, Error> {
        job.check()?;
        let Job { mut asked, options, retries, model, further } = job;
        let bytes = asked.bytes() + schema.text().len();
        if bytes > limits::BODY_BYTES {
            return Err(Refusal::too_large().into());
        }
        let pieces = metering.part(bytes, || Piece::asked_for(&asked))?;
        let source = asked.context.as_mut().map(|source| std::mem::take(source).into_owned());
        let commission = Commission { schema: schema.clone(), source, retries, metering };
        asked.grounding = asked.grounding.or(options.grounding);
        let options = Validation {
            grounding: asked.grounding,
            had_messages: asked.messages.is_some(),
            ..options.without_source()
        };

        let (asked, mut inquiries) = (asked.into_owned(), Vec::<Inquiry>::new());
        for (number, opinion) in [Opinion::new()].into_iter().chain(further).enumerate() {
            let mut asked = Preparation { target: opinion.target.unwrap_or(asked.target), ..asked.clone() };
            if inquiries.iter().any(|earlier| earlier.asked.target == asked.target) {
                // Else a cache would repeat the first answer. The task stays the same, so that it costs no accuracy.
                let own = asked.instructions.unwrap_or_default();
                asked.instructions =
                    Some(format!("{own}\n\nThis is independent reading number {}.", number + 1).into());
            }
            let options = Validation { target: Some(asked.target), ..options.clone() };
            let subject = Subject::whole(commission.source.as_deref());
            metering.part(bytes, || schema.with_judge(&options, subject, asked.using, |_| Ok(())))?;
            let mut inquiry = Inquiry::new(asked, options, opinion.model.unwrap_or_else(|| model.clone()));
            for piece in &pieces {
                inquiry.open(Topic::Piece { piece: *piece, halvings: 0 });
            }
            if pieces.is_empty() {
                inquiry.open(Topic::Whole);
            }
            inquiries.push(inquiry);
        }
        let (unsent, waiting, replies, offered, usage, warnings) = Default::default();
        Ok(Self {
            commission,
            inquiries,
            unsent,
            unsent_bytes: 0,
            waiting,
            replies,
            offered,
            journal: None,
            usage,
            warnings,
            stage: Stage::Asking,
            franchise: Franchise::All,
        })
    }

    /// Keeps each reply in the journal, and asks for none that it has.
    pub fn journal(self, journal: Journal) -> Self {
        Self { journal: Some(journal), ..self }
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
            Err(refusal) => self.stage = Stage::Refused(refusal.into()),
        }
        let checking = self.inquiries.iter().position(|inquiry| matches!(inquiry.stage, Stage::Checking(_)));
        match &self.stage {
            Stage::Refused(error) => Err(self.billed_for(error.clone())),
            Stage::Accepted(answer) => Ok(Next::Done(self.finished(answer.clone()).into())),
            Stage::Checking(_) => Ok(Next::Check(Check { conversation: self, opinion: None })),
            Stage::Asking if checking.is_some() => Ok(Next::Check(Check { conversation: self, opinion: checking })),
            Stage::Asking => Ok(Next::Wait),
        }
    }

    /// Takes the reply to a request. Fails for what is no model's reply, such as a provider's error. The request then still
    /// waits, and may be sent again.
    pub fn receive<'t>(&mut self, id: RequestId, reply: impl Into<Output<'t>>) -> Result<(), Error> {
        self.receive_output(id, reply.into()).map_err(|refusal| self.billed_for(refusal.into()))
    }

    fn receive_output(&mut self, id: RequestId, output: Output<'_>) -> Result<(), Refusal> {
        let (opinion, _) = self.waiting.get(&id).ok_or_else(reply::unknown_id)?;
        if output.bytes() > limits::BODY_BYTES {
            return Err(Refusal::too_large());
        }
        let reply = StoredReply::new(output)?;
        self.bill(&reply, *opinion)?;
        if let Some(journal) = &self.journal {
            journal.add(id, &reply)?;
        }
        let (opinion, threads) = self.waiting.remove(&id).unwrap_or_default();
        let inquiry = &mut self.inquiries[opinion];
        inquiry.unanswered -= 1;
        if let Err(refusal) = threads.into_iter().try_for_each(|thread| inquiry.take(thread, &reply, &self.commission))
        {
            self.stage = Stage::Refused(refusal.into());
        }
        self.replies.insert(id, reply);
        Ok(())
    }

    fn bill(&mut self, reply: &StoredReply, opinion: usize) -> Result<(), Refusal> {
        let target = self.inquiries[opinion].asked.target;
        self.usage += self.commission.metering.part(reply.text.len(), || reply.examine(target))?;
        Ok(())
    }

    /// Takes in the reply that was offered or journaled under this id, if there is one.
    fn recall(&mut self, id: RequestId, opinion: usize) -> Result<(), Refusal> {
        let mut failure = None;
        for (position, reply) in self.offered.remove(&id).unwrap_or_default() {
            match self.bill(&reply, opinion) {
                Ok(()) => {
                    self.replies.insert(id, reply);
                    return Ok(());
                }
                Err(refusal) => failure = Some(refusal.inside("replies", position)),
            }
        }
        if let Some(reply) = self.journal.as_ref().map(|journal| journal.get(id)).transpose()?.flatten() {
            self.bill(&reply, opinion)?;
            self.replies.insert(id, reply);
        }
        // To ask again in silence would loop for ever on an error that stays, such as a wrong key.
        failure.map_or(Ok(()), Err)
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
            let is_asking = |inquiry: &Inquiry| matches!(inquiry.stage, Stage::Asking);
            if let Some(inquiry) =
                self.inquiries.iter_mut().find(|inquiry| is_asking(inquiry) && inquiry.unanswered == 0)
            {
                inquiry.conclude(&self.commission)?;
            } else if self
                .inquiries
                .iter()
                .all(|inquiry| matches!(inquiry.stage, Stage::Accepted(_) | Stage::Refused(_)))
            {
                self.stage = self.verdict()?;
            } else {
                break;
            }
        }
        Ok(None)
    }

    fn body(&mut self, opinion: usize, thread: usize) -> Result<String, Refusal> {
        let inquiry = &self.inquiries[opinion];
        let (thread, brief) = (&inquiry.threads[thread], inquiry.brief(&self.commission));
        let (body, warnings) = self.commission.metering.part(thread.bytes(brief), || thread.request(brief))?;
        // The guesses among them are on the schema, and each answer has those itself.
        self.warnings.extend_with_new(
            warnings.into_vec().into_iter().filter(|warning| warning.code.warning_kind() == WarningKind::Note),
        );
        Ok(body)
    }

    /// Writes a thread's next request, and answers it at once if its reply is stored.
    fn write(&mut self, opinion: usize, thread: usize) -> Result<(), Refusal> {
        let body = self.body(opinion, thread)?;
        let id = RequestId::new(opinion, &self.inquiries[opinion].model, &body);
        if !self.replies.contains_key(&id) && !self.waiting.contains_key(&id) {
            self.recall(id, opinion)?;
        }
        if let Some(reply) = self.replies.get(&id) {
            return self.inquiries[opinion].take(thread, reply, &self.commission);
        }
        let (_, threads) = self.waiting.entry(id).or_insert((opinion, Vec::new()));
        threads.push(thread);
        if threads.len() == 1 {
            self.inquiries[opinion].unanswered += 1;
            let body = (self.unsent_bytes < limits::REQUESTS_BYTES).then_some(body);
            self.unsent_bytes += body.as_ref().map_or(0, String::len);
            self.unsent.push_back(Unsent { id, opinion, thread, body });
        }
        Ok(())
    }

    fn next_unsent(&mut self) -> Result<Option<Request>, Refusal> {
        while let Some(Unsent { id, opinion, thread, body }) = self.unsent.pop_front() {
            self.unsent_bytes -= body.as_ref().map_or(0, String::len);
            if self.inquiries[opinion].is_lost {
                self.inquiries[opinion].unanswered -= usize::from(self.waiting.remove(&id).is_some());
                continue;
            }
            let body = body.map_or_else(|| self.body(opinion, thread), Ok)?;
            return Ok(Some(Request { id, opinion, target: self.inquiries[opinion].asked.target, body }));
        }
        Ok(None)
    }

    /// What the inquiries come to, once all have ended.
    fn verdict(&mut self) -> Result<Stage, Refusal> {
        if let [only] = &mut self.inquiries[..] {
            return Ok(std::mem::replace(&mut only.stage, Stage::Asking));
        }
        let mut outcomes = Vec::new();
        for inquiry in &self.inquiries {
            match &inquiry.stage {
                Stage::Accepted(answer) => outcomes.push(Ok(answer)),
                Stage::Refused(error) => outcomes.push(Err(&*error.refusal)),
                _ => return Err(Refusal::internal()),
            }
        }
        let (commission, options) = (&self.commission, &self.inquiries[0].options);
        let bytes = outcomes.iter().flatten().map(|answer| answer.raw_text.len()).sum();
        let voted = commission.metering.whole(bytes, || {
            commission.schema.vote(&outcomes, options, commission.source.as_deref(), self.franchise)
        })?;
        Ok(Stage::Checking(commission.pending(voted, options)?))
    }

    fn finished(&self, mut answer: Answer<'static>) -> Answer<'static> {
        answer.warnings.extend_with_new(self.warnings.as_slice().iter().cloned());
        answer.usage = Some(self.usage);
        answer.count_in(self.inquiries[0].options.offsets);
        answer
    }
}

impl fmt::Debug for Conversation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Conversation").field("usage", &self.usage).finish_non_exhaustive()
    }
}
