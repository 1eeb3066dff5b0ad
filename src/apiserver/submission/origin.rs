//! The way back from a field of a completed object to the manifest.

use super::merge;
use crate::field::{Path, Segment};
use crate::json::Value;
use crate::kinds::{Property, Schema};

/// Where a field is in the manifest, and whether the manifest sets it.
pub struct Origin {
    /// The field, with the indexes that its items have in the manifest.
    pub field: Path,
    /// Whether the completed object has a value there, and the manifest has none.
    pub is_added: bool,
}

/// Follows `field` through both objects. Only a built-in kind has a `schema` whose lists are merged.
pub fn trace(field: &Path, completed: Value<'_>, manifest: Value<'_>, schema: Option<&Schema>) -> Origin {
    let (mut completed, mut written, mut schema) = (Some(completed), Some(manifest), schema);
    let mut property: Option<&Property> = None;
    let mut segments = Vec::with_capacity(field.segments().len());
    for segment in field.segments() {
        match segment {
            Segment::Field(name) | Segment::Key(name) => {
                completed = completed.and_then(|parent| parent.get(name));
                written = written.and_then(|parent| parent.get(name));
                property = schema.and_then(|schema| schema.property(name));
                schema = schema.and_then(|schema| schema.member(name));
                segments.push(segment.clone());
            }
            Segment::Index(index) => {
                let written_index = match (completed, written, property.take()) {
                    (Some(merged), Some(wanted), Some(list)) => {
                        merge::index_in_manifest(merged, wanted, list, *index)
                    }
                    _ => *index,
                };
                completed = completed.and_then(|list| list.items().nth(*index));
                written = written.and_then(|list| list.items().nth(written_index));
                schema = schema.and_then(Schema::items);
                segments.push(Segment::Index(written_index));
            }
        }
    }
    let is_unwritten =
        written.is_none_or(|written| is_blank(written) && completed.is_some_and(|value| !is_blank(value)));
    Origin { field: segments.into_iter().collect(), is_added: completed.is_some() && is_unwritten }
}

/// A default replaces these too.
fn is_blank(value: Value<'_>) -> bool {
    matches!(value.raw(), "\"\"" | "0")
}
