//! How a cycle runs.

use std::collections::HashSet;
use std::fmt::Write;

use super::names::step_name;
use crate::engine::reader::Place;
use crate::field::text::Quoted;
use crate::packs::pacemaker::scheduler::{Configuration, Edge, Graph, Step, Tree};

/// Of a cycle's edges, this many are spelled out and the rest counted.
const MAX_HOPS: usize = 16;
/// How many vertices may be searched in all to spell cycles out. Each constraint on one has a search of its own.
const MAX_VERTICES_SEARCHED: usize = 200_000;

/// A constraint that lies on a cycle.
pub struct OnCycle<'a> {
    pub id: &'a str,
    pub place: Place<'a>,
    /// The cycle after a colon, or nothing if there are too many to spell out.
    pub spelled: String,
}

/// Each constraint that lies on a cycle of `graph`, whose steps are those of `tree`.
pub fn cycles<'a>(graph: &Graph, configuration: &Configuration<'a>, tree: &Tree<'_>) -> Vec<OnCycle<'a>> {
    let (cycles, mut searched) = (graph.cycles(), 0);
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    for link in cycles.links() {
        let (id, place) = match link.edge {
            Edge::Order(index) => (configuration.orders[index].id, configuration.orders[index].place),
            Edge::Colocation(index) => {
                (configuration.colocations[index].id, configuration.colocations[index].place)
            }
            _ => continue,
        };
        if seen.insert(id) {
            searched += link.vertices;
            let spelled = if searched <= MAX_VERTICES_SEARCHED {
                spell(configuration, tree, link.from, &cycles.through(&link))
            } else {
                String::new()
            };
            found.push(OnCycle { id, place, spelled });
        }
    }
    found
}

fn spell(configuration: &Configuration<'_>, tree: &Tree<'_>, from: Step, hops: &[(Edge, Step)]) -> String {
    let mut text = format!(": {}", step_name(tree, from));
    for &(edge, to) in hops.iter().take(MAX_HOPS) {
        let _ = write!(text, " -> {}", step_name(tree, to));
        let _ = match edge {
            Edge::Order(index) => write!(text, " (order {})", Quoted(configuration.orders[index].id)),
            Edge::Colocation(index) => {
                write!(text, " (colocation {})", Quoted(configuration.colocations[index].id))
            }
            Edge::Neighbour if to.task.goes_up() => write!(text, " (the next member)"),
            Edge::Neighbour => write!(text, " (the previous member)"),
            Edge::Into => write!(text, " (a part of it)"),
            Edge::OutOf => write!(text, " (which it is part of)"),
            Edge::Implied => Ok(()),
        };
    }
    if hops.len() > MAX_HOPS {
        let _ = write!(text, " -> {} more, back to {}", hops.len() - MAX_HOPS, step_name(tree, from));
    }
    text
}
