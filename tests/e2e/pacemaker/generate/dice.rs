//! Seeded choices.

use fastrand::Rng;
use serde_json::{Value, json};

pub struct Dice {
    pub rng: Rng,
    /// The names of the cluster's nodes.
    pub nodes: Vec<String>,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        // `n10` sorts before `n2`, and the nodes are not listed in name order.
        let mut nodes = ["n1", "n2", "n3", "n4", "n10"].map(String::from).to_vec();
        rng.shuffle(&mut nodes);
        nodes.truncate(rng.usize(1..=5).max(rng.usize(1..=3)));
        Self { rng, nodes }
    }

    pub fn score(&mut self) -> Value {
        let scores = json!([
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
        ]);
        self.pick(scores.as_array().unwrap())
    }

    /// One of the choices so often, and otherwise null.
    pub fn sometimes_one_of<T: Clone + Into<Value>>(&mut self, percent: u8, choices: &[T]) -> Value {
        let choice = self.pick(choices);
        self.sometimes(percent, choice)
    }

    pub fn any_node(&mut self) -> String {
        self.nodes[self.rng.usize(..self.nodes.len())].clone()
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    pub fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    pub fn sometimes(&mut self, percent: u8, value: impl Into<Value>) -> Value {
        if self.chance(percent) { value.into() } else { Value::Null }
    }
}

pub fn without_nulls(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_nulls).collect(),
        Value::Object(members) => {
            let given = members.into_iter().filter(|(_, value)| !value.is_null());
            given.map(|(name, value)| (name, without_nulls(value))).collect()
        }
        scalar => scalar,
    }
}
