//! Resource sets.

use serde_json::{Value, json};

use super::{assert_verdict, planned};
use crate::packs::pacemaker::shape::faults::{ENUM, REQUIRED, TOO_MANY};
use crate::packs::pacemaker::shape::ids::REFERENCE_NOT_FOUND;
use crate::packs::pacemaker::shape::resources::FIELD_MISPLACED;
use crate::packs::testing::table;

const BAN_A: &str = "locations: [{id: l1, resource: a, node: n1, score: -INFINITY},
    {id: l2, resource: a, node: n2, score: -INFINITY}, {id: l3, resource: a, node: n3, score: -INFINITY}]";

/// The primitives `a` to `d` on three nodes.
fn cluster(constraints: &str) -> String {
    let resources = ["a", "b", "c", "d"].map(|id| format!("{{id: {id}, agent: 'ocf:a:b'}}")).join(", ");
    format!(
        "spec: {{nodes: [{{name: n1}}, {{name: n2}}, {{name: n3}}], resources: [{resources}], constraints: {{{constraints}}}}}"
    )
}

fn order(sets: &str) -> String {
    format!("orders: [{{id: o, resourceSets: [{sets}]}}]")
}

fn colocation(score: &str, sets: &str) -> String {
    format!("colocations: [{{id: x, score: {score}, resourceSets: [{sets}]}}]")
}

#[test]
fn an_order_runs_through_each_set_and_from_set_to_set() {
    for (sets, rounds) in [
        ("{resources: [c, a, b]}", "c d, a, b"),
        ("{resources: [a, b], sequential: false}, {resources: [c, d]}", "a b, c, d"),
        ("{resources: [a, b], sequential: true}, {resources: [c, d], sequential: false}", "a, b, c d"),
        ("{resources: [d, b, a], sequential: false, kind: Serialize}", "c d, b, a"),
        ("{resources: [a, b], action: Stop}", "b c d, a"),
    ] {
        assert_eq!(planned(&cluster(&order(sets))).1, rounds, "{sets}");
    }
}

#[test]
fn one_resource_is_enough_only_if_the_set_says_so() {
    let rounds = |require_all| {
        let sets = format!(
            "{{resources: [a, b], sequential: false, requireAll: {require_all}}}, {{resources: [c]}}"
        );
        planned(&cluster(&format!("{BAN_A}, {}", order(&sets)))).1
    };
    assert_eq!(rounds(false), "b d, c");
    assert_eq!(rounds(true), "b d");
}

#[test]
fn a_colocation_runs_forwards_in_a_set_and_backwards_between_sets() {
    let without_a = |sets| planned(&cluster(&format!("{BAN_A}, {}", colocation("INFINITY", sets)))).0;
    assert_eq!(without_a("{resources: [b, a, c]}"), "b@n1 d@n2");
    assert_eq!(without_a("{resources: [b, a, c], ordering: Listed}"), "c@n1 d@n2");
    assert_eq!(without_a("{resources: [b]}, {resources: [a]}, {resources: [c]}"), "c@n1 d@n2");
    assert_eq!(without_a("{resources: [a, b], sequential: false}, {resources: [c]}"), "b@n1 c@n1 d@n2");
}

#[test]
fn a_negative_score_keeps_any_two_of_a_set_apart() {
    assert_verdict(&cluster(&colocation("-INFINITY", "{resources: [a, b, c]}")), &[], &[]);
    assert_verdict(
        &cluster(&colocation("-INFINITY", "{resources: [a, b, c, d]}")),
        &["colocation-unsatisfied"],
        &[],
    );
    assert_verdict(
        &cluster(&colocation("0", "{resources: [a, b, c, d], score: -INFINITY}")),
        &["colocation-unsatisfied"],
        &[],
    );
}

#[test]
fn a_location_scores_each_resource_of_its_sets() {
    let location = "locations: [{id: l, node: n1, score: 5, resourceSets: [{resources: [b, c]}, {resources: [a], score: -1}]}]";
    assert_eq!(planned(&cluster(location)).0, "a@n2 b@n1 c@n1 d@n3");
}

#[test]
fn a_constraint_is_named_once_however_many_of_its_pairs_are_at_fault() {
    let ring = cluster(
        "orders: [{id: o, resourceSets: [{resources: [a, b, c, d]}]}, {id: back, first: d, then: a}]",
    );
    assert_verdict(&ring, &["order-cycle"; 2], &[]);
    assert_verdict(
        &ring.replace("{id: a, ", "{id: a, targetRole: Stopped, "),
        &[],
        &["stopped-with-dependency"; 3],
    );
    assert_verdict(
        &cluster(&order("{resources: [a, b]}, {resources: [b, a], sequential: false}")),
        &["order-self", "order-cycle"],
        &[],
    );
    assert_verdict(&cluster(&colocation("0", "{resources: [a, b, c]}")), &[], &["colocation-zero-score"]);
}

#[test]
fn a_set_has_the_fields_of_its_kind_of_constraint() {
    let at = |field: &str| format!("spec.constraints.orders[0].{field}");
    let many = format!("{{resources: [{}]}}", "a, ".repeat(501));
    for (rule, constraints, cause) in [
        (&REQUIRED, order(""), "resourceSets Required"),
        (&REQUIRED, order("{}"), "resourceSets[0].resources Required"),
        (&TOO_MANY, order(&many), "resourceSets[0].resources TooMany"),
        (&ENUM, order("{resources: [a], action: start}"), "resourceSets[0].action NotSupported"),
        (&REFERENCE_NOT_FOUND, order("{resources: [a, e]}"), "resourceSets[0].resources[1] NotFound"),
        (&FIELD_MISPLACED, order("{resources: [a], role: Promoted}"), "resourceSets[0].role Forbidden"),
        (&FIELD_MISPLACED, order("{resources: [a]}").replace("id: o", "id: o, first: b"), "first Forbidden"),
    ] {
        table(rule, &[(cause, &cluster(&constraints), &[&at(cause)])]);
    }
}

#[test]
fn what_sets_amount_to_is_bounded() {
    // Each pair is an order of starts and one of stops.
    let between = |firsts: usize| {
        let ids = |range: std::ops::Range<usize>| range.map(|id| format!("r{id}"));
        let set = |range| json!({"sequential": false, "resources": ids(range).collect::<Value>()});
        let resources: Value = ids(0..201).map(|id| json!({"id": id, "agent": "lsb:x"})).collect();
        let order = json!({"id": "o", "resourceSets": [set(0..firsts), set(101..201)]});
        json!({"spec": {"resources": resources, "constraints": {"orders": [order]}}}).to_string()
    };
    assert_verdict(&between(100), &[], &[]);
    assert_verdict(&between(101), &["dry-run-too-large"], &[]);
}
