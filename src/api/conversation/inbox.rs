//! The replies that a conversation has, or can have without asking: those that the caller offers, and those in a journal.

use foldhash::HashMap;

use super::RequestId;
use crate::api::reply::Content;
use crate::api::{Journal, Reply};
use crate::base::json::Json;
use crate::base::problem::{Code, Refusal};
use crate::reply::providers::{self, FinishReason};
use crate::request::Target;

#[derive(Default)]
pub struct Inbox {
    /// Those that have been read and billed. A later request may be the same as an earlier one.
    pub answers: HashMap<RequestId, Reply<'static>>,
    /// A caller may have several under one id, such as an error and then the answer. Each has its position in `replies`.
    pub offered: HashMap<RequestId, Vec<(usize, Reply<'static>)>>,
    pub journal: Option<Journal>,
    /// How often each request has failed in this run.
    pub failures: HashMap<RequestId, usize>,
}

pub struct StoredReply {
    pub reply: Reply<'static>,
    /// In the member `replies`.
    pub position: Option<usize>,
    /// If it is a failure, that counts against `retries`. One that an earlier run left in its journal does not.
    pub is_of_this_run: bool,
}

/// A reply that is no answer.
pub struct Failure {
    pub refusal: Refusal,
    /// The same request would fail again.
    pub is_lasting: bool,
}

impl Inbox {
    pub fn stored(&mut self, id: RequestId) -> Result<Vec<StoredReply>, Refusal> {
        let offered = self.offered.remove(&id).unwrap_or_default().into_iter();
        let mut stored: Vec<_> = offered
            .map(|(position, reply)| StoredReply { reply, position: Some(position), is_of_this_run: true })
            .collect();
        if let Some(journal) = &self.journal {
            let is_of_this_run = journal.holds_batch_results();
            stored.extend(journal.get(id)?.into_iter().map(|reply| StoredReply {
                reply,
                position: None,
                is_of_this_run,
            }));
        }
        Ok(stored)
    }
}

/// The provider's reply as a value. None for the model's bare text.
pub fn parsed<'r>(reply: &'r Reply<'_>, target: Target) -> Result<Option<Json<'r>>, Refusal> {
    (reply.is_response || target == Target::SystemOne).then(|| providers::parsed(&reply.text)).transpose()
}

/// `response` is what [`parsed`] gave.
pub fn content<'r>(
    reply: &'r Reply<'_>,
    response: Option<&'r Json<'r>>,
    target: Target,
) -> Result<Content<'r>, Failure> {
    let fails = |refusal: Refusal| {
        let is_lasting = !refusal.has(Code::ProviderError) || response.is_some_and(providers::is_lasting);
        Failure { refusal, is_lasting }
    };
    let content = match response.map(|response| (response, providers::rejected_answer(response))) {
        None => Content::Text(&reply.text),
        Some((_, Some(rejected))) => Content::Text(rejected),
        Some((response, None)) => Content::of_response(response, Some(target)).map_err(fails)?,
    };
    let (stop, message) = match &content {
        Content::Completion(completion) => (reply.stop().unwrap_or(completion.stop), completion.failure.as_deref()),
        _ => (reply.stop().unwrap_or_default(), None),
    };
    if message.is_some() || matches!(stop, FinishReason::Failed | FinishReason::Void) {
        return Err(fails(providers::provider_error(message.unwrap_or("the provider broke the answer off"))));
    }
    Ok(content)
}
