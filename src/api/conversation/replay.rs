//! For the doors that keep nothing between rounds: they start anew each time, with all replies so far.

use super::{Conversation, Next, Request, RequestId};
use crate::api::{Error, Reply};
use crate::base::problem::Code;
use crate::reply::check::Answer;

pub enum Replayed {
    /// The model has more to answer.
    Open,
    Ended(Box<Result<Answer<'static>, Error>>),
}

impl Conversation {
    /// Makes the item of `replies` at `position` known. It counts only if a request turns out to have its id.
    pub(crate) fn offer(&mut self, id: RequestId, position: usize, reply: Reply<'static>) {
        self.inbox.offered.entry(id).or_default().push((position, reply));
    }

    /// The positions of the offered replies that no request has had the id of.
    pub(crate) fn unused_offers(&self) -> impl Iterator<Item = usize> {
        self.inbox.offered.values().flatten().map(|(position, _)| *position)
    }

    /// Why each request was asked again.
    pub(crate) fn retried(&self) -> impl Iterator<Item = Code> {
        self.inquiries.iter().flat_map(|inquiry| &inquiry.retried).copied()
    }

    /// Goes as far as the stored replies lead, with no checks but the schema's. `ask` gets each request that has no reply.
    pub(crate) fn replay<E>(&mut self, mut ask: impl FnMut(Request) -> Result<(), E>) -> Result<Replayed, E> {
        loop {
            match self.step() {
                Ok(Next::Send(request)) => ask(request)?,
                Ok(Next::Check(check)) => check.accept(),
                Ok(Next::Wait) => return Ok(Replayed::Open),
                Ok(Next::Done(answer)) => return Ok(Replayed::Ended(Ok(*answer).into())),
                Err(error) => return Ok(Replayed::Ended(Err(error).into())),
            }
        }
    }
}
