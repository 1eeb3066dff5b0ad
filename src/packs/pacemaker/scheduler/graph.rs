//! Graphs over resources: the start graph, and others of its shape.
//!
//! A group or clone has two vertices. Its *begin* leads to all that is in it, and all that is in it leads to its
//! *end*, so one edge stands for all those between the primitives of two resources. A primitive is one vertex.
//! Chains can be thousands long, so nothing here recurses.

use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, EdgeFiltered, EdgeRef};

use super::{Order, ResourceId, Tree, Written};

/// Why one vertex leads to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge<'a> {
    /// From a begin to a child, or to its own end.
    Into,
    /// From a child to its parent's end.
    OutOf,
    /// Between neighbours in a group.
    Neighbour,
    /// The constraint with this id.
    Constraint(&'a str),
}

pub struct Graph<'a> {
    tree: &'a Tree<'a>,
    edges: DiGraph<(), Edge<'a>>,
    /// For each vertex, whether it is part of the graph.
    is_live: Vec<bool>,
}

impl<'a> Graph<'a> {
    /// The graph that leads into and out of each group and clone, and nowhere else.
    pub fn of_nesting(tree: &'a Tree<'a>) -> Self {
        let vertices = 2 * tree.ids().len();
        let mut edges = DiGraph::with_capacity(vertices, vertices);
        (0..vertices).for_each(|_| _ = edges.add_node(()));
        let mut graph = Self { tree, edges, is_live: vec![true; vertices] };
        for (child, parent) in tree.ids().filter_map(|id| Some((id, tree[id].parent?))) {
            graph.edges.add_edge(begin(parent), begin(child), Edge::Into);
            graph.edges.add_edge(graph.end(child), graph.end(parent), Edge::OutOf);
        }
        graph
    }

    /// The start graph, with these orders.
    pub fn of_starts(tree: &'a Tree<'a>, orders: impl Iterator<Item = &'a Written<'a, Order>>) -> Self {
        let mut graph = Self::of_nesting(tree);
        for holder in tree.ids().filter(|&id| !tree[id].is_primitive()) {
            graph.edges.add_edge(begin(holder), graph.end(holder), Edge::Into);
        }
        tree.ordered_neighbours()
            .for_each(|[previous, member]| graph.link(previous, member, Edge::Neighbour));
        orders.for_each(|order| graph.link(order.first, order.then, Edge::Constraint(order.id)));
        graph
    }

    /// Leads from all of one resource to all of another.
    pub fn link(&mut self, from: ResourceId, to: ResourceId, edge: Edge<'a>) {
        self.edges.add_edge(self.end(from), begin(to), edge);
    }

    /// Keeps the begin of each resource that `begins`, and its end if it also `ends`.
    pub(super) fn restricted(
        mut self,
        begins: impl Fn(ResourceId) -> bool,
        ends: impl Fn(ResourceId) -> bool,
    ) -> Self {
        self.is_live = self.tree.ids().flat_map(|id| [begins(id), begins(id) && ends(id)]).collect();
        let is_live = |vertex: NodeIndex| self.is_live[vertex.index()];
        self.edges.retain_edges(|graph, edge| {
            graph.edge_endpoints(edge).is_some_and(|(from, to)| is_live(from) && is_live(to))
        });
        self
    }

    /// For each primitive, whether it is one of `sources` or a path leads to it from one.
    pub fn reach(&self, sources: impl Iterator<Item = ResourceId>) -> Vec<bool> {
        let mut search = Dfs::empty(&self.edges);
        search.stack.extend(sources.map(begin));
        while search.next(&self.edges).is_some() {}
        self.tree.ids().map(|id| search.discovered[begin(id).index()]).collect()
    }

    pub fn cycles(&self) -> Cycles<'_> {
        let components = kosaraju_scc(&self.edges);
        let mut component_of = vec![0; self.edges.node_count()];
        for (component, vertices) in components.iter().enumerate() {
            vertices.iter().for_each(|vertex| component_of[vertex.index()] = component);
        }
        Cycles { graph: self, components, component_of }
    }

    /// The primitives in rounds, each in the round after its latest predecessor. With a cycle there is none.
    pub fn rounds(&self) -> Option<Vec<Vec<ResourceId>>> {
        let mut rounds: Vec<Vec<ResourceId>> = Vec::new();
        let mut earliest = vec![0; self.edges.node_count()];
        for vertex in petgraph::algo::toposort(&self.edges, None).ok()? {
            let (resource, mut round) = (resource_of(vertex), earliest[vertex.index()]);
            if self.is_live[vertex.index()] && self.tree[resource].is_primitive() && vertex == begin(resource)
            {
                rounds.resize(rounds.len().max(round + 1), Vec::new());
                rounds[round].push(resource);
                round += 1;
            }
            for next in self.edges.neighbors(vertex) {
                earliest[next.index()] = earliest[next.index()].max(round);
            }
        }
        Some(rounds)
    }

    fn end(&self, resource: ResourceId) -> NodeIndex {
        NodeIndex::new(2 * resource + usize::from(!self.tree[resource].is_primitive()))
    }
}

fn begin(resource: ResourceId) -> NodeIndex {
    NodeIndex::new(2 * resource)
}

fn resource_of(vertex: NodeIndex) -> ResourceId {
    vertex.index() / 2
}

/// The strongly connected components of a graph.
pub struct Cycles<'a> {
    graph: &'a Graph<'a>,
    components: Vec<Vec<NodeIndex>>,
    component_of: Vec<usize>,
}

impl<'a> Cycles<'a> {
    /// If a link between these resources lies on a cycle, the number of vertices that share a cycle with it.
    pub fn around(&self, from: ResourceId, to: ResourceId) -> Option<usize> {
        let component = self.component_of[self.graph.end(from).index()];
        (component == self.component_of[begin(to).index()]).then(|| self.components[component].len())
    }

    /// The shortest way from `to` back to `from`: each edge, with the resource that it leads to.
    pub fn way_back(&self, from: ResourceId, to: ResourceId) -> Vec<(Edge<'a>, ResourceId)> {
        let (edges, start, goal) = (&self.graph.edges, begin(to), self.graph.end(from));
        let component = |vertex: NodeIndex| self.component_of[vertex.index()];
        let within = EdgeFiltered::from_fn(edges, |edge| component(edge.target()) == component(start));
        let (_, path) = astar(&within, start, |vertex| vertex == goal, |_| 1, |_| 0).unwrap_or_default();
        let hop = |&[a, b]: &[NodeIndex; 2]| Some((edges[edges.find_edge(a, b)?], resource_of(b)));
        path.array_windows().filter(|&&[a, b]| resource_of(a) != resource_of(b)).filter_map(hop).collect()
    }
}
