//! The operations of an ACCEPT. They apply in order, and one with a fault changes nothing.

use super::algebra::Resource;
use super::effect::Effect;
use super::examples::STATE;
use super::json::{DIALECT, Enumeration};
use super::ledger::Ledger;
use super::message::check_body;
use super::model::{AgentCapability, Message, Operation, OperationType, Resources, WholeResource};
use super::{disks, group, launch, reserve, resize, volumes};
use crate::engine::reader::{List, Place, Scratch, Unread};
use crate::engine::{Report, rules};

rules! {
    TYPE = "mesos/op-type" {
        summary: "an operation has a type that Mesos knows",
        why: "The type says which field holds the body.",
        given: STATE,
        failing: accept!("{launch: {}}"),
        passing: accept!("{type: LAUNCH, launch: {}}"),
    }
    BODY = "mesos/op-body" {
        summary: "an operation has the body that its type names",
        why: "The body is the field named as the type in lower case.",
        given: STATE,
        failing: accept!("{type: LAUNCH_GROUP, launch: {}}"),
        passing: accept!("{type: LAUNCH, launch: {}}"),
    }
    ID_LAUNCH = "mesos/op-id-launch" {
        summary: "a LAUNCH or LAUNCH_GROUP has no id",
        why: "An id asks for status updates on the operation, and a launch reports through its tasks.",
        given: STATE,
        failing: accept!("{type: LAUNCH, id: {value: op-1}, launch: {}}"),
        passing: accept!("{type: LAUNCH, launch: {}}"),
    }
    ID_CAPABILITY = "mesos/op-id-capability" {
        summary: "an operation has an id only if its agent can report on it",
        why: "That takes the capability RESOURCE_PROVIDER, and for the agent's own resources also \
            AGENT_OPERATION_FEEDBACK.",
        given: state!(agent: [capable!("RESOURCE_PROVIDER")]),
        failing: accept!(concat!("{type: RESERVE, id: {value: op-1}, reserve: {",
            list!("resources", scalar!("cpus", 1, reserved!("eng"))), "}}")),
        passing: accept!(reserve!(scalar!("cpus", 1, reserved!("eng")))),
    }
    FIT = "mesos/op-fit" {
        summary: "what an operation takes is in the offers, as the operations before it have left them",
        why: "A framework can change only what it has been offered. Disk must be reserved before a volume is \
            made from it.",
        given: STATE,
        failing: accept!(create!(volume!("db", 64))),
        passing: accept!(reserve!(scalar!("disk", 64, reserved!("eng"))), create!(volume!("db", 64))),
    }
}

pub fn check_all(operations: &List<'_, Unread>, ledger: &mut Ledger<'_>, report: &mut Report) {
    let (mut scratch, mut task_scratch) = (Scratch::new(DIALECT), Scratch::new(DIALECT));
    for (place, _) in operations.placed() {
        let (field, is_readable) =
            report.gate(|report| scratch.read::<Message<'_, Operation<'_>>>(*place, report));
        let Some(operation) = field.get() else { continue };
        let ((), is_in_order) = report.gate(|report| check_envelope(place, operation, ledger, report));
        let is_valid = is_readable && is_in_order;

        match operation.launch.get() {
            Some(body) if operation.kind.is(OperationType::LAUNCH) => {
                launch::check_all(body, is_valid, &mut task_scratch, ledger, report)
            }
            Some(body) => launch::only_read(body, &mut task_scratch, report),
            None => {}
        }
        if operation.kind.is(OperationType::LAUNCH_GROUP)
            && let Some(body) = operation.launch_group.get()
        {
            group::check(&operation.launch_group.place, body, is_valid, ledger, report);
        } else if let (Some(effect), true) = report.gate(|report| check_change(operation, ledger, report))
            && is_valid
        {
            apply(operation, &effect, ledger, report);
        }
    }
}

/// Reads the operations in a call of another type, which the master parses and then drops.
pub fn only_read(operations: &List<'_, Unread>, report: &mut Report) {
    let (mut scratch, mut task_scratch) = (Scratch::new(DIALECT), Scratch::new(DIALECT));
    for (place, _) in operations.placed() {
        if let Some(body) = scratch
            .read::<Message<'_, Operation<'_>>>(*place, report)
            .get()
            .and_then(|operation| operation.launch.get())
        {
            launch::only_read(body, &mut task_scratch, report);
        }
    }
}

fn check_envelope(place: &Place<'_>, operation: &Operation<'_>, ledger: &Ledger<'_>, report: &mut Report) {
    if operation.kind.is_unset() {
        report.required(&TYPE, &operation.kind, operation.kind.expectation());
        return;
    }
    let Some(kind) = operation.kind.get() else { return };
    check_body(&BODY, place, kind, report);

    let id = &operation.id.place;
    if !operation.id.is_present() {
        return;
    }
    if matches!(kind, OperationType::LAUNCH | OperationType::LAUNCH_GROUP) {
        report.forbidden(&ID_LAUNCH, id, format!("must not be set for type {}", kind.name()));
    } else if ledger.agent_lacks(AgentCapability::RESOURCE_PROVIDER) {
        ledger.check_capability(&ID_CAPABILITY, id, AgentCapability::RESOURCE_PROVIDER, report);
    } else if first_resource(operation).is_some_and(|resource| resource.provider_id.is_absent()) {
        ledger.check_capability(&ID_CAPABILITY, id, AgentCapability::AGENT_OPERATION_FEEDBACK, report);
    }
}

fn first_resource<'a>(operation: &Operation<'a>) -> Option<WholeResource<'a>> {
    let first = |list: &Resources<'a>| list.values().next();
    match operation.kind.get()? {
        OperationType::RESERVE => first(&operation.reserve.get()?.resources),
        OperationType::UNRESERVE => first(&operation.unreserve.get()?.resources),
        OperationType::CREATE => first(&operation.create.get()?.volumes),
        OperationType::DESTROY => first(&operation.destroy.get()?.volumes),
        OperationType::GROW_VOLUME => operation.grow_volume.get()?.volume.get(),
        OperationType::SHRINK_VOLUME => operation.shrink_volume.get()?.volume.get(),
        OperationType::CREATE_DISK => operation.create_disk.get()?.source.get(),
        OperationType::DESTROY_DISK => operation.destroy_disk.get()?.source.get(),
        OperationType::UNKNOWN | OperationType::LAUNCH | OperationType::LAUNCH_GROUP => None,
    }
}

fn check_change<'a>(
    operation: &'a Operation<'a>,
    ledger: &mut Ledger<'_>,
    report: &mut Report,
) -> Option<Effect<'a>> {
    match operation.kind.get()? {
        OperationType::RESERVE => operation
            .reserve
            .get()
            .map(|body| reserve::reserve(&body.resources, &body.source, ledger, report)),
        OperationType::UNRESERVE => {
            operation.unreserve.get().map(|body| reserve::unreserve(&body.resources, ledger, report))
        }
        OperationType::CREATE => {
            operation.create.get().map(|body| volumes::create(&body.volumes, ledger, report))
        }
        OperationType::DESTROY => {
            operation.destroy.get().map(|body| volumes::destroy(&body.volumes, ledger, report))
        }
        OperationType::GROW_VOLUME => {
            let body = operation.grow_volume.get()?;
            resize::grow(&operation.grow_volume.place, &body.volume, &body.addition, ledger, report)
        }
        OperationType::SHRINK_VOLUME => {
            let body = operation.shrink_volume.get()?;
            resize::shrink(&operation.shrink_volume.place, &body.volume, &body.subtract, ledger, report)
        }
        OperationType::CREATE_DISK => disks::create(&operation.create_disk, ledger, report),
        OperationType::DESTROY_DISK => disks::destroy(&operation.destroy_disk, ledger, report),
        OperationType::UNKNOWN | OperationType::LAUNCH | OperationType::LAUNCH_GROUP => None,
    }
}

fn apply(operation: &Operation<'_>, effect: &Effect<'_>, ledger: &mut Ledger<'_>, report: &mut Report) {
    let is_destroy = operation.kind.is(OperationType::DESTROY);
    if let Some(pool) = &mut ledger.pool {
        if is_destroy
            && !report.gate(|report| volumes::check_last_copies(&effect.ends, pool.left(), report)).1
        {
            return;
        }
        if let Err(shortfall) = pool.convert(&effect.steps) {
            report.invalid(&FIT, effect.place, shortfall);
            return;
        }
        if is_destroy || operation.kind.is(OperationType::CREATE) {
            pool.forget_lent();
        }
    }
    // A provider keeps track of its own volumes.
    let is_checkpointed = |volume: &&Resource| volume.identity.provider.is_none();
    for volume in effect.ends.iter().map(|item| &item.resource).filter(is_checkpointed) {
        ledger.workload().checkpointed.remove(&volume.unallocated());
    }
    for volume in effect.begins.iter().filter(is_checkpointed) {
        ledger.workload().checkpointed.insert(volume.unallocated());
    }
}
