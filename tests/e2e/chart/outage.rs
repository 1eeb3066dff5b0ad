//! What still works, and what is still refused, while no replica runs.

use super::*;

const CACHES: &str = "/apis/hazelcast.com/v1alpha1/namespaces/default/hazelcasts";
const CONFIG_MAPS: &str = "/api/v1/namespaces/default/configmaps";

/// It brings DELETE, and a kind with no `generation`, under the policies entry.
const SHIPPED: &str = r#"--set-json=policies.shipped.locks={
    "match": {"kinds": [{"apiVersion": "v1", "kind": "ConfigMap"}], "operations": ["CREATE", "UPDATE", "DELETE"]},
    "rules": [{"name": "unlocked", "field": "data[locked]", "forbidden": true}]}"#;

#[test]
fn deletion_finishes_and_the_cluster_can_be_repaired_but_nothing_else_gets_by() {
    let plane = new_cluster();
    let mut workload = plane.install_chart(NAMESPACE, &[SHIPPED]);
    workload.scale(1);
    let api = plane.api();
    let locked = json!({"metadata": {"name": "locked"}, "data": {"locked": "yes"}});
    eventually("the shipped policy is in force", || {
        let response = api.post(&format!("{CONFIG_MAPS}?dryRun=All"), &locked);
        if response.message().contains("[locks/unlocked]") { Ok(()) } else { Err(response) }
    });

    let finalizers = |names: &[&str]| json!({"metadata": {"finalizers": names}});
    let both = ["example.com/a", "example.com/b"];
    for (collection, mut object) in [(CACHES, yaml(VALID)), (CONFIG_MAPS, json!({}))] {
        for name in ["live", "terminating"] {
            object["metadata"] = json!({"name": name, "finalizers": both});
            api.post(collection, &object).ok();
        }
        api.delete(&format!("{collection}/terminating")).ok();
    }
    let bind = [
        "create",
        "clusterrolebinding",
        "writers",
        "--clusterrole=cluster-admin",
        "--group=system:authenticated",
    ];
    plane.kubectl(&bind).ok();
    workload.scale(0);

    let (live, terminating) = (format!("{CACHES}/live"), format!("{CACHES}/terminating"));
    let edit = json!({"spec": {"clusterSize": 4}});
    assert_call_failed(plane.create(VALID));
    assert_call_failed(api.merge_patch(&live, &edit));
    assert_call_failed(api.merge_patch(&live, &finalizers(&[])));
    assert_call_failed(api.merge_patch(&format!("{live}/scale"), &json!({"spec": {"replicas": 4}})));
    assert_call_failed(api.merge_patch(&format!("{terminating}/scale"), &json!({"spec": {"replicas": 4}})));
    assert_call_failed(api.merge_patch(&terminating, &edit));
    let smuggled = json!({"metadata": {"finalizers": [both[0]]}, "spec": edit["spec"]});
    assert_call_failed(api.merge_patch(&terminating, &smuggled));
    api.merge_patch(&terminating, &finalizers(&both[..1])).ok();
    api.merge_patch(&terminating, &finalizers(&[])).ok();
    assert_eq!(api.get(&terminating).status, 404);
    api.delete(&live).ok();

    let terminating = format!("{CONFIG_MAPS}/terminating");
    assert_call_failed(api.delete(&format!("{CONFIG_MAPS}/live")));
    let smuggled = json!({"metadata": {"finalizers": [both[0]]}, "data": {"locked": "yes"}});
    assert_call_failed(api.merge_patch(&terminating, &smuggled));
    api.merge_patch(&terminating, &finalizers(&both[..1])).ok();
    api.merge_patch(&terminating, &finalizers(&[])).ok();
    assert_eq!(api.get(&terminating).status, 404);

    for namespace in ["kube-system", NAMESPACE] {
        plane.within(namespace).create(INVALID).ok();
        api.post(&format!("/api/v1/namespaces/{namespace}/configmaps"), &locked).ok();
    }
    let create_as =
        |name: &str, user: &[&str]| plane.kubectl(&[&["create", "configmap", name], user].concat());
    create_as("by-a-node", &["--as=system:node:one", "--as-group=system:nodes"]).ok();
    create_as("by-the-server", &["--as=system:serviceaccount:fieldgate-system:fieldgate"]).ok();
    let refusal = create_as("by-another", &["--as=system:serviceaccount:fieldgate-system:other"]).failed();
    assert!(refusal.contains("failed calling webhook \"policies.fieldgate.dev\""), "{refusal}");
    plane.create(super::lifecycle::POLICY).ok();

    // The documented way out, and the way back.
    plane.kubectl(&["delete", "validatingwebhookconfiguration", "fieldgate"]).ok();
    plane.sync_registrations();
    plane.create(VALID).ok();
    workload.cluster.helm(&["upgrade", "fieldgate", CHART, "--reuse-values"]).ok();
    workload.scale(1);
    assert_judged(&plane);
    assert!(plane.webhooks("fieldgate")[1]["rules"].is_array());
}

#[test]
fn helm_leaves_the_entries_that_the_server_adds() {
    let policy = r#"--set-json=policies.shipped.advice={
        "match": {"kinds": [{"apiVersion": "v1", "kind": "ConfigMap"}]},
        "action": "Warn",
        "rules": [{"field": "data[owner]", "required": true}]}"#;
    let exempt = "--set=webhook.exemptUsers={robot},webhook.exemptGroups={robots}";
    let (mut workload, cluster) = confined_release("chart-copies", &[policy, exempt]);
    workload.scale(1);
    let entries = || cluster.webhooks("chart-copies");
    // There is no wait, as a replica registers its policies before it turns ready.
    assert_eq!(entries()[3]["name"], "ignore-1.policies.fieldgate.dev");
    let warnings = |user: &[&str]| {
        let create = ["create", "configmap", "a", "--dry-run=server", "--as-group=system:masters"];
        cluster.kubectl(&[&create, user].concat()).warnings().len()
    };
    assert_eq!(warnings(&["--as=person"]), 1);
    assert_eq!([warnings(&["--as=robot"]), warnings(&["--as=person", "--as-group=robots"])], [0, 0]);

    let release = workload.cluster.clone();
    let upgrade = |change| release.helm(&["upgrade", "fieldgate", CHART, "--reuse-values", change]).ok();
    upgrade("--set=webhook.timeoutSeconds=9");
    until("the copy follows", || entries()[3]["timeoutSeconds"] == 9);

    // No replica is there to put it back.
    workload.scale(0);
    let copy = entries().remove(3);
    release.helm(&["rollback", "fieldgate"]).ok();
    upgrade("--server-side=false");
    assert_eq!(entries()[3], copy);
    cluster.create("{apiVersion: v1, kind: ConfigMap, metadata: {name: unchecked}}").ok();
}
