//! The waits that the configuration's constraints ask for.

use std::collections::{HashMap, HashSet};

use super::actions::{Action, ActionId, Actions, Block, Kind, Wait};
use crate::packs::pacemaker::scheduler::state::Scheduler;
use crate::packs::pacemaker::scheduler::{
    Bond, Dropped, Edge, Limit, Order, Quorum, ResourceId, Role, Score, Step, Task, Tree,
};

/// Keeping a wait is charged as so many steps, which bounds the memory that interleaved clones take.
const WAIT_COST: usize = 256;

impl Actions {
    pub fn add_orders(
        &mut self,
        scheduler: &Scheduler<'_>,
        counts: impl Fn(&Order) -> bool,
    ) -> Result<(), Limit> {
        let tree = scheduler.tree;
        let (mut gates, mut counted, mut interleaved) = (HashMap::new(), HashSet::new(), Vec::new());
        for (index, (order, dropped)) in scheduler.configuration.sifted_orders().enumerate() {
            if !counts(order) || matches!(dropped, Some(Dropped::Reflexive | Dropped::Repeats(_))) {
                continue;
            }
            let (first, edge) = (order.first, Edge::Order(index));
            let gate =
                |quorum| Action { is_possible: true, ..Action::impossible(first, Kind::Gate { quorum }) };
            let gate = match order.quorum {
                Quorum::All => {
                    let Some(wait) = self.between(tree, first, order.then, order.bond, edge) else {
                        continue;
                    };
                    if is_interleaved(tree, order) {
                        interleaved.push((index, wait));
                    } else {
                        self.waits.push(wait);
                    }
                    continue;
                }
                Quorum::Instances(quorum) => {
                    scheduler.budget.steps.spend(tree[first.resource].children.len() * WAIT_COST)?;
                    let gate = self.add(gate(quorum));
                    for &resource in &tree[first.resource].children {
                        self.count_towards(tree, Step { resource, ..first }, gate, edge);
                    }
                    gate
                }
                Quorum::AnyOf(set) => {
                    let gate = *gates.entry(set).or_insert_with(|| self.add(gate(1)));
                    if counted.insert((set, first)) {
                        self.count_towards(tree, first, gate, edge);
                    }
                    gate
                }
            };
            self.wait(Some(gate), self.begin(order.then.resource, order.then.task), order.bond, edge);
        }
        self.interleave(scheduler, &interleaved)
    }

    /// What must not share a node leaves it before the other arrives.
    pub fn add_anti_colocations(&mut self, scheduler: &Scheduler<'_>) {
        for (index, colocation) in scheduler.configuration.colocations.iter().enumerate() {
            if colocation.score != Score::MINUS_INFINITY {
                continue;
            }
            let dependent = (colocation.dependent, colocation.dependent_role);
            let primary = (colocation.primary, colocation.primary_role);
            for ((leaver, left), (comer, entered)) in [(dependent, primary), (primary, dependent)] {
                for &task in ways_into(left) {
                    let first = Step { resource: leaver, task: task.inverse() };
                    for then in ways_into(entered).iter().map(|&task| Step { resource: comer, task }) {
                        let wait = self.between(
                            scheduler.tree,
                            first,
                            then,
                            Bond::SameNode,
                            Edge::Colocation(index),
                        );
                        self.waits.extend(wait);
                    }
                }
            }
        }
    }

    /// The wait of one step for another to be complete, unless either is not there to be taken.
    fn between(&mut self, tree: &Tree<'_>, first: Step, then: Step, bond: Bond, edge: Edge) -> Option<Wait> {
        let is_own = first.resource == then.resource;
        let begin = if is_own { self.begin(first.resource, first.task) } else { self.awaited(tree, first) }?;
        let is_inside = is_own || tree[then.resource].parent == Some(first.resource);
        let first = if is_inside { begin } else { self.end(first.resource, first.task)? };
        Some(Wait { first, then: self.begin(then.resource, then.task)?, bond, edge })
    }

    /// A gate waits only for a group or clone to begin.
    fn count_towards(&mut self, tree: &Tree<'_>, step: Step, gate: ActionId, edge: Edge) {
        let first = self.awaited(tree, step);
        self.wait(first, Some(gate), Bond::Counted, edge);
    }

    /// The action that something is to wait for. One that is not planned is impossible, but a needless stop is no action.
    fn awaited(&mut self, tree: &Tree<'_>, step: Step) -> Option<ActionId> {
        let planned = self.begin(step.resource, step.task);
        if planned.is_some() || step.task == Task::Stop {
            return planned;
        }
        let kind = if tree[step.resource].is_primitive() { Kind::Operation } else { Kind::Begin };
        Some(self.add(Action::impossible(step, kind)))
    }

    /// Turns each of these waits between two clones into waits between their instances on the same node.
    fn interleave(&mut self, scheduler: &Scheduler<'_>, waits: &[(usize, Wait)]) -> Result<(), Limit> {
        let mut is_dropped = vec![false; scheduler.tree.ids().len()];
        // Pacemaker pairs a stop with the instances that run now, and there are none.
        let is_paired = |wait: &Wait| {
            self.list[wait.first].step.task.goes_up() || self.list[wait.first].kind != Kind::End
        };
        let paired: Vec<_> = waits.iter().filter(|(_, wait)| is_paired(wait)).collect();

        let mut has_dropped = true;
        while std::mem::take(&mut has_dropped) {
            for (index, wait) in
                paired.iter().filter(|(_, wait)| matches!(wait.bond, Bond::Mandatory | Bond::Triggers))
            {
                for (instance, partner) in self.partners(scheduler, wait, &is_dropped)? {
                    if partner.is_none() {
                        self.drop_instance(scheduler.tree, instance, Block::Order(*index));
                        (is_dropped[instance], has_dropped) = (true, true);
                    }
                }
            }
        }

        for (_, wait) in paired {
            let [first, then] = [wait.first, wait.then].map(|action| self.list[action].step.task);
            let bond = if wait.bond == Bond::Serial { Bond::Sequence } else { wait.bond };
            for (instance, partner) in self.partners(scheduler, wait, &is_dropped)? {
                scheduler.budget.steps.spend(WAIT_COST)?;
                self.wait(
                    partner.and_then(|partner| self.end(partner, first)),
                    self.begin(instance, then),
                    bond,
                    wait.edge,
                );
            }
        }
        // The one clone still waits for the other as a whole.
        for &(_, wait) in waits {
            self.waits.push(Wait {
                bond: if wait.bond == Bond::Sequence { Bond::Sequence } else { Bond::Firm },
                ..wait
            });
        }
        Ok(())
    }

    /// Each instance of the clone that waits, with the instance of the other on its node.
    fn partners(
        &self,
        scheduler: &Scheduler<'_>,
        wait: &Wait,
        is_dropped: &[bool],
    ) -> Result<Vec<(ResourceId, Option<ResourceId>)>, Limit> {
        let [first, then] = [wait.first, wait.then].map(|action| self.list[action].step.resource);
        scheduler
            .budget
            .steps
            .spend(scheduler.tree[first].primitives.len() + scheduler.tree[then].primitives.len())?;
        let instances =
            |clone| scheduler.placed_instances(clone).filter(|&(instance, _)| !is_dropped[instance]);
        let mut by_node = vec![None; scheduler.nodes.len()];
        for (instance, node) in instances(first) {
            by_node[node].get_or_insert(instance);
        }
        Ok(instances(then).map(|(instance, node)| (instance, by_node[node])).collect())
    }

    /// An instance without a partner does not even start, whichever of its tasks the order is about.
    fn drop_instance(&mut self, tree: &Tree<'_>, instance: ResourceId, block: Block) {
        for &primitive in &tree[instance].primitives {
            if let Some(start) = self.begin(primitive, Task::Start) {
                (self.list[start].is_possible, self.list[start].block) = (false, Some(block));
            }
        }
    }
}

/// On the way up it is the later clone that says whether to interleave, and on the way down the earlier one.
fn is_interleaved(tree: &Tree<'_>, order: &Order) -> bool {
    let (first, then) = (&tree[order.first.resource], &tree[order.then.resource]);
    let decides = if order.then.task.goes_up() { then } else { first };
    order.first.resource != order.then.resource
        && first.is_clone()
        && then.is_clone()
        && decides.is_interleaved()
}

/// The tasks by which a resource comes to have a role.
fn ways_into(role: Role) -> &'static [Task] {
    match role {
        Role::Promoted => &[Task::Promote],
        Role::Unpromoted => &[Task::Start, Task::Demote],
        Role::Started | Role::Stopped => &[Task::Start],
    }
}
