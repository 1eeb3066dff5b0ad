//! Passing on what is wanted and what is impossible. Both only ever grow, so this comes to an end.

use std::collections::{HashSet, VecDeque};

use super::actions::{Action, ActionId, Actions, Block, Kind, Wait};
use crate::packs::pacemaker::scheduler::state::Scheduler;
use crate::packs::pacemaker::scheduler::{Bond, Limit, NodeSet, ResourceId, Role, Step, Task};

/// An action as those that wait for it see it. For a group or clone, that sums its children up.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Summary {
    is_wanted: bool,
    wanted_on: NodeSet,
    is_possible: bool,
}

struct Propagation<'a> {
    scheduler: &'a Scheduler<'a>,
    actions: &'a mut Actions,
    /// For each action, the waits that it is an end of.
    waits_of: Vec<Vec<usize>>,
    summaries: Vec<Summary>,
    /// For each action, whether it has changed since it was last passed on.
    has_changed: Vec<bool>,
    /// The resources that have blocked their dependents for a task.
    has_blocked: HashSet<(ResourceId, Task)>,
    queue: VecDeque<ActionId>,
    is_queued: Vec<bool>,
}

pub fn propagate(actions: &mut Actions, scheduler: &Scheduler<'_>) -> Result<(), Limit> {
    let count = actions.list.len();
    let mut waits_of = vec![Vec::new(); count];
    for (index, wait) in actions.waits.iter().enumerate() {
        waits_of[wait.first].push(index);
        waits_of[wait.then].push(index);
    }
    let mut propagation = Propagation {
        scheduler,
        actions,
        waits_of,
        summaries: vec![Summary { is_wanted: false, wanted_on: NodeSet::EMPTY, is_possible: true }; count],
        has_changed: vec![true; count],
        has_blocked: HashSet::new(),
        // Children come after their parents, and are summed up first.
        queue: (0..count).rev().collect(),
        is_queued: vec![true; count],
    };
    while let Some(action) = propagation.queue.pop_front() {
        propagation.is_queued[action] = false;
        propagation.pass_on(action)?;
    }
    Ok(())
}

impl Propagation<'_> {
    fn pass_on(&mut self, id: ActionId) -> Result<(), Limit> {
        let summary = self.sum_up(id)?;
        let is_news = std::mem::replace(&mut self.summaries[id], summary) != summary;
        if !std::mem::take(&mut self.has_changed[id]) && !is_news {
            return Ok(());
        }

        let action = self.actions.list[id];
        if let (Some(parent), false) = (self.scheduler.tree[action.step.resource].parent, action.is_gate()) {
            let sums =
                [self.actions.begin(parent, action.step.task), self.actions.end(parent, action.step.task)];
            sums.into_iter().flatten().for_each(|sum| self.enqueue(sum));
        }
        for position in 0..self.waits_of[id].len() {
            self.follow(self.actions.waits[self.waits_of[id][position]], id)?;
        }
        if !action.is_possible
            && action.step.task.goes_up()
            && matches!(action.kind, Kind::Operation | Kind::Begin)
        {
            self.block_dependents(action.step)?;
        }
        Ok(())
    }

    /// Works an action's summary out, and lets the action of a group, clone or gate follow it.
    fn sum_up(&mut self, id: ActionId) -> Result<Summary, Limit> {
        let Action { step, kind, node, is_wanted, is_possible, .. } = self.actions.list[id];
        let resource = &self.scheduler.tree[step.resource];
        let parts: Vec<Option<ActionId>> = match kind {
            Kind::Operation => {
                let wanted_on = if is_wanted { NodeSet::from_iter(node) } else { NodeSet::EMPTY };
                return Ok(Summary { is_wanted, wanted_on, is_possible });
            }
            Kind::Begin => {
                resource.children.iter().map(|&child| self.actions.begin(child, step.task)).collect()
            }
            Kind::End => resource.children.iter().map(|&child| self.actions.end(child, step.task)).collect(),
            Kind::Gate { .. } => {
                let waits = self.waits_of[id].iter().map(|&index| &self.actions.waits[index]);
                waits
                    .filter(|wait| wait.bond == Bond::Counted && wait.then == id)
                    .map(|wait| Some(wait.first))
                    .collect()
            }
        };
        self.scheduler.budget.steps.spend(parts.len())?;

        let summaries = parts.iter().flatten().map(|&part| self.summaries[part]);
        let (present, possible) =
            (summaries.clone().count(), summaries.clone().filter(|part| part.is_possible).count());
        let is_wanted = summaries.clone().any(|part| part.is_wanted);
        let wanted_on = summaries.fold(NodeSet::EMPTY, |nodes, part| nodes | part.wanted_on);
        // A group can always begin, and is complete only with every member. A clone needs one instance.
        let is_possible = match kind {
            Kind::Gate { quorum } => possible >= quorum,
            _ if resource.is_clone() => possible > 0,
            _ => kind == Kind::Begin || possible == present,
        };
        if is_wanted {
            self.want(id);
        }
        if !is_possible {
            let block = parts.iter().flatten().find_map(|&part| self.actions.list[part].block);
            self.rule_out(id, block);
        }
        let lacks_a_member = resource.is_group() && step.task.goes_up() && present < parts.len();
        Ok(Summary { is_wanted, wanted_on, is_possible: is_possible && !lacks_a_member })
    }

    /// Applies a wait, one of whose ends has `changed`.
    fn follow(&mut self, wait: Wait, changed: ActionId) -> Result<(), Limit> {
        let (first, then) = (self.actions.list[wait.first], self.actions.list[wait.then]);
        let (summary, block) = (self.summaries[wait.first], self.actions.blame(&wait));
        if wait.first == changed {
            if matches!(wait.bond, Bond::Triggers | Bond::Mandatory | Bond::Restart) && self.triggers(&wait) {
                self.reached_by(wait.then)?.into_iter().for_each(|action| self.want(action));
            }
            if matches!(wait.bond, Bond::Needs | Bond::Mandatory) && !summary.is_possible {
                self.reached_by(wait.then)?.into_iter().for_each(|action| self.rule_out(action, block));
            }
        }
        match wait.bond {
            Bond::Counted if wait.first == changed => self.enqueue(wait.then),
            Bond::OneWay if !first.is_possible => {
                for action in self.reached_by(wait.then)? {
                    if !self.is_done_already(action) {
                        self.want(action);
                        self.rule_out(action, block);
                    }
                }
            }
            // What cannot be started again is stopped all the same.
            Bond::Precedes | Bond::Restart
                if then.is_wanted || (wait.bond == Bond::Restart && !then.is_possible) =>
            {
                if first.is_possible || then.is_wanted {
                    self.want(wait.first);
                }
                if !first.is_possible && self.actions.list[wait.first].is_wanted {
                    self.rule_out(wait.then, block);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Of a clone, only an instance on the same node restarts what has one node.
    fn triggers(&self, wait: &Wait) -> bool {
        let (tree, summary) = (self.scheduler.tree, self.summaries[wait.first]);
        let (first, then) = (&self.actions.list[wait.first], &self.actions.list[wait.then]);
        let is_group_start =
            then.kind == Kind::Begin && then.step.task == Task::Start && tree[then.step.resource].is_group();
        let node = if is_group_start { self.scheduler.sole_node(then.step.resource) } else { then.node };
        match node {
            Some(node) if tree[first.step.resource].is_clone() => summary.wanted_on.contains(node),
            _ => summary.is_wanted,
        }
    }

    /// An action, and for a group or clone the same task of all that is in it.
    fn reached_by(&self, id: ActionId) -> Result<Vec<ActionId>, Limit> {
        let mut reached = vec![id];
        let mut next = 0;
        while let Some(action) = reached.get(next).map(|&action| &self.actions.list[action]) {
            next += 1;
            if action.kind == Kind::Begin {
                let holder = &self.scheduler.tree[action.step.resource];
                let parts =
                    holder.children.iter().filter_map(|&child| self.actions.begin(child, action.step.task));
                reached.extend(parts.filter(|&part| holder.is_group() || self.summaries[part].is_possible));
            }
        }
        self.scheduler.budget.steps.spend(reached.len())?;
        Ok(reached)
    }

    /// Whether it is the start of what goes on running, or the stop of what does not run.
    fn is_done_already(&self, id: ActionId) -> bool {
        let (tree, action) = (self.scheduler.tree, &self.actions.list[id]);
        match action.step.task {
            Task::Start => action.node.is_some() && !action.is_wanted,
            Task::Stop => {
                tree[action.step.resource].primitives.iter().all(|&part| tree[part].running_on().is_none())
            }
            Task::Promote | Task::Demote => false,
        }
    }

    /// When a primitive or all of a clone cannot start or be promoted, neither can what must run with it. A group
    /// has passed its colocations on to a member by now, and a member blocks nothing.
    fn block_dependents(&mut self, step: Step) -> Result<(), Limit> {
        let Scheduler { tree, colocations, states, budget, .. } = self.scheduler;
        let primary = tree.outermost(step.resource);
        let is_impossible = |&child: &ResourceId| {
            self.actions.begin(child, step.task).is_some_and(|id| !self.actions.list[id].is_possible)
        };
        if self.has_blocked.contains(&(primary, step.task))
            || !tree[primary].children.iter().all(is_impossible)
        {
            return Ok(());
        }
        self.has_blocked.insert((primary, step.task));
        for &index in &states[primary].followers {
            let colocation = &colocations[index];
            if colocation.is_mandatory()
                && (step.task == Task::Start || colocation.primary_role == Role::Promoted)
            {
                budget.steps.spend(tree[colocation.dependent].primitives.len())?;
                let task =
                    if colocation.dependent_role == Role::Promoted { Task::Promote } else { Task::Start };
                self.rule_out_all(colocation.dependent, task, Block::Colocation(index));
            }
        }
        Ok(())
    }

    fn rule_out_all(&mut self, resource: ResourceId, task: Task, block: Block) {
        if let Some(action) = self.actions.begin(resource, task) {
            self.rule_out(action, Some(block));
        }
        for &child in &self.scheduler.tree[resource].children {
            self.rule_out_all(child, task, block);
        }
    }

    fn want(&mut self, id: ActionId) {
        if !std::mem::replace(&mut self.actions.list[id].is_wanted, true) {
            self.has_changed[id] = true;
            self.enqueue(id);
        }
    }

    fn rule_out(&mut self, id: ActionId, block: Option<Block>) {
        if std::mem::take(&mut self.actions.list[id].is_possible) {
            self.actions.list[id].block = block;
            self.has_changed[id] = true;
            self.enqueue(id);
        }
    }

    fn enqueue(&mut self, id: ActionId) {
        if !std::mem::replace(&mut self.is_queued[id], true) {
            self.queue.push_back(id);
        }
    }
}
