//! Table tests whose rows name fields of the machine, wherever a kind keeps them.

use serde_json::{Value, json};

use super::examples::{CLASS, LEGACY_CLASS};
use crate::engine::Rule;
use crate::packs::testing::table;

type Rows<'a> = [(&'a str, &'a str, &'a [&'a str])];

/// A patch that makes any base a valid `AWSMachineClass`, and then sets these fields of its spec.
pub fn legacy(fields: &str) -> String {
    let mut patch: Value = serde_saphyr::from_str(LEGACY_CLASS).unwrap();
    let base: Value = serde_saphyr::from_str(CLASS).unwrap();
    let changes: Value = serde_saphyr::from_str(&format!("{{{fields}}}")).unwrap();
    for key in base.as_object().unwrap().keys() {
        patch.as_object_mut().unwrap().entry(key).or_insert(json!(null));
    }
    patch["spec"].as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    patch.to_string()
}

/// Checks `rule` on a `MachineClass`, with patches and paths that start inside `providerSpec`.
#[track_caller]
pub fn current(rule: &'static Rule, rows: &Rows<'_>) {
    within("providerSpec", |fields| format!("providerSpec: {{{fields}}}"), rule, rows);
}

/// Checks that `rule` gives the same findings on both kinds.
#[track_caller]
pub fn both(rule: &'static Rule, rows: &Rows<'_>) {
    current(rule, rows);
    within("spec", legacy, rule, rows);
}

#[track_caller]
fn within(parent: &str, patch: impl Fn(&str) -> String, rule: &'static Rule, rows: &Rows<'_>) {
    for (name, fields, expected) in rows {
        let expected: Vec<String> = expected.iter().map(|finding| format!("{parent}.{finding}")).collect();
        table(rule, &[(name, &patch(fields), &expected.iter().map(String::as_str).collect::<Vec<_>>())]);
    }
}
