//! Primitives, and the groups and clones that hold them.

use std::fmt;
use std::ops::{Index, Range};
use std::rc::Rc;

use super::{Amounts, NodeId, Role, Score};
use crate::engine::reader::Place;

/// An index into a [`Tree`]. It stays valid when the tree's clones are expanded, and then names instance 0.
pub type ResourceId = usize;

#[derive(Clone)]
pub struct Primitive {
    /// `Started`, `Stopped`, or in a promotable clone `Unpromoted`.
    pub target_role: Role,
    pub stickiness: Score,
    pub running_on: Option<NodeId>,
    pub demand: Rc<Amounts>,
    /// Whether it is in a promotable clone, and no node has a promotion score for it.
    pub has_assumed_score: bool,
}

#[derive(Clone, Copy)]
pub struct CloneOptions {
    pub max: usize,
    /// As it is written. Only unique instances can share a node.
    pub node_max: usize,
    pub is_unique: bool,
    pub is_ordered: bool,
    pub is_interleaved: bool,
    /// How many instances an order waits for.
    pub min: Option<usize>,
    pub is_promotable: bool,
    pub promoted_max: usize,
    pub promoted_node_max: usize,
}

impl CloneOptions {
    pub fn instances_per_node(&self) -> usize {
        if self.is_unique { self.node_max } else { 1 }
    }
}

#[derive(Clone)]
pub enum Variant {
    Primitive(Primitive),
    Group { ordered: bool, colocated: bool },
    Clone(CloneOptions),
}

#[derive(Clone)]
pub struct Resource<'a> {
    /// The id as it is written, which the instances of a clone share.
    pub id: &'a str,
    pub place: Place<'a>,
    pub priority: Score,
    pub variant: Variant,
    /// The number of the clone instance that it is, or is part of.
    pub instance: Option<usize>,
    /// The resource that it is a copy of, or else itself.
    pub origin: ResourceId,
    pub parent: Option<ResourceId>,
    pub children: Vec<ResourceId>,
    /// Every primitive at or beneath it, in order.
    pub primitives: Vec<ResourceId>,
}

impl Resource<'_> {
    pub fn as_primitive(&self) -> Option<&Primitive> {
        match &self.variant {
            Variant::Primitive(primitive) => Some(primitive),
            Variant::Group { .. } | Variant::Clone(_) => None,
        }
    }

    pub fn is_primitive(&self) -> bool {
        self.as_primitive().is_some()
    }

    pub fn is_disabled(&self) -> bool {
        self.as_primitive().is_some_and(|primitive| primitive.target_role == Role::Stopped)
    }

    pub fn has_assumed_score(&self) -> bool {
        self.as_primitive().is_some_and(|primitive| primitive.has_assumed_score)
    }

    pub fn running_on(&self) -> Option<NodeId> {
        self.as_primitive()?.running_on
    }

    pub fn is_group(&self) -> bool {
        matches!(self.variant, Variant::Group { .. })
    }

    pub fn as_clone(&self) -> Option<&CloneOptions> {
        match &self.variant {
            Variant::Clone(options) => Some(options),
            Variant::Primitive(_) | Variant::Group { .. } => None,
        }
    }

    pub fn is_clone(&self) -> bool {
        self.as_clone().is_some()
    }

    pub fn is_interleaved(&self) -> bool {
        self.as_clone().is_some_and(|clone| clone.is_interleaved)
    }

    pub fn is_promotable(&self) -> bool {
        self.as_clone().is_some_and(|clone| clone.is_promotable)
    }

    /// A group's first member.
    pub fn first_member(&self) -> Option<ResourceId> {
        if self.is_group() { self.children.first().copied() } else { None }
    }

    /// A group's last member.
    pub fn last_member(&self) -> Option<ResourceId> {
        if self.is_group() { self.children.last().copied() } else { None }
    }
}

/// The id as Pacemaker shows it: `ping:2` for an instance.
impl fmt::Display for Resource<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.id)?;
        self.instance.map_or(Ok(()), |instance| write!(f, ":{instance}"))
    }
}

#[derive(Clone, Default)]
pub struct Tree<'a>(Vec<Resource<'a>>);

impl<'a> Tree<'a> {
    /// Adds a resource, as the last child of `parent`.
    pub fn add(
        &mut self,
        parent: Option<ResourceId>,
        id: &'a str,
        place: Place<'a>,
        priority: Score,
        variant: Variant,
    ) -> ResourceId {
        let added = self.0.len();
        let in_clone = |parent: &Resource<'_>| parent.instance.or(parent.is_clone().then_some(0));
        let instance = parent.and_then(|parent| in_clone(&self[parent]));
        let (children, primitives) = (Vec::new(), Vec::new());
        self.0.push(Resource {
            id,
            place,
            priority,
            variant,
            instance,
            origin: added,
            parent,
            children,
            primitives,
        });
        if let Some(parent) = parent {
            self.0[parent].children.push(added);
        }
        let mut holder = self[added].is_primitive().then_some(added);
        while let Some(resource) = holder {
            self.0[resource].primitives.push(added);
            holder = self[resource].parent;
        }
        added
    }

    pub fn ids(&self) -> Range<ResourceId> {
        0..self.0.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Resource<'a>> {
        self.0.iter()
    }

    /// The resources that are in no other, as listed.
    pub fn top_level(&self) -> impl Iterator<Item = ResourceId> {
        self.ids().filter(|&resource| self[resource].parent.is_none())
    }

    /// The top-level resource that a resource is, or is part of.
    pub fn outermost(&self, resource: ResourceId) -> ResourceId {
        self[resource].parent.map_or(resource, |parent| self.outermost(parent))
    }

    /// Every primitive: as listed, and within a clone instance by instance.
    pub fn primitives(&self) -> impl Iterator<Item = ResourceId> {
        self.top_level().flat_map(|resource| self[resource].primitives.iter().copied())
    }

    /// How many primitives [`expanded`](Self::expanded) would have.
    pub(super) fn expanded_size(&self) -> usize {
        let size = |resource: &Resource<'_>| match resource.variant {
            Variant::Clone(clone) => clone.max * resource.primitives.len(),
            _ => resource.primitives.len(),
        };
        self.top_level().map(|resource| size(&self[resource])).sum()
    }

    /// The tree in which each clone has all of its instances, not only the first.
    pub(super) fn expanded(&self) -> Self {
        let mut tree = self.clone();
        for clone in self.top_level() {
            if let (Some(options), &[first]) = (self[clone].as_clone(), &*self[clone].children) {
                (1..options.max).for_each(|instance| tree.copy(self, first, clone, instance));
            }
        }
        tree
    }

    fn copy(&mut self, from: &Self, origin: ResourceId, parent: ResourceId, instance: usize) {
        let Resource { id, place, priority, variant, children, .. } = &from[origin];
        let copy = self.add(Some(parent), id, *place, *priority, variant.clone());
        (self.0[copy].origin, self.0[copy].instance) = (origin, Some(instance));
        children.iter().for_each(|&child| self.copy(from, child, copy, instance));
    }
}

impl<'a> Index<ResourceId> for Tree<'a> {
    type Output = Resource<'a>;

    fn index(&self, resource: ResourceId) -> &Resource<'a> {
        &self.0[resource]
    }
}
