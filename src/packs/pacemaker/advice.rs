//! What Pacemaker accepts, but does not take as it was probably meant.

use super::explain::name;
use super::model::Spec;
use super::scheduler::{Configuration, Dropped, Edge, Graph, Score, Strategy};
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
        && let Some(user) = tree.iter().find(|it| it.as_primitive().is_some_and(|it| !it.demand.is_empty()))
    {
        let detail = format!("ignores utilization, which {} has", name(user.id));
        report.invalid(&UTILIZATION_UNUSED, &spec.options.placement_strategy, detail).showing("Default");
    }

    for item in spec.resources.values() {
        for option in [&item.ordered, &item.colocated].into_iter().filter(|it| it.get() == Some(false)) {
            let group = Quoted(item.id.get().unwrap_or_default());
            let detail =
                format!("is deprecated since Pacemaker 2.1.5; replace group {group} with constraints");
            report.invalid(&GROUP_OPTION_DEPRECATED, option, detail);
        }
    }

    for location in configuration.locations.iter().filter(|location| location.nodes.is_empty()) {
        let node = location.place.field("node");
        if node.value().is_some() {
            let detail = format!("location {} has no effect until such a node joins", Quoted(location.id));
            report.not_found(&LOCATION_UNKNOWN_NODE, &node, detail);
        }
    }

    check_colocations(configuration, report);

    for (order, dropped) in configuration.sifted_orders() {
        let detail = match dropped {
            Some(Dropped::Repeats(earlier)) => {
                format!(
                    "has no effect on a start, as order {} has the same ends",
                    Quoted(configuration.orders[earlier].id)
                )
            }
            Some(Dropped::OwnMember) => "has no effect on a start, as then is a member of first".to_owned(),
            Some(Dropped::Reflexive) => "has no effect, as first and then are the same".to_owned(),
            None => continue,
        };
        report.invalid(&ORDER_IGNORED, &order.place, detail).showing(order.id);
    }
}

fn check_colocations(configuration: &Configuration<'_>, report: &mut Report) {
    let tree = &configuration.tree;
    let mut graph = Graph::of_nesting(tree);
    tree.colocated_neighbours().for_each(|[previous, member]| graph.link(member, previous, Edge::Neighbour));
    for colocation in configuration.colocations.iter().filter(|colocation| colocation.score != Score::ZERO) {
        graph.link(colocation.dependent, colocation.primary, Edge::Constraint(colocation.id));
    }
    let cycles = graph.cycles();
    for colocation in &configuration.colocations {
        if colocation.score == Score::ZERO {
            let detail = format!("leaves colocation {} without effect", Quoted(colocation.id));
            report.invalid(&COLOCATION_ZERO_SCORE, &colocation.place.field("score"), detail);
        } else if cycles.around(colocation.dependent, colocation.primary).is_some() {
            let (dependent, primary) = (name(&tree[colocation.dependent]), name(&tree[colocation.primary]));
            let detail =
                format!("is part of a loop, which Pacemaker breaks: {primary} also depends on {dependent}");
            report.invalid(&COLOCATION_LOOP, &colocation.place, detail).showing(colocation.id);
        }
    }
}
