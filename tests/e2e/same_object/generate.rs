//! Manifests from the choices of `manifests.yaml`.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Map, Value};

use crate::harness::yaml;

/// One choice in so many is made again for the second version of a manifest.
const EDIT_ODDS: u64 = 5;

/// Two versions of one manifest.
pub struct Pair {
    pub first: Value,
    pub second: Value,
}

/// A pair of each template for each seed. The names start with `same-`.
pub fn pairs(seeds: std::ops::Range<u64>) -> Vec<Pair> {
    let templates = yaml(include_str!("manifests.yaml"))["kinds"].take();
    let mut pairs = Vec::new();
    for (number, template) in templates.as_array().unwrap().iter().enumerate() {
        for seed in seeds.clone() {
            let [first, second] = [false, true].map(|is_edited| {
                let chooser = Chooser { seed: hash((seed, number)), is_edited };
                let mut manifest = chooser.fill(template, "").unwrap();
                manifest["metadata"]["name"] = format!("same-{number}-{seed}").into();
                manifest
            });
            pairs.push(Pair { first, second });
        }
    }
    pairs
}

/// A choice depends on its place alone, so that two versions differ only where one is made again.
struct Chooser {
    seed: u64,
    is_edited: bool,
}

impl Chooser {
    fn fill(&self, template: &Value, place: &str) -> Option<Value> {
        if let Some(choices) = template["$pick"].as_array() {
            let is_made_again = self.is_edited
                && self.may_edit(place)
                && hash((self.seed, place, "edit")).is_multiple_of(EDIT_ODDS);
            let choice = hash((self.seed, place, is_made_again)) as usize % choices.len();
            return self.fill(&choices[choice], &format!("{place}|{choice}"));
        }
        Some(match template {
            Value::String(text) if text == "$absent" => return None,
            Value::Array(items) => {
                let filled = |(index, item)| self.fill(item, &format!("{place}[{index}]"));
                items.iter().enumerate().filter_map(filled).collect()
            }
            Value::Object(members) => {
                let mut filled = Map::new();
                for (name, member) in members {
                    filled.extend(
                        self.fill(member, &format!("{place}.{name}")).map(|value| (name.clone(), value)),
                    );
                }
                filled.into()
            }
            scalar => scalar.clone(),
        })
    }

    /// Much of a Pod's or a Job's spec cannot change, so a third of the pairs leave `spec` alone.
    fn may_edit(&self, place: &str) -> bool {
        !self.seed.is_multiple_of(3) || !place.starts_with(".spec")
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
