//! The fields that a policy reads.

use super::path::Step;
use super::zero_values::ZeroTest;
use crate::field::Path;

/// What one path or expression of a policy reads.
pub struct FieldRead {
    /// Where it is written in the policy.
    pub at: Path,
    /// From the object's root: one for each field of the rules that it is nested in.
    pub paths: Vec<Vec<Step>>,
    /// Whether it reads all that lies beneath as well.
    pub is_whole: bool,
    /// What the rule with this path does about a zero value there.
    pub zero_test: Option<ZeroTest>,
}

impl FieldRead {
    /// Whether a change to the field at `names` could change what is read.
    pub fn covers(&self, names: &[&str]) -> bool {
        let leads_to = |(step, name): (&Step, &&str)| *step == Step::Each || step.name() == Some(name);
        let covers = |steps: &Vec<Step>| {
            (self.is_whole || steps.len() >= names.len()) && steps.iter().zip(names).all(leads_to)
        };
        self.paths.iter().any(covers)
    }
}
