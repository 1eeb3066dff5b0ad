//! Keeping data on disk, and restoring it.

use super::lookups::{HOT_BACKUP, Lookups};
use super::model::Spec;
use crate::engine::{Report, rules};

rules! {
    PVC_REQUIRED = "hazelcast/persistence-pvc-required" {
        summary: "persistence has a volume claim",
        why: "Members have nowhere else to keep their data.",
        failing: "spec: {persistence: {}}",
        passing: "spec: {persistence: {pvc: {accessModes: [ReadWriteOnce]}}}",
    }
    ACCESS_MODES_REQUIRED = "hazelcast/persistence-access-modes-required" {
        summary: "the volume claim for persistence has an access mode",
        why: "Kubernetes refuses a claim without one, so no member would start.",
        failing: "spec: {persistence: {pvc: {requestStorage: 20Gi}}}",
        passing: "spec: {persistence: {pvc: {requestStorage: 20Gi, accessModes: [ReadWriteOnce]}}}",
    }
    PARTIAL_START = "hazelcast/persistence-partial-start" {
        summary: "a partial start comes with a partial recovery policy",
        why: "The default policy, FullRecoveryOnly, waits for every member, which is what a partial start gives up.",
        failing: "spec: {persistence: {pvc: {accessModes: [ReadWriteOnce]}, startupAction: PartialStart}}",
        passing: "spec: {persistence: {pvc: {accessModes: [ReadWriteOnce]}, startupAction: PartialStart,
                  clusterDataRecoveryPolicy: PartialRecoveryMostRecent}}",
    }
    HOT_BACKUP_EXISTS = "hazelcast/restore-hot-backup-exists" {
        summary: "the HotBackup to restore from exists",
        why: "It is the only record of where the backup lies.",
        given: "with: [{apiVersion: hazelcast.com/v1alpha1, kind: HotBackup, metadata: {name: nightly}}]",
        failing: "spec: {persistence: {pvc: {accessModes: [ReadWriteOnce]}, restore: {hotBackupResourceName: weekly}}}",
        passing: "spec: {persistence: {pvc: {accessModes: [ReadWriteOnce]}, restore: {hotBackupResourceName: nightly}}}",
    }
    SQL_CATALOG = "hazelcast/sql-catalog-needs-persistence" {
        summary: "a persistent SQL catalogue comes with persistence",
        why: "The catalogue is kept in the same store as the cluster's data.",
        failing: "spec: {sql: {catalogPersistenceEnabled: true}}",
        passing: "spec: {sql: {catalogPersistenceEnabled: true}, persistence: {pvc: {accessModes: [ReadWriteOnce]}}}",
    }
}

pub fn check(spec: &Spec<'_>, lookups: &Lookups<'_>, report: &mut Report) {
    let persistence = &spec.persistence;
    if persistence.is_present() && persistence.pvc.is_absent() {
        report.required(&PVC_REQUIRED, &persistence.pvc, "persistence needs a volume claim");
    }
    if persistence.pvc.is_present() && persistence.pvc.access_modes.is_empty() {
        report.required(&ACCESS_MODES_REQUIRED, &persistence.pvc.access_modes, "must list an access mode");
    }
    if persistence.startup_action.get() == Some("PartialStart")
        && persistence.recovery_policy.non_empty_or("FullRecoveryOnly") == Some("FullRecoveryOnly")
    {
        let detail = "must not be PartialStart while clusterDataRecoveryPolicy is FullRecoveryOnly";
        report.forbidden(&PARTIAL_START, &persistence.startup_action, detail);
    }
    lookups.must_exist(&HOT_BACKUP_EXISTS, &HOT_BACKUP, &persistence.restore.hot_backup, report);

    if spec.sql.catalog_persistence.get() == Some(true) && persistence.is_absent() {
        report.forbidden(
            &SQL_CATALOG,
            &spec.sql.catalog_persistence,
            "must not be true without spec.persistence",
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::testing::table;

    #[test]
    fn persistence_has_a_usable_claim() {
        table(
            &PVC_REQUIRED,
            &[
                ("off", "{}", &[]),
                ("on", "spec: {persistence: {}}", &["spec.persistence.pvc Required"]),
                ("an empty claim is one", "spec: {persistence: {pvc: {}}}", &[]),
            ],
        );
        table(
            &ACCESS_MODES_REQUIRED,
            &[
                ("no claim", "spec: {persistence: {}}", &[]),
                ("one", "spec: {persistence: {pvc: {accessModes: [ReadWriteMany]}}}", &[]),
                (
                    "none",
                    "spec: {persistence: {pvc: {accessModes: []}}}",
                    &["spec.persistence.pvc.accessModes Required"],
                ),
            ],
        );
    }

    #[test]
    fn a_partial_start_needs_a_partial_policy() {
        let forbidden = &["spec.persistence.startupAction Forbidden"];
        let started = |action, policy| {
            format!("spec: {{persistence: {{startupAction: {action}, clusterDataRecoveryPolicy: {policy}}}}}")
        };
        table(
            &PARTIAL_START,
            &[
                ("the default policy", &started("PartialStart", "null"), forbidden),
                ("full", &started("PartialStart", "FullRecoveryOnly"), forbidden),
                ("partial", &started("PartialStart", "PartialRecoveryMostComplete"), &[]),
                ("forced", &started("ForceStart", "FullRecoveryOnly"), &[]),
            ],
        );
    }

    #[test]
    fn the_backup_to_restore_exists() {
        table(
            &HOT_BACKUP_EXISTS,
            &[
                ("an empty restore", "spec: {persistence: {restore: {}}}", &[]),
                ("an empty name", "spec: {persistence: {restore: {hotBackupResourceName: ''}}}", &[]),
                (
                    "missing",
                    "spec: {persistence: {restore: {hotBackupResourceName: gone}}}",
                    &["spec.persistence.restore.hotBackupResourceName NotFound"],
                ),
            ],
        );
    }

    #[test]
    fn the_sql_catalogue_needs_persistence() {
        table(
            &SQL_CATALOG,
            &[
                ("false", "spec: {sql: {catalogPersistenceEnabled: false}}", &[]),
                ("with persistence", "spec: {sql: {catalogPersistenceEnabled: true}, persistence: {}}", &[]),
                (
                    "without",
                    "spec: {sql: {catalogPersistenceEnabled: true}}",
                    &["spec.sql.catalogPersistenceEnabled Forbidden"],
                ),
            ],
        );
    }
}
