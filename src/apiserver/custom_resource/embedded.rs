//! Objects inside a custom resource. No fault of theirs is ever ratcheted.

use super::cursor::Cursor;
use super::rules::EMBEDDED;
use crate::apiserver::built_in::metadata::{check_annotations, check_labels};
use crate::engine::Report;
use crate::engine::reader::{Located, Place};
use crate::field::names::is_dns1035_label;
use crate::json::{Type, Value};

pub fn check(cursor: &Cursor<'_>, report: &mut Report) {
    if cursor.schema.is_embedded_resource && !cursor.is_root() && cursor.value.json_type() == Type::Object {
        check_object(&cursor.place(), report);
    }
    cursor.for_each_child(|child| check(child, report));
}

fn check_object(object: &Place<'_>, report: &mut Report) {
    let is_api_version = |text: &str| !text.is_empty() && text.matches('/').count() <= 1;
    let is_kind = |text: &str| is_dns1035_label(&text.to_ascii_lowercase());
    check_type_field(
        &object.field("apiVersion"),
        is_api_version,
        "must be a version, or a group and a version",
        report,
    );
    check_type_field(
        &object.field("kind"),
        is_kind,
        "must be letters, digits and '-', and start with a letter",
        report,
    );

    let metadata = object.field("metadata");
    let name = metadata.field("name");
    if name
        .value()
        .and_then(Value::as_str)
        .is_some_and(|name| matches!(name, "." | "..") || name.contains(['/', '%']))
    {
        report.invalid(&EMBEDDED, &name, "may not be '.' or '..', nor hold '/' or '%'");
    }
    check_labels(&metadata.field("labels"), report);
    check_annotations(&metadata.field("annotations"), report);
}

fn check_type_field(field: &Place<'_>, is_valid: fn(&str) -> bool, demand: &str, report: &mut Report) {
    match field.value() {
        None => {
            report.required(&EMBEDDED, field, "");
        }
        Some(value) if !value.as_str().is_some_and(is_valid) => {
            report.invalid(&EMBEDDED, field, demand);
        }
        Some(_) => {}
    }
}
