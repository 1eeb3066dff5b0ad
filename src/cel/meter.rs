//! The work that the running expression may still do.
//!
//! The `cel` crate has no cost limit, and calls plain functions, so the balance is kept for each thread. A step
//! is about the work of one operator. Work is paid for before it is done.

use std::cell::Cell;

use cel::ExecutionError;

/// A string costs a step for this many bytes, which also bounds the memory that an expression can fill.
pub const BYTES_PER_STEP: usize = 16;

/// A search costs a step for this many bytes times states. Only a contrived pattern keeps all its states alive.
pub const STATE_BYTES_PER_STEP: usize = 64;

/// What it costs to make one item of a list or map.
pub const STEPS_PER_ITEM: usize = 8;

thread_local! {
    static LEFT: Cell<Option<usize>> = const { Cell::new(None) };
}

/// The budget has run out. `||` and `exists` can swallow an error, so only [`metered`] knows for sure.
pub struct Spent;

impl From<Spent> for ExecutionError {
    fn from(_: Spent) -> Self {
        Self::InternalError(String::new())
    }
}

/// Runs `work` with a budget of `steps`, and returns its result with the steps that it took.
pub fn metered<T>(steps: usize, work: impl FnOnce() -> T) -> Result<(T, usize), Spent> {
    LEFT.set(Some(steps));
    let result = work();
    LEFT.take().map(|left| (result, steps - left)).ok_or(Spent)
}

pub fn spend(steps: usize) -> Result<(), Spent> {
    let left = LEFT.get().and_then(|left| left.checked_sub(steps));
    LEFT.set(left);
    left.map(drop).ok_or(Spent)
}

pub fn spend_on_bytes(bytes: usize) -> Result<(), Spent> {
    spend(bytes / BYTES_PER_STEP)
}

pub fn spend_on_items(items: usize) -> Result<(), Spent> {
    spend(items.saturating_mul(STEPS_PER_ITEM))
}

/// Ends the evaluation for want of something other than steps, such as stack.
pub fn give_up() -> Spent {
    LEFT.set(None);
    Spent
}
