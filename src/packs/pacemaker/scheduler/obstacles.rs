//! What ruled a node out for a resource. It is kept to explain a result, and never decides one.

use super::score::Table;
use super::{Measure, NodeId, NodeSet, ResourceId, Score};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The cluster is opt-in, and no location names the node.
    NotListed,
    /// The location with this index.
    Location(usize),
    /// The colocation with this index, in which the resource is the dependent.
    Primary(usize),
    /// The scores of the dependent of the colocation with this index.
    Dependent(usize),
    /// Whatever ruled the node out for this clone.
    Clone(ResourceId),
    /// The node has as many instances of the clone as it may.
    Taken,
    Disabled,
    /// The node is short of this, and has only so much free.
    Capacity {
        measure: Measure,
        needed: i64,
        free: i64,
    },
}

/// Why an instance that has a node was not chosen for promotion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hindrance {
    /// Its promotion score on that node is negative, or there is none.
    Score(Option<Score>),
    /// The location with this index.
    Location(usize),
    /// The colocation with this index.
    Colocation(usize),
    TargetRole,
    /// This member has no node.
    StoppedMember(ResourceId),
    /// This member's priority is negative.
    MemberPriority(ResourceId),
    /// As many are promoted as may be, in all or on that node.
    Limit,
}

/// For each forbidden node, what made its score negative, and what made it -INFINITY.
#[derive(Clone, Default)]
pub struct Obstacles(Vec<(NodeSet, Obstacle)>);

impl Obstacles {
    /// Notes that `obstacle` turned one table into the other.
    pub(super) fn note(&mut self, before: &Table, after: &Table, obstacle: Obstacle) {
        let banned = |table: &Table| table.nodes_where(|score| score == Score::MINUS_INFINITY);
        let (was_allowed, is_allowed) = (before.allowed(), after.allowed());
        if !(is_allowed - was_allowed).is_empty() {
            self.0.retain_mut(|(nodes, _)| {
                *nodes = *nodes - is_allowed;
                !nodes.is_empty()
            });
        }
        self.add((was_allowed - is_allowed) | (banned(after) - banned(before)), obstacle);
    }

    pub(super) fn add(&mut self, nodes: NodeSet, obstacle: Obstacle) {
        if !nodes.is_empty() {
            self.0.push((nodes, obstacle));
        }
    }

    pub fn on(&self, node: NodeId) -> impl Iterator<Item = Obstacle> {
        self.0.iter().filter(move |(nodes, _)| nodes.contains(node)).map(|&(_, obstacle)| obstacle)
    }
}
