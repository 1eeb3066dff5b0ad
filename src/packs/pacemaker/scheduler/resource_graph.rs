//! Graphs over the resources as they are written, whatever the scheduler makes of them.
//!
//! A group or clone has a *begin*, which leads to all that is in it, and an *end*, which all that is in it leads
//! to. So one edge stands for all those between the primitives of two resources. A primitive is one vertex. The end
//! of a promotable clone leads to a third, its promotion.

use super::{Edge, Graph, ResourceId, Step, Task, Tree};

const VERTICES_PER_RESOURCE: usize = 3;

pub struct ResourceGraph<'a> {
    tree: &'a Tree<'a>,
    pub graph: Graph,
}

impl<'a> ResourceGraph<'a> {
    /// The graph that leads into and out of each group and clone, and nowhere else.
    pub fn of_nesting(tree: &'a Tree<'a>) -> Self {
        let steps =
            |resource| [Task::Start, Task::Start, Task::Promote].map(|task| Some(Step { resource, task }));
        let mut nesting = Self { tree, graph: Graph::new(tree.ids().flat_map(steps)) };
        for (child, parent) in tree.ids().filter_map(|id| Some((id, tree[id].parent?))) {
            nesting.graph.link(begin(parent), begin(child), Edge::Into);
            nesting.graph.link(nesting.end(child), nesting.end(parent), Edge::OutOf);
        }
        nesting
    }

    /// The same, with an edge from each begin to its end, and on to the promotion.
    pub fn of_starts(tree: &'a Tree<'a>) -> Self {
        let mut starts = Self::of_nesting(tree);
        for holder in tree.ids().filter(|&id| !tree[id].is_primitive()) {
            starts.graph.link(begin(holder), starts.end(holder), Edge::Into);
            starts.graph.link(starts.end(holder), promotion(holder), Edge::Implied);
        }
        starts
    }

    /// Leads from all of one resource to all of another.
    pub fn link(&mut self, from: ResourceId, to: ResourceId, edge: Edge) {
        self.link_steps(Step::start(from), Step::start(to), edge);
    }

    /// Leads from one start or promotion to another.
    pub fn link_steps(&mut self, from: Step, to: Step, edge: Edge) {
        let from =
            if from.task == Task::Promote { promotion(from.resource) } else { self.end(from.resource) };
        let to = if to.task == Task::Promote { promotion(to.resource) } else { begin(to.resource) };
        self.graph.link(from, to, edge);
    }

    /// For each primitive, whether it is in one of `sources` or a path leads to it from one.
    pub fn reach(&self, sources: impl Iterator<Item = ResourceId>) -> Vec<bool> {
        let is_reached = self.graph.reach(sources.map(begin));
        self.tree.ids().map(|id| is_reached[begin(id)]).collect()
    }

    fn end(&self, resource: ResourceId) -> usize {
        begin(resource) + usize::from(!self.tree[resource].is_primitive())
    }
}

fn begin(resource: ResourceId) -> usize {
    VERTICES_PER_RESOURCE * resource
}

fn promotion(resource: ResourceId) -> usize {
    begin(resource) + 2
}
