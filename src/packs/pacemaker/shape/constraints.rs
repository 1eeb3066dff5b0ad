//! Locations, colocations and orders, each taken alone.

use super::faults::Faults;
use super::limits::{MAX_CONSTRAINTS, MAX_RESOURCES, MAX_SETS};
use super::resources::misplaced;
use crate::engine::reader::Field;
use crate::engine::rules;
use crate::field::Reason;
use crate::packs::pacemaker::model::{
    ACTIONS, Colocation, Constraints, Location, NODE_NAME, NodeRule, ORDER_KINDS, Order, ROLES, ResourceSet,
    ScoreLiteral, Sets, Text,
};

const BESIDE_SETS: &str = "may not be given with resourceSets";

rules! {
    LOCATION_TARGET = "pacemaker/location-target" {
        summary: "a location has a node or a rule, not both",
        why: "Pacemaker's schema allows only one of them.",
        failing: "spec: {constraints: {locations: [{id: home, resource: db, score: 50, node: node1,
            rule: {expressions: [{attribute: ssd, operator: Defined}]}}]}}",
        passing: "spec: {constraints: {locations: [{id: home, resource: db, score: 50,
            rule: {expressions: [{attribute: ssd, operator: Defined}]}}]}}",
    }
    ATTRIBUTE_BUILTIN = "pacemaker/attribute-builtin" {
        summary: "the only built-in node attribute that is read is #uname",
        why: "The others, such as #id and #is_dc, are known only to a running cluster.",
        failing: "spec: {constraints: {colocations: [{id: near, resource: web, with: db, score: 9, nodeAttribute: '#id'}]}}",
        passing: "spec: {constraints: {colocations: [{id: near, resource: web, with: db, score: 9, nodeAttribute: '#uname'}]}}",
    }
}

pub(super) fn check(constraints: &Constraints<'_>, faults: &mut Faults<'_>) {
    faults.at_most(&constraints.locations, MAX_CONSTRAINTS);
    constraints.locations.values().for_each(|location| check_location(location, faults));

    faults.at_most(&constraints.colocations, MAX_CONSTRAINTS);
    constraints.colocations.values().for_each(|colocation| check_colocation(colocation, faults));

    faults.at_most(&constraints.orders, MAX_CONSTRAINTS);
    constraints.orders.values().for_each(|order| check_order(order, faults));
}

fn check_colocation(colocation: &Colocation<'_>, faults: &mut Faults<'_>) {
    let Colocation { resource, with, role, with_role, node_attribute, .. } = colocation;
    check_score(&colocation.score, faults);
    if colocation.sets.is_present() {
        [resource, with, role, with_role, node_attribute]
            .into_iter()
            .for_each(|field| misplaced(field, BESIDE_SETS, faults));
    } else {
        check_attribute(node_attribute, faults);
        faults.known(role, &ROLES);
        faults.known(with_role, &ROLES);
    }
    for set in check_sets(&colocation.sets, faults) {
        check_placing_set(set, faults);
        faults.one_of(&set.ordering, &["Group", "Listed"]);
    }
}

fn check_order(order: &Order<'_>, faults: &mut Faults<'_>) {
    let Order { first, then, first_action, then_action, .. } = order;
    faults.known(&order.kind, &ORDER_KINDS);
    if order.sets.is_present() {
        [first, then, first_action, then_action]
            .into_iter()
            .for_each(|field| misplaced(field, BESIDE_SETS, faults));
        misplaced(&order.require_all, BESIDE_SETS, faults);
    } else {
        faults.known(first_action, &ACTIONS);
        faults.known(then_action, &ACTIONS);
    }
    for set in check_sets(&order.sets, faults) {
        const DETAIL: &str = "has no meaning in an order";
        faults.known(&set.action, &ACTIONS);
        faults.known(&set.kind, &ORDER_KINDS);
        misplaced(&set.role, DETAIL, faults);
        misplaced(&set.score, DETAIL, faults);
        misplaced(&set.ordering, DETAIL, faults);
    }
}

/// Checks what the sets of all constraints have in common, and returns them.
fn check_sets<'a>(
    sets: &Sets<'a>,
    faults: &mut Faults<'_>,
) -> impl Iterator<Item = &'a ResourceSet<'a>> + use<'a> {
    if sets.is_present() && sets.is_empty() {
        faults.missing(sets, "give at least one set, or leave the field out");
    }
    faults.at_most(sets, MAX_SETS);
    for set in sets.values() {
        if set.resources.is_empty() {
            faults.missing(&set.resources, "a set has at least one resource");
        }
        faults.at_most(&set.resources, MAX_RESOURCES);
    }
    sets.values()
}

/// A set of a location or a colocation.
fn check_placing_set(set: &ResourceSet<'_>, faults: &mut Faults<'_>) {
    const DETAIL: &str = "has a meaning only in an order";
    faults.known(&set.role, &ROLES);
    faults.score(&set.score);
    misplaced(&set.action, DETAIL, faults);
    misplaced(&set.kind, DETAIL, faults);
    misplaced(&set.require_all, DETAIL, faults);
}

fn check_location(location: &Location<'_>, faults: &mut Faults<'_>) {
    check_score(&location.score, faults);
    faults.known(&location.role, &ROLES);
    if location.sets.is_present() {
        misplaced(&location.resource, BESIDE_SETS, faults);
    }
    for set in check_sets(&location.sets, faults) {
        const DETAIL: &str = "has no meaning in a location";
        check_placing_set(set, faults);
        misplaced(&set.sequential, DETAIL, faults);
        misplaced(&set.ordering, DETAIL, faults);
    }
    if location.rule.is_absent() && location.node.is_empty() {
        faults.missing(&location.node, "a location has a node or a rule");
    }
    if let Some(rule) = location.rule.get() {
        if location.node.is_present() {
            faults.add(&LOCATION_TARGET, Reason::Forbidden, &location.rule, "may not be given with node");
        }
        check_rule(rule, faults);
    }
}

fn check_rule(rule: &NodeRule<'_>, faults: &mut Faults<'_>) {
    faults.one_of(&rule.quantifier, &["All", "Any"]);
    if rule.expressions.is_empty() {
        faults.missing(&rule.expressions, "a rule has at least one expression");
    }
    for expression in rule.expressions.values() {
        faults.required(&expression.attribute);
        check_attribute(&expression.attribute, faults);
        match faults.required(&expression.operator) {
            Some("Eq" | "Ne") => {
                faults.required(&expression.value);
            }
            Some("Defined" | "NotDefined") => {
                misplaced(&expression.value, "only Eq and Ne have a value", faults)
            }
            Some(_) => faults.one_of(&expression.operator, &["Eq", "Ne", "Defined", "NotDefined"]),
            None => {}
        }
    }
}

fn check_score(score: &Field<'_, ScoreLiteral<'_>>, faults: &mut Faults<'_>) {
    match score.readable() {
        Some(None | Some(ScoreLiteral::Word(""))) => faults.missing(score, ""),
        _ => faults.score(score),
    }
}

fn check_attribute(attribute: &Text<'_>, faults: &mut Faults<'_>) {
    if attribute.get().is_some_and(|name| name.starts_with('#') && name != NODE_NAME) {
        let detail = format!("of the built-in attributes, only {NODE_NAME} is supported");
        faults.add(&ATTRIBUTE_BUILTIN, Reason::NotSupported, attribute, detail);
    }
}
