//! Spreading the instances of a clone over the nodes.

use super::merge::Mode;
use super::state::Scheduler;
use super::{CloneOptions, Colocation, Limit, NodeId, NodeSet, Obstacle, ResourceId, Score};

/// About so many entries of a list are shifted in one step.
const SHIFTS_PER_STEP: usize = 16;

impl Scheduler<'_> {
    pub(super) fn assign_clone(&mut self, clone: ResourceId, options: &CloneOptions) -> Result<(), Limit> {
        let tree = self.tree;
        self.states[clone].instances = tree[clone].children.clone();
        let candidates = if options.is_promotable { self.add_promotion_scores(clone)? } else { Vec::new() };
        for need in self.states[clone].needs.clone() {
            self.assign(self.colocations[need].primary)?;
        }
        self.merge_followers(clone, Mode::Gentle)?;

        let (mut counts, mut full) = (vec![0; self.nodes.len()], NodeSet::EMPTY);
        for instance in self.states[clone].instances.clone() {
            self.hand_down_colocations(clone, instance)?;
            for &part in [instance].iter().chain(&tree[instance].children) {
                self.hand_down_bans(clone, part, full);
            }
            self.assign(instance)?;
            if let Some(node) =
                tree[instance].primitives.iter().find_map(|&primitive| self.node_of(primitive))
            {
                counts[node] += 1;
                if counts[node] >= options.instances_per_node() {
                    full |= NodeSet::only(node);
                }
            }
        }
        if options.is_promotable {
            self.choose_roles(clone, options, candidates)?;
        }
        Ok(())
    }

    /// Preferences matter only if there are fewer instances than nodes to choose from.
    fn hand_down_colocations(&mut self, clone: ResourceId, instance: ResourceId) -> Result<(), Limit> {
        let lengths = [self.states[clone].needs.len(), self.states[clone].followers.len()];
        self.budget.steps.spend(lengths.iter().map(|length| length * length / SHIFTS_PER_STEP).sum())?;
        let has_choice =
            self.tree[clone].children.len() < (self.states[clone].listed & self.configuration.active).len();
        for index in self.states[clone].needs.clone() {
            let need = &self.colocations[index];
            if has_choice || need.score.is_negative() || need.is_mandatory() {
                self.add_need(instance, index);
            }
        }
        for index in self.states[clone].followers.clone() {
            if has_choice || self.colocations[index].score.is_negative() {
                self.add_follower(instance, index);
            }
        }
        Ok(())
    }

    fn hand_down_bans(&mut self, clone: ResourceId, part: ResourceId, full: NodeSet) {
        let usable = self.usable(&self.states[clone].table);
        self.states[part].add(self.nodes - usable, Score::MINUS_INFINITY, Obstacle::Clone(clone));
        self.states[part].add(full & usable, Score::MINUS_INFINITY, Obstacle::Taken);
    }

    /// Each instance of `clone` that is on one node, with that node.
    pub(super) fn placed_instances(&self, clone: ResourceId) -> impl Iterator<Item = (ResourceId, NodeId)> {
        self.states[clone]
            .instances
            .iter()
            .filter_map(|&instance| Some((instance, self.sole_node(instance)?)))
    }

    /// For each node, the first instance of `clone` that is on it.
    pub(super) fn instances_by_node(&self, clone: ResourceId) -> Result<Vec<Option<ResourceId>>, Limit> {
        self.budget.steps.spend(self.tree[clone].primitives.len())?;
        let mut instances = vec![None; self.nodes.len()];
        for (instance, node) in self.placed_instances(clone) {
            instances[node].get_or_insert(instance);
        }
        Ok(instances)
    }

    /// Whether a colocation between two clones pairs their instances.
    pub(super) fn interleaves(&self, colocation: &Colocation<'_>) -> bool {
        match [colocation.dependent, colocation.primary].map(|end| self.tree[end].as_clone()) {
            [Some(dependent), Some(primary)] => {
                dependent.is_interleaved && dependent.node_max == primary.node_max
            }
            _ => false,
        }
    }
}
