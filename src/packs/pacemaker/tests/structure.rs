//! Stage 2, and the advice that needs no dry run.

use super::{constraint_table, details, with_groups};
use crate::packs::pacemaker::advice::*;
use crate::packs::pacemaker::structure::*;
use crate::packs::testing::table;

const FIRST_ORDER: &str = "spec.constraints.orders[0] Invalid";
const SECOND_ORDER: &str = "spec.constraints.orders[1] Invalid";

#[test]
fn a_scattered_group_cannot_be_followed() {
    constraint_table(
        &COLOCATION_NON_COLOCATED_GROUP,
        &[
            (
                "as the primary",
                "colocations: [{id: c, resource: db, with: loose, score: 1000000}]",
                &["spec.constraints.colocations[0].with Invalid"],
            ),
            (
                "as the dependent",
                "colocations: [{id: c, resource: loose, with: db, score: INFINITY}]",
                &["spec.constraints.colocations[0].resource Invalid"],
            ),
            ("preferred", "colocations: [{id: c, resource: db, with: loose, score: 999999}]", &[]),
            ("avoided", "colocations: [{id: c, resource: db, with: loose, score: -INFINITY}]", &[]),
        ],
    );
}

#[test]
fn an_order_has_two_separate_ends() {
    let then = &["spec.constraints.orders[0].then Invalid"];
    constraint_table(
        &ORDER_SELF,
        &[
            ("optional too", "orders: [{id: o, first: g, then: g, kind: Optional}]", then),
            ("two members", "orders: [{id: o, first: m1, then: m3}]", &[]),
        ],
    );
    constraint_table(
        &ORDER_OWN_MEMBER,
        &[
            ("optional too", "orders: [{id: o, first: g, then: m2, kind: Optional}]", then),
            ("one way", "orders: [{id: o, first: g, then: m2, symmetrical: false}]", &[]),
            ("another group's", "orders: [{id: o, first: g, then: l1}]", &[]),
        ],
    );
}

#[test]
fn each_order_on_a_cycle_is_a_cause() {
    constraint_table(
        &ORDER_CYCLE,
        &[
            ("against a group", "orders: [{id: o, first: m3, then: m1}]", &[FIRST_ORDER]),
            ("a member before its group", "orders: [{id: o, first: m1, then: g}]", &[FIRST_ORDER]),
            (
                "one that only leads to it",
                "orders: [{id: a, first: db, then: pings}, {id: b, first: pings, then: db}, {id: c, first: web, then: db}]",
                &[FIRST_ORDER, SECOND_ORDER],
            ),
            ("optional", "orders: [{id: o, first: m3, then: m1, kind: Optional}]", &[]),
            (
                "shadowed by an optional one",
                "orders: [{id: a, first: m3, then: m1, kind: Optional}, {id: b, first: m3, then: m1}]",
                &[],
            ),
        ],
    );
}

#[test]
fn a_cycle_is_spelled_out() {
    let cycle =
        |orders: &str| details(&ORDER_CYCLE, &with_groups(orders))[0].split_once(": ").unwrap().1.to_owned();
    assert_eq!(
        cycle("orders: [{id: o, first: m3, then: m1}]"),
        r#"m3 -> m1 (order "o") -> m2 (the next member) -> m3 (the next member)"#
    );
    assert_eq!(
        cycle("orders: [{id: a, first: db, then: g}, {id: b, first: m2, then: db}]"),
        r#"db -> g (order "a") -> m2 (a part of it) -> db (order "b")"#
    );
    assert_eq!(
        cycle("orders: [{id: a, first: db, then: pings}, {id: b, first: pings, then: db}]"),
        r#"db -> pings (order "a") -> db (order "b")"#
    );
}

#[test]
fn constraints_without_their_effect_warn() {
    let first = &["spec.constraints.colocations[0] Invalid"];
    constraint_table(
        &COLOCATION_LOOP,
        &[
            ("against a group", "colocations: [{id: c, resource: m1, with: m3, score: -1}]", first),
            ("along a group", "colocations: [{id: c, resource: m3, with: m1, score: -1}]", &[]),
            ("with its own group", "colocations: [{id: c, resource: l1, with: loose, score: 1}]", first),
            (
                "closed by a zero",
                "colocations: [{id: a, resource: db, with: web, score: 1}, {id: b, resource: web, with: db, score: 0}]",
                &[],
            ),
        ],
    );
    constraint_table(
        &COLOCATION_ZERO_SCORE,
        &[
            (
                "zero",
                "colocations: [{id: c, resource: db, with: web, score: 0}]",
                &["spec.constraints.colocations[0].score Invalid"],
            ),
            ("a location's zero opts in", "locations: [{id: l, resource: db, node: node1, score: 0}]", &[]),
        ],
    );
    constraint_table(
        &ORDER_IGNORED,
        &[
            (
                "a repeat",
                "orders: [{id: a, first: db, then: web}, {id: b, first: db, then: web}]",
                &[SECOND_ORDER],
            ),
            ("into its group", "orders: [{id: o, first: g, then: m2, symmetrical: false}]", &[FIRST_ORDER]),
            ("implied by the group", "orders: [{id: o, first: m1, then: m2}]", &[]),
        ],
    );
    constraint_table(
        &LOCATION_UNKNOWN_NODE,
        &[
            ("another case", "locations: [{id: l, resource: db, node: NODE1, score: 1}]", &[]),
            (
                "unknown",
                "locations: [{id: l, resource: db, node: node9, score: 1}]",
                &["spec.constraints.locations[0].node NotFound"],
            ),
            (
                "a rule that selects none",
                "locations: [{id: l, resource: db, score: 1, rule: {expressions: [{attribute: a, operator: Defined}]}}]",
                &[],
            ),
        ],
    );
}

#[test]
fn settings_without_a_future_warn() {
    table(
        &UTILIZATION_UNUSED,
        &[
            ("capacity alone", "spec: {nodes: [{name: a, utilization: {cpu: 1}}]}", &[]),
            (
                "a member's demand",
                "spec: {resources: [{id: g, members: [{id: m, agent: 'lsb:x', utilization: {cpu: 1}}]}]}",
                &["spec.options.placementStrategy Invalid"],
            ),
        ],
    );
    constraint_table(
        &GROUP_OPTION_DEPRECATED,
        &[("only the loose group", "", &["spec.resources[3].colocated Invalid"])],
    );
}
