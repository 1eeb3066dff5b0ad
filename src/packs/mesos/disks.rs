//! CREATE_DISK and DESTROY_DISK, which a storage provider carries out.

use super::effect::Effect;
use super::items::Item;
use super::json::Enumeration;
use super::ledger::Ledger;
use super::model::{AgentCapability, CreateDisk, DestroyDisk, Message, SourceType, WholeResource};
use super::usage;
use crate::engine::reader::{Field, Place};
use crate::engine::{Report, rules};

const WITH_DISKS: &str = state!(agent: [capable!("RESOURCE_PROVIDER")],
    offered: [provided!("type: RAW, profile: fast"),
    provided!("type: MOUNT, id: vol-1")]);

rules! {
    CAPABILITY = "mesos/disk-capability" {
        summary: "a disk is created or destroyed only on an agent with RESOURCE_PROVIDER",
        why: "The agent passes the operation on to the provider.",
        given: WITH_DISKS,
        failing: given!(state!(offered: [provided!("type: MOUNT, id: vol-1")]),
            destroy_disk!(provided!("type: MOUNT, id: vol-1"))),
        passing: destroy_disk!(provided!("type: MOUNT, id: vol-1")),
    }
    PROVIDER = "mesos/disk-provider" {
        summary: "a disk that is created or destroyed belongs to a resource provider",
        why: "The agent's own disks are fixed when it starts.",
        given: WITH_DISKS,
        failing: destroy_disk!(scalar!("disk", 100, "disk: {source: {type: MOUNT, id: vol-1}}")),
        passing: destroy_disk!(provided!("type: MOUNT, id: vol-1")),
    }
    SOURCE_TYPE = "mesos/disk-source-type" {
        summary: "a disk is created from a RAW one, and only a MOUNT, BLOCK or RAW one is destroyed",
        why: "RAW is a provider's free space, or a disk that has yet to be given a use.",
        given: WITH_DISKS,
        failing: create_disk!(provided!("type: MOUNT, profile: fast"), "target_type: BLOCK"),
        passing: create_disk!(provided!("type: RAW, profile: fast"), "target_type: BLOCK"),
    }
    TARGET_TYPE = "mesos/create-disk-target-type" {
        summary: "a new disk is of type MOUNT or BLOCK",
        why: "A provider makes either a file system or a block device.",
        given: WITH_DISKS,
        failing: create_disk!(provided!("type: RAW, profile: fast"), "target_type: PATH"),
        passing: create_disk!(provided!("type: RAW, profile: fast"), "target_type: MOUNT"),
    }
    PROFILE = "mesos/create-disk-profile" {
        summary: "a new disk gets its profile from the source or from `target_profile`, and not from both",
        why: "Free space has a profile already. A disk that is imported has none yet.",
        given: WITH_DISKS,
        failing: create_disk!(provided!("type: RAW, profile: fast"),
            "target_type: MOUNT, target_profile: slow"),
        passing: create_disk!(provided!("type: RAW, profile: fast"), "target_type: MOUNT"),
    }
    ID = "mesos/destroy-disk-id" {
        summary: "a disk that is destroyed has an id",
        why: "Without one it is free space, and there is nothing to destroy.",
        given: WITH_DISKS,
        failing: destroy_disk!(provided!("type: RAW, profile: fast")),
        passing: destroy_disk!(provided!("type: MOUNT, id: vol-1")),
    }
    VOLUME = "mesos/destroy-disk-volume" {
        summary: "a disk that is destroyed holds no persistent volume",
        why: "The volume must be destroyed first.",
        given: WITH_DISKS,
        failing: destroy_disk!(volume!("db", 100, "provider_id: {value: P1}";
            "source: {type: MOUNT, id: vol-1}")),
        passing: destroy_disk!(provided!("type: MOUNT, id: vol-1")),
    }
}

pub fn create<'a>(
    field: &Message<'a, CreateDisk<'a>>,
    ledger: &Ledger<'_>,
    report: &mut Report,
) -> Option<Effect<'a>> {
    let body = field.get()?;
    let disk = check_source(&field.place, &body.source, &[SourceType::RAW], ledger, report);
    if body.target_type.get().is_some_and(|kind| !matches!(kind, SourceType::MOUNT | SourceType::BLOCK)) {
        report.not_supported(&TARGET_TYPE, &body.target_type, &["MOUNT", "BLOCK"]);
    }
    let (disk, target) = (disk?, &body.target_profile);
    match disk.written.source().map(|source| source.profile.is_present()) {
        Some(true) if target.is_present() => {
            report.forbidden(&PROFILE, target, "must not be set, as the source has a profile");
        }
        Some(false) if target.is_absent() => {
            report.required(&PROFILE, target, "must be set, as the source has no profile");
        }
        _ => {}
    }
    Some(Effect::taking(disk.place, [&disk.resource]))
}

pub fn destroy<'a>(
    field: &Message<'a, DestroyDisk<'a>>,
    ledger: &Ledger<'_>,
    report: &mut Report,
) -> Option<Effect<'a>> {
    let supported = [SourceType::MOUNT, SourceType::BLOCK, SourceType::RAW];
    let disk = check_source(&field.place, &field.get()?.source, &supported, ledger, report)?;
    if let Some(source) = disk.written.source().filter(|source| source.id.is_absent()) {
        report.required(&ID, &source.id, "only a disk that the provider has created can be destroyed");
    }
    if let Some(info) = disk.written.disk.get().filter(|info| info.persistence.is_present()) {
        report.forbidden(&VOLUME, &info.persistence, "the volume must be destroyed before its disk");
    }
    Some(Effect::taking(disk.place, [&disk.resource]))
}

fn check_source<'a>(
    body: &Place<'_>,
    field: &'a Field<'a, WholeResource<'a>>,
    supported: &[SourceType],
    ledger: &Ledger<'_>,
    report: &mut Report,
) -> Option<Item<'a>> {
    ledger.check_capability(&CAPABILITY, body, AgentCapability::RESOURCE_PROVIDER, report);
    let disk = usage::checked_item(field, ledger.allocation(), report)?;
    if disk.identity.provider.is_none() {
        report.required(&PROVIDER, &disk.written.provider_id, "the disk must belong to a resource provider");
    }
    if !disk
        .written
        .source()
        .and_then(|source| source.kind.get())
        .is_some_and(|kind| supported.contains(&kind))
    {
        let names: Vec<&str> = supported.iter().map(|kind| kind.name()).collect();
        report.not_supported(&SOURCE_TYPE, &disk.written.disk.place.field("source").field("type"), &names);
    }
    Some(disk)
}
