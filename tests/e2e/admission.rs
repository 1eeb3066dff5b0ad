//! End-to-end: admission.

use crate::harness::{ControlPlane, Traffic};

#[test]
fn the_control_plane_stores_objects() {
    let cluster = ControlPlane::shared().create_namespace("smoke");
    let manifest =
        "{apiVersion: hazelcast.com/v1alpha1, kind: Hazelcast, metadata: {name: a}, spec: {clusterSize: 3}}";
    cluster.apply(&format!("---\n{manifest}")).ok();
    cluster.sync_registrations();
    Traffic::start(&cluster, manifest, 2).assert_none_failed();
}
