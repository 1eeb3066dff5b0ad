//! `check` and `serve` agree on seeded mutations of the conformance cases, through the real binary.
//!
//! The properties that need no binary are in `src/packs/properties.rs`.

#![cfg(test)]

#[path = "../src/packs/properties/mutation.rs"]
mod mutation;
#[allow(dead_code, unused_imports)]
#[path = "serve/support/mod.rs"]
mod support;

use std::fs;
use std::process::Command;

use mutation::{Corpus, setting};
use serde_json::{Value, json};
use support::Server;

/// Each case has a server of its own, for its facts, flags and policy, so only one in this many is taken.
const STRIDE: usize = 24;

/// What kubectl or the API server would refuse or rewrite before any webhook, and `check` therefore does too.
const KEPT: &[&str] = &["apiVersion", "kind", "metadata"];

#[tokio::test]
async fn check_and_serve_agree() {
    let (corpus, mut verdicts) = (Corpus::load(), Vec::new());
    let first = setting("FIELDGATE_TEST_SEED", 1) as usize % STRIDE;
    for case in corpus.cases.iter().filter(|case| is_submitted_as_written(case)).skip(first).step_by(STRIDE) {
        let folder = tempfile::tempdir().unwrap();
        let save = |name: &str, content: &Value| {
            let path = folder.path().join(name);
            fs::write(&path, content.to_string()).unwrap();
            path.to_str().unwrap().to_owned()
        };
        let existing = json!({"apiVersion": "v1", "kind": "List", "items": items(&case["cluster"])});
        let mut flags = vec!["--with".to_owned(), save("existing.json", &existing)];
        flags.extend(
            case.get("policy").into_iter().flat_map(|it| ["--policy".to_owned(), save("policy.json", it)]),
        );
        flags.extend(items(&case["flags"]).iter().map(|flag| text(flag).to_owned()));
        let server = Server::start(&flags.iter().map(String::as_str).collect::<Vec<_>>());
        let (mut connection, mut rng) = (server.connect().await, Corpus::rng(case));

        for _ in 0..setting("FIELDGATE_TEST_ROUNDS", 3) {
            let mut object = case["object"].clone();
            corpus.mutate(&mut object, KEPT, &mut rng);
            // kubectl sends an integer past 63 bits as a float, and `check` reads it so.
            if object.to_string().contains(&u64::MAX.to_string()) {
                continue;
            }
            let mut check = Command::new(env!("CARGO_BIN_EXE_fieldgate"));
            check.env_clear().args(["check", "-o", "json", &save("object.json", &object)]).args(&flags);
            check.args(
                case.get("oldObject").into_iter().flat_map(|it| ["--old".to_owned(), save("old.json", it)]),
            );
            check.args(case.get("user").into_iter().flat_map(|user| ["--user", text(user)]));
            let report: Value = serde_json::from_slice(&check.output().unwrap().stdout).unwrap();
            let context = format!("{} as {object}: {report:#}", case["id"]);
            assert_eq!(report["errors"], json!([]), "{context}");

            // A kind that nothing judges has no result, and is allowed.
            let result = &report["results"][0];
            let answer = connection.validate(&review(case, object, result)).await;
            assert_eq!(answer["allowed"], result["allowed"] != false, "{context}");
            assert_eq!(
                causes(&answer["status"]["details"]["causes"]),
                causes(&result["causes"]),
                "{context}"
            );
            verdicts.push(answer["allowed"] == true);
        }
    }
    assert!(verdicts.contains(&true) && verdicts.contains(&false));
}

/// With a built-in kind, a CRD or a live object, `check` also does the API server's work of defaulting and merging.
fn is_submitted_as_written(case: &Value) -> bool {
    let (group, _) = text(&case["object"]["apiVersion"]).split_once('/').unwrap_or_default();
    let is_custom = group.contains('.') && !group.ends_with(".k8s.io");
    is_custom
        && case["oldObject"]["metadata"]["resourceVersion"].is_null()
        && items(&case["cluster"]).iter().all(|object| object["kind"] != "CustomResourceDefinition")
}

/// The review that an API server would send, in the namespace that `check` has put the object in.
fn review(case: &Value, object: Value, result: &Value) -> Value {
    let placed = |mut object: Value| {
        if !text(&result["namespace"]).is_empty() {
            object["metadata"]["namespace"] = result["namespace"].clone();
        }
        object
    };
    let mut review = support::review(placed(object), case.get("oldObject").cloned().map(placed));
    review["request"]["namespace"] = result["namespace"].clone();
    review["request"]["userInfo"] = json!({"username": text(&case["user"])});
    review
}

fn causes(list: &Value) -> Vec<[&str; 3]> {
    items(list).iter().map(|cause| ["field", "reason", "message"].map(|key| text(&cause[key]))).collect()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
