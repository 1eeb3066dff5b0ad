//! What every object has: its name, labels, annotations, finalizers and owners.

use super::subject::{Objects, Subject, Text};
use super::syntax::{
    DNS_LABEL, DNS_SUBDOMAIN, LABEL_VALUE, PATH_SEGMENT, QUALIFIED_NAME, SERVICE_NAME, Syntax,
};
use super::uncertain::WAY_OF_APPLYING;
use crate::apiserver::stage::Write;
use crate::engine::reader::{List, Place, Section, model};
use crate::engine::{Report, Rule, rules};
use crate::field::Reason;
use crate::json::Value;

/// The most that the keys and values of an object's annotations may hold together.
const MAX_ANNOTATION_BYTES: usize = 256 << 10;

rules! {
    NAME = "kubernetes/name" {
        summary: "an object has a name of the form that its kind takes, in a well-formed namespace",
        why: "Most names are DNS subdomains. A Namespace and a StatefulSet take a DNS label, and a Service one that \
              starts with a letter. RBAC takes anything that fits into a URL's path.",
        failing: "metadata: {name: myWeb}",
        passing: "metadata: {name: my-web}",
    }
    LABELS = "kubernetes/labels" {
        summary: "the keys and values of labels are well formed, in metadata and in selectors",
        why: "A version with '+' or a digest is the usual cause. Such values fit into an annotation.",
        failing: "metadata: {labels: {version: 1.4.2+build7}}",
        passing: "metadata: {labels: {version: 1.4.2_build7}}",
    }
    ANNOTATIONS = "kubernetes/annotations" {
        summary: "the keys of annotations are well formed, and all of them hold at most 256 KiB",
        why: "A key has at most one '/', and at most 63 characters after it.",
        failing: "metadata: {annotations: {checksum/config/main: 9f2c}}",
        passing: "metadata: {annotations: {checksum/config-main: 9f2c}}",
    }
    REFERENCES = "kubernetes/owners-and-finalizers" {
        summary: "an owner is named in full, and a finalizer is a qualified name",
        why: "The garbage collector finds an owner by its version, kind, name and uid.",
        failing: "metadata: {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: web}]}",
        passing: "metadata: {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: web, uid: 1d7c}]}",
    }
}

model! {
    struct Object<'a> {
        metadata: Section<'a, Metadata<'a>>,
    }
    struct Metadata<'a> {
        name: Text<'a>,
        generate_name: Text<'a> = "generateName",
        namespace: Text<'a>,
        labels: Place<'a>,
        annotations: Place<'a>,
        finalizers: List<'a, &'a str>,
        owners: Objects<'a, Owner<'a>> = "ownerReferences",
    }
    struct Owner<'a> {
        api_version: Text<'a> = "apiVersion",
        kind: Text<'a>,
        name: Text<'a>,
        uid: Text<'a>,
    }
}

/// Checks the metadata of an object of any kind.
pub fn check(write: &Write<'_>, subject: &Subject<'_>, report: &mut Report) {
    let metadata = subject.read::<Object<'_>>().model().metadata;
    let group = &*write.request.kind.group;
    // A review is answered and never stored. A stored object keeps the name that an earlier release allowed.
    let is_review = matches!(group, "authentication.k8s.io" | "authorization.k8s.io");
    if !is_review && !subject.is_live {
        check_name(&metadata, name_syntax(write), report);
    }
    if !write.request.namespace.is_empty() {
        DNS_LABEL.unless_empty(&NAME, &metadata.namespace, report);
    }
    check_labels(&metadata.labels, report);
    check_annotations(&metadata.annotations, report);
    if write.manifest.raw().len() > MAX_ANNOTATION_BYTES {
        let detail = "client-side apply copies the manifest into an annotation, and fails past 256 KiB";
        report.forbidden(&WAY_OF_APPLYING, &Place::root(write.manifest), detail);
    }
    for finalizer in metadata.finalizers.items() {
        QUALIFIED_NAME.always(&REFERENCES, finalizer, report);
    }
    for owner in metadata.owners.values() {
        for field in [&owner.api_version, &owner.kind, &owner.name, &owner.uid] {
            if field.is_empty() {
                report.invalid(&REFERENCES, field, "must not be empty").showing("");
            }
        }
    }
}

fn name_syntax(write: &Write<'_>) -> &'static Syntax {
    let kind = &write.request.kind;
    match (&*kind.group, &*kind.name) {
        ("", "Service") => &SERVICE_NAME,
        ("", "Namespace") | ("apps", "StatefulSet") => &DNS_LABEL,
        // Some of these have rules of their own, which are not checked.
        ("rbac.authorization.k8s.io" | "policy" | "apiregistration.k8s.io" | "certificates.k8s.io", _)
        | ("", "Event")
        | ("storage.k8s.io", "CSIDriver")
        | ("networking.k8s.io", "IPAddress")
        | ("coordination.k8s.io", "LeaseCandidate") => &PATH_SEGMENT,
        // It may be an aggregated API, which has its own rules too.
        _ if write.kinds.plural(kind).is_none() => &PATH_SEGMENT,
        _ => &DNS_SUBDOMAIN,
    }
}

fn check_name(metadata: &Metadata<'_>, syntax: &Syntax, report: &mut Report) {
    if metadata.name.is_empty() && metadata.generate_name.is_empty() {
        report.required(&NAME, &metadata.name, "an object needs a name or a generateName");
    }
    syntax.unless_empty(&NAME, &metadata.name, report);
    check_prefix(&NAME, syntax, &metadata.generate_name, report);
}

/// Checks the start of a name, which may end in a dash.
pub fn check_prefix(rule: &'static Rule, syntax: &Syntax, field: &Text<'_>, report: &mut Report) {
    let Some(prefix) = field.non_empty() else { return };
    // Kubernetes puts one letter in place of the dash and the character before it.
    let mut head = prefix.chars();
    let is_valid = match (head.next_back(), head.next_back()) {
        (Some('-'), Some(_)) => (syntax.accepts)(&format!("{}a", head.as_str())),
        _ => (syntax.accepts)(prefix),
    };
    if !is_valid {
        report.invalid(rule, field, syntax.demand);
    }
}

/// Checks a map of labels, or a selector in that form.
pub fn check_labels(labels: &Place<'_>, report: &mut Report) {
    for label in labels.entries() {
        QUALIFIED_NAME.check(&LABELS, label.key(), &label, report);
        if let Some(value) = label.value().and_then(Value::as_str) {
            LABEL_VALUE.check(&LABELS, value, &label, report);
        }
    }
}

pub fn check_annotations(annotations: &Place<'_>, report: &mut Report) {
    let mut bytes = 0;
    for annotation in annotations.entries() {
        let key = annotation.key();
        // Unlike a label's, the prefix may have capitals.
        if !(QUALIFIED_NAME.accepts)(key) && !(QUALIFIED_NAME.accepts)(&key.to_lowercase()) {
            report.invalid(&ANNOTATIONS, &annotation, QUALIFIED_NAME.demand).showing(key);
        }
        bytes += key.len() + annotation.value().and_then(Value::as_str).map_or(0, str::len);
    }
    if bytes > MAX_ANNOTATION_BYTES {
        let detail = format!("may hold at most {MAX_ANNOTATION_BYTES} bytes together, not {bytes}");
        report.add(&ANNOTATIONS, Reason::TooLong, annotations, detail);
    }
}
