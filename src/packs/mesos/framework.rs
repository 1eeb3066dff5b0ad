//! Frameworks: their roles, their settings, and what they cannot change.

use std::collections::HashSet;

use super::constraints;
use super::examples::{FRAMEWORK, ONLY_FRAMEWORK};
use super::master::{self, Master};
use super::model::{FrameworkCapability, FrameworkInfo, Quantities, Subscription, Texts};
use super::names::{Roles, check_id, check_role};
use crate::engine::reader::Arena;
use crate::engine::{Class, Report, Rule, RuleRef, rules};
use crate::field::text::Quoted;
use crate::json::Value;

/// 2^63, past which a number of nanoseconds does not fit an `i64`.
const MAX_NANOSECONDS: f64 = i64::MAX as f64;

macro_rules! minimum {
    ($quantities:literal) => {
        concat!(
            "spec: {framework_info: {offer_filters: {eng: {min_allocatable_resources: {quantities: \
            [{quantities: {",
            $quantities,
            "}}]}}}}}"
        )
    };
}

rules! {
    ROLE = "mesos/framework-role" {
        summary: "a MULTI_ROLE framework has no `role`",
        why: "Its roles are those in `roles`. A written `*` counts too.",
        base: FRAMEWORK,
        failing: "spec: {framework_info: {role: eng, capabilities: [{type: MULTI_ROLE}]}}",
        passing: "spec: {framework_info: {roles: [eng], capabilities: [{type: MULTI_ROLE}]}}",
    }
    ROLES = "mesos/framework-roles" {
        summary: "only a MULTI_ROLE framework has `roles`",
        why: "Without that capability it could not tell which role an offer is for.",
        base: FRAMEWORK,
        failing: "spec: {framework_info: {roles: [eng]}}",
        passing: "spec: {framework_info: {role: eng}}",
    }
    ROLES_DUPLICATE = "mesos/framework-roles-duplicate" {
        summary: "a framework lists each role once",
        why: "The master refuses a list with repeats.",
        base: FRAMEWORK,
        failing: "spec: {framework_info: {roles: [eng, eng], capabilities: [{type: MULTI_ROLE}]}}",
        passing: "spec: {framework_info: {roles: [eng, ads], capabilities: [{type: MULTI_ROLE}]}}",
    }
    FAILOVER_TIMEOUT = "mesos/framework-failover-timeout" {
        summary: "the failover timeout is within about 292 years",
        why: "Mesos holds it as a 64-bit number of nanoseconds.",
        base: FRAMEWORK,
        failing: "spec: {framework_info: {failover_timeout: 10000000000}}",
        passing: "spec: {framework_info: {failover_timeout: 604800}}",
    }
    FILTER_EMPTY = "mesos/offer-filter-empty" {
        summary: "each minimum of an offer filter names a resource",
        why: "An empty one would let every offer through. To have no minimum, list none.",
        base: FRAMEWORK,
        failing: minimum!(""),
        passing: minimum!("cpus: {value: 1}"),
    }
    FILTER_QUANTITY = "mesos/offer-filter-quantity" {
        summary: "a minimum of an offer filter is a finite number, and not negative",
        why: "It is compared with the amounts of an offer.",
        base: FRAMEWORK,
        failing: minimum!("cpus: {value: -1}"),
        passing: minimum!("cpus: {value: 0}"),
    }
    SUPPRESSED_ROLE = "mesos/suppressed-role" {
        summary: "a framework suppresses only roles that it has",
        why: "It gets no offers for any other role to begin with.",
        base: FRAMEWORK,
        failing: "spec: {framework_info: {role: eng}, suppressed_roles: [ads]}",
        passing: "spec: {framework_info: {role: eng}, suppressed_roles: [eng]}",
    }
    PRINCIPAL = "mesos/framework-principal" {
        summary: "a framework's principal is the caller's",
        why: "Nobody may subscribe in the name of another. A user whose name lacks the principal prefix is \
            not held to this.",
        base: FRAMEWORK,
        given: "{user: 'mesos:batch'}",
        failing: "spec: {framework_info: {principal: ops}}",
        passing: "spec: {framework_info: {principal: batch}}",
    }
    PRINCIPAL_IMMUTABLE = "mesos/framework-principal-immutable" {
        class: Class::Transition,
        summary: "a framework keeps its principal, or its lack of one",
        why: "Another principal could otherwise take over its tasks.",
        base: FRAMEWORK,
        given: "{old: {spec: {framework_info: {principal: batch}}}}",
        failing: "spec: {framework_info: {principal: ops}}",
        passing: "spec: {framework_info: {principal: batch, name: nightly}}",
    }
    USER_IMMUTABLE = "mesos/framework-user-immutable" {
        class: Class::Transition,
        summary: "a framework keeps its user",
        why: "Its executors already run as that user.",
        base: FRAMEWORK,
        given: "{old: {}}",
        failing: "spec: {framework_info: {user: root}}",
        passing: "spec: {framework_info: {name: nightly}}",
    }
    CHECKPOINT_IMMUTABLE = "mesos/framework-checkpoint-immutable" {
        class: Class::Transition,
        summary: "a framework keeps its choice of checkpointing",
        why: "Agents have stored, or not stored, its running tasks by that choice.",
        base: FRAMEWORK,
        given: "{old: {}}",
        failing: "spec: {framework_info: {checkpoint: true}}",
        passing: "spec: {framework_info: {checkpoint: false}}",
    }
    RESUBSCRIBE_IGNORED = "mesos/resubscribe-ignored" {
        class: Class::Advice,
        summary: "a framework subscribes again with the user and checkpointing that it has",
        why: "The master accepts other values, and keeps the old ones.",
        given: ONLY_FRAMEWORK,
        failing: "spec: {type: SUBSCRIBE, subscribe: {framework_info: {id: {value: F1}, name: batch, user: \
            root}}}",
        passing: "spec: {type: SUBSCRIBE, subscribe: {framework_info: {id: {value: F1}, name: batch, user: \
            svc}}}",
    }
}

/// The ways in which a framework comes to replace the one that the master has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    /// A write to a MesosFramework.
    Edit,
    Subscribe,
    UpdateFramework,
}

pub fn check_object(spec: &Subscription<'_>, master: &Master<'_>, report: &mut Report) {
    let arena = Arena::new();
    check(spec, master.request.old.and_then(|old| stored(old, &arena)), Change::Edit, master, report);
    if let Some(info) = spec.framework_info.get()
        && let Some(id) = master.own_id(info.id.id_or_empty())
    {
        master.check_id_is_free(&master::FRAMEWORKS, id, &info.id, report);
    }
}

/// The FrameworkInfo of a stored MesosFramework.
pub fn stored<'a>(object: Value<'a>, arena: &'a Arena) -> Option<&'a FrameworkInfo<'a>> {
    master::stored_spec::<Subscription<'a>>(object, arena).framework_info.get()
}

pub fn check(
    spec: &Subscription<'_>,
    old: Option<&FrameworkInfo<'_>>,
    change: Change,
    master: &Master<'_>,
    report: &mut Report,
) {
    let mut own_roles = None;
    if let Some(info) = spec.framework_info.get() {
        check_info(info, report);
        own_roles = roles(info);
        if change != Change::UpdateFramework
            && let Some(caller) = master.caller
            && info.principal.get().is_some_and(|principal| principal != caller)
        {
            report.forbidden(
                &PRINCIPAL,
                &info.principal,
                format!("must be {}, the caller's principal", Quoted(caller)),
            );
        }
        if let Some(old) = old {
            check_change(info, old, change, master.caller, report);
        }
    }
    if let Some(roles) = &own_roles {
        check_suppressed(&spec.suppressed_roles, roles, report);
    }
    if let Some(constraints) = spec.offer_constraints.get() {
        constraints::check(constraints, own_roles.as_ref(), report);
    }
}

/// The roles of a framework, unless it is unclear what they are.
pub fn roles<'a>(info: &FrameworkInfo<'a>) -> Option<Roles<'a>> {
    if info.has(FrameworkCapability::MULTI_ROLE)? {
        (info.role.is_absent() && !info.roles.has_gaps()).then(|| info.roles.values().collect())
    } else if info.roles.holds_nothing() {
        info.role.or("*").map(|role| Roles::from([role]))
    } else {
        None
    }
}

/// What must hold of any FrameworkInfo, also of one that an agent reports.
pub fn check_info(info: &FrameworkInfo<'_>, report: &mut Report) {
    check_roles(info, report);
    // An empty id is one that the master has yet to assign.
    if info.id.id() != Some("") {
        check_id(&info.id, report);
    }
    if info.failover_timeout.get().is_some_and(|seconds| (seconds * 1e9).abs() > MAX_NANOSECONDS) {
        report.invalid(
            &FAILOVER_TIMEOUT,
            &info.failover_timeout,
            "must be within 9223372036 seconds of zero",
        );
    }
    let filters = info
        .offer_filters
        .entries()
        .iter()
        .filter_map(|filter| filter.get()?.min_allocatable_resources.get());
    filters
        .flat_map(|minimums| minimums.quantities.values())
        .for_each(|minimum| check_minimum(minimum, report));
}

fn check_roles(info: &FrameworkInfo<'_>, report: &mut Report) {
    match info.has(FrameworkCapability::MULTI_ROLE) {
        Some(true) if info.role.is_present() => {
            report
                .forbidden(&ROLE, &info.role, "a framework with the capability MULTI_ROLE uses roles instead")
                .gates_later_rules();
        }
        Some(false) if info.roles.values().next().is_some() => {
            report.forbidden(&ROLES, &info.roles, "needs the capability MULTI_ROLE").gates_later_rules();
        }
        _ => {}
    }
    check_role(&info.role, report);
    let mut seen = HashSet::new();
    for field in info.roles.items() {
        if field.get().is_some_and(|role| !seen.insert(role)) {
            report.duplicate(&ROLES_DUPLICATE, field, "");
        } else {
            check_role(field, report);
        }
    }
}

fn check_minimum(Quantities { quantities }: &Quantities<'_>, report: &mut Report) {
    if quantities.is_empty() {
        report.required(&FILTER_EMPTY, quantities, "must name at least one resource");
    }
    for scalar in quantities.entries().iter().filter_map(|entry| entry.get()) {
        if scalar.value.get().is_some_and(|amount| amount < 0.0 || amount != 0.0 && !amount.is_normal()) {
            report.invalid(
                &FILTER_QUANTITY,
                &scalar.value,
                "must be 0, or positive, finite and not subnormal",
            );
        }
    }
}

fn check_suppressed(suppressed: &Texts<'_>, roles: &Roles<'_>, report: &mut Report) {
    for (place, _) in suppressed.placed().filter(|(_, role)| !roles.contains(role)) {
        report.invalid(&SUPPRESSED_ROLE, place, "must be one of the framework's roles");
    }
}

/// The old values are never shown: a call need not come from one who may read the framework.
fn check_change(
    new: &FrameworkInfo<'_>,
    old: &FrameworkInfo<'_>,
    change: Change,
    caller: Option<&str>,
    report: &mut Report,
) {
    // A call is compared with a fact, not with its own stored copy, and so is ratcheted like any other rule.
    let class = if change == Change::Edit { Class::Transition } else { Class::State };
    let immutable = |rule: &'static Rule| RuleRef { class, ..rule.into() };

    let filled_in = if change == Change::Subscribe { caller } else { None };
    if let (Some(principal), Some(old)) = (new.principal.readable(), old.principal.readable())
        && principal.or(filled_in) != old.or(filled_in)
    {
        report.forbidden(
            immutable(&PRINCIPAL_IMMUTABLE),
            &new.principal,
            "cannot be changed, added or removed",
        );
    }

    for (rule, place, differs) in [
        (&USER_IMMUTABLE, &new.user.place, new.user.get().zip(old.user.get()).map(|(new, old)| new != old)),
        (
            &CHECKPOINT_IMMUTABLE,
            &new.checkpoint.place,
            new.checkpoint.or(false).zip(old.checkpoint.or(false)).map(|(new, old)| new != old),
        ),
    ] {
        match (differs, change) {
            (Some(true), Change::Subscribe) => {
                report.forbidden(
                    &RESUBSCRIBE_IGNORED,
                    place,
                    "cannot be changed, so the master keeps the old value",
                );
            }
            (Some(true), _) => {
                report.forbidden(immutable(rule), place, "cannot be changed");
            }
            _ => {}
        }
    }
}
