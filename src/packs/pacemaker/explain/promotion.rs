//! Why a clone is not promoted.

use std::convert::identity;

use super::names::{for_each_node, name};
use super::stopped::{describe, describe_all, obstacles, why_blocked};
use crate::field::text::Quoted;
use crate::packs::pacemaker::scheduler::{Hindrance, NodeId, Obstacle, ResourceId, Schedule, Task};

/// The reason for each node, for a clone of which no instance is promoted.
pub fn why_not_promoted(schedule: &Schedule<'_>, clone: ResourceId) -> String {
    for_each_node(schedule, |node| why_not_promoted_on(schedule, clone, node), identity)
}

fn why_not_promoted_on(schedule: &Schedule<'_>, clone: ResourceId, node: NodeId) -> String {
    let tree = &schedule.tree;
    let is_there = |&primitive: &ResourceId| schedule.assignments[primitive].node == Some(node);
    let instances = || {
        tree[clone]
            .children
            .iter()
            .copied()
            .filter(|&instance| tree[instance].primitives.iter().any(is_there))
    };
    let chosen = instances().find(|&instance| schedule.assignments[instance].hindrance.is_none());
    let Some(instance) = chosen.or(instances().next()) else {
        let first = tree[clone].primitives.first();
        let reason =
            describe_all(schedule, first.map(|&first| obstacles(schedule, first, node)).unwrap_or_default());
        return if reason.is_empty() {
            "it has no instance".to_owned()
        } else {
            format!("it has no instance, as {reason}")
        };
    };

    let configuration = schedule.configuration;
    match schedule.assignments[instance].hindrance {
        Some(Hindrance::Score(Some(score))) => format!("its promotion score is {score}"),
        Some(Hindrance::Score(None)) => "it has no promotion score".to_owned(),
        Some(Hindrance::Location(index)) => {
            let location = &configuration.locations[index];
            format!("location {} scores {} for the promoted role", Quoted(location.id), location.score)
        }
        Some(Hindrance::Colocation(index)) => describe(schedule, Obstacle::Primary(index)),
        Some(Hindrance::TargetRole) => "its targetRole is Unpromoted".to_owned(),
        Some(Hindrance::StoppedMember(member)) => format!("its member {} has no node", name(tree[member].id)),
        Some(Hindrance::MemberPriority(member)) => {
            format!("its member {} has a negative priority", name(tree[member].id))
        }
        Some(Hindrance::Limit) => "its promotedMax or promotedNodeMax allows no more".to_owned(),
        None => {
            let primitives = &tree[instance].primitives;
            match primitives.iter().find(|&&primitive| schedule.runs_on(primitive).is_none()) {
                Some(&stopped) => why_blocked(schedule, stopped, Task::Start),
                None => primitives
                    .first()
                    .map(|&first| why_blocked(schedule, first, Task::Promote))
                    .unwrap_or_default(),
            }
        }
    }
}
