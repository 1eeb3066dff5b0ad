//! Resources and nodes, as messages name them.

use std::fmt::{self, Display};

use crate::field::text::Printable;
use crate::packs::pacemaker::scheduler::{NodeId, NodeSet, Resource, Schedule, Step, Task, Tree};

const MAX_NAME_CHARS: usize = 64;
/// Of the nodes that share a reason, this many are named and the rest counted.
const MAX_NODES_NAMED: usize = 8;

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

/// A start goes by the name of its resource alone.
pub fn step_name(tree: &Tree<'_>, step: Step) -> String {
    let resource = name(&tree[step.resource]);
    if step.task == Task::Start {
        resource.to_string()
    } else {
        format!("the {} of {resource}", step.task.noun())
    }
}

/// A clause for each reason that a node has, and one for the nodes on standby.
pub fn for_each_node<R: PartialEq>(
    schedule: &Schedule<'_>,
    reason: impl Fn(NodeId) -> R,
    words: impl Fn(R) -> String,
) -> String {
    let configuration = schedule.configuration;
    let mut groups: Vec<(NodeSet, R)> = Vec::new();
    for node in configuration.active.iter() {
        let reason = reason(node);
        match groups.iter_mut().find(|(_, shared)| *shared == reason) {
            Some((nodes, _)) => *nodes |= NodeSet::only(node),
            None => groups.push((NodeSet::only(node), reason)),
        }
    }
    let clause =
        |(nodes, reason): (NodeSet, R)| format!("on {}, {}", node_list(schedule, nodes), words(reason));
    let mut clauses: Vec<String> = groups.into_iter().map(clause).collect();
    match configuration.all_nodes() - configuration.active {
        NodeSet::EMPTY if clauses.is_empty() => clauses.push("there is none".to_owned()),
        NodeSet::EMPTY => {}
        standby => {
            let verb = if standby.len() == 1 { "is" } else { "are" };
            clauses.push(format!("{} {verb} on standby", node_list(schedule, standby)));
        }
    }
    clauses.join("; ")
}

pub fn node_list(schedule: &Schedule<'_>, nodes: NodeSet) -> String {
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
