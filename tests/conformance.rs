//! Every case of every `tests/conformance/*.jsonl`, through the real binary's `check -o json`.
#![allow(clippy::unwrap_used)]

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use rayon::prelude::*;
use serde_json::{Value, json};

#[test]
fn check_agrees_with_every_case() {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/conformance")).unwrap();
    let files =
        folder.map(|entry| entry.unwrap().path()).filter(|it| it.extension().is_some_and(|it| it == "jsonl"));
    let texts: Vec<String> = files.map(|file| fs::read_to_string(file).unwrap()).collect();
    let lines: Vec<&str> = texts.iter().flat_map(|text| text.lines()).collect();
    let difference = |line: &&str| {
        let case: Value = serde_json::from_str(line).unwrap();
        compare(&case).err().map(|difference| format!("{}: {difference}", case["id"]))
    };
    let differences: Vec<String> = lines.par_iter().filter_map(difference).collect();
    assert!(!lines.is_empty());
    assert!(
        differences.is_empty(),
        "{} of {} differ:\n{}",
        differences.len(),
        lines.len(),
        differences.join("\n")
    );
}

fn check(case: &Value) -> (Option<i32>, Value) {
    let folder = tempfile::tempdir().unwrap();
    let save = |name: &str, content: &Value| {
        let path = folder.path().join(name);
        fs::write(&path, format!("{content:#}")).unwrap();
        path
    };
    let cluster = json!({"apiVersion": "v1", "kind": "List", "items": items(&case["cluster"])});
    let mut command = Command::new(env!("CARGO_BIN_EXE_fieldgate"));
    command.env_clear().env("RAYON_NUM_THREADS", "1").args(["check", "-o", "json"]);
    command.arg(save("object.json", &case["object"])).arg("--with").arg(save("cluster.json", &cluster));
    command.args(items(&case["flags"]).iter().map(text));
    for (key, option) in [("oldObject", "--old"), ("policy", "--policy")] {
        if !case[key].is_null() {
            command.arg(option).arg(save(&format!("{key}.json"), &case[key]));
        }
    }
    if let Some(user) = case["user"].as_str() {
        command.args(["--user", user]);
    }
    let output = command.output().unwrap();
    let complaint = |_| String::from_utf8_lossy(&output.stderr).into();
    (output.status.code(), serde_json::from_slice(&output.stdout).unwrap_or_else(complaint))
}

fn compare(case: &Value) -> Result<(), String> {
    let (code, report) = check(case);
    let [result] = items(&report["results"]) else { return Err(format!("not one result in {report}")) };
    for (key, list) in [("denied", "causes"), ("warned", "warnings")] {
        let got: BTreeSet<&str> = items(&result[list]).iter().filter_map(admission_policy).collect();
        if !case[key].is_null() && got != items(&case[key]).iter().map(text).collect() {
            return Err(format!("{key} by {got:?}, wanted {}", case[key]));
        }
    }
    let (got, want) = (causes(&result["causes"]), causes(&case["expect"]));
    let agrees = if case["match"] == "within" && !want.is_empty() {
        let is_exact = |cause: &(&str, &str)| cause.1 != "FieldValueTypeInvalid" || got.contains(cause);
        want.iter().all(|cause| is_exact(cause) && reaches(&got, cause.0))
    } else {
        got == want
    };
    let is_allowed = want.is_empty() && items(&case["denied"]).is_empty();
    if !agrees || result["allowed"] != is_allowed || code != Some(i32::from(!is_allowed)) {
        return Err(format!("wanted {want:?}, got {got:?} and exit code {code:?}"));
    }

    let warnings = causes(&result["warnings"]);
    let is_warned = |parent: &Value| reaches(&warnings, text(parent));
    if !items(&case["warn"]).iter().all(is_warned) || items(&case["noWarn"]).iter().any(is_warned) {
        return Err(format!("wrong warnings {warnings:?}"));
    }
    Ok(())
}

/// The ValidatingAdmissionPolicy that a finding comes from.
fn admission_policy(finding: &Value) -> Option<&str> {
    text(&finding["rule"]).strip_prefix("vap/")
}

fn causes(list: &Value) -> BTreeSet<(&str, &str)> {
    items(list)
        .iter()
        .filter(|cause| admission_policy(cause).is_none())
        .map(|cause| (text(&cause["field"]), text(&cause["reason"])))
        .collect()
}

/// Whether a cause is at `parent` or beneath it.
fn reaches(causes: &BTreeSet<(&str, &str)>, parent: &str) -> bool {
    let mut rests = causes.iter().filter_map(|(field, _)| field.strip_prefix(parent));
    rests.any(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
