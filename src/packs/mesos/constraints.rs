//! The constraints by which a framework narrows down its offers.

use super::examples::FRAMEWORK;
use super::model::{OfferConstraints, Predicate, RoleConstraints, Selector};
use super::names::Roles;
use crate::engine::{Report, rules};
use crate::field::re2;

rules! {
    ROLE = "mesos/constraint-role" {
        summary: "a framework constrains only roles that it has",
        why: "It gets no offers for any other role.",
        base: FRAMEWORK,
        failing: concat!(
            "spec: {offer_constraints: {role_constraints: {ads: {groups: [{attribute_constraints: ",
            "[{selector: {attribute_name: ssd}, predicate: {exists: {}}}]}]}}}}"
        ),
        passing: constraint!("attribute_name: ssd", "exists: {}"),
    }
    EMPTY = "mesos/constraint-empty" {
        summary: "a role's constraints have a group, and each group has a constraint",
        why: "It would be unclear whether an empty list matches every agent or none.",
        base: FRAMEWORK,
        failing: "spec: {offer_constraints: {role_constraints: {'*': {groups: []}}}}",
        passing: constraint!("attribute_name: ssd", "exists: {}"),
    }
    SELECTOR = "mesos/constraint-selector" {
        summary: "a constraint selects an attribute or a pseudoattribute",
        why: "The predicate needs something to be applied to.",
        base: FRAMEWORK,
        failing: constraint!("", "exists: {}"),
        passing: constraint!("pseudoattribute_type: ZONE", "exists: {}"),
    }
    PREDICATE = "mesos/constraint-predicate" {
        summary: "a constraint has a predicate",
        why: "There is no default one.",
        base: FRAMEWORK,
        failing: constraint!("attribute_name: rack", ""),
        passing: constraint!("attribute_name: rack", "text_equals: {value: r1}"),
    }
    REGEX = "mesos/constraint-regex" {
        summary: "a constraint's pattern is in RE2 syntax",
        why: "The master compiles it with RE2, which has neither look-around nor back-references.",
        base: FRAMEWORK,
        failing: constraint!("attribute_name: rack", "text_matches: {regex: '(?!r1).*'}"),
        passing: constraint!("attribute_name: rack", "text_not_matches: {regex: 'r1.*'}"),
    }
}

pub fn check(constraints: &OfferConstraints<'_>, roles: Option<&Roles<'_>>, report: &mut Report) {
    for entry in constraints.role_constraints.entries() {
        let role = entry.place.key();
        if roles.is_some_and(|roles| !roles.contains(role)) {
            report.invalid(&ROLE, entry, "must be one of the framework's roles").showing(role);
        }
        if let Some(constraints) = entry.get() {
            check_groups(constraints, report);
        }
    }
}

fn check_groups(RoleConstraints { groups }: &RoleConstraints<'_>, report: &mut Report) {
    if groups.holds_nothing() {
        report.required(&EMPTY, groups, "must have at least one group");
    }
    for constraints in groups.values().map(|group| &group.attribute_constraints) {
        if constraints.holds_nothing() {
            report.required(&EMPTY, constraints, "must have at least one constraint");
        }
        for constraint in constraints.values() {
            if constraint.selector.get().is_some_and(selects_nothing) {
                report.required(
                    &SELECTOR,
                    &constraint.selector,
                    "must have attribute_name or pseudoattribute_type",
                );
            }
            let Some(predicate) = constraint.predicate.get() else { continue };
            if says_nothing(predicate) {
                let detail = "must have exists, not_exists, text_equals, text_not_equals, text_matches or \
                    text_not_matches";
                report.required(&PREDICATE, &constraint.predicate, detail);
            }
            for pattern in
                [predicate.text_matches.get(), predicate.text_not_matches.get()].into_iter().flatten()
            {
                if let Some(Err(fault)) = pattern.regex.get().map(re2::check) {
                    report.invalid(&REGEX, &pattern.regex, format!("must be in RE2 syntax: {fault}"));
                }
            }
        }
    }
}

fn selects_nothing(selector: &Selector<'_>) -> bool {
    selector.attribute_name.is_absent() && selector.pseudoattribute_type.is_unset()
}

fn says_nothing(predicate: &Predicate<'_>) -> bool {
    predicate.exists.is_absent()
        && predicate.not_exists.is_absent()
        && predicate.text_equals.is_absent()
        && predicate.text_not_equals.is_absent()
        && predicate.text_matches.is_absent()
        && predicate.text_not_matches.is_absent()
}
