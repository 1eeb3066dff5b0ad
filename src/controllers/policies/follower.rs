//! Following the policies and the exceptions that the cluster stores.

use std::sync::Arc;

use tokio::sync::oneshot;

use super::in_force::{Enforced, InForce};
use super::stored::{ByName, Stored};
use crate::cluster::{Cluster, Event, Selection};
use crate::json::Value;
use crate::webhook::Readiness;

/// Follows the objects of one kind. The server is not ready, and the receiver silent, until they are in force.
pub fn follow<T: Enforced>(
    cluster: &Cluster,
    in_force: &Arc<InForce>,
    readiness: &Readiness,
) -> oneshot::Receiver<()> {
    let (sender, loaded) = oneshot::channel();
    let mut waiting = Some((readiness.gate(T::NOT_LOADED), sender));
    let mut follower = Follower::<T> { in_force: in_force.clone(), listed: None };
    let on_event = move |event: Event<'_>| {
        if let (Event::Failed(error), Some((gate, _))) = (&event, &waiting) {
            gate.close(&format!("{}: {error}", T::NOT_LOADED));
        }
        if follower.apply(event)
            && let Some((gate, sender)) = waiting.take()
        {
            gate.open();
            let _ = sender.send(());
        }
    };
    let cluster = cluster.clone();
    tokio::spawn(async move { cluster.watch(Selection::all(&T::KIND), on_event).await });
    loaded
}

struct Follower<T> {
    in_force: Arc<InForce>,
    /// A list that is under way. What is in force stays until it is complete.
    listed: Option<ByName<T>>,
}

impl<T: Enforced> Follower<T> {
    /// Returns whether the server need wait no longer for what the cluster stores.
    fn apply(&mut self, event: Event<'_>) -> bool {
        match event {
            Event::Reset => self.listed = Some(ByName::new()),
            Event::Applied(object) => self.put(object.root()),
            Event::Deleted(object) => {
                let name = object.root().text_at(&["metadata", "name"]);
                self.in_force.edit_stored::<T>(|stored| stored.remove(name).is_some());
            }
            Event::Current(_) => {
                if let Some(listed) = self.listed.take() {
                    self.replace(listed);
                }
                return true;
            }
            Event::Failed(error) if error.is_not_installed() => {
                self.listed = None;
                self.replace(ByName::new());
                return true;
            }
            Event::Failed(error) => return T::MAY_BE_FORBIDDEN && error.is_forbidden(),
        }
        false
    }

    fn put(&mut self, object: Value<'_>) {
        let previous = self.in_force.stored::<T>(object.text_at(&["metadata", "name"]));
        let new = Arc::new(Stored::read(object, previous.as_deref()));
        match &mut self.listed {
            Some(listed) => {
                listed.insert(new.name.clone(), new);
            }
            None => self.in_force.edit_stored::<T>(|stored| {
                stored.insert(new.name.clone(), new.clone()).is_none_or(|old| !old.has_spec_of(&new))
            }),
        }
    }

    fn replace(&self, all: ByName<T>) {
        self.in_force.edit_stored::<T>(|stored| {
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
    use crate::policy::Policy;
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
        let mut follower = Follower::<Policy> { in_force, listed: None };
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
