//! The annotation in which the operator notes the last spec that it applied.

use super::dialect::DIALECT;
use super::model::{AnyObject, LocalDevice, Spec, Text};
use crate::engine::reader::{Arena, Field, List, Map, Reader, model};
use crate::engine::{Report, rules};
use crate::json::{Document, ParseError, Type, Value};

pub const ANNOTATION: &str = "hazelcast.com/last-successful-spec";

rules! {
    READABLE = "hazelcast/last-spec-readable" {
        summary: "the annotation with the last successful spec holds a spec as JSON",
        why: "The operator compares every change with it, and fails the object if it cannot read it. Leave it \
              out of manifests, as the operator writes it.",
        failing: "metadata: {annotations: {hazelcast.com/last-successful-spec: 'clusterSize: 3'}}",
        passing: r#"metadata: {annotations: {hazelcast.com/last-successful-spec: '{"clusterSize": 3}'}}"#,
    }
}

model! {
    /// The rest of a spec. No rule reads it, but no schema guards an annotation either.
    struct OtherSettings<'a> {
        version: Text<'a>,
        cluster_name: Text<'a> = "clusterName",
        image_pull_policy: Text<'a> = "imagePullPolicy",
        logging_level: Text<'a> = "loggingLevel",
        service_account_name: Text<'a> = "serviceAccountName",
        annotations: Map<'a, &'a str>,
        labels: Map<'a, &'a str>,
        properties: Map<'a, &'a str>,
        agent: Field<'a, &'a AnyObject>,
        management_center: Field<'a, &'a AnyObject> = "managementCenter",
        resources: Field<'a, &'a AnyObject>,
        scheduling: Field<'a, &'a AnyObject>,
        serialization: Field<'a, &'a AnyObject>,
        user_code_deployment: Field<'a, &'a AnyObject> = "userCodeDeployment",
        user_code_namespaces: Field<'a, &'a AnyObject> = "userCodeNamespaces",
        env: List<'a, &'a AnyObject>,
        local_devices: List<'a, &'a LocalDevice<'a>> = "localDevices",
        image_pull_secrets: List<'a, &'a AnyObject> = "imagePullSecrets",
        executors: List<'a, &'a AnyObject> = "executorServices",
        durable_executors: List<'a, &'a AnyObject> = "durableExecutorServices",
        scheduled_executors: List<'a, &'a AnyObject> = "scheduledExecutorServices",
    }
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("{0}")]
    Syntax(#[from] ParseError),
    #[error("it is {}", .0.phrase())]
    NoObject(Type),
    #[error("{field} {detail}")]
    WrongType { field: String, detail: String },
}

/// The spec in the annotation of the object being judged. A fault in it is reported.
///
/// `check_types` reports the fields of a spec that have the wrong type.
pub fn check(
    annotations: &Map<'_, &str>,
    is_baseline: bool,
    check_types: impl Fn(Value<'_>, &mut Report),
    report: &mut Report,
) -> Option<Document> {
    let annotation = annotations.entry(ANNOTATION);
    let fault = match parse(annotation.get()?, check_types) {
        Ok(spec) => return Some(spec),
        Err(fault) => fault,
    };
    // A spec may hold passwords, in `env` and `properties`.
    let finding = report
        .invalid(&READABLE, &annotation, format!("must be a spec as a JSON object: {fault}"))
        .redacted();
    if is_baseline {
        finding.gates_later_rules();
    }
    None
}

/// The spec in the annotation of a stored object, if it is there and readable.
pub fn of(stored: Value<'_>, check_types: impl Fn(Value<'_>, &mut Report)) -> Option<Document> {
    parse(stored.descend(&["metadata", "annotations", ANNOTATION])?.as_str()?, check_types).ok()
}

/// Checks the types of a cluster's spec.
pub fn cluster_types(spec: Value<'_>, report: &mut Report) {
    let arena = Arena::new();
    let mut reader = Reader::new(&arena, DIALECT, report);
    reader.read::<Spec<'_>>(spec);
    reader.read::<OtherSettings<'_>>(spec);
}

fn parse(text: &str, check_types: impl Fn(Value<'_>, &mut Report)) -> Result<Document, Fault> {
    let document = Document::parse(text)?;
    let root = document.root();
    if root.json_type() != Type::Object {
        return Err(Fault::NoObject(root.json_type()));
    }
    let mut faults = Report::default();
    check_types(root, &mut faults);
    match faults.findings().first().map(|finding| &finding.violation) {
        Some(first) => Err(Fault::WrongType { field: first.field.to_string(), detail: first.detail.clone() }),
        None => Ok(document),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::testing::{findings, table};

    fn annotated(text: &str) -> String {
        format!("metadata: {{annotations: {{{ANNOTATION}: '{text}'}}}}")
    }

    #[test]
    fn the_annotation_holds_a_spec() {
        let invalid = &["metadata.annotations[hazelcast.com/last-successful-spec] Invalid"];
        table(
            &READABLE,
            &[
                ("none", "metadata: {annotations: {team: '{'}}", &[]),
                ("an empty spec", &annotated("{}"), &[]),
                ("unknown and null fields", &annotated(r#"{"future": 1, "tls": null, "env": [{}]}"#), &[]),
                ("empty", &annotated(""), invalid),
                ("cut short", &annotated("{"), invalid),
                ("null", &annotated("null"), invalid),
                ("a list", &annotated("[]"), invalid),
                ("a field that rules read", &annotated(r#"{"jet": {"enabled": 1}}"#), invalid),
                ("one that they do not", &annotated(r#"{"version": 5.4}"#), invalid),
            ],
        );
    }

    #[test]
    fn the_fault_is_named_and_the_text_is_not_shown() {
        let found = findings(&READABLE, &annotated(r#"{"clusterSize": "hunter2"}"#));
        assert_eq!(
            found[0].message(),
            "Invalid value: must be a spec as a JSON object: clusterSize must be a 32-bit integer, not a string"
        );
    }
}
