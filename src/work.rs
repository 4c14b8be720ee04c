//! A budget of steps and stack for the work on the current thread.
//!
//! The validator crate has no way to stop early, so running out unwinds to [`within`]. The budget
//! counts steps rather than time, so that the same request always gets the same reply.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use crate::limits;

/// What a piece of work may spend.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Budget {
    /// Little enough to run on a network thread. Work that needs more starts over on a worker.
    Inline,
    Full,
    Explanation,
}

/// The budget ran out.
#[derive(Debug)]
pub struct Exhausted;

thread_local! {
    static BUDGET: Cell<Budget> = const { Cell::new(Budget::Full) };
    static STEPS_LEFT: Cell<u64> = const { Cell::new(u64::MAX) };
    static STACK_FLOOR: Cell<usize> = const { Cell::new(0) };
}

/// Runs `work` on a budget of its own, leaving an enclosing budget untouched. Inline work has
/// only the one budget: if any part of it runs out, all of it starts over.
pub fn within<T>(budget: Budget, work: impl FnOnce() -> T) -> Result<T, Exhausted> {
    if BUDGET.get() == Budget::Inline {
        return Ok(work());
    }
    let (steps, stack) = match budget {
        Budget::Inline => (limits::INLINE_STEPS, limits::INLINE_STACK_BYTES),
        Budget::Full => (limits::WORK_STEPS, limits::WORK_STACK_BYTES),
        Budget::Explanation => (limits::EXPLANATION_STEPS, limits::WORK_STACK_BYTES),
    };
    let outer_budget = BUDGET.replace(budget);
    let outer_steps = STEPS_LEFT.replace(steps);
    let outer_floor = STACK_FLOOR.replace(stack_position().saturating_sub(stack));
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    BUDGET.set(outer_budget);
    STEPS_LEFT.set(outer_steps);
    STACK_FLOOR.set(outer_floor);
    outcome.map_err(|cause| match cause.downcast() {
        Ok(exhausted) => *exhausted,
        Err(other) => panic::resume_unwind(other),
    })
}

#[inline]
pub fn spend(steps: u64) {
    match STEPS_LEFT.get().checked_sub(steps) {
        Some(left) if stack_position() > STACK_FLOOR.get() => STEPS_LEFT.set(left),
        _ => give_up(),
    }
}

/// Pays for one pass over `bytes` bytes of text.
#[inline]
pub fn scan(bytes: usize) {
    spend(1 + bytes as u64 / 4);
}

/// Announces work that has no place on a network thread.
pub fn needs_worker() {
    if BUDGET.get() == Budget::Inline {
        give_up();
    }
}

/// Unwinds without running the panic hook: this is an outcome, not a bug.
#[cold]
pub fn give_up() -> ! {
    panic::resume_unwind(Box::new(Exhausted))
}

#[inline]
fn stack_position() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(&marker).addr()
}

/// Runs `work` on a thread whose stack has room for a full budget. None if it panics.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Option<T> {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(limits::THREAD_STACK_BYTES).spawn_scoped(scope, work).ok()?.join().ok()
    })
}
