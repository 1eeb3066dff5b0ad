//! Backups of a cluster and of its binary log.
//!
//! The operator's webhook sees these two kinds only when they are created, so on an UPDATE every rule only warns.

use super::dialect::DIALECT;
use super::model::Text;
use crate::engine::reader::{Arena, Reader, Section, model};
use crate::engine::{Class, Report, Request, rules};

const STORAGES: [&str; 3] = ["oss", "sftp", "s3"];

const BACKUP: Option<&str> = Some(
    "{apiVersion: polardbx.aliyun.com/v1, kind: PolarDBXBackup, metadata: {name: nightly},
      spec: {cluster: {name: orders}, storageProvider: {storageName: s3, sink: default}}}",
);

rules! {
    STORAGE_REQUIRED = "polardbx/backup-storage-required" {
        summary: "a backup names the sort of its storage",
        why: "The operator has no default. On an update this only warns.",
        base: BACKUP,
        failing: "spec: {storageProvider: {storageName: null}}",
        passing: "{}",
    }
    STORAGE_SUPPORTED = "polardbx/backup-storage-supported" {
        summary: "a backup goes to oss, sftp or s3",
        why: "The operator can upload to no other storage. For MinIO, write s3. On an update this only warns.",
        base: BACKUP,
        failing: "spec: {storageProvider: {storageName: minio}}",
        passing: "{}",
    }
    SINK_REQUIRED = "polardbx/backup-sink-required" {
        summary: "a backup names its sink",
        why: "The sink is the entry of the operator's configuration that has the address and the credentials. \
              On an update this only warns.",
        base: BACKUP,
        failing: "spec: {storageProvider: {sink: null}}",
        passing: "{}",
    }
    IMMUTABLE = "polardbx/backup-immutable" {
        class: Class::Advice,
        summary: "a PolarDBXBackup keeps its cluster and its storage",
        why: "The data stays where it was written, so a restore would look for it in the wrong place.",
        base: BACKUP,
        given: "old: {}",
        failing: "spec: {storageProvider: {sink: archive}}",
        passing: "spec: {retentionTime: 240h}",
    }
}

model! {
    struct Backup<'a> {
        spec: Section<'a, BackupSpec<'a>>,
    }

    struct BackupSpec<'a> {
        cluster: Section<'a, ClusterReference<'a>>,
        storage: Section<'a, Storage<'a>> = "storageProvider",
    }

    struct Binlog<'a> {
        spec: Section<'a, BinlogSpec<'a>>,
    }

    struct BinlogSpec<'a> {
        storage: Section<'a, Storage<'a>> = "storageProvider",
    }

    struct ClusterReference<'a> {
        name: Text<'a>,
    }

    struct Storage<'a> {
        name: Text<'a> = "storageName",
        sink: Text<'a>,
    }
}

pub fn check_backup(request: &Request<'_>, report: &mut Report) {
    denying_on_create(request, report, |report| {
        let arena = Arena::new();
        let spec = Reader::new(&arena, DIALECT, report).read::<Backup<'_>>(request.object).spec;
        check_storage(&spec.storage, report);
        if let Some(stored) = request.old {
            check_unchanged(&spec, &Reader::quiet(&arena, DIALECT).read::<Backup<'_>>(stored).spec, report);
        }
    });
}

pub fn check_binlog(request: &Request<'_>, report: &mut Report) {
    denying_on_create(request, report, |report| {
        let arena = Arena::new();
        let spec = Reader::new(&arena, DIALECT, report).read::<Binlog<'_>>(request.object).spec;
        check_storage(&spec.storage, report);
    });
}

fn denying_on_create(request: &Request<'_>, report: &mut Report, rules: impl FnOnce(&mut Report)) {
    if request.old.is_some() { report.as_advice(rules) } else { rules(report) }
}

fn check_storage(storage: &Storage<'_>, report: &mut Report) {
    if storage.name.is_empty() {
        report.required(&STORAGE_REQUIRED, &storage.name, "must be oss, sftp or s3");
    } else if storage.name.get().is_some_and(|name| !STORAGES.contains(&name)) {
        report.invalid(&STORAGE_SUPPORTED, &storage.name, "must be oss, sftp or s3");
    }
    if storage.sink.is_empty() {
        report.required(&SINK_REQUIRED, &storage.sink, "must name a sink of the operator's configuration");
    }
}

fn check_unchanged(new: &BackupSpec<'_>, old: &BackupSpec<'_>, report: &mut Report) {
    const DETAIL: &str = "should not be changed once the backup exists";
    let differs =
        |old: &Text<'_>, new: &Text<'_>| old.or("").zip(new.or("")).is_some_and(|(old, new)| old != new);
    if differs(&old.cluster.name, &new.cluster.name) {
        report.forbidden(&IMMUTABLE, &new.cluster.name, DETAIL);
    }
    if differs(&old.storage.name, &new.storage.name) || differs(&old.storage.sink, &new.storage.sink) {
        report.forbidden(&IMMUTABLE, &new.storage, DETAIL);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::Example;
    use crate::packs::polardbx::PACK;
    use crate::packs::testing::judge;

    #[test]
    fn an_update_is_never_denied() {
        for kind in ["PolarDBXBackup", "PolarDBXBackupBinlog"] {
            let patch = format!(
                "{{kind: {kind}, spec: {{storageProvider: {{storageName: ftp, sink: 7}}}},
                  given: {{old: {{kind: {kind}}}, flags: ['--action=*=deny']}}}}"
            );
            let verdict = judge(&Example::of(&PACK, &STORAGE_SUPPORTED, &patch).unwrap());
            let warned: Vec<&str> = verdict.warnings.iter().map(|warning| &*warning.rule.id).collect();
            assert!(verdict.is_allowed());
            assert_eq!(warned[..2], ["polardbx/field-type", STORAGE_SUPPORTED.id]);
        }
    }
}
