//! One fault of one field, in Kubernetes' terms.

use std::fmt::{self, Write};

use super::text::{Printable, Quoted};
use super::{Path, Shown};

/// Room for an explanation that names every node of a large cluster.
const MAX_DETAIL: usize = 4096;

/// The type of a cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Reason {
    /// A value is missing.
    Required,
    /// A value is malformed or out of range.
    Invalid,
    /// A value is not one of a known set.
    NotSupported,
    /// A value repeats another that it must differ from.
    Duplicate,
    /// A well-formed value, or a change to it, is not allowed here.
    Forbidden,
    /// A value names something that does not exist.
    NotFound,
    /// A string is too long.
    TooLong,
    /// A list or map has too many items.
    TooMany,
    /// A value has the wrong JSON type.
    TypeInvalid,
    /// The rule did not run, so nothing is known of the value.
    NotChecked,
    /// fieldgate itself failed.
    Internal,
}

impl Reason {
    /// The name in a `Status` cause, and in our JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Required => "FieldValueRequired",
            Self::Invalid => "FieldValueInvalid",
            Self::NotSupported => "FieldValueNotSupported",
            Self::Duplicate => "FieldValueDuplicate",
            Self::Forbidden => "FieldValueForbidden",
            Self::NotFound => "FieldValueNotFound",
            Self::TooLong => "FieldValueTooLong",
            Self::TooMany => "FieldValueTooMany",
            Self::TypeInvalid => "FieldValueTypeInvalid",
            Self::NotChecked => "NotChecked",
            Self::Internal => "InternalError",
        }
    }

    fn heading(self) -> &'static str {
        match self {
            Self::Required => "Required value",
            Self::Invalid | Self::TypeInvalid => "Invalid value",
            Self::NotSupported => "Unsupported value",
            Self::Duplicate => "Duplicate value",
            Self::Forbidden => "Forbidden",
            Self::NotFound => "Not found",
            Self::TooLong => "Too long",
            Self::TooMany => "Too many",
            Self::NotChecked => "Not checked",
            Self::Internal => "Internal error",
        }
    }

    fn shows_value(self) -> bool {
        !matches!(self, Self::Required | Self::Forbidden | Self::TooLong | Self::NotChecked | Self::Internal)
    }
}

/// A fault at a field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// Where the fault is.
    pub field: Path,
    /// What type of fault it is.
    pub reason: Reason,
    /// The offending value, if it may be shown.
    pub value: Option<Shown>,
    /// What must hold, in lower case and without a full stop. It may be empty.
    pub detail: String,
}

impl Violation {
    /// The text without the field: `Invalid value: 301: must be at most 300`.
    pub fn message(&self) -> String {
        let mut message = self.reason.heading().to_owned();
        if let Some(value) = &self.value
            && self.reason.shows_value()
        {
            let _ = write!(message, ": {value}");
        }
        if !self.detail.is_empty() {
            let _ = write!(message, ": {}", Printable::new(&self.detail, MAX_DETAIL));
        }
        message
    }

    /// The detail of a [`Reason::NotSupported`].
    pub fn supported_values(values: &[&str]) -> String {
        if values.is_empty() {
            return String::new();
        }
        let quoted: Vec<String> = values.iter().map(|value| Quoted(value).to_string()).collect();
        format!("supported values: {}", quoted.join(", "))
    }

    /// The detail of a [`Reason::TooLong`].
    pub fn at_most_bytes(max: usize) -> String {
        format!("may not be more than {max} byte{}", if max == 1 { "" } else { "s" })
    }

    /// The detail of a [`Reason::TooMany`].
    pub fn at_most_items(max: usize) -> String {
        format!("must have at most {max} item{}", if max == 1 { "" } else { "s" })
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.field.segments().is_empty() {
            write!(f, "{}: ", self.field)?;
        }
        f.write_str(&self.message())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::Reason::*;
    use super::*;
    use crate::field::vectors;

    fn shown(vector: &Value) -> Option<Shown> {
        Some(match vector.get("value").or(vector.get("actual").filter(|count| count.is_u64()))? {
            Value::String(text) => text.as_str().into(),
            number if vector["valueType"] == "float64" => number.as_f64()?.into(),
            other => Shown::json(other),
        })
    }

    fn detail(vector: &Value, reason: Reason) -> String {
        match (reason, vector["max"].as_u64(), vector["supported"].as_array()) {
            (TooLong, Some(max), _) => Violation::at_most_bytes(max as usize),
            (TooMany, Some(max), _) => Violation::at_most_items(max as usize),
            (NotSupported, _, Some(values)) => {
                Violation::supported_values(&values.iter().filter_map(Value::as_str).collect::<Vec<_>>())
            }
            _ => vector["detail"].as_str().unwrap().to_owned(),
        }
    }

    #[test]
    fn messages_are_worded_as_kubernetes_does() {
        let reasons = [
            Required,
            Invalid,
            NotSupported,
            Duplicate,
            Forbidden,
            NotFound,
            TooLong,
            TooMany,
            TypeInvalid,
            Internal,
        ];
        for vector in vectors("field-errors").iter().filter(|vector| vector["kind"] == "error") {
            let reason = *reasons.iter().find(|reason| vector["reason"] == reason.as_str()).unwrap();
            let violation = Violation {
                field: Path::default(),
                reason,
                value: shown(vector),
                detail: detail(vector, reason),
            };
            // Go's JSON encoder escapes for HTML, which only makes a list harder to read.
            let expected = vector["message"].as_str().unwrap().replace(r"\u003ca\u0026b\u003e", "<a&b>");
            assert_eq!(violation.message(), expected);
        }
    }
}
