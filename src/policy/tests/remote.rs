//! A cluster as the server meets it: a watch that may lag, and lookups that each take a call.

use super::*;
use crate::engine::{Answer, Confirm, Fact, Query, Step, Unknown};

#[derive(Default)]
pub struct Remote {
    pub stored: Inventory,
    /// What the watches have seen, if they are current.
    pub watched: Option<Inventory>,
    pub is_down: bool,
}

impl Store for Remote {
    fn answer(&self, query: &Query) -> Option<Answer> {
        match query {
            Query::Indexed(indexed) if indexed.confirm == Confirm::OnDenial => {
                Some(self.watched.as_ref()?.hits(query).into())
            }
            _ => None,
        }
    }
}

impl Remote {
    /// The verdict, and the kinds of the objects that were fetched for it.
    pub fn judge(&self, engine: &Engine, request: &Request<'_>) -> (Verdict, Vec<String>) {
        let (mut facts, mut calls) = (Facts::new(self), Vec::new());
        loop {
            let queries = match engine.judge(request, &facts) {
                Step::Done(verdict) => return (verdict, calls),
                Step::Needs(queries) => queries,
            };
            for query in queries {
                let Query::Named(named) = &query else { panic!("{query:?}") };
                calls.push(named.kind.name.to_string());
                let failure = Fact::Unknown(Unknown::Failed("the API server is down".into()));
                let answer = if self.is_down { failure } else { self.stored.hits(&query).into() };
                facts.learn(query, answer);
            }
        }
    }
}

pub fn inventory(objects: &[&str]) -> Inventory {
    let mut inventory = Inventory::new(true);
    for object in objects.iter().map(|text| document(&yaml(text))) {
        inventory.insert(object.root().text_at(&["metadata", "namespace"]), object.clone());
    }
    inventory
}

pub fn engine(spec: &str, on_lookup_error: OnLookupError) -> Engine {
    Engine::new(vec![policy(spec).into_validator()], Settings { on_lookup_error, ..Settings::default() })
}
