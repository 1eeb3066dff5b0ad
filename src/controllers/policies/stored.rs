//! The FieldPolicy objects that the cluster stores.

use std::collections::BTreeMap;
use std::sync::Arc;

use tokio::sync::oneshot;

use super::in_force::InForce;
use super::status::Status;
use crate::cluster::{Cluster, Event, Selection};
use crate::json::Value;
use crate::policy::{self, Policy};
use crate::webhook::Readiness;

const NOT_LOADED: &str = "the stored policies are not loaded";

/// One FieldPolicy object.
pub struct Stored {
    pub name: String,
    pub uid: String,
    pub generation: i64,
    pub resource_version: String,
    /// What it says now, or else the last valid thing that it said while this server ran.
    pub policy: Option<Policy>,
    /// Why what it says now is invalid.
    pub faults: Vec<String>,
    pub status: Status,
}

impl Stored {
    /// Compiles `object`, unless its `spec` is that of `previous`.
    fn read(object: Value<'_>, previous: Option<&Self>) -> Self {
        let metadata = |field| object.text_at(&["metadata", field]).to_owned();
        let mut stored = Self {
            name: metadata("name"),
            uid: metadata("uid"),
            generation: object.descend(&["metadata", "generation"]).and_then(Value::as_integer).unwrap_or(0),
            resource_version: metadata("resourceVersion"),
            policy: None,
            faults: Vec::new(),
            status: Status::of(object),
        };
        if let Some(previous) = previous.filter(|previous| previous.uid == stored.uid) {
            stored.policy = previous.policy.clone();
            if previous.has_spec_of(&stored) {
                return Self { faults: previous.faults.clone(), ..stored };
            }
        }
        match Policy::compile(object) {
            Ok(policy) => stored.policy = Some(policy),
            Err(violations) => stored.faults = violations.iter().map(ToString::to_string).collect(),
        }
        stored
    }

    fn has_spec_of(&self, other: &Self) -> bool {
        self.uid == other.uid && self.generation == other.generation
    }
}

/// Follows the stored policies. The server is not ready, and the receiver silent, until they are in force.
pub fn follow(cluster: &Cluster, in_force: &Arc<InForce>, readiness: &Readiness) -> oneshot::Receiver<()> {
    let (sender, loaded) = oneshot::channel();
    let mut waiting = Some((readiness.gate(NOT_LOADED), sender));
    let mut follower = Follower { in_force: in_force.clone(), listed: None };
    let on_event = move |event: Event<'_>| {
        if let (Event::Failed(error), Some((gate, _))) = (&event, &waiting) {
            gate.close(&format!("{NOT_LOADED}: {error}"));
        }
        if follower.apply(event)
            && let Some((gate, sender)) = waiting.take()
        {
            gate.open();
            let _ = sender.send(());
        }
    };
    let cluster = cluster.clone();
    tokio::spawn(async move { cluster.watch(Selection::all(&policy::KIND), on_event).await });
    loaded
}

struct Follower {
    in_force: Arc<InForce>,
    /// A list that is under way. The policies in force stay until it is complete.
    listed: Option<BTreeMap<String, Arc<Stored>>>,
}

impl Follower {
    /// Returns whether the policies in force are now all that the cluster stores.
    fn apply(&mut self, event: Event<'_>) -> bool {
        match event {
            Event::Reset => self.listed = Some(BTreeMap::new()),
            Event::Applied(object) => self.put(object.root()),
            Event::Deleted(object) => {
                let name = object.root().text_at(&["metadata", "name"]);
                self.in_force.edit_stored(|stored| stored.remove(name).is_some());
            }
            Event::Current(_) => {
                if let Some(listed) = self.listed.take() {
                    self.replace(listed);
                }
                return true;
            }
            Event::Failed(error) if error.is_not_installed() => {
                self.listed = None;
                self.replace(BTreeMap::new());
                return true;
            }
            Event::Failed(_) => {}
        }
        false
    }

    fn put(&mut self, object: Value<'_>) {
        let previous = self.in_force.stored(object.text_at(&["metadata", "name"]));
        let new = Arc::new(Stored::read(object, previous.as_deref()));
        match &mut self.listed {
            Some(listed) => drop(listed.insert(new.name.clone(), new)),
            None => self.in_force.edit_stored(|stored| {
                stored.insert(new.name.clone(), new.clone()).is_none_or(|old| !old.has_spec_of(&new))
            }),
        }
    }

    fn replace(&self, all: BTreeMap<String, Arc<Stored>>) {
        self.in_force.edit_stored(|stored| {
            let were_none = stored.is_empty();
            *stored = all;
            !(were_none && stored.is_empty())
        });
    }
}

#[cfg(test)]
mod tests {
    use prometheus_client::registry::Registry;
    use serde_json::json;

    use super::*;
    use crate::engine::Settings;
    use crate::json::Document;
    use crate::webhook::Engines;

    fn object(name: &str, uid: &str, generation: u32, rule: &str, pattern: &str) -> Arc<Document> {
        let object = json!({
            "apiVersion": "fieldgate.dev/v1alpha1",
            "kind": "FieldPolicy",
            "metadata": {"name": name, "uid": uid, "generation": generation},
            "spec": {
                "match": {"kinds": [{"apiVersion": "v1", "kind": "ConfigMap"}]},
                "rules": [{"name": rule, "field": "data[a]", "pattern": pattern}],
            },
        });
        Arc::new(Document::parse(object.to_string()).unwrap())
    }

    #[test]
    fn neither_a_new_list_nor_an_invalid_edit_takes_a_policy_out_of_force() {
        let engine = Arc::new(Engines::new(Vec::new(), Settings::default()));
        let in_force = Arc::new(InForce::new(engine.clone(), &mut Registry::default()));
        let mut follower = Follower { in_force, listed: None };
        let steps: [(_, &[&str]); 10] = [
            (Event::Reset, &[]),
            (Event::Applied(object("a", "1", 1, "old", "x")), &[]),
            (Event::Current("1"), &["a/old"]),
            (Event::Applied(object("b", "2", 1, "r", "x")), &["a/old", "b/r"]),
            (Event::Applied(object("a", "1", 2, "invalid", "(")), &["a/old", "b/r"]),
            (Event::Reset, &["a/old", "b/r"]),
            (Event::Applied(object("a", "1", 3, "new", "x")), &["a/old", "b/r"]),
            (Event::Current("2"), &["a/new"]),
            (Event::Applied(object("a", "another", 3, "invalid", "(")), &[]),
            (Event::Deleted(object("a", "another", 3, "invalid", "(")), &[]),
        ];
        for (step, (event, expected)) in steps.into_iter().enumerate() {
            follower.apply(event);
            let rules = engine.current().rules();
            assert_eq!(rules.iter().map(|rule| &*rule.id).collect::<Vec<_>>(), expected, "step {step}");
        }
    }
}
