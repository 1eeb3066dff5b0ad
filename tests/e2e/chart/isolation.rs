//! Several packs and policies on one write, as a writer sees them through the chart's registration.

use serde_json::{Value, json};

use crate::harness::*;

#[test]
fn no_pack_or_policy_hides_or_changes_the_verdict_of_another() {
    let plane = ControlPlane::start();
    plane.install_crds(OPERATOR_CRDS);
    let reads = r#"--set-json=rbac.extraReads=[{"apiGroups": [""], "resources": ["serviceaccounts"]}]"#;
    let mut workload = plane.install_chart("fieldgate-system", &[reads]);
    workload.scale(1);
    let cluster = plane.create_namespace("shop");

    a_writer_sees_the_causes_of_a_pack_and_a_policy(&cluster);
    a_writer_sees_the_causes_of_policies_on_two_versions(&cluster);
    an_audit_policy_uses_up_no_lookups_of_another(&cluster);
}

/// Creates a policy on one kind, with the rest of its `spec` in YAML, and waits until it is sent writes.
#[track_caller]
fn enforce(cluster: &Cluster, name: &str, api_version: &str, kind: &str, spec: &str) {
    let mut spec = yaml(spec);
    spec["match"]["kinds"] = json!([{"apiVersion": api_version, "kind": kind}]);
    let policy = json!({"apiVersion": "fieldgate.dev/v1alpha1", "kind": "FieldPolicy", "metadata": {"name": name}, "spec": spec});
    cluster.create(&policy.to_string()).ok();
    cluster.kubectl(&["wait", "--for=condition=Ready", "fieldpolicies", name, "--timeout=2m"]).ok();
    cluster.sync_registrations();
}

/// Which entry answers first is a matter of chance, so the write is repeated.
fn denials(cluster: &Cluster, manifest: &str) -> Vec<Response> {
    (0..20).map(|_| cluster.create(manifest)).collect()
}

fn a_writer_sees_the_causes_of_a_pack_and_a_policy(cluster: &Cluster) {
    let rules = "rules: [{field: 'metadata.labels[owner]', required: true}]";
    enforce(cluster, "owner", "hazelcast.com/v1alpha1", "Hazelcast", rules);
    let manifest = "{apiVersion: hazelcast.com/v1alpha1, kind: Hazelcast, metadata: {name: cache}, spec: {clusterSize: 301}}";
    for response in denials(cluster, manifest) {
        let expected = ["spec.clusterSize FieldValueInvalid", "metadata.labels[owner] FieldValueRequired"];
        assert_eq!(response.causes(), expected);
    }
}

fn a_writer_sees_the_causes_of_policies_on_two_versions(cluster: &Cluster) {
    let kind = "HorizontalPodAutoscaler";
    enforce(cluster, "old", "autoscaling/v1", kind, "rules: [{field: spec.maxReplicas, maximum: 9}]");
    enforce(cluster, "new", "autoscaling/v2", kind, "rules: [{field: spec.behavior, required: true}]");
    let manifest = "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web},
        spec: {maxReplicas: 10, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}";
    for response in denials(cluster, manifest) {
        let shown = format!("{} {:?}", response.message(), response.warnings);
        assert!(response.status == 403 && shown.contains("[old/0]") && shown.contains("[new/0]"), "{shown}");
    }
}

fn an_audit_policy_uses_up_no_lookups_of_another(cluster: &Cluster) {
    let refers = |field: &str| {
        format!("rules: [{{field: '{field}', reference: {{apiVersion: v1, kind: ServiceAccount}}}}]")
    };
    enforce(cluster, "many", "v1", "ConfigMap", &format!("action: Audit\n{}", refers("data[*]")));
    enforce(cluster, "one", "v1", "ConfigMap", &refers("metadata.labels[account]"));
    let data: Value = (0..300).map(|n| (format!("key-{n}"), format!("account-{n}"))).collect();
    let metadata = json!({"name": "settings", "labels": {"account": "missing"}});
    let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data});
    assert_eq!(cluster.create(&object.to_string()).causes(), ["metadata.labels[account] FieldValueNotFound"]);
}
