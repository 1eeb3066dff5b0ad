//! The fields that pruning would drop, which kubectl has the API server refuse.

use crate::apiserver::built_in::decoding::{self, MAX_SLIPS, UNKNOWN_FIELD};
use crate::apiserver::built_in::slips::{self, Holder, Slip};
use crate::engine::Report;
use crate::engine::reader::Place;
use crate::json::{Type, Value};
use crate::kinds::{Schema, ValueType};

/// Reports them, and returns those that plainly mean another field.
pub fn check(manifest: Value<'_>, schema: &Schema, report: &mut Report) -> Vec<Slip> {
    let mut walk = Walk { report, slips: Vec::new() };
    walk.object(Holder { place: &Place::root(manifest), schema }, None, schema.preserves_unknown_fields);
    walk.slips
}

struct Walk<'r> {
    report: &'r mut Report,
    slips: Vec<Slip>,
}

impl Walk<'_> {
    /// What a list preserves, its items preserve too.
    fn value(&mut self, place: &Place<'_>, schema: &Schema, above: Holder<'_>, is_preserved: bool) {
        let Some(value) = place.value() else { return };
        let is_preserved = is_preserved || schema.preserves_unknown_fields;
        match (value.json_type(), schema.value_type) {
            (Type::Object, ValueType::Object | ValueType::Any) => {
                self.object(Holder { place, schema }, Some(above), is_preserved);
            }
            (Type::Array, ValueType::Array | ValueType::Any) => {
                for item in place.items() {
                    self.value(&item, schema.items().unwrap_or(schema), above, is_preserved);
                }
            }
            (Type::Object, expected) if !is_preserved => {
                for field in place.fields() {
                    let detail = format!("unknown field, as what holds it must be {}", expected.phrase());
                    self.report.forbidden(&UNKNOWN_FIELD, &field, detail);
                }
            }
            // Any other value of the wrong type is a fault of its own.
            _ => {}
        }
    }

    fn object(&mut self, here: Holder<'_>, above: Option<Holder<'_>>, is_preserved: bool) {
        let is_root = above.is_none();
        let is_resource = is_root || here.schema.is_embedded_resource;
        for (field, entry) in here.place.fields().zip(here.place.entries()) {
            match (field.key(), here.schema.property(field.key()), here.schema.additional_properties()) {
                ("metadata", ..) if is_resource && !is_root => decoding::check_metadata(&field, self.report),
                ("apiVersion" | "kind" | "metadata", ..) if is_resource => {}
                (_, Some(property), _) => self.value(&field, property.schema(), here, false),
                (_, None, Some(entry_schema)) => self.value(&entry, entry_schema, here, false),
                (_, None, None) if is_preserved => {}
                (name, None, None) => {
                    let slip =
                        if self.slips.len() < MAX_SLIPS { slips::explain(name, here, above) } else { None };
                    let hint = slip.as_ref().map(|slip| format!("; {}", slip.hint)).unwrap_or_default();
                    self.report.forbidden(&UNKNOWN_FIELD, &field, format!("unknown field{hint}"));
                    self.slips.extend(slip);
                }
            }
        }
    }
}
