//! From a spec that has passed stage 1 to the scheduler's configuration: defaults applied, names looked up, and
//! resource sets taken apart.

mod constraints;
mod nodes;
mod orders;
mod placements;
mod resources;

use std::collections::HashMap;

use self::constraints::Constraints;
use self::nodes::Nodes;
use self::resources::Resources;
use super::model::{Item, STRATEGIES, Spec, meaning};
use super::scheduler::{Allowance, Configuration, Limit, Strategy, Tree};

pub fn configuration<'a>(spec: &Spec<'a>) -> Result<Configuration<'a>, Limit> {
    let nodes = Nodes::new(&spec.nodes);
    let options = &spec.options;
    let mut configuration = Configuration {
        is_symmetric: options.symmetric_cluster.get().unwrap_or(true),
        strategy: meaning(&options.placement_strategy, &STRATEGIES).unwrap_or(Strategy::Default),
        lacks_fencing: options.stonith_enabled.get() == Some(true) && !has_fence_device(spec),
        nodes: Vec::new(),
        active: nodes.active(),
        measures: Vec::new(),
        tree: Tree::default(),
        promotion_scores: HashMap::new(),
        locations: Vec::new(),
        colocations: Vec::new(),
        orders: Vec::new(),
    };
    let resources = Resources::add_all(&mut configuration, &nodes, &spec.resources);

    let mut constraints = Constraints { configuration, nodes, resources, pairs: Allowance::of_pairs() };
    for (place, location) in spec.constraints.locations.placed() {
        constraints.add_location(*place, location)?;
    }
    for (place, colocation) in spec.constraints.colocations.placed() {
        constraints.add_colocation(*place, colocation)?;
    }
    for (place, order) in spec.constraints.orders.placed() {
        constraints.add_order(*place, order)?;
    }
    Ok(constraints.configuration)
}

fn has_fence_device(spec: &Spec<'_>) -> bool {
    let mut agents =
        spec.resources.values().flat_map(Item::primitives).filter_map(|primitive| primitive.agent.get());
    agents.any(|agent| agent.starts_with("stonith:"))
}
