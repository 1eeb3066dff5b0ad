//! The transition: the actions that lead to the assignment, and which of them really happen.
//!
//! Orders never change an assignment, but they can keep an assigned primitive stopped, or restart a running one.
//!
//! 1. [`actions`] lists the starts, stops and promotions. Each is *wanted* or not, and *possible* or not.
//! 2. [`constraints`] and [`implied`] say which waits for which.
//! 3. [`propagate`] passes both properties along those waits, until nothing changes.
//! 4. [`execute`] finds what happens: what is wanted and possible, and does not wait in vain.

mod actions;
mod constraints;
mod execute;
mod implied;
mod propagate;

pub use self::actions::Block;
pub use self::execute::Transition;
