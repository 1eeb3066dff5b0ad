//! While no replica runs, only a write that some policy could deny fails.

use serde_json::{Value, json};

use super::{assert_call_failed, policy};
use crate::harness::*;

const OWNER: &str = "rules: [{name: owner, field: 'metadata.labels[owner]', required: true}]";

fn unowned(kind: &str, labels: Value) -> String {
    json!({"apiVersion": "v1", "kind": kind, "metadata": {"generateName": "unowned-", "labels": labels}})
        .to_string()
}

#[test]
fn a_write_that_no_policy_could_deny_succeeds() {
    let release = Release::take();
    let [production, staging] = ["production", "staging"].map(|name| {
        let namespace = json!({"metadata": {"name": name, "labels": {"stage": name}}});
        release.api().post("/api/v1/namespaces", &namespace).ok();
        release.within(name)
    });
    release.upgrade(&["--set=actions={lowered/*=audit}"]).ok();
    let on = |name, kind, more: &str| policy(name, "v1", kind, &format!("{more}\n{OWNER}"));
    let policies = [
        on("production", "Secret", "match: {namespaceSelector: {matchLabels: {stage: production}}}"),
        on("advice", "Secret", "action: Warn"),
        on("labelled", "ConfigMap", "match: {objectSelector: {matchLabels: {tier: web}}}"),
        on("audited", "ServiceAccount", "action: Audit"),
        on("lowered", "LimitRange", ""),
        on("lenient", "ResourceQuota", "failurePolicy: Ignore"),
    ];
    release.enforce(&policies.join("\n---\n"));

    let (secret, quota) = (unowned("Secret", json!({})), unowned("ResourceQuota", json!({})));
    let web = unowned("ConfigMap", json!({"tier": "web"}));
    for (cluster, manifest) in [(&production, &secret), (&staging, &web), (&staging, &quota)] {
        assert_eq!(cluster.create(manifest).causes(), ["metadata.labels[owner] FieldValueRequired"]);
    }
    let advised = staging.create(&secret);
    assert!(advised.status == 201 && advised.warnings[0].contains("[advice/owner]"), "{advised:?}");

    release.stop();
    assert_call_failed(production.create(&secret));
    assert_call_failed(staging.create(&web));
    staging.create(&secret).ok();
    for kind in ["ConfigMap", "ServiceAccount", "LimitRange", "ResourceQuota"] {
        production.create(&unowned(kind, json!({}))).ok();
    }

    // Only a replica can take a policy out of the registration.
    release.kubectl(&["delete", "fieldpolicy/production"]).ok();
    assert_call_failed(production.create(&secret));
    release.start();
    eventually("the policy is out of force", || production.create(&secret).result());
}

#[test]
fn no_edit_rides_along_with_the_removal_of_a_finalizer() {
    let release = Release::take();
    let cluster = release.create_namespace("finalizers");
    // A Pod has a grace period only on a node, and the kubelet would end it as soon as the container had stopped.
    let node = release.pods()[0]["spec"]["nodeName"].take();
    let container =
        json!({"name": "main", "image": release.image(), "args": ["serve", "--shutdown-delay=120"]});
    let pod = json!({"containers": [container], "terminationGracePeriodSeconds": 120, "nodeName": node});
    let both = ["example.com/a", "example.com/b"];
    let objects = [
        json!({"apiVersion": "policy/v1", "kind": "PodDisruptionBudget"}),
        json!({"apiVersion": "v1", "kind": "ConfigMap"}),
        json!({"apiVersion": "v1", "kind": "Pod", "spec": pod}),
    ];
    let immutable = "rules: [{name: tier, field: 'metadata.labels[tier]', immutable: true}]";
    let paths = objects.map(|mut object| {
        let [api_version, kind] = ["apiVersion", "kind"].map(|key| object[key].as_str().unwrap().to_owned());
        release.enforce(&policy(&kind.to_lowercase(), &api_version, &kind, immutable));
        object["metadata"] = json!({"name": "held", "labels": {"tier": "web"}, "finalizers": both});
        eventually("the namespace takes it", || cluster.create(&object.to_string()).result());
        format!("{}/held", cluster.api().collection(&object, "finalizers"))
    });

    let keep = |finalizers: &[&str]| json!({"metadata": {"finalizers": finalizers}});
    let relabel =
        |finalizers: &[&str]| json!({"metadata": {"finalizers": finalizers, "labels": {"tier": "db"}}});
    let api = cluster.api();
    until("the Pod runs", || cluster.kubectl(&["logs", "held"]).stdout.contains("listening"));
    for path in &paths {
        api.delete(path).ok();
        assert_eq!(
            api.merge_patch(path, &relabel(&both[..1])).causes(),
            ["metadata.labels[tier] FieldValueForbidden"]
        );
    }
    // A Pod outlives its last finalizer for the rest of its grace period.
    assert_eq!(
        api.merge_patch(&paths[2], &relabel(&[])).causes(),
        ["metadata.labels[tier] FieldValueForbidden"]
    );

    release.stop();
    for path in &paths {
        assert_call_failed(api.merge_patch(path, &relabel(&both[..1])));
        api.merge_patch(path, &keep(&both[..1])).ok();
        api.merge_patch(path, &keep(&[])).ok();
    }
    assert_eq!([api.get(&paths[0]).status, api.get(&paths[1]).status], [404; 2]);
    api.delete(&format!("{}?gracePeriodSeconds=0", paths[2])).ok();
}
