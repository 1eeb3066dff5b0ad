//! What the last release promised is still there.
//!
//! Each file of `interface/` lists one sort of promise, a line for each. A test makes the same list from this tree, and
//! fails if a line has gone. `docs/testing.md` says how a release records its own.
#![cfg(unix)]
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod command_line;
mod outputs;
mod schemas;
mod server;
// These tests need only a part of it.
#[allow(dead_code, unused_imports)]
#[path = "../serve/support/mod.rs"]
mod support;

use std::collections::BTreeSet;
use std::path::Path;
use std::process::{Command, Output};
use std::{env, fs};

use serde_json::Value;

type Promises = BTreeSet<String>;

const INPUTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/inputs");

/// Asserts that `present` has every line of the list called `name`.
///
/// `FIELDGATE_BLESS` does not rewrite these lists, or a promise would go along with any regenerated file.
#[track_caller]
fn assert_kept(name: &str, present: &Promises) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/released/interface/{name}.txt"));
    if env::var_os("FIELDGATE_RECORD_RELEASE").is_some() {
        fs::write(&file, Vec::from_iter(present.iter().cloned()).join("\n") + "\n").unwrap();
    }
    let released = fs::read_to_string(&file).unwrap();
    assert!(!released.trim().is_empty(), "{} is empty", file.display());
    let gone: Vec<&str> = released.lines().filter(|line| !present.contains(*line)).collect();
    assert!(gone.is_empty(), "released, but gone or changed ({name}):\n{}", gone.join("\n"));
}

/// Runs the binary among the inputs. `FIELDGATE_TEST_BINARY` names another build of it.
fn fieldgate(words: &str) -> Output {
    let binary = env::var("FIELDGATE_TEST_BINARY").unwrap_or(env!("CARGO_BIN_EXE_fieldgate").into());
    Command::new(binary).env_clear().current_dir(INPUTS).args(words.split_whitespace()).output().unwrap()
}

fn printed(words: &str) -> String {
    String::from_utf8(fieldgate(words).stdout).unwrap()
}

/// Adds the path and the type of each value in `value`.
fn add_keys(path: &str, value: &Value, promises: &mut Promises) {
    let json_type = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => {
            items.iter().for_each(|item| add_keys(&format!("{path}[]"), item, promises));
            "array"
        }
        Value::Object(members) => {
            members.iter().for_each(|(key, member)| add_keys(&format!("{path}.{key}"), member, promises));
            "object"
        }
    };
    promises.insert(format!("{path} is {json_type}"));
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
