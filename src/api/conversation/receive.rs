//! Takes replies in. An answer is billed, journaled and read. A failure that may pass is asked again under the same id.

use super::inbox::{self, Failure, StoredReply};
use super::request::unknown_id;
use super::{Conversation, RequestId, Unsent};
use crate::api::{Error, Output, Reply};
use crate::base::limits;
use crate::base::problem::{Code, Refusal};
use crate::reply::providers::Usage;

/// Where a reply comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Model,
    Store,
    /// An equal request of this conversation.
    EarlierRequest,
}

impl Conversation {
    /// Takes the reply to a request. If that is a failure which may pass, such as an overload, [`step`](Self::step) gives the
    /// request again, up to `retries` times. Any other failure ends the conversation.
    ///
    /// Hand in the replies that are under way even after a refusal, so that the journal keeps them.
    pub fn receive<'t>(&mut self, id: RequestId, reply: impl Into<Output<'t>>) -> Result<(), Error> {
        let reply = match reply.into() {
            Output::Text(text) => Reply::text(text),
            Output::Response(json) => Reply::response(json),
            _ => {
                let msg = "A reply is the model's text or the provider's response.";
                return Err(Refusal::invalid_request("response", Code::InvalidMember, msg).into());
            }
        };
        if !self.waiting.contains_key(&id) {
            return Err(self.billed_for(unknown_id().into()));
        }
        let received = match self.take(id, reply, Origin::Model) {
            Ok(Ok(())) => Ok(()),
            Ok(Err(failure)) => {
                self.count_failure(id, failure).map(|()| self.unsent.push_back(Unsent { id, body: None }))
            }
            Err(refusal) => Err(refusal),
        };
        received.map_err(|refusal| {
            self.end_with(refusal.clone());
            self.billed_for(refusal.into())
        })
    }

    /// Returns false if the request must be sent. Of several stored replies, an answer counts before a failure.
    pub(super) fn answer_from_store(&mut self, id: RequestId) -> Result<bool, Refusal> {
        if let Some(reply) = self.inbox.answers.remove(&id) {
            return Ok(self.take(id, reply, Origin::EarlierRequest)?.is_ok());
        }
        let mut failures = Vec::new();
        for StoredReply { reply, position, is_of_this_run } in self.inbox.stored(id)? {
            let Err(mut failure) = self.take(id, reply, Origin::Store)? else {
                self.inquiries[0].retried.extend(failures.iter().map(|_| Code::ProviderError));
                return Ok(true);
            };
            if let Some(position) = position {
                failure.refusal = failure.refusal.inside("replies", position);
            }
            failures.extend(is_of_this_run.then_some(failure));
        }
        for failure in failures {
            self.count_failure(id, failure)?;
        }
        Ok(false)
    }

    /// Fails if the request is not to be sent again.
    fn count_failure(&mut self, id: RequestId, failure: Failure) -> Result<(), Refusal> {
        let failures = self.inbox.failures.entry(id).or_default();
        *failures += 1;
        if failure.is_lasting || *failures > self.task.retries {
            return Err(failure.refusal);
        }
        self.inquiries[0].retried.push(Code::ProviderError);
        Ok(())
    }

    /// The outer error ends the conversation. After a failure the request still waits.
    fn take(&mut self, id: RequestId, reply: Reply<'_>, origin: Origin) -> Result<Result<(), Failure>, Refusal> {
        let opinion = self.waiting.get(&id).ok_or_else(unknown_id)?.opinion;
        let (target, bytes) = (self.inquiries[opinion].asked.target, reply.text.len());
        if bytes > limits::REPLY_BYTES {
            return Err(Refusal::too_large(limits::REPLY_BYTES));
        }
        self.task.budget.grow(bytes);
        let budget = &self.task.budget;
        let response = match budget.step(bytes, || inbox::parsed(&reply, target)) {
            Ok(response) => response,
            Err(refusal) => return Ok(Err(Failure { refusal, is_lasting: true })),
        };
        let (usage, content) = budget.step(bytes, || {
            Ok((
                response.as_ref().map(Usage::of).unwrap_or_default(),
                inbox::content(&reply, response.as_ref(), target),
            ))
        })?;
        if origin != Origin::EarlierRequest {
            self.usage += usage;
        }
        let content = match content {
            Ok(content) => content,
            Err(failure) => return Ok(Err(failure)),
        };
        if let (Origin::Model, Some(journal)) = (origin, &self.inbox.journal) {
            journal.add(id, &reply)?;
        }
        for thread in self.stop_waiting(id).map(|waiting| waiting.threads).unwrap_or_default() {
            self.inquiries[opinion].take(thread, &reply, &content, &mut self.task)?;
        }
        drop(content);
        drop(response);
        self.inbox.answers.insert(id, reply.into_owned());
        Ok(Ok(()))
    }
}
