//! What really starts. Orders never change an assignment, but they can keep an assigned primitive stopped.

use super::{Colocation, Limit, Order, ResourceId, Scheduler, Tree, Variant};

/// What keeps a primitive from running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
    Unassigned,
    /// The member before it in an ordered group.
    Member(ResourceId),
    /// The order with this index.
    Order(usize),
    /// The colocation with this index.
    Colocation(usize),
}

/// Two sets of primitives, which only ever grow.
pub struct Starts {
    pub blocks: Vec<Option<Block>>,
    /// Those that are to be started or restarted, if nothing blocks them.
    is_starting: Vec<bool>,
    has_grown: bool,
}

impl Starts {
    pub(super) fn of(scheduler: &Scheduler<'_>) -> Result<Self, Limit> {
        let Scheduler { configuration, tree, budget, .. } = scheduler;
        let is_unassigned = |id| tree[id].is_primitive() && scheduler.node_of(id).is_none();
        let moves = |id| scheduler.node_of(id).is_some_and(|node| tree[id].running_on() != Some(node));
        let mut starts = Self {
            blocks: tree.ids().map(|id| is_unassigned(id).then_some(Block::Unassigned)).collect(),
            is_starting: tree.ids().map(moves).collect(),
            has_grown: true,
        };

        let neighbours: Vec<_> = tree.ordered_neighbours().collect();
        let (mut orders, mut is_waited_for) = (Vec::new(), vec![false; tree.ids().len()]);
        for (index, (order, _)) in configuration.sifted_orders().enumerate().filter(|(_, it)| it.1.is_none())
        {
            is_waited_for[order.first] = true;
            orders.extend(order.is_mandatory.then_some((index, order)));
        }
        let size = |a: ResourceId, b: ResourceId| tree[a].primitives.len() + tree[b].primitives.len();

        while std::mem::take(&mut starts.has_grown) {
            budget.steps.spend(neighbours.len() + configuration.colocations.len())?;
            for &[previous, member] in &neighbours {
                starts.follow_member(previous, member);
            }
            for &(index, order) in &orders {
                budget.steps.spend(size(order.first, order.then))?;
                starts.follow_order(scheduler, order, Block::Order(index))?;
            }
            for (index, it) in
                configuration.colocations.iter().enumerate().filter(|(_, it)| it.is_mandatory())
            {
                budget.steps.spend(size(it.dependent, it.primary))?;
                if starts.blocks_dependent(scheduler, it, is_waited_for[it.primary]) {
                    starts.block_all(tree, it.dependent, Block::Colocation(index));
                }
            }
        }
        Ok(starts)
    }

    /// A clone is up if one instance is, and anything else if all of it is.
    pub(super) fn is_up(&self, tree: &Tree<'_>, resource: ResourceId) -> bool {
        match tree[resource].variant {
            Variant::Clone { .. } => {
                tree[resource].children.iter().any(|&instance| self.is_up(tree, instance))
            }
            _ => tree[resource].primitives.iter().all(|&primitive| !self.is_blocked(primitive)),
        }
    }

    /// Whether one of its primitives starts.
    pub(super) fn has_start(&self, tree: &Tree<'_>, resource: ResourceId) -> bool {
        tree[resource].primitives.iter().any(|&it| self.is_starting[it] && !self.is_blocked(it))
    }

    /// Whether one of its primitives is running, and cannot be left as it is.
    pub(super) fn has_stop(&self, tree: &Tree<'_>, resource: ResourceId) -> bool {
        let mut running = tree[resource].primitives.iter().filter(|&&it| tree[it].running_on().is_some());
        running.any(|&it| self.is_starting[it] || self.is_blocked(it))
    }

    fn follow_member(&mut self, previous: ResourceId, member: ResourceId) {
        if self.is_blocked(previous) {
            self.block(member, Block::Member(previous));
        }
        if self.is_starting[previous] {
            self.restart(member);
        }
    }

    fn follow_order(&mut self, scheduler: &Scheduler<'_>, order: &Order, why: Block) -> Result<(), Limit> {
        let tree = scheduler.tree;
        let (first, then) = (&tree[order.first], &tree[order.then]);
        let is_by_instance = first.is_clone() && then.is_interleaved();
        if is_by_instance {
            let partners = scheduler.instances_by_node(order.first)?;
            for &instance in &then.children {
                let partner = scheduler.sole_node(instance).and_then(|node| partners[node]);
                if partner.map_or(order.is_symmetrical, |partner| !self.is_up(tree, partner)) {
                    self.block_all(tree, instance, why);
                }
            }
        }
        // An interleaved clone waits for the other as a whole too, if that has anything to start.
        let is_assigned = |&it: &ResourceId| scheduler.node_of(it).is_some();
        if (!is_by_instance || first.primitives.iter().any(is_assigned)) && !self.is_up(tree, order.first) {
            // An order that is not symmetrical forbids a start, but stops nothing.
            for &primitive in &then.primitives {
                if order.is_symmetrical || self.is_starting[primitive] {
                    self.block(primitive, why);
                }
            }
        }
        // Of a clone, only the instance on the node of `then` restarts it.
        let scope = scheduler.sole_node(order.then).filter(|_| first.is_clone() && !then.is_clone());
        let restarts =
            |&it: &ResourceId| self.is_starting[it] && (scope.is_none() || scheduler.node_of(it) == scope);
        if order.is_symmetrical && first.primitives.iter().any(restarts) {
            then.primitives.iter().for_each(|&primitive| self.restart(primitive));
        }
        Ok(())
    }

    /// Pacemaker passes a block on only from a start that it has scheduled, and never from a group or a member.
    fn blocks_dependent(
        &self,
        scheduler: &Scheduler<'_>,
        colocation: &Colocation<'_>,
        is_waited_for: bool,
    ) -> bool {
        let primary = &scheduler.tree[colocation.primary];
        let has_start_action = || match primary.variant {
            Variant::Primitive(_) => is_waited_for,
            _ => primary.children.iter().all(|&instance| scheduler.tree[instance].is_primitive()),
        };
        let is_assigned = || primary.primitives.iter().any(|&it| scheduler.node_of(it).is_some());
        !primary.is_group()
            && primary.parent.is_none()
            && primary.primitives.iter().all(|&primitive| self.is_blocked(primitive))
            && (is_assigned() || has_start_action())
    }

    fn is_blocked(&self, primitive: ResourceId) -> bool {
        self.blocks[primitive].is_some()
    }

    fn block(&mut self, primitive: ResourceId, why: Block) {
        self.has_grown |= !self.is_blocked(primitive);
        self.blocks[primitive].get_or_insert(why);
    }

    fn block_all(&mut self, tree: &Tree<'_>, resource: ResourceId, why: Block) {
        tree[resource].primitives.iter().for_each(|&primitive| self.block(primitive, why));
    }

    fn restart(&mut self, primitive: ResourceId) {
        self.has_grown |= !std::mem::replace(&mut self.is_starting[primitive], true);
    }
}
