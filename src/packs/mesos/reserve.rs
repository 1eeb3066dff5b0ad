//! RESERVE and UNRESERVE, and what they share with CREATE and DESTROY.

use super::algebra::{Resource, Sum};
use super::effect::Effect;
use super::examples::{ONLY_AGENT, OPERATOR_CALL, STATE};
use super::items::{Item, Items};
use super::ledger::Ledger;
use super::model::{AgentCapability, Resources, Text};
use super::pool::Conversion;
use super::usage;
use crate::engine::{Report, Rule, rules};
use crate::field::text::Quoted;

/// A patch that makes the base operator call reserve these resources, after those of the `source`.
macro_rules! reserving {
    ($($resource:expr),* $(; $($source:expr),*)?) => {
        operator!("RESERVE_RESOURCES", "reserve_resources",
            list!("resources" $(, $resource)*) $(, list!("source" $(, $source)*))?)
    };
}
#[cfg(test)]
pub(super) use reserving;

rules! {
    NONE = "mesos/resources-none" {
        summary: "an operation on resources or volumes names at least one",
        why: "The master tells from them which provider is to carry it out.",
        given: STATE,
        failing: accept!(reserve!()),
        passing: accept!(reserve!(scalar!("cpus", 1, reserved!("eng")))),
    }
    PROVIDER_SINGLE = "mesos/provider-single" {
        summary: "the resources of an operation are all the agent's own, or all of one provider",
        why: "One party carries the operation out.",
        base: OPERATOR_CALL,
        given: ONLY_AGENT,
        failing: reserving!(scalar!("cpus", 1, reserved!("eng")),
            scalar!("disk", 64, reserved!("eng"), "provider_id: {value: P1}")),
        passing: reserving!(scalar!("cpus", 1, reserved!("eng")), scalar!("disk", 64, reserved!("eng"))),
    }
    NOT_DYNAMIC = "mesos/not-dynamic" {
        summary: "what is reserved or unreserved has a dynamic reservation last",
        why: "Both operations name the resources as they are while reserved. A `role` alone is a static \
            reservation.",
        given: STATE,
        failing: accept!(reserve!(scalar!("cpus", 1, "role: eng"))),
        passing: accept!(reserve!(scalar!("cpus", 1, "role: eng, reservation: {}"))),
    }
    HIERARCHICAL_ROLE = "mesos/capability-hierarchical-role" {
        summary: "a reservation or volume for a nested role is on an agent with HIERARCHICAL_ROLE",
        why: "An older agent would take the slash in the role for one of its own paths.",
        base: OPERATOR_CALL,
        given: ONLY_AGENT,
        failing: reserving!(scalar!("cpus", 1, reserved!("eng/ci"))),
        passing: reserving!(scalar!("cpus", 1, reserved!("eng"))),
    }
    REFINEMENT = "mesos/capability-refinement" {
        summary: "a refined reservation is on an agent with RESERVATION_REFINEMENT",
        why: "An older agent stores resources in a format that holds one reservation.",
        base: OPERATOR_CALL,
        given: with!(agent!(capable!("HIERARCHICAL_ROLE"))),
        failing: reserving!(scalar!("cpus", 1, reserved!("eng", "eng/ci"))),
        passing: reserving!(scalar!("cpus", 1, reserved!("eng/ci"))),
    }
    PRINCIPAL = "mesos/reserve-principal" {
        summary: "a new reservation names the principal who makes it",
        why: "Who may undo it is decided by that name. In an ACCEPT it is the framework's principal. With \
            none, any will do.",
        base: OPERATOR_CALL,
        given: concat!("{user: 'mesos:ops', ", list!("with", agent!()), "}"),
        failing: reserving!(scalar!("cpus", 1, "reservations: [{type: DYNAMIC, role: eng, principal: batch}]")),
        passing: reserving!(scalar!("cpus", 1, "reservations: [{type: DYNAMIC, role: eng, principal: ops}]")),
    }
    ALLOCATION_ROLE = "mesos/reserve-allocation-role" {
        summary: "a framework reserves resources for the role that they were offered to",
        why: "It cannot move one role's share to another.",
        given: STATE,
        failing: accept!(reserve!(scalar!("cpus", 1, reserved!("ads")))),
        passing: accept!(reserve!(scalar!("cpus", 1, reserved!("eng")))),
    }
    FRAMEWORK_ROLE = "mesos/reserve-framework-role" {
        summary: "a framework reserves resources only for a role that it has",
        why: "It may have dropped the role since the offer was made.",
        given: with!(framework!("role: ads"), agent!(),
            offer!("offer-1": "O1" to "F1" on "S1", "allocation_info: {role: eng}",
                list!("resources", scalar!("cpus", 4)))),
        failing: accept!(reserve!(scalar!("cpus", 1, reserved!("eng")))),
        passing: given!(state!(), accept!(reserve!(scalar!("cpus", 1, reserved!("eng"))))),
    }
    ALLOCATED = "mesos/reserve-allocated" {
        summary: "an operator reserves resources without `allocation_info`",
        why: "That field belongs to an offer, and an operator has none.",
        base: OPERATOR_CALL,
        given: ONLY_AGENT,
        failing: reserving!(scalar!("cpus", 1, reserved!("eng"), "allocation_info: {role: eng}")),
        passing: reserving!(scalar!("cpus", 1, reserved!("eng"))),
    }
    SOURCE_SCHEDULER = "mesos/reserve-source-scheduler" {
        summary: "a framework's RESERVE has no `source`",
        why: "Only an operator may move a reservation from one role to another.",
        given: STATE,
        failing: accept!(operation!("RESERVE", "reserve",
            list!("source", scalar!("cpus", 1)), list!("resources", scalar!("cpus", 1, reserved!("eng"))))),
        passing: accept!(reserve!(scalar!("cpus", 1, reserved!("eng")))),
    }
    SOURCE_UNIFORM = "mesos/reserve-source-uniform" {
        summary: "where a reservation is moved, each of the two lists has one set of reservations",
        why: "One call moves resources from one reservation to one other.",
        base: OPERATOR_CALL,
        given: ONLY_AGENT,
        failing: reserving!(scalar!("cpus", 2, reserved!("eng")); scalar!("cpus", 1, reserved!("ads")),
            scalar!("cpus", 1)),
        passing: reserving!(scalar!("cpus", 2, reserved!("eng")); scalar!("cpus", 2, reserved!("ads"))),
    }
    SOURCE_DIFFERS = "mesos/reserve-source-differs" {
        summary: "where a reservation is moved, the two lists differ in nothing else",
        why: "The same resources only change hands.",
        base: OPERATOR_CALL,
        given: ONLY_AGENT,
        failing: reserving!(scalar!("cpus", 2, reserved!("eng")); scalar!("cpus", 1, reserved!("ads"))),
        passing: reserving!(scalar!("cpus", 2, reserved!("eng")); scalar!("cpus", 2, reserved!("ads"))),
    }
    UNRESERVE_VOLUME = "mesos/unreserve-volume" {
        summary: "a persistent volume is not unreserved",
        why: "Its data would be offered to every role. Destroy the volume first.",
        given: state!(offered: [volume!("db", 64), scalar!("disk", 64, reserved!("eng"))]),
        failing: accept!(unreserve!(volume!("db", 64))),
        passing: accept!(unreserve!(scalar!("disk", 64, reserved!("eng")))),
    }
}

pub fn reserve<'a>(
    list: &'a Resources<'a>,
    source: &Resources<'_>,
    ledger: &Ledger<'_>,
    report: &mut Report,
) -> Effect<'a> {
    let items = usage::checked_items(list, ledger.allocation(), report);
    let sources = usage::checked_items(source, ledger.allocation(), report);
    let has_source = source.values().next().is_some();
    if has_source && ledger.is_operator {
        check_move((source, &sources), (list, &items), report);
    } else {
        check_not_empty(list, report);
        if has_source {
            report.forbidden(&SOURCE_SCHEDULER, source, "may be set only in an operator call");
        }
    }
    check_provider(items.iter(), report);

    for item in items.iter() {
        if ledger.is_operator && item.written.allocation_info.is_present() {
            report.forbidden(
                &ALLOCATED,
                &item.written.allocation_info,
                "must not be set in an operator call",
            );
        }
        if check_dynamic(item, report) {
            check_agent_can_hold(item, ledger, report);
            if let Some(reservation) = item.written.last_reservation() {
                check_principal(&PRINCIPAL, &reservation.principal, ledger, report);
            }
            if !ledger.is_operator {
                check_roles(item, ledger, report);
            }
        }
    }
    if !ledger.is_operator {
        usage::check_allocation(&items, ledger.allocation(), report);
    }
    let takes = items.resources().map(Resource::without_last_reservation).collect();
    Effect::new(&list.place, [Conversion { takes, gives: items.resources().collect() }])
}

pub fn unreserve<'a>(list: &'a Resources<'a>, ledger: &Ledger<'_>, report: &mut Report) -> Effect<'a> {
    let items = usage::checked_items(list, ledger.allocation(), report);
    check_not_empty(list, report);
    check_provider(items.iter(), report);
    for item in items.iter() {
        check_dynamic(item, report);
        if let Some(disk) = item.written.disk.get().filter(|disk| disk.persistence.is_present()) {
            report.forbidden(
                &UNRESERVE_VOLUME,
                &disk.persistence,
                "a volume must be destroyed before its disk is unreserved",
            );
        }
    }
    Effect::new(
        &list.place,
        items.resources().map(|reserved| Conversion::of(reserved, &reserved.without_last_reservation())),
    )
}

pub fn check_not_empty(list: &Resources<'_>, report: &mut Report) {
    if list.holds_nothing() {
        report.required(&NONE, list, "must have at least one item");
    }
}

/// For a list that the master adds up first.
pub fn check_sum_not_empty(list: &Resources<'_>, items: &Items<'_>, report: &mut Report) -> bool {
    let is_empty = items.is_sound() && items.non_empty().next().is_none();
    if is_empty {
        report.required(&NONE, list, "must have at least one item that is not empty");
    }
    !is_empty
}

pub fn check_provider<'i>(mut items: impl Iterator<Item = &'i Item<'i>>, report: &mut Report) {
    let Some(first) = items.next() else { return };
    for item in items.filter(|item| item.identity.provider != first.identity.provider) {
        report.invalid(
            &PROVIDER_SINGLE,
            &item.written.provider_id,
            "must be the same as that of the first item, or be absent from both",
        );
    }
}

pub fn check_agent_can_hold(item: &Item<'_>, ledger: &Ledger<'_>, report: &mut Report) {
    if item.identity.reservation_role().is_some_and(|role| role.contains('/')) {
        let role = &item.written.reservation_role().place;
        ledger.check_capability(&HIERARCHICAL_ROLE, role, AgentCapability::HIERARCHICAL_ROLE, report);
    }
    if item.identity.reservations.len() > 1 {
        let reservations = &item.written.reservations.place;
        ledger.check_capability(&REFINEMENT, reservations, AgentCapability::RESERVATION_REFINEMENT, report);
    }
}

pub fn check_principal(rule: &'static Rule, field: &Text<'_>, ledger: &Ledger<'_>, report: &mut Report) {
    let Some(acting) = ledger.principal.filter(|acting| field.get() != Some(acting)) else { return };
    // The framework's principal was looked up, and so is not shown.
    let detail = match ledger.master.caller {
        Some(caller) if caller == acting => format!("must be {}, the caller's principal", Quoted(caller)),
        _ => "must be the framework's principal".to_owned(),
    };
    if field.is_absent() {
        report.required(rule, field, detail);
    } else {
        report.forbidden(rule, field, detail);
    }
}

fn check_dynamic(item: &Item<'_>, report: &mut Report) -> bool {
    let is_dynamic = item.identity.is_dynamic();
    if !is_dynamic {
        report
            .invalid(&NOT_DYNAMIC, item.place, "must have a last reservation of type DYNAMIC")
            .gates_later_rules();
    }
    is_dynamic
}

fn check_roles(item: &Item<'_>, ledger: &Ledger<'_>, report: &mut Report) {
    let field = item.written.reservation_role();
    match (field.get(), item.allocation_role(ledger.allocation())) {
        (Some(role), Some(allocated)) if role != allocated => {
            report.invalid(&ALLOCATION_ROLE, field, "must be the role that the resource is allocated to");
        }
        (Some(role), Some(_))
            if ledger.framework.as_ref().is_some_and(|framework| !framework.roles.contains(role)) =>
        {
            report.forbidden(&FRAMEWORK_ROLE, field, "must be one of the framework's roles");
        }
        // The check of a list's allocation passes over what is empty, but the master asks this of every item.
        (_, None) if item.is_empty() => usage::check_has_allocation_role(item, report),
        _ => {}
    }
}

fn check_move(from: (&Resources<'_>, &Items<'_>), to: (&Resources<'_>, &Items<'_>), report: &mut Report) {
    let [before, after] = [from, to].map(|(list, items)| {
        let mut counted = items.non_empty();
        let first = counted.next().map(|first| &first.identity.reservations);
        for item in counted.filter(|item| Some(&item.identity.reservations) != first) {
            report.invalid(&SOURCE_UNIFORM, item.place, "must have the same reservations as the first item");
        }
        (check_sum_not_empty(list, items, report) && items.is_sound())
            .then(|| Sum::from_iter(items.resources().map(Resource::unreserved)))
    });
    if before.zip(after).is_some_and(|(before, after)| before != after) {
        report.invalid(&SOURCE_DIFFERS, to.0, "must be the same as source, but for the reservations");
    }
}
