//! Which primitives may stay stopped.

use super::scheduler::{Configuration, Edge, ResourceGraph, ResourceId, Role, Task};

/// For each primitive, whether it is disabled, or depends on one that is, or on the promotion of a clone whose
/// target role is `Unpromoted`.
pub fn excused(configuration: &Configuration<'_>) -> Vec<bool> {
    let tree = &configuration.tree;
    let is_held_back = |clone: ResourceId| {
        let mut primitives =
            tree[clone].primitives.iter().filter_map(|&primitive| tree[primitive].as_primitive());
        primitives.any(|primitive| primitive.target_role == Role::Unpromoted)
    };
    let mut sources: Vec<_> = tree.primitives().filter(|&primitive| tree[primitive].is_disabled()).collect();
    let mut graph = ResourceGraph::of_nesting(tree);
    for [previous, member] in tree.ordered_neighbours().chain(tree.colocated_neighbours()) {
        graph.link(previous, member, Edge::Neighbour);
    }
    for (index, order) in configuration.effective_orders().filter(|(_, order)| order.is_dependency()) {
        graph.link(order.first.resource, order.then.resource, Edge::Order(index));
        if order.first.task == Task::Promote && is_held_back(order.first.resource) {
            sources.push(order.then.resource);
        }
    }
    for (index, colocation) in configuration.colocations.iter().enumerate() {
        if colocation.is_mandatory() {
            graph.link(colocation.primary, colocation.dependent, Edge::Colocation(index));
            if colocation.primary_role == Role::Promoted && is_held_back(colocation.primary) {
                sources.push(colocation.dependent);
            }
        }
    }
    graph.reach(sources.into_iter())
}
