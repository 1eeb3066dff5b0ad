//! What looks like a mistake in a valid policy.

use std::collections::HashSet;

use super::compiled::Compiled;
use super::matching::POD;
use super::missing_field::{self, Destination, MissingField};
use super::path::{self, Step};
use super::reads::FieldRead;
use super::rule;
use crate::engine::{Kind, Operation};
use crate::field::{Path, Reason, Violation};
use crate::kinds::Kinds;

/// The fields of a container that the API server refuses in an ephemeral one.
const NOT_EPHEMERAL: [&str; 9] = [
    "ports",
    "resources",
    "resizePolicy",
    "restartPolicy",
    "restartPolicyRules",
    "lifecycle",
    "livenessProbe",
    "readinessProbe",
    "startupProbe",
];

/// The warnings that a policy gets, in the light of these schemas.
pub fn warnings(policy: &Compiled, kinds: &Kinds) -> Vec<Violation> {
    let mut warnings = [policy.matching.unsent_kinds(), policy.warnings.clone()].concat();
    let mut warn = |field: &Path, reason, detail| {
        warnings.push(Violation { field: field.clone(), reason, value: None, detail });
    };

    let mut reported = HashSet::new();
    for read in &policy.reads {
        if let Some(detail) = missing_everywhere(read, policy.matching.schema_kinds(), kinds)
            && reported.insert(detail.clone())
        {
            warn(&read.at, Reason::NotFound, detail);
        }
        if let Some(detail) = futile_zero_test(read, policy.matching.schema_kinds(), kinds) {
            warn(&read.at, Reason::Invalid, detail);
        }
    }

    if policy.matching.kinds.contains(&POD)
        && let Some(read) = evaded_by_debugging(&policy.reads)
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

/// The first read of a Pod's containers that an ephemeral container could break, unless those are read too.
fn evaded_by_debugging(reads: &[FieldRead]) -> Option<&FieldRead> {
    let enters = |steps: &[Step], list| steps.iter().take(2).map(Step::name).eq([Some("spec"), Some(list)]);
    if reads.iter().flat_map(|read| &read.paths).any(|steps| enters(steps, "ephemeralContainers")) {
        return None;
    }
    reads.iter().find(|read| {
        let mut in_containers = read.paths.iter().filter(|steps| enters(steps, "containers"));
        in_containers.any(|steps| match steps.get(3).and_then(Step::name) {
            Some(field) => !NOT_EPHEMERAL.contains(&field),
            None => read.is_whole,
        })
    })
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

/// Says why a rule cannot see the zero value that it tests for, in the first kind where that is so.
fn futile_zero_test(read: &FieldRead, matched: &[Kind<'_>], kinds: &Kinds) -> Option<String> {
    let test = read.zero_test?;
    for kind in matched {
        for steps in &read.paths {
            if let Destination::Field(property) = missing_field::follow(kinds.schema(kind), steps)
                && let Some(mistake) = test.mistake(property, &path::spell(steps))
            {
                return Some(mistake);
            }
        }
    }
    None
}
