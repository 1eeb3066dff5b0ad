//! What the API server refuses only at times, so that it warns and never denies.

use super::examples::{CLAIM, POD};
use crate::engine::{Class, rules};

rules! {
    WAY_OF_APPLYING = "kubernetes/way-of-applying" {
        class: Class::Advice,
        summary: "the verdict is the same for client-side and server-side apply",
        why: "Server-side apply, which Flux uses, refuses a repeated variable or port and keeps a field that is null. \
              Client-side apply drops such a field, and copies the manifest into an annotation of at most 256 KiB.",
        base: Some(POD),
        failing: "spec: {containers: [{name: web, image: web, env: [{name: MODE, value: a}, {name: MODE, value: b}]}]}",
        passing: "spec: {containers: [{name: web, image: web, env: [{name: MODE, value: b}]}]}",
    }
    CLUSTER_STATE = "kubernetes/cluster-state" {
        class: Class::Advice,
        summary: "the verdict does not depend on what the cluster has filled in, or on its feature gates",
        why: "A field that the old manifest left out may hold a value that the cluster chose, and can then not change. \
              With --cluster, the stored object decides. A field behind a closed gate is dropped, and so is no change.",
        base: Some(CLAIM),
        given: "old: {}",
        failing: "spec: {storageClassName: fast}",
        passing: "spec: {resources: {requests: {storage: 16Gi}}}",
    }
}

/// An empty map is stored as none at all, and some update rules then tell the two apart.
pub const EMPTY_MAP: &str = "server-side apply takes an empty map for a change; leave it out";
