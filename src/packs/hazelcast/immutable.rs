//! What cannot change once the cluster runs.
//!
//! The *baseline* is the last spec that the operator applied, if the stored object notes one, and else the stored
//! spec. A new object is held to its own note, as when it is restored from a backup.

use super::cp::CP_CLUSTER;
use super::dialect::DIALECT;
use super::last_spec;
use super::model::{Hazelcast, Pvc, Restore, Spec};
use crate::engine::reader::{Amount, Arena, Place, Reader, Section};
use crate::engine::{Class, Report, Rule, rules};
use crate::field::{Quantity, Shown};
use crate::json::{Document, Value};

/// The CRD's default for `requestStorage`: 8Gi.
const DEFAULT_STORAGE_BYTES: i128 = 8 << 30;

const PERSISTENT_CLUSTER: &str = "
apiVersion: hazelcast.com/v1alpha1
kind: Hazelcast
metadata: {name: cache}
spec: {persistence: {pvc: {accessModes: [ReadWriteOnce], requestStorage: 8Gi}}}";

rules! {
    HA_MODE = "hazelcast/ha-mode-immutable" {
        class: Class::Transition,
        summary: "the high-availability mode never changes",
        why: "It decides how members are grouped for backups, and members that disagree on that cannot join \
              one cluster.",
        given: "old: {spec: {highAvailabilityMode: NODE}}",
        failing: "spec: {highAvailabilityMode: ZONE}",
        passing: "spec: {highAvailabilityMode: NODE, clusterSize: 5}",
    }
    PERSISTENCE_TOGGLE = "hazelcast/persistence-toggle-immutable" {
        class: Class::Transition,
        summary: "persistence is never turned on or off",
        why: "It adds a volume claim to the StatefulSet, whose claims Kubernetes does not let change.",
        base: Some(PERSISTENT_CLUSTER),
        given: "old: {}",
        failing: "spec: {persistence: null}",
        passing: "spec: {persistence: {clusterDataRecoveryPolicy: PartialRecoveryMostRecent}}",
    }
    PERSISTENCE_PVC = "hazelcast/persistence-pvc-immutable" {
        class: Class::Transition,
        summary: "the volume claim for persistence never changes",
        why: "Kubernetes does not let the claims of a StatefulSet change. Sizes are compared by amount, not \
              by notation.",
        base: Some(PERSISTENT_CLUSTER),
        given: "old: {}",
        failing: "spec: {persistence: {pvc: {requestStorage: 16Gi}}}",
        passing: "spec: {persistence: {pvc: {requestStorage: 8192Mi}}}",
    }
    RESTORE = "hazelcast/restore-immutable" {
        class: Class::Transition,
        summary: "the backup to restore from never changes",
        why: "A backup is restored when the cluster first starts. To restore another, make a new cluster.",
        base: Some(PERSISTENT_CLUSTER),
        given: "old: {spec: {persistence: {restore: {bucketConfig: {bucketURI: 's3://backups/monday'}}}}}",
        failing: "spec: {persistence: {restore: {bucketConfig: {bucketURI: 's3://backups/friday'}}}}",
        passing: "spec: {clusterSize: 5, persistence: {restore: {bucketConfig: {bucketURI: 's3://backups/monday'}}}}",
    }
    SQL_CATALOG = "hazelcast/sql-catalog-stays-on" {
        class: Class::Transition,
        summary: "a persistent SQL catalogue stays persistent",
        why: "The mappings and views on disk would be lost at the next restart.",
        base: Some(PERSISTENT_CLUSTER),
        given: "old: {spec: {sql: {catalogPersistenceEnabled: true}}}",
        failing: "spec: {sql: {catalogPersistenceEnabled: false}}",
        passing: "spec: {sql: {catalogPersistenceEnabled: true, statementTimeout: 60}}",
    }
    CP_TOGGLE = "hazelcast/cp-toggle-immutable" {
        class: Class::Transition,
        summary: "the CP subsystem is never turned on or off",
        why: "Its members are chosen once, when the cluster forms.",
        base: Some(CP_CLUSTER),
        given: "old: {}",
        failing: "spec: {cpSubsystem: null}",
        passing: "spec: {cpSubsystem: {sessionTTLSeconds: 60}}",
    }
    CP_PVC = "hazelcast/cp-pvc-immutable" {
        class: Class::Transition,
        summary: "the volume claim of the CP subsystem never changes",
        why: "Kubernetes does not let the claims of a StatefulSet change. The default size is 8Gi.",
        base: Some(CP_CLUSTER),
        given: "old: {}",
        failing: "spec: {cpSubsystem: {pvc: {requestStorage: 16Gi}}}",
        passing: "spec: {cpSubsystem: {pvc: {requestStorage: 8Gi}}}",
    }
    CP_NO_SCALING = "hazelcast/cp-no-scaling" {
        class: Class::Transition,
        summary: "a CP cluster is never scaled, only paused at 0 and resumed",
        why: "The operator cannot change the members of a Raft group. Going back to the size that is running \
              is allowed. The rule holds for `kubectl scale` too.",
        base: Some(CP_CLUSTER),
        given: "old: {}",
        failing: "spec: {clusterSize: 5}",
        passing: "spec: {clusterSize: 0}",
    }
}

pub fn check_create(spec: &Spec<'_>, own_last_spec: Option<&Document>, arena: &Arena, report: &mut Report) {
    if let Some(last_spec) = own_last_spec {
        let baseline = Reader::quiet(arena, DIALECT).read::<Spec<'_>>(last_spec.root());
        History { spec, baseline: &baseline, stored: None }.check(|| 0, report);
    }
}

pub fn check_update(spec: &Spec<'_>, old: Value<'_>, arena: &Arena, report: &mut Report) {
    let stored = Reader::quiet(arena, DIALECT).read::<Hazelcast<'_>>(old);
    let last_spec = last_spec::of(old, last_spec::cluster_types);
    let baseline =
        last_spec.as_ref().map_or(stored.spec, |noted| Reader::quiet(arena, DIALECT).read(noted.root()));
    let running_size = || old.descend(&["status", "clusterSize"]).and_then(Value::as_integer).unwrap_or(0);
    History { spec, baseline: &baseline, stored: Some(&stored.spec) }.check(running_size, report);
}

struct History<'a> {
    spec: &'a Spec<'a>,
    baseline: &'a Spec<'a>,
    stored: Option<&'a Spec<'a>>,
}

impl<'a> History<'a> {
    fn check(&self, running_size: impl Fn() -> i32, report: &mut Report) {
        let Self { spec, baseline, .. } = self;
        if let Some((was, now)) = self.change(|spec| spec.high_availability_mode.or("")) {
            let detail = cannot_be(!was.is_empty(), !now.is_empty());
            let finding = report.forbidden(&HA_MODE, &spec.high_availability_mode, detail);
            if !was.is_empty() {
                finding.was(was);
            }
        }

        if self.stays_on(&PERSISTENCE_TOGGLE, |spec| &spec.persistence, report) {
            self.keeps_claim(&PERSISTENCE_PVC, |spec| &spec.persistence.pvc, report);
            if let Some((was, now)) = self.change(|spec| Source::of(&spec.persistence.restore)) {
                let was = (was != Source::default()).then_some(&baseline.persistence.restore.place);
                refuse_change(
                    &RESTORE,
                    was,
                    &spec.persistence.restore.place,
                    now != Source::default(),
                    report,
                );
            }
        }
        if self.change(|spec| spec.sql.catalog_persistence.or(false)) == Some((true, false)) {
            report
                .forbidden(&SQL_CATALOG, &spec.sql.catalog_persistence, "cannot be turned off again")
                .was(true);
        }

        if self.stays_on(&CP_TOGGLE, |spec| &spec.cp_subsystem, report) {
            self.keeps_claim(&CP_PVC, |spec| &spec.cp_subsystem.pvc, report);
        }
        if spec.cp_subsystem.is_present()
            && let Some((was, now)) = self.change(Spec::size)
            && was != 0
            && now != 0
            && now != running_size()
        {
            let detail = "cannot be changed while the CP subsystem is on, except to or from 0";
            report.forbidden(&CP_NO_SCALING, &spec.cluster_size, detail).was(was);
        }
    }

    /// A setting in the baseline and now, if they differ and this write touches it. So a stored spec that is
    /// already off its baseline blocks no unrelated edit. `setting` gives `None` for what is unreadable.
    fn change<T: PartialEq>(&self, setting: impl Fn(&'a Spec<'a>) -> Option<T>) -> Option<(T, T)> {
        let (was, now) = (setting(self.baseline)?, setting(self.spec)?);
        (was != now && self.stored.and_then(&setting).as_ref() != Some(&now)).then_some((was, now))
    }

    /// Reports a feature that is turned on or off, and returns whether it is on at both sides.
    fn stays_on<M: 'a>(
        &self,
        rule: &'static Rule,
        feature: impl Fn(&'a Spec<'a>) -> &'a Section<'a, M>,
        report: &mut Report,
    ) -> bool {
        if let Some((_, is_on)) = self.change(|spec| presence(feature(spec))) {
            let detail =
                format!("cannot be turned {} once the cluster exists", if is_on { "on" } else { "off" });
            report.forbidden(rule, feature(self.spec), detail).gates_later_rules();
        }
        feature(self.baseline).is_present() && feature(self.spec).is_present()
    }

    fn keeps_claim(
        &self,
        rule: &'static Rule,
        pvc: impl Fn(&'a Spec<'a>) -> &'a Section<'a, Pvc<'a>>,
        report: &mut Report,
    ) {
        if let Some((was, now)) = self.change(|spec| Claim::of(pvc(spec))) {
            refuse_change(
                rule,
                was.map(|_| &pvc(self.baseline).place),
                &pvc(self.spec).place,
                now.is_some(),
                report,
            );
        }
    }
}

fn presence<M>(section: &Section<'_, M>) -> Option<bool> {
    (!section.is_unreadable()).then(|| section.is_present())
}

/// Reports a change to the object `at`, with the one that `was` there.
fn refuse_change(
    rule: &'static Rule,
    was: Option<&Place<'_>>,
    at: &Place<'_>,
    is_set: bool,
    report: &mut Report,
) {
    let finding = report.forbidden(rule, at, cannot_be(was.is_some(), is_set));
    let previous =
        was.and_then(Place::value).and_then(|object| object.raw().parse::<serde_json::Value>().ok());
    if let Some(mut previous) = previous {
        previous.sort_all_objects();
        finding.was(Shown::json(&previous));
    }
}

fn cannot_be(was_set: bool, is_set: bool) -> &'static str {
    match (was_set, is_set) {
        (false, _) => "cannot be added once the cluster exists",
        (_, false) => "cannot be removed once the cluster exists",
        (true, true) => "cannot be changed once the cluster exists",
    }
}

/// A volume claim, with its defaults.
#[derive(PartialEq)]
struct Claim<'a> {
    access_modes: Vec<&'a str>,
    /// `""` asks for no class, which is not the same as the default one.
    storage_class: Option<&'a str>,
    storage: Quantity,
}

impl<'a> Claim<'a> {
    /// Whether there is a claim and what it is, or `None` if it is unreadable.
    fn of(pvc: &Section<'a, Pvc<'a>>) -> Option<Option<Self>> {
        let storage = pvc.request_storage.readable()?;
        let claim = Self {
            access_modes: pvc.access_modes.or(&[])?.iter().map(|mode| mode.get()).collect::<Option<_>>()?,
            storage_class: pvc.storage_class_name.readable()?,
            storage: storage.map_or_else(|| Quantity::scaled(DEFAULT_STORAGE_BYTES, 0), Amount::quantity),
        };
        Some(pvc.is_present().then_some(claim))
    }
}

/// Where a backup comes from, with its defaults. The default is no backup.
#[derive(Default, PartialEq)]
struct Source<'a> {
    hot_backup: &'a str,
    bucket: [&'a str; 3],
    local: Option<[&'a str; 4]>,
}

impl<'a> Source<'a> {
    fn of(Restore { hot_backup, bucket, local }: &Restore<'a>) -> Option<Self> {
        let folder = [
            local.pvc_name_prefix.non_empty_or("persistence")?,
            local.base_dir.or("")?,
            local.backup_dir.or("")?,
            local.backup_folder.or("")?,
        ];
        Some(Self {
            hot_backup: hot_backup.or("")?,
            bucket: [bucket.uri.or("")?, bucket.secret_name.or("")?, bucket.secret.or("")?],
            local: local.is_present().then_some(folder),
        })
    }
}

#[cfg(test)]
mod tests;
