//! Values of the right type for any field of a built-in kind.

use std::collections::HashMap;

use fastrand::Rng;
use serde_json::{Value, json};

const MAX_DEPTH: usize = 4;

pub struct Inventor {
    kinds: Vec<Value>,
    types: HashMap<String, Value>,
}

impl Inventor {
    pub fn read() -> Self {
        let kinds = include_str!("../../../src/kinds/table/kinds.jsonl").lines();
        let types = include_str!("../../../src/kinds/table/types.jsonl").lines();
        Self {
            kinds: kinds.map(|line| serde_json::from_str(line).unwrap()).collect(),
            types: types.map(|line| serde_json::from_str(line).unwrap()).collect(),
        }
    }

    /// The fields that the structure at a JSON pointer can have, each with its schema.
    pub fn fields(&self, object: &Value, pointer: &str) -> Vec<(&str, &Value)> {
        if !object.pointer(pointer).is_some_and(Value::is_object) {
            return Vec::new();
        }
        let is_its =
            |kind: &&Value| kind["kind"] == object["kind"] && kind["apiVersion"] == object["apiVersion"];
        let root = &self.types[self.kinds.iter().find(is_its).unwrap()["type"].as_str().unwrap()];
        let schema = pointer.split('/').skip(1).fold(root, |parent, step| {
            self.resolve(parent.get("items").unwrap_or(&parent["properties"][step]))
        });
        properties(schema)
    }

    /// Zero values are frequent, since Go treats them in so many ways.
    pub fn value(&self, schema: &Value, depth: usize, rng: &mut Rng) -> Value {
        let schema = self.resolve(schema);
        let choices = match (schema["type"].as_str(), schema["format"].as_str()) {
            _ if schema["enum"].is_array() => schema["enum"].clone(),
            (Some("object" | "array"), _) => return self.container(schema, depth, rng),
            (_, Some("quantity")) => json!(["1", 1, "1000m", "0", "1Gi"]),
            (_, Some("date-time")) => json!(["2030-01-01T00:00:00Z"]),
            (_, Some("byte")) => json!(["", "d2Vi"]),
            (Some("string"), _) => json!(["", "web", "web", "config", "example.com/web", "/web"]),
            (Some("boolean"), _) => json!([true, false]),
            (Some("integer"), _) => json!([0, 1, 2, 600]),
            _ => json!([0, 1, "10%", "http"]),
        };
        rng.choice(choices.as_array().unwrap()).unwrap().clone()
    }

    fn container(&self, schema: &Value, depth: usize, rng: &mut Rng) -> Value {
        let is_empty = depth == MAX_DEPTH || rng.u8(..5) == 0;
        match (schema.get("items"), schema.get("additionalProperties")) {
            (Some(_), _) if is_empty => json!([]),
            _ if is_empty => json!({}),
            (Some(items), _) => json!([self.value(items, depth + 1, rng)]),
            (_, Some(values)) => json!({"memory": self.value(values, depth + 1, rng)}),
            _ => {
                let fields = properties(schema);
                let count = rng.usize(1..=3);
                let chosen = rng.choose_multiple(fields, count).into_iter();
                chosen.map(|(name, field)| (name, self.value(field, depth + 1, rng))).collect()
            }
        }
    }

    fn resolve<'a>(&'a self, schema: &'a Value) -> &'a Value {
        schema["$ref"].as_str().map_or(schema, |name| &self.types[name])
    }
}

/// Without the fields of later releases, and those that are the API server's to set.
fn properties(schema: &Value) -> Vec<(&str, &Value)> {
    let of_server =
        ["uid", "resourceVersion", "managedFields", "deletionTimestamp", "deletionGracePeriodSeconds"];
    let all =
        schema["properties"].as_object().into_iter().flatten().map(|(name, field)| (name.as_str(), field));
    all.filter(|(name, field)| field["since"].is_null() && !of_server.contains(name)).collect()
}
