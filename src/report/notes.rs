//! What a run says of its input.

use std::collections::BTreeMap;

use super::Skipped;
use super::level::Level;
use crate::manifest::Problem;

/// All that a run has to say beside its results.
#[derive(Default)]
pub struct Notes {
    /// What no rule applies to.
    pub skipped: Vec<Skipped>,
    /// How many objects were left out for being as their old ones.
    pub unchanged: usize,
    /// What could not be judged.
    pub errors: Vec<Problem>,
    /// What looks like a mistake, but is no rule's concern.
    pub warnings: Vec<Problem>,
    /// What the policies say of their rules, by id.
    pub explanations: BTreeMap<String, Explanation>,
}

/// What a rule asks for, and why.
#[derive(Clone)]
pub struct Explanation {
    /// What holds when it passes.
    pub summary: String,
    /// What goes wrong otherwise.
    pub why: String,
    /// Whether `fieldgate rules` has examples of it.
    pub has_examples: bool,
}

impl Notes {
    pub(super) fn problems(&self) -> impl Iterator<Item = (Level, &Problem)> {
        Level::pair(&self.errors, &self.warnings)
    }
}
