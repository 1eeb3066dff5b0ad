//! Spreading the instances of a clone, at most one to a node.

use super::merge::Mode;
use super::{Limit, NodeSet, Obstacle, ResourceId, Scheduler, Score};

impl Scheduler<'_> {
    pub(super) fn assign_clone(&mut self, clone: ResourceId) -> Result<(), Limit> {
        for need in self.states[clone].needs.clone() {
            self.assign(self.colocations[need].primary)?;
        }
        self.merge_followers(clone, Mode::Gentle)?;

        let (tree, mut taken) = (self.tree, NodeSet::EMPTY);
        for &instance in &tree[clone].children {
            self.hand_down_colocations(clone, instance);
            for &part in [instance].iter().chain(&tree[instance].children) {
                self.hand_down_bans(clone, part, taken);
            }
            self.assign(instance)?;
            taken |= tree[instance].primitives.iter().filter_map(|&it| self.node_of(it)).take(1).collect();
        }
        Ok(())
    }

    /// Preferences matter only if there are fewer instances than nodes to choose from.
    fn hand_down_colocations(&mut self, clone: ResourceId, instance: ResourceId) {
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
    }

    fn hand_down_bans(&mut self, clone: ResourceId, part: ResourceId, taken: NodeSet) {
        let (scores, mut table) = (&self.states[clone].table, self.states[part].table.clone());
        let usable = self.usable(scores);
        table.ban(self.nodes - self.configuration.active);
        (self.nodes - scores.allowed()).iter().for_each(|node| table[node] += scores[node]);
        self.states[part].revise(table, Obstacle::Clone(clone));
        self.states[part].add(taken & usable, Score::MINUS_INFINITY, Obstacle::Taken);
    }

    /// For each node, the instance of `clone` that is on it.
    pub(super) fn instances_by_node(&self, clone: ResourceId) -> Result<Vec<Option<ResourceId>>, Limit> {
        self.budget.steps.spend(self.tree[clone].primitives.len())?;
        let mut instances = vec![None; self.nodes.len()];
        for &instance in &self.tree[clone].children {
            if let Some(node) = self.sole_node(instance) {
                instances[node].get_or_insert(instance);
            }
        }
        Ok(instances)
    }
}
