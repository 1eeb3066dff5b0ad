//! `check --kubernetes --cluster`: the stored objects, Namespaces, definitions and policies are those of a real cluster.

use serde_json::Value;

use crate::harness::{Cluster, ControlPlane, run, until};

const MANIFESTS: &str = "---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort, ports: [{port: 80}]}}
---
{apiVersion: v1, kind: Secret, metadata: {name: login}, immutable: true, stringData: {user: admin}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: migrate},
  spec: {template: {spec: {restartPolicy: Never, containers: [{name: migrate, image: 'migrate:1'}]}}}}
---
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {selector: {matchLabels: {app: db}},
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db}]}},
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 8Gi}}}}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: shell},
  spec: {tolerations: [{key: spot, operator: Exists}], containers: [{name: shell, image: 'shell:1', args: [wait]}]}}
";

/// Every cause and warning, as `field rule`.
fn findings(cluster: &Cluster, manifests: &str) -> Vec<String> {
    let arguments = ["check", "-", "--kubernetes", "--cluster", "-n", cluster.namespace(), "-o", "json"];
    let report: Value =
        serde_json::from_str(&run(&mut cluster.fieldgate(&arguments), manifests).stdout).unwrap();
    assert_eq!(report["errors"].as_array().unwrap().len(), 0, "{report}");
    let results = report["results"].as_array().unwrap().iter();
    let findings = results
        .flat_map(|result| ["causes", "warnings"].map(|list| result[list].as_array().unwrap()))
        .flatten();
    findings
        .map(|finding| {
            format!("{} {}", finding["field"].as_str().unwrap(), finding["rule"].as_str().unwrap())
        })
        .collect()
}

#[test]
fn a_change_to_a_live_object_is_denied_exactly_if_kubectl_cannot_apply_it() {
    let cluster = ControlPlane::shared().create_namespace("kubernetes-live");
    cluster.apply(MANIFESTS).ok();
    assert_eq!(findings(&cluster, MANIFESTS), [""; 0]);
    let changes = [
        ("shell:1", "shell", None),
        ("type: NodePort", "type: ClusterIP", None),
        ("1024Mi", "1Gi", None),
        ("type: NodePort", "clusterIP: None", Some("spec.clusterIP kubernetes/service-immutable")),
        ("user: admin", "user: root", Some("stringData[user] kubernetes/data-immutable")),
        ("migrate:1", "migrate:2", Some("spec.template.spec.containers[0].image kubernetes/job-immutable")),
        ("[wait]", "[sleep]", Some("spec.containers[0].args[0] kubernetes/pod-immutable")),
        (
            "8Gi",
            "9Gi",
            Some(
                "spec.volumeClaimTemplates[0].spec.resources.requests[storage] kubernetes/statefulset-immutable",
            ),
        ),
    ];
    for (before, after, expected) in changes {
        let changed =
            MANIFESTS.split("---").find(|manifest| manifest.contains(before)).unwrap().replace(before, after);
        assert_eq!(findings(&cluster, &changed), Vec::from_iter(expected), "{after}");
        let applied =
            cluster.kubectl_with(&["apply", "--dry-run=server", "-f", "-"], &format!("---\n{changed}"));
        assert_eq!(applied.code == Some(0), expected.is_none(), "{applied}");
    }
}

#[test]
fn the_labels_of_a_live_namespace_set_the_level_of_pod_security() {
    let cluster = ControlPlane::shared().create_namespace("kubernetes-baseline");
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {hostPID: true, containers: [{name: a, image: a}]}}";
    assert_eq!(findings(&cluster, pod), [""; 0]);
    cluster
        .kubectl(&["label", "namespace", cluster.namespace(), "pod-security.kubernetes.io/enforce=baseline"])
        .ok();
    assert_eq!(findings(&cluster, pod), ["spec.hostPID pod-security-baseline/host-namespaces"]);
}

#[test]
fn the_definitions_and_admission_policies_of_a_live_cluster_apply() {
    // An admission policy would reach the other scenarios of a shared one.
    let plane = ControlPlane::start();
    let cluster = plane.create_namespace("shop");
    cluster.install_crds(
        "---
        {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: queues.example.com},
          spec: {group: example.com, scope: Namespaced, names: {kind: Queue, plural: queues},
            versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object,
              properties: {spec: {type: object, properties: {shards: {type: integer, maximum: 8}}}}}}}]}}",
    );
    let policy = "---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: even},
  spec: {validations: [{expression: 'object.spec.shards % 2 == 0'}], matchConstraints: {resourceRules:
    [{apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [queues]}]}}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: even},
  spec: {policyName: even, validationActions: [Deny]}}";
    cluster.apply(policy).ok();

    let queue = |shards: u32| {
        format!(
            "---\n{{apiVersion: example.com/v1, kind: Queue, metadata: {{name: a}}, spec: {{shards: {shards}}}}}"
        )
    };
    let is_accepted = |shards| {
        cluster.kubectl_with(&["apply", "--dry-run=server", "-f", "-"], &queue(shards)).code == Some(0)
    };
    until("the policy is in force", || !is_accepted(3));
    for (shards, expected) in
        [(4, None), (3, Some("spec.shards vap/even")), (10, Some("spec.shards kubernetes/crd-schema"))]
    {
        assert_eq!(findings(&cluster, &queue(shards)), Vec::from_iter(expected), "{shards}");
        assert_eq!(is_accepted(shards), expected.is_none(), "{shards}");
    }
}
