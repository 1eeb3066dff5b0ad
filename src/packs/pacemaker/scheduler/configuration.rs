//! What the scheduler is given: a configuration in which every name is resolved to an index.

use std::collections::HashMap;
use std::ops::Deref;
use std::rc::Rc;

use super::{Node, NodeId, NodeSet, Partition, ResourceId, Score, Tree};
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
    /// In name order.
    pub nodes: Vec<Node<'a>>,
    /// The nodes that are not on standby.
    pub active: NodeSet,
    /// The names that [`Amounts`](super::Amounts) are of.
    pub measures: Vec<&'a str>,
    /// Each clone has its first instance only.
    pub tree: Tree<'a>,
    pub locations: Vec<Written<'a, Location>>,
    pub colocations: Vec<Written<'a, Colocation<'a>>>,
    pub orders: Vec<Written<'a, Order>>,
}

/// A constraint that the configuration spells out, unlike those that a group implies.
pub struct Written<'a, T> {
    pub id: &'a str,
    pub place: Place<'a>,
    pub terms: T,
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
}

#[derive(Clone)]
pub struct Colocation<'a> {
    pub dependent: ResourceId,
    pub primary: ResourceId,
    pub score: Score,
    pub partition: Rc<Partition<'a>>,
}

impl Colocation<'_> {
    pub fn is_mandatory(&self) -> bool {
        self.score == Score::INFINITY
    }
}

pub struct Order {
    pub first: ResourceId,
    pub then: ResourceId,
    pub is_mandatory: bool,
    pub is_symmetrical: bool,
}

/// Why Pacemaker drops an order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dropped {
    /// Its two ends are one resource.
    Reflexive,
    /// `first` is the group of `then`.
    OwnMember,
    /// The order with this index has the same ends, and comes earlier.
    Repeats(usize),
}

impl<'a> Configuration<'a> {
    pub fn all_nodes(&self) -> NodeSet {
        (0..self.nodes.len()).collect()
    }

    /// The node with this name, in any case.
    pub fn node_named(&self, name: &str) -> Option<NodeId> {
        self.nodes.iter().position(|node| node.name.eq_ignore_ascii_case(name))
    }

    /// Each order, and why it has no effect if it has none.
    pub fn sifted_orders(&self) -> impl Iterator<Item = (&Written<'a, Order>, Option<Dropped>)> {
        let mut earliest = HashMap::new();
        self.orders.iter().enumerate().map(move |(index, order)| {
            let dropped = match *earliest.entry((order.first, order.then)).or_insert(index) {
                _ if order.first == order.then => Some(Dropped::Reflexive),
                _ if self.tree[order.then].parent == Some(order.first) => Some(Dropped::OwnMember),
                earlier => (earlier != index).then_some(Dropped::Repeats(earlier)),
            };
            (order, dropped)
        })
    }

    pub fn effective_orders(&self) -> impl Iterator<Item = &Written<'a, Order>> {
        self.sifted_orders().filter_map(|(order, dropped)| dropped.is_none().then_some(order))
    }

    /// The orders that make `first` stop after `then`. One for starts alone does not displace a later one here.
    pub fn stop_orders(&self) -> impl Iterator<Item = &Written<'a, Order>> {
        self.sifted_orders().filter_map(|(order, dropped)| {
            let is_kept = match dropped {
                Some(Dropped::Repeats(earlier)) => !self.orders[earlier].is_symmetrical,
                Some(Dropped::Reflexive | Dropped::OwnMember) => false,
                None => true,
            };
            (is_kept && order.is_symmetrical).then_some(order)
        })
    }

    /// The effective orders that make `then` wait for `first`.
    pub fn mandatory_orders(&self) -> impl Iterator<Item = &Written<'a, Order>> {
        self.effective_orders().filter(|order| order.is_mandatory)
    }
}
