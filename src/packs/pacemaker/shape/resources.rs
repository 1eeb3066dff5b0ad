//! Primitives, groups and clones.

use std::collections::HashSet;

use super::faults::Faults;
use super::limits::{INSTANCES, MAX_MEMBERS, MAX_RESOURCES, SOME_INSTANCES};
use crate::engine::reader::Field;
use crate::engine::rules;
use crate::field::Reason;
use crate::field::text::Quoted;
use crate::packs::pacemaker::model::{Cloning, Item, Member, Spec};

const CLASSES_WITHOUT_PROVIDER: [&str; 6] = ["systemd", "service", "lsb", "stonith", "upstart", "nagios"];

rules! {
    FIELD_MISPLACED = "pacemaker/field-misplaced" {
        summary: "each field is one that its kind of resource, constraint, set or expression has",
        why: "It would have no effect. A group has no agent, demand or node of its own: its members do.",
        failing: "spec: {resources: [{id: db, utilization: {cpu: 2}, members: [{id: pg, agent: 'systemd:postgresql'}]}]}",
        passing: "spec: {resources: [{id: db, members: [{id: pg, agent: 'systemd:postgresql', utilization: {cpu: 2}}]}]}",
    }
    AGENT_FORMAT = "pacemaker/agent-format" {
        summary: "an agent is ocf:<provider>:<type>, or <class>:<type> with a known class",
        why: "Pacemaker could not find the program that runs the resource.",
        failing: "spec: {resources: [{id: vip, agent: 'ocf:IPaddr2'}]}",
        passing: "spec: {resources: [{id: vip, agent: 'ocf:heartbeat:IPaddr2'}]}",
    }
    PROMOTABLE_AGENT = "pacemaker/promotable-agent" {
        summary: "a promotable clone has OCF agents only",
        why: "No other class of agent can promote or demote.",
        failing: "spec: {resources: [{id: db, agent: 'systemd:postgresql', clone: {id: dbs, promotable: true}}]}",
        passing: "spec: {resources: [{id: db, agent: 'ocf:heartbeat:pgsql', clone: {id: dbs, promotable: true}}]}",
    }
    CLONE_MAX = "pacemaker/clone-max" {
        summary: "a clone's max and nodeMax are between 1 and 64, and its other counts between 0 and 64",
        why: "The dry run has room for 64 instances. To run none, set targetRole to Stopped.",
        failing: "spec: {resources: [{id: ping, agent: 'ocf:pacemaker:ping', clone: {id: pings, max: 0}}]}",
        passing: "spec: {resources: [{id: ping, agent: 'ocf:pacemaker:ping', clone: {id: pings, max: 2}}]}",
    }
    CLONED_GROUP_NOT_COLOCATED = "pacemaker/cloned-group-not-colocated" {
        summary: "a cloned group is colocated",
        why: "Otherwise Pacemaker 2.1.5 loses count of the instances on a node.",
        failing: "spec: {resources: [{id: locks, colocated: false, clone: {id: all}, members: [{id: dlm, agent: 'lsb:dlm'}]}]}",
        passing: "spec: {resources: [{id: locks, clone: {id: all}, members: [{id: dlm, agent: 'lsb:dlm'}]}]}",
    }
    RUNNING_NODE_NOT_FOUND = "pacemaker/running-node-not-found" {
        summary: "runningOn is exactly the name of a node",
        why: "The dry run starts from where things run now.",
        failing: "spec: {resources: [{id: web, agent: 'systemd:nginx', runningOn: node3}]}",
        passing: "spec: {resources: [{id: web, agent: 'systemd:nginx', runningOn: node2}]}",
    }
}

/// The nodes' names, unless one cannot be read.
type NodeNames<'a> = Option<HashSet<&'a str>>;

pub(super) fn check(spec: &Spec<'_>, faults: &mut Faults<'_>) {
    let names = spec.nodes.items().iter().map(|node| node.get()?.name.or(""));
    let nodes: NodeNames<'_> = if spec.nodes.is_unreadable() { None } else { names.collect() };

    faults.at_most(&spec.resources, MAX_RESOURCES);
    for item in spec.resources.values() {
        check_inheritable(&item.common(), item, faults);
        if item.is_group() {
            check_group(item, &nodes, faults);
        } else {
            check_primitive(&item.common(), item, &nodes, faults);
            misplaced(&item.ordered, "only a group can be ordered", faults);
            misplaced(&item.colocated, "only a group can be colocated", faults);
        }
        if let Some(clone) = item.clone.get() {
            check_clone(clone, faults);
        }
    }
}

fn check_clone(clone: &Cloning<'_>, faults: &mut Faults<'_>) {
    faults.within(&CLONE_MAX, &clone.max, INSTANCES);
    faults.within(&CLONE_MAX, &clone.node_max, INSTANCES);
    faults.within(&CLONE_MAX, &clone.min, SOME_INSTANCES);
    for limit in [&clone.promoted_max, &clone.promoted_node_max] {
        if clone.promotable.or(false) == Some(false) {
            misplaced(limit, "only a promotable clone has promoted instances", faults);
        } else {
            faults.within(&CLONE_MAX, limit, SOME_INSTANCES);
        }
    }
}

pub(super) fn misplaced<T: Copy>(field: &Field<'_, T>, detail: &str, faults: &mut Faults<'_>) {
    if field.is_present() {
        faults.add(&FIELD_MISPLACED, Reason::Forbidden, field, detail);
    }
}

fn check_inheritable(resource: &Member<'_>, item: &Item<'_>, faults: &mut Faults<'_>) {
    let roles: &[&str] = if item.is_promotable() {
        &["Started", "Stopped", "Promoted", "Unpromoted"]
    } else {
        &["Started", "Stopped"]
    };
    faults.one_of(&resource.target_role, roles);
    faults.score(&resource.stickiness);
}

fn check_group(group: &Item<'_>, nodes: &NodeNames<'_>, faults: &mut Faults<'_>) {
    const DETAIL: &str = "belongs on the members of a group, not on the group";
    misplaced(&group.agent, DETAIL, faults);
    misplaced(&group.utilization, DETAIL, faults);
    misplaced(&group.running_on, DETAIL, faults);
    if group.clone.is_present() && group.colocated.get() == Some(false) {
        let detail = "a cloned group must be colocated";
        faults.add(&CLONED_GROUP_NOT_COLOCATED, Reason::Forbidden, &group.colocated, detail);
    }

    if group.members.is_empty() {
        faults.missing(&group.members, "a group has at least one member");
    }
    faults.at_most(&group.members, MAX_MEMBERS);
    for member in group.members.values() {
        check_inheritable(member, group, faults);
        check_primitive(member, group, nodes, faults);
    }
}

fn check_primitive(primitive: &Member<'_>, item: &Item<'_>, nodes: &NodeNames<'_>, faults: &mut Faults<'_>) {
    match faults.required(&primitive.agent).map(class_of) {
        Some(None) => {
            let classes = CLASSES_WITHOUT_PROVIDER.join(", ");
            let detail = format!("must be ocf:<provider>:<type>, or <class>:<type> with one of {classes}");
            faults.add(&AGENT_FORMAT, Reason::Invalid, &primitive.agent, detail);
        }
        Some(Some(class)) if item.is_promotable() && class != "ocf" => {
            let id = Quoted(primitive.id.get().unwrap_or_default());
            let detail = format!("must be an ocf agent, as {id} is in a promotable clone");
            faults.add(&PROMOTABLE_AGENT, Reason::Invalid, &primitive.agent, detail);
        }
        _ => {}
    }
    faults.utilization(&primitive.utilization);

    if item.clone.is_present() {
        misplaced(&primitive.running_on, "the dry run starts a clone from scratch", faults);
    } else if let (Some(node), Some(nodes)) = (primitive.running_on.get(), nodes)
        && !nodes.contains(node)
    {
        let detail = "must be the name of a node, in the same case";
        faults.add(&RUNNING_NODE_NOT_FOUND, Reason::NotFound, &primitive.running_on, detail);
    }
}

/// The class of a well-formed agent.
fn class_of(agent: &str) -> Option<&str> {
    let (class, rest) = agent.split_once(':')?;
    let parts = if class == "ocf" { 2 } else { CLASSES_WITHOUT_PROVIDER.contains(&class).then_some(1)? };
    let is_part = |part: &str| !part.is_empty() && !part.contains(char::is_whitespace);
    (rest.split(':').count() == parts && rest.split(':').all(is_part)).then_some(class)
}
