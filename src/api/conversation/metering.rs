//! Whose budget a conversation's work is charged to.

use crate::api::{in_full, on_any_thread};
use crate::base::problem::Refusal;
use crate::base::{limits, work};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Metering {
    /// Each step has a budget of its own, as in a caller's own process.
    EachStep,
    /// The service goes through a whole conversation for one request, so all steps are charged to that.
    OneRequest,
}

impl Metering {
    /// For the work on one request or one reply, of about `bytes` bytes.
    pub(super) fn part<T: Send>(
        self,
        bytes: usize,
        call: impl Fn() -> Result<T, Refusal> + Sync,
    ) -> Result<T, Refusal> {
        if self == Self::EachStep {
            return on_any_thread(bytes, call);
        }
        // Some work is left out when much has been spent. So each part starts from nothing, or else the same request
        // would get another body, and so another id, in a later round.
        work::within(work::Budget::Part, call)?
    }

    /// For a join or a vote.
    pub(super) fn whole<T: Send>(
        self,
        bytes: usize,
        call: impl Fn() -> Result<T, Refusal> + Sync,
    ) -> Result<T, Refusal> {
        if self == Self::OneRequest {
            return call();
        }
        on_any_thread(bytes, || {
            work::grant(limits::CONVERSATION_STEPS);
            call()
        })
    }

    /// For quick work that uses up what it is given.
    pub(super) fn once<T>(self, call: impl FnOnce() -> Result<T, Refusal>) -> Result<T, Refusal> {
        if self == Self::OneRequest { call() } else { in_full(call) }
    }
}
