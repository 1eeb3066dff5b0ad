//! A write to `/scale`, seen as the update of its parent that it amounts to.

use std::fmt::Write;

use super::{Kind, Subresource};
use crate::json::{Document, ParseError, Value};

/// Leads from a `/scale` subresource to the field that it sets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScaleRoute {
    /// The parent's kind.
    pub kind: Kind<'static>,
    /// The parent's resource name.
    pub plural: String,
    /// The dotted path of the replica count, as in `spec.replicas`.
    pub replicas: String,
}

impl ScaleRoute {
    pub(super) fn serves(&self, subresource: &Subresource<'_>) -> bool {
        self.plural == subresource.plural
            && self.kind.group == subresource.group
            && self.kind.version == subresource.version
    }

    /// `parent` with the replica count of `scale`, which leaves out a count of 0.
    pub(super) fn apply(&self, scale: Value<'_>, parent: Value<'_>) -> Result<Document, ParseError> {
        let count = scale.descend(&["spec", "replicas"]).map_or("0", Value::raw);
        let mut text = String::with_capacity(parent.raw().len());
        write_with(&mut text, Some(parent), &self.replicas.split('.').collect::<Vec<&str>>(), count);
        Document::parse(text)
    }
}

/// Writes `object` with `leaf` at `path`, and makes the objects on the way that it lacks.
fn write_with(out: &mut String, object: Option<Value<'_>>, path: &[&str], leaf: &str) {
    let Some((name, rest)) = path.split_first() else {
        return out.push_str(leaf);
    };
    out.push('{');
    for member in object.iter().flat_map(|object| object.members()).filter(|member| member.key() != *name) {
        let _ = write!(out, "{}:{},", serde_json::Value::from(member.key()), member.raw());
    }
    let _ = write!(out, "{}:", serde_json::Value::from(*name));
    write_with(out, object.and_then(|object| object.get(name)), rest, leaf);
    out.push('}');
}
