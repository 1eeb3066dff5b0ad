//! The fields that a policy reads, and what follows from them: `/scale`, and warnings of likely mistakes.

use std::collections::HashSet;

use super::missing_field::{self, Destination, MissingField};
use super::path::{self, Step};
use super::{Compiled, POD, rule};
use crate::engine::{Kind, Operation};
use crate::field::{Path, Reason, Violation};
use crate::kinds::Kinds;

/// What one path or expression of a policy reads.
pub struct FieldRead {
    /// Where it is written in the policy.
    pub at: Path,
    /// From the object's root: one for each field of the rules that it is nested in.
    pub paths: Vec<Vec<Step>>,
    /// Whether it reads all that lies beneath as well.
    pub is_whole: bool,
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

    fn enters_pod_list(&self, list: &str) -> bool {
        self.paths.iter().any(|steps| steps.iter().take(2).map(Step::name).eq([Some("spec"), Some(list)]))
    }
}

/// What looks like a mistake in a valid policy.
pub fn warnings(policy: &Compiled, kinds: &Kinds) -> Vec<Violation> {
    let mut warnings = policy.matching.unsent_kinds();
    let mut warn = |field: &Path, reason, detail| {
        warnings.push(Violation { field: field.clone(), reason, value: None, detail });
    };

    let mut reported = HashSet::new();
    for read in &policy.reads {
        if let Some(detail) = missing_everywhere(read, &policy.matching.kinds, kinds)
            && reported.insert(detail.clone())
        {
            warn(&read.at, Reason::NotFound, detail);
        }
    }

    let reading = |list| policy.reads.iter().find(|read| read.enters_pod_list(list));
    if let (true, Some(read), None) =
        (policy.matching.kinds.contains(&POD), reading("containers"), reading("ephemeralContainers"))
    {
        let detail = "spec.ephemeralContainers is not checked, so kubectl debug gets around this rule";
        warn(&read.at, Reason::Invalid, detail.to_owned());
    }

    let checks_updates = rule::flatten(&policy.rules).iter().any(|rule| !rule.allowed_changes.is_empty());
    if checks_updates && !policy.matching.operations.contains(&Operation::Update) {
        let detail = "without UPDATE, immutable and mayOnly never run";
        warn(&Path::of_fields("spec.match.operations"), Reason::Invalid, detail.to_owned());
    }
    warnings
}

/// Says what is missing. A rule may list a path for each of several kinds, so it is enough that one kind has one.
fn missing_everywhere(read: &FieldRead, matched: &[Kind<'_>], kinds: &Kinds) -> Option<String> {
    let mut first = None;
    for kind in matched {
        for steps in &read.paths {
            let Destination::Missing(MissingField { steps: taken, hint }) =
                missing_field::follow(kinds.schema(kind), steps)
            else {
                return None;
            };
            first
                .get_or_insert_with(|| format!("{kind} has no field {}{hint}", path::spell(&steps[..taken])));
        }
    }
    first
}
