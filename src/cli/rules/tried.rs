//! An example of a rule, with what the engine says to it.

use crate::engine::Verdict;
use crate::packs::Example;

/// Only a malformed example leads to one, which the tests of the catalogue rule out.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

pub struct Tried {
    pub example: Example,
    pub verdict: Verdict,
    /// Whether the verdict rests on which other objects exist.
    pub looks_objects_up: bool,
}
