//! Plain Mesos JSON, through the real binary.

#![cfg(test)]

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

const TASK: &str = r#"{
  "name": "report",
  "task_id": {"value": "reports/1"},
  "agent_id": {"value": ""},
  "resources": [
    {"name": "cpus", "type": "SCALAR", "scalar": {"value": -1}}
  ]
}"#;

/// Saves `text` as `payload.json`, and checks it with these further arguments.
fn check(text: &str, arguments: &[&str]) -> (Option<i32>, Value) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("payload.json"), text).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_fieldgate"));
    let output = command
        .env_clear()
        .current_dir(&folder)
        .args(["check", "-o", "json"])
        .args(arguments)
        .output()
        .unwrap();
    (output.status.code(), serde_json::from_slice(&output.stdout).unwrap_or_default())
}

/// Each as `line field rule`.
fn findings(report: &Value, list: &str) -> Vec<String> {
    let spell = |it: &Value| {
        format!("{} {} {}", it["line"], it["field"].as_str().unwrap(), it["rule"].as_str().unwrap())
    };
    report["results"][0][list].as_array().unwrap().iter().map(spell).collect()
}

fn task(id: &str, cpus: f64) -> Value {
    let resources = json!([{"name": "cpus", "type": "SCALAR", "scalar": {"value": cpus}}]);
    json!({"name": "report", "task_id": {"value": id}, "agent_id": {"value": "7f3a-S1"}, "command": {}, "resources": resources})
}

fn accept(tasks: Vec<Value>) -> String {
    let operations = json!([{"type": "LAUNCH", "launch": {"task_infos": tasks}}]);
    let accept = json!({"offer_ids": [{"value": "7f3a-O1"}], "operations": operations});
    json!({"type": "ACCEPT", "framework_id": {"value": "7f3a-0001"}, "accept": accept}).to_string()
}

const WITH_STATE: [&str; 3] =
    ["payload.json", "--with", concat!(env!("CARGO_MANIFEST_DIR"), "/examples/mesos/good.yaml")];

#[test]
fn a_task_gets_every_fault_with_its_line() {
    let (code, report) = check(TASK, &["payload.json"]);
    assert_eq!(code, Some(1));
    let mut causes = findings(&report, "causes");
    causes.sort();
    assert_eq!(
        causes,
        [
            "1  mesos/launch-command-or-executor",
            "3 task_id.value mesos/id-characters",
            "6 resources[0].scalar.value mesos/resource-scalar"
        ]
    );
    assert_eq!(findings(&report, "warnings"), ["5 resources mesos/launch-fit"]);
}

#[test]
fn a_group_is_judged_without_its_executor() {
    let group = |second| json!({"tasks": [task("a", 1.0), task(second, 1.0)]}).to_string();
    assert_eq!(check(&group("b"), &["payload.json"]).0, Some(0));
    let (_, report) = check(&group("a"), &["payload.json"]);
    assert_eq!(findings(&report, "causes"), ["1 tasks[1].task_id mesos/task-id-in-use"]);
}

#[test]
fn a_call_is_fitted_into_the_offers_that_are_given() {
    let call = accept(vec![task("a", 3.0), task("b", 1.001)]);
    assert_eq!(check(&call, &["payload.json"]).0, Some(0));
    let (_, report) = check(&call, &WITH_STATE);
    assert_eq!(
        findings(&report, "causes"),
        ["1 accept.operations[0].launch.task_infos[1].resources mesos/launch-fit"]
    );
}

#[test]
fn the_last_of_ten_thousand_tasks_is_still_fitted() {
    let tasks = (0..9_999).map(|number| task(&number.to_string(), 0.0)).chain([task("last", 5.0)]);
    let (_, report) = check(&accept(tasks.collect()), &WITH_STATE);
    assert_eq!(
        findings(&report, "causes"),
        ["1 accept.operations[0].launch.task_infos[9999].resources mesos/launch-fit"]
    );
}

#[test]
fn other_json_is_left_alone() {
    for (text, path) in [
        (r#"{"name": "app", "type": "module"}"#, "payload.json"),
        (r#"{"version": "2.0.0", "tasks": [{"label": "build", "type": "shell"}]}"#, "payload.json"),
        (TASK, "."),
    ] {
        let (code, report) = check(text, &[path]);
        assert_eq!((code, &report["results"]), (Some(0), &json!([])), "{text}");
    }
}

#[test]
fn a_call_to_an_agent_is_skipped_with_a_warning() {
    let ids = r#""framework_id": {"value": "F1"}, "executor_id": {"value": "E1"}"#;
    for (text, expected) in [
        (r#"{"type": "LAUNCH_NESTED_CONTAINER", "launch_nested_container": {}}"#.to_owned(), "agent API"),
        (r#"{"type": "GET_CONTAINERS"}"#.to_owned(), "agent API"),
        (format!(r#"{{"type": "SUBSCRIBE", {ids}, "subscribe": {{}}}}"#), "executor API"),
    ] {
        let (code, report) = check(&text, &["payload.json"]);
        assert_eq!((code, &report["results"]), (Some(0), &json!([])), "{text}");
        assert_eq!(report["skipped"][0]["file"], "payload.json");
        assert!(report["warnings"][0]["message"].as_str().unwrap().contains(expected), "{report}");
    }
    for text in [
        r#"{"type": "LAUNCH_NESTED"}"#.to_owned(),
        format!(r#"{{"type": "MESSAGE", {ids}, "message": {{"agent_id": {{"value": "S1"}}}}}}"#),
    ] {
        assert_eq!(check(&text, &["payload.json"]).0, Some(1), "{text}");
    }
}
