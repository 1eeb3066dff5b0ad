//! Why a primitive stays stopped.

use super::names::{for_each_node, name, node_list, step_name};
use crate::field::text::Quoted;
use crate::packs::pacemaker::scheduler::{
    Block, Colocation, NodeId, NodeSet, Obstacle, Quorum, ResourceId, Role, Schedule, Task,
};

/// Why a primitive does not run, as what follows its name in a sentence.
pub fn why_stopped(schedule: &Schedule<'_>, primitive: ResourceId) -> String {
    if schedule.tree[primitive].is_disabled() {
        return "is disabled by its targetRole".to_owned();
    }
    if schedule.configuration.lacks_fencing {
        return "is not started, as fencing is enabled and there is no fence device".to_owned();
    }
    let Some(node) = schedule.assignments[primitive].node else {
        let reasons = for_each_node(
            schedule,
            |node| obstacles(schedule, primitive, node),
            |found| describe_all(schedule, found),
        );
        return format!("has no node to run on: {reasons}");
    };
    let (node, reason) =
        (node_list(schedule, NodeSet::only(node)), why_blocked(schedule, primitive, Task::Start));
    if schedule.runs_later(primitive) {
        format!("starts on {node} only in a later transition: {reason}")
    } else {
        format!("cannot start on {node}: {reason}")
    }
}

/// What holds up the start or the promotion of a primitive that has its node.
pub fn why_blocked(schedule: &Schedule<'_>, primitive: ResourceId, task: Task) -> String {
    let Schedule { configuration, tree, .. } = schedule;
    let verb = if task == Task::Promote { "promotes" } else { "starts" };
    match schedule.block(primitive, task) {
        Some(Block::Neighbour(previous)) => {
            let holder = if tree[previous].parent.is_some_and(|parent| tree[parent].is_clone()) {
                "clone"
            } else {
                "group"
            };
            format!("its {holder} {verb} it after {}, which does not come up", name(&tree[previous]))
        }
        Some(Block::Order(index)) => {
            let order = &configuration.orders[index];
            let (first, noun) = (name(&configuration.tree[order.first.resource]), order.first.task.noun());
            let awaited = match order.quorum {
                Quorum::All if order.first.task == Task::Start => format!("{first}, which does not come up"),
                Quorum::All => format!("{}, which does not happen", step_name(tree, order.first)),
                Quorum::Instances(1) => format!("the {noun} of an instance of {first}, and there is none"),
                Quorum::Instances(count) => {
                    format!("the {noun} of {count} instances of {first}, and there are fewer")
                }
                Quorum::AnyOf(_) => {
                    format!("the {noun} of any resource in the set of {first}, and there is none")
                }
            };
            format!("order {} {verb} it after {awaited}", Quoted(order.id))
        }
        Some(Block::Colocation(index)) => {
            let colocation = &schedule.colocations[index];
            let (constraint, primary) = (colocation_name(schedule, index), name(&tree[colocation.primary]));
            if colocation.score.is_negative() {
                format!("{constraint} has it wait for another resource to make way, which does not happen")
            } else {
                format!(
                    "{constraint} keeps it with {}{primary}, which does not come up",
                    role_prefix(colocation.primary_role)
                )
            }
        }
        None => "it waits for a part of its group or clone that does not come up".to_owned(),
    }
}

pub fn describe_all(schedule: &Schedule<'_>, obstacles: Vec<Obstacle>) -> String {
    let reasons: Vec<_> = obstacles.into_iter().map(|obstacle| describe(schedule, obstacle)).collect();
    reasons.join(" and ")
}

/// The obstacles on a node, with those of the clone in place of the mention of it.
pub fn obstacles(schedule: &Schedule<'_>, primitive: ResourceId, node: NodeId) -> Vec<Obstacle> {
    let of = |resource: ResourceId| schedule.assignments[resource].obstacles.on(node);
    let mut obstacles = Vec::new();
    for obstacle in of(primitive) {
        let causes = if let Obstacle::Clone(clone) = obstacle { of(clone).collect() } else { vec![obstacle] };
        for cause in causes {
            if !obstacles.contains(&cause) {
                obstacles.push(cause);
            }
        }
    }
    obstacles
}

pub fn describe(schedule: &Schedule<'_>, obstacle: Obstacle) -> String {
    let Schedule { configuration, tree, colocations, .. } = schedule;
    match obstacle {
        Obstacle::NotListed => "no location allows it, and the cluster is opt-in".to_owned(),
        Obstacle::Location(index) => {
            let location = &configuration.locations[index];
            format!("location {} scores {}", Quoted(location.id), location.score)
        }
        Obstacle::Primary(index) => {
            let colocation = &colocations[index];
            let relation = match (colocation.score.is_negative(), colocation.partition.attribute.map(name)) {
                (false, None) => "with".to_owned(),
                (true, None) => "away from".to_owned(),
                (false, Some(attribute)) => format!("in the same {attribute} as"),
                (true, Some(attribute)) => format!("in another {attribute} than"),
            };
            let primary = whereabouts(schedule, colocation);
            format!("{} keeps it {relation} {primary}", colocation_name(schedule, index))
        }
        Obstacle::Dependent(index) => {
            let dependent = name(&tree[colocations[index].dependent]);
            format!("{} passes the scores of {dependent} on to it", colocation_name(schedule, index))
        }
        Obstacle::Clone(clone) => format!("clone {} may not run", name(&tree[clone])),
        Obstacle::Taken => "another instance was placed first".to_owned(),
        Obstacle::Disabled => "it is disabled".to_owned(),
        Obstacle::Capacity { measure, needed, free } => {
            let measure = name(configuration.measures[measure]);
            format!("{measure} is {} short (it needs {needed}, with {free} free)", needed - free)
        }
    }
}

fn colocation_name(schedule: &Schedule<'_>, index: usize) -> String {
    match schedule.configuration.colocations.get(index) {
        Some(written) => format!("colocation {}", Quoted(written.id)),
        None => "its group".to_owned(),
    }
}

fn role_prefix(role: Role) -> &'static str {
    match role {
        Role::Promoted => "the promoted ",
        Role::Unpromoted => "the unpromoted ",
        Role::Started | Role::Stopped => "",
    }
}

/// A primary, and where the scheduler put it.
fn whereabouts(schedule: &Schedule<'_>, colocation: &Colocation<'_>) -> String {
    let (primary, node_of) =
        (&schedule.tree[colocation.primary], |&id: &ResourceId| schedule.assignments[id].node);
    let role = if primary.is_promotable() { colocation.primary_role } else { Role::Started };
    let in_role = primary.primitives.iter().filter(|&&id| role.covers(schedule.assignments[id].role));
    let nodes: NodeSet = in_role.filter_map(node_of).collect();
    let subject = format!("{}{}", role_prefix(role), name(primary));
    let homeless = primary.primitives.iter().find(|member| node_of(member).is_none());
    let needs_every_member = primary.is_group() && colocation.is_mandatory();
    let homeless = if needs_every_member { homeless } else { None };
    match homeless {
        _ if nodes.is_empty() => format!("{subject}, which has no node"),
        Some(&member) => {
            format!("{subject}, whose member {} has no node", name(&schedule.tree[member]))
        }
        None => format!("{subject} (on {})", node_list(schedule, nodes)),
    }
}
