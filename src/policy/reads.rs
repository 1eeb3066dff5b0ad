//! The fields that a policy reads, and what follows from them: `/scale`, and warnings of likely mistakes.

use std::collections::HashSet;

use super::path::{self, Step};
use super::schema::{Lack, Schemas};
use super::{Compiled, POD, rule};
use crate::engine::Operation;
use crate::field::{Path, Reason, Violation};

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
pub fn warnings(policy: &Compiled, schemas: &Schemas) -> Vec<Violation> {
    let mut warnings = Vec::new();
    let mut warn = |field: &Path, reason, detail| {
        warnings.push(Violation { field: field.clone(), reason, value: None, detail });
    };

    let mut lacking = HashSet::new();
    for read in &policy.reads {
        // A rule may list a path for each of several kinds, so it is enough that one kind has one of them.
        let kinds = &policy.matching.kinds;
        let pairs = kinds.iter().flat_map(|kind| read.paths.iter().map(move |steps| (kind, steps)));
        let lacks: Option<Vec<_>> =
            pairs.map(|(kind, steps)| Some((kind, steps, schemas.lack(kind, steps)?))).collect();
        if let Some((kind, steps, Lack { steps: taken, hint })) = lacks.into_iter().flatten().next() {
            let field = path::spell(&steps[..taken]);
            if lacking.insert(field.clone()) {
                warn(&read.at, Reason::NotFound, format!("{kind} has no field {field}{hint}"));
            }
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
