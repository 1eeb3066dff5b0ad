//! Telling the faults that an UPDATE brings from those that were there before.

use std::collections::{HashMap, HashSet};

use super::{Facts, Finding, Ratchet, Report, Request, Validator};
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
    if !report.awaits_excuse() {
        return;
    }
    if validator.ratchet() == Ratchet::UnchangedSpec {
        if same(request.object.get("spec"), old.get("spec")) {
            report.findings.iter_mut().filter(|finding| finding.is_excusable()).for_each(Finding::excuse);
        }
        return;
    }

    let mut before = Report::about(&request.kind);
    validator.validate_stored(request, old, facts, &mut before);
    // A full report has dropped findings, among which a new one could hide.
    let has_same_content = || same_but_for(request.object, old, |name| matches!(name, "metadata" | "status"));
    if report.omitted == 0 || has_same_content() {
        report.excuse_shared(&before, None);
    }
}

/// Whether an UPDATE changes nothing, or only removes finalizers from a terminating object.
pub fn is_harmless(object: Value<'_>, old: Value<'_>) -> bool {
    let (Some(metadata), Some(old_metadata)) = (object.get("metadata"), old.get("metadata")) else {
        return object.same_as(old, Nulls::Present);
    };
    let is_terminating = old_metadata.get("deletionTimestamp").is_some();
    same_but_for(object, old, |name| name == "metadata")
        && same_but_for(metadata, old_metadata, |name| name == "finalizers" || BOOKKEEPING.contains(&name))
        && (same(metadata.get("finalizers"), old_metadata.get("finalizers"))
            || is_terminating && adds_no_finalizer(metadata, old_metadata))
}

/// Whether an UPDATE at most changes who owns an object, and removes finalizers: adoption, or the end of a Job.
pub fn only_changes_custody(object: Value<'_>, old: Value<'_>) -> bool {
    let (Some(metadata), Some(old_metadata)) = (object.get("metadata"), old.get("metadata")) else {
        return object.same_as(old, Nulls::Present);
    };
    let may_differ =
        |name: &str| matches!(name, "finalizers" | "ownerReferences") || BOOKKEEPING.contains(&name);
    same_but_for(object, old, |name| matches!(name, "metadata" | "status"))
        && same_but_for(metadata, old_metadata, may_differ)
        && adds_no_finalizer(metadata, old_metadata)
}

fn adds_no_finalizer(metadata: Value<'_>, old_metadata: Value<'_>) -> bool {
    fn finalizers(metadata: Value<'_>) -> impl Iterator<Item = Value<'_>> {
        metadata.get("finalizers").into_iter().flat_map(Value::items)
    }
    let held: HashSet<&str> = finalizers(old_metadata).filter_map(Value::as_str).collect();
    finalizers(metadata).all(|name| name.as_str().is_some_and(|name| held.contains(name)))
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
