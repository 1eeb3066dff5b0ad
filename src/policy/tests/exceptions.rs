//! How an exception is checked, and what it covers where `check` makes no such request.

use std::time::Duration;

use super::remote::inventory;
use super::*;
use crate::engine::{Exception, Exceptions, Operation, Subresource};

const COVERING: &str =
    "{rules: ['*'], objects: [{namespace: shop, kind: Deployment, name: 'w*'}], reason: r}";

fn compile(patch: &str) -> Result<Exception, Vec<Violation>> {
    let mut spec = yaml(COVERING);
    for (key, value) in yaml(patch).as_object().unwrap() {
        spec[key] = value.clone();
    }
    let (api_version, kind) = (exception::KIND.api_version(), exception::KIND.name);
    exception::compile(
        document(&json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "e"}, "spec": spec}))
            .root(),
    )
}

fn excepting(spec: &str, exceptions: Exceptions) -> Engine {
    Engine::new(vec![policy(spec).into_validator(), validator()], Settings::default())
        .with_exceptions(exceptions)
}

fn only(patch: &str) -> Exceptions {
    Exceptions::from_iter([Arc::new(compile(patch).unwrap())])
}

#[test]
fn every_fault_is_reported_at_its_field() {
    let rows: [(&str, &[&str]); 9] = [
        ("{rules: [], objects: [], reason: ' '}", &["rules Required", "objects Required", "reason Required"]),
        ("{rules: null, reason: null}", &["rules Required", "reason Required"]),
        ("rules: a/b", &["rules TypeInvalid"]),
        ("rules: ['']", &["rules[0] Invalid"]),
        ("objects: [{}]", &["objects[0] Required"]),
        ("objects: [{namespace: ''}]", &["objects[0].namespace Invalid"]),
        ("objects: [{namespaces: shop}]", &["objects[0].namespaces Forbidden"]),
        ("expires: '2027-03-01T00:00:00'", &["expires Invalid"]),
        ("expires: '2027-02-30'", &["expires Invalid"]),
    ];
    for (patch, expected) in rows {
        let found: Vec<String> =
            compile(patch).unwrap_err().iter().map(|fault| brief(fault).replace("spec.", "")).collect();
        assert_eq!(found, expected, "{patch}");
    }
    assert_eq!(
        brief(&compile(&json!({"rules": vec!["a/b"; 257]}).to_string()).unwrap_err()[0]),
        "spec.rules TooMany"
    );
}

#[test]
fn what_covers_nothing_is_warned_of() {
    let idle = compile("{rules: [images, 'images/*', fieldgate/limit], expires: '2020-01-01'}").unwrap();
    let warnings = exception::warnings(&idle, exception::parse_time("2020-01-01").unwrap());
    let expected = ["spec.rules[0] Invalid", "spec.rules[2] Invalid", "spec.expires Invalid"];
    assert_eq!(warnings.iter().map(brief).collect::<Vec<_>>(), expected);
}

#[test]
fn it_covers_until_the_moment_that_it_expires() {
    let midnight = exception::parse_time("2027-03-01T01:00:00+01:00").unwrap();
    let large = object(json!({"spec": {"replicas": 9}}));
    let judge_at = |now| {
        let exceptions = Exceptions { now: Some(now), ..only("expires: '2027-03-01'") };
        excepting("rules: [{field: spec.replicas, maximum: 1}]", exceptions)
            .judge_offline(&Request::write(large.root(), None, "shop"), &Facts::new(&inventory(&[])))
    };
    assert_eq!(
        lines(&judge_at(midnight - Duration::from_nanos(1)).warnings),
        ["spec.replicas: Invalid value: 9: must be at most 1 (allowed by the exception e) [p/0]"]
    );
    assert!(!judge_at(midnight).is_allowed());
}

#[test]
fn it_covers_a_scale_by_its_parent_a_deletion_and_a_generated_name() {
    let spec = "{match: {operations: [CREATE, UPDATE, DELETE]}, rules: [{field: spec.replicas, maximum: 1}]}";
    let engine = excepting(spec, only("{}"));
    let stored = inventory(&[
        "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}, spec: {replicas: 1}}",
    ]);
    let large = object(json!({"spec": {"replicas": 9}}));
    let scale = object(json!({"apiVersion": "autoscaling/v1", "kind": "Scale", "spec": {"replicas": 9}}));
    let generated = object(json!({"metadata": {"generateName": "web-"}, "spec": {"replicas": 9}}));
    let subresource =
        Some(Subresource { group: "apps", version: "v1", plural: "deployments", name: "scale" });
    for request in [
        Request { subresource, ..Request::write(scale.root(), Some(scale.root()), "shop") },
        Request { operation: Operation::Delete, ..Request::write(large.root(), Some(large.root()), "shop") },
        Request::write(generated.root(), None, "shop"),
    ] {
        let verdict = engine.judge_offline(&request, &Facts::new(&stored));
        assert!(
            verdict.is_allowed() && lines(&verdict.warnings)[0].contains("the exception e"),
            "{verdict:?}"
        );
    }
}

#[test]
fn it_never_covers_fieldgates_own_rules() {
    let engine = excepting("rules: [{field: spec, required: true}]", only("objects: [{name: '*'}]"));
    let invalid = json!({"apiVersion": "fieldgate.dev/v1alpha1", "kind": "FieldPolicyException", "metadata": {"name": "e"}});
    let invalid = document(&invalid);
    let verdict =
        engine.judge_offline(&Request::write(invalid.root(), None, ""), &Facts::new(&inventory(&[])));
    assert_eq!(causes(&verdict), ["spec Required"]);
}
