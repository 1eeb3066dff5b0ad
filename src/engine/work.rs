//! How long the rules of a review may keep a thread.
//!
//! Work is counted in steps. One is about what it takes to pass one byte through one state of a pattern.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// How long an I/O thread may go without serving its other connections.
const BRIEF_TIME: Duration = Duration::from_millis(5);

/// The most that it takes on in one piece, which cannot be interrupted: at worst some milliseconds.
const BRIEF_STEPS: usize = 1 << 19;

/// The clock is read once in this many steps, which a light review never reaches.
pub(super) const STEPS_PER_READING: usize = 1 << 17;

/// A limit on one round of judging.
#[derive(Debug, Default)]
pub struct WorkLimit {
    deadline: Option<Instant>,
    max_steps_at_once: Option<usize>,
    steps_since_reading: Cell<usize>,
    is_reached: Cell<bool>,
}

impl WorkLimit {
    /// What an I/O thread can spare from now on.
    pub fn brief() -> Self {
        Self { max_steps_at_once: Some(BRIEF_STEPS), ..Self::until(Instant::now() + BRIEF_TIME) }
    }

    /// The same without its deadline, which a busy machine may pass at any step.
    #[cfg(test)]
    pub fn brief_but_untimed() -> Self {
        Self { deadline: Some(Instant::now() + Duration::from_secs(3600)), ..Self::brief() }
    }

    /// Any work that starts before `deadline`.
    pub fn until(deadline: Instant) -> Self {
        Self { deadline: Some(deadline), ..Self::default() }
    }

    pub(super) fn is_brief(&self) -> bool {
        self.max_steps_at_once.is_some()
    }

    /// Whether work of this many steps may start. After one refusal none may.
    pub(super) fn allows(&self, steps: usize) -> bool {
        let Some(deadline) = self.deadline else { return true };
        let mut unread = self.steps_since_reading.get().saturating_add(steps);
        if unread >= STEPS_PER_READING {
            unread = 0;
            if self.max_steps_at_once.is_some_and(|max| steps > max) || Instant::now() >= deadline {
                self.is_reached.set(true);
            }
        }
        self.steps_since_reading.set(unread);
        !self.is_reached()
    }

    pub(super) fn is_reached(&self) -> bool {
        self.is_reached.get()
    }
}
