//! The colocations and orders that a group implies between its members.

use std::rc::Rc;

use super::{Colocation, NodeSet, Partition, Resource, ResourceId, Role, Score, Tree, Variant};

impl Resource<'_> {
    /// Whether it is a group whose members each run with the previous one.
    pub fn is_colocated_group(&self) -> bool {
        matches!(self.variant, Variant::Group { colocated: true, .. })
    }

    /// Whether it is a group whose members each start after the previous one.
    pub fn is_ordered_group(&self) -> bool {
        matches!(self.variant, Variant::Group { ordered: true, .. })
    }
}

impl Colocation<'_> {
    /// The members of a group that stand for it as the primary.
    pub(super) fn members_that_count<'g>(&self, group: &'g Resource<'_>) -> &'g [ResourceId] {
        let members = &*group.children;
        match (group.is_colocated_group(), self.is_mandatory(), members) {
            // Only if the last member has a node does the whole group run.
            (true, true, [.., member]) | (true, false, [member, ..]) => std::slice::from_ref(member),
            (false, true, _) => &[],
            _ => members,
        }
    }
}

impl Tree<'_> {
    /// Each member and the next, which must run with it.
    pub fn colocated_neighbours(&self) -> impl Iterator<Item = [ResourceId; 2]> {
        self.iter().filter(|group| group.is_colocated_group()).flat_map(neighbours)
    }

    /// Each member and the next, which must start after it.
    pub fn ordered_neighbours(&self) -> impl Iterator<Item = [ResourceId; 2]> {
        self.iter().filter(|group| group.is_ordered_group()).flat_map(neighbours)
    }

    pub(super) fn implied_colocations<'a>(&self, nodes: NodeSet) -> impl Iterator<Item = Colocation<'a>> {
        let partition = Rc::new(Partition::by_name(nodes));
        self.colocated_neighbours().map(move |[primary, dependent]| Colocation {
            dependent,
            dependent_role: Role::Started,
            primary,
            primary_role: Role::Started,
            score: Score::INFINITY,
            partition: partition.clone(),
        })
    }
}

fn neighbours(group: &Resource<'_>) -> impl Iterator<Item = [ResourceId; 2]> {
    group.children.array_windows().copied()
}
