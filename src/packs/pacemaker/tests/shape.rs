//! Stage 1.

use super::{constraint_table, details, example, rule_ids, with_groups};
use crate::packs::pacemaker::shape::constraints::*;
use crate::packs::pacemaker::shape::faults::*;
use crate::packs::pacemaker::shape::ids::*;
use crate::packs::pacemaker::shape::nodes::*;
use crate::packs::pacemaker::shape::resources::*;
use crate::packs::testing::{judge, table};

fn resource(fields: &str) -> String {
    format!("spec: {{resources: [{{id: r, {fields}}}]}}")
}

fn node(fields: &str) -> String {
    format!("spec: {{nodes: [{{{fields}}}]}}")
}

fn rule(expression: &str) -> String {
    format!("locations: [{{id: l, resource: db, score: 1, rule: {{expressions: [{{{expression}}}]}}}}]")
}

const MEMBERS: &str = "members: [{id: m, agent: 'lsb:x'}]";

#[test]
fn a_wrong_type_raises_no_other_rule() {
    table(
        &FIELD_TYPE,
        &[
            ("a fraction", &resource("priority: 1.5"), &["spec.resources[0].priority TypeInvalid"]),
            ("past 64 bits is clamped", &resource("priority: 1.0e+30"), &[]),
            ("a score", &resource("stickiness: true"), &["spec.resources[0].stickiness TypeInvalid"]),
            ("the spec", "spec: []", &["spec TypeInvalid"]),
        ],
    );
    let order = "constraints: {orders: [{id: o, first: db, then: web}]}";
    for patch in [
        "spec: {nodes: 3, resources: [{id: r, agent: 'lsb:x', runningOn: node1}]}".to_owned(),
        format!("spec: {{resources: {{}}, {order}}}"),
        format!("spec: {{resources: [{{id: 7, agent: 'lsb:x'}}], {order}}}"),
        resource("members: none"),
        resource(&format!("agent: 7, {MEMBERS}")),
        with_groups("locations: [{id: l, resource: db, score: 1, rule: always}]"),
    ] {
        assert_eq!(rule_ids(&judge(&example(&patch)).causes), ["field-type"], "{patch}");
    }
}

#[test]
fn an_unknown_field_warns() {
    table(
        &UNKNOWN_FIELD,
        &[
            ("beside the spec", "status: {}", &[]),
            (
                "a member's clone",
                &resource("members: [{clone: {}}]"),
                &["spec.resources[0].members[0].clone Forbidden"],
            ),
        ],
    );
}

#[test]
fn required_fields_are_there_and_not_empty() {
    table(
        &REQUIRED,
        &[
            ("no spec", "spec: null", &["spec.nodes Required"]),
            ("no resources", "spec: {resources: null}", &[]),
            ("a name", &node("name: ''"), &["spec.nodes[0].name Required"]),
            ("members", &resource("members: []"), &["spec.resources[0].members Required"]),
            (
                "a clone's id",
                &resource("agent: 'lsb:x', clone: {}"),
                &["spec.resources[0].clone.id Required"],
            ),
        ],
    );
    constraint_table(
        &REQUIRED,
        &[
            (
                "a score",
                "locations: [{id: l, resource: db, node: node1, score: ''}]",
                &["spec.constraints.locations[0].score Required"],
            ),
            ("0 is a score", "locations: [{id: l, resource: db, node: node1, score: 0}]", &[]),
            (
                "expressions",
                "locations: [{id: l, resource: db, score: 1, rule: {}}]",
                &["spec.constraints.locations[0].rule.expressions Required"],
            ),
            (
                "a value",
                &rule("attribute: a, operator: Ne"),
                &["spec.constraints.locations[0].rule.expressions[0].value Required"],
            ),
            ("an end", "orders: [{id: o, first: db}]", &["spec.constraints.orders[0].then Required"]),
        ],
    );
}

#[test]
fn enumerations_are_case_sensitive() {
    table(
        &ENUM,
        &[
            ("known", &resource("targetRole: Stopped"), &[]),
            (
                "a member's",
                &resource("members: [{targetRole: stopped}]"),
                &["spec.resources[0].members[0].targetRole NotSupported"],
            ),
        ],
    );
    constraint_table(
        &ENUM,
        &[
            (
                "operator",
                &rule("operator: eq"),
                &["spec.constraints.locations[0].rule.expressions[0].operator NotSupported"],
            ),
            ("empty is missing", &rule("operator: ''"), &[]),
            (
                "match",
                "locations: [{rule: {match: Some}}]",
                &["spec.constraints.locations[0].rule.match NotSupported"],
            ),
        ],
    );
}

#[test]
fn lists_have_a_limit() {
    for (path, template, max) in [
        ("nodes", "nodes: LIST", 64),
        ("resources", "resources: LIST", 500),
        ("resources[0].members", "resources: [{members: LIST}]", 100),
        ("constraints.locations", "constraints: {locations: LIST}", 2000),
        ("constraints.colocations", "constraints: {colocations: LIST}", 2000),
        ("constraints.orders", "constraints: {orders: LIST}", 2000),
    ] {
        let patch =
            |count| format!("spec: {{{}}}", template.replace("LIST", &format!("[{}]", "{},".repeat(count))));
        table(
            &TOO_MANY,
            &[("at it", &patch(max), &[]), ("past it", &patch(max + 1), &[&format!("spec.{path} TooMany")])],
        );
    }
}

#[test]
fn numbers_are_in_range() {
    table(
        &SCORE_FORMAT,
        &[
            ("signed", &resource("stickiness: +INFINITY"), &[]),
            ("clamped", &resource("stickiness: 99999999999"), &[]),
            ("quoted", &resource("stickiness: '100'"), &["spec.resources[0].stickiness Invalid"]),
        ],
    );
    table(
        &UTILIZATION_RANGE,
        &[
            ("the ends", &node("utilization: {a: 0, b: 2147483647}"), &[]),
            (
                "past them",
                &node("utilization: {a: -1, b: 2147483648}"),
                &["spec.nodes[0].utilization[a] Invalid", "spec.nodes[0].utilization[b] Invalid"],
            ),
        ],
    );
    table(
        &CLONE_MAX,
        &[
            ("the most", &resource("clone: {max: 64}"), &[]),
            ("past it", &resource("clone: {max: 65}"), &["spec.resources[0].clone.max Invalid"]),
        ],
    );
}

#[test]
fn nodes_have_plain_names_and_attributes() {
    table(
        &NODE_NAME_FORMAT,
        &[
            ("a digit first", &node("name: 1a_b.c-d"), &[]),
            ("an underscore first", &node("name: _a"), &["spec.nodes[0].name Invalid"]),
            ("a final newline", &node(r#"name: "a\n""#), &["spec.nodes[0].name Invalid"]),
        ],
    );
    table(
        &NODE_NAME_DUPLICATE,
        &[
            ("missing names", "spec: {nodes: [{}, {}]}", &[]),
            (
                "any case",
                "spec: {nodes: [{name: a}, {name: b}, {name: A}]}",
                &["spec.nodes[2].name Duplicate"],
            ),
        ],
    );
    table(
        &ATTRIBUTE_RESERVED,
        &[
            ("look-alikes", &node("attributes: {master: a, standby-for: b}"), &[]),
            (
                "prefixes",
                &node("attributes: {'#a': a, master-db: b}"),
                &["spec.nodes[0].attributes[#a] Forbidden", "spec.nodes[0].attributes[master-db] Forbidden"],
            ),
        ],
    );
    constraint_table(
        &ATTRIBUTE_BUILTIN,
        &[
            ("the name", &rule("attribute: '#uname'"), &[]),
            (
                "another",
                &rule("attribute: '#kind'"),
                &["spec.constraints.locations[0].rule.expressions[0].attribute NotSupported"],
            ),
        ],
    );
}

#[test]
fn fields_are_on_the_right_kind_of_resource() {
    table(
        &FIELD_MISPLACED,
        &[
            (
                "a group's node",
                &resource(&format!("runningOn: node1, {MEMBERS}")),
                &["spec.resources[0].runningOn Forbidden"],
            ),
            ("a primitive's order", &resource("colocated: true"), &["spec.resources[0].colocated Forbidden"]),
            (
                "in a clone",
                &resource("clone: {}, members: [{runningOn: node1}]"),
                &["spec.resources[0].members[0].runningOn Forbidden"],
            ),
        ],
    );
    constraint_table(
        &FIELD_MISPLACED,
        &[(
            "a value",
            &rule("operator: Defined, value: x"),
            &["spec.constraints.locations[0].rule.expressions[0].value Forbidden"],
        )],
    );
    table(
        &CLONED_GROUP_NOT_COLOCATED,
        &[
            ("unordered", &resource(&format!("clone: {{}}, ordered: false, {MEMBERS}")), &[]),
            (
                "loose",
                &resource(&format!("clone: {{}}, colocated: false, {MEMBERS}")),
                &["spec.resources[0].colocated Forbidden"],
            ),
        ],
    );
    constraint_table(
        &LOCATION_TARGET,
        &[
            ("a rule", "locations: [{rule: {}}]", &[]),
            (
                "both",
                "locations: [{node: node1, rule: {}}]",
                &["spec.constraints.locations[0].rule Forbidden"],
            ),
        ],
    );
    table(
        &RUNNING_NODE_NOT_FOUND,
        &[
            ("exact", &resource("runningOn: node1"), &[]),
            ("another case", &resource("runningOn: NODE1"), &["spec.resources[0].runningOn NotFound"]),
        ],
    );
}

#[test]
fn agents_have_a_known_class() {
    let agent = |agent: &str| resource(&format!("agent: '{agent}', clone: {{promotable: true}}"));
    for good in ["ocf:a:b", "systemd:getty@tty1", "stonith:fence_xvm", "nagios:check"] {
        table(&AGENT_FORMAT, &[(good, &agent(good), &[])]);
    }
    for bad in
        ["ocf:a", "ocf::b", "ocf:a:b:c", "lsb:a:b", "lsb:", "lsb:a b", "OCF:a:b", "heartbeat:a", "nginx"]
    {
        table(&AGENT_FORMAT, &[(bad, &agent(bad), &["spec.resources[0].agent Invalid"])]);
        table(&PROMOTABLE_AGENT, &[(bad, &agent(bad), &[])]);
    }
    table(
        &PROMOTABLE_AGENT,
        &[
            ("ocf", &agent("ocf:a:b"), &[]),
            ("another", &agent("service:a"), &["spec.resources[0].agent Invalid"]),
            ("a plain clone", &resource("agent: 'service:a', clone: {}"), &[]),
        ],
    );
}

#[test]
fn ids_share_one_namespace() {
    constraint_table(
        &ID_FORMAT,
        &[
            ("an underscore first", "orders: [{id: _a.b-1}]", &[]),
            ("a colon", "orders: [{id: 'a:0'}]", &["spec.constraints.orders[0].id Invalid"]),
        ],
    );
    table(
        &ID_DUPLICATE,
        &[(
            "a clone comes before the members",
            &resource("members: [{id: c}], clone: {id: c}"),
            &["spec.resources[0].members[0].id Duplicate"],
        )],
    );
    constraint_table(
        &ID_DUPLICATE,
        &[
            ("case matters", "orders: [{id: DB}]", &[]),
            (
                "locations come first",
                "orders: [{id: x}], locations: [{id: x}]",
                &["spec.constraints.orders[0].id Duplicate"],
            ),
        ],
    );
    constraint_table(
        &REFERENCE_NOT_FOUND,
        &[
            ("a member and a clone", "orders: [{id: o, first: m1, then: pings}]", &[]),
            (
                "a constraint",
                "orders: [{id: o, first: o, then: db}]",
                &["spec.constraints.orders[0].first NotFound"],
            ),
            (
                "an instance",
                "locations: [{resource: 'ping:0'}]",
                &["spec.constraints.locations[0].resource NotFound"],
            ),
        ],
    );
    constraint_table(
        &REFERENCE_INSIDE_CLONE,
        &[
            ("the clone", "colocations: [{with: pings}]", &[]),
            (
                "what is cloned",
                "colocations: [{with: ping}]",
                &["spec.constraints.colocations[0].with Invalid"],
            ),
        ],
    );
    assert_eq!(
        details(&REFERENCE_NOT_FOUND, &with_groups("orders: [{id: o, first: wbe}]")),
        [r#"constraint "o" must name a resource, member or clone; did you mean "web"?"#]
    );
}

#[test]
fn promotion_is_for_promotable_clones_only() {
    let promotable =
        |fields: &str| resource(&format!("agent: 'ocf:a:b', clone: {{id: c, promotable: true, {fields}}}"));
    let held_back = |clone: &str| resource(&format!("targetRole: Unpromoted, clone: {{{clone}}}"));
    table(
        &ENUM,
        &[
            ("promotable", &held_back("promotable: true"), &[]),
            ("a plain clone", &held_back(""), &["spec.resources[0].targetRole NotSupported"]),
        ],
    );
    table(
        &FIELD_MISPLACED,
        &[(
            "a plain clone",
            &resource("clone: {promotedMax: 1}"),
            &["spec.resources[0].clone.promotedMax Forbidden"],
        )],
    );
    table(
        &CLONE_MAX,
        &[
            ("the least", &promotable("promotedMax: 0, min: 0, nodeMax: 1"), &[]),
            (
                "below it",
                &promotable("promotedMax: -1, nodeMax: 0"),
                &["spec.resources[0].clone.nodeMax Invalid", "spec.resources[0].clone.promotedMax Invalid"],
            ),
        ],
    );

    let scored = "spec: {nodes: [{name: a, attributes: {master-p: '-5', 'master-p:1': high, master-c: '1'}}],
        resources: [{id: p, agent: 'ocf:a:b', clone: {id: c, promotable: true}}]}";
    table(&SCORE_FORMAT, &[("a word", scored, &["spec.nodes[0].attributes[master-p:1] Invalid"])]);
    table(
        &ATTRIBUTE_RESERVED,
        &[("the clone's id", scored, &["spec.nodes[0].attributes[master-c] Forbidden"])],
    );
}
