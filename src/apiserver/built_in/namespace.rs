//! The labels by which a Namespace asks for Pod Security.

use super::examples::NAMESPACE;
use super::subject::Subject;
use crate::engine::reader::Place;
use crate::engine::{Report, rules};
use crate::json::Value;

rules! {
    POD_SECURITY_LABEL = "kubernetes/pod-security-label" {
        summary: "the Pod Security labels of a Namespace name a level and a version that exist",
        why: "The levels are privileged, baseline and restricted. A version is latest, or a release such as v1.31.",
        base: Some(NAMESPACE),
        failing: "metadata: {labels: {pod-security.kubernetes.io/enforce: strict}}",
        passing: "metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}",
    }
}

pub fn check(subject: &Subject<'_>, report: &mut Report) {
    let root = Place::root(subject.object);
    let metadata = root.field("metadata");
    for label in metadata.field("labels").entries() {
        let (Some(name), Some(value)) =
            (label.key().strip_prefix("pod-security.kubernetes.io/"), label.value().and_then(Value::as_str))
        else {
            continue;
        };
        let fault = match name {
            "enforce" | "audit" | "warn" if !matches!(value, "privileged" | "baseline" | "restricted") => {
                "must be privileged, baseline or restricted"
            }
            "enforce-version" | "audit-version" | "warn-version" if !is_version(value) => {
                "must be latest, or a release such as v1.31"
            }
            _ => continue,
        };
        // A label from before Pod Security admission may stay.
        let stored = subject.old.map(|old| old.text_at(&["metadata", "labels", label.key()]));
        if !(subject.is_live && stored == Some(value)) {
            report.invalid(&POD_SECURITY_LABEL, &label, fault);
        }
    }
}

fn is_version(text: &str) -> bool {
    let is_number = |minor: &str| minor.parse::<u32>().is_ok_and(|number| number.to_string() == minor);
    text == "latest" || text.strip_prefix("v1.").is_some_and(is_number)
}
