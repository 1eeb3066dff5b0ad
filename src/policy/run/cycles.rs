//! `acyclic`: the items of a list may not name one another in a circle.

use std::collections::HashMap;

use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};

use super::Run;
use super::checks::Subject;
use crate::field::Reason;
use crate::field::text::Printable;
use crate::policy::path::Step;
use crate::policy::rule::Graph;
use crate::policy::walk::{Misshapen, Spot};

/// Finding a cycle searches the whole graph, so only as many are spelled out as an answer shows.
const MAX_SPELLED_CYCLES: usize = 100;
const MAX_SPELLED_NAMES: usize = 16;
const MAX_NAME_CHARS: usize = 63;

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
    pub(super) fn has_no_cycle(&mut self, it: &Subject<'a, '_>, graph: &Graph) {
        let mut names = Names::default();
        each_edge(it.spot, graph, &mut |spot, edge| match edge {
            Ok((from, to)) => {
                let (from, to) = (names.node(from), names.node(to));
                names.graph.add_edge(from, to, ());
            }
            Err(Misshapen(expected)) => self.wrong_type(it.rule, spot, expected),
        });

        let (components, list) = (names.components(), it.spot.identity());
        let mut spelled = 0;
        each_edge(it.spot, graph, &mut |spot, edge| {
            let Ok(ends @ (from, to)) = edge else { return };
            let (from, to) = (names.node(from), names.node(to));
            if components[from.index()] != components[to.index()] {
                return;
            }
            let finding = self.violation(it.rule, it.source, Reason::Invalid, spot, "lies on a cycle");
            // An edge is the same wherever its item has moved.
            finding.identified_by((it.source, &list, ends));
            if it.rule.message.is_none() && !finding.is_sensitive && spelled < MAX_SPELLED_CYCLES {
                finding.violation.detail += &format!(": {}", names.spell(from, to));
                spelled += 1;
            }
        });
    }
}

type EdgeVisitor<'v> = dyn FnMut(&Spot<'_>, Result<(&str, &str), Misshapen>) + 'v;

/// Calls `visitor` with the two names of every edge, and with every value of the wrong type.
fn each_edge(list: &Spot<'_>, graph: &Graph, visitor: &mut EdgeVisitor<'_>) {
    list.unpaired().visit(&[Step::Items], &mut |item, reached| {
        if let Err(misshapen) = reached {
            return visitor(item, Err(misshapen));
        }
        let mut key = None;
        item.values(&graph.key, |name| key = name.as_str().map(str::to_owned));
        item.visit(&graph.edges, &mut |edge, reached| match (
            reached,
            edge.value().map(|it| it.as_str()),
            &key,
        ) {
            (Err(misshapen), ..) => visitor(edge, Err(misshapen)),
            (Ok(()), Some(None), _) => visitor(edge, Err(Misshapen("a string"))),
            (Ok(()), Some(Some(to)), Some(from)) => visitor(edge, Ok((from, to))),
            (Ok(()), ..) => {}
        });
    });
}
