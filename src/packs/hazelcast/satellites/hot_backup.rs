//! Deleting a backup.

use std::sync::{Arc, LazyLock};

use crate::engine::reader::Place;
use crate::engine::{Class, Fact, Facts, Index, Report, Request, Scope, Unknown, rules};
use crate::json::Value;
use crate::packs::hazelcast::kinds::HAZELCAST;

rules! {
    IN_USE = "hazelcast/hot-backup-in-use" {
        class: Class::Transition,
        summary: "a HotBackup is not deleted while a cluster restores from it",
        why: "The operator's finalizer would hold the backup in deletion for as long as the cluster names it. \
              A cluster that is being deleted does not count, and a failed lookup allows the deletion.",
        base: Some("{apiVersion: hazelcast.com/v1alpha1, kind: HotBackup, metadata: {name: nightly},
                    spec: {hazelcastResourceName: cache}}"),
        given: "flags: [--delete]\nwith:
          - {apiVersion: hazelcast.com/v1alpha1, kind: Hazelcast, metadata: {name: restored},
             spec: {persistence: {restore: {hotBackupResourceName: nightly}}}}",
        failing: "{}",
        passing: "metadata: {name: weekly}",
    }
}

/// Clusters, by the backup that they restore from.
static RESTORES: LazyLock<Arc<Index>> = LazyLock::new(|| {
    Arc::new(Index {
        id: "hazelcast/restores".to_owned(),
        kind: HAZELCAST,
        only: None,
        keeps_objects: false,
        keys: Box::new(restored_backup),
    })
});

pub fn indexes() -> Vec<Arc<Index>> {
    vec![RESTORES.clone()]
}

fn restored_backup(cluster: Value<'_>) -> Vec<String> {
    let is_terminating = !cluster.text_at(&["metadata", "deletionTimestamp"]).is_empty();
    let backup = cluster.text_at(&["spec", "persistence", "restore", "hotBackupResourceName"]);
    if is_terminating || backup.is_empty() { Vec::new() } else { vec![backup.to_owned()] }
}

pub fn check_delete(request: &Request<'_>, facts: &Facts<'_>, report: &mut Report) {
    let backup = Place::root(request.object);
    let metadata = backup.field("metadata");
    let field = metadata.field("name");
    // The request itself has no name when a whole collection is deleted.
    let name = request.object.text_at(&["metadata", "name"]);
    match facts.duplicate(&RESTORES, Scope::Namespace(request.namespace.to_owned()), name, request) {
        Fact::Present(_) => {
            let detail =
                "cannot be deleted while a Hazelcast of this namespace names it in spec.persistence.restore";
            report.forbidden(&IN_USE, &field, detail);
        }
        Fact::Absent => {}
        // The operator's finalizer asks again, so a failure need not hold up the deletion of a namespace.
        Fact::Unknown(why) => {
            report.unchecked(&IN_USE, &field, &Unknown::Disabled(why.to_string().into()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::testing::table;

    #[test]
    fn only_a_living_cluster_of_the_namespace_holds_a_backup() {
        let beside = |metadata| {
            format!(
                "given: {{with: [{{apiVersion: hazelcast.com/v1alpha1, kind: Hazelcast, metadata: {{name: a, {metadata}}},
                  spec: {{persistence: {{restore: {{hotBackupResourceName: nightly}}}}}}}}]}}"
            )
        };
        table(
            &IN_USE,
            &[
                ("in use", &beside(""), &["metadata.name Forbidden"]),
                ("elsewhere", &beside("namespace: other"), &[]),
                ("terminating", &beside("deletionTimestamp: '2026-01-05T10:00:00Z'"), &[]),
                ("it is not being deleted", "given: {flags: []}", &[]),
            ],
        );
    }
}
