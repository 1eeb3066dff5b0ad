//! Stage 3, and what its denials say.

use super::{constraint_table, details, example, planned, rule_ids, with_groups};
use crate::packs::pacemaker::outcome::primitives::*;
use crate::packs::pacemaker::outcome::{COLOCATION_BROKEN, ORDER_DEADLOCK, STOP_DEADLOCK};
use crate::packs::testing::{judge, table};

/// Locations that give `resource` this score on both nodes.
fn everywhere(resource: &str, score: &str) -> String {
    let location =
        |node| format!("{{id: {resource}-{node}, resource: {resource}, node: {node}, score: {score}}}");
    format!("{}, {}", location("node1"), location("node2"))
}

fn with_demands(demands: &[u32]) -> String {
    let resource = |(index, cpu)| format!("{{id: r{index}, agent: 'lsb:x', utilization: {{cpu: {cpu}}}}},");
    format!(
        "spec: {{options: {{placementStrategy: Utilization}}, resources: [{}],
            nodes: [{{name: a, utilization: {{cpu: 4}}}}, {{name: b, utilization: {{cpu: 3}}}}]}}",
        demands.iter().enumerate().map(resource).collect::<String>()
    )
}

#[test]
fn any_negative_score_forbids_a_node() {
    constraint_table(
        &NO_ALLOWED_NODE,
        &[
            ("zero", &format!("locations: [{}]", everywhere("db", "0")), &[]),
            (
                "minus one",
                &format!("locations: [{}]", everywhere("db", "-1")),
                &["spec.resources[0] Invalid"],
            ),
            (
                "made up for",
                &format!(
                    "locations: [{}, {{id: l, resource: db, node: node2, score: 1}}]",
                    everywhere("db", "-1")
                ),
                &[],
            ),
            (
                "a group's first member",
                &format!("locations: [{}]", everywhere("g", "-1")),
                &["spec.resources[2].members[0] Invalid"],
            ),
            (
                "one cause for a clone",
                &format!("locations: [{}]", everywhere("pings", "-1")),
                &["spec.resources[4] Invalid"],
            ),
            ("one instance is enough", "locations: [{id: l, resource: pings, node: node1, score: -1}]", &[]),
        ],
    );
    let patch = "spec: {options: {symmetricCluster: false}, resources: [{id: db, agent: 'lsb:x'}],
        nodes: [{name: a}, {name: b}, {name: c}, {name: d, standby: true}],
        constraints: {locations: [{id: not-b, resource: db, node: b, score: -5}]}}";
    assert_eq!(
        details(&NO_ALLOWED_NODE, patch),
        ["has no node to run on: on a and c, no location allows it, and the cluster is opt-in; \
         on b, location \"not-b\" scores -5; d is on standby"]
    );
}

#[test]
fn a_colocation_that_leaves_no_node_is_named() {
    let contradiction = "colocations: [{id: near, resource: web, with: db, score: INFINITY}, {id: far, resource: web, with: db, score: -INFINITY}]";
    constraint_table(
        &COLOCATION_UNSATISFIED,
        &[
            ("a contradiction", contradiction, &["spec.resources[1] Invalid"]),
            (
                "a preference gives way",
                "colocations: [{id: c, resource: web, with: pings, score: -999999}]",
                &[],
            ),
            (
                "the members after a banned one",
                &format!("locations: [{}]", everywhere("m2", "-1")),
                &["spec.resources[2].members[2] Invalid"],
            ),
        ],
    );
    assert_eq!(
        details(&COLOCATION_UNSATISFIED, &with_groups(contradiction)),
        ["has no node to run on: on node1, colocation \"far\" keeps it away from db (on node1); \
         on node2, colocation \"near\" keeps it with db (on node1)"]
    );
    let partial = format!(
        "locations: [{}], colocations: [{{id: c, resource: db, with: g, score: INFINITY}}]",
        everywhere("m3", "-1")
    );
    assert_eq!(
        details(&COLOCATION_UNSATISFIED, &with_groups(&partial)),
        [
            "has no node to run on: on node1 and node2, colocation \"c\" keeps it with g, whose member m3 has no node"
        ]
    );
}

#[test]
fn a_shortage_is_named_for_each_node() {
    table(
        &INSUFFICIENT_CAPACITY,
        &[
            ("an exact fit", &with_demands(&[4, 3]), &[]),
            ("the greedy choice", &with_demands(&[3, 4]), &["spec.resources[1] Invalid"]),
        ],
    );
    assert_eq!(
        details(&INSUFFICIENT_CAPACITY, &with_demands(&[3, 4])),
        [
            "has no node to run on: on a, cpu is 3 short (it needs 4, with 1 free); on b, cpu is 1 short (it needs 4, with 3 free)"
        ]
    );
}

#[test]
fn a_block_spreads_along_mandatory_orders() {
    let after_db = |terms: &str| {
        format!("locations: [{}], orders: [{{id: o, first: db, {terms}}}]", everywhere("db", "-1"))
    };
    constraint_table(
        &START_BLOCKED,
        &[
            ("a primitive", &after_db("then: web"), &["spec.resources[1] Invalid"]),
            (
                "the rest of a group",
                &after_db("then: m2"),
                &["spec.resources[2].members[1] Invalid", "spec.resources[2].members[2] Invalid"],
            ),
            ("optional", &after_db("then: web, kind: Optional"), &[]),
        ],
    );
    let reasons = details(&START_BLOCKED, &with_groups(&after_db("then: m2")));
    assert!(reasons[0].ends_with(": order \"o\" starts it after db, which does not come up"), "{reasons:?}");
    assert!(reasons[1].ends_with(": its group starts it after m2, which does not come up"), "{reasons:?}");
}

#[test]
fn an_optional_cycle_deadlocks_only_if_all_of_it_starts() {
    let cycle = |web: &str| {
        format!(
            "spec: {{resources: [{{id: db, agent: 'lsb:x'}}, {{id: web, agent: 'lsb:x', {web}}}], constraints: {{orders: [
                {{id: a, first: db, then: web, kind: Optional}}, {{id: b, first: web, then: db, kind: Optional}}]}}}}"
        )
    };
    table(
        &ORDER_DEADLOCK,
        &[
            (
                "both start",
                &cycle(""),
                &["spec.constraints.orders[0] Invalid", "spec.constraints.orders[1] Invalid"],
            ),
            ("one is disabled", &cycle("targetRole: Stopped"), &[]),
            ("one is running", &cycle("runningOn: node2"), &[]),
        ],
    );
}

#[test]
fn an_optional_cycle_deadlocks_also_if_all_of_it_stops() {
    let cycle = |web: &str, back: &str| {
        format!(
            "spec: {{resources: [{{id: db, agent: 'lsb:x', runningOn: node1, targetRole: Stopped}}, {{id: web, agent: 'lsb:x', {web}}}],
                constraints: {{orders: [{{id: a, first: db, then: web}}, {{id: b, first: web, then: db, kind: Optional, {back}}}]}}}}"
        )
    };
    table(
        &STOP_DEADLOCK,
        &[
            (
                "both stop",
                &cycle("runningOn: node1", ""),
                &["spec.constraints.orders[0] Invalid", "spec.constraints.orders[1] Invalid"],
            ),
            ("one is stopped already", &cycle("", ""), &[]),
            ("one order is for starts only", &cycle("runningOn: node1", "symmetrical: false"), &[]),
            (
                "which does not displace a later one",
                &cycle(
                    "runningOn: node1",
                    "symmetrical: false}, {id: c, first: web, then: db, kind: Optional",
                ),
                &["spec.constraints.orders[0] Invalid", "spec.constraints.orders[2] Invalid"],
            ),
        ],
    );
}

#[test]
fn what_depends_on_a_disabled_resource_only_warns() {
    let patch = |constraints| with_groups(constraints).replace("id: m2,", "id: m2, targetRole: Stopped,");
    let (m3, db, web) =
        ("spec.resources[2].members[2] Invalid", "spec.resources[0] Invalid", "spec.resources[1] Invalid");
    let chain = patch(
        "orders: [{id: o, first: g, then: db}], colocations: [{id: c, resource: web, with: db, score: INFINITY}]",
    );
    table(
        &STOPPED_WITH_DEPENDENCY,
        &[
            ("the next member", &patch(""), &[m3]),
            ("after an earlier member", &patch("orders: [{id: o, first: m1, then: db}]"), &[m3]),
            ("in a chain", &chain, &[db, web, m3]),
        ],
    );
    assert_eq!(rule_ids(&judge(&example(&chain)).causes), [""; 0]);
}

#[test]
fn an_infinite_colocation_that_pacemaker_ignores_warns() {
    let avoiding_loose = "locations: [{id: a, resource: l1, node: node1, score: INFINITY}, {id: b, resource: l2, node: node1, score: INFINITY}],
        colocations: [{id: c, resource: db, with: loose, score: -INFINITY}]";
    constraint_table(
        &COLOCATION_BROKEN,
        &[
            ("honoured", avoiding_loose, &[]),
            (
                "against its own group",
                "colocations: [{id: c, resource: m1, with: g, score: -INFINITY}]",
                &["spec.constraints.colocations[0] Invalid"],
            ),
            ("finite", "colocations: [{id: c, resource: m1, with: g, score: -5}]", &[]),
        ],
    );
}

#[test]
fn a_promotable_clone_pulls_with_its_stopped_instances_first() {
    // The stopped instance takes 100 from every node. Coming first, it would leave none, and so is undone.
    let placement = |promotable: bool| {
        let patch = format!(
            "spec: {{resources: [{{id: c, agent: 'ocf:a:b', clone: {{id: cs, promotable: {promotable}}}}},
                    {{id: g, priority: -1, members: [{{id: m1, agent: 'lsb:x'}}, {{id: m2, agent: 'lsb:x'}}]}}],
                constraints: {{colocations: [{{id: near, resource: m2, with: cs, score: 100}}], locations: [
                    {{id: l1, resource: cs, node: node2, score: -INFINITY}},
                    {{id: l2, resource: m1, node: node1, score: -INFINITY}}]}}}}"
        );
        planned(&patch).0
    };
    assert_eq!(placement(true), "c:0@node1* m1@node2 m2@node2");
    assert_eq!(placement(false), "c:0@node1 m1@node2");
}

#[test]
fn equal_resources_are_queued_by_pacemakers_own_ranking_of_the_nodes() {
    // n1 beats n10 by name, n10 beats n3 by name, and n3 beats n1 by room. The queue decides who gets the node.
    let patch = "spec: {options: {placementStrategy: Balanced},
        nodes: [{name: n1, utilization: {cpu: 3, mem: 5}}, {name: n10, utilization: {cpu: 1, mem: 9}},
            {name: n3, utilization: {cpu: 4, mem: 6}}, {name: n4, utilization: {disk: 1}}],
        resources: [{id: a, agent: 'ocf:a:b', utilization: {disk: 1}}, {id: b, agent: 'ocf:a:b', utilization: {disk: 1}}],
        constraints: {locations: [{id: la, resource: a, node: n3, score: 1}, {id: lb, resource: b, node: n10, score: 1}]}}";
    assert_eq!(planned(patch).0, "b@n4");
}

#[test]
fn a_clone_restarts_only_what_runs_beside_a_starting_instance() {
    let starts = |node: &str| {
        let patch = format!(
            "spec: {{resources: [{{id: c, agent: 'lsb:x', clone: {{id: cs, max: 1}}}}, {{id: web, agent: 'lsb:x', runningOn: {node}, stickiness: 9}}],
                constraints: {{orders: [{{id: o, first: cs, then: web}}]}}}}"
        );
        planned(&patch).1
    };
    assert_eq!(starts("node1"), "c:0, web");
    assert_eq!(starts("node2"), "c:0");
}

#[test]
fn an_interleaved_clone_waits_for_one_that_starts_and_never_comes_up() {
    let placement = |m1: &str, m2: &str| {
        let patch = format!(
            "spec: {{resources: [{{id: c, agent: 'lsb:x', clone: {{id: cs, interleave: true}}}},
                    {{id: g, clone: {{id: gs, max: 1}}, members: [
                        {{id: m1, agent: 'lsb:x', targetRole: {m1}}}, {{id: m2, agent: 'lsb:x', targetRole: {m2}}}]}}],
                constraints: {{orders: [{{id: o, first: gs, then: cs, symmetrical: false}}]}}}}"
        );
        planned(&patch).0
    };
    assert_eq!(placement("Started", "Stopped"), "m1:0@node1");
    assert_eq!(placement("Stopped", "Started"), "c:0@node1 c:1@node2");
}
