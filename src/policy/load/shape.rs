//! Holding a policy to the schema of its own CRD: keys, types and enumerations.

use serde_json::Value as Schema;

use crate::engine::Report;
use crate::engine::builtin::POLICY_VALID;
use crate::engine::reader::Place;
use crate::field::names::did_you_mean;
use crate::field::{Reason, Violation};
use crate::json::{Type, Value};
use crate::policy::crd::MAX_RULE_NESTING;

/// No structure has this many fields, so past it enough unknown ones have been reported.
const MAX_FIELDS: usize = 100;

/// What in `object` does not fit a schema of types, enumerations, and known and required keys.
pub fn misfits(object: Value<'_>, schema: &Schema) -> Vec<Violation> {
    let mut report = Report::default();
    check(&Place::root(object), schema, &mut report);
    report.into_violations()
}

/// Reports what does not fit `schema`. It recurses only as deep as the schema goes.
pub fn check(place: &Place<'_>, schema: &Schema, report: &mut Report) {
    let found = place.value().map_or(Type::Null, Value::json_type);
    let expected = match schema["type"].as_str() {
        Some("object") => Type::Object,
        Some("array") => Type::Array,
        Some("string") => Type::String,
        Some("boolean") => Type::Bool,
        _ if found == Type::Null => {
            report.required(&POLICY_VALID, place, "");
            return;
        }
        _ => return,
    };
    if found != expected {
        let detail = format!("must be {}, not {}", expected.phrase(), found.phrase());
        report.add(&POLICY_VALID, Reason::TypeInvalid, place, detail);
        return;
    }

    let choices = texts(&schema["enum"]);
    if !choices.is_empty() && !place.value().and_then(Value::as_str).is_some_and(|it| choices.contains(&it)) {
        report.not_supported(&POLICY_VALID, place, &choices);
    }
    place.items().for_each(|item| check(&item, &schema["items"], report));
    match schema["properties"].as_object() {
        Some(properties) => check_fields(place, properties, report),
        None if schema["additionalProperties"].is_null() => {}
        None => place.entries().for_each(|entry| check(&entry, &schema["additionalProperties"], report)),
    }
    for field in texts(&schema["required"]).into_iter().map(|name| place.field(name)) {
        if field.value().is_none() {
            report.required(&POLICY_VALID, &field, "");
        }
    }
}

fn check_fields(place: &Place<'_>, properties: &serde_json::Map<String, Schema>, report: &mut Report) {
    for member in place.value().into_iter().flat_map(Value::members).take(MAX_FIELDS) {
        let name = member.key();
        match properties.get(name) {
            Some(_) if member.is_null() => {}
            Some(schema) => check(&place.field(name), schema, report),
            None if name == "rules" && properties.contains_key("when") => {
                let detail = format!("rules may be nested at most {MAX_RULE_NESTING} deep");
                report.forbidden(&POLICY_VALID, &place.field(name), detail);
            }
            None => {
                let hint = did_you_mean(name, properties.keys().map(String::as_str));
                report.forbidden(&POLICY_VALID, &place.field(name), format!("unknown field{hint}"));
            }
        }
    }
}

fn texts(list: &Schema) -> Vec<&str> {
    list.as_array().into_iter().flatten().filter_map(Schema::as_str).collect()
}
