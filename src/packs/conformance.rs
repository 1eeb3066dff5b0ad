//! Runs the cases of `tests/conformance` straight through the engine.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Example, testing};

/// Asserts that the engine agrees with every case of `tests/conformance/<name>.jsonl`.
pub fn agrees_with(name: &str) {
    let cases = cases(name);
    let differences: Vec<String> =
        cases.iter().filter_map(|case| Some(format!("{}: {}", case["id"], difference(case)?))).collect();
    assert!(!cases.is_empty());
    assert!(differences.is_empty(), "{} cases differ:\n{}", differences.len(), differences.join("\n"));
}

/// The cases of `tests/conformance/<name>.jsonl`.
pub fn cases(name: &str) -> Vec<Value> {
    let path = format!("{}/tests/conformance/{name}.jsonl", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(path).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// What a case gives to be judged.
pub fn example_of(case: &Value) -> Example {
    Example {
        object: case["object"].clone(),
        old: case.get("oldObject").cloned(),
        with: items(&case["cluster"]),
        user: text(&case["user"]),
        flags: items(&case["flags"]).iter().map(text).collect(),
    }
}

fn items(list: &Value) -> Vec<Value> {
    list.as_array().cloned().unwrap_or_default()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn difference(case: &Value) -> Option<String> {
    let list = |key: &str| items(&case[key]);
    let verdict = testing::judge(&example_of(case));
    let violations = verdict.causes.iter().map(|cause| &cause.violation);
    let got: BTreeSet<_> = violations
        .map(|violation| (violation.field.to_string(), violation.reason.as_str().to_owned()))
        .collect();
    let want: BTreeSet<_> =
        list("expect").iter().map(|cause| (text(&cause["field"]), text(&cause["reason"]))).collect();
    let agrees = if case["match"] == "within" && !want.is_empty() {
        want.iter().all(|cause @ (parent, reason)| match reason.as_str() {
            "FieldValueTypeInvalid" => got.contains(cause),
            _ => got.iter().any(|(field, _)| is_within(field, parent)),
        })
    } else {
        got == want
    };

    let warned: Vec<String> = verdict
        .warnings
        .iter()
        .chain(&verdict.audited)
        .map(|finding| finding.violation.field.to_string())
        .collect();
    let is_warned = |parent: &Value| warned.iter().any(|field| is_within(field, &text(parent)));
    let warns_rightly = list("warn").iter().all(is_warned) && !list("noWarn").iter().any(is_warned);
    (!agrees || !warns_rightly).then(|| format!("wanted {want:?}, got {got:?} and warnings at {warned:?}"))
}

fn is_within(field: &str, parent: &str) -> bool {
    field.strip_prefix(parent).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}
