//! Stage 3: what the dry run leaves undone.

pub mod primitives;

use std::collections::HashSet;

pub use self::primitives::check_certain;
use super::doubts::{Doubts, weighed};
use super::examples;
use super::excuses::excused;
use super::explain::{cycles, name};
use super::model::Spec;
use super::scheduler::{Configuration, Limit, NodeSet, ResourceId, Role, Schedule, Score, Task};
use crate::engine::reader::Place;
use crate::engine::{Class, Report, Rule, rules};
use crate::field::Reason;

rules! {
    NO_FENCE_DEVICE = "pacemaker/no-fence-device" {
        summary: "a cluster with fencing enabled has a fence device",
        why: "Without one, Pacemaker starts nothing. In a CIB, fencing is enabled unless stonith-enabled is false.",
        failing: "spec: {options: {stonithEnabled: true}}",
        passing: "spec: {options: {stonithEnabled: true}, resources: [{id: fence, agent: 'stonith:fence_ipmilan'}]}",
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
        summary: "the dry run stays within 5000 primitives, a million merges, chains of 500, 200 million steps \
                  and sets that amount to 20000 single constraints",
        why: "Merging scores follows every path of colocations, so its cost can be exponential, in Pacemaker too.",
        failing: examples::TOO_MANY_INSTANCES,
        passing: "spec: {resources: [{id: jobs, clone: {id: all-jobs, max: 64}, members: [{id: m1, agent: 'lsb:job'}]}]}",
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

pub fn report_too_large(limit: Limit, spec: &Place<'_>, only_warns: bool, report: &mut Report) {
    if only_warns {
        report.add(
            weighed(&DRY_RUN_TOO_LARGE, true),
            Reason::TooMany,
            spec,
            format!("{limit}, so it is not judged"),
        );
    } else {
        let detail = format!("{limit}; --action {}=warn admits it unchecked", DRY_RUN_TOO_LARGE.id);
        report.add(&DRY_RUN_TOO_LARGE, Reason::TooMany, spec, detail).gates_later_rules();
    }
}

/// This needs no dry run, and no feature outside the model cures it.
pub fn check_fencing(spec: &Spec<'_>, configuration: &Configuration<'_>, report: &mut Report) {
    if !configuration.lacks_fencing {
        return;
    }
    let is_excused = excused(configuration);
    if configuration.tree.primitives().any(|primitive| !is_excused[primitive]) {
        let detail = "needs a resource of class stonith, or Pacemaker starts nothing; add a fence device, or disable fencing";
        report.invalid(&NO_FENCE_DEVICE, &spec.options.stonith_enabled, detail);
    }
}

pub fn check(schedule: &Schedule<'_>, doubts: Doubts, report: &mut Report) {
    let is_stuck = primitives::check(schedule, doubts, report);
    let mut report_cycles = |rule: &'static Rule, has_task: fn(Task) -> bool, verb: &str| {
        let found = cycles(&schedule.graph(has_task), schedule.configuration, &schedule.tree);
        for cycle in &found {
            let detail = format!(
                "must not be part of a cycle, as even an optional order holds when both ends {verb}{}",
                cycle.spelled
            );
            report.invalid(weighed(rule, doubts.about_the_dry_run), &cycle.place, detail).showing(cycle.id);
        }
        !found.is_empty()
    };
    // What stops follows from what is stuck, so it is judged only when nothing is.
    if !report_cycles(&ORDER_DEADLOCK, Task::goes_up, "start") && !is_stuck {
        report_cycles(&STOP_DEADLOCK, |_| true, "stop");
    }
    check_colocations(schedule, report);
}

fn check_colocations(schedule: &Schedule<'_>, report: &mut Report) {
    let (tree, nodes) = (&schedule.tree, &schedule.configuration.nodes);
    let running =
        |resource: ResourceId| tree[resource].primitives.iter().map(|&primitive| schedule.runs_on(primitive));
    let mut reported = HashSet::new();
    for colocation in
        schedule.configuration.colocations.iter().filter(|colocation| colocation.score.is_infinite())
    {
        let (dependent, primary) = (&tree[colocation.dependent], &tree[colocation.primary]);
        let has_role = colocation.dependent_role != Role::Started || colocation.primary_role != Role::Started;
        if dependent.is_clone() || primary.is_clone() || has_role {
            continue;
        }
        let Some(node) = running(colocation.dependent).next().flatten() else { continue };
        let occupied: NodeSet = running(colocation.primary).flatten().collect();
        let is_together = !(colocation.partition.matching(node) & occupied).is_empty();
        if is_together != (colocation.score == Score::INFINITY) && reported.insert(colocation.id) {
            let (dependent, primary, node) = (name(dependent), name(primary), name(nodes[node].name));
            let relation = if is_together { "with" } else { "without" };
            let detail = format!("is not honoured: {dependent} would run on {node}, {relation} {primary}");
            report.invalid(&COLOCATION_BROKEN, &colocation.place, detail).showing(colocation.id);
        }
    }
}
