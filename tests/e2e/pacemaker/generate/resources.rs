//! Nodes, primitives, groups and clones.

use std::ops::RangeInclusive;

use serde_json::{Value, json};

use super::dice::{Dice, without_nulls};
use crate::pacemaker::cib::{primitives, score_names, text};

/// Which features one cluster has.
pub struct Resources<'d> {
    pub dice: &'d mut Dice,
    pub has_clones: bool,
    pub has_roles: bool,
    pub is_running: bool,
    pub has_utilization: bool,
}

impl Resources<'_> {
    pub fn node(&mut self, name: String) -> Value {
        json!({
            "name": name,
            "standby": self.dice.sometimes(8, true),
            "attributes": {"rack": self.dice.sometimes_one_of(75, &["r1", "R1", "r2", "r3"])},
            "utilization": self.amounts(2..=12, 90),
        })
    }

    pub fn resource(&mut self, index: usize) -> Value {
        let is_promotable = self.has_roles && (index == 0 || self.dice.chance(20));
        let (id, is_clone) =
            (format!("r{index}"), is_promotable || (self.has_clones && self.dice.chance(30)));
        let home = self.dice.any_node();
        let home = (self.is_running && !is_clone && self.dice.chance(75)).then_some(home);
        let mut resource = if self.dice.chance(if is_clone { 35 } else { 50 }) {
            let members: Vec<_> = (0..self.dice.rng.usize(1..=4))
                .map(|member| self.primitive(format!("{id}m{member}"), &home, 4))
                .collect();
            let mut group = self.common(id.clone(), 20);
            group["members"] = members.into();
            group["ordered"] = self.dice.sometimes(10, false);
            group["colocated"] = self.dice.sometimes(if is_clone { 0 } else { 10 }, false);
            group
        } else {
            self.primitive(id.clone(), &home, 20)
        };
        if is_clone {
            resource["clone"] = self.clone_options(&id, is_promotable);
        }
        if is_promotable && self.dice.chance(10) {
            resource["targetRole"] = self.dice.pick(&["Promoted", "Unpromoted"]).into();
        }
        without_nulls(resource)
    }

    fn clone_options(&mut self, id: &str, is_promotable: bool) -> Value {
        let dice = &mut *self.dice;
        let is_unique = dice.chance(20);
        let max = dice.rng.usize(1..=dice.nodes.len() + if is_unique { 3 } else { 1 });
        json!({
            "id": format!("{id}-clone"),
            "max": dice.sometimes(50, max),
            "interleave": dice.sometimes(40, true),
            "ordered": dice.sometimes(20, true),
            "min": dice.sometimes_one_of(15, &[0, 1, 2, 2, 3]),
            "globallyUnique": is_unique.then_some(true),
            "nodeMax": dice.sometimes_one_of(if is_unique { 75 } else { 3 }, &[1, 2, 2, 3]),
            "promotable": is_promotable.then_some(true),
            "promotedMax": dice.sometimes_one_of(if is_promotable { 30 } else { 0 }, &[0, 1, 2, 2, 2, 3]),
            "promotedNodeMax": dice.sometimes(if is_promotable && is_unique { 40 } else { 0 }, 2),
        })
    }

    /// Gives some promotable primitives scores of their own, on most of the nodes.
    pub fn add_promotion_scores(&mut self, resource: &Value, nodes: &mut [Value]) {
        let clone = &resource["clone"];
        if clone["promotable"] != true || self.dice.chance(60) {
            return;
        }
        let instances = clone["max"].as_u64().map_or(nodes.len(), |max| max as usize);
        for primitive in primitives(resource) {
            for name in score_names(&text(&primitive["id"]), clone["globallyUnique"] == true, instances) {
                for node in &mut *nodes {
                    let scores = ["-INFINITY", "-1", "0", "5", "10", "10", "100", "10000", "INFINITY"];
                    node["attributes"][&name] = self.dice.sometimes_one_of(80, &scores);
                }
            }
        }
    }

    fn primitive(&mut self, id: String, home: &Option<String>, priority_percent: u8) -> Value {
        let mut primitive = self.common(id, priority_percent);
        primitive["agent"] = "ocf:pacemaker:Stateful".into();
        primitive["utilization"] = self.amounts(0..=4, 50);
        let node = if self.dice.chance(10) { self.dice.any_node().into() } else { json!(home) };
        primitive["runningOn"] = self.dice.sometimes(if home.is_some() { 90 } else { 0 }, node);
        primitive
    }

    fn common(&mut self, id: String, priority_percent: u8) -> Value {
        let stickiness = [json!(1), json!(100), json!(500), json!("INFINITY")];
        json!({
            "id": id,
            "priority": self.dice.sometimes_one_of(priority_percent, &[-1, 1, 5, 100]),
            "targetRole": self.dice.sometimes(3, "Stopped"),
            "stickiness": self.dice.sometimes_one_of(if self.is_running { 30 } else { 0 }, &stickiness),
        })
    }

    fn amounts(&mut self, range: RangeInclusive<u32>, percent: u8) -> Value {
        let percent = if self.has_utilization { percent } else { 0 };
        let [cpu, memory] = [self.dice.rng.u32(range.clone()), self.dice.rng.u32(range)];
        json!({"cpu": self.dice.sometimes(percent, cpu), "memory": self.dice.sometimes(percent, memory)})
    }
}
