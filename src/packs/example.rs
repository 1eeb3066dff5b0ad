//! A rule's example, put together from its patches.

use serde::Deserialize;
use serde_json::Value;

use super::Pack;
use crate::engine::Rule;

/// A manifest, and everything else that decides its verdict.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Example {
    /// The object that is judged.
    pub object: Value,
    /// The stored object, if it is an UPDATE.
    pub old: Option<Value>,
    /// The objects that exist.
    pub with: Vec<Value>,
    /// The requesting user, or `""`.
    pub user: String,
    /// Further arguments to `check`.
    pub flags: Vec<String>,
}

/// An example that is not well formed, which is a bug in its rule.
#[derive(Debug, thiserror::Error)]
#[error("an example of {rule} is malformed: {message}")]
pub struct ExampleError {
    rule: &'static str,
    message: String,
}

impl Example {
    /// Applies `patch` to the rule's base. A key `given` in it is in turn a patch over the rule's own `given`.
    pub fn of(pack: &Pack, rule: &'static Rule, patch: &str) -> Result<Self, ExampleError> {
        let malformed = |message: String| ExampleError { rule: rule.id, message };
        let parse =
            |yaml: &str| serde_saphyr::from_str::<Value>(yaml).map_err(|error| malformed(error.to_string()));
        let (base, mut patch) = (parse(rule.base.unwrap_or(pack.base))?, parse(patch)?);
        let mut given = parse(rule.given)?;
        if let Some(overrides) = patch.as_object_mut().and_then(|patch| patch.shift_remove("given")) {
            // Each key is replaced whole, so that `old` stays a patch of its own.
            for (key, value) in overrides.as_object().into_iter().flatten() {
                given[key] = value.clone();
            }
        }
        let mut given = Self::deserialize(given).map_err(|error| malformed(error.to_string()))?;
        for flag in pack.flags {
            if !given.flags.iter().any(|own| own.starts_with(flag)) {
                given.flags.push((*flag).to_owned());
            }
        }
        let old = given.old.map(|old| merged(base.clone(), old));
        Ok(Self { object: merged(base, patch), old, ..given })
    }
}

/// A JSON merge patch (RFC 7386): objects merge, `null` removes, anything else replaces.
fn merged(target: Value, patch: Value) -> Value {
    let Value::Object(patch) = patch else { return patch };
    let mut target = if let Value::Object(members) = target { members } else { serde_json::Map::new() };
    for (key, change) in patch {
        if change.is_null() {
            target.shift_remove(&key);
        } else {
            let member = target.entry(key).or_insert(Value::Null);
            *member = merged(member.take(), change);
        }
    }
    Value::Object(target)
}
