//! A budget of steps and stack for the work on the current thread. It counts steps rather than time,
//! so that the same request always gets the same reply.
//!
//! Work only has to [`charge`] for what it does. The charge that passes the budget unwinds to [`within`], so no
//! loop has to check, and nothing half made is ever seen. Parsing, comparing, hashing and copying a value,
//! matching a pattern and making a problem all charge for themselves.

#[cfg(panic = "abort")]
compile_error!("fillplan stops work that passes its limits by unwinding, so it needs panic = \"unwind\"");

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicU64, Ordering};

use crate::base::limits;

/// What a piece of work may spend.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Budget {
    /// Little enough for a thread that must not be held up: a network thread, or one that has Python's lock.
    Inline,
    /// For a request, or for something that is cached. An enclosing budget pays nothing for it, so
    /// that a reply does not depend on what is in the cache.
    Full,
    /// For work that a reply can do without, such as saying why a value is invalid. The enclosing budget pays for it.
    Optional,
    /// As large as a full one, but the enclosing budget pays for it.
    Part,
}

/// The budget ran out.
#[derive(Debug)]
pub struct Exhausted;

/// The steps of all finished work in this process.
pub static TOTAL_STEPS: AtomicU64 = AtomicU64::new(0);

thread_local! {
    static BUDGET: Cell<Option<Budget>> = const { Cell::new(None) };
    static STEPS_LEFT: Cell<i64> = const { Cell::new(i64::MAX) };
    static GRANTED: Cell<u64> = const { Cell::new(0) };
    static STACK_FLOOR: Cell<usize> = const { Cell::new(0) };
    static SCRATCH: RefCell<Option<Box<dyn Any>>> = const { RefCell::new(None) };
}

impl Budget {
    fn steps(self) -> i64 {
        (match self {
            Self::Inline => limits::INLINE_STEPS,
            Self::Full | Self::Part => limits::WORK_STEPS,
            Self::Optional => limits::OPTIONAL_STEPS,
        }) as i64
    }

    fn stack_bytes(self) -> usize {
        if self == Self::Inline { limits::INLINE_STACK_BYTES } else { limits::WORK_STACK_BYTES }
    }
}

/// The enclosing budget, which comes back when this is dropped, in a panic too.
struct Enclosing {
    budget: Option<Budget>,
    steps_left: i64,
    granted: u64,
    stack_floor: usize,
    scratch: Option<Box<dyn Any>>,
}

impl Enclosing {
    fn replace(budget: Option<Budget>, steps: i64, stack_floor: usize) -> Self {
        Self {
            budget: BUDGET.replace(budget),
            steps_left: STEPS_LEFT.replace(steps),
            granted: GRANTED.replace(0),
            stack_floor: STACK_FLOOR.replace(stack_floor),
            scratch: SCRATCH.take(),
        }
    }
}

impl Drop for Enclosing {
    fn drop(&mut self) {
        BUDGET.set(self.budget);
        STEPS_LEFT.set(self.steps_left);
        GRANTED.set(self.granted);
        STACK_FLOOR.set(self.stack_floor);
        SCRATCH.set(self.scratch.take());
    }
}

/// The first try at a request of `bytes` bytes. None if it is too much work, and must be done [`in_full`] by a worker.
pub fn inline<T>(bytes: usize, work: impl FnOnce() -> T) -> Option<T> {
    if bytes > limits::INLINE_BODY_BYTES {
        return None;
    }
    with_room(|| within(Budget::Inline, work).ok())
}

/// Moves to a new stack, unless this thread's has room for inline work, and so for a walk through the deepest value.
pub fn with_room<T>(work: impl FnOnce() -> T) -> T {
    let room = 2 * limits::INLINE_STACK_BYTES;
    stacker::maybe_grow(room, 2 * room, work)
}

/// Runs one request on the full budget.
pub fn in_full<T>(work: impl FnOnce() -> T) -> Result<T, Exhausted> {
    on_large_stack(|| within(Budget::Full, work))
}

/// Moves to a new stack, unless this thread's has room for a full budget.
pub fn on_large_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(limits::THREAD_STACK_BYTES - limits::MIB, limits::THREAD_STACK_BYTES, work)
}

/// Runs `work` on a budget of its own. Inline work has only the one budget for all its parts.
pub fn within<T>(budget: Budget, work: impl FnOnce() -> T) -> Result<T, Exhausted> {
    if BUDGET.get() == Some(Budget::Inline) {
        return Ok(work());
    }
    let stack_floor = stack_position().saturating_sub(budget.stack_bytes());
    let enclosing = Enclosing::replace(Some(budget), budget.steps(), stack_floor);
    let outcome = catching(work);
    let steps = spent();
    drop(enclosing);
    if matches!(budget, Budget::Optional | Budget::Part) {
        charge(steps);
    } else {
        TOTAL_STEPS.fetch_add(steps, Ordering::Relaxed);
    }
    outcome
}

/// One budget for work that comes in parts, as a stream's does. A part runs on the caller's thread.
pub struct Allowance {
    steps_left: i64,
}

impl Default for Allowance {
    fn default() -> Self {
        Self { steps_left: Budget::Full.steps() }
    }
}

impl Allowance {
    /// Once it has run out, no more work is started: the last may have left its state half changed.
    pub fn spend<T>(&mut self, work: impl FnOnce() -> T) -> Result<T, Exhausted> {
        if self.steps_left < 0 {
            return Err(Exhausted);
        }
        with_room(|| {
            let stack_floor = stack_position().saturating_sub(limits::INLINE_STACK_BYTES);
            let _enclosing =
                Enclosing::replace(Some(Budget::Full), std::mem::replace(&mut self.steps_left, -1), stack_floor);
            let outcome = catching(work);
            self.steps_left = STEPS_LEFT.get();
            outcome
        })
    }
}

fn catching<T>(work: impl FnOnce() -> T) -> Result<T, Exhausted> {
    // All that the work changes is its own, and is dropped with it.
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    outcome.map_err(|cause| cause.downcast().map_or_else(|bug| panic::resume_unwind(bug), |stop| *stop))
}

/// For a table that is built once in a process: no request pays for it, or can leave it half built.
pub fn unmetered<T>(work: impl FnOnce() -> T) -> T {
    let _enclosing = Enclosing::replace(None, i64::MAX, 0);
    work()
}

/// Pays for work, if possible before it is done. Does not return if the budget cannot pay.
#[inline]
pub fn charge(steps: u64) {
    let left = STEPS_LEFT.get().saturating_sub_unsigned(steps);
    STEPS_LEFT.set(left);
    if left < 0 || stack_position() < STACK_FLOOR.get() {
        give_up();
    }
}

/// Pays for one pass over `bytes` bytes of text.
#[inline]
pub fn scan(bytes: usize) {
    charge(1 + bytes as u64 / 4);
}

/// Adds to a full budget, for work that reads several outputs. Of several grants to one budget the largest counts.
pub fn grant(steps: u64) {
    if matches!(BUDGET.get(), Some(Budget::Full | Budget::Part)) && steps > GRANTED.get() {
        STEPS_LEFT.set(STEPS_LEFT.get().saturating_add_unsigned(steps - GRANTED.replace(steps)));
    }
}

/// The steps taken from the current budget.
pub fn spent() -> u64 {
    BUDGET
        .get()
        .map_or(0, |budget| budget.steps().saturating_add_unsigned(GRANTED.get()).abs_diff(STEPS_LEFT.get().max(0)))
}

/// Ends inline work at once if about `steps` more would end it later, so that little is done twice.
pub fn foresee(steps: u64) {
    if BUDGET.get() == Some(Budget::Inline) && spent().saturating_add(steps) > limits::INLINE_STEPS {
        give_up();
    }
}

/// Ends inline work, before work that cannot be paid step by step.
pub fn needs_worker() {
    foresee(u64::MAX);
}

/// Uses up the budget.
#[cold]
#[inline(never)]
pub fn give_up() -> ! {
    STEPS_LEFT.set(-1);
    // Without the panic hook: this is an outcome, not a bug.
    panic::resume_unwind(Box::new(Exhausted))
}

/// Lends state that starts empty with each budget, so that filling it costs every request the same.
pub fn with_scratch<S: Any + Default, T>(work: impl FnOnce(&mut S) -> T) -> T {
    let mut scratch = SCRATCH.take().and_then(|kept| kept.downcast::<S>().ok()).unwrap_or_default();
    let result = work(&mut scratch);
    SCRATCH.set(Some(scratch));
    result
}

#[inline]
fn stack_position() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(&marker).addr()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_that_only_charges_is_stopped() {
        let mut rounds = 0;
        let endless = || {
            loop {
                charge(1);
                rounds += 1;
            }
        };
        assert!(inline::<()>(0, endless).is_none());
        assert_eq!(rounds, limits::INLINE_STEPS);
    }

    #[test]
    fn inline_work_cannot_open_a_larger_budget() {
        assert!(inline(0, || _ = within(Budget::Full, || charge(limits::INLINE_STEPS + 1))).is_none());
    }

    #[test]
    fn a_request_pays_for_its_explanations_and_not_for_what_is_cached() {
        let paid = |inner| in_full(|| (within::<()>(inner, || give_up()).is_err(), spent())).unwrap();
        assert_eq!(paid(Budget::Full), (true, 0));
        assert_eq!(paid(Budget::Optional), (true, limits::OPTIONAL_STEPS));
    }

    #[test]
    fn a_bug_is_not_taken_for_the_end_of_the_budget() {
        assert!(panic::catch_unwind(|| in_full::<()>(|| panic!("a bug"))).is_err());
    }
}
