//! Promotable clones, and the other options of a clone.

use super::{assert_verdict, details, planned};
use crate::packs::pacemaker::outcome::primitives::{PROMOTION_IMPOSSIBLE, START_BLOCKED};
use crate::packs::pacemaker::structure::ORDER_CYCLE;

const FS_ON_PROMOTED: &str =
    "colocations: [{id: c, resource: fs, with: disks, withRole: Promoted, score: INFINITY}]";
const FS_AFTER_PROMOTION: &str =
    "orders: [{id: o, first: disks, firstAction: Promote, then: fs, thenAction: Start}]";

/// A promotable clone `disks` of `disk`, and a primitive `fs`, on the nodes `a` and `b`.
#[derive(Clone, Copy)]
struct Cluster<'a> {
    /// The attributes of each node.
    scores: [&'a str; 2],
    disk: &'a str,
    options: &'a str,
}

const DRBD: Cluster<'_> = Cluster { scores: ["", ""], disk: "agent: 'ocf:a:b'", options: "" };

impl Cluster<'_> {
    fn with(self, constraints: &str) -> String {
        let Self { scores: [a, b], disk, options } = self;
        format!(
            "spec: {{nodes: [{{name: a, attributes: {{{a}}}}}, {{name: b, attributes: {{{b}}}}}], constraints: {{{constraints}}},
                resources: [{{id: disk, {disk}, clone: {{id: disks, promotable: true, {options}}}}}, {{id: fs, agent: 'ocf:a:b'}}]}}"
        )
    }

    fn placement(self, constraints: &str) -> String {
        planned(&self.with(constraints)).0
    }
}

fn promoted_on(node: &str, score: &str) -> String {
    format!("{{id: on-{node}, resource: disks, role: Promoted, node: {node}, score: {score}}}")
}

#[test]
fn the_best_score_is_promoted_and_its_dependent_follows() {
    let scored = |a, b| Cluster { scores: [a, b], ..DRBD }.placement(FS_ON_PROMOTED);
    assert_eq!(scored("", ""), "disk:0@a* disk:1@b fs@a");
    assert_eq!(scored("master-disk: '5'", "master-disk: '10'"), "disk:0@b* disk:1@a fs@b");
    assert_eq!(scored("", "master-disk: '0'"), "disk:0@a disk:1@b* fs@b", "one score ends the assumption");
    assert_eq!(Cluster { options: "promotedMax: 2", ..DRBD }.placement(""), "disk:0@a* disk:1@b* fs@a");
}

#[test]
fn roles_in_constraints_move_the_promotion_or_the_dependent() {
    let by_rule = "locations: [{id: l, resource: disks, role: Promoted, score: -INFINITY,
        rule: {expressions: [{attribute: '#uname', operator: Ne, value: b}]}}]";
    let by_dependent = format!("{FS_ON_PROMOTED}, locations: [{{id: l, resource: fs, node: b, score: 1}}]");
    let by_primary = "colocations: [{id: c, resource: disks, role: Promoted, with: fs, score: INFINITY}],
        locations: [{id: l, resource: fs, node: b, score: 1}]";
    assert_eq!(DRBD.placement(&format!("locations: [{}]", promoted_on("b", "1"))), "disk:0@a disk:1@b* fs@a");
    assert_eq!(DRBD.placement(by_rule), "disk:0@a disk:1@b* fs@a");
    assert_eq!(DRBD.placement(&by_dependent), "disk:0@a disk:1@b* fs@b");
    assert_eq!(DRBD.placement(by_primary), "disk:0@a disk:1@b* fs@b");
    assert_eq!(DRBD.placement(&FS_ON_PROMOTED.replace("Promoted", "Unpromoted")), "disk:0@a* disk:1@b fs@b");
}

#[test]
fn a_cloned_group_is_promoted_whole_by_the_sum_of_its_scores() {
    let group = Cluster {
        disk: "members: [{id: m1, agent: 'ocf:a:b'}, {id: m2, agent: 'ocf:a:b'}]",
        scores: ["master-m1: '9', master-m2: '1'", "master-m1: '6', master-m2: '6'"],
        ..DRBD
    };
    let (placement, rounds) = planned(&group.with(&format!("{FS_ON_PROMOTED}, {FS_AFTER_PROMOTION}")));
    assert_eq!(placement, "m1:0@a m2:0@a m1:1@b* m2:1@b* fs@b");
    assert_eq!(rounds, "m1:0 m1:1, m2:0 m2:1, fs");
}

#[test]
fn a_clone_that_cannot_be_promoted_has_a_reason_for_each_node() {
    let banned = format!("{FS_ON_PROMOTED}, locations: [{}]", promoted_on("b", "-INFINITY"));
    let patch = Cluster { scores: ["master-disk: '-1'", "master-disk: '9'"], ..DRBD }.with(&banned);
    assert_verdict(&patch, &["colocation-unsatisfied", "promotion-impossible"], &[]);
    assert_eq!(
        details(&PROMOTION_IMPOSSIBLE, &patch),
        ["cannot be promoted, which fs needs by colocation \"c\": on a, its promotion score is -1; \
          on b, location \"on-b\" scores -INFINITY for the promoted role"]
    );

    let none = Cluster { options: "promotedMax: 0", ..DRBD };
    assert_verdict(&none.with(FS_AFTER_PROMOTION), &["start-blocked", "promotion-impossible"], &[]);
    assert_verdict(&none.with(""), &[], &[]);
}

#[test]
fn a_clone_that_is_held_back_on_purpose_only_warns() {
    for role in ["Unpromoted", "Stopped"] {
        let disk = &format!("agent: 'ocf:a:b', targetRole: {role}");
        assert_verdict(&Cluster { disk, ..DRBD }.with(FS_ON_PROMOTED), &[], &["stopped-with-dependency"]);
        assert_verdict(&Cluster { disk, ..DRBD }.with(FS_AFTER_PROMOTION), &[], &["stopped-with-dependency"]);
    }
}

#[test]
fn a_tie_between_assumed_scores_is_no_ground_for_a_denial() {
    // Of equals the first instance is promoted, which leaves only the banned node for fs.
    let constraints = "locations: [{id: l, resource: fs, node: b, score: -INFINITY}],
        colocations: [{id: c, resource: fs, with: disks, withRole: Unpromoted, score: INFINITY}]";
    assert_verdict(&DRBD.with(constraints), &[], &["promotion-tie"]);
    let settled = Cluster { scores: ["master-disk: '1000'"; 2], ..DRBD };
    assert_verdict(&settled.with(constraints), &["colocation-unsatisfied"], &[]);
}

#[test]
fn a_promotion_comes_after_the_start_of_its_clone() {
    let back = |action| {
        FS_AFTER_PROMOTION
            .replace("}]", &format!("}}, {{id: back, first: fs, then: disks, thenAction: {action}}}]"))
    };
    assert_verdict(&DRBD.with(&back("Promote")), &["order-cycle"; 2], &[]);
    assert!(details(&ORDER_CYCLE, &DRBD.with(&back("Start")))[0].ends_with(
        r#"the promotion of disks -> fs (order "o") -> disks (order "back") -> the promotion of disks"#
    ));
    assert_verdict(&DRBD.with("orders: [{id: o, first: disks, then: disks, thenAction: Promote}]"), &[], &[]);
    assert_verdict(
        &DRBD.with("orders: [{id: o, first: disks, then: disks, firstAction: Promote}]"),
        &["order-self"],
        &["order-ignored"],
    );
}

#[test]
fn waiting_for_a_demotion_holds_up_the_first_transition_only() {
    let after_demotion = |action| {
        DRBD.with(&format!("orders: [{{id: o, first: disks, firstAction: Demote, then: fs, thenAction: {action}, symmetrical: false}}]"))
    };
    assert_verdict(&after_demotion("Stop"), &[], &[]);
    assert_verdict(&after_demotion("Start"), &[], &["start-deferred"]);
    assert_eq!(planned(&after_demotion("Start")).0, "disk:0@a* disk:1@b");
}

#[test]
fn only_a_promotable_clone_is_ever_promoted() {
    let patch = "spec: {constraints: {orders: [{id: o, first: db, firstAction: Promote, then: web, thenAction: Start}]}}";
    assert_verdict(patch, &["start-blocked"], &["not-promotable"]);
}

#[test]
fn only_unique_instances_share_a_node() {
    let placement = |options| Cluster { options, ..DRBD }.placement("");
    assert_eq!(placement("max: 3, nodeMax: 2, globallyUnique: true"), "disk:0@a* disk:1@b disk:2@a fs@b");
    assert_eq!(placement("max: 3, nodeMax: 2"), "disk:0@a* disk:1@b fs@a");
    assert_eq!(
        placement("max: 3, nodeMax: 2, globallyUnique: true, promotedMax: 3"),
        "disk:0@a* disk:1@b* disk:2@a fs@b"
    );
    let service = "spec: {resources: [{id: s, agent: 'lsb:x', clone: {id: ss, max: 4, nodeMax: 2, globallyUnique: true}}]}";
    assert_eq!(planned(service).0, "s:0@node1 s:1@node2");
    assert_verdict(service, &[], &["clone-option-ignored"]);
}

#[test]
fn an_ordered_clone_starts_one_instance_at_a_time() {
    assert_eq!(planned(&Cluster { options: "ordered: true", ..DRBD }.with("")).1, "disk:0 fs, disk:1");
}

#[test]
fn an_order_waits_for_the_minimum_of_instances_whatever_its_kind() {
    let after = |options, kind| {
        Cluster { options, ..DRBD }
            .with(&format!("orders: [{{id: o, first: disks, then: fs, kind: {kind}}}]"))
    };
    assert_eq!(planned(&after("min: 2", "Mandatory")).1, "disk:0 disk:1, fs");
    assert_eq!(planned(&after("min: 3", "Optional")).1, "disk:0 disk:1");
    assert_eq!(
        details(&START_BLOCKED, &after("min: 3", "Mandatory")),
        [
            r#"cannot start on a: order "o" starts it after the start of 3 instances of disks, and there are fewer"#
        ]
    );
}
