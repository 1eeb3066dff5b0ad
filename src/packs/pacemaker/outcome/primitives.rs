//! The primitives that the dry run leaves stopped, and the promotions that they wait for.

use crate::engine::{Class, Report, Rule, rules};
use crate::field::text::Quoted;
use crate::packs::pacemaker::doubts::{Doubts, weighed};
use crate::packs::pacemaker::excuses::excused;
use crate::packs::pacemaker::explain::{name, why_not_promoted, why_stopped};
use crate::packs::pacemaker::scheduler::{
    Configuration, DeadEnd, NodeId, Obstacle, ResourceId, Role, Schedule, Score, Task,
};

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
    PROMOTION_IMPOSSIBLE = "pacemaker/promotion-impossible" {
        summary: "a clone that must be promoted for something to start can be promoted on some node",
        why: "Its instances start, and stay unpromoted for ever. On some node, the promotion score \
              and the constraints of the promoted role must add up to at least 0.",
        failing: "spec: {nodes: [{name: node1, attributes: {master-db: '-1'}}, {name: node2}],
            resources: [{id: db, agent: 'ocf:heartbeat:pgsql', clone: {id: dbs, promotable: true}}, {id: web, agent: 'systemd:nginx'}],
            constraints: {orders: [{id: db-then-web, first: dbs, firstAction: Promote, then: web, thenAction: Start}]}}",
        passing: "spec: {nodes: [{name: node1, attributes: {master-db: '-1'}}, {name: node2, attributes: {master-db: '10'}}],
            resources: [{id: db, agent: 'ocf:heartbeat:pgsql', clone: {id: dbs, promotable: true}}, {id: web, agent: 'systemd:nginx'}],
            constraints: {orders: [{id: db-then-web, first: dbs, firstAction: Promote, then: web, thenAction: Start}]}}",
    }
    PROMOTION_TIE = "pacemaker/promotion-tie" {
        class: Class::Advice,
        summary: "each enabled primitive starts when the assumed promotion scores are equal",
        why: "It starts if the agents prefer one node, so the cluster is not denied. But it stays stopped \
              whenever they prefer another. Colocate all that it needs with the promoted instance.",
        failing: "spec: {resources: [{id: vip, agent: 'lsb:vip'}, {id: db, agent: 'ocf:linbit:drbd', clone: {id: dbs, promotable: true}},
                {id: web, agent: 'systemd:nginx'}],
            constraints: {colocations: [{id: web-with-vip, resource: web, with: vip, score: INFINITY},
                {id: web-with-db, resource: web, with: dbs, withRole: Promoted, score: INFINITY}]}}",
        passing: "spec: {resources: [{id: vip, agent: 'lsb:vip'}, {id: db, agent: 'ocf:linbit:drbd', clone: {id: dbs, promotable: true}},
                {id: web, agent: 'systemd:nginx'}],
            constraints: {colocations: [{id: web-with-vip, resource: web, with: vip, score: INFINITY},
                {id: vip-with-db, resource: vip, with: dbs, withRole: Promoted, score: INFINITY}]}}",
    }
    START_DEFERRED = "pacemaker/start-deferred" {
        class: Class::Advice,
        summary: "no start waits for the stop or demotion of a clone",
        why: "Pacemaker takes a clone that does not run yet for one that cannot stop. What waits for it starts only in the next transition.",
        failing: "spec: {resources: [{id: ping, agent: 'ocf:pacemaker:ping', clone: {id: pings}}, {id: web, agent: 'systemd:nginx'}],
            constraints: {orders: [{id: o, first: pings, firstAction: Stop, then: web, thenAction: Start, symmetrical: false}]}}",
        passing: "spec: {resources: [{id: ping, agent: 'ocf:pacemaker:ping', clone: {id: pings}}, {id: web, agent: 'systemd:nginx'}],
            constraints: {orders: [{id: o, first: pings, firstAction: Stop, then: web, thenAction: Start, kind: Optional}]}}",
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
}

/// The rules that say why one primitive stays stopped.
pub static ABOUT_A_PRIMITIVE: [&Rule; 6] = [
    &NO_ALLOWED_NODE,
    &COLOCATION_UNSATISFIED,
    &INSUFFICIENT_CAPACITY,
    &START_BLOCKED,
    &START_DEFERRED,
    &STOPPED_WITH_DEPENDENCY,
];

/// Reports each primitive that stays stopped, and says whether one has no excuse.
pub fn check(schedule: &Schedule<'_>, doubts: Doubts, report: &mut Report) -> bool {
    let stopped = stopped(schedule);
    let is_any_stuck = stopped.iter().any(|(_, rule)| denies(rule));
    let cure = if is_any_stuck && !doubts.about_the_dry_run { node_to_favour(schedule) } else { None };
    let mut is_stuck = vec![false; schedule.configuration.tree.ids().len()];
    for (id, rule) in stopped {
        if let (Some(node), true) = (cure, denies(rule)) {
            let (why, node) = (why_stopped(schedule, id), name(schedule.configuration.nodes[node].name));
            let detail = format!("{why}; it starts if the promotion scores are higher on {node}");
            report.invalid(&PROMOTION_TIE, &schedule.tree[id].place, detail).showing(schedule.tree[id].id);
        } else {
            is_stuck[id] = denies(rule);
            let is_in_doubt = doubts.about_the_dry_run && !is_certain(schedule, id, rule, doubts);
            report_stopped(schedule, id, rule, is_in_doubt, report);
        }
    }
    check_promotions(schedule, &is_stuck, doubts, report);
    is_stuck.contains(&true)
}

fn denies(rule: &Rule) -> bool {
    rule.class != Class::Advice
}

/// A node on which a higher promotion score would let everything start.
fn node_to_favour(schedule: &Schedule<'_>) -> Option<NodeId> {
    let works =
        |other: &Schedule<'_>| !stopped(other).iter().any(|(_, rule)| denies(rule)) && !other.is_deadlocked();
    schedule.alternatives().find(|(_, other)| works(other)).map(|(node, _)| node)
}

/// Reports only the primitives that stay stopped whatever the features outside the model do.
pub fn check_certain(schedule: &Schedule<'_>, doubts: Doubts, report: &mut Report) {
    for (id, rule) in stopped(schedule) {
        if is_certain(schedule, id, rule, doubts) {
            report_stopped(schedule, id, rule, false, report);
        }
    }
}

fn report_stopped(
    schedule: &Schedule<'_>,
    id: ResourceId,
    rule: &'static Rule,
    is_in_doubt: bool,
    report: &mut Report,
) {
    let primitive = &schedule.tree[id];
    report
        .invalid(weighed(rule, is_in_doubt), &primitive.place, why_stopped(schedule, id))
        .showing(primitive.id);
}

/// Each enabled primitive of which no instance runs, with the rule that it comes under.
fn stopped(schedule: &Schedule<'_>) -> Vec<(ResourceId, &'static Rule)> {
    let written = &schedule.configuration.tree;
    // Without fencing nothing starts, and that is one cause.
    if schedule.configuration.lacks_fencing {
        return Vec::new();
    }
    let [mut runs, mut runs_later] = [(); 2].map(|()| vec![false; written.ids().len()]);
    for instance in schedule.tree.primitives() {
        runs[schedule.tree[instance].origin] |= schedule.runs_on(instance).is_some();
        runs_later[schedule.tree[instance].origin] |= schedule.runs_later(instance);
    }
    let ids: Vec<_> = written.primitives().filter(|&id| !runs[id] && !written[id].is_disabled()).collect();
    if ids.is_empty() {
        return Vec::new();
    }

    let is_excused = excused(schedule.configuration);
    let rule = |id: ResourceId| match (schedule.assignments[id].node, schedule.assignments[id].dead_end) {
        _ if runs_later[id] => &START_DEFERRED,
        _ if is_excused[id] => &STOPPED_WITH_DEPENDENCY,
        (Some(_), _) => &START_BLOCKED,
        (None, Some(DeadEnd::Setup)) => &NO_ALLOWED_NODE,
        (None, Some(DeadEnd::Capacity)) => &INSUFFICIENT_CAPACITY,
        (None, None) => &COLOCATION_UNSATISFIED,
    };
    ids.into_iter().map(|id| (id, rule(id))).collect()
}

/// No further constraint can outweigh a location of -INFINITY, so only a further node could cure one on every node.
fn is_certain(schedule: &Schedule<'_>, id: ResourceId, rule: &Rule, doubts: Doubts) -> bool {
    let configuration = schedule.configuration;
    let is_ban = |obstacle| matches!(obstacle, Obstacle::Location(index) if configuration.locations[index].score == Score::MINUS_INFINITY);
    let is_banned_from = |node| schedule.assignments[id].obstacles.on(node).any(is_ban);
    rule.id == NO_ALLOWED_NODE.id
        && !doubts.about_bans
        && configuration.all_nodes().iter().all(is_banned_from)
}

/// Reports each clone that runs, is not promoted, and would have to be for a stuck primitive to start.
fn check_promotions(schedule: &Schedule<'_>, is_stuck: &[bool], doubts: Doubts, report: &mut Report) {
    if !is_stuck.contains(&true) {
        return;
    }
    let (written, tree) = (&schedule.configuration.tree, &schedule.tree);
    let mut is_unpromoted = vec![false; written.ids().len()];
    for clone in tree.top_level().filter(|&id| tree[id].is_promotable()) {
        let primitives = || tree[clone].primitives.iter();
        is_unpromoted[clone] = primitives().any(|&id| schedule.runs_on(id).is_some())
            && !primitives().any(|&id| schedule.is_promoted(id));
    }
    for PromotionNeed { clone, dependent, kind, id } in promotion_needs(schedule.configuration) {
        if is_unpromoted[clone] && written[dependent].primitives.iter().any(|&primitive| is_stuck[primitive])
        {
            is_unpromoted[clone] = false;
            let (dependent, reasons) = (name(&written[dependent]), why_not_promoted(schedule, clone));
            let detail =
                format!("cannot be promoted, which {dependent} needs by {kind} {}: {reasons}", Quoted(id));
            let rule = weighed(&PROMOTION_IMPOSSIBLE, doubts.about_the_dry_run);
            report.invalid(rule, &written[clone].place, detail).showing(written[clone].id);
        }
    }
}

/// A constraint by which a resource cannot start unless a clone is promoted.
struct PromotionNeed<'a> {
    clone: ResourceId,
    dependent: ResourceId,
    kind: &'static str,
    id: &'a str,
}

fn promotion_needs<'a>(configuration: &Configuration<'a>) -> Vec<PromotionNeed<'a>> {
    let mut needs = Vec::new();
    for colocation in configuration.colocations.iter().filter(|colocation| colocation.is_mandatory()) {
        if colocation.primary_role == Role::Promoted && colocation.dependent_role != Role::Promoted {
            needs.push(PromotionNeed {
                clone: colocation.primary,
                dependent: colocation.dependent,
                kind: "colocation",
                id: colocation.id,
            });
        }
    }
    for (_, order) in configuration.effective_orders().filter(|(_, order)| order.bond.needs_first()) {
        if order.first.task == Task::Promote && order.then.task == Task::Start {
            needs.push(PromotionNeed {
                clone: order.first.resource,
                dependent: order.then.resource,
                kind: "order",
                id: order.id,
            });
        }
    }
    needs
}
