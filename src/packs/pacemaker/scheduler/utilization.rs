//! Capacity: a primitive goes where all that must run with it fits, or failing that, where it fits itself.

use std::cmp::Ordering;

use super::state::Scheduler;
use super::{Amounts, Colocation, DeadEnd, Limit, NodeId, NodeSet, Obstacle, ResourceId};

impl Scheduler<'_> {
    /// The roomier node has more free than the other in more measures than it has less.
    pub(super) fn compare_room(&self, a: NodeId, b: NodeId) -> Result<Ordering, Limit> {
        let (a, b) = (&self.free[a], &self.free[b]);
        self.budget.steps.spend(a.cost() + b.cost())?;
        let wins =
            |a: &Amounts, b: &Amounts| a.iter().filter(|&(measure, free)| free > b.get(measure)).count();
        Ok(wins(a, b).cmp(&wins(b, a)))
    }

    /// Bans the nodes that are too full. If all are too full for its companions, returns the node to prefer.
    pub(super) fn rule_out_full_nodes(
        &mut self,
        primitive: ResourceId,
        own_demand: &Amounts,
    ) -> Result<Option<NodeId>, Limit> {
        let usable = self.usable(&self.states[primitive].table);
        let Some(mut roomiest) = usable.iter().next() else { return Ok(None) };

        let joint_demand = self.joint_demand(primitive)?;
        self.budget.steps.spend(usable.len() * joint_demand.cost())?;
        let fitting = usable.filter(|node| shortage(&joint_demand, &self.free[node]).is_none());
        if !fitting.is_empty() {
            self.states[primitive].table.ban(usable - fitting);
            return Ok(None);
        }

        for node in usable.iter() {
            if self.compare_room(node, roomiest)?.is_gt() {
                roomiest = node;
            }
            if let Some(shortage) = shortage(own_demand, &self.free[node]) {
                self.states[primitive].table.ban(NodeSet::only(node));
                self.states[primitive].assignment.obstacles.add(NodeSet::only(node), shortage);
            }
        }
        if !self.is_viable(&self.states[primitive].table) {
            self.states[primitive].assignment.dead_end = Some(DeadEnd::Capacity);
        }
        Ok(Some(roomiest))
    }

    /// The demand of a primitive, and of everything unassigned that must run with it.
    fn joint_demand(&self, primitive: ResourceId) -> Result<Amounts, Limit> {
        let set = self.colocated_set(primitive)?;
        let mut counted = set.members.clone();
        for clone in set.members.iter().filter(|&&it| !self.is_done(it)).map(|&it| &self.tree[it]) {
            if clone.is_clone() {
                self.budget.steps.spend(clone.primitives.len())?;
                let is_involved = |&&it: &&ResourceId| {
                    set.contains[it] || self.tree[it].children.iter().any(|&member| set.contains[member])
                };
                let mut instances = clone.children.iter().filter(is_involved).peekable();
                let fallback = if instances.peek().is_none() { clone.children.first() } else { None };
                let primitives =
                    instances.chain(fallback).flat_map(|&instance| &self.tree[instance].primitives);
                counted.extend(primitives.filter(|&&primitive| !set.contains[primitive]));
            }
        }

        let mut demand = Amounts::default();
        for primitive in
            counted.iter().filter(|&&it| !self.is_done(it)).filter_map(|&it| self.tree[it].as_primitive())
        {
            self.budget.steps.spend(primitive.demand.cost())?;
            demand.add(&primitive.demand);
        }
        Ok(demand)
    }

    /// What mandatory colocations tie to a primitive, in either direction.
    fn colocated_set(&self, primitive: ResourceId) -> Result<ResourceSet, Limit> {
        let mut set = ResourceSet { members: Vec::new(), contains: vec![false; self.states.len()] };
        set.insert(primitive);
        let mut visited = 0;
        while let Some(&id) = set.members.get(visited) {
            visited += 1;
            let (resource, state) = (&self.tree[id], &self.states[id]);
            self.budget.steps.spend(1 + state.needs.len() + state.followers.len())?;
            for need in state.needs.iter().map(|&index| &self.colocations[index]) {
                if self.ties(need, id, need.primary) {
                    set.insert(need.primary);
                }
            }
            for follower in state.followers.iter().map(|&index| &self.colocations[index]) {
                // A single resource is with one instance only, so it weighs on none in particular.
                let weighs = !resource.is_clone() || self.tree[follower.dependent].is_clone();
                if weighs && self.ties(follower, follower.dependent, id) {
                    set.insert(follower.dependent);
                }
            }
            if resource.is_colocated_group() {
                resource.children.iter().for_each(|&member| set.insert(member));
            } else if let Some(first) = resource.first_member() {
                set.insert(first);
            }
        }
        Ok(set)
    }

    /// Whether a colocation is mandatory, and about the roles that its ends are known to have so far.
    fn ties(&self, colocation: &Colocation<'_>, dependent: ResourceId, primary: ResourceId) -> bool {
        colocation.is_mandatory()
            && colocation.dependent_role.covers(self.states[dependent].assignment.role)
            && colocation.primary_role.covers(self.states[primary].assignment.role)
    }
}

/// The first measure in which a demand exceeds what is free.
fn shortage(demand: &Amounts, free: &Amounts) -> Option<Obstacle> {
    let (measure, needed) = demand.iter().find(|&(measure, needed)| needed > free.get(measure))?;
    Some(Obstacle::Capacity { measure, needed, free: free.get(measure) })
}

struct ResourceSet {
    members: Vec<ResourceId>,
    contains: Vec<bool>,
}

impl ResourceSet {
    fn insert(&mut self, resource: ResourceId) {
        if !std::mem::replace(&mut self.contains[resource], true) {
            self.members.push(resource);
        }
    }
}
