//! What the scheduler is given: a configuration in which every name is resolved to an index.

use std::collections::HashMap;
use std::ops::Deref;
use std::rc::Rc;

use super::{Dropped, Node, NodeId, NodeSet, Order, Partition, Quorum, ResourceId, Role, Score, Task, Tree};
use crate::engine::reader::Place;

/// How nodes of equal score are told apart, and whether their capacity counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    Default,
    Utilization,
    Minimal,
    Balanced,
}

pub struct Configuration<'a> {
    pub is_symmetric: bool,
    pub strategy: Strategy,
    /// Whether fencing is enabled without a fence device. Pacemaker then manages nothing.
    pub lacks_fencing: bool,
    /// In name order.
    pub nodes: Vec<Node<'a>>,
    /// The nodes that are not on standby.
    pub active: NodeSet,
    /// The names that [`Amounts`](super::Amounts) are of.
    pub measures: Vec<&'a str>,
    /// Each clone has its first instance only.
    pub tree: Tree<'a>,
    pub promotion_scores: HashMap<ScoreKey, Score>,
    pub locations: Vec<Written<'a, Location>>,
    pub colocations: Vec<Written<'a, Colocation<'a>>>,
    pub orders: Vec<Written<'a, Order>>,
}

/// What a node attribute `master-<primitive>` or `master-<primitive>:<instance>` is the promotion score of.
#[derive(PartialEq, Eq, Hash)]
pub struct ScoreKey {
    pub primitive: ResourceId,
    pub instance: Option<usize>,
    pub node: NodeId,
}

/// A constraint that the configuration spells out, unlike those that a group implies. One with resource sets, and
/// a symmetrical order, give several with the same id.
pub struct Written<'a, T> {
    pub id: &'a str,
    pub place: Place<'a>,
    pub is_from_set: bool,
    pub terms: T,
}

impl<T> Written<'_, T> {
    /// The field that names one of its resources, or else its sets.
    pub fn place_of(&self, end: &'static str) -> Place<'_> {
        self.place.field(if self.is_from_set { "resourceSets" } else { end })
    }
}

impl<T> Deref for Written<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.terms
    }
}

pub struct Location {
    pub resource: ResourceId,
    pub nodes: NodeSet,
    pub score: Score,
    /// With `Promoted` it is about where to promote, and not about where to run.
    pub role: Role,
}

#[derive(Clone)]
pub struct Colocation<'a> {
    pub dependent: ResourceId,
    pub dependent_role: Role,
    pub primary: ResourceId,
    pub primary_role: Role,
    pub score: Score,
    pub partition: Rc<Partition<'a>>,
}

impl Colocation<'_> {
    pub fn is_mandatory(&self) -> bool {
        self.score == Score::INFINITY
    }
}

impl<'a> Configuration<'a> {
    pub fn all_nodes(&self) -> NodeSet {
        (0..self.nodes.len()).collect()
    }

    /// The node with this name, in any case.
    pub fn node_named(&self, name: &str) -> Option<NodeId> {
        self.nodes.iter().position(|node| node.name.eq_ignore_ascii_case(name))
    }

    /// Whether it matters to any constraint which instances are promoted.
    pub fn names_a_role(&self) -> bool {
        self.locations.iter().any(|location| location.role == Role::Promoted)
            || self
                .colocations
                .iter()
                .any(|colocation| [colocation.dependent_role, colocation.primary_role] != [Role::Started; 2])
            || self.orders.iter().any(|order| [order.first.task, order.then.task].contains(&Task::Promote))
    }

    /// Each order, and why it has no effect if it has none.
    pub fn sifted_orders(&self) -> impl Iterator<Item = (&Written<'a, Order>, Option<Dropped>)> {
        let mut earliest = HashMap::new();
        self.orders.iter().enumerate().map(move |(index, order)| {
            if order.quorum != Quorum::All {
                return (order, None);
            }
            let dropped = match *earliest.entry((order.first, order.then)).or_insert(index) {
                _ if order.first == order.then => Some(Dropped::Reflexive),
                earlier if earlier != index => Some(Dropped::Repeats(earlier)),
                _ if self.tree[order.then.resource].parent == Some(order.first.resource) => {
                    Some(Dropped::OwnMember)
                }
                _ => None,
            };
            (order, dropped)
        })
    }

    /// The orders that are not dropped, each with its index.
    pub fn effective_orders(&self) -> impl Iterator<Item = (usize, &Written<'a, Order>)> {
        let sifted = self.sifted_orders().enumerate();
        sifted.filter_map(|(index, (order, dropped))| dropped.is_none().then_some((index, order)))
    }
}
