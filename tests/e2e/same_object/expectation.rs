//! A policy that allows only the object that the webhook was sent.

use serde_json::{Value, json};

/// Beneath this depth a value is compared whole.
const MAX_DEPTH: usize = 4;

/// What differs with each write, or with the tool that makes it.
const BOOKKEEPING: &[&str] = &["metadata.managedFields", "metadata.annotations", "metadata.generation"];

/// What a cluster allocates or its plugins add, by kind. The manual lists the same.
const LEFT_TO_THE_CLUSTER: &[(&str, &[&str])] = &[
    ("", &["metadata.uid", "metadata.creationTimestamp", "metadata.resourceVersion"]),
    ("Pod", &["spec.tolerations", "spec.priority", "spec.preemptionPolicy"]),
    ("Job", &["metadata.labels", "spec.selector", "spec.template.metadata.labels"]),
    (
        "Service",
        &[
            "spec.clusterIP",
            "spec.clusterIPs",
            "spec.ipFamilies",
            "spec.ports[0].nodePort",
            "spec.ports[1].nodePort",
        ],
    ),
    ("PersistentVolumeClaim", &["metadata.finalizers"]),
    ("PersistentVolume", &["metadata.finalizers", "status.lastPhaseTransitionTime"]),
];

/// Whether `check` has the object that the cluster stores.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Files,
    Cluster,
}

pub fn policy(sent: &Value, source: Source) -> Value {
    let mut ignored = BOOKKEEPING.to_vec();
    for (kind, fields) in LEFT_TO_THE_CLUSTER {
        // A Service that changes its type is given new addresses and ports.
        let applies = if source == Source::Files {
            kind.is_empty() || sent["kind"] == *kind
        } else {
            *kind == "Service"
        };
        if applies {
            ignored.extend(*fields);
        }
    }
    let mut rules = Vec::new();
    add_rules(sent, "", 0, &ignored, &mut rules);
    let name = sent["metadata"]["name"].as_str().unwrap();
    json!({
        "apiVersion": "fieldgate.dev/v1alpha1",
        "kind": "FieldPolicy",
        "metadata": {"name": name},
        "spec": {
            "match": {
                "kinds": [{"apiVersion": sent["apiVersion"], "kind": sent["kind"]}],
                "condition": format!("object.metadata.name == '{name}'"),
            },
            "rules": rules,
        },
    })
}

fn add_rules(value: &Value, field: &str, depth: usize, ignored: &[&str], rules: &mut Vec<Value>) {
    if value.is_null() || ignored.contains(&field) {
        return;
    }
    let holds_ignored = ignored.iter().any(|ignored| ignored.starts_with(field));
    let mut rule = match value {
        Value::Object(members) if holds_ignored || depth < MAX_DEPTH => {
            for (name, member) in members {
                add_rules(member, &child(field, name), depth + 1, ignored, rules);
            }
            let ignored_here: Vec<&str> =
                ignored.iter().filter_map(|ignored| ignored.strip_prefix(field)?.strip_prefix('.')).collect();
            let is_compared =
                |name: &&String| !members[*name].is_null() && !ignored_here.contains(&name.as_str());
            let (names, ignored_here) =
                (json!(Vec::from_iter(members.keys().filter(is_compared))), json!(ignored_here));
            let expression =
                format!("{names}.all(n, n in self) && self.all(n, n in {names} || n in {ignored_here})");
            json!({"expression": expression})
        }
        Value::Array(items) if holds_ignored => {
            for (index, item) in items.iter().enumerate() {
                add_rules(item, &format!("{field}[{index}]"), depth + 1, ignored, rules);
            }
            json!({"expression": format!("size(self) == {}", items.len())})
        }
        _ => json!({"oneOf": [value]}),
    };
    if field.is_empty() {
        // A rule needs a field, so the one about the whole object stands at its kind.
        rule["expression"] = rule["expression"].as_str().unwrap().replace("self", "object").into();
    }
    rule["field"] = if field.is_empty() { "kind" } else { field }.into();
    rules.push(rule);
}

fn child(parent: &str, name: &str) -> String {
    match parent {
        "" => name.to_owned(),
        _ if name.contains(['.', '/']) => format!("{parent}[{name}]"),
        _ => format!("{parent}.{name}"),
    }
}
