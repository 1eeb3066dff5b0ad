//! Graphs of what waits for what. Chains can be thousands long, so nothing here recurses.

use petgraph::algo::{astar, kosaraju_scc, toposort};
use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use petgraph::visit::{Dfs, EdgeFiltered, EdgeRef};

use super::{ResourceId, Task};

/// A resource, and what is done to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub resource: ResourceId,
    pub task: Task,
}

impl Step {
    pub fn start(resource: ResourceId) -> Self {
        Self { resource, task: Task::Start }
    }

    pub fn inverse(self) -> Self {
        Self { task: self.task.inverse(), ..self }
    }
}

/// Why one vertex leads to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    /// From a group or clone to a child.
    Into,
    /// From a child to its parent.
    OutOf,
    /// Between neighbours in a group, or in an ordered clone.
    Neighbour,
    /// Pacemaker's own, such as from a start to the promotion.
    Implied,
    /// The order with this index.
    Order(usize),
    /// The colocation with this index.
    Colocation(usize),
}

/// Vertices are numbered from 0. One without a step only gathers edges.
pub struct Graph(DiGraph<Option<Step>, Edge>);

impl Graph {
    pub(super) fn new(vertices: impl Iterator<Item = Option<Step>>) -> Self {
        let mut graph = DiGraph::new();
        for vertex in vertices {
            graph.add_node(vertex);
        }
        Self(graph)
    }

    pub(super) fn link(&mut self, from: usize, to: usize, edge: Edge) {
        self.0.add_edge(NodeIndex::new(from), NodeIndex::new(to), edge);
    }

    /// For each vertex, whether it is one of `sources` or a path leads to it from one.
    pub(super) fn reach(&self, sources: impl Iterator<Item = usize>) -> Vec<bool> {
        let mut search = Dfs::empty(&self.0);
        search.stack.extend(sources.map(NodeIndex::new));
        while search.next(&self.0).is_some() {}
        (0..self.0.node_count()).map(|vertex| search.discovered[vertex]).collect()
    }

    /// The counted vertices in rounds, each in the round after its latest predecessor. With a cycle there is none.
    pub(super) fn rounds(&self, is_counted: impl Fn(usize) -> bool) -> Option<Vec<Vec<ResourceId>>> {
        let mut rounds: Vec<Vec<ResourceId>> = Vec::new();
        let mut earliest = vec![0; self.0.node_count()];
        for vertex in toposort(&self.0, None).ok()? {
            let mut round = earliest[vertex.index()];
            if let Some(step) = self.0[vertex]
                && is_counted(vertex.index())
            {
                rounds.resize(rounds.len().max(round + 1), Vec::new());
                rounds[round].push(step.resource);
                round += 1;
            }
            for next in self.0.neighbors(vertex) {
                earliest[next.index()] = earliest[next.index()].max(round);
            }
        }
        Some(rounds)
    }

    pub fn cycles(&self) -> Cycles<'_> {
        let components = kosaraju_scc(&self.0);
        let mut component_of = vec![0; self.0.node_count()];
        for (component, vertices) in components.iter().enumerate() {
            vertices.iter().for_each(|vertex| component_of[vertex.index()] = component);
        }
        Cycles { graph: &self.0, sizes: components.iter().map(Vec::len).collect(), component_of }
    }
}

/// The strongly connected components of a graph.
pub struct Cycles<'a> {
    graph: &'a DiGraph<Option<Step>, Edge>,
    sizes: Vec<usize>,
    component_of: Vec<usize>,
}

/// An edge that lies on a cycle.
pub struct Link {
    pub from: Step,
    pub edge: Edge,
    /// The number of vertices that share a cycle with it.
    pub vertices: usize,
    index: EdgeIndex,
}

impl Cycles<'_> {
    pub fn links(&self) -> impl Iterator<Item = Link> {
        self.graph.edge_references().filter_map(|edge| {
            let component = self.component_of[edge.source().index()];
            let link = Link {
                from: self.graph[edge.source()]?,
                edge: *edge.weight(),
                vertices: self.sizes[component],
                index: edge.id(),
            };
            (component == self.component_of[edge.target().index()]).then_some(link)
        })
    }

    /// The shortest cycle that begins with `link`: each edge, with the step that it leads to.
    pub fn through(&self, link: &Link) -> Vec<(Edge, Step)> {
        let graph = self.graph;
        let Some((goal, start)) = graph.edge_endpoints(link.index) else { return Vec::new() };
        let component = |vertex: NodeIndex| self.component_of[vertex.index()];
        let within = EdgeFiltered::from_fn(graph, |edge| component(edge.target()) == component(start));
        let (_, path) = astar(&within, start, |vertex| vertex == goal, |_| 1, |_| 0).unwrap_or_default();
        let hop = |&[a, b]: &[NodeIndex; 2]| Some((graph[graph.find_edge(a, b)?], graph[b]?));
        let way_back = path.array_windows().filter(|&&[a, b]| graph[a] != graph[b]).filter_map(hop);
        graph[start].map(|step| (link.edge, step)).into_iter().chain(way_back).collect()
    }
}
