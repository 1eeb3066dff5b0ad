//! Random specs that pass stage 1. They are small and crowded, so that their constraints interact.

mod constraints;
mod dice;
mod resources;

use serde_json::{Value, json};

use self::constraints::Constraints;
use self::dice::{Dice, without_nulls};
use self::resources::Resources;

pub fn spec(seed: u64) -> Value {
    let dice = &mut Dice::new(seed);
    let [has_clones, has_roles, has_sets, is_running, has_utilization, is_opt_in, is_fenced] =
        [55, 50, 40, 30, 40, 10, 3].map(|percent| dice.chance(percent));
    let options = json!({
        "symmetricCluster": is_opt_in.then_some(false),
        "placementStrategy": has_utilization.then_some(dice.pick(&["Utilization", "Minimal", "Balanced"])),
        "stonithEnabled": (is_fenced && !is_running).then_some(true),
    });

    let (names, count) = (dice.nodes.clone(), dice.rng.usize(2..=6));
    let mut maker = Resources { dice, has_clones, has_roles, is_running, has_utilization };
    let mut nodes: Vec<_> = names.into_iter().map(|name| maker.node(name)).collect();
    let mut resources: Vec<_> = (0..count).map(|index| maker.resource(index)).collect();
    resources.iter().for_each(|resource| maker.add_promotion_scores(resource, &mut nodes));
    if is_fenced && dice.chance(70) {
        resources.push(json!({"id": "fence", "agent": "stonith:fence_xvm"}));
    }
    dice.rng.shuffle(&mut resources);

    let constraints = Constraints { dice, resources: &resources, has_sets, is_opt_in }.all();
    without_nulls(
        json!({"options": options, "nodes": nodes, "resources": resources, "constraints": constraints}),
    )
}
