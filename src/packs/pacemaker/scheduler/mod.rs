//! A dry run of Pacemaker 2.1.5's scheduler.
//!
//! The aim is the answer that Pacemaker gives, oddities included, and not the best placement. Every node is
//! online, the cluster has quorum, and nothing has failed.
//!
//! 1. [`locations`] and [`colocations`] give each resource a table of scores, and its lists of colocations.
//! 2. [`assign`] gives each primitive a node, greedily. It calls on [`pull`] and [`merge`] for the two sides of
//!    a colocation, on [`utilization`] and on [`clones`].
//! 3. [`starts`] finds which of the assigned primitives really start.
//! 4. [`graph`] puts those in order.

mod assign;
mod budget;
mod clones;
mod colocations;
mod configuration;
mod graph;
mod groups;
mod locations;
mod merge;
mod nodes;
mod obstacles;
mod pull;
mod ranking;
mod score;
mod starts;
mod tree;
mod utilization;

use std::cell::Cell;

pub use self::budget::Limit;
use self::budget::{Budget, MAX_PRIMITIVES};
pub use self::configuration::{Colocation, Configuration, Dropped, Location, Order, Strategy, Written};
pub use self::graph::{Edge, Graph};
pub use self::nodes::{MAX_NODES, Node, NodeId, NodeSet, Partition};
pub use self::obstacles::{Obstacle, Obstacles};
pub use self::score::Score;
use self::score::Table;
pub use self::starts::Block;
use self::starts::Starts;
pub use self::tree::{Primitive, Resource, ResourceId, Tree, Variant};
pub use self::utilization::{Amounts, Measure};

/// The result of a dry run.
pub struct Schedule<'a> {
    pub configuration: &'a Configuration<'a>,
    /// The resources, with every instance of each clone.
    pub tree: Tree<'a>,
    /// The configuration's colocations, and after them those that groups imply.
    pub colocations: Vec<Colocation<'a>>,
    /// For each resource.
    pub assignments: Vec<Assignment>,
    starts: Starts,
}

/// Where a primitive was put, or why it was put nowhere.
#[derive(Clone, Default)]
pub struct Assignment {
    pub node: Option<NodeId>,
    /// The step that left it without a usable node, if that was no colocation.
    pub dead_end: Option<DeadEnd>,
    pub obstacles: Obstacles,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeadEnd {
    Setup,
    Capacity,
}

impl<'a> Schedule<'a> {
    pub fn of(configuration: &'a Configuration<'a>) -> Result<Self, Limit> {
        if configuration.tree.expanded_size() > MAX_PRIMITIVES {
            return Err(Limit::Primitives);
        }
        let tree = configuration.tree.expanded();
        let written = configuration.colocations.iter().map(|colocation| colocation.terms.clone());
        let colocations: Vec<_> =
            written.chain(tree.implied_colocations(configuration.all_nodes())).collect();

        let mut scheduler = Scheduler::new(configuration, &tree, &colocations);
        scheduler.assign_all()?;
        let starts = Starts::of(&scheduler)?;
        let assignments = scheduler.states.into_iter().map(|state| state.assignment).collect();
        Ok(Self { configuration, tree, colocations, assignments, starts })
    }

    /// The node that a primitive runs on in the end.
    pub fn runs_on(&self, primitive: ResourceId) -> Option<NodeId> {
        self.assignments[primitive].node.filter(|_| self.block(primitive).is_none())
    }

    /// What keeps a primitive from running.
    pub fn block(&self, primitive: ResourceId) -> Option<Block> {
        self.starts.blocks[primitive]
    }

    /// The start graph of what does start, with the orders of both kinds.
    pub fn live_graph(&self) -> Graph<'_> {
        let has_start = |resource| self.starts.has_start(&self.tree, resource);
        let is_up = |resource| self.starts.is_up(&self.tree, resource);
        Graph::of_starts(&self.tree, self.configuration.effective_orders()).restricted(has_start, is_up)
    }

    /// The same graph of what stops, for good or to start again. Stops run against its edges.
    pub fn stop_graph(&self) -> Graph<'_> {
        let has_stop = |resource| self.starts.has_stop(&self.tree, resource);
        Graph::of_starts(&self.tree, self.configuration.stop_orders()).restricted(has_stop, has_stop)
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Progress {
    #[default]
    Waiting,
    Busy,
    Done,
}

/// A resource during assignment.
#[derive(Clone, Default)]
struct State {
    table: Table,
    /// The nodes that it may be on at all, whatever their score.
    listed: NodeSet,
    /// The colocations in which it is the dependent.
    needs: Vec<usize>,
    /// The colocations in which it is the primary.
    followers: Vec<usize>,
    progress: Progress,
    is_merging: Cell<bool>,
    assignment: Assignment,
}

impl State {
    /// Replaces the table, and blames `obstacle` for the nodes that this rules out.
    fn revise(&mut self, table: Table, obstacle: Obstacle) {
        self.assignment.obstacles.note(&self.table, &table, obstacle);
        self.table = table;
    }

    fn add(&mut self, nodes: NodeSet, score: Score, obstacle: Obstacle) {
        let mut table = self.table.clone();
        table.add(nodes, score);
        self.revise(table, obstacle);
    }
}

struct Scheduler<'a> {
    configuration: &'a Configuration<'a>,
    tree: &'a Tree<'a>,
    colocations: &'a [Colocation<'a>],
    nodes: NodeSet,
    /// For each resource as it is written, its place in the order that lists of colocations are kept in.
    precedence: Vec<usize>,
    states: Vec<State>,
    /// For each node, the number of primitives assigned to it so far.
    load: Vec<usize>,
    /// For each node, what is left of its capacity.
    free: Vec<Amounts>,
    budget: Budget,
}

impl<'a> Scheduler<'a> {
    fn new(
        configuration: &'a Configuration<'a>,
        tree: &'a Tree<'a>,
        colocations: &'a [Colocation<'a>],
    ) -> Self {
        let located = locations::apply(configuration);
        let mut scheduler = Self {
            configuration,
            tree,
            colocations,
            nodes: configuration.all_nodes(),
            precedence: colocations::precedence(&configuration.tree),
            states: tree.iter().map(|resource| located[resource.origin].clone()).collect(),
            load: vec![0; configuration.nodes.len()],
            free: configuration.nodes.iter().map(|node| node.capacity.clone()).collect(),
            budget: Budget::default(),
        };
        scheduler.file_colocations();
        scheduler
    }

    fn usable(&self, table: &Table) -> NodeSet {
        table.allowed() & self.configuration.active
    }

    fn is_viable(&self, table: &Table) -> bool {
        self.configuration.active.iter().any(|node| !table[node].is_negative())
    }

    fn is_done(&self, resource: ResourceId) -> bool {
        self.states[resource].progress == Progress::Done
    }

    fn node_of(&self, primitive: ResourceId) -> Option<NodeId> {
        self.states[primitive].assignment.node
    }

    /// The only node that any of a resource's primitives was assigned.
    fn sole_node(&self, resource: ResourceId) -> Option<NodeId> {
        let nodes: NodeSet =
            self.tree[resource].primitives.iter().filter_map(|&it| self.node_of(it)).collect();
        nodes.iter().next().filter(|_| nodes.len() == 1)
    }
}
