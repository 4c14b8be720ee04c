//! Runs a call on whatever thread the caller lends.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

use crate::base::problem::Refusal;
use crate::base::work;

type LongWorkHook = fn(&mut (dyn FnMut() + Send));

static AROUND_LONG_WORK: OnceLock<LongWorkHook> = OnceLock::new();

/// Has `wrapper` run all work that takes more than about half a millisecond. The first wrapper set stays.
///
/// A package for another language lets go of its interpreter's lock there. The wrapper must call the work once.
pub fn around_long_work(wrapper: fn(&mut (dyn FnMut() + Send))) {
    _ = AROUND_LONG_WORK.set(wrapper);
}

/// Does a call of `bytes` bytes inline if it can, and else in full. A bug is a refusal, not a panic.
pub fn on_any_thread<T: Send>(bytes: usize, call: impl Fn() -> Result<T, Refusal> + Sync) -> Result<T, Refusal> {
    let inline_or_in_full = || {
        if let Some(outcome) = work::inline(bytes, &call) {
            return outcome;
        }
        let mut outcome = None;
        let mut long_work = || outcome = Some(in_full(&call));
        match AROUND_LONG_WORK.get() {
            Some(wrapper) => wrapper(&mut long_work),
            None => long_work(),
        }
        outcome.ok_or_else(Refusal::internal)?
    };
    catch_unwind(AssertUnwindSafe(inline_or_in_full)).unwrap_or_else(|_| Err(Refusal::internal()))
}

/// Does a call on the full budget.
pub fn in_full<T>(call: impl FnOnce() -> Result<T, Refusal>) -> Result<T, Refusal> {
    work::in_full(call)?
}
