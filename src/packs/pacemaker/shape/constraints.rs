//! Locations, colocations and orders, each taken alone.

use super::resources::misplaced;
use super::{Faults, MAX_CONSTRAINTS};
use crate::engine::reader::Field;
use crate::engine::rules;
use crate::field::Reason;
use crate::packs::pacemaker::model::{Constraints, Location, NODE_NAME, NodeRule, ScoreLiteral, Text};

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
    for colocation in constraints.colocations.values() {
        check_score(&colocation.score, faults);
        check_attribute(&colocation.node_attribute, faults);
    }

    faults.at_most(&constraints.orders, MAX_CONSTRAINTS);
    constraints.orders.values().for_each(|order| faults.one_of(&order.kind, &["Mandatory", "Optional"]));
}

fn check_location(location: &Location<'_>, faults: &mut Faults<'_>) {
    check_score(&location.score, faults);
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
            Some("Eq" | "Ne") => _ = faults.required(&expression.value),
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
