//! A rule sees the same object in `check` as behind a real API server.
//!
//! Generated manifests go through the server to a recorder. What it was sent becomes a policy that allows nothing
//! else, and `check` judges the same manifests by it. `FIELDGATE_SEEDS=100..200` tries others.

mod expectation;
mod generate;
mod recorder;

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use self::expectation::Source;
use self::recorder::Recorder;
use crate::harness::{Cluster, ControlPlane, run, scratch};

const MIN_KINDS: usize = 20;

#[test]
fn a_rule_sees_the_same_object_in_check_as_in_the_cluster() {
    let plane = ControlPlane::shared();
    let cluster = plane.create_namespace("same-object");
    plane.create_namespace("same-object-limits");
    cluster.create("{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}").ok();
    let recorder = Recorder::start(&cluster);
    let pairs = generate::pairs(seeds());
    let (first, second): (Vec<Value>, Vec<Value>) =
        pairs.into_iter().map(|pair| (pair.first, pair.second)).unzip();
    let (first_file, second_file) = (save(&first), save(&second));
    let send = |command: &[&str], file: &PathBuf| {
        // The server refuses some, which then reach no webhook.
        let _ = cluster.kubectl(&[command, &["--validate=false", "-f", file.to_str().unwrap()]].concat());
        recorder.take()
    };

    let created = send(&["create", "--dry-run=server"], &first_file);
    compare("a create", &cluster, &first, &created, Source::Files, &[]);

    let stored = send(&["apply"], &first_file);
    let mut applied = send(&["apply", "--dry-run=server"], &second_file);
    applied.retain(|name, _| stored.contains_key(name));
    compare("an apply", &cluster, &second, &applied, Source::Cluster, &["--cluster"]);

    // `check` takes an old object's status for the stored one, whereas its create has dropped it.
    let mut old = first;
    for manifest in &mut old {
        manifest.as_object_mut().unwrap().remove("status");
    }
    compare(
        "an apply after a file",
        &cluster,
        &second,
        &applied,
        Source::Files,
        &["--old", save(&old).to_str().unwrap()],
    );
}

fn seeds() -> std::ops::Range<u64> {
    let range = std::env::var("FIELDGATE_SEEDS").unwrap_or("0..8".to_owned());
    let (start, end) = range.split_once("..").expect("FIELDGATE_SEEDS is a range, as in 100..200");
    start.parse().unwrap()..end.parse().unwrap()
}

fn save(objects: &[Value]) -> PathBuf {
    let file = scratch("same-object").join("objects.json");
    fs::write(&file, format!("{:#}", json!({"apiVersion": "v1", "kind": "List", "items": objects}))).unwrap();
    file
}

/// Asserts that `check` allows each manifest that reached the webhook, under the policy made of what was `sent`.
fn compare(
    write: &str,
    cluster: &Cluster,
    manifests: &[Value],
    sent: &HashMap<String, Value>,
    source: Source,
    options: &[&str],
) {
    let name = |object: &Value| object["metadata"]["name"].as_str().unwrap().to_owned();
    let manifests: Vec<Value> =
        manifests.iter().filter(|manifest| sent.contains_key(&name(manifest))).cloned().collect();
    let policies: Vec<Value> =
        manifests.iter().map(|manifest| expectation::policy(&sent[&name(manifest)], source)).collect();
    let mut check = cluster.fieldgate(&["check", "-o", "json", "-n", cluster.namespace()]);
    check.arg(save(&manifests)).arg("--policy").arg(save(&policies)).args(options);
    let report: Value = serde_json::from_str(&run(&mut check, "").stdout).unwrap();
    assert_eq!(report["errors"], json!([]));

    let results = report["results"].as_array().unwrap();
    let mut differences = Vec::new();
    for (manifest, result) in manifests.iter().zip(results) {
        // On an update, a difference that the old object has too is only a warning.
        let findings = ["causes", "warnings"].iter().flat_map(|list| result[list].as_array().unwrap());
        let fields: Vec<&str> = findings.map(|finding| finding["field"].as_str().unwrap()).collect();
        if !fields.is_empty() {
            differences.push(format!("at {fields:?}\nwritten: {manifest}\nsent: {}", sent[&name(manifest)]));
        }
    }
    let kinds: BTreeSet<&str> = manifests.iter().map(|manifest| manifest["kind"].as_str().unwrap()).collect();
    println!("{write}: {} manifests of {} kinds", manifests.len(), kinds.len());
    assert!(
        differences.is_empty(),
        "{write} differs for {}:\n{}",
        differences.len(),
        differences.join("\n\n")
    );
    assert_eq!(results.len(), manifests.len());
    assert!(kinds.len() >= MIN_KINDS, "{write} reached the webhook only for {kinds:?}");
}
