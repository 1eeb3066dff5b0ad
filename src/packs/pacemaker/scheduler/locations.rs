//! The table that each resource starts with: locations, stickiness, and opting in.

use super::score::Table;
use super::state::State;
use super::{Configuration, DeadEnd, NodeSet, Obstacle, ResourceId, Role, Score};

/// The state of each resource as it is written. A clone's instances all start out like the first.
pub fn apply(configuration: &Configuration<'_>) -> Vec<State> {
    let all = configuration.all_nodes();
    let listed = if configuration.is_symmetric { all } else { NodeSet::EMPTY };
    let blank = State { table: Table::zeros(all.len()), listed, ..State::default() };
    let mut states = vec![blank; configuration.tree.ids().len()];

    // Once a sum has reached an infinity it stays there, so the order can matter.
    for (index, location) in configuration.locations.iter().enumerate().rev() {
        if location.role != Role::Promoted {
            locate(configuration, &mut states, index, location.resource, location.score);
        }
    }

    for (resource, state) in configuration.tree.iter().zip(&mut states) {
        let first = resource.primitives.first().and_then(|&first| configuration.tree[first].as_primitive());
        state.assignment.role = first.map(|primitive| primitive.target_role).unwrap_or_default();
        if let Some(primitive) =
            resource.as_primitive().filter(|primitive| primitive.stickiness > Score::ZERO)
        {
            let current = NodeSet::from_iter(primitive.running_on) & state.listed;
            state.table.add(current, primitive.stickiness);
        }
        state.add(all - state.listed, Score::MINUS_INFINITY, Obstacle::NotListed);
        if (state.table.allowed() & configuration.active).is_empty() {
            state.assignment.dead_end = Some(DeadEnd::Setup);
        }
    }
    states
}

fn locate(
    configuration: &Configuration<'_>,
    states: &mut [State],
    index: usize,
    to: ResourceId,
    score: Score,
) {
    let (nodes, resource) = (configuration.locations[index].nodes, &configuration.tree[to]);
    states[to].listed |= nodes;
    if score != Score::ZERO {
        states[to].add(nodes, score, Obstacle::Location(index));
    }
    for (position, &child) in resource.children.iter().enumerate() {
        // The others follow the first member, so the score would count once for each of them.
        let follows = position > 0 && resource.is_colocated_group();
        locate(configuration, states, index, child, if follows { Score::ZERO } else { score });
    }
}
