//! Nodes, and sets of them.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use super::Amounts;

/// A node's place in name order, which breaks the scheduler's last tie.
pub type NodeId = usize;

/// As many nodes as a [`NodeSet`] holds.
pub const MAX_NODES: usize = u64::BITS as usize;

pub struct Node<'a> {
    pub name: &'a str,
    /// Its index in `spec.nodes`.
    pub position: usize,
    pub capacity: Amounts,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NodeSet(u64);

impl NodeSet {
    pub const EMPTY: Self = Self(0);

    pub fn only(node: NodeId) -> Self {
        Self(1 << node)
    }

    /// The set with a flag for each node in turn.
    pub fn from_flags(flags: impl Iterator<Item = bool>) -> Self {
        Self(flags.enumerate().fold(0, |bits, (node, flag)| bits | u64::from(flag) << node))
    }

    pub fn contains(self, node: NodeId) -> bool {
        !(self & Self::only(node)).is_empty()
    }

    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// The nodes, in name order.
    pub fn iter(mut self) -> impl Iterator<Item = NodeId> + Clone {
        std::iter::from_fn(move || {
            let node = (self.0 != 0).then(|| self.0.trailing_zeros() as NodeId)?;
            self.0 &= self.0 - 1;
            Some(node)
        })
    }

    pub fn filter(self, mut test: impl FnMut(NodeId) -> bool) -> Self {
        self.iter().filter(|&node| test(node)).collect()
    }
}

impl FromIterator<NodeId> for NodeSet {
    fn from_iter<I: IntoIterator<Item = NodeId>>(nodes: I) -> Self {
        nodes.into_iter().map(Self::only).fold(Self::EMPTY, BitOr::bitor)
    }
}

impl BitAnd for NodeSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for NodeSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for NodeSet {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Sub for NodeSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// The nodes, split into the classes that a colocation takes for one place.
pub struct Partition<'a> {
    /// The node attribute that they agree in, unless each node stands alone.
    pub attribute: Option<&'a str>,
    pub classes: Vec<NodeSet>,
}

impl Partition<'_> {
    pub fn by_name(nodes: NodeSet) -> Self {
        Self { attribute: None, classes: nodes.iter().map(NodeSet::only).collect() }
    }

    /// The nodes that match `node`, itself included.
    pub fn matching(&self, node: NodeId) -> NodeSet {
        self.classes.iter().copied().find(|class| class.contains(node)).unwrap_or_default()
    }
}
