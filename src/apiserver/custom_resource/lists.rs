//! Duplicates in sets and map lists.

use std::collections::HashMap;

use super::cursor::{Cursor, identity};
use super::rules::LIST_TYPE;
use crate::engine::Report;
use crate::engine::reader::{Located, Place};
use crate::json::Value;
use crate::kinds::{ListType, Schema};

/// If the old object has a duplicate in any list, the server checks no list.
pub fn check(root: &Cursor<'_>, report: &mut Report) {
    if let Some(old) = root.old {
        let mut of_old = Report::default();
        check_beneath(&Place::root(old), root.schema, &mut of_old);
        if !of_old.findings().is_empty() {
            return;
        }
    }
    check_beneath(&root.place(), root.schema, report);
}

fn check_beneath(place: &Place<'_>, schema: &Schema, report: &mut Report) {
    for (as_field, as_entry) in place.fields().zip(place.entries()) {
        match (schema.property(as_field.key()), schema.additional_properties()) {
            (Some(property), _) => check_beneath(&as_field, property.schema(), report),
            (None, Some(entry_schema)) => check_beneath(&as_entry, entry_schema, report),
            (None, None) => {}
        }
    }
    let Some(item_schema) = schema.items() else { return };
    if schema.list_type != ListType::Atomic {
        check_list(place, &schema.list_type, report);
    }
    for item in place.items() {
        check_beneath(&item, item_schema, report);
    }
}

/// Only the second of each value is reported.
fn check_list(list: &Place<'_>, list_type: &ListType, report: &mut Report) {
    let mut seen = HashMap::<String, Vec<usize>>::new();
    let values = list.value().into_iter().flat_map(Value::items);
    for (index, (value, item)) in values.zip(list.items()).enumerate() {
        let indexes = seen.entry(identity(value, list_type)).or_default();
        if let [first] = indexes[..] {
            let detail = match list_type {
                ListType::Map(keys) => format!("item {first} has the same {}", keys.join(" and ")),
                _ => format!("item {first} is the same"),
            };
            report.duplicate(&LIST_TYPE, &item, detail);
        }
        indexes.push(index);
    }
}
