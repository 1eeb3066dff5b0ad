//! The two lists of colocations that each resource has. Their order decides which preference wins.

use std::cmp::Reverse;

use super::state::Scheduler;
use super::{ResourceId, Score, Tree, Variant};

/// Ranks the resources: higher priority first; then promotable clones, clones, groups, primitives; then by id.
pub fn precedence(tree: &Tree<'_>) -> Vec<usize> {
    let mut sorted: Vec<ResourceId> = tree.ids().collect();
    sorted.sort_by_cached_key(|&resource| {
        let resource = &tree[resource];
        let variant = match resource.variant {
            Variant::Clone(clone) if clone.is_promotable => 0,
            Variant::Clone(_) => 1,
            Variant::Group { .. } => 2,
            Variant::Primitive(_) => 3,
        };
        // No list holds two instances of one resource, so the first can stand for them all.
        (Reverse(resource.priority), variant, resource.to_string())
    });
    let mut ranks = vec![0; sorted.len()];
    for (rank, resource) in sorted.into_iter().enumerate() {
        ranks[resource] = rank;
    }
    ranks
}

impl Scheduler<'_> {
    pub(super) fn file_colocations(&mut self) {
        for (index, colocation) in self.colocations.iter().enumerate() {
            if colocation.score != Score::ZERO {
                self.add_need(colocation.dependent, index);
                self.add_follower(colocation.primary, index);
            }
        }
    }

    /// Keeps `needs` sorted by primary, with a new entry before its equals.
    pub(super) fn add_need(&mut self, to: ResourceId, colocation: usize) {
        let rank = |index: usize| self.rank_of(self.colocations[index].primary);
        let position = self.states[to].needs.partition_point(|&other| rank(other) < rank(colocation));
        self.states[to].needs.insert(position, colocation);
    }

    /// Keeps `followers` sorted by dependent, with a new entry before its equals.
    pub(super) fn add_follower(&mut self, to: ResourceId, colocation: usize) {
        let rank = |index: usize| self.rank_of(self.colocations[index].dependent);
        let position = self.states[to].followers.partition_point(|&other| rank(other) < rank(colocation));
        self.states[to].followers.insert(position, colocation);
    }

    fn rank_of(&self, resource: ResourceId) -> usize {
        self.precedence[self.tree[resource].origin]
    }
}
