//! The tags by which the controller finds its own instances.

use crate::engine::reader::Map;
use crate::engine::{Report, rules};

const CLUSTER_MARKER: &str = "kubernetes.io/cluster/";
const ROLE_MARKER: &str = "kubernetes.io/role/";

rules! {
    CLUSTER_TAG = "gardener/cluster-tag-required" {
        summary: "a tag's key contains `kubernetes.io/cluster/`",
        why: "The controller tells its own instances by this tag, and could not clean up orphans without it.",
        failing: "providerSpec: {tags: {kubernetes.io/cluster/shop: null}}",
        passing: "{}",
    }
    ROLE_TAG = "gardener/role-tag-required" {
        summary: "another tag's key contains `kubernetes.io/role/`",
        why: "Within a cluster, the controller tells its own instances by this tag.",
        failing: "providerSpec: {tags: {kubernetes.io/role/node: null, kubernetes.io/role: node}}",
        passing: "{}",
    }
}

pub fn check(tags: &Map<'_, &str>, report: &mut Report) {
    if tags.is_unreadable() {
        return;
    }
    let keys = || tags.entries().iter().map(|tag| tag.place.key());
    if !keys().any(|key| key.contains(CLUSTER_MARKER)) {
        report.required(&CLUSTER_TAG, tags, format!("must have a key such as {CLUSTER_MARKER}NAME"));
    }
    if !keys().any(|key| key.contains(ROLE_MARKER) && !key.contains(CLUSTER_MARKER)) {
        report.required(&ROLE_TAG, tags, format!("must have a key such as {ROLE_MARKER}node"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::gardener::testing::both;

    fn only(key: &str) -> String {
        format!("tags: {{kubernetes.io/cluster/shop: null, kubernetes.io/role/node: null, '{key}': ''}}")
    }

    #[test]
    fn a_key_holds_the_cluster_marker() {
        both(
            &CLUSTER_TAG,
            &[
                ("anywhere", &only("x-kubernetes.io/cluster/"), &[]),
                ("no slash", &only("kubernetes.io/cluster"), &["tags Required"]),
                ("case matters", &only("Kubernetes.io/cluster/a"), &["tags Required"]),
                ("no tags", "tags: null", &["tags Required"]),
            ],
        );
    }

    #[test]
    fn another_key_holds_the_role_marker() {
        both(
            &ROLE_TAG,
            &[
                ("anywhere", &only("x-kubernetes.io/role/"), &[]),
                ("one key for both", &only("kubernetes.io/role/kubernetes.io/cluster/"), &["tags Required"]),
            ],
        );
    }
}
