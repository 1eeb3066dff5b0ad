//! How a resource says that it is reserved: by `reservations`, the old way by `role` and `reservation`, or both.

use super::examples::OFFER;
use super::model::{Reservation, ReservationType, Resource};
use super::names::check_role;
use crate::engine::{Report, rules};
use crate::field::text::Quoted;

rules! {
    OLD_FIELDS = "mesos/old-reservation-fields" {
        summary: "the old `reservation` has neither a type nor a role",
        why: "In the old format it is always dynamic, and the role is the resource's.",
        base: OFFER,
        failing: offering!(scalar!("cpus", 1, "role: eng, reservation: {type: DYNAMIC}")),
        passing: offering!(scalar!("cpus", 1, "role: eng, reservation: {}")),
    }
    OLD_STAR = "mesos/old-reservation-star" {
        summary: "the old `reservation` comes with a role other than `*`",
        why: "A resource of the role `*`, which is the default, is unreserved.",
        base: OFFER,
        failing: offering!(scalar!("cpus", 1, "reservation: {principal: ops}")),
        passing: offering!(scalar!("cpus", 1, "role: eng, reservation: {principal: ops}")),
    }
    INCOMPLETE = "mesos/reservation-incomplete" {
        summary: "each of `reservations` has a type and a role",
        why: "Neither has a default.",
        base: OFFER,
        failing: offering!(scalar!("cpus", 1, "reservations: [{role: eng}]")),
        passing: offering!(scalar!("cpus", 1, reserved!("eng"))),
    }
    STAR = "mesos/reservation-star" {
        summary: "nothing is reserved for the role `*`",
        why: "That role stands for no reservation. Leave `reservations` out instead.",
        base: OFFER,
        failing: offering!(scalar!("cpus", 1, reserved!("*"))),
        passing: offering!(scalar!("cpus", 1)),
    }
    TYPE = "mesos/reservation-type" {
        summary: "a lone reservation is STATIC or DYNAMIC",
        why: "The type decides whether it can be undone.",
        base: OFFER,
        failing: offering!(scalar!("cpus", 1, "reservations: [{type: UNKNOWN, role: eng}]")),
        passing: offering!(scalar!("cpus", 1, "reservations: [{type: STATIC, role: eng}]")),
    }
    REFINEMENT_STATIC = "mesos/refinement-static" {
        summary: "only the first reservation is STATIC",
        why: "A static reservation is made when the agent starts, so there is none before it.",
        base: OFFER,
        failing: offering!(scalar!("cpus", 1,
            "reservations: [{type: DYNAMIC, role: eng}, {type: STATIC, role: eng/ci}]")),
        passing: offering!(scalar!("cpus", 1,
            "reservations: [{type: STATIC, role: eng}, {type: DYNAMIC, role: eng/ci}]")),
    }
    REFINEMENT_ROLE = "mesos/refinement-role" {
        summary: "each later reservation is for a role beneath the one before",
        why: "A role can pass its resources on only to its own descendants.",
        base: OFFER,
        failing: offering!(scalar!("cpus", 1, reserved!("eng", "engine"))),
        passing: offering!(scalar!("cpus", 1, reserved!("eng", "eng/ci"))),
    }
    BOTH_ROLE = "mesos/both-formats-role" {
        summary: "a `role` beside one reservation is that reservation's",
        why: "The two formats must say the same. A written `*` counts as a role.",
        base: OFFER,
        failing: offering!(scalar!("cpus", 1, "role: '*', reservations: [{type: STATIC, role: eng}]")),
        passing: offering!(scalar!("cpus", 1, "role: eng, reservations: [{type: STATIC, role: eng}]")),
    }
    BOTH_STATIC = "mesos/both-formats-static" {
        summary: "there is no old `reservation` beside a static one",
        why: "In the old format, that field makes a reservation dynamic.",
        base: OFFER,
        failing: offering!(scalar!("cpus", 1, "reservation: {}, reservations: [{type: STATIC, role: eng}]")),
        passing: offering!(scalar!("cpus", 1, "reservations: [{type: STATIC, role: eng}]")),
    }
    BOTH_PAIR = "mesos/both-formats-pair" {
        summary: "beside a dynamic reservation, `role` and `reservation` come together",
        why: "Either one alone would say something else in the old format.",
        base: OFFER,
        failing: offering!(scalar!("cpus", 1, "role: eng", reserved!("eng"))),
        passing: offering!(scalar!("cpus", 1, "role: eng, reservation: {}", reserved!("eng"))),
    }
    BOTH_DIFFER = "mesos/both-formats-differ" {
        summary: "both formats name the same principal and labels",
        why: "They describe one reservation.",
        base: OFFER,
        failing: offering!(scalar!("cpus", 1, "role: eng, reservation: {principal: ops}", reserved!("eng"))),
        passing: offering!(scalar!("cpus", 1, "role: eng, reservation: {}", reserved!("eng"))),
    }
    BOTH_REFINED = "mesos/both-formats-refined" {
        summary: "a refined reservation is written in the new format alone",
        why: "The old format has no way to say it.",
        base: OFFER,
        failing: offering!(scalar!("cpus", 1, "role: eng/ci", reserved!("eng", "eng/ci"))),
        passing: offering!(scalar!("cpus", 1, reserved!("eng", "eng/ci"))),
    }
}

pub fn check(resource: &Resource<'_>, report: &mut Report) {
    if resource.reservations.holds_nothing() {
        return check_old_format(resource, report);
    }
    check_each(resource, report);
    let mut reservations = resource.reservations.values();
    match (reservations.next(), reservations.next()) {
        (Some(only), None) if !resource.reservations.has_gaps() => check_lone(resource, only, report),
        (Some(_), Some(_)) => {
            let detail = "must not be set beside a refined reservation";
            if resource.role.is_present() {
                report.forbidden(&BOTH_REFINED, &resource.role, detail);
            }
            if resource.reservation.is_present() {
                report.forbidden(&BOTH_REFINED, &resource.reservation, detail);
            }
        }
        _ => {}
    }
}

fn check_old_format(resource: &Resource<'_>, report: &mut Report) {
    check_role(&resource.role, report);
    let Some(old) = resource.reservation.get() else { return };
    let detail = "may be set only in an item of reservations";
    if old.kind.is_present() {
        report.forbidden(&OLD_FIELDS, &old.kind, detail);
    }
    if old.role.is_present() {
        report.forbidden(&OLD_FIELDS, &old.role, detail);
    }
    if resource.role.or("*") == Some("*") {
        report.forbidden(&OLD_STAR, &resource.reservation, r#"needs a role other than "*" beside it"#);
    }
}

fn check_each(resource: &Resource<'_>, report: &mut Report) {
    let mut parent = None;
    for (position, reservation) in resource.reservations.values().enumerate() {
        if reservation.kind.is_absent() {
            report.required(&INCOMPLETE, &reservation.kind, reservation.kind.expectation());
        } else if position > 0 && reservation.kind.is(ReservationType::STATIC) {
            report.invalid(&REFINEMENT_STATIC, &reservation.kind, "only the first reservation may be static");
        }

        let mut role = check_role(&reservation.role, report);
        if reservation.role.is_absent() {
            report.required(&INCOMPLETE, &reservation.role, "");
        } else if role.take_if(|role| *role == "*").is_some() {
            report.invalid(&STAR, &reservation.role, "nothing can be reserved for the default role");
        }
        if let (Some(parent), Some(role)) = (parent, role)
            && !role.strip_prefix(parent).is_some_and(|rest| rest.starts_with('/'))
        {
            let detail = format!("must lie beneath {}, the role of the reservation before", Quoted(parent));
            report.invalid(&REFINEMENT_ROLE, &reservation.role, detail);
        }
        parent = role;
    }
}

fn check_lone(resource: &Resource<'_>, only: &Reservation<'_>, report: &mut Report) {
    let (role, old) = (&resource.role, &resource.reservation);
    if let Some(expected) =
        only.role.get().filter(|expected| role.get().is_some_and(|role| role != *expected))
    {
        report.invalid(
            &BOTH_ROLE,
            role,
            format!("must be {}, as in reservations, or be left out", Quoted(expected)),
        );
    }
    match only.kind.get() {
        Some(ReservationType::UNKNOWN) => {
            report.not_supported(&TYPE, &only.kind, &["STATIC", "DYNAMIC"]);
        }
        Some(ReservationType::STATIC) if old.is_present() => {
            report.forbidden(&BOTH_STATIC, old, "must not be set beside a static reservation");
        }
        Some(ReservationType::DYNAMIC) => check_both_dynamic(resource, only, report),
        _ => {}
    }
}

fn check_both_dynamic(resource: &Resource<'_>, new: &Reservation<'_>, report: &mut Report) {
    let detail = "beside a dynamic reservation, set both role and reservation, or neither";
    if resource.role.is_present() && resource.reservation.is_absent() {
        report.required(&BOTH_PAIR, &resource.reservation, detail);
    }
    let Some(old) = resource.reservation.get() else { return };
    if resource.role.is_absent() {
        report.required(&BOTH_PAIR, &resource.role, detail);
    }

    let detail = "must be the same as in reservations";
    if old.principal.or("").zip(new.principal.or("")).is_some_and(|(old, new)| old != new) {
        report.invalid(&BOTH_DIFFER, &old.principal, detail);
    }
    if !old.labels.is_unreadable() && !new.labels.is_unreadable() && old.labels.pairs() != new.labels.pairs()
    {
        report.invalid(&BOTH_DIFFER, &old.labels, detail);
    }
}
