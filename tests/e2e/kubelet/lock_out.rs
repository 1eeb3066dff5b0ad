//! No policy keeps a node from joining, or a replica from starting.

use serde_json::{Value, json};

use super::{assert_call_failed, policy};
use crate::harness::*;

const BINDINGS: &str = "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings";
const PRIORITY_CLASSES: &str = "/apis/scheduling.k8s.io/v1/priorityclasses";

/// No stored object meets it, and as it reads the request, none is excused.
const DENY_ALL: &str = "rules: [{name: never, field: metadata, expression: 'request.operation == \"\"'}]";

/// Policies that deny every create and update of these kinds.
fn deny_all(kinds: &[(&str, &str)]) -> String {
    let of_kind =
        |(api_version, kind): &(&str, &str)| policy(&kind.to_lowercase(), api_version, kind, DENY_ALL);
    kinds.iter().map(of_kind).collect::<Vec<_>>().join("\n---\n")
}

fn taints(node: &Value) -> Vec<&str> {
    node["spec"]["taints"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|taint| taint["key"].as_str())
        .collect()
}

#[test]
fn a_cluster_whose_nodes_are_all_cordoned_gets_its_replicas_back() {
    let release = Release::take();
    let names = release.kubectl(&["get", "nodes", "--output=name"]).ok();
    let nodes: Vec<&str> = names.lines().collect();
    release.kubectl(&[&["cordon"], &*nodes].concat()).ok();
    until("the controller has tainted the nodes", || {
        nodes.iter().all(|node| taints(&release.get(node)).contains(&"node.kubernetes.io/unschedulable"))
    });
    release.enforce(&deny_all(&[("v1", "Node")]));
    release.system.kubectl(&["delete", "pods", "--selector=pod-template-hash"]).ok();
    assert!(release.pods().iter().all(|pod| pod["spec"]["nodeName"].is_null()));

    let smuggled = json!({"metadata": {"labels": {"a": "b"}}, "spec": {"unschedulable": null}});
    assert_call_failed(
        release.api().merge_patch(&nodes[0].replacen("node/", "/api/v1/nodes/", 1), &smuggled),
    );
    release.kubectl(&[&["uncordon"], &*nodes].concat()).ok();
    release.wait_until_serving();
    assert!(release.kubectl(&["label", nodes[0], "a=b"]).denied().contains("[node/never]"));
}

#[test]
fn a_node_joins_while_the_server_is_down() {
    let release = Release::take();
    let bind = ["create", "clusterrolebinding", "joiners", "--clusterrole=system:node-bootstrapper"];
    release.kubectl(&[&bind[..], &["--group=system:bootstrappers"]].concat()).ok();
    release.enforce(&deny_all(&[
        ("v1", "Node"),
        ("v1", "ConfigMap"),
        ("certificates.k8s.io/v1", "CertificateSigningRequest"),
    ]));
    release.stop();

    let publish = ["create", "configmap", "signed", "--namespace=kube-public", "--dry-run=server"];
    assert!(release.kubectl(&publish).failed().contains("failed calling webhook"));
    let as_signer = ["--as=system:serviceaccount:kube-system:bootstrap-signer", "--as-group=system:masters"];
    release.kubectl(&[&publish[..], &as_signer].concat()).ok();

    let mut subject = rcgen::CertificateParams::default();
    subject.distinguished_name.push(rcgen::DnType::CommonName, "system:node:joiner");
    subject.distinguished_name.push(rcgen::DnType::OrganizationName, "system:nodes");
    let request = subject.serialize_request(&rcgen::KeyPair::generate().unwrap()).unwrap().pem().unwrap();
    let signing_request = json!({
        "apiVersion": "certificates.k8s.io/v1",
        "kind": "CertificateSigningRequest",
        "metadata": {"name": "joiner"},
        "spec": {
            "request": k8s_openapi::ByteString(request.into()),
            "signerName": "kubernetes.io/kube-apiserver-client-kubelet",
            "usages": ["digital signature", "client auth"],
        },
    });
    assert_call_failed(release.create(&signing_request.to_string()));
    let as_bootstrapper = ["--as=system:bootstrap:abcdef", "--as-group=system:bootstrappers"];
    let as_kubelet = ["--as=system:node:joiner", "--as-group=system:nodes"];
    let create = |object: &Value, user: &[&str]| {
        release.kubectl_with(&[&["create", "--filename=-"], user].concat(), &object.to_string()).ok()
    };
    create(&signing_request, &as_bootstrapper);
    release.kubectl(&["certificate", "approve", "joiner"]).ok();

    // The test speaks for the new kubelet. The taint is the API server's, and a real controller has to lift it.
    let readiness = |status| json!({"conditions": [{"type": "Ready", "status": status}]});
    let node = json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "joiner"}, "status": readiness("False")});
    create(&node, &as_kubelet);
    assert!(taints(&release.get("node/joiner")).contains(&"node.kubernetes.io/not-ready"));
    release.api().merge_patch("/api/v1/nodes/joiner/status", &json!({"status": readiness("True")})).ok();
    until("the node takes Pods", || taints(&release.get("node/joiner")).is_empty());
    release.kubectl(&["delete", "node/joiner"]).ok();
}

#[test]
fn an_upgrade_restores_what_the_replicas_need_while_they_are_down() {
    let release = Release::take();
    let rbac = "rbac.authorization.k8s.io/v1";
    release.enforce(&deny_all(&[
        (rbac, "ClusterRole"),
        (rbac, "ClusterRoleBinding"),
        (rbac, "Role"),
        (rbac, "RoleBinding"),
        ("apiextensions.k8s.io/v1", "CustomResourceDefinition"),
        ("networking.k8s.io/v1", "IPAddress"),
        ("scheduling.k8s.io/v1", "PriorityClass"),
        ("v1", "Namespace"),
    ]));
    release.stop();

    let intruder = json!({"subjects": [{"kind": "User", "name": "intruder"}]});
    assert_call_failed(release.api().merge_patch(&format!("{BINDINGS}/fieldgate"), &intruder));
    let any_secret =
        "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: fieldgate-secret-lookups},
        rules: [{apiGroups: [''], resources: [secrets], verbs: ['*']}]}";
    assert_call_failed(release.create(any_secret));

    let lost = [
        "clusterrolebinding/fieldgate",
        "clusterrole/fieldgate",
        "service/fieldgate",
        "serviceaccount/fieldgate",
    ];
    release.system.kubectl(&[&["delete"], &lost[..]].concat()).ok();
    // Scaling to nothing took the replica count from Helm.
    let secrets = "--set=lookups.secrets.allNamespaces=false,lookups.secrets.namespaces={default}";
    let upgrade =
        ["upgrade", "fieldgate", "charts/fieldgate", "--reuse-values", "--force-conflicts", secrets];
    release.system.helm(&[&upgrade[..], &["--set=priorityClassName=admission"]].concat()).ok();
    release.sync_registrations();
    let class = |name| json!({"metadata": {"name": name}, "value": 1000});
    assert_call_failed(release.api().post(PRIORITY_CLASSES, &class("other")));
    release.api().post(PRIORITY_CLASSES, &class("admission")).ok();
    release.wait_until_serving();
    let denial = release.api().merge_patch(&format!("{BINDINGS}/fieldgate"), &intruder);
    assert!(denial.message().contains("[clusterrolebinding/never]"), "{denial}");
}
