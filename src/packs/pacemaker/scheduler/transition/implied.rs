//! The waits that Pacemaker adds of its own accord.
//!
//! No instance of a clone runs at first, so the stops and demotions inside a clone need none.

use super::actions::{Action, Actions, Kind};
use crate::packs::pacemaker::scheduler::state::Scheduler;
use crate::packs::pacemaker::scheduler::{Bond, Edge, ResourceId, Step, Strategy, Task, Tree, Variant};

impl Actions {
    pub fn add_implied_waits(&mut self, scheduler: &Scheduler<'_>) {
        let tree = scheduler.tree;
        for id in tree.ids() {
            let [start, stop, promote] =
                [Task::Start, Task::Stop, Task::Promote].map(|task| self.begin(id, task));
            let is_in_promotable = tree[tree.outermost(id)].is_promotable();
            let tasks: &[Task] =
                if is_in_promotable { &[Task::Start, Task::Promote] } else { &[Task::Start] };
            match tree[id].variant {
                // A member that has no node just stops. No start is wanted for it.
                Variant::Primitive(_) if tree[id].parent.is_some() && scheduler.node_of(id).is_none() => {}
                Variant::Primitive(_) => self.wait(stop, start, Bond::Restart, Edge::Implied),
                Variant::Group { ordered, .. } => {
                    tasks.iter().for_each(|&task| self.bring_group_up(tree, id, task, ordered));
                    self.stop_group(tree, id, ordered);
                }
                Variant::Clone(clone) => {
                    tasks.iter().for_each(|&task| self.bring_clone_up(tree, id, task, clone.is_ordered));
                }
            }
            if !tree[id].is_primitive() {
                self.wait(start, self.end(id, Task::Start), Bond::Needs, Edge::Implied);
            }
            if is_in_promotable && !tree[id].is_group() {
                self.wait(self.end(id, Task::Start), promote, Bond::Needs, Edge::Implied);
            }
        }
        if scheduler.configuration.strategy != Strategy::Default {
            self.free_capacity_first(scheduler);
        }
    }

    fn bring_group_up(&mut self, tree: &Tree<'_>, group: ResourceId, task: Task, is_ordered: bool) {
        let mut previous = None;
        for &member in &tree[group].children {
            let action = self.begin(member, task);
            self.wait(self.begin(group, task), action, Bond::Sequence, Edge::Into);
            self.wait(action, self.end(group, task), Bond::Mandatory, Edge::OutOf);
            if is_ordered {
                self.wait(previous, action, Bond::Mandatory, Edge::Neighbour);
            }
            previous = action;
        }
    }

    fn stop_group(&mut self, tree: &Tree<'_>, group: ResourceId, is_ordered: bool) {
        let (begin, end) = (self.begin(group, Task::Stop), self.end(group, Task::Stop));
        self.wait(begin, end, Bond::Needs, Edge::Implied);
        self.wait(end, self.begin(group, Task::Start), Bond::Sequence, Edge::Implied);
        let (mut previous, mut last_running) = (None, None);
        for &member in &tree[group].children {
            let stop = self.begin(member, Task::Stop);
            self.wait(begin, stop, Bond::Sequence, Edge::Into);
            self.wait(stop, end, Bond::Sequence, Edge::OutOf);
            if is_ordered {
                let bond = if previous.is_some() { Bond::Precedes } else { Bond::Sequence };
                self.wait(stop, last_running, bond, Edge::Neighbour);
            }
            (previous, last_running) = (stop, stop.or(last_running));
        }
    }

    fn bring_clone_up(&mut self, tree: &Tree<'_>, clone: ResourceId, task: Task, is_ordered: bool) {
        let bond = if task == Task::Start { Bond::Needs } else { Bond::Sequence };
        let (mut previous, mut last_starting) = (None, None);
        for &instance in &tree[clone].children {
            let (begin, end) = (self.begin(instance, task), self.end(instance, task));
            self.wait(self.begin(clone, task), begin, bond, Edge::Into);
            self.wait(end, self.end(clone, task), Bond::Sequence, Edge::OutOf);
            if is_ordered {
                self.wait(previous, begin, Bond::Sequence, Edge::Neighbour);
                // Only the starts of primitives keep their order across an instance that has no node.
                if task == Task::Start && begin.is_some_and(|begin| self.list[begin].is_wanted) {
                    self.wait(last_starting, begin, Bond::Sequence, Edge::Neighbour);
                    last_starting = begin;
                }
            }
            previous = end;
        }
    }

    /// On each node, what has a demand stops before anything with a demand starts.
    fn free_capacity_first(&mut self, scheduler: &Scheduler<'_>) {
        let tree = scheduler.tree;
        let has_demand =
            |&id: &ResourceId| tree[id].as_primitive().is_some_and(|primitive| !primitive.demand.is_empty());
        let mut gates = vec![None; scheduler.nodes.len()];
        for resource in tree.ids().filter(has_demand) {
            if let Some(node) = tree[resource].running_on() {
                let gate = Action::impossible(Step { resource, task: Task::Stop }, Kind::Gate { quorum: 0 });
                let gate = *gates[node]
                    .get_or_insert_with(|| self.add(Action { is_wanted: true, is_possible: true, ..gate }));
                self.wait(self.begin(resource, Task::Stop), Some(gate), Bond::Firm, Edge::Implied);
            }
        }
        for resource in tree.ids().filter(has_demand) {
            let gate = scheduler.node_of(resource).and_then(|node| gates[node]);
            self.wait(gate, self.begin(resource, Task::Start), Bond::Firm, Edge::Implied);
        }
    }
}
