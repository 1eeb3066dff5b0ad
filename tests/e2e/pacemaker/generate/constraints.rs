//! Locations, colocations and orders, between two resources or between sets.

use serde_json::{Value, json};

use super::dice::Dice;
use crate::pacemaker::cib::{list, primitives, text};

pub struct Constraints<'d> {
    pub dice: &'d mut Dice,
    pub resources: &'d [Value],
    pub has_sets: bool,
    pub is_opt_in: bool,
}

impl Constraints<'_> {
    pub fn all(&mut self) -> Value {
        let opt_ins = if self.is_opt_in { 3 * self.resources.len() } else { 0 };
        let [locations, colocations, orders] = [4, 4, 3].map(|most| self.dice.rng.usize(0..=most));
        json!({
            "locations": (0..locations + opt_ins).map(|index| self.location(index)).collect::<Value>(),
            "colocations": (0..colocations).map(|index| self.colocation(index)).collect::<Value>(),
            "orders": (0..orders).map(|index| self.order(index)).collect::<Value>(),
        })
    }

    fn location(&mut self, index: usize) -> Value {
        let opts_in = self.is_opt_in && self.dice.chance(80);
        let score = if opts_in { self.dice.pick(&[0, 10, 100]).into() } else { self.dice.score() };
        let mut location = json!({"id": format!("l{index}"), "score": score});
        let has_rule = self.dice.chance(25);
        if has_rule {
            let expressions: Vec<_> = (0..self.dice.rng.usize(1..=2)).map(|_| self.expression()).collect();
            location["rule"] = json!({"match": self.dice.sometimes(40, "Any"), "expressions": expressions});
        } else {
            location["node"] = self.dice.any_node().into();
        }
        if self.has_sets && self.dice.chance(20) {
            let mut sets = self.sets();
            // Beside a rule, Pacemaker reads neither from a set.
            if !has_rule {
                for set in &mut sets {
                    set["role"] = self.role(&text(&set["resources"][0]));
                    set["score"] = self.sometimes_score(20);
                }
            }
            location["resourceSets"] = sets.into();
        } else {
            let [resource, _] = self.ends();
            location["role"] = if opts_in { Value::Null } else { self.role(&resource) };
            location["resource"] = resource.into();
        }
        location
    }

    fn expression(&mut self) -> Value {
        let operator = self.dice.pick(&["Eq", "Eq", "Ne", "Defined", "NotDefined"]);
        let (attribute, value) = if self.dice.chance(25) {
            ("#uname", self.dice.any_node())
        } else {
            ("rack", self.dice.pick(&["r1", "R2"]).to_owned())
        };
        json!({"attribute": attribute, "operator": operator, "value": (operator.len() == 2).then_some(value)})
    }

    fn colocation(&mut self, index: usize) -> Value {
        let (id, score) = (format!("c{index}"), self.dice.score());
        if self.has_sets && self.dice.chance(35) {
            let mut sets = self.sets();
            for set in &mut sets {
                set["sequential"] = self.dice.sometimes_one_of(55, &[true, false, false]);
                set["ordering"] = self.dice.sometimes_one_of(20, &["Group", "Listed"]);
                set["score"] = self.sometimes_score(10);
                if self.is_all_promotable(set) {
                    set["role"] = self.role(&text(&set["resources"][0]));
                }
            }
            return json!({"id": id, "score": score, "resourceSets": sets});
        }
        let [with, resource] = self.ends();
        json!({
            "id": id,
            "score": score,
            "role": self.role(&resource),
            "withRole": self.role(&with),
            "resource": resource,
            "with": with,
            "nodeAttribute": self.dice.sometimes(15, "rack"),
        })
    }

    fn order(&mut self, index: usize) -> Value {
        let kinds = ["Optional", "Optional", "Optional", "Serialize", "Mandatory"];
        let mut order = json!({
            "id": format!("o{index}"),
            "kind": self.dice.sometimes_one_of(30, &kinds),
            "symmetrical": self.dice.sometimes(20, false),
        });
        if self.has_sets && self.dice.chance(50) {
            let mut sets = self.sets();
            for set in &mut sets {
                set["sequential"] = self.dice.sometimes_one_of(60, &[true, false, false]);
                set["requireAll"] =
                    self.dice.sometimes(if set["sequential"] == false { 50 } else { 5 }, false);
                set["kind"] = self.dice.sometimes_one_of(8, &kinds);
                if self.is_all_promotable(set) || self.dice.chance(10) {
                    set["action"] = self.action(&text(&set["resources"][0]));
                }
            }
            order["resourceSets"] = sets.into();
            return order;
        }
        let [first, then] = self.ends();
        order["firstAction"] = self.action(&first);
        order["thenAction"] = self.action(&then);
        if order["thenAction"].is_null() && !order["firstAction"].is_null() {
            order["thenAction"] =
                self.dice.sometimes(if order["firstAction"] == "Promote" { 95 } else { 30 }, "Start");
        }
        order["requireAll"] = self.dice.sometimes(5, false);
        (order["first"], order["then"]) = (first.into(), then.into());
        order
    }

    /// One to three sets of different resources, mostly in one direction.
    fn sets(&mut self) -> Vec<Value> {
        let mut names: Vec<_> = self.resources.iter().map(|resource| self.name_in(resource)).collect();
        self.dice.rng.shuffle(&mut names);
        names.truncate(self.dice.rng.usize(2..=5));
        if self.dice.chance(70) {
            names.sort();
        }
        let mut sets = Vec::new();
        while !names.is_empty() && sets.len() < 3 {
            let size = self.dice.rng.usize(1..=3).min(names.len());
            sets.push(json!({"resources": names.drain(..size).collect::<Value>()}));
        }
        sets
    }

    /// Mostly two different resources, and mostly in one direction, so that not every spec has a loop.
    fn ends(&mut self) -> [String; 2] {
        let resources = self.resources;
        let first = self.dice.rng.usize(..resources.len());
        let distance = if self.dice.chance(4) { 0 } else { self.dice.rng.usize(1..resources.len()) };
        let mut ends =
            [first, (first + distance) % resources.len()].map(|index| self.name_in(&resources[index]));
        if self.dice.chance(70) {
            ends.sort();
        }
        ends
    }

    /// An id that a constraint may name.
    fn name_in(&mut self, resource: &Value) -> String {
        let part = if self.dice.chance(25) { self.dice.pick(primitives(resource)) } else { resource.clone() };
        text(&resource.get("clone").unwrap_or(&part)["id"])
    }

    fn role(&mut self, name: &str) -> Value {
        let percent = if self.is_promotable(name) { 70 } else { 1 };
        self.dice.sometimes_one_of(percent, &["Promoted", "Promoted", "Promoted", "Promoted", "Unpromoted"])
    }

    fn action(&mut self, name: &str) -> Value {
        if self.is_promotable(name) && self.dice.chance(60) {
            return "Promote".into();
        }
        let demotes = self.is_promotable(name) || self.dice.chance(10);
        self.dice
            .sometimes_one_of(12, if demotes { &["Stop", "Demote", "Promote"] } else { &["Stop", "Start"] })
    }

    fn sometimes_score(&mut self, percent: u8) -> Value {
        let score = self.dice.score();
        self.dice.sometimes(percent, score)
    }

    fn is_promotable(&self, name: &str) -> bool {
        self.resources
            .iter()
            .any(|resource| resource["clone"]["id"] == name && resource["clone"]["promotable"] == true)
    }

    fn is_all_promotable(&self, set: &Value) -> bool {
        list(&set["resources"]).iter().all(|name| self.is_promotable(&text(name)))
    }
}
