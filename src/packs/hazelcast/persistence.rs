//! Keeping data on disk, and restoring it.

use super::context::Context;
use super::examples::{LICENSED, ON_OLDEST, WITH_LICENSE_ON_NEWEST};
use super::kinds::HOT_BACKUP;
use super::model::{Pvc, Spec, Text};
use super::release::{Release, V5_13, V5_16, V5_17, V5_18};
use crate::engine::reader::{Place, Section};
use crate::engine::{Report, Unknown, rules};

rules! {
    PVC_REQUIRED = "hazelcast/persistence-pvc-required" {
        summary: "persistence has a volume claim",
        why: "Members have nowhere else to keep their data. From 5.16 on, `pvcName` may name one instead.",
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
        why: "FullRecoveryOnly, the default policy before 5.13, waits for every member, which is what a partial \
              start gives up.",
        given: ON_OLDEST,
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
    HOT_BACKUP_FINISHED = "hazelcast/restore-hot-backup-finished" {
        summary: "the HotBackup to restore from has succeeded",
        why: "Any other has no data, or only a part. The operator refuses it from 5.18 on.",
        base: Some(LICENSED),
        given: "flags: [--hazelcast-operator=5.19]\nwith:
          - {apiVersion: v1, kind: Secret, metadata: {name: license}}
          - {apiVersion: hazelcast.com/v1alpha1, kind: HotBackup, metadata: {name: weekly}, status: {state: Failure}}
          - {apiVersion: hazelcast.com/v1alpha1, kind: HotBackup, metadata: {name: nightly}, status: {state: Success}}",
        failing: "spec: {persistence: {pvc: {accessModes: [ReadWriteOnce]}, restore: {hotBackupResourceName: weekly}}}",
        passing: "spec: {persistence: {pvc: {accessModes: [ReadWriteOnce]}, restore: {hotBackupResourceName: nightly}}}",
    }
    PVC_NAME_EXCLUSIVE = "hazelcast/pvc-name-exclusive" {
        summary: "persistence and the CP subsystem each describe a volume claim or name one, not both",
        why: "The data can be in only one. The operator refuses this from 5.17 on.",
        base: Some(LICENSED),
        given: WITH_LICENSE_ON_NEWEST,
        failing: "spec: {persistence: {pvcName: data, pvc: {accessModes: [ReadWriteOnce]}}}",
        passing: "spec: {persistence: {pvcName: data}}",
    }
    SQL_CATALOG = "hazelcast/sql-catalog-needs-persistence" {
        summary: "a persistent SQL catalogue comes with persistence",
        why: "The catalogue is kept in the same store as the cluster's data.",
        failing: "spec: {sql: {catalogPersistenceEnabled: true}}",
        passing: "spec: {sql: {catalogPersistenceEnabled: true}, persistence: {pvc: {accessModes: [ReadWriteOnce]}}}",
    }
}

pub fn check<'a>(spec: &Spec<'a>, release: Release, context: &Context<'a>, report: &mut Report) {
    let persistence = &spec.persistence;
    check_claim_name(&persistence.pvc, persistence.pvc_name, release, context, report);
    if persistence.is_present() && lacks_claim(&persistence.pvc, persistence.pvc_name, release, context) {
        report.required(&PVC_REQUIRED, &persistence.pvc, "persistence needs a volume claim");
    }
    if persistence.pvc.is_present() && persistence.pvc.access_modes.is_empty() {
        report.required(&ACCESS_MODES_REQUIRED, &persistence.pvc.access_modes, "must list an access mode");
    }
    let default_policy = if release < V5_13 { "FullRecoveryOnly" } else { "PartialRecoveryMostComplete" };
    if persistence.startup_action.get() == Some("PartialStart")
        && persistence.recovery_policy.non_empty_or(default_policy) == Some("FullRecoveryOnly")
    {
        let detail = "must not be PartialStart while clusterDataRecoveryPolicy is FullRecoveryOnly";
        report.forbidden(&PARTIAL_START, &persistence.startup_action, detail);
    }
    check_hot_backup(&persistence.restore.hot_backup, release, context, report);

    if spec.sql.catalog_persistence.get() == Some(true) && persistence.is_absent() {
        report.forbidden(
            &SQL_CATALOG,
            &spec.sql.catalog_persistence,
            "must not be true without spec.persistence",
        );
    }
}

/// Whether a block neither describes a claim nor names one.
pub fn lacks_claim<'a>(
    pvc: &Section<'_, Pvc<'_>>,
    pvc_name: Place<'a>,
    release: Release,
    context: &Context<'a>,
) -> bool {
    pvc.is_absent() && (release < V5_16 || context.read_quietly::<Text<'_>>(pvc_name).is_empty())
}

pub fn check_claim_name<'a>(
    pvc: &Section<'_, Pvc<'_>>,
    pvc_name: Place<'a>,
    release: Release,
    context: &Context<'a>,
    report: &mut Report,
) {
    if release < V5_16 {
        return;
    }
    let name: Text<'_> = context.read(pvc_name, report);
    if release >= V5_17 && name.non_empty().is_some() && pvc.is_present() {
        report.forbidden(&PVC_NAME_EXCLUSIVE, &name, "must not be set together with pvc");
    }
}

fn check_hot_backup(name: &Text<'_>, release: Release, context: &Context<'_>, report: &mut Report) {
    let Some(backup) = context.references.read(&HOT_BACKUP_EXISTS, &HOT_BACKUP, name, report) else { return };
    if release < V5_18 {
        return;
    }
    match backup.root().text_at(&["status", "state"]) {
        "Success" => {}
        "" => {
            let why = Unknown::Disabled("the HotBackup has no state yet".into());
            report.unchecked(&HOT_BACKUP_FINISHED, name, &why);
        }
        _ => {
            report.invalid(&HOT_BACKUP_FINISHED, name, "must name a HotBackup whose state is Success");
        }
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
