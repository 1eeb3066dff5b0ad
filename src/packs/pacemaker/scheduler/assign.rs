//! Giving each primitive a node: what it depends on first, and never going back on a choice.

use std::mem::take;

use super::merge::Mode;
use super::state::{Progress, Scheduler};
use super::{Limit, NodeId, Obstacle, Primitive, ResourceId, Role, Score, Strategy, Variant};

impl Scheduler<'_> {
    pub(super) fn assign_all(&mut self) -> Result<(), Limit> {
        self.queue()?.into_iter().try_for_each(|resource| self.assign(resource))
    }

    pub(super) fn assign(&mut self, id: ResourceId) -> Result<(), Limit> {
        let resource = &self.tree[id];
        if let Some(parent) = resource.parent.filter(|&it| self.states[it].progress == Progress::Waiting) {
            self.assign(parent)?;
        }
        // Meeting a busy resource again is how a loop of colocations is broken.
        if self.states[id].progress != Progress::Waiting {
            return Ok(());
        }

        self.budget.nested_assignments.spend(1)?;
        self.states[id].progress = Progress::Busy;
        match &resource.variant {
            Variant::Primitive(primitive) => self.assign_primitive(id, primitive)?,
            Variant::Group { .. } => self.assign_group(id)?,
            Variant::Clone(options) => self.assign_clone(id, options)?,
        }
        self.states[id].progress = Progress::Done;
        self.budget.nested_assignments.refund(1);
        Ok(())
    }

    /// The first member takes over what the group depends on, and the last what depends on the group.
    fn assign_group(&mut self, id: ResourceId) -> Result<(), Limit> {
        let group = &self.tree[id];
        if let (Some(first), Some(last)) = (group.first_member(), group.last_member()) {
            for need in take(&mut self.states[id].needs) {
                self.add_need(first, need);
            }
            for follower in take(&mut self.states[id].followers) {
                self.add_follower(last, follower);
            }
        }
        for &member in &group.children {
            self.assign(member)?;
        }
        Ok(())
    }

    fn assign_primitive(&mut self, id: ResourceId, primitive: &Primitive) -> Result<(), Limit> {
        for need in self.states[id].needs.clone() {
            self.assign(self.colocations[need].primary)?;
            self.pull(id, need)?;
        }
        self.merge_followers(id, Mode::Plain)?;
        if primitive.target_role == Role::Stopped {
            self.states[id].add(self.nodes, Score::MINUS_INFINITY, Obstacle::Disabled);
        }
        let preferred = match self.configuration.strategy {
            Strategy::Default => None,
            _ => self.rule_out_full_nodes(id, &primitive.demand)?,
        };
        let chosen = if self.configuration.lacks_fencing {
            primitive.running_on
        } else {
            self.choose_node(id, preferred, primitive.running_on)?
        };
        let state = &mut self.states[id];
        let Some(node) = chosen else {
            state.assignment.role = Role::Stopped;
            return Ok(());
        };
        (state.assignment.node, state.assignment.score) = (Some(node), state.table[node]);
        self.load[node] += 1;
        self.budget.steps.spend(primitive.demand.cost())?;
        self.free[node].consume(&primitive.demand);
        Ok(())
    }

    /// Takes a primitive's node away again.
    pub(super) fn unassign(&mut self, id: ResourceId, obstacle: Obstacle) {
        let state = &mut self.states[id];
        if let (Some(node), Some(primitive)) = (state.assignment.node.take(), self.tree[id].as_primitive()) {
            state.assignment.role = Role::Stopped;
            state.add(self.nodes, Score::MINUS_INFINITY, obstacle);
            self.load[node] -= 1;
            self.free[node].release(&primitive.demand);
        }
    }

    fn choose_node(
        &self,
        primitive: ResourceId,
        preferred: Option<NodeId>,
        current: Option<NodeId>,
    ) -> Result<Option<NodeId>, Limit> {
        let table = &self.states[primitive].table;
        let usable = self.usable(table);
        let Some(best) = self.best_node(table, usable, current)? else { return Ok(None) };
        let is_as_good = |&node: &NodeId| usable.contains(node) && table[node] == table[best];
        let stays = if table[best] > Score::ZERO { current.filter(is_as_good) } else { None };
        Ok(preferred.filter(is_as_good).or(stays).or(Some(best)))
    }
}
