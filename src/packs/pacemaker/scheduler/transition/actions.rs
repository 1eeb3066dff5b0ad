//! The actions of a transition, and the waits between them.

use crate::packs::pacemaker::scheduler::state::Scheduler;
use crate::packs::pacemaker::scheduler::{Bond, Edge, NodeId, ResourceId, Role, Step, Task};

pub type ActionId = usize;

/// What keeps an action from happening.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
    /// The member or instance before it.
    Neighbour(ResourceId),
    /// The order with this index.
    Order(usize),
    /// The colocation with this index.
    Colocation(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// An operation of a primitive's agent.
    Operation,
    /// A task of a group or clone begins.
    Begin,
    /// A task of a group or clone is complete.
    End,
    /// It only gathers waits, and is possible if so many of the counted ones are.
    Gate { quorum: usize },
}

#[derive(Clone, Copy)]
pub struct Action {
    pub step: Step,
    pub kind: Kind,
    pub node: Option<NodeId>,
    pub is_wanted: bool,
    pub is_possible: bool,
    pub block: Option<Block>,
}

#[derive(Clone, Copy)]
pub struct Wait {
    pub first: ActionId,
    pub then: ActionId,
    pub bond: Bond,
    pub edge: Edge,
}

pub struct Actions {
    pub list: Vec<Action>,
    pub waits: Vec<Wait>,
    /// For each resource and task: the operation or the begin, and the end.
    slots: Vec<[[Option<ActionId>; 2]; 4]>,
}

impl Actions {
    /// What it takes to get from where things run to where they are assigned.
    pub fn of(scheduler: &Scheduler<'_>) -> Self {
        let tree = scheduler.tree;
        let mut actions =
            Self { list: Vec::new(), waits: Vec::new(), slots: vec![[[None; 2]; 4]; tree.ids().len()] };
        for resource in tree.ids() {
            let is_promotable = tree[tree.outermost(resource)].is_promotable();
            let all = [Task::Start, Task::Stop, Task::Promote, Task::Demote];
            let steps =
                all.into_iter().take(if is_promotable { 4 } else { 2 }).map(|task| Step { resource, task });
            if !tree[resource].is_primitive() {
                for step in steps {
                    actions.add(Action { is_possible: true, ..Action::impossible(step, Kind::Begin) });
                    actions.add(Action { is_possible: true, ..Action::impossible(step, Kind::End) });
                }
                continue;
            }

            let (current, assigned) = (tree[resource].running_on(), scheduler.node_of(resource));
            for step in steps {
                let node = match step.task {
                    Task::Start => assigned,
                    Task::Stop => current,
                    Task::Promote if scheduler.role_of(resource) == Role::Promoted => assigned,
                    Task::Promote | Task::Demote => None,
                };
                let operation = Action::impossible(step, Kind::Operation);
                if node.is_some() {
                    actions.add(Action {
                        node,
                        is_wanted: current != assigned,
                        is_possible: true,
                        ..operation
                    });
                } else if step.task != Task::Stop && tree[resource].parent.is_some() {
                    actions.add(operation);
                }
            }
        }
        actions
    }

    pub fn add(&mut self, action: Action) -> ActionId {
        let id = self.list.len();
        let slots = &mut self.slots[action.step.resource][action.step.task as usize];
        match action.kind {
            Kind::Operation | Kind::Begin => slots[0] = Some(id),
            Kind::End => slots[1] = Some(id),
            Kind::Gate { .. } => {}
        }
        self.list.push(action);
        id
    }

    /// A primitive's operation, or the begin of a group's or clone's task.
    pub fn begin(&self, resource: ResourceId, task: Task) -> Option<ActionId> {
        self.slots[resource][task as usize][0]
    }

    /// The action with which the task is complete.
    pub fn end(&self, resource: ResourceId, task: Task) -> Option<ActionId> {
        let [begin, end] = self.slots[resource][task as usize];
        end.or(begin)
    }

    /// Makes one action wait for another, if there are both.
    pub fn wait(&mut self, first: Option<ActionId>, then: Option<ActionId>, bond: Bond, edge: Edge) {
        if let (Some(first), Some(then)) = (first, then) {
            self.waits.push(Wait { first, then, bond, edge });
        }
    }

    /// What to blame when the first action of a wait holds the second up.
    pub fn blame(&self, wait: &Wait) -> Option<Block> {
        let first = &self.list[wait.first];
        match wait.edge {
            Edge::Order(index) => Some(Block::Order(index)),
            Edge::Colocation(index) => Some(Block::Colocation(index)),
            Edge::Neighbour => Some(Block::Neighbour(first.step.resource)),
            Edge::Into | Edge::OutOf | Edge::Implied => first.block,
        }
    }
}

impl Action {
    pub fn impossible(step: Step, kind: Kind) -> Self {
        Self { step, kind, node: None, is_wanted: false, is_possible: false, block: None }
    }

    pub fn is_gate(&self) -> bool {
        matches!(self.kind, Kind::Gate { .. })
    }
}
