//! CREATE and DESTROY of persistent volumes.

use super::algebra::Sum;
use super::effect::Effect;
use super::examples::{ONLY_AGENT, OPERATOR_CALL};
use super::items::Item;
use super::ledger::Ledger;
use super::model::{Resources, VolumeMode};
use super::pool::Conversion;
use super::{reserve, usage};
use crate::engine::{Report, rules};

macro_rules! creating {
    ($($volume:expr),*) => { operator!("CREATE_VOLUMES", "create_volumes", list!("volumes" $(, $volume)*)) };
}

macro_rules! destroying {
    ($($volume:expr),*) => { operator!("DESTROY_VOLUMES", "destroy_volumes", list!("volumes" $(, $volume)*)) };
}
#[cfg(test)]
pub(super) use {creating, destroying};

rules! {
    NOT_A_VOLUME = "mesos/not-a-volume" {
        summary: "what is created, destroyed or resized is a persistent volume",
        why: "`disk.persistence` is what makes a disk one.",
        base: OPERATOR_CALL,
        given: ONLY_AGENT,
        failing: creating!(scalar!("disk", 64, reserved!("eng"))),
        passing: creating!(volume!("db", 64)),
    }
    READ_ONLY = "mesos/volume-read-only" {
        summary: "a volume that is created, destroyed or resized has the mode RW",
        why: "Nothing could ever be put into a read-only one. A task may still mount it read-only.",
        base: OPERATOR_CALL,
        given: ONLY_AGENT,
        failing: creating!(scalar!("disk", 64, reserved!("eng"),
            "disk: {persistence: {id: db}, volume: {mode: RO, container_path: data}}")),
        passing: creating!(volume!("db", 64)),
    }
    SHARED_CAPABILITY = "mesos/create-shared-capability" {
        summary: "only a framework with SHARED_RESOURCES creates a shared volume",
        why: "No other is offered one.",
        given: state!(offered: [scalar!("disk", 64, reserved!("eng"))]),
        failing: accept!(create!(volume!("db", 64, "shared: {}"))),
        passing: accept!(create!(volume!("db", 64))),
    }
    PRINCIPAL = "mesos/create-principal" {
        summary: "a new volume names the principal who creates it",
        why: "Who may destroy it is decided by that name. In an ACCEPT it is the framework's principal. With \
            none, any will do.",
        base: OPERATOR_CALL,
        given: concat!("{user: 'mesos:ops', ", list!("with", agent!()), "}"),
        failing: creating!(volume!("db", 64)),
        passing: creating!(scalar!("disk", 64, reserved!("eng"),
            "disk: {persistence: {id: db, principal: ops}, volume: {mode: RW, container_path: data}}")),
    }
    UNKNOWN = "mesos/destroy-unknown" {
        summary: "a volume that is destroyed is among the agent's checkpointed resources",
        why: "It must be named as it is there, with its size and reservations. A provider keeps track of its \
            own volumes.",
        base: OPERATOR_CALL,
        given: with!(agent!(list!("checkpointed_resources", volume!("db", 64)))),
        failing: destroying!(volume!("db", 32)),
        passing: destroying!(volume!("db", 64)),
    }
    IN_USE = "mesos/destroy-in-use" {
        summary: "a volume that is destroyed is used by no task or executor",
        why: "They would lose their data as they run. A shared volume is offered even while it is in use.",
        base: OPERATOR_CALL,
        given: with!(agent!(
            list!("checkpointed_resources", volume!("db", 64), volume!("logs", 32)),
            "frameworks: [{id: {value: F1}, name: batch, user: svc}]",
            list!("tasks", known_task!("T1", "TASK_RUNNING", list!("resources", volume!("db", 64))))
        )),
        failing: destroying!(volume!("db", 64)),
        passing: destroying!(volume!("logs", 32)),
    }
    COPIES = "mesos/destroy-copies" {
        summary: "a shared volume that is destroyed is in the offers only once",
        why: "The other copy would be left with nothing behind it.",
        given: state!(agent: [list!("checkpointed_resources", volume!("db", 64, "shared: {}"),
            volume!("logs", 32, "shared: {}"))],
            offered: [volume!("db", 64, "shared: {}"), volume!("db", 64, "shared: {}"),
                volume!("logs", 32, "shared: {}")]),
        failing: accept!(destroy!(volume!("db", 64, "shared: {}"))),
        passing: accept!(destroy!(volume!("logs", 32, "shared: {}"))),
    }
}

pub fn create<'a>(list: &'a Resources<'a>, ledger: &mut Ledger<'_>, report: &mut Report) -> Effect<'a> {
    let items = usage::checked_items(list, ledger.allocation(), report);
    reserve::check_not_empty(list, report);
    reserve::check_provider(items.iter(), report);

    for item in items.iter() {
        check_is_volume(item, report);
        let Some(persistence) = item.written.persistence() else { continue };
        if item.identity.is_shared && ledger.framework.as_ref().is_some_and(|framework| !framework.may_share)
        {
            report.forbidden(
                &SHARED_CAPABILITY,
                &item.written.shared,
                "needs a framework with the capability SHARED_RESOURCES",
            );
        }
        reserve::check_agent_can_hold(item, ledger, report);
        reserve::check_principal(&PRINCIPAL, &persistence.principal, ledger, report);
    }
    usage::check_persistence_ids(items.non_empty(), &ledger.workload().checkpointed, report);
    if !ledger.is_operator {
        usage::check_allocation(&items, ledger.allocation(), report);
    }
    let steps = items.resources().map(|volume| Conversion::of(&volume.bare_disk(), volume));
    Effect { begins: items.resources().cloned().collect(), ..Effect::new(&list.place, steps) }
}

pub fn destroy<'a>(list: &'a Resources<'a>, ledger: &mut Ledger<'_>, report: &mut Report) -> Effect<'a> {
    let items = usage::checked_items(list, ledger.allocation(), report);
    reserve::check_sum_not_empty(list, &items, report);
    // The master adds the list up before it looks at it, so what is empty does not count.
    let volumes = items.into_non_empty();
    reserve::check_provider(volumes.iter(), report);
    for item in &volumes {
        if check_is_volume(item, report) {
            check_is_idle(item, ledger, report);
        }
    }
    let effect =
        Effect::new(&list.place, volumes.iter().map(|volume| Conversion::of(volume, &volume.bare_disk())));
    Effect { ends: volumes, ..effect }
}

fn check_is_idle(item: &Item<'_>, ledger: &mut Ledger<'_>, report: &mut Report) {
    let (volume, knows_agent) = (item.unallocated(), ledger.knows_agent());
    let workload = ledger.workload();
    if knows_agent && volume.identity.provider.is_none() && !workload.checkpointed.contains(&volume) {
        let detail = match workload.checkpointed.has_namesake_of(&volume) {
            true => "the agent's volume with this id differs in its size, reservations, source or sharing",
            false => "the agent has no volume with this id for this role",
        };
        report
            .not_found(&UNKNOWN, item.place, detail)
            .showing(volume.identity.volume_id.as_deref().unwrap_or_default());
    } else if workload.in_use.contains(&volume) {
        report.forbidden(&IN_USE, item.place, "a task or executor is using this volume");
    }
}

pub fn check_last_copies(volumes: &[Item<'_>], left: &Sum, report: &mut Report) {
    for volume in volumes.iter().filter(|volume| left.copies(&volume.resource) > 1) {
        report.forbidden(&COPIES, volume.place, "the offers hold another copy of this volume");
    }
}

/// Returns whether it is a persistent volume at all.
pub fn check_is_volume(item: &Item<'_>, report: &mut Report) -> bool {
    if !item.identity.is_volume() {
        let persistence = item.written.disk.place.field("persistence");
        report.required(&NOT_A_VOLUME, &persistence, "must be a persistent volume").gates_later_rules();
        return false;
    }
    let volume = item.written.disk.get().and_then(|disk| disk.volume.get());
    if let Some(volume) = volume.filter(|volume| volume.mode.get() == Some(VolumeMode::RO)) {
        report.not_supported(&READ_ONLY, &volume.mode, &["RW"]);
    }
    true
}
