//! What is left of a built-in object once the API server has read it into its Go types and written it out again.
//!
//! Unknown fields and values of the wrong type stay as they are: the server would refuse the object, and no rule
//! should pass it for that reason.

use super::{defaults, quantity};
use crate::json::Draft;
use crate::kinds::{Schema, ValueType};

/// Drops nulls and the zero values that Go omits, spells quantities as the server does, and adds the defaults.
pub fn decode(value: &mut Draft<'_>, schema: &'static Schema) {
    match (schema.value_type, schema.additional_properties(), schema.items()) {
        (ValueType::Object, None, _) => decode_structure(value, schema),
        (ValueType::Object, Some(entry_schema), _) => {
            for (_, entry) in value.members_mut().into_iter().flatten() {
                decode_element(entry, entry_schema);
            }
        }
        (ValueType::Array, _, Some(item_schema)) => {
            for item in value.items_mut().into_iter().flatten() {
                decode_element(item, item_schema);
            }
        }
        (ValueType::Quantity, ..) => quantity::respell(value),
        (ValueType::String, ..) if schema.format == "byte" => drop_line_breaks(value),
        _ => {}
    }
}

fn decode_structure(value: &mut Draft<'_>, schema: &'static Schema) {
    let Some(members) = value.members_mut() else { return };
    members.retain_mut(|(name, member)| {
        let Some(property) = schema.property(name) else { return true };
        decode(member, property.schema());
        let is_omitted = property.drops_zero() && is_zero(member, property.schema());
        !member.is_null() && !is_omitted
    });
    for property in schema.properties() {
        if let Some(unset) = property.unset_value()
            && !value.has(&property.name)
        {
            let mut member = Draft::from(unset);
            decode(&mut member, property.schema());
            value.set(&property.name, member);
        }
    }
    defaults::apply(schema.name, value);
}

/// In a list or a map, a null is the zero value.
fn decode_element(element: &mut Draft<'_>, schema: &'static Schema) {
    if element.is_null() {
        *element = match schema.value_type {
            ValueType::Object => Draft::EMPTY,
            ValueType::String => "".into(),
            ValueType::Quantity => "0".into(),
            ValueType::Integer | ValueType::Number | ValueType::IntOrString => Draft::Integer(0),
            ValueType::Boolean => false.into(),
            ValueType::Array | ValueType::Any => Draft::Null,
        };
    }
    decode(element, schema);
}

/// Lists and maps have been opened by [`decode`].
fn is_zero(value: &Draft<'_>, schema: &Schema) -> bool {
    match (schema.value_type, value) {
        (ValueType::Object, Draft::Object(entries)) => entries.is_empty(),
        (ValueType::Array, Draft::List(items)) => items.is_empty(),
        (ValueType::String, _) => value.as_str() == Some("") && schema.format != "date-time",
        (ValueType::Integer | ValueType::Number, _) => value.as_integer() == Some(0),
        (ValueType::Boolean, _) => value.as_bool() == Some(false),
        _ => false,
    }
}

fn drop_line_breaks(base64: &mut Draft<'_>) {
    const BREAKS: [char; 2] = ['\r', '\n'];
    if let Some(text) = base64.as_str()
        && text.contains(BREAKS)
    {
        *base64 = text.replace(BREAKS, "").into();
    }
}
