//! `acyclic`: the items of a list may not name one another in a circle.

use std::collections::HashMap;

use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};

use super::Run;
use super::subject::Subject;
use crate::field::Reason;
use crate::field::text::Printable;
use crate::policy::path::Step;
use crate::policy::rule::Graph;
use crate::policy::walk::{MAX_NAME_BYTES, Misshapen, Spot, Vacancies};

/// Spelling a cycle may search the whole graph, so a large one has only its first few spelled.
const MAX_SEARCHED_EDGES: usize = 100_000;
const MAX_SPELLED_CYCLES: usize = 100;
const MAX_SPELLED_NAMES: usize = 16;
const MAX_NAME_CHARS: usize = 63;

const ON_A_CYCLE: &str = "lies on a cycle";

type Edge = (NodeIndex, NodeIndex);
type EdgeVisitor<'v> = dyn FnMut(&mut Names, &Spot<'_>, Result<Edge, Misshapen>) + 'v;

/// The names in a list, and which refers to which.
#[derive(Default)]
struct Names {
    graph: DiGraph<String, ()>,
    nodes: HashMap<String, NodeIndex>,
}

impl Names {
    fn node(&mut self, name: &str) -> NodeIndex {
        let known = self.nodes.get(name).copied();
        known.unwrap_or_else(|| {
            *self.nodes.entry(name.to_owned()).or_insert(self.graph.add_node(name.to_owned()))
        })
    }

    /// Calls `visitor` with every edge in `list`, and with every value of the wrong type.
    fn each_edge(&mut self, list: &Spot<'_>, graph: &Graph, visitor: &mut EdgeVisitor<'_>) {
        list.unpaired().visit(&[Step::Items], Vacancies::Visited, &mut |item, reached| {
            if let Err(misshapen) = reached {
                return visitor(self, item, Err(misshapen));
            }
            let mut own = None;
            item.values(&graph.key, |name| own = name.as_str().map(|name| self.node(name)));
            item.visit(&graph.edges, Vacancies::Visited, &mut |spot, reached| {
                let edge = match (reached, spot.value().map(|edge| edge.as_str()), own) {
                    (Err(misshapen), ..) => Err(misshapen),
                    (Ok(()), Some(None), _) => Err(Misshapen("a string")),
                    (Ok(()), Some(Some(other)), Some(own)) => Ok((own, self.node(other))),
                    (Ok(()), ..) => return,
                };
                visitor(self, spot, edge);
            });
        });
    }

    /// For each node, a number that it shares with exactly those that it is on a cycle with.
    fn components(&self) -> Vec<usize> {
        let mut components = vec![0; self.graph.node_count()];
        for (number, nodes) in kosaraju_scc(&self.graph).into_iter().enumerate() {
            nodes.into_iter().for_each(|node| components[node.index()] = number);
        }
        components
    }

    /// The shortest cycle through an edge: `a -> b -> a`.
    fn spell(&self, from: NodeIndex, to: NodeIndex) -> String {
        let back = astar(&self.graph, to, |node| node == from, |_| 1_usize, |_| 0).unwrap_or_default().1;
        let name = |node: &NodeIndex| Printable::new(&self.graph[*node], MAX_NAME_CHARS).to_string();
        let mut names: Vec<String> = [from].iter().chain(&back).take(MAX_SPELLED_NAMES).map(name).collect();
        if back.len() >= MAX_SPELLED_NAMES {
            names.extend(["...".to_owned(), name(&from)]);
        }
        names.join(" -> ")
    }
}

impl<'a> Run<'a, '_> {
    pub(super) fn has_no_cycle(&mut self, subject: &Subject<'a, '_>, graph: &Graph) {
        let mut names = Names::default();
        names.each_edge(subject.spot, graph, &mut |names, spot, edge| match edge {
            Ok((from, to)) => _ = names.graph.add_edge(from, to, ()),
            Err(Misshapen(expected)) => self.wrong_type(subject.rule, spot, expected),
        });

        let (components, list) = (names.components(), self.path_identity(subject.spot));
        let mut spellings =
            (MAX_SEARCHED_EDGES / names.graph.edge_count().max(1)).clamp(1, MAX_SPELLED_CYCLES);
        names.each_edge(subject.spot, graph, &mut |names, spot, edge| {
            let is_on_cycle = |(from, to): &Edge| components[from.index()] == components[to.index()];
            let Some((from, to)) = edge.ok().filter(is_on_cycle) else { return };
            let is_kept = self.report.keeps(&subject.rule.id);
            let finding = self.violation(subject.rule, subject.source, Reason::Invalid, spot, ON_A_CYCLE);
            if !is_kept {
                return;
            }
            // An edge is the same wherever its item has moved.
            let ends = [from, to].map(|end| &names.graph[end]);
            if ends.iter().all(|name| name.len() <= MAX_NAME_BYTES) {
                finding.identified_by((subject.source, &list, ends));
            }
            if finding.violation.detail == ON_A_CYCLE && !finding.is_sensitive && spellings > 0 {
                finding.violation.detail += &format!(": {}", names.spell(from, to));
                spellings -= 1;
            }
        });
    }
}
