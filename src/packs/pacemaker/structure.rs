//! Stage 2: constraints that cannot work on any set of nodes.

use super::Weight;
use super::explain::{cycles, name};
use super::scheduler::{Configuration, Graph, Variant};
use crate::engine::{Report, rules};
use crate::field::text::Quoted;

rules! {
    COLOCATION_NON_COLOCATED_GROUP = "pacemaker/colocation-non-colocated-group" {
        summary: "neither end of an INFINITY colocation is a group with colocated: false",
        why: "Such a group has no one node. Pacemaker drops the constraint, or binds the first member alone.",
        failing: "spec: {resources: [{id: web, agent: 'systemd:nginx'},
                {id: jobs, colocated: false, members: [{id: mail, agent: 'lsb:mail'}, {id: cron, agent: 'lsb:cron'}]}],
            constraints: {colocations: [{id: together, resource: web, with: jobs, score: INFINITY}]}}",
        passing: "spec: {resources: [{id: web, agent: 'systemd:nginx'},
                {id: jobs, colocated: false, members: [{id: mail, agent: 'lsb:mail'}, {id: cron, agent: 'lsb:cron'}]}],
            constraints: {colocations: [{id: together, resource: web, with: mail, score: INFINITY}]}}",
    }
    ORDER_SELF = "pacemaker/order-self" {
        summary: "an order has two different resources",
        why: "Nothing can start before itself, so another resource was meant.",
        failing: "spec: {constraints: {orders: [{id: db-then-web, first: db, then: db}]}}",
        passing: "spec: {constraints: {orders: [{id: db-then-web, first: db, then: web}]}}",
    }
    ORDER_OWN_MEMBER = "pacemaker/order-own-member" {
        summary: "no symmetrical order leads from a group to its own member",
        why: "The group starts, but stopping it deadlocks: it and the member each wait for the other.",
        failing: "spec: {resources: [{id: db, members: [{id: fs, agent: 'lsb:mount'}, {id: pg, agent: 'lsb:pg'}]}],
            constraints: {orders: [{id: pg-last, first: db, then: pg}]}}",
        passing: "spec: {resources: [{id: db, members: [{id: fs, agent: 'lsb:mount'}, {id: pg, agent: 'lsb:pg'}]}],
            constraints: {orders: [{id: pg-last, first: fs, then: pg}]}}",
    }
    ORDER_CYCLE = "pacemaker/order-cycle" {
        summary: "mandatory orders form no cycle, with each other or with the order of a group's members",
        why: "Each resource on a cycle waits for itself. Disabled resources count, as they may be enabled.",
        failing: "spec: {constraints: {orders: [{id: db-then-web, first: db, then: web}, {id: back, first: web, then: db}]}}",
        passing: "spec: {constraints: {orders: [{id: db-then-web, first: db, then: web}]}}",
    }
}

pub fn check(configuration: &Configuration<'_>, weight: Weight, report: &mut Report) {
    let tree = &configuration.tree;
    for colocation in configuration.colocations.iter().filter(|colocation| colocation.is_mandatory()) {
        for (field, end) in [("resource", colocation.dependent), ("with", colocation.primary)] {
            if let Variant::Group { colocated: false, .. } = tree[end].variant {
                let id = Quoted(colocation.id);
                let detail =
                    format!("is not colocated, so colocation {id} must name a member or have a finite score");
                report.invalid(
                    weight.of(&COLOCATION_NON_COLOCATED_GROUP),
                    &colocation.place.field(field),
                    detail,
                );
            }
        }
    }

    for order in &configuration.orders {
        let (id, then) = (Quoted(order.id), order.place.field("then"));
        if order.first == order.then {
            report.invalid(weight.of(&ORDER_SELF), &then, format!("must differ from first in order {id}"));
        } else if order.is_symmetrical && tree[order.then].parent == Some(order.first) {
            let group = name(&tree[order.first]);
            let detail = format!("is a member of {group}, which order {id} would keep from ever stopping");
            report.invalid(weight.of(&ORDER_OWN_MEMBER), &then, detail);
        }
    }

    let graph = Graph::of_starts(tree, configuration.mandatory_orders());
    for (order, cycle) in cycles(&graph, tree, configuration.mandatory_orders()) {
        let detail = format!("must not be part of a cycle, as nothing on one can start{cycle}");
        report.invalid(weight.of(&ORDER_CYCLE), &order.place, detail).showing(order.id);
    }
}
