//! From the names that an expression or a `fieldPath` gives to a place in the object.

use crate::engine::reader::Place;
use crate::kinds::Schema;

/// Calls `visit` with the place that `path` leads to.
///
/// The schema tells a map's key from a field. Every kind has the same two maps in its metadata.
pub fn at_field(
    place: &Place<'_>,
    path: &[impl AsRef<str>],
    schema: Option<&Schema>,
    visit: impl FnOnce(&Place<'_>),
) {
    let Some((name, rest)) = path.split_first() else { return visit(place) };
    let name = name.as_ref();
    let is_map = match schema {
        Some(schema) => schema.additional_properties().is_some(),
        None => matches!(place.key(), "labels" | "annotations"),
    };
    let inner = if is_map { place.entry(name) } else { place.field(name) };
    at_field(&inner, rest, schema.and_then(|schema| schema.member(name)), visit);
}
