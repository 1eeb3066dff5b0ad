//! What must hold of resources that are put to use: launched on, reserved, or made into volumes.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::algebra::{Resource, Sum};
use super::examples::STATE;
use super::items::{Allocation, Item, Items};
use super::model::{Resources, WholeResource};
use super::names::check_id_text;
use crate::engine::reader::Field;
use crate::engine::{Report, rules};
use crate::field::text::Quoted;

const WITH_VOLUMES: &str = state!(offered: [scalar!("cpus", 4), volume!("db", 64), volume!("logs", 32)]);

rules! {
    GPUS_WHOLE = "mesos/gpus-whole" {
        summary: "the GPUs of a list add up to a whole number",
        why: "A GPU cannot be divided between containers.",
        given: state!(offered: [scalar!("gpus", 2)]),
        failing: job!([scalar!("gpus", 0.5)]),
        passing: job!([scalar!("gpus", 1)]),
    }
    VOLUME_REVOCABLE = "mesos/volume-revocable" {
        summary: "a persistent volume is not revocable",
        why: "Its data would be lost when the disk is taken back.",
        given: WITH_VOLUMES,
        failing: job!([volume!("db", 64, "revocable: {}")]),
        passing: job!([volume!("db", 64)]),
    }
    VOLUME_UNRESERVED = "mesos/volume-unreserved" {
        summary: "a persistent volume is reserved",
        why: "It would otherwise be offered to every role, with its data.",
        given: WITH_VOLUMES,
        failing: job!([scalar!("disk", 64,
            "disk: {persistence: {id: db}, volume: {mode: RW, container_path: data}}")]),
        passing: job!([volume!("db", 64)]),
    }
    VOLUME_MISSING = "mesos/volume-missing" {
        summary: "a persistent volume has `disk.volume`",
        why: "That field says where in the sandbox the volume appears.",
        given: WITH_VOLUMES,
        failing: job!([scalar!("disk", 64, reserved!("eng"), "disk: {persistence: {id: db}}")]),
        passing: job!([volume!("db", 64)]),
    }
    VOLUME_HOST_PATH = "mesos/volume-host-path" {
        summary: "a persistent volume has no host path",
        why: "The agent chooses where it is kept.",
        given: WITH_VOLUMES,
        failing: job!([scalar!("disk", 64, reserved!("eng"),
            "disk: {persistence: {id: db}, volume: {mode: RW, container_path: data, host_path: /srv}}")]),
        passing: job!([volume!("db", 64)]),
    }
    NOT_PERSISTENT = "mesos/disk-not-persistent" {
        summary: "`disk.volume` comes with `disk.persistence`",
        why: "The only volumes that a disk resource can be are persistent ones.",
        given: WITH_VOLUMES,
        failing: job!([scalar!("disk", 64, reserved!("eng"),
            "disk: {volume: {mode: RW, container_path: data}}")]),
        passing: job!([volume!("db", 64)]),
    }
    DISK_EMPTY = "mesos/disk-empty" {
        summary: "`disk` is not empty",
        why: "Plain disk is written without that field, and an empty one would match nothing that is offered.",
        given: STATE,
        failing: job!([scalar!("disk", 64, "disk: {}")]),
        passing: job!([scalar!("disk", 64)]),
    }
    RESERVATION_REVOCABLE = "mesos/reservation-revocable" {
        summary: "a dynamically reserved resource is not revocable",
        why: "A reservation is a guarantee, and what is revocable can be taken back at any time.",
        given: STATE,
        failing: accept!(reserve!(scalar!("cpus", 1, reserved!("eng"), "revocable: {}"))),
        passing: accept!(reserve!(scalar!("cpus", 1, reserved!("eng")))),
    }
    PERSISTENCE_ID_UNIQUE = "mesos/persistence-id-unique" {
        summary: "no two volumes of a role on an agent share an id",
        why: "The role and the id make the path of the volume. Copies of one shared volume are one volume.",
        given: WITH_VOLUMES,
        failing: job!([volume!("db", 64), volume!("db", 32)]),
        passing: job!([volume!("db", 64), volume!("logs", 32)]),
    }
    REVOCABLE_MIX = "mesos/revocable-mix" {
        summary: "a task and its executor do not mix revocable and ordinary resources of one name",
        why: "They run in one container, which cannot give up a part of what it has.",
        given: state!(offered: [scalar!("cpus", 4), scalar!("cpus", 4, "revocable: {}"), scalar!("mem", 64)]),
        failing: job!([scalar!("cpus", 1, "revocable: {}"), scalar!("cpus", 1)]),
        passing: job!([scalar!("cpus", 1, "revocable: {}"), scalar!("mem", 64)]),
    }
    OVERLAP = "mesos/resources-overlap" {
        summary: "the tasks and the executor of a launch share no port, nor any other number or item",
        why: "Each can be given out only once.",
        given: STATE,
        failing: pod!(task!("T1", [ports!(31000 to 31001)]), task!("T2", [ports!(31001 to 31002)])),
        passing: pod!(task!("T1", [ports!(31000 to 31001)]), task!("T2", [ports!(31002 to 31003)])),
    }
    ALLOCATION_MISSING = "mesos/allocation-role-missing" {
        summary: "an `allocation_info` has a role",
        why: "The master fills in the offers' role only where the whole field is left out.",
        given: STATE,
        failing: job!([scalar!("cpus", 1, "allocation_info: {}")]),
        passing: job!([scalar!("cpus", 1, "allocation_info: {role: eng}")]),
    }
    ALLOCATION_SINGLE = "mesos/allocation-role-single" {
        summary: "the resources of a list are allocated to one role",
        why: "What they are used for is accounted to one role.",
        given: STATE,
        failing: job!([scalar!("cpus", 1), scalar!("mem", 64, "allocation_info: {role: ads}")]),
        passing: job!([scalar!("cpus", 1), scalar!("mem", 64, "allocation_info: {role: eng}")]),
    }
}

/// A resource, if it passes the rules of any resource and those of one that is put to use.
pub fn checked_item<'a>(
    field: &'a Field<'a, WholeResource<'a>>,
    allocation: Allocation<'_>,
    report: &mut Report,
) -> Option<Item<'a>> {
    let item = Item::check(field, allocation, report)?;
    let ((), is_valid) = report.gate(|report| check(&item, report));
    is_valid.then_some(item)
}

/// The same for a list.
pub fn checked_items<'a>(list: &Resources<'a>, allocation: Allocation<'_>, report: &mut Report) -> Items<'a> {
    let mut items = Items::passing(list, |field| checked_item(field, allocation, report));
    if items.is_sound() {
        let ((), is_valid) = report.gate(|report| check_gpus(&items, report));
        if !is_valid {
            items.mark_unsound();
        }
    }
    items
}

fn check(item: &Item<'_>, report: &mut Report) {
    let (identity, revocable) = (&item.identity, &item.written.revocable);
    if identity.is_revocable && identity.is_volume() {
        report.forbidden(&VOLUME_REVOCABLE, revocable, "a persistent volume must not be revocable");
    } else if identity.is_revocable && identity.is_dynamic() {
        report.forbidden(
            &RESERVATION_REVOCABLE,
            revocable,
            "a dynamically reserved resource must not be revocable",
        );
    }

    let Some(disk) = item.written.disk.get() else { return };
    if let Some(persistence) = disk.persistence.get() {
        if identity.reservations.is_empty() {
            report.invalid(&VOLUME_UNRESERVED, item.place, "a persistent volume must be reserved");
        }
        check_has_volume(item, report);
        if let Some(volume) = disk.volume.get().filter(|volume| volume.host_path.is_present()) {
            report.forbidden(&VOLUME_HOST_PATH, &volume.host_path, "must not be set for a persistent volume");
        }
        check_id_text(&persistence.id, report);
    } else if disk.volume.is_present() {
        report.forbidden(&NOT_PERSISTENT, &disk.volume, "may be set only together with persistence");
    } else if disk.source.is_absent() {
        report.invalid(&DISK_EMPTY, &item.written.disk, "must have persistence or source, or be left out");
    }
}

pub fn check_has_volume(volume: &Item<'_>, report: &mut Report) {
    if let Some(disk) = volume.written.disk.get().filter(|disk| disk.volume.is_absent()) {
        report.required(&VOLUME_MISSING, &disk.volume, "must be set for a persistent volume");
    }
}

fn check_gpus(items: &Items<'_>, report: &mut Report) {
    let is_fraction = |item: &&Item<'_>| {
        item.identity.name == "gpus" && item.value.scalar().is_some_and(|amount| !amount.is_whole())
    };
    if let Some(total) = items.request("gpus").filter(|total| !total.is_whole())
        && let Some(scalar) = items.iter().find(is_fraction).and_then(|item| item.written.scalar.get())
    {
        report.invalid(
            &GPUS_WHOLE,
            &scalar.value,
            format!("gpus must add up to a whole number, not to {total}"),
        );
    }
}

/// The allocation roles of one list in an ACCEPT.
pub fn check_allocation(items: &Items<'_>, allocation: Allocation<'_>, report: &mut Report) {
    let mut roles = items.non_empty().filter_map(|item| item.allocation_role(allocation));
    let first = roles.next();
    let expected = if let Allocation::Offered(role) = allocation { Some(role) } else { first };
    let is_mixed = roles.any(|role| Some(role) != first);
    for item in items.non_empty() {
        check_has_allocation_role(item, report);
        if let Some((info, expected)) = item.written.allocation_info.get().zip(expected)
            && is_mixed
            && info.role.get().is_some_and(|role| role != expected)
        {
            let detail = "the resources of a list must all be allocated to one role, that of the offers";
            report.invalid(&ALLOCATION_SINGLE, &info.role, detail);
        }
    }
}

pub fn check_has_allocation_role(item: &Item<'_>, report: &mut Report) {
    if let Some(info) = item.written.allocation_info.get().filter(|info| info.role.is_absent()) {
        report.required(&ALLOCATION_MISSING, &info.role, "set it, or leave allocation_info out");
    }
}

/// The lists that run in one container: the executor's resources, then those of each task.
pub fn check_unit(lists: &[&Items<'_>], report: &mut Report) {
    let all = lists.iter().flat_map(|list| list.non_empty());
    check_persistence_ids(all.clone(), &VolumesById::default(), report);

    if all.clone().any(|item| item.identity.is_revocable) {
        let mut first_is_revocable = HashMap::new();
        for item in all {
            let (name, is_revocable) = (item.identity.name.as_str(), item.identity.is_revocable);
            if *first_is_revocable.entry(name).or_insert(is_revocable) != is_revocable {
                let detail = format!("revocable and ordinary {} must not be used together", Quoted(name));
                report.invalid(&REVOCABLE_MIX, item.place, detail);
            }
        }
    }

    let mut earlier = Sum::default();
    for pair in lists.windows(2) {
        earlier.extend(pair[0].resources().filter(|resource| resource.value.scalar().is_none()));
        for item in pair[1].non_empty().filter(|item| earlier.overlaps(item)) {
            let detail = format!(
                "{} {} must not overlap those of the executor or of another task",
                item.identity, item.value
            );
            report.invalid(&OVERLAP, item.place, detail);
        }
    }
}

/// Reports each volume whose role and id are those of an earlier one, or of one that is `existing`.
pub fn check_persistence_ids<'i>(
    items: impl Iterator<Item = &'i Item<'i>>,
    existing: &VolumesById,
    report: &mut Report,
) {
    let mut earlier = VolumesById::default();
    for (item, persistence) in items.filter_map(|item| Some((item, item.written.persistence()?))) {
        if existing.clashes_with(item) {
            report.duplicate(
                &PERSISTENCE_ID_UNIQUE,
                &persistence.id,
                "the agent has a volume with this id for this role",
            );
        } else if earlier.clashes_with(item) {
            report.duplicate(
                &PERSISTENCE_ID_UNIQUE,
                &persistence.id,
                "another volume of this role has this id",
            );
        } else {
            earlier.insert(item.resource.clone());
        }
    }
}

/// Volumes, by their reservation role and persistence id.
#[derive(Default)]
pub struct VolumesById(BTreeMap<(String, String), BTreeSet<Resource>>);

impl VolumesById {
    fn key(volume: &Resource) -> Option<(String, String)> {
        let id = volume.identity.volume_id.clone()?;
        Some((volume.identity.reservation_role().unwrap_or("*").to_owned(), id))
    }

    /// Takes in a resource if it is a volume.
    pub fn insert(&mut self, resource: Resource) {
        if !resource.is_empty()
            && let Some(key) = Self::key(&resource)
        {
            self.0.entry(key).or_default().insert(resource);
        }
    }

    pub fn remove(&mut self, volume: &Resource) {
        if let Some(namesakes) = Self::key(volume).and_then(|key| self.0.get_mut(&key)) {
            namesakes.remove(volume);
        }
    }

    pub fn contains(&self, volume: &Resource) -> bool {
        self.namesakes(volume).is_some_and(|alike| alike.contains(volume))
    }

    /// Whether a volume has the role and id of this one.
    pub fn has_namesake_of(&self, volume: &Resource) -> bool {
        self.namesakes(volume).is_some_and(|alike| !alike.is_empty())
    }

    fn clashes_with(&self, volume: &Resource) -> bool {
        self.has_namesake_of(volume) && !(volume.identity.is_shared && self.contains(volume))
    }

    fn namesakes(&self, volume: &Resource) -> Option<&BTreeSet<Resource>> {
        self.0.get(&Self::key(volume)?)
    }
}
