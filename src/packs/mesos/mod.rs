//! Frameworks, agents, offers and calls, as the Apache Mesos master judges them.
//!
//! The master stops at the first fault. These rules go on, and skip only what a fault has made meaningless:
//! a bad resource is not added up, and a task or operation with a fault is not fitted into the offers.

#[macro_use]
mod examples;

mod agent;
mod algebra;
mod calls;
mod checks;
mod constraints;
mod container;
mod disks;
mod effect;
mod environment;
mod executor;
mod fingerprint;
mod framework;
mod group;
mod items;
mod json;
mod kinds;
mod launch;
mod ledger;
mod master;
mod message;
mod model;
mod names;
mod offers;
mod operations;
mod payload;
mod pool;
mod reservations;
mod reserve;
mod resize;
mod resources;
mod task;
#[cfg(test)]
mod tests;
mod usage;
mod volumes;

use self::master::{Master, spec};
use super::{NativeFormat, Options, Pack};
use crate::engine::reader::{Arena, Reader};
use crate::engine::{Facts, Ratchet, Report, Request};

/// The pack.
pub static PACK: Pack = Pack {
    name: "mesos",
    title: "Apache Mesos",
    resources: kinds::RESOURCES,
    reads: kinds::READS,
    subjects: &[
        json::RULES,
        names::RULES,
        resources::RULES,
        reservations::RULES,
        usage::RULES,
        framework::RULES,
        constraints::RULES,
        agent::RULES,
        master::RULES,
        calls::RULES,
        offers::RULES,
        operations::RULES,
        environment::RULES,
        container::RULES,
        checks::RULES,
        executor::RULES,
        task::RULES,
        launch::RULES,
        group::RULES,
        reserve::RULES,
        volumes::RULES,
        resize::RULES,
        disks::RULES,
    ],
    base: examples::SCHEDULER_CALL,
    validate,
    ratchet: Ratchet::UnchangedSpec,
    indexes: master::indexes,
    crds: kinds::crds,
    native_format: Some(NativeFormat::Payload(payload::recognise)),
    offline_kinds: kinds::OFFLINE,
    ..Pack::DEFAULT
};

fn validate(request: &Request<'_>, facts: &Facts<'_>, options: &Options, report: &mut Report) {
    let (arena, master) = (Arena::with_capacity(8 << 10), Master::new(request, facts, options));
    let (object, reader) = (request.object, &mut Reader::new(&arena, json::DIALECT, report));
    match &*request.kind.name {
        kinds::FRAMEWORK => framework::check_object(&spec(object, reader), &master, report),
        kinds::AGENT => agent::check(&spec(object, reader), &master, report),
        kinds::OFFER => offers::check_object(&spec(object, reader), &master, report),
        kinds::SCHEDULER_CALL => calls::check_scheduler(&spec(object, reader), &master, report),
        kinds::OPERATOR_CALL => calls::check_operator(&spec(object, reader), &master, report),
        kinds::TASK => payload::check_task(&spec(object, reader), &master, report),
        kinds::TASK_GROUP => payload::check_group(&spec(object, reader), &master, report),
        _ => {}
    }
}
