//! DELETE, `/scale`, audits and failed lookups.

use super::*;
use crate::engine::{Answer, Fact, Query, Subresource, Unknown, User};

fn delete(policy: &Policy, stored: &str, user: &str) -> Verdict {
    let stored = object(yaml(stored));
    let request = Request::write(stored.root(), Some(stored.root()), "shop");
    judge(policy, &Request { operation: Operation::Delete, user: User { name: user, info: None }, ..request })
}

struct Unreachable;

impl Store for Unreachable {
    fn answer(&self, _: &Query) -> Option<Answer> {
        Some(Fact::Unknown(Unknown::Failed("timed out".into())))
    }
}

#[test]
fn a_delete_is_judged_only_by_a_policy_that_lists_it() {
    let rules = "rules: [{field: spec.protected, forbidden: true}]";
    assert!(delete(&policy(rules), "spec: {protected: true}", "").is_allowed());
    let on_delete = policy(&format!("{{match: {{operations: [DELETE]}}, {rules}}}"));
    assert_eq!(causes(&delete(&on_delete, "spec: {protected: true}", "")), ["spec.protected Forbidden"]);
    assert!(delete(&on_delete, "spec: {}", "").is_allowed());
    assert!(write(&on_delete, yaml("spec: {protected: true}"), None).is_allowed());
}

#[test]
fn a_delete_has_no_new_object_and_no_update_checks() {
    let policy = policy(
        "{match: {operations: [DELETE], condition: \"request.userInfo.username != 'admin'\"}, rules: [
            {field: spec.size, immutable: true, mayOnly: Increase},
            {field: spec.size, expression: \"object == null && self == oldSelf && request.operation == 'DELETE'\"},
            {field: spec.backup, when: 'oldObject.spec.isLive', required: true}]}",
    );
    assert!(delete(&policy, "spec: {size: big, isLive: false}", "").is_allowed());
    assert_eq!(causes(&delete(&policy, "spec: {isLive: true}", "")), ["spec.backup Required"]);
    assert!(delete(&policy, "spec: {isLive: true}", "admin").is_allowed());
}

#[test]
fn a_delete_is_selected_by_the_stored_labels() {
    let policy = policy(
        "{match: {operations: [DELETE], objectSelector: {matchLabels: {tier: prod}}},
            rules: [{field: 'metadata.annotations[approved]', required: true}]}",
    );
    assert!(!delete(&policy, "metadata: {labels: {tier: prod}}", "").is_allowed());
    assert!(delete(&policy, "metadata: {labels: {tier: dev}}", "").is_allowed());
}

#[test]
fn scale_is_judged_whenever_the_count_could_matter() {
    let rows = [
        ("rules: [{field: spec.replicas, maximum: 3}]", true),
        ("rules: [{field: spec, rules: [{field: '[replicas]', maximum: 3}]}]", true),
        ("rules: [{field: 'spec[*]', notPattern: a}]", true),
        ("rules: [{field: spec, immutable: true}]", true),
        ("rules: [{field: spec, expression: 'self.replicas < 3'}]", true),
        ("rules: [{field: spec.paused, when: 'object.spec.replicas > 1', required: true}]", true),
        ("rules: [{field: spec.a, expression: 'object[self] == 1'}]", true),
        ("rules: [{field: spec.a, in: spec.replicas}]", true),
        ("{match: {condition: 'oldObject.spec.replicas > 1'}, rules: [{field: a, required: true}]}", true),
        ("rules: [{field: spec, expression: 'self.paused'}]", false),
        ("rules: [{field: spec, rules: [{field: paused, immutable: true}]}]", false),
        ("{match: {operations: [CREATE]}, rules: [{field: spec.replicas, maximum: 3}]}", false),
    ];
    for (spec, expected) in rows {
        assert_eq!(!policy(spec).scale_routes().is_empty(), expected, "{spec}");
    }
}

#[test]
fn scale_cannot_get_around_a_rule() {
    let policy =
        policy("rules: [{field: spec.replicas, minimum: 1, maximum: 3}, {field: spec.a, required: true}]");
    let mut inventory = Inventory::new(true);
    inventory.insert("shop", object(yaml("spec: {replicas: 2}")));
    let scale_to = |spec: &str| {
        let scale = object(json!({"apiVersion": "autoscaling/v1", "kind": "Scale", "spec": yaml(spec)}));
        let subresource =
            Some(Subresource { group: "apps", version: "v1", plural: "deployments", name: "scale" });
        let request = Request { subresource, ..Request::write(scale.root(), Some(scale.root()), "shop") };
        causes(&judge_with(&policy, &request, &inventory))
    };
    assert_eq!(scale_to("replicas: 3"), [""; 0]);
    assert_eq!(scale_to("replicas: 4"), ["spec.replicas Invalid"]);
    assert_eq!(scale_to("{}"), ["spec.replicas Invalid"]);
}

#[test]
fn an_audit_skips_the_rules_that_read_the_user() {
    let policy = policy(
        "rules: [{field: spec, when: \"request.userInfo.username != 'dba'\", rules: [{field: a, forbidden: true}]},
            {field: spec.a, expression: 'self == request.userInfo.username'},
            {field: spec.a, expression: 'self == request.name'}]",
    );
    let stored = object(yaml("spec: {a: dba}"));
    let failing = |is_audit| {
        let verdict = judge(&policy, &Request { is_audit, ..Request::write(stored.root(), None, "shop") });
        verdict.causes.into_iter().map(|cause| cause.rule.id).collect::<Vec<_>>()
    };
    assert_eq!(failing(false), ["p/0.0", "p/1", "p/2"]);
    assert_eq!(failing(true), ["p/2"]);
}

#[test]
fn a_failed_lookup_denies_only_where_it_decides_which_rules_apply() {
    let web = object(yaml("spec: {a: b}"));
    let request = Request::write(web.root(), None, "shop");
    let rules = "rules: [{field: spec.a, reference: {apiVersion: v1, kind: Secret}, unique: Cluster}]";
    let unchecked = judge_with(&policy(rules), &request, &Unreachable);
    assert!(unchecked.is_allowed());
    assert_eq!(lines(&unchecked.warnings), ["spec.a: Not checked: timed out [p/0]"; 2]);

    let selecting =
        policy(&format!("{{match: {{namespaceSelector: {{matchLabels: {{env: prod}}}}}}, {rules}}}"));
    assert_eq!(
        lines(&judge_with(&selecting, &request, &Unreachable).causes),
        ["metadata.namespace: Not checked: timed out; please retry [fieldgate/lookup-failed]"]
    );
}

#[test]
fn a_namespace_that_its_name_rules_out_is_not_looked_up() {
    let policy = policy(
        "{match: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: shop, env: prod}}},
            rules: [{field: spec, required: true}]}",
    );
    let object = object(json!({}));
    let create = |namespace| {
        causes(&judge_with(&policy, &Request::write(object.root(), None, namespace), &Unreachable))
    };
    assert_eq!(create("shop"), ["metadata.namespace NotChecked"]);
    assert_eq!(create("blog"), [""; 0]);
}

#[test]
fn a_namespace_is_in_no_namespace_whatever_the_review_says() {
    let policy = policy(
        "{match: {kinds: [{apiVersion: v1, kind: Namespace}], namespaceSelector: {matchLabels: {env: prod}}},
            rules: [{field: 'metadata.labels[id]', unique: Cluster}]}",
    );
    let namespace = |name: &str| {
        object(
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": {"id": "1"}}}),
        )
    };
    let mut inventory = Inventory::new(true);
    inventory.insert("", namespace("a"));
    let create =
        |name| causes(&judge_with(&policy, &Request::write(namespace(name).root(), None, name), &inventory));
    assert_eq!(create("a"), [""; 0]);
    assert_eq!(create("b"), ["metadata.labels[id] Duplicate"]);
}
