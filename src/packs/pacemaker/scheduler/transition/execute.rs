//! Which actions happen, and in what order.

use super::actions::{ActionId, Actions, Block, Kind, Wait};
use super::propagate::propagate;
use crate::packs::pacemaker::scheduler::state::Scheduler;
use crate::packs::pacemaker::scheduler::{Bond, Graph, Limit, Order, ResourceId, Task};

pub struct Transition {
    actions: Actions,
    /// For each action, whether it is scheduled and waits for one that never comes.
    is_stalled: Vec<bool>,
}

impl Transition {
    /// The transition to the scheduler's assignment, under those of the orders that count.
    pub fn of(scheduler: &Scheduler<'_>, counts: impl Fn(&Order) -> bool) -> Result<Self, Limit> {
        let mut actions = Actions::of(scheduler);
        actions.add_anti_colocations(scheduler);
        actions.add_orders(scheduler, counts)?;
        actions.add_implied_waits(scheduler);
        propagate(&mut actions, scheduler)?;
        let mut transition = Self { is_stalled: vec![false; actions.list.len()], actions };
        transition.find_stalled();
        Ok(transition)
    }

    /// Whether this happens to a primitive. A cycle is not held against it, as that is reported on its own.
    pub fn performs(&self, primitive: ResourceId, task: Task) -> bool {
        self.actions.begin(primitive, task).is_some_and(|action| self.happens(action))
    }

    pub fn block(&self, primitive: ResourceId, task: Task) -> Option<Block> {
        self.actions.list[self.actions.begin(primitive, task)?].block
    }

    /// The waits between the scheduled actions that have these tasks.
    pub fn graph(&self, has_task: impl Fn(Task) -> bool) -> Graph {
        let list = &self.actions.list;
        let mut graph = Graph::new(list.iter().map(|action| (!action.is_gate()).then_some(action.step)));
        for wait in self.actions.waits.iter().filter(|wait| self.holds(wait) && self.is_scheduled(wait.first))
        {
            if has_task(list[wait.first].step.task) && has_task(list[wait.then].step.task) {
                graph.link(wait.first, wait.then, wait.edge);
            }
        }
        graph
    }

    /// If only the stops deadlock, the starts still have an order among themselves.
    pub fn start_rounds(&self) -> Option<Vec<Vec<ResourceId>>> {
        let starts = |id: ActionId| {
            let action = &self.actions.list[id];
            action.kind == Kind::Operation && action.step.task == Task::Start && self.happens(id)
        };
        self.graph(|_| true).rounds(starts).or_else(|| self.graph(Task::goes_up).rounds(starts))
    }

    fn is_scheduled(&self, id: ActionId) -> bool {
        self.actions.list[id].is_wanted && self.actions.list[id].is_possible
    }

    fn happens(&self, id: ActionId) -> bool {
        self.is_scheduled(id) && !self.is_stalled[id]
    }

    /// Whether a scheduled action really waits for the other.
    fn holds(&self, wait: &Wait) -> bool {
        let (first, then) = (&self.actions.list[wait.first], &self.actions.list[wait.then]);
        let applies = match wait.bond {
            Bond::Sequence | Bond::Counted => first.is_possible,
            Bond::SameNode => first.node.zip(then.node).is_none_or(|(a, b)| a == b),
            _ => true,
        };
        applies && first.is_wanted && self.is_scheduled(wait.then)
    }

    fn find_stalled(&mut self) {
        let held: Vec<Wait> = self.actions.waits.iter().copied().filter(|wait| self.holds(wait)).collect();
        let mut in_vain: Vec<_> = held.iter().filter(|wait| !self.is_scheduled(wait.first)).collect();
        if in_vain.is_empty() {
            return;
        }
        let mut waits_for = vec![Vec::new(); self.is_stalled.len()];
        held.iter().for_each(|wait| waits_for[wait.first].push(wait));
        while let Some(wait) = in_vain.pop() {
            if !std::mem::replace(&mut self.is_stalled[wait.then], true) {
                self.actions.list[wait.then].block = self.actions.blame(wait);
                in_vain.extend(&waits_for[wait.then]);
            }
        }
    }
}
