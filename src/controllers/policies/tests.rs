//! The start of a replica: what it has done in the cluster by the time that it is ready.

use std::sync::Arc;
use std::time::Duration;

use clap::{Args as _, FromArgMatches};
use prometheus_client::registry::Registry;
use serde_json::{Value, json};

use super::in_force::InForce;
use super::reconcile;
use crate::cluster::fake::Fake;
use crate::controllers::Context;
use crate::engine::Settings;
use crate::json::Document;
use crate::lookups::{self, Sources};
use crate::policy::Policy;
use crate::webhook::{Engines, Readiness};

const REGISTRATION: &str = "fieldgate";

/// An API server with the chart's entry for policies, which has no rules yet.
fn new_install() -> Fake {
    let api = Fake::default();
    let entry = json!({"name": "policies.fieldgate.dev", "failurePolicy": "Fail"});
    api.state().store(json!({"metadata": {"name": REGISTRATION}, "webhooks": [entry]}));
    api
}

fn policy_on_secrets() -> Policy {
    let policy = json!({
        "apiVersion": "fieldgate.dev/v1alpha1",
        "kind": "FieldPolicy",
        "metadata": {"name": "typed"},
        "spec": {
            "match": {"kinds": [{"apiVersion": "v1", "kind": "Secret"}]},
            "rules": [{"field": "type", "required": true}],
        },
    });
    Policy::compile(Document::parse(policy.to_string()).unwrap().root()).unwrap()
}

fn start_replica(api: &Fake) -> Arc<Readiness> {
    let no_flags = lookups::Args::augment_args(clap::Command::new("test")).get_matches_from(["test"]);
    let lookups = lookups::Args::from_arg_matches(&no_flags).unwrap();
    let context = Context {
        client: None,
        registration: Some(REGISTRATION.to_owned()),
        engine: Arc::new(Engines::new(Vec::new(), Settings::default())),
        sources: Arc::new(Sources::new(None, Some(api.client()), &lookups)),
        certificate: Arc::default(),
        readiness: Arc::default(),
    };
    let in_force = Arc::new(InForce::new(context.engine.clone(), &mut Registry::default()));
    in_force.set_files(vec![policy_on_secrets()], Vec::new());
    reconcile::start(context.sources.cluster().unwrap(), &context, in_force, None, false);
    context.readiness
}

fn registered_resources(api: &Fake) -> Value {
    api.state().stored("", REGISTRATION)["webhooks"][0]["rules"][0]["resources"].clone()
}

/// Lets the replica run. Its API server is in memory, so each pause is enough for all that it can do at once.
async fn until(what: &str, holds: impl Fn() -> bool) {
    for _ in 0..6000 {
        tokio::time::sleep(Duration::from_millis(10)).await;
        if holds() {
            return;
        }
    }
    panic!("never happened: {what}");
}

/// A replica whose first write has been overtaken, and whose watch has not told it by what.
async fn overtaken_replica(api: &Fake) -> Arc<Readiness> {
    api.state().is_lagging = true;
    api.state().rival_writes = 1;
    let readiness = start_replica(api);
    until("it has tried to write", || api.state().rival_writes == 0).await;
    readiness
}

#[tokio::test]
async fn a_replica_whose_write_is_overtaken_is_ready_only_once_it_has_written_again() {
    let api = new_install();
    let readiness = overtaken_replica(&api).await;
    assert_eq!(readiness.reasons(), ["the first look at the cluster has not ended"]);

    let unheard = api.state().stored("", REGISTRATION);
    api.state().is_lagging = false;
    api.state().rival_writes = 2;
    api.state().store(unheard);
    until("it is ready", || readiness.reasons().is_empty()).await;
    assert_eq!(registered_resources(&api), json!(["secrets"]));
}

#[tokio::test]
async fn a_registration_that_cannot_be_written_keeps_no_replica_unready() {
    let (forbidding, lagging) = (new_install(), new_install());
    forbidding.state().failure = Some(403);
    for (readiness, api) in
        [(start_replica(&forbidding), &forbidding), (overtaken_replica(&lagging).await, &lagging)]
    {
        until("it is ready", || readiness.reasons().is_empty()).await;
        assert_eq!(registered_resources(api), Value::Null);
    }
}
