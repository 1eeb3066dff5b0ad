//! What a user feels: the latency of a Deployment write through a real API server, with no check, with
//! fieldgate, and with a ValidatingAdmissionPolicy of the same five rules.
//!
//! ```sh
//! KUBEBUILDER_ASSETS=$(tests/e2e/tools) cargo bench --features internals --bench write_latency [-- ROUNDS]
//! ```
//!
//! Each variant has a namespace in one control plane. One client writes to them in a shuffled order, so drift
//! and garbage collection weigh on all alike. etcd does not sync to disk, and fieldgate's figures include the
//! harness's relay, a hop in user space that a cluster does not have.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[allow(dead_code, unused_imports)]
#[path = "../../tests/e2e/harness/mod.rs"]
mod harness;

use std::time::Instant;

use serde_json::{Value, json};

use self::harness::{Api, ControlPlane, Response, Webhook, eventually, repository};

const DEFAULT_ROUNDS: usize = 2000;

/// The namespaces. The first is the one that the others are compared with.
const VARIANTS: [&str; 3] = ["no-check", "fieldgate", "admission-policy"];
const OPERATIONS: [&str; 2] = ["create", "update"];

/// The milliseconds that each operation took in one round.
type Round = [f64; OPERATIONS.len()];

fn main() {
    let rounds = std::env::args().skip(1).find(|arg| arg != "--bench");
    let rounds =
        rounds.map_or(DEFAULT_ROUNDS, |text| text.parse().ok().filter(|n| *n > 0).expect("ROUNDS above 0"));
    let warm_up = rounds / 10;

    let plane = ControlPlane::start();
    plane.create_namespace("no-check");
    plane.create_namespace("admission-policy");
    plane.apply(include_str!("admission-policy.yaml")).ok();
    let policy = repository("benches/load/baseline.yaml");
    let mut webhook = Webhook::new(&plane, "fieldgate").args(&["--policy", policy.to_str().unwrap()]);
    webhook.start(&["deployments.apps"]);

    let deployment = deployment();
    for namespace in &VARIANTS[1..] {
        assert_every_rule_holds(plane.api(), namespace, &deployment);
    }
    let allowed = || webhook.replicas[0].metric("reviews_total", &[("verdict", "allowed")]) as usize;
    let allowed_before = allowed();

    let mut samples: [Vec<Round>; VARIANTS.len()] = Default::default();
    let mut order: [usize; VARIANTS.len()] = std::array::from_fn(|variant| variant);
    let mut random = fastrand::Rng::with_seed(0);
    for _ in 0..warm_up + rounds {
        random.shuffle(&mut order);
        for variant in order {
            samples[variant].push(write(plane.api(), VARIANTS[variant], &deployment));
        }
    }
    let expected = (warm_up + rounds) * OPERATIONS.len();
    assert!(allowed() - allowed_before >= expected, "fieldgate did not judge every write in its namespace");
    print_table(&samples.each_ref().map(|rounds| &rounds[warm_up..]));
}

/// The Deployment of the other benchmarks, without what the API server added to its metadata.
fn deployment() -> Value {
    let mut review: Value = serde_json::from_str(include_str!("../reviews/deployment-create.json")).unwrap();
    let mut object = review["request"]["object"].take();
    let metadata = object["metadata"].as_object_mut().unwrap();
    metadata.retain(|key, _| ["name", "labels", "annotations"].contains(&key.as_str()));
    object
}

/// The paths of a namespace's Deployments, and of the one that is written.
fn paths(namespace: &str, deployment: &Value) -> (String, String) {
    let collection = format!("/apis/apps/v1/namespaces/{namespace}/deployments");
    let object = format!("{collection}/{}", deployment["metadata"]["name"].as_str().unwrap());
    (collection, object)
}

/// A variant that checked less would be quicker for it.
fn assert_every_rule_holds(api: &Api, namespace: &str, deployment: &Value) {
    let (collection, object) = paths(namespace, deployment);
    let init_container = |image: &str, limits: Value| {
        let container = json!({"name": "migrate", "image": image, "resources": {"limits": limits}});
        json!({"spec": {"template": {"spec": {"initContainers": [container]}}}})
    };
    let limits = json!({"cpu": "1", "memory": "1Gi"});
    api.post(&collection, deployment).ok();
    for (rule, patch) in [
        ("team-label", json!({"metadata": {"labels": {"team": null}}})),
        ("fixed-name", json!({"metadata": {"labels": {"app.kubernetes.io/name": "other"}}})),
        ("registry", init_container("elsewhere.example.com/migrate:1", limits.clone())),
        ("no-latest", init_container("registry.example.com/migrate:latest", limits)),
        ("limits", init_container("registry.example.com/migrate:1", json!({"cpu": "1"}))),
    ] {
        eventually(&format!("{namespace} enforces {rule}"), || {
            let response = api.merge_patch(&format!("{object}?dryRun=All"), &patch);
            if response.message().contains(rule) { Ok(()) } else { Err(response) }
        });
    }
    api.delete(&object).ok();
}

/// Creates the Deployment, scales it by a patch, and deletes it.
fn write(api: &Api, namespace: &str, deployment: &Value) -> Round {
    let timed = |request: &dyn Fn() -> Response| {
        let start = Instant::now();
        let response = request();
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        response.ok();
        milliseconds
    };
    let (collection, object) = paths(namespace, deployment);
    let patch = json!({"spec": {"replicas": 5}});
    let round = [timed(&|| api.post(&collection, deployment)), timed(&|| api.merge_patch(&object, &patch))];
    api.delete(&object).ok();
    round
}

fn print_table(samples: &[&[Round]; VARIANTS.len()]) {
    println!(
        "{} rounds, in ms. \"Added\" is the median difference from no-check within a round.\n",
        samples[0].len()
    );
    println!("| write  | variant          |    p50 |    p90 |    p99 |  added |");
    println!("| ------ | ---------------- | -----: | -----: | -----: | -----: |");
    for (at, operation) in OPERATIONS.iter().enumerate() {
        for (variant, rounds) in VARIANTS.iter().zip(samples) {
            let [p50, p90, p99] = [50, 90, 99].map(|p| percentile(rounds.iter().map(|round| round[at]), p));
            let added =
                percentile(rounds.iter().zip(samples[0]).map(|(round, base)| round[at] - base[at]), 50);
            println!("| {operation} | {variant:16} | {p50:6.2} | {p90:6.2} | {p99:6.2} | {added:+6.2} |");
        }
    }
}

/// By nearest rank.
fn percentile(values: impl Iterator<Item = f64>, percent: usize) -> f64 {
    let mut sorted: Vec<f64> = values.collect();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() * percent).div_ceil(100) - 1]
}
