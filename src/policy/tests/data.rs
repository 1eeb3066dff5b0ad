//! `params`, `namespaceObject` and `messageExpression`.

use super::remote::{Remote, engine, inventory};
use super::*;
use crate::engine::NoSource;

const CAPPED: &str = "{params: {apiVersion: v1, kind: ConfigMap, name: limits},
    rules: [{field: spec.replicas, expression: 'self <= int(params.data.most)'}]}";

fn limit(most: u32) -> Inventory {
    inventory(&[&format!(
        "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: limits, namespace: shop}}, data: {{most: '{most}'}}}}"
    )])
}

fn replicas(count: u32) -> Arc<Document> {
    object(json!({"spec": {"replicas": count}}))
}

#[test]
fn a_watch_may_allow_a_write_but_only_the_api_server_denies_one() {
    let engine = engine(CAPPED, OnLookupError::Warn);
    let cluster = Remote { stored: limit(8), watched: Some(limit(4)), is_down: false };
    let judge = |count, old: Option<u32>| {
        let (new, old) =
            (replicas(count), old.map(|old| object(json!({"spec": {"replicas": old, "paused": true}}))));
        let request = Request::write(new.root(), old.as_deref().map(Document::root), "shop");
        let (verdict, calls) = cluster.judge(&engine, &request);
        (verdict.is_allowed(), calls.len())
    };
    assert_eq!(judge(4, None), (true, 0));
    assert_eq!(judge(8, None), (true, 1));
    assert_eq!(judge(9, None), (false, 1));
    assert_eq!(judge(9, Some(9)), (true, 0));
}

#[test]
fn a_rule_whose_data_is_unknown_is_not_checked() {
    let guarded =
        "rules: [{field: spec.replicas, when: has(namespaceObject.metadata.labels.env), maximum: 1}]";
    let (cluster, large) = (Remote { is_down: true, ..Remote::default() }, replicas(9));
    let request = Request::write(large.root(), None, "shop");
    for spec in [CAPPED, guarded] {
        let (warned, _) = cluster.judge(&engine(spec, OnLookupError::Warn), &request);
        assert!(
            warned.is_allowed() && lines(&warned.warnings)[0].contains("Not checked: the API server is down")
        );
        let (denied, _) = cluster.judge(&engine(spec, OnLookupError::Deny), &request);
        assert_eq!(causes(&denied), ["spec.replicas NotChecked"]);
    }
    assert_eq!(judge_with(&policy(CAPPED), &request, &NoSource).warnings.len(), 1);
    assert!(judge_with(&policy(guarded), &request, &NoSource).warnings.is_empty());
}

#[test]
fn a_condition_whose_data_is_unknown_applies_the_policy() {
    let spec = "{params: {apiVersion: v1, kind: ConfigMap, name: limits}, match: {condition: params != null},
        rules: [{field: spec.replicas, maximum: 1}]}";
    let large = replicas(9);
    let request = Request::write(large.root(), None, "shop");
    assert!(judge(&policy(spec), &request).is_allowed());
    assert_eq!(causes(&judge_with(&policy(spec), &request, &NoSource)), ["spec.replicas Invalid"]);
}

#[test]
fn an_object_outside_namespaces_is_known_to_have_no_namespaced_params() {
    let spec = "{match: {kinds: [{apiVersion: v1, kind: Namespace}]}, params: {apiVersion: v1, kind: ConfigMap, name: limits},
        rules: [{field: metadata, expression: params != null}]}";
    let namespace = object(json!({"apiVersion": "v1", "kind": "Namespace"}));
    let verdict = judge_with(&policy(spec), &Request::write(namespace.root(), None, "web"), &NoSource);
    assert_eq!(causes(&verdict), ["metadata Invalid"]);
}

#[test]
fn only_what_is_read_is_watched() {
    let watched =
        |spec: &str| policy(spec).indexes().iter().map(|index| index.id.clone()).collect::<Vec<_>>();
    assert_eq!(watched(CAPPED), ["v1 ConfigMap */limits"]);
    assert_eq!(
        watched(&CAPPED.replace("params.data", "namespaceObject.metadata.labels")),
        ["v1 Namespace */*"]
    );
}

#[test]
fn a_computed_message_gives_way_to_the_written_one() {
    let long = format!("'{}'", "é".repeat(600));
    let cut = "é".repeat(512);
    for (expression, expected) in [
        (r"'at most\n 1, not ' + string(self)", "at most 1, not 9"),
        (&long, &cut),
        ("' '", "written"),
        ("self", "written"),
        ("object.nothing", "written"),
        ("params == null ? 'none' : 'some'", "written"),
    ] {
        let rule = json!({"field": "spec.replicas", "maximum": 1, "message": "written", "messageExpression": expression});
        let spec =
            json!({"params": {"apiVersion": "v1", "kind": "ConfigMap", "name": "limits"}, "rules": [rule]});
        let large = replicas(9);
        let verdict =
            judge_with(&policy(&spec.to_string()), &Request::write(large.root(), None, "shop"), &NoSource);
        assert_eq!(verdict.causes[0].violation.detail, expected, "{expression}");
    }
}

#[test]
fn a_computed_message_shows_no_password() {
    let telling = policy("rules: [{field: spec.password, pattern: '.{12}', messageExpression: self}]");
    let said = lines(&write(&telling, json!({"spec": {"password": "hunter2"}}), None).causes);
    assert_eq!(said, ["spec.password: Invalid value: must match '.{12}' [p/0]"]);
}

#[test]
fn data_that_cannot_be_had_is_refused() {
    let rows = [
        ("rules: [{field: a, expression: params == null}]", "spec.rules[0].expression Invalid"),
        (&CAPPED.replace("ConfigMap", "Secret"), "spec.params.kind Forbidden"),
        (&CAPPED.replace(", name: limits", ""), "spec.params.name Required"),
        (&CAPPED.replace("name: limits", "name: 'limits-*'"), "spec.params.name Invalid"),
        (&CAPPED.replace("name: limits", "name: limits, namespace: '*'"), "spec.params.namespace Invalid"),
        ("rules: [{field: a, expression: request.kind.name == ''}]", "spec.rules[0].expression Invalid"),
        ("rules: [{field: a, messageExpression: self}]", "spec.rules[0] Required"),
        (
            "{match: {kinds: [{apiVersion: v1, kind: Secret}]}, rules: [{field: type, required: true, messageExpression: self}]}",
            "spec.rules[0].messageExpression Forbidden",
        ),
    ];
    for (spec, expected) in rows {
        assert_eq!(faults_of(spec), [expected], "{spec}");
    }
}

#[test]
fn words_that_make_flux_delete_the_object_are_warned_of() {
    let warnings = policy("rules: [{field: spec, immutable: true, message: the spec is immutable}]")
        .warnings(&Default::default());
    assert_eq!(warnings.iter().map(brief).collect::<Vec<_>>(), ["spec.rules[0].message Invalid"]);
}

#[test]
fn a_prefix_picks_keys_and_an_answer_is_not_reused_for_another_value() {
    let prefixed = policy("rules: [{field: 'metadata.labels[example.com/*]', expression: \"self == 'ok'\"}]");
    let labels = json!({"example.com/a": "ok", "example.com/b": "no", "example.com/c": "ok", "example.community/d": "no"});
    let verdict = write(&prefixed, json!({"metadata": {"labels": labels}}), None);
    assert_eq!(causes(&verdict), ["metadata.labels[example.com/b] Invalid"]);
}

#[test]
fn an_old_fault_of_an_item_with_no_name_excuses_one() {
    let capped = policy("rules: [{field: 'spec.ports[name=*].port', maximum: 9999}]");
    let ports = |ports: &[u32]| json!({"spec": {"ports": ports.iter().map(|port| json!({"port": port})).collect::<Json>()}});
    assert!(write(&capped, ports(&[80, 30000]), Some(ports(&[30000]))).is_allowed());
    assert_eq!(
        causes(&write(&capped, ports(&[30000, 30000]), Some(ports(&[30000])))),
        ["spec.ports[1].port Invalid"]
    );
    assert_eq!(
        causes(&write(&capped, ports(&[30001]), Some(ports(&[30000])))),
        ["spec.ports[0].port Invalid"]
    );
}
