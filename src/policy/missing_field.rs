//! Following a rule's path through the schema of a kind.

use super::path::Step;
use crate::field::names::did_you_mean;
use crate::kinds::{self, Property, Schema};

/// Where a path ends in a schema.
pub enum Destination<'a> {
    /// At a field of a structure.
    Field(&'a Property),
    /// At a field that objects of the kind cannot have.
    Missing(MissingField),
    /// At an item or entry, or where the schema does not tell.
    Other,
}

/// Where a path leaves a schema.
pub struct MissingField {
    /// How many steps lead to the first field that is not there.
    pub steps: usize,
    /// The end of a message, with the field that was likely meant.
    pub hint: String,
}

/// Follows `steps` from the root of an object, whose schema may be unknown.
pub fn follow<'a>(root: Option<&'a Schema>, steps: &[Step]) -> Destination<'a> {
    // These are the same for every kind, and a CustomResourceDefinition does not spell them out.
    match steps.first().and_then(Step::name) {
        Some("apiVersion" | "kind") => Destination::Other,
        Some("metadata") => follow_from(kinds::object_meta(), steps, 1),
        _ => follow_from(root, steps, 0),
    }
}

fn follow_from<'a>(start: Option<&'a Schema>, steps: &[Step], skipped: usize) -> Destination<'a> {
    let Some(mut schema) = start else { return Destination::Other };
    let mut last_property = None;
    for (position, step) in steps.iter().enumerate().skip(skipped) {
        let missing = |owner: &Schema, name: &str| {
            let hint = did_you_mean(name, owner.property_names());
            Destination::Missing(MissingField { steps: position + 1, hint })
        };
        let name = step.name().unwrap_or_default();
        last_property = schema.property(name);
        let inner = match step {
            Step::Field(_) | Step::Key(_) => schema.member(name),
            Step::Index(..) => schema.member(name).or(schema.items()),
            Step::Items => schema.items(),
            Step::EachBy(key) => match schema.items() {
                Some(item) if item.is_closed() && item.property(key).is_none() => return missing(item, key),
                item => item,
            },
            _ if !schema.properties().is_empty() => return Destination::Other,
            _ => schema.items().or(schema.additional_properties()),
        };
        schema = match inner {
            Some(inner) if inner.is_embedded_resource => return Destination::Other,
            Some(inner) => inner,
            None if schema.is_closed() => {
                return missing(schema, name);
            }
            None => return Destination::Other,
        };
    }
    last_property.map_or(Destination::Other, Destination::Field)
}
