//! What the scheduler knows while it assigns nodes. The files beside this one each add a step to it.

use std::cell::Cell;

use super::budget::Budget;
use super::obstacles::Obstacles;
use super::score::Table;
use super::{
    Amounts, Colocation, Configuration, Hindrance, NodeId, NodeSet, Obstacle, ResourceId, Role, Score, Tree,
};

/// Where a primitive was put, or why it was put nowhere.
#[derive(Clone, Default)]
pub struct Assignment {
    pub node: Option<NodeId>,
    /// Its score on that node when it was put there.
    pub score: Score,
    pub role: Role,
    /// The step that left it without a usable node, if that was no colocation.
    pub dead_end: Option<DeadEnd>,
    pub obstacles: Obstacles,
    /// For an instance of a promotable clone that has a node, why it was not chosen for promotion.
    pub hindrance: Option<Hindrance>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeadEnd {
    Setup,
    Capacity,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Progress {
    #[default]
    Waiting,
    Busy,
    Done,
}

/// A resource during assignment.
#[derive(Clone, Default)]
pub struct State {
    pub table: Table,
    /// The nodes that it may be on at all, whatever their score.
    pub listed: NodeSet,
    /// The colocations in which it is the dependent.
    pub needs: Vec<usize>,
    /// The colocations in which it is the primary.
    pub followers: Vec<usize>,
    /// A clone's instances, in the order in which Pacemaker last sorted them.
    pub instances: Vec<ResourceId>,
    pub progress: Progress,
    pub is_merging: Cell<bool>,
    pub assignment: Assignment,
}

impl State {
    /// Replaces the table, and blames `obstacle` for the nodes that this rules out.
    pub fn revise(&mut self, table: Table, obstacle: Obstacle) {
        self.assignment.obstacles.note(&self.table, &table, obstacle);
        self.table = table;
    }

    pub fn add(&mut self, nodes: NodeSet, score: Score, obstacle: Obstacle) {
        let mut table = self.table.clone();
        table.add(nodes, score);
        self.revise(table, obstacle);
    }
}

pub struct Scheduler<'a> {
    pub configuration: &'a Configuration<'a>,
    pub tree: &'a Tree<'a>,
    pub colocations: &'a [Colocation<'a>],
    pub nodes: NodeSet,
    /// For each resource as it is written, its place in the order that lists of colocations are kept in.
    pub precedence: Vec<usize>,
    pub states: Vec<State>,
    /// For each node, the number of primitives assigned to it so far.
    pub load: Vec<usize>,
    /// For each node, what is left of its capacity.
    pub free: Vec<Amounts>,
    /// The node on which the assumed promotion scores are one point higher.
    pub favoured: Option<NodeId>,
    pub budget: &'a Budget,
}

impl Scheduler<'_> {
    pub fn usable(&self, table: &Table) -> NodeSet {
        table.allowed() & self.configuration.active
    }

    pub fn is_viable(&self, table: &Table) -> bool {
        self.configuration.active.iter().any(|node| !table[node].is_negative())
    }

    pub fn is_done(&self, resource: ResourceId) -> bool {
        self.states[resource].progress == Progress::Done
    }

    pub fn node_of(&self, primitive: ResourceId) -> Option<NodeId> {
        self.states[primitive].assignment.node
    }

    /// The role that a primitive, or an instance of a clone, is to have.
    pub fn role_of(&self, resource: ResourceId) -> Role {
        let roles =
            self.tree[resource].primitives.iter().map(|&primitive| self.states[primitive].assignment.role);
        roles.max().unwrap_or_default()
    }

    /// The only node that any of a resource's primitives was assigned.
    pub fn sole_node(&self, resource: ResourceId) -> Option<NodeId> {
        let nodes: NodeSet =
            self.tree[resource].primitives.iter().filter_map(|&primitive| self.node_of(primitive)).collect();
        if nodes.len() == 1 { nodes.iter().next() } else { None }
    }
}
