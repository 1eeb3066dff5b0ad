//! Telling the faults that an UPDATE brings from those that were there before.

use std::collections::{HashMap, HashSet};

use super::{Class, Facts, Finding, Ratchet, Report, Request, Standing, Validator};
use crate::json::{Nulls, Value};

/// Metadata that differs between two copies of an object without anybody having edited it.
const BOOKKEEPING: [&str; 4] = ["managedFields", "resourceVersion", "generation", "namespace"];

/// Marks the findings that the stored object `old` excuses.
pub fn excuse(
    validator: &dyn Validator,
    request: &Request<'_>,
    old: Value<'_>,
    facts: &Facts<'_>,
    report: &mut Report,
) {
    if !report.findings.iter().any(is_excusable) {
        return;
    }
    if validator.ratchet() == Ratchet::UnchangedSpec {
        if same(request.object.get("spec"), old.get("spec")) {
            report.findings.iter_mut().filter(|finding| is_excusable(finding)).for_each(mark);
        }
        return;
    }

    let mut before = Report::about(&request.kind);
    validator.validate_stored(request, old, facts, &mut before);
    // A full report has dropped findings, among which a new one could hide.
    let has_same_content = || same_but_for(request.object, old, |name| matches!(name, "metadata" | "status"));
    if report.omitted > 0 && (report.omitted > before.omitted || !has_same_content()) {
        return;
    }
    // Counted, so that one old fault excuses one new fault, where a rule's identity leaves the path out.
    let mut unused = HashMap::<_, usize>::new();
    for finding in before.findings.into_iter().filter(is_excusable) {
        *unused.entry((finding.rule.id, finding.identity)).or_default() += 1;
    }
    for finding in report.findings.iter_mut().filter(|finding| is_excusable(finding)) {
        if let Some(count @ 1..) = unused.get_mut(&(finding.rule.id.clone(), finding.identity)) {
            *count -= 1;
            mark(finding);
        }
    }
}

fn is_excusable(finding: &Finding) -> bool {
    finding.rule.class == Class::State
        && finding.identity.is_some()
        && finding.standing != Standing::Unchecked
}

/// Makes a finding one that warns.
pub fn mark(finding: &mut Finding) {
    finding.standing = match finding.standing {
        Standing::Violated | Standing::Ratcheted => Standing::Ratcheted,
        Standing::Unchecked | Standing::LookupFailed => Standing::Unchecked,
    };
}

/// Whether an UPDATE changes nothing, or only removes finalizers from a terminating object.
pub fn is_harmless(object: Value<'_>, old: Value<'_>) -> bool {
    let (Some(metadata), Some(old_metadata)) = (object.get("metadata"), old.get("metadata")) else {
        return object.same_as(old, Nulls::Present);
    };
    let (finalizers, old_finalizers) = (metadata.get("finalizers"), old_metadata.get("finalizers"));
    let only_loses_finalizers = || {
        let held: HashSet<&str> =
            old_finalizers.iter().flat_map(|list| list.items()).filter_map(Value::as_str).collect();
        finalizers
            .iter()
            .flat_map(|list| list.items())
            .all(|name| name.as_str().is_some_and(|name| held.contains(name)))
    };
    let is_terminating = old_metadata.get("deletionTimestamp").is_some();
    same_but_for(object, old, |name| name == "metadata")
        && same_but_for(metadata, old_metadata, |name| name == "finalizers" || BOOKKEEPING.contains(&name))
        && (same(finalizers, old_finalizers) || is_terminating && only_loses_finalizers())
}

fn same(a: Option<Value<'_>>, b: Option<Value<'_>>) -> bool {
    match (a, b) {
        (Some(a), Some(b)) => a.same_as(b, Nulls::Present),
        (a, b) => a.is_none() && b.is_none(),
    }
}

fn same_but_for<'a>(a: Value<'a>, b: Value<'a>, is_ignored: impl Fn(&str) -> bool) -> bool {
    let members = |object: Value<'a>| -> HashMap<&str, Value<'a>> {
        let counts = |member: &Value<'_>| !member.is_null() && !is_ignored(member.key());
        object.members().filter(counts).map(|member| (member.key(), member)).collect()
    };
    let (a, b) = (members(a), members(b));
    a.len() == b.len() && a.iter().all(|(name, value)| same(Some(*value), b.get(name).copied()))
}
