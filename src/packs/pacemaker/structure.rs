//! Stage 2: constraints that cannot work on any set of nodes.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::doubts::{Doubts, weighed};
use super::excuses::excused;
use super::explain::{cycles, name};
use super::scheduler::{
    Bond, Configuration, Dropped, Edge, Graph, Order, Quorum, ResourceGraph, Step, Task, Variant, Written,
};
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
        summary: "an order is between two different resources, or two different actions",
        why: "Nothing can start before itself, and Pacemaker's scheduler aborts on such an order.",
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
        why: "Each resource on a cycle waits for itself. Disabled resources count, as they may be enabled, \
              unless the cycle has a set or a promotion in it.",
        failing: "spec: {constraints: {orders: [{id: db-then-web, first: db, then: web}, {id: back, first: web, then: db}]}}",
        passing: "spec: {constraints: {orders: [{id: db-then-web, first: db, then: web}]}}",
    }
}

pub fn check(configuration: &Configuration<'_>, doubts: Doubts, report: &mut Report) {
    check_colocations(configuration, doubts, report);
    check_order_ends(configuration, doubts, report);
    check_order_cycles(configuration, doubts, report);
}

fn check_colocations(configuration: &Configuration<'_>, doubts: Doubts, report: &mut Report) {
    let mut reported = HashSet::new();
    for colocation in configuration.colocations.iter().filter(|colocation| colocation.is_mandatory()) {
        for (field, end) in [("resource", colocation.dependent), ("with", colocation.primary)] {
            let group = &configuration.tree[end];
            let is_scattered = matches!(group.variant, Variant::Group { colocated: false, .. });
            if is_scattered && (!colocation.is_from_set || reported.insert((colocation.id, end))) {
                let subject =
                    if colocation.is_from_set { format!("{} is", name(group)) } else { "is".to_owned() };
                let detail = format!(
                    "{subject} not colocated, so colocation {} must name a member or have a finite score",
                    Quoted(colocation.id)
                );
                // The rest of a set still holds, and the cluster starts.
                let rule = weighed(
                    &COLOCATION_NON_COLOCATED_GROUP,
                    doubts.about_the_dry_run || colocation.is_from_set,
                );
                report.invalid(rule, &colocation.place_of(field), detail);
            }
        }
    }
}

fn check_order_ends(configuration: &Configuration<'_>, doubts: Doubts, report: &mut Report) {
    let (tree, mut reported) = (&configuration.tree, HashSet::new());
    for (order, dropped) in configuration.sifted_orders() {
        let (id, then) = (Quoted(order.id), order.place_of("then"));
        let is_stop_of_own_group = order.is_inverse
            && order.first.task == Task::Stop
            && order.then.task == Task::Stop
            && tree[order.first.resource].parent == Some(order.then.resource);
        if dropped == Some(Dropped::Reflexive) && reported.insert(order.id) {
            let detail = if order.is_from_set {
                format!("must not put {} before itself in order {id}", name(&tree[order.first.resource]))
            } else {
                format!("must differ from first in order {id}")
            };
            report.invalid(&ORDER_SELF, &then, detail);
        } else if is_stop_of_own_group && reported.insert(order.id) {
            let [member, group] = [order.first, order.then].map(|step| name(&tree[step.resource]));
            let subject = if order.is_from_set { format!("{member} is") } else { "is".to_owned() };
            let detail =
                format!("{subject} a member of {group}, which order {id} would keep from ever stopping");
            report.invalid(
                weighed(&ORDER_OWN_MEMBER, doubts.about_the_dry_run || order.is_from_set),
                &then,
                detail,
            );
        }
    }
}

fn check_order_cycles(configuration: &Configuration<'_>, doubts: Doubts, report: &mut Report) {
    let found = cycles(&start_graph(configuration, true), configuration, &configuration.tree);
    let mut certain: HashSet<_> = found.iter().map(|cycle| cycle.id).collect();
    if doubts.about_groups && !found.is_empty() {
        let without_groups = cycles(&start_graph(configuration, false), configuration, &configuration.tree);
        certain = without_groups.iter().map(|cycle| cycle.id).collect();
    }
    for cycle in found {
        let detail = format!("must not be part of a cycle, as nothing on one can start{}", cycle.spelled);
        report
            .invalid(weighed(&ORDER_CYCLE, !certain.contains(cycle.id)), &cycle.place, detail)
            .showing(cycle.id);
    }
}

/// The starts and promotions, with the mandatory orders between them.
fn start_graph(configuration: &Configuration<'_>, orders_members: bool) -> Graph {
    let tree = &configuration.tree;
    let mut starts = ResourceGraph::of_starts(tree);
    if orders_members {
        tree.ordered_neighbours()
            .for_each(|[previous, member]| starts.link(previous, member, Edge::Neighbour));
    }
    let is_there = |step: Step| {
        step.task == Task::Start || (step.task == Task::Promote && tree[step.resource].is_promotable())
    };
    let is_excused = LazyCell::new(|| excused(configuration));
    for (index, order) in configuration.effective_orders() {
        let is_mandatory =
            matches!(order.bond, Bond::Mandatory | Bond::OneWay) && order.quorum == Quorum::All;
        let is_meant_to_run =
            || tree[order.then.resource].primitives.iter().all(|&primitive| !is_excused[primitive]);
        if is_mandatory
            && is_there(order.first)
            && is_there(order.then)
            && (is_plain(order) || is_meant_to_run())
        {
            starts.link_steps(order.first, order.then, Edge::Order(index));
        }
    }
    starts.graph
}

/// Whether it is an order of one start before another.
fn is_plain(order: &Written<'_, Order>) -> bool {
    !order.is_from_set && order.first.task == Task::Start && order.then.task == Task::Start
}
