//! Rules that test for a zero value, which the API server drops from many fields of its own kinds.

use crate::json::Value;
use crate::kinds::{Property, ValueType};

/// A rule that is written as if it could see `false`, `0` or `""`.
#[derive(Clone, Copy)]
pub enum ZeroTest {
    /// It is there to refuse that value, and lets an absent field pass.
    Refuses(ValueType),
    /// It allows that value, and refuses an absent field.
    Allows(ValueType),
}

impl ZeroTest {
    /// What a rule, as it is written, does about a zero value.
    pub fn of(rule: Value<'_>) -> Option<Self> {
        let choices = || rule.get("oneOf").into_iter().flat_map(Value::items);
        let is_only_choice = |json: &str| choices().map(Value::raw).eq([json]);
        if rule.get("required").and_then(Value::as_bool) == Some(true) {
            return choices().find_map(type_of_zero).map(Self::Allows);
        }
        if is_only_choice("true") || matches!(rule.text_at(&["expression"]).trim(), "self" | "self == true") {
            return Some(Self::Refuses(ValueType::Boolean));
        }
        let minimum = rule.get("minimum").and_then(Value::as_integer::<i64>);
        (minimum == Some(1)).then_some(Self::Refuses(ValueType::Integer))
    }

    /// Why the test does not work on `property`, which the policy calls `field`.
    pub fn mistake(self, property: &Property, field: &str) -> Option<String> {
        let (Self::Refuses(tested) | Self::Allows(tested)) = self;
        if !property.drops_zero() || property.schema().value_type != tested {
            return None;
        }
        let zero = match tested {
            ValueType::Boolean => "false",
            ValueType::Integer => "0",
            _ => "\"\"",
        };
        let advice = match self {
            Self::Refuses(_) => "so this rule never sees it; add required: true to refuse it",
            Self::Allows(_) => "so required can refuse it; leave required out",
        };
        Some(format!("the API server drops {zero} from {field}, {advice}"))
    }
}

fn type_of_zero(value: Value<'_>) -> Option<ValueType> {
    match value.raw() {
        "false" => Some(ValueType::Boolean),
        "0" => Some(ValueType::Integer),
        "\"\"" => Some(ValueType::String),
        _ => None,
    }
}
