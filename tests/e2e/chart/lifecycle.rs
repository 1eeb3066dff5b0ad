//! Install, upgrade, rollback and uninstall.

use super::*;

const FRAMEWORK_CRD: &str =
    "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/mesosframeworks.mesos.fieldgate.dev";

pub const POLICY: &str = "
apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata: {name: owners}
spec:
  match: {kinds: [{apiVersion: v1, kind: ConfigMap}]}
  rules: [{field: 'data[owner]', required: true}]";

#[test]
fn a_release_with_no_values_works_from_install_to_uninstall() {
    let mut plane = new_cluster();
    plane.start_controllers();
    let mut workload = plane.install_chart(NAMESPACE, &[]);
    workload.scale(2);
    assert_works_through_kubectl(&plane);
    assert_least_privilege(&plane);
    assert_reads_aggregate(&plane);

    // With a policy, the server owns fields of both sorts: each caBundle, and the rules of one entry.
    plane.create(POLICY).ok();
    until("the policy is registered", || plane.webhooks("fieldgate")[1]["rules"].is_array());
    let servers_fields = || {
        let entries = plane.webhooks("fieldgate");
        let bundles: Vec<&Value> = entries.iter().map(|entry| &entry["clientConfig"]["caBundle"]).collect();
        let secret = plane.api().get("/api/v1/namespaces/fieldgate-system/secrets/fieldgate-certificates");
        json!([bundles, entries[1]["rules"], secret.ok()["data"]["ca.crt"]])
    };
    let before = servers_fields();

    let release = workload.cluster.clone();
    let traffic = Traffic::start(&plane, VALID, 2);
    let changes = "--set=webhook.timeoutSeconds=9,packs.mesos.enabled=false,actions={hazelcast/*=warn}";
    release.helm(&["upgrade", "fieldgate", CHART, changes]).ok();
    workload.roll();
    assert_eq!(plane.webhooks("fieldgate")[0]["timeoutSeconds"], 9);
    let lowered = plane.create(&INVALID.replace("oversized", "tolerated"));
    assert!(lowered.status == 201 && lowered.warnings[0].contains("cluster-size-limit"), "{lowered:?}");
    plane.api().get(FRAMEWORK_CRD).ok();

    release.helm(&["rollback", "fieldgate"]).ok();
    workload.roll();
    assert_judged(&plane);
    release.helm(&["upgrade", "fieldgate", CHART, "--server-side=false", "--set=commonLabels.a=b"]).ok();
    traffic.assert_none_failed();
    assert_eq!(servers_fields(), before);

    release.helm(&["uninstall", "fieldgate"]).ok();
    workload.scale(0);
    plane.create(INVALID).ok();
    plane.create("{apiVersion: v1, kind: ConfigMap, metadata: {name: ownerless}}").ok();
    plane.api().get("/apis/fieldgate.dev/v1alpha1/fieldpolicies/owners").ok();

    // The CRDs that were kept are taken over again.
    plane.install_chart(NAMESPACE, &[]);
}

#[track_caller]
fn assert_least_privilege(plane: &ControlPlane) {
    for namespace in [NAMESPACE, "default"] {
        plane.within(namespace).create("{apiVersion: v1, kind: Secret, metadata: {name: other}}").ok();
    }
    let server = plane.as_service_account(NAMESPACE, "fieldgate");
    let (api, secrets) = (server.api(), format!("/api/v1/namespaces/{NAMESPACE}/secrets"));
    api.get(&format!("{secrets}/fieldgate-certificates")).ok();
    for refused in [
        api.get(&format!("{secrets}/other")),
        api.get("/api/v1/namespaces/default/secrets/other"),
        api.get(&secrets),
        api.post(&secrets, &json!({"metadata": {"name": "fieldgate-certificates"}})),
        api.merge_patch(&format!("{REGISTRATIONS}/other"), &json!({})),
        api.delete(&format!("{REGISTRATIONS}/fieldgate")),
        api.merge_patch("/apis/hazelcast.com/v1alpha1/namespaces/default/hazelcasts/cache", &json!({})),
        api.merge_patch("/apis/fieldgate.dev/v1alpha1/fieldpolicies/owners", &json!({})),
    ] {
        assert_eq!(refused.status, 403, "{refused}");
    }
}

#[track_caller]
fn assert_reads_aggregate(plane: &ControlPlane) {
    let server = plane.as_service_account(NAMESPACE, "fieldgate");
    let list = || server.api().get("/apis/networking.k8s.io/v1/ingresses");
    assert_eq!(list().status, 403);
    let role = json!({
        "metadata": {"name": "ingresses", "labels": {"fieldgate.dev/aggregate-to-fieldgate": "true"}},
        "rules": [{"apiGroups": ["networking.k8s.io"], "resources": ["ingresses"], "verbs": ["list"]}],
    });
    plane.api().post("/apis/rbac.authorization.k8s.io/v1/clusterroles", &role).ok();
    eventually("the labelled role is granted", || list().result());
}

#[test]
fn secrets_are_looked_up_only_where_the_values_allow() {
    let licensed = |name: &str| {
        let spec = json!({"licenseKeySecretName": "absent"});
        json!({"apiVersion": "hazelcast.com/v1alpha1", "kind": "Hazelcast", "metadata": {"name": name}, "spec": spec})
            .to_string()
    };
    let (mut workload, cluster) = confined_release("chart-secrets", &[]);
    let server = ControlPlane::shared().as_service_account("chart-secrets-system", "chart-secrets");
    let status_in = |namespace| server.api().get(&format!("/api/v1/namespaces/{namespace}/secrets/x")).status;
    workload.scale(1);
    let unchecked = cluster.create(&licensed("off"));
    assert!(unchecked.status == 201 && unchecked.warnings[0].contains("Not checked"), "{unchecked:?}");
    let notes = workload.cluster.helm(&["get", "notes", "fieldgate"]).ok();
    assert!(notes.contains("Secret lookups are off,") && notes.contains("hazelcast and policies"), "{notes}");

    for (value, elsewhere) in [("namespaces={chart-secrets}", 403), ("allNamespaces=true", 404)] {
        let value = format!("--set=lookups.secrets.{value}");
        workload.cluster.helm(&["upgrade", "fieldgate", CHART, "--reuse-values", &value]).ok();
        until("the roles are in force", || {
            [status_in("chart-secrets"), status_in("default")] == [404, elsewhere]
        });
        workload.scale(0);
        workload.scale(1);
        assert_eq!(
            cluster.create(&licensed("on")).causes(),
            ["spec.licenseKeySecretName FieldValueNotFound"]
        );
    }
}
