//! A whole dry run, and what can be asked of its result.

use super::budget::{Budget, MAX_PRIMITIVES};
use super::state::{Assignment, Scheduler};
use super::transition::Transition;
use super::{
    Block, Colocation, Configuration, Graph, Limit, NodeId, NodeSet, Order, Resource, ResourceId, Role, Task,
    Tree, colocations, locations,
};

/// A further dry run is charged so many steps for each resource, for the work that no other step counts.
const RERUN_COST: usize = 2000;

pub struct Schedule<'a> {
    pub configuration: &'a Configuration<'a>,
    /// The resources, with every instance of each clone.
    pub tree: Tree<'a>,
    /// The configuration's colocations, and after them those that groups imply.
    pub colocations: Vec<Colocation<'a>>,
    /// For each resource.
    pub assignments: Vec<Assignment>,
    transition: Transition,
    /// What would happen without the orders that hold only the first transition up, if there are any.
    unhindered: Option<Transition>,
}

impl<'a> Schedule<'a> {
    pub fn of(configuration: &'a Configuration<'a>) -> Result<Self, Limit> {
        Self::favouring(configuration, None, &Budget::default())
    }

    /// The assumed promotion scores are all equal, and real ones seldom are. These are the dry runs in which one
    /// node's are a point higher, if that can matter. They end when they have used up one budget between them.
    pub fn alternatives(&self) -> impl Iterator<Item = (NodeId, Self)> {
        let (configuration, budget) = (self.configuration, Budget::default());
        let is_assumed = configuration.tree.iter().any(Resource::has_assumed_score);
        let nodes =
            if configuration.names_a_role() && is_assumed { configuration.active } else { NodeSet::EMPTY };
        nodes.iter().map_while(move |node| {
            budget.steps.spend(self.tree.ids().len() * RERUN_COST).ok()?;
            Some((node, Self::favouring(configuration, Some(node), &budget).ok()?))
        })
    }

    fn favouring(
        configuration: &'a Configuration<'a>,
        favoured: Option<NodeId>,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        if configuration.tree.expanded_size() > MAX_PRIMITIVES {
            return Err(Limit::Primitives);
        }
        let tree = configuration.tree.expanded();
        let written = configuration.colocations.iter().map(|colocation| colocation.terms.clone());
        let colocations: Vec<_> =
            written.chain(tree.implied_colocations(configuration.all_nodes())).collect();

        let mut scheduler = Scheduler { favoured, ..scheduler(configuration, &tree, &colocations, budget) };
        scheduler.assign_all()?;
        let transition = Transition::of(&scheduler, |_| true)?;
        let is_passing = |order: &Order| holds_up_first_transition(&scheduler, order);
        let unhindered = if configuration.orders.iter().any(|order| is_passing(order)) {
            Some(Transition::of(&scheduler, |order| !is_passing(order))?)
        } else {
            None
        };
        let assignments = scheduler.states.into_iter().map(|state| state.assignment).collect();
        Ok(Self { configuration, tree, colocations, assignments, transition, unhindered })
    }

    /// The node that a primitive runs on in the end.
    pub fn runs_on(&self, primitive: ResourceId) -> Option<NodeId> {
        self.runs_after(&self.transition, primitive)
    }

    /// Whether a primitive that the first transition leaves stopped is started by a later one.
    pub fn runs_later(&self, primitive: ResourceId) -> bool {
        self.unhindered.as_ref().is_some_and(|transition| self.runs_after(transition, primitive).is_some())
    }

    fn runs_after(&self, transition: &Transition, primitive: ResourceId) -> Option<NodeId> {
        if transition.performs(primitive, Task::Start) {
            self.assignments[primitive].node
        } else if transition.performs(primitive, Task::Stop) {
            None
        } else {
            self.tree[primitive].running_on()
        }
    }

    pub fn is_promoted(&self, primitive: ResourceId) -> bool {
        self.transition.performs(primitive, Task::Promote)
    }

    /// What keeps a primitive from being started or promoted on the node that it was given.
    pub fn block(&self, primitive: ResourceId, task: Task) -> Option<Block> {
        self.transition.block(primitive, task)
    }

    /// What waits for what, among the actions with these tasks.
    pub fn graph(&self, has_task: impl Fn(Task) -> bool) -> Graph {
        self.transition.graph(has_task)
    }

    pub fn is_deadlocked(&self) -> bool {
        self.graph(|_| true).cycles().links().next().is_some()
    }

    /// The primitives that start, each in the round after its latest predecessor. A cycle among them gives none.
    pub fn start_rounds(&self) -> Option<Vec<Vec<ResourceId>>> {
        self.transition.start_rounds()
    }
}

fn scheduler<'a>(
    configuration: &'a Configuration<'a>,
    tree: &'a Tree<'a>,
    colocations: &'a [Colocation<'a>],
    budget: &'a Budget,
) -> Scheduler<'a> {
    let located = locations::apply(configuration);
    let mut scheduler = Scheduler {
        configuration,
        tree,
        colocations,
        nodes: configuration.all_nodes(),
        precedence: colocations::precedence(&configuration.tree),
        states: tree.iter().map(|resource| located[resource.origin].clone()).collect(),
        load: vec![0; configuration.nodes.len()],
        free: configuration.nodes.iter().map(|node| node.capacity.clone()).collect(),
        favoured: None,
        budget,
    };
    scheduler.file_colocations();
    scheduler
}

/// Pacemaker takes a clone that does not run yet for one that cannot be stopped or demoted. Once it runs, it can.
fn holds_up_first_transition(scheduler: &Scheduler<'_>, order: &Order) -> bool {
    let (first, task) = (order.first.resource, order.first.task);
    order.is_dependency()
        && scheduler.tree[first].is_clone()
        && (task == Task::Stop || task == Task::Demote && scheduler.role_of(first) == Role::Promoted)
}
