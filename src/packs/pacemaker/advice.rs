//! What Pacemaker accepts, but does not take as it was probably meant.

use std::collections::HashSet;

use super::explain::name;
use super::model::Spec;
use super::scheduler::{
    Configuration, Dropped, Edge, ResourceGraph, ResourceId, Role, Score, Strategy, Task,
};
use crate::engine::reader::Place;
use crate::engine::{Class, Report, rules};
use crate::field::text::Quoted;

rules! {
    COLOCATION_LOOP = "pacemaker/colocation-loop" {
        class: Class::Advice,
        summary: "colocations form no loop",
        why: "A colocation has a direction: the primary is placed first. Pacemaker breaks a loop wherever it enters it.",
        failing: "spec: {constraints: {colocations: [{id: web-with-db, resource: web, with: db, score: INFINITY},
            {id: db-with-web, resource: db, with: web, score: INFINITY}]}}",
        passing: "spec: {constraints: {colocations: [{id: web-with-db, resource: web, with: db, score: INFINITY}]}}",
    }
    COLOCATION_ZERO_SCORE = "pacemaker/colocation-zero-score" {
        class: Class::Advice,
        summary: "a colocation's score is not 0",
        why: "Pacemaker drops such a colocation.",
        failing: "spec: {constraints: {colocations: [{id: web-with-db, resource: web, with: db, score: 0}]}}",
        passing: "spec: {constraints: {colocations: [{id: web-with-db, resource: web, with: db, score: 100}]}}",
    }
    ORDER_IGNORED = "pacemaker/order-ignored" {
        class: Class::Advice,
        summary: "each order has an effect",
        why: "Of two orders between the same resources Pacemaker keeps the first, even if only the second is mandatory.",
        failing: "spec: {constraints: {orders: [{id: soft, first: db, then: web, kind: Optional}, {id: hard, first: db, then: web}]}}",
        passing: "spec: {constraints: {orders: [{id: hard, first: db, then: web}]}}",
    }
    LOCATION_UNKNOWN_NODE = "pacemaker/location-unknown-node" {
        class: Class::Advice,
        summary: "a location names a node of the cluster",
        why: "It has no effect until a node of that name joins.",
        failing: "spec: {constraints: {locations: [{id: home, resource: db, node: node3, score: 100}]}}",
        passing: "spec: {constraints: {locations: [{id: home, resource: db, node: node2, score: 100}]}}",
    }
    UTILIZATION_UNUSED = "pacemaker/utilization-unused" {
        class: Class::Advice,
        summary: "a cluster whose resources have utilization has a placement strategy that reads it",
        why: "The Default strategy ignores utilization, and can overload a node.",
        failing: "spec: {nodes: [{name: node1, utilization: {cpu: 8}}], resources: [{id: db, agent: 'lsb:pg', utilization: {cpu: 6}}]}",
        passing: "spec: {options: {placementStrategy: Utilization},
            nodes: [{name: node1, utilization: {cpu: 8}}], resources: [{id: db, agent: 'lsb:pg', utilization: {cpu: 6}}]}",
    }
    NOT_PROMOTABLE = "pacemaker/not-promotable" {
        class: Class::Advice,
        summary: "a constraint names a role, a promotion or a demotion only of a promotable clone",
        why: "Nothing else has them, so the constraint is ignored or never met. An order's thenAction defaults to its firstAction.",
        failing: "spec: {constraints: {locations: [{id: home, resource: db, role: Promoted, node: node1, score: 100}]}}",
        passing: "spec: {resources: [{id: db, agent: 'ocf:heartbeat:pgsql', clone: {id: dbs, promotable: true}}],
            constraints: {locations: [{id: home, resource: dbs, role: Promoted, node: node1, score: 100}]}}",
    }
    CLONE_OPTION_IGNORED = "pacemaker/clone-option-ignored" {
        class: Class::Advice,
        summary: "a clone with several instances on a node is globally unique, and has agents that can be",
        why: "Otherwise Pacemaker runs one on a node. Only ocf and stonith agents can tell their instances apart.",
        failing: "spec: {resources: [{id: vip, agent: 'ocf:heartbeat:IPaddr2', clone: {id: vips, nodeMax: 2}}]}",
        passing: "spec: {resources: [{id: vip, agent: 'ocf:heartbeat:IPaddr2', clone: {id: vips, nodeMax: 2, globallyUnique: true}}]}",
    }
    GROUP_OPTION_DEPRECATED = "pacemaker/group-option-deprecated" {
        class: Class::Advice,
        summary: "a group is ordered and colocated",
        why: "Switching either off is deprecated since Pacemaker 2.1.5. Use separate resources and constraints.",
        failing: "spec: {resources: [{id: jobs, ordered: false, members: [{id: cron, agent: 'lsb:cron'}]}]}",
        passing: "spec: {resources: [{id: jobs, members: [{id: cron, agent: 'lsb:cron'}]}]}",
    }
}

pub fn check(spec: &Spec<'_>, configuration: &Configuration<'_>, report: &mut Report) {
    let tree = &configuration.tree;
    if configuration.strategy == Strategy::Default
        && let Some(user) = tree
            .iter()
            .find(|resource| resource.as_primitive().is_some_and(|primitive| !primitive.demand.is_empty()))
    {
        let detail = format!("ignores utilization, which {} has", name(user.id));
        report.invalid(&UTILIZATION_UNUSED, &spec.options.placement_strategy, detail).showing("Default");
    }

    for item in spec.resources.values() {
        for option in
            [&item.ordered, &item.colocated].into_iter().filter(|option| option.get() == Some(false))
        {
            let group = Quoted(item.id.get().unwrap_or_default());
            let detail =
                format!("is deprecated since Pacemaker 2.1.5; replace group {group} with constraints");
            report.invalid(&GROUP_OPTION_DEPRECATED, option, detail);
        }
    }

    for clone in tree.iter() {
        if clone.as_clone().is_some_and(|options| options.node_max > options.instances_per_node()) {
            let detail = format!(
                "counts as 1, unless {} is globallyUnique and has ocf or stonith agents",
                name(clone)
            );
            report.invalid(&CLONE_OPTION_IGNORED, &clone.place.field("nodeMax"), detail);
        }
    }

    let mut reported = HashSet::new();
    for location in configuration.locations.iter().filter(|location| location.nodes.is_empty()) {
        let node = location.place.field("node");
        if node.value().is_some() && reported.insert(location.id) {
            let detail = format!("location {} has no effect until such a node joins", Quoted(location.id));
            report.not_found(&LOCATION_UNKNOWN_NODE, &node, detail);
        }
    }

    check_colocations(configuration, report);
    check_orders(configuration, report);
    check_roles(configuration, report);
}

fn check_orders(configuration: &Configuration<'_>, report: &mut Report) {
    for (order, dropped) in
        configuration.sifted_orders().filter(|(order, _)| !order.is_inverse && !order.is_from_set)
    {
        let task = order.then.task.noun();
        let detail = match dropped {
            Some(Dropped::Repeats(earlier)) => {
                format!(
                    "has no effect on a {task}, as order {} has the same ends",
                    Quoted(configuration.orders[earlier].id)
                )
            }
            Some(Dropped::OwnMember) => format!("has no effect on a {task}, as then is a member of first"),
            Some(Dropped::Reflexive) => "has no effect, as first and then are the same".to_owned(),
            None => continue,
        };
        report.invalid(&ORDER_IGNORED, &order.place, detail).showing(order.id);
    }
}

fn check_colocations(configuration: &Configuration<'_>, report: &mut Report) {
    let (tree, colocations) = (&configuration.tree, &configuration.colocations);
    let mut needs = ResourceGraph::of_nesting(tree);
    tree.colocated_neighbours().for_each(|[previous, member]| needs.link(member, previous, Edge::Neighbour));
    let mut effective = HashSet::new();
    for (index, colocation) in
        colocations.iter().enumerate().filter(|(_, colocation)| colocation.score != Score::ZERO)
    {
        needs.link(colocation.dependent, colocation.primary, Edge::Colocation(index));
        effective.insert(colocation.id);
    }

    let mut reported = HashSet::new();
    for colocation in colocations.iter().filter(|colocation| !effective.contains(colocation.id)) {
        if reported.insert(colocation.id) {
            let detail = format!("leaves colocation {} without effect", Quoted(colocation.id));
            report.invalid(&COLOCATION_ZERO_SCORE, &colocation.place.field("score"), detail);
        }
    }
    for link in needs.graph.cycles().links() {
        if let Edge::Colocation(index) = link.edge
            && reported.insert(colocations[index].id)
        {
            let colocation = &colocations[index];
            let (dependent, primary) = (name(&tree[colocation.dependent]), name(&tree[colocation.primary]));
            let detail =
                format!("is part of a loop, which Pacemaker breaks: {primary} also depends on {dependent}");
            report.invalid(&COLOCATION_LOOP, &colocation.place, detail).showing(colocation.id);
        }
    }
}

fn check_roles(configuration: &Configuration<'_>, report: &mut Report) {
    let mut reported = HashSet::new();
    let mut check = |id, place: &Place<'_>, resource: ResourceId, has_role: bool| {
        let resource = &configuration.tree[resource];
        if has_role && !resource.is_promotable() && reported.insert(id) {
            let detail = format!("is about a role of {}, which is no promotable clone", name(resource));
            report.invalid(&NOT_PROMOTABLE, place, detail).showing(id);
        }
    };
    for location in &configuration.locations {
        check(location.id, &location.place, location.resource, location.role != Role::Started);
    }
    for colocation in &configuration.colocations {
        check(
            colocation.id,
            &colocation.place,
            colocation.dependent,
            colocation.dependent_role != Role::Started,
        );
        check(colocation.id, &colocation.place, colocation.primary, colocation.primary_role != Role::Started);
    }
    for order in &configuration.orders {
        for step in [order.first, order.then] {
            check(order.id, &order.place, step.resource, matches!(step.task, Task::Promote | Task::Demote));
        }
    }
}
