//! The chart and `deploy/`, installed as they are, with replicas that run on their arguments and token.

mod certificates;
mod isolation;
mod lifecycle;
mod manifests;
mod manual;
mod outage;
mod upgrade;
mod values;

use serde_json::{Value, json};

use crate::harness::*;

const CHART: &str = "charts/fieldgate";
const NAMESPACE: &str = "fieldgate-system";

const VALID: &str = "
apiVersion: hazelcast.com/v1alpha1
kind: Hazelcast
metadata: {name: cache}
spec: {clusterSize: 3}";

const INVALID: &str = "
apiVersion: hazelcast.com/v1alpha1
kind: Hazelcast
metadata: {name: oversized}
spec: {clusterSize: 301}";

/// An empty cluster that serves the operators' kinds.
fn new_cluster() -> ControlPlane {
    let plane = ControlPlane::start();
    plane.install_crds(OPERATOR_CRDS);
    plane
}

/// A release on the shared cluster. It is named `name`, and judges only the namespace of that name, which is returned.
#[track_caller]
fn confined_release(name: &str, args: &[&str]) -> (Workload, Cluster) {
    let values = json!({
        "fullnameOverride": name,
        "crds": {"install": false},
        "policies": {"fromCluster": false},
        "packs": {"mesos": {"enabled": false}},
        "webhook": {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": name}}},
    });
    let (plane, values) = (ControlPlane::shared(), format!("--set-json={values}"));
    let workload = plane.install_chart(&format!("{name}-system"), &[&[&*values], args].concat());
    (workload, plane.create_namespace(name))
}

/// Asserts that the API server reaches the webhook, and that it denies.
#[track_caller]
fn assert_judged(cluster: &Cluster) {
    assert_eq!(cluster.create(INVALID).causes(), ["spec.clusterSize FieldValueInvalid"]);
}

#[track_caller]
fn assert_call_failed(response: Response) {
    assert!(response.status == 500 && response.message().contains("failed calling webhook"), "{response}");
}

/// What a first user does after an install: a denial through kubectl, and `kubectl scale` both ways.
#[track_caller]
fn assert_works_through_kubectl(cluster: &Cluster) {
    let denial = cluster.apply(INVALID).denied();
    assert!(denial.contains("spec.clusterSize: Invalid value: 301"), "{denial}");
    cluster.create(VALID).ok();
    let warnings = cluster.kubectl(&["scale", "hazelcast/cache", "--replicas=5"]).warnings();
    assert!(warnings.iter().all(|warning| warning.contains("set --hazelcast-operator")), "{warnings:?}");
    let denial = cluster.kubectl(&["scale", "hazelcast/cache", "--replicas=301"]).denied();
    assert!(denial.contains("hazelcast/cluster-size-limit"), "{denial}");
}

/// `helm template`, with more arguments.
#[track_caller]
fn render(args: &[&str]) -> Outcome {
    ControlPlane::shared().within(NAMESPACE).helm(&[&["template", "fieldgate", CHART], args].concat())
}
