//! Stage 3: what the dry run leaves stopped.

use super::explain::{cycles, name, why_stopped};
use super::scheduler::{Configuration, DeadEnd, Edge, Graph, Limit, NodeSet, ResourceId, Schedule, Score};
use super::{Weight, examples};
use crate::engine::reader::Place;
use crate::engine::{Class, Report, Rule, rules};
use crate::field::Reason;

rules! {
    NO_ALLOWED_NODE = "pacemaker/no-allowed-node" {
        summary: "each enabled primitive is allowed on some node that is not on standby",
        why: "Any negative score forbids a node, not only -INFINITY. An opt-in cluster forbids all that no location names.",
        failing: "spec: {constraints: {locations: [{id: avoid-1, resource: db, node: node1, score: -1},
            {id: avoid-2, resource: db, node: node2, score: -100}]}}",
        passing: "spec: {constraints: {locations: [{id: prefer-1, resource: db, node: node1, score: 100}]}}",
    }
    COLOCATION_UNSATISFIED = "pacemaker/colocation-unsatisfied" {
        summary: "the colocations of each enabled primitive leave it a node",
        why: "Pacemaker accepts colocations that cannot all hold, and leaves the dependent stopped for ever.",
        failing: "spec: {nodes: [{name: node1}, {name: node2, standby: true}],
            constraints: {colocations: [{id: apart, resource: web, with: db, score: -INFINITY}]}}",
        passing: "spec: {nodes: [{name: node1}, {name: node2, standby: true}],
            constraints: {colocations: [{id: apart, resource: web, with: db, score: -100}]}}",
    }
    INSUFFICIENT_CAPACITY = "pacemaker/insufficient-capacity" {
        summary: "some node has room for each enabled primitive when its turn comes",
        why: "The scheduler is greedy and never goes back, so it can fail where another packing would fit. \
              A higher priority gives a resource an earlier turn.",
        failing: "spec: {options: {placementStrategy: Utilization}, nodes: [{name: node1, utilization: {cpu: 4}}],
            resources: [{id: db, agent: 'ocf:heartbeat:pgsql', utilization: {cpu: 6}}]}",
        passing: "spec: {options: {placementStrategy: Utilization}, nodes: [{name: node1, utilization: {cpu: 8}}],
            resources: [{id: db, agent: 'ocf:heartbeat:pgsql', utilization: {cpu: 6}}]}",
    }
    START_BLOCKED = "pacemaker/start-blocked" {
        summary: "no enabled primitive waits for one that cannot start",
        why: "It is given a node, and its share of that node's capacity, but its start never comes.",
        failing: "spec: {options: {symmetricCluster: false}, constraints: {orders: [{id: db-then-web, first: db, then: web}],
            locations: [{id: web-home, resource: web, node: node1, score: 0}]}}",
        passing: "spec: {options: {symmetricCluster: false}, constraints: {orders: [{id: db-then-web, first: db, then: web}],
            locations: [{id: web-home, resource: web, node: node1, score: 0}, {id: db-home, resource: db, node: node2, score: 0}]}}",
    }
    ORDER_DEADLOCK = "pacemaker/order-deadlock" {
        summary: "the orders between resources that start together form no cycle, even an optional one",
        why: "An optional order holds whenever both resources start, and Pacemaker's transition then fails.",
        failing: "spec: {constraints: {orders: [{id: db-then-web, first: db, then: web},
            {id: back, first: web, then: db, kind: Optional}]}}",
        passing: "spec: {constraints: {orders: [{id: db-then-web, first: db, then: web, kind: Optional}]}}",
    }
    STOP_DEADLOCK = "pacemaker/stop-deadlock" {
        summary: "the symmetrical orders between resources that stop together form no cycle",
        why: "Each would wait for the next to stop first, so none stops, moves or restarts.",
        failing: "spec: {resources: [{id: db, agent: 'lsb:pg', runningOn: node1, targetRole: Stopped},
                {id: web, agent: 'lsb:nginx', runningOn: node2, targetRole: Stopped}],
            constraints: {orders: [{id: db-then-web, first: db, then: web}, {id: back, first: web, then: db, kind: Optional}]}}",
        passing: "spec: {resources: [{id: db, agent: 'lsb:pg', runningOn: node1, targetRole: Stopped},
                {id: web, agent: 'lsb:nginx', runningOn: node2, targetRole: Stopped}],
            constraints: {orders: [{id: db-then-web, first: db, then: web}]}}",
    }
    DRY_RUN_TOO_LARGE = "pacemaker/dry-run-too-large" {
        summary: "the dry run stays within 5000 primitives, a million merges, chains of 500 and 200 million steps",
        why: "Merging scores follows every path of colocations, so its cost can be exponential, in Pacemaker too.",
        failing: examples::TOO_MANY_INSTANCES,
        passing: "spec: {resources: [{id: jobs, clone: {id: all-jobs, max: 64}, members: [{id: m1, agent: 'lsb:job'}]}]}",
    }
    STOPPED_WITH_DEPENDENCY = "pacemaker/stopped-with-dependency" {
        class: Class::Advice,
        summary: "disabling a resource stops no other",
        why: "What depends on a disabled resource stays stopped too. That is allowed, but easy to overlook.",
        failing: "spec: {resources: [{id: db, agent: 'ocf:heartbeat:pgsql', targetRole: Stopped}, {id: web, agent: 'systemd:nginx'}],
            constraints: {orders: [{id: db-then-web, first: db, then: web}]}}",
        passing: "spec: {resources: [{id: db, agent: 'ocf:heartbeat:pgsql', targetRole: Stopped}, {id: web, agent: 'systemd:nginx'}],
            constraints: {orders: [{id: db-then-web, first: db, then: web, kind: Optional}]}}",
    }
    COLOCATION_BROKEN = "pacemaker/colocation-broken" {
        class: Class::Advice,
        summary: "the result honours each infinite colocation",
        why: "Pacemaker ignores a colocation that closes a loop, and keeps away from a group's first member only.",
        failing: "spec: {constraints: {colocations: [{id: apart, resource: db, with: web, score: -INFINITY},
            {id: together, resource: web, with: db, score: INFINITY}]}}",
        passing: "spec: {constraints: {colocations: [{id: apart, resource: db, with: web, score: -INFINITY}]}}",
    }
}

/// The rules that say why one primitive stays stopped.
pub static ABOUT_A_PRIMITIVE: [&Rule; 5] = [
    &NO_ALLOWED_NODE,
    &COLOCATION_UNSATISFIED,
    &INSUFFICIENT_CAPACITY,
    &START_BLOCKED,
    &STOPPED_WITH_DEPENDENCY,
];

/// Runs the scheduler, unless that is too much work.
pub fn dry_run<'a>(
    configuration: &'a Configuration<'a>,
    spec: &Place<'_>,
    weight: Weight,
    report: &mut Report,
) -> Option<Schedule<'a>> {
    let too_large = |limit: &Limit| {
        let detail = format!("{limit}; --action {}=warn admits it unchecked", DRY_RUN_TOO_LARGE.id);
        report.add(weight.of(&DRY_RUN_TOO_LARGE), Reason::TooMany, spec, detail).gates_later_rules();
    };
    Schedule::of(configuration).inspect_err(too_large).ok()
}

pub fn check(schedule: &Schedule<'_>, weight: Weight, report: &mut Report) {
    let is_stuck = check_primitives(schedule, weight, report);
    let mut deadlocks = |rule, graph: Graph<'_>, orders: &mut dyn Iterator<Item = _>, verb: &str| {
        let found = cycles(&graph, &schedule.tree, orders);
        for (order, cycle) in &found {
            let detail =
                format!("must not be part of a cycle, as optional orders hold when both ends {verb}{cycle}");
            report.invalid(weight.of(rule), &order.place, detail).showing(order.id);
        }
        !found.is_empty()
    };
    let configuration = schedule.configuration;
    let is_deadlocked =
        deadlocks(&ORDER_DEADLOCK, schedule.live_graph(), &mut configuration.effective_orders(), "start");
    // What stops follows from what is stuck, so it is judged only when nothing is.
    if !is_stuck && !is_deadlocked {
        deadlocks(&STOP_DEADLOCK, schedule.stop_graph(), &mut configuration.stop_orders(), "stop");
    }
    check_colocations(schedule, report);
}

/// Reports each primitive that stays stopped, and says whether one has no excuse.
fn check_primitives(schedule: &Schedule<'_>, weight: Weight, report: &mut Report) -> bool {
    let written = &schedule.configuration.tree;
    let mut runs = vec![false; written.ids().len()];
    for instance in schedule.tree.primitives() {
        runs[schedule.tree[instance].origin] |= schedule.runs_on(instance).is_some();
    }
    let (is_excused, mut is_stuck) = (excused(schedule.configuration), false);
    for id in written.primitives().filter(|&id| !runs[id] && !written[id].is_disabled()) {
        is_stuck |= !is_excused[id];
        let assignment = &schedule.assignments[id];
        let rule = match (assignment.node, assignment.dead_end) {
            _ if is_excused[id] => &STOPPED_WITH_DEPENDENCY,
            (Some(_), _) => &START_BLOCKED,
            (None, Some(DeadEnd::Setup)) => &NO_ALLOWED_NODE,
            (None, Some(DeadEnd::Capacity)) => &INSUFFICIENT_CAPACITY,
            (None, None) => &COLOCATION_UNSATISFIED,
        };
        report
            .invalid(weight.of(rule), &written[id].place, why_stopped(schedule, id))
            .showing(written[id].id);
    }
    is_stuck
}

/// For each primitive, whether it may stay stopped: it is disabled, or depends on one that is.
fn excused(configuration: &Configuration<'_>) -> Vec<bool> {
    let tree = &configuration.tree;
    let mut graph = Graph::of_nesting(tree);
    for [previous, member] in tree.ordered_neighbours().chain(tree.colocated_neighbours()) {
        graph.link(previous, member, Edge::Neighbour);
    }
    for order in configuration.mandatory_orders() {
        graph.link(order.first, order.then, Edge::Constraint(order.id));
    }
    for colocation in configuration.colocations.iter().filter(|colocation| colocation.is_mandatory()) {
        graph.link(colocation.primary, colocation.dependent, Edge::Constraint(colocation.id));
    }
    graph.reach(tree.primitives().filter(|&primitive| tree[primitive].is_disabled()))
}

fn check_colocations(schedule: &Schedule<'_>, report: &mut Report) {
    let (tree, nodes) = (&schedule.tree, &schedule.configuration.nodes);
    let running = |resource: ResourceId| tree[resource].primitives.iter().map(|&it| schedule.runs_on(it));
    for colocation in schedule.configuration.colocations.iter().filter(|it| it.score.is_infinite()) {
        let (dependent, primary) = (&tree[colocation.dependent], &tree[colocation.primary]);
        if dependent.is_clone() || primary.is_clone() {
            continue;
        }
        let Some(node) = running(colocation.dependent).next().flatten() else { continue };
        let occupied: NodeSet = running(colocation.primary).flatten().collect();
        let is_together = !(colocation.partition.matching(node) & occupied).is_empty();
        if is_together != (colocation.score == Score::INFINITY) {
            let (dependent, primary, node) = (name(dependent), name(primary), name(nodes[node].name));
            let relation = if is_together { "with" } else { "without" };
            let detail = format!("is not honoured: {dependent} would run on {node}, {relation} {primary}");
            report.invalid(&COLOCATION_BROKEN, &colocation.place, detail).showing(colocation.id);
        }
    }
}
