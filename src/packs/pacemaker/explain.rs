//! The scheduler's results in words: why a primitive stays stopped, and how a cycle runs.

use std::fmt::{self, Display, Write};

use super::scheduler::{
    Block, Edge, Graph, NodeId, NodeSet, Obstacle, Order, Resource, ResourceId, Schedule, Score, Tree,
    Written,
};
use crate::field::text::{Printable, Quoted};

const MAX_NAME_CHARS: usize = 64;
/// Of the nodes that share a reason, this many are named and the rest counted.
const MAX_NODES_NAMED: usize = 8;
/// Of a cycle's edges, this many are spelled out and the rest counted.
const MAX_HOPS: usize = 16;
/// How many vertices may be searched in all to spell cycles out. Each order on one has a search of its own.
const MAX_VERTICES_SEARCHED: usize = 200_000;

/// What a message can name.
pub trait Named {
    fn parts(&self) -> (&str, Option<usize>);
}

impl Named for str {
    fn parts(&self) -> (&str, Option<usize>) {
        (self, None)
    }
}

impl Named for Resource<'_> {
    fn parts(&self) -> (&str, Option<usize>) {
        (self.id, self.instance)
    }
}

/// A name that is safe to print, however long it is.
pub fn name(named: &(impl Named + ?Sized)) -> impl Display {
    let (text, instance) = named.parts();
    fmt::from_fn(move |f| {
        Printable::new(text, MAX_NAME_CHARS).fmt(f)?;
        instance.map_or(Ok(()), |instance| write!(f, ":{instance}"))
    })
}

/// Each of `orders` that lies on a cycle of `graph`, with the cycle spelled out after a colon.
pub fn cycles<'a>(
    graph: &Graph<'_>,
    tree: &Tree<'_>,
    orders: impl Iterator<Item = &'a Written<'a, Order>>,
) -> Vec<(&'a Written<'a, Order>, String)> {
    let (cycles, mut searched) = (graph.cycles(), 0);
    let spelled = |order: &'a Written<'a, Order>| {
        searched += cycles.around(order.first, order.then)?;
        if searched > MAX_VERTICES_SEARCHED {
            return Some((order, String::new()));
        }
        let mut hops = vec![(Edge::Constraint(order.id), order.then)];
        hops.extend(cycles.way_back(order.first, order.then));
        let mut text = format!(": {}", name(&tree[order.first]));
        for &(edge, to) in hops.iter().take(MAX_HOPS) {
            let _ = write!(text, " -> {}", name(&tree[to]));
            let _ = match edge {
                Edge::Constraint(id) => write!(text, " (order {})", Quoted(id)),
                Edge::Neighbour => write!(text, " (the next member)"),
                Edge::Into => write!(text, " (a part of it)"),
                Edge::OutOf => write!(text, " (which it is part of)"),
            };
        }
        if hops.len() > MAX_HOPS {
            let _ = write!(text, " -> {} more, back to {}", hops.len() - MAX_HOPS, name(&tree[order.first]));
        }
        Some((order, text))
    };
    orders.filter_map(spelled).collect()
}

/// Why a primitive does not run, as what follows its name in a sentence.
pub fn why_stopped(schedule: &Schedule<'_>, primitive: ResourceId) -> String {
    let Schedule { configuration, tree, .. } = schedule;
    if tree[primitive].is_disabled() {
        return "is disabled by its targetRole".to_owned();
    }
    let reason = match schedule.block(primitive) {
        Some(Block::Member(previous)) => format!("its group starts it after {}", name(&tree[previous])),
        Some(Block::Order(index)) => {
            let order = &configuration.orders[index];
            format!("order {} starts it after {}", Quoted(order.id), name(&tree[order.first]))
        }
        Some(Block::Colocation(index)) => {
            let colocation = &configuration.colocations[index];
            format!("colocation {} keeps it with {}", Quoted(colocation.id), name(&tree[colocation.primary]))
        }
        Some(Block::Unassigned) | None => return why_unassigned(schedule, primitive),
    };
    let node = node_list(schedule, schedule.assignments[primitive].node.into_iter().collect());
    format!("cannot start on {node}: {reason}, which does not come up")
}

/// What ruled each node out. Nodes with the same obstacles are named together.
fn why_unassigned(schedule: &Schedule<'_>, primitive: ResourceId) -> String {
    let configuration = schedule.configuration;
    let mut groups: Vec<(NodeSet, Vec<Obstacle>)> = Vec::new();
    for node in configuration.active.iter() {
        let obstacles = obstacles(schedule, primitive, node);
        match groups.iter_mut().find(|(_, shared)| *shared == obstacles) {
            Some((nodes, _)) => *nodes |= NodeSet::only(node),
            None => groups.push((NodeSet::only(node), obstacles)),
        }
    }

    let clause = |(nodes, obstacles): (NodeSet, Vec<Obstacle>)| {
        let reasons: Vec<_> = obstacles.into_iter().map(|obstacle| describe(schedule, obstacle)).collect();
        format!("on {}, {}", node_list(schedule, nodes), reasons.join(" and "))
    };
    let mut clauses: Vec<String> = groups.into_iter().map(clause).collect();
    match configuration.all_nodes() - configuration.active {
        NodeSet::EMPTY if clauses.is_empty() => clauses.push("there is none".to_owned()),
        NodeSet::EMPTY => {}
        standby => {
            let verb = if standby.len() == 1 { "is" } else { "are" };
            clauses.push(format!("{} {verb} on standby", node_list(schedule, standby)));
        }
    }
    format!("has no node to run on: {}", clauses.join("; "))
}

/// The obstacles on a node, with those of the clone in place of the mention of it.
fn obstacles(schedule: &Schedule<'_>, primitive: ResourceId, node: NodeId) -> Vec<Obstacle> {
    let of = |resource: ResourceId| schedule.assignments[resource].obstacles.on(node);
    let mut obstacles = Vec::new();
    for obstacle in of(primitive) {
        let causes = if let Obstacle::Clone(clone) = obstacle { of(clone).collect() } else { vec![obstacle] };
        for cause in causes {
            if !obstacles.contains(&cause) {
                obstacles.push(cause);
            }
        }
    }
    obstacles
}

fn describe(schedule: &Schedule<'_>, obstacle: Obstacle) -> String {
    let Schedule { configuration, tree, colocations, .. } = schedule;
    let colocation_at = |index: usize| match configuration.colocations.get(index) {
        Some(written) => format!("colocation {}", Quoted(written.id)),
        None => "its group".to_owned(),
    };
    match obstacle {
        Obstacle::NotListed => "no location allows it, and the cluster is opt-in".to_owned(),
        Obstacle::Location(index) => {
            let location = &configuration.locations[index];
            format!("location {} scores {}", Quoted(location.id), location.score)
        }
        Obstacle::Primary(index) => {
            let colocation = &colocations[index];
            let relation = match (colocation.score.is_negative(), colocation.partition.attribute.map(name)) {
                (false, None) => "with".to_owned(),
                (true, None) => "away from".to_owned(),
                (false, Some(attribute)) => format!("in the same {attribute} as"),
                (true, Some(attribute)) => format!("in another {attribute} than"),
            };
            let primary = whereabouts(schedule, colocation.primary, colocation.score);
            format!("{} keeps it {relation} {primary}", colocation_at(index))
        }
        Obstacle::Dependent(index) => {
            let dependent = name(&tree[colocations[index].dependent]);
            format!("{} passes the scores of {dependent} on to it", colocation_at(index))
        }
        Obstacle::Clone(clone) => format!("clone {} may not run", name(&tree[clone])),
        Obstacle::Taken => "another instance was placed first".to_owned(),
        Obstacle::Disabled => "it is disabled".to_owned(),
        Obstacle::Capacity { measure, needed, free } => {
            let measure = name(configuration.measures[measure]);
            format!("{measure} is {} short (it needs {needed}, with {free} free)", needed - free)
        }
    }
}

/// A primary, and where the scheduler put it.
fn whereabouts(schedule: &Schedule<'_>, primary: ResourceId, score: Score) -> String {
    let (primary, node_of) = (&schedule.tree[primary], |&it: &ResourceId| schedule.assignments[it].node);
    let nodes: NodeSet = primary.primitives.iter().filter_map(node_of).collect();
    let homeless = primary.primitives.iter().find(|member| node_of(member).is_none());
    match homeless.filter(|_| primary.is_group() && score == Score::INFINITY) {
        _ if nodes.is_empty() => format!("{}, which has no node", name(primary)),
        Some(&member) => {
            format!("{}, whose member {} has no node", name(primary), name(&schedule.tree[member]))
        }
        None => format!("{} (on {})", name(primary), node_list(schedule, nodes)),
    }
}

fn node_list(schedule: &Schedule<'_>, nodes: NodeSet) -> String {
    let configuration = schedule.configuration;
    if nodes.len() > 2 && nodes == configuration.all_nodes() {
        return "every node".to_owned();
    }
    let named =
        nodes.iter().take(MAX_NODES_NAMED).map(|node| name(configuration.nodes[node].name).to_string());
    let others = (nodes.len() > MAX_NODES_NAMED).then(|| format!("{} more", nodes.len() - MAX_NODES_NAMED));
    match &*named.chain(others).collect::<Vec<_>>() {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        one => one.concat(),
    }
}
