//! The budget of a conversation. It grows with the source and with the replies that were asked for, so that what was accepted
//! and paid for can be finished. The service says before the first call what would not fit into one of its requests.

use crate::api::several::ValueCount;
use crate::api::{in_full, on_any_thread};
use crate::base::problem::{Code, Problem, Refusal};
use crate::base::{limits, work};
use crate::pieces::estimate::Estimate;
use crate::reply::check::Answer;
use crate::request::Preparation;

/// What a provider puts around an answer.
const ENVELOPE_BYTES: usize = 1_000;
/// A token's log-probability takes about 200 bytes, and spells two of the answer.
const LOGPROB_BYTES_PER_BYTE: usize = 100;
/// Room is kept for as many replies again, as retries.
const ROUNDS: usize = 2;
/// To fit a schema to a further target. That is cached, so no request would pay for it otherwise.
const STEPS_PER_SCHEMA_BYTE: u64 = 20;

pub enum Budget {
    /// Each step has a budget of its own, as in a caller's own process.
    EachStep,
    /// The service goes through a whole conversation for one request, so all steps are charged to that too.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    OneRequest { bytes: usize, values: ValueCount },
}

/// What a job may ask for, beyond what it must.
#[derive(Clone)]
pub struct Allowance {
    /// Set if log-probabilities are left out, though the target's default is to ask for them.
    pub note_on_logprobs: Option<Problem>,
    pub may_ask_for_rows: bool,
}

impl Budget {
    #[cfg(feature = "cli")]
    pub fn of_request() -> Self {
        Self::OneRequest { bytes: 0, values: ValueCount::default() }
    }

    /// For the work on about `bytes` bytes.
    pub(super) fn step<T: Send>(
        &self,
        bytes: usize,
        call: impl Fn() -> Result<T, Refusal> + Sync,
    ) -> Result<T, Refusal> {
        let steps = limits::STEPS_PER_BYTE * bytes as u64;
        let granted = |steps| {
            work::grant(steps);
            call()
        };
        match self {
            Self::EachStep => on_any_thread(bytes, || granted(steps)),
            // Some work is left out when much has been spent. So each step starts from nothing, or else the same request
            // would get another body, and so another id, in a later round.
            Self::OneRequest { .. } => work::within(work::Budget::Part, || granted(steps.min(limits::FILL_STEPS)))?,
        }
    }

    /// For quick work that uses up what it is given.
    pub(super) fn once<T>(&self, call: impl FnOnce() -> Result<T, Refusal>) -> Result<T, Refusal> {
        match self {
            Self::EachStep => in_full(call),
            Self::OneRequest { .. } => call(),
        }
    }

    /// A reply that was asked for, and the part of the source that it is about, pay for their reading.
    pub(super) fn grow(&mut self, more: usize) {
        if let Self::OneRequest { bytes, .. } = self {
            *bytes += more;
            work::grant((limits::JOINING_STEPS + limits::STEPS_PER_BYTE * *bytes as u64).min(limits::FILL_STEPS));
        }
    }

    pub(super) fn count(&mut self, answer: &Answer<'_>) -> Result<(), Refusal> {
        match self {
            Self::EachStep => Ok(()),
            Self::OneRequest { values, .. } => values.add(answer),
        }
    }

    /// Before the schema is fitted to so many targets.
    pub(super) fn admit_targets(&mut self, targets: usize, schema_bytes: usize) {
        if matches!(self, Self::OneRequest { .. }) {
            self.grow(0);
            work::charge(STEPS_PER_SCHEMA_BYTE * (schema_bytes * (targets - 1)) as u64);
        }
    }

    /// `estimate` is of one opinion's answers. It is made only where there is a limit.
    pub(super) fn admit(
        &self,
        asked: &Preparation<'_>,
        opinions: usize,
        estimate: impl FnOnce() -> Result<Estimate, Refusal>,
    ) -> Result<Allowance, Refusal> {
        let mut allowance = Allowance { note_on_logprobs: None, may_ask_for_rows: true };
        if matches!(self, Self::EachStep) {
            return Ok(allowance);
        }
        let estimate = estimate()?;
        let room = limits::FILL_BODY_BYTES - asked.bytes();
        let fits =
            |factor: usize| ROUNDS * opinions * (estimate.bytes * factor + estimate.requests * ENVELOPE_BYTES) <= room;
        let excess = if opinions * estimate.source_bytes > limits::FILL_SOURCE_BYTES {
            Some(format!("{} MiB of source", limits::FILL_SOURCE_BYTES / limits::MIB))
        } else if opinions * estimate.values > limits::FILL_VALUES || !fits(1) {
            Some(format!("tables of about {} values", limits::FILL_VALUES))
        } else {
            None
        };
        if let Some(limit) = excess {
            // One reply is no longer than a model writes.
            if asked.split.is_some() || opinions > 1 {
                let msg = format!(
                    "/fill takes {limit}, counted once for each opinion. \
                        Send the document in parts, or use fill in a package or on the command line."
                );
                return Err(Refusal::invalid_request("context", Code::JobTooLarge, msg));
            }
            allowance.may_ask_for_rows = false;
        }
        if !fits(LOGPROB_BYTES_PER_BYTE) {
            let cause = "With their log-probabilities, the replies would not fit into one request to /fill.";
            if asked.logprobs == Some(true) {
                let msg = format!("{cause} Send \"logprobs\": false, or use fill in a package.");
                return Err(Refusal::invalid_request("logprobs", Code::JobTooLarge, msg));
            }
            let msg = format!("{cause} So none are asked for, and the answer has no confidence.");
            allowance.note_on_logprobs = Some(Problem::new("logprobs", Code::SourceTooLong, msg));
        }
        Ok(allowance)
    }
}
