//! Random specs that pass stage 1. They are small and crowded, so that their constraints interact.

use fastrand::Rng;
use serde_json::{Value, json};

use super::cib::{list, primitives, text};

pub struct Generator {
    rng: Rng,
    nodes: Vec<String>,
    has_clones: bool,
    is_running: bool,
    has_utilization: bool,
}

impl Generator {
    pub fn spec(seed: u64) -> Value {
        let mut rng = Rng::with_seed(seed);
        // `n10` sorts before `n2`, and the nodes are not listed in name order.
        let mut nodes = ["n1", "n2", "n3", "n4", "n10"].map(String::from).to_vec();
        rng.shuffle(&mut nodes);
        nodes.truncate(rng.usize(1..=5).max(rng.usize(1..=3)));
        let (has_clones, is_running, has_utilization) = (rng.bool(), rng.u8(..3) == 0, rng.u8(..5) < 2);
        Self { rng, nodes, has_clones, is_running, has_utilization }.cluster()
    }

    fn cluster(&mut self) -> Value {
        let is_opt_in = self.chance(10);
        let strategy = self.pick(&["Utilization", "Minimal", "Balanced"]);
        let nodes: Vec<_> = self.nodes.clone().into_iter().map(|name| self.node(name)).collect();
        let mut resources: Vec<_> = (0..self.rng.usize(2..=6)).map(|index| self.resource(index)).collect();
        self.rng.shuffle(&mut resources);

        let locations = self.rng.usize(0..=4) + if is_opt_in { 3 * resources.len() } else { 0 };
        let locations: Vec<_> =
            (0..locations).map(|index| self.location(index, &resources, is_opt_in)).collect();
        let colocations: Vec<_> =
            (0..self.rng.usize(0..=4)).map(|index| self.colocation(index, &resources)).collect();
        let orders: Vec<_> = (0..self.rng.usize(0..=3)).map(|index| self.order(index, &resources)).collect();
        without_nulls(json!({
            "options": {
                "symmetricCluster": is_opt_in.then_some(false),
                "placementStrategy": self.has_utilization.then_some(strategy),
            },
            "nodes": nodes,
            "resources": resources,
            "constraints": {"locations": locations, "colocations": colocations, "orders": orders},
        }))
    }

    fn node(&mut self, name: String) -> Value {
        let (rack, capacity) = (self.pick(&["r1", "R1", "r2", "r3"]), self.amounts(2..=12, 90));
        json!({
            "name": name,
            "standby": self.sometimes(8, true),
            "attributes": {"rack": self.sometimes(75, rack)},
            "utilization": capacity,
        })
    }

    fn resource(&mut self, index: usize) -> Value {
        let (id, is_clone) = (format!("r{index}"), self.has_clones && self.chance(35));
        let home = self.any_node();
        let home = (self.is_running && !is_clone && self.chance(75)).then_some(home);
        let mut resource = if self.chance(55) {
            let members: Vec<_> = (0..self.rng.usize(1..=4))
                .map(|member| self.primitive(format!("{id}m{member}"), &home, 4))
                .collect();
            let mut group = self.common(id.clone(), 20);
            group["members"] = members.into();
            group["ordered"] = self.sometimes(10, false);
            group["colocated"] = self.sometimes(if is_clone { 0 } else { 10 }, false);
            group
        } else {
            self.primitive(id.clone(), &home, 20)
        };
        if is_clone {
            let max = self.rng.usize(1..=self.nodes.len() + 1);
            resource["clone"] = json!({
                "id": format!("{id}-clone"),
                "max": self.sometimes(50, max),
                "interleave": self.sometimes(40, true),
                "promotable": self.sometimes(15, true),
            });
        }
        without_nulls(resource)
    }

    fn primitive(&mut self, id: String, home: &Option<String>, priority_percent: u8) -> Value {
        let mut primitive = self.common(id, priority_percent);
        primitive["agent"] = "ocf:pacemaker:Stateful".into();
        primitive["utilization"] = self.amounts(0..=4, 50);
        let node = if self.chance(10) { self.any_node().into() } else { json!(home) };
        primitive["runningOn"] = self.sometimes(if home.is_some() { 90 } else { 0 }, node);
        primitive
    }

    fn common(&mut self, id: String, priority_percent: u8) -> Value {
        let priority = self.pick(&[-1, 1, 5, 100]);
        let stickiness = self.pick(&[json!(1), json!(100), json!(500), json!("INFINITY")]);
        json!({
            "id": id,
            "priority": self.sometimes(priority_percent, priority),
            "targetRole": self.sometimes(3, "Stopped"),
            "stickiness": self.sometimes(if self.is_running { 30 } else { 0 }, stickiness),
        })
    }

    fn amounts(&mut self, range: std::ops::RangeInclusive<u32>, percent: u8) -> Value {
        let percent = if self.has_utilization { percent } else { 0 };
        let [cpu, memory] = [self.rng.u32(range.clone()), self.rng.u32(range)];
        json!({"cpu": self.sometimes(percent, cpu), "memory": self.sometimes(percent, memory)})
    }

    fn location(&mut self, index: usize, resources: &[Value], is_opt_in: bool) -> Value {
        let score = if is_opt_in && self.chance(80) { self.pick(&[0, 10, 100]).into() } else { self.score() };
        let resource = self.rng.usize(..resources.len());
        let mut location = json!({"id": format!("l{index}"), "resource": self.name_in(&resources[resource]), "score": score});
        if self.chance(25) {
            let expressions: Vec<_> = (0..self.rng.usize(1..=2)).map(|_| self.expression()).collect();
            location["rule"] = json!({"match": self.sometimes(40, "Any"), "expressions": expressions});
        } else {
            location["node"] = self.any_node().into();
        }
        location
    }

    fn expression(&mut self) -> Value {
        let operator = self.pick(&["Eq", "Eq", "Ne", "Defined", "NotDefined"]);
        let (attribute, value) = if self.chance(25) {
            ("#uname", self.any_node())
        } else {
            ("rack", self.pick(&["r1", "R2"]).to_owned())
        };
        json!({"attribute": attribute, "operator": operator, "value": (operator.len() == 2).then_some(value)})
    }

    fn colocation(&mut self, index: usize, resources: &[Value]) -> Value {
        let [with, resource] = self.ends(resources);
        let (score, attribute) = (self.score(), self.sometimes(15, "rack"));
        json!({"id": format!("c{index}"), "resource": resource, "with": with, "score": score, "nodeAttribute": attribute})
    }

    fn order(&mut self, index: usize, resources: &[Value]) -> Value {
        let [first, then] = self.ends(resources);
        let (kind, symmetrical) = (self.sometimes(20, "Optional"), self.sometimes(20, false));
        json!({"id": format!("o{index}"), "first": first, "then": then, "kind": kind, "symmetrical": symmetrical})
    }

    /// Mostly two different resources, and mostly in one direction, so that not every spec has a loop.
    fn ends(&mut self, resources: &[Value]) -> [String; 2] {
        let first = self.rng.usize(..resources.len());
        let distance = if self.chance(4) { 0 } else { self.rng.usize(1..resources.len()) };
        let mut ends =
            [first, (first + distance) % resources.len()].map(|index| self.name_in(&resources[index]));
        if self.chance(70) {
            ends.sort();
        }
        ends
    }

    /// An id that a constraint may name.
    fn name_in(&mut self, resource: &Value) -> String {
        let part = if self.chance(25) { self.pick(primitives(resource)) } else { resource.clone() };
        text(&resource.get("clone").unwrap_or(&part)["id"])
    }

    fn score(&mut self) -> Value {
        self.pick(list(&json!([
            "INFINITY",
            "INFINITY",
            "INFINITY",
            "-INFINITY",
            "-INFINITY",
            1,
            50,
            100,
            5000,
            600_000,
            -1,
            -100,
            0
        ])))
    }

    fn any_node(&mut self) -> String {
        self.nodes[self.rng.usize(..self.nodes.len())].clone()
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn sometimes(&mut self, percent: u8, value: impl Into<Value>) -> Value {
        if self.chance(percent) { value.into() } else { Value::Null }
    }
}

fn without_nulls(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_nulls).collect(),
        Value::Object(members) => {
            let given = members.into_iter().filter(|(_, value)| !value.is_null());
            given.map(|(name, value)| (name, without_nulls(value))).collect()
        }
        scalar => scalar,
    }
}
