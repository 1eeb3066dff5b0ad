//! Holding a policy to the schema of its own CRD: keys, types and enumerations.

use crate::engine::Report;
use crate::engine::builtin::POLICY_VALID;
use crate::engine::reader::Place;
use crate::field::names::did_you_mean;
use crate::field::{Reason, Violation};
use crate::json::{Type, Value};
use crate::kinds::{Schema, ValueType};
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
    if !place.value().is_some_and(|value| schema.value_type.admits(value)) {
        if schema.value_type == ValueType::Any {
            report.required(&POLICY_VALID, place, "");
        } else {
            let detail = format!("must be {}, not {}", schema.value_type.phrase(), found.phrase());
            report.add(&POLICY_VALID, Reason::TypeInvalid, place, detail);
        }
        return;
    }

    let choices: Vec<&str> = schema.enumeration().filter_map(Value::as_str).collect();
    let text = place.value().and_then(Value::as_str);
    if !choices.is_empty() && !text.is_some_and(|text| choices.contains(&text)) {
        report.not_supported(&POLICY_VALID, place, &choices);
    }
    if let Some(item_schema) = schema.items() {
        place.items().for_each(|item| check(&item, item_schema, report));
    }
    if let Some(entry_schema) = schema.additional_properties() {
        place.entries().for_each(|entry| check(&entry, entry_schema, report));
    }
    if !schema.properties().is_empty() {
        check_fields(place, schema, report);
    }
    for field in schema.required.iter().map(|name| place.field(name)) {
        if field.value().is_none() {
            report.required(&POLICY_VALID, &field, "");
        }
    }
}

fn check_fields(place: &Place<'_>, schema: &Schema, report: &mut Report) {
    let is_rule = schema.property("when").is_some();
    for field in place.fields().take(MAX_FIELDS) {
        match schema.property(field.key()) {
            Some(_) if field.value().is_none() => {}
            Some(property) => check(&field, property.schema(), report),
            None if is_rule && field.key() == "rules" => {
                let detail = format!("rules may be nested at most {MAX_RULE_NESTING} deep");
                report.forbidden(&POLICY_VALID, &field, detail);
            }
            None => {
                let hint = did_you_mean(field.key(), schema.property_names());
                report.forbidden(&POLICY_VALID, &field, format!("unknown field{hint}"));
            }
        }
    }
}
