//! An update that repeats an item of a list, which client-side apply merges into one and server-side apply refuses.

use std::collections::BTreeSet;

use super::uncertain::WAY_OF_APPLYING;
use crate::engine::{Class, Report};
use crate::field::{Path, Reason, Segment, Violation};
use crate::json::{Nulls, Value};
use crate::kinds::{ListType, Property, Schema};

/// Each finding costs a pass over its lists. An object with more than these has other faults.
const MAX_FINDINGS: usize = 100;

/// Puts a warning in place of the faults of each item that `object` has twice, in a list that `old` has too.
pub fn lower_to_warnings(object: Value<'_>, old: Value<'_>, schema: &Schema, report: &mut Report) {
    if report.findings().len() > MAX_FINDINGS {
        return;
    }
    let mut lists = BTreeSet::new();
    report.retain(|finding| match list_with_repeat(&finding.violation.field, object, old, schema) {
        Some(list) if finding.rule.class != Class::Advice => {
            lists.insert(list);
            false
        }
        _ => true,
    });
    for field in lists {
        let detail = "an item is repeated; only the client-side apply of an update merges the two".to_owned();
        report.push(&WAY_OF_APPLYING, Violation { field, reason: Reason::Duplicate, value: None, detail });
    }
}

/// The list in which `field` leads to a repeated item.
fn list_with_repeat(
    field: &Path,
    mut object: Value<'_>,
    mut old: Value<'_>,
    mut schema: &Schema,
) -> Option<Path> {
    let mut property = None;
    for (depth, segment) in field.segments().iter().enumerate() {
        match segment {
            Segment::Field(name) | Segment::Key(name) => {
                property = schema.property(name);
                (object, old, schema) = (object.get(name)?, old.get(name)?, schema.member(name)?);
            }
            Segment::Index(index) => {
                let (list, item) = (property.filter(|list| list.patch.merges)?, object.items().nth(*index)?);
                let is_twin = |other: &Value<'_>| are_merged(list, item, *other);
                if object.items().filter(is_twin).count() > 1 && old.items().filter(is_twin).count() < 2 {
                    return Some(field.segments()[..depth].iter().cloned().collect());
                }
                let ListType::Map(keys) = &schema.list_type else { return None };
                old = old.items().find(|other| have_same_keys(keys, item, *other))?;
                (object, schema) = (item, schema.items()?);
            }
        }
    }
    None
}

fn are_merged(list: &Property, one: Value<'_>, other: Value<'_>) -> bool {
    match &list.schema().list_type {
        // kubectl cannot make a patch of two volumes that differ.
        ListType::Map(keys) if !list.patch.retains_keys => have_same_keys(keys, one, other),
        _ => one.same_as(other, Nulls::Absent),
    }
}

fn have_same_keys(keys: &[String], one: Value<'_>, other: Value<'_>) -> bool {
    keys.iter().all(|key| match (one.get(key), other.get(key)) {
        (Some(one), Some(other)) => one.same_as(other, Nulls::Absent),
        (None, None) => key == "protocol",
        (Some(only), None) | (None, Some(only)) => key == "protocol" && only.as_str() == Some("TCP"),
    })
}
