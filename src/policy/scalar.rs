//! Values that have an order: numbers, and what `as` parses.

use std::cmp::Ordering;

use crate::field::Quantity;
use crate::field::time::go_duration;
use crate::json::Value;

/// How a value is read before it is compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Number,
    Quantity,
    Duration,
    Version,
}

/// Why a value cannot be read in a notation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unreadable {
    WrongType,
    Malformed,
}

/// A value in one of the notations. It has no order with one in another.
#[derive(Clone, Debug)]
pub enum Scalar {
    Integer(i128),
    Float(f64),
    Quantity(Quantity),
    Nanoseconds(i64),
    Version(semver::Version),
}

impl Notation {
    /// The notation that `as` names.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "Quantity" => Some(Self::Quantity),
            "Duration" => Some(Self::Duration),
            "Version" => Some(Self::Version),
            _ => None,
        }
    }

    /// What a value must be, in a sentence.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Number => "a number",
            Self::Quantity => r#"a quantity such as "500m" or "8Gi""#,
            Self::Duration => r#"a duration such as "90s" or "1h30m""#,
            Self::Version => r#"a version such as "15.4" or "v2.0.0-rc.1""#,
        }
    }

    pub fn read(self, value: Value<'_>) -> Result<Scalar, Unreadable> {
        let parsed = match (self, value.as_str(), value.as_number()) {
            (Self::Number, _, Some(_)) => {
                value.as_integer().map(Scalar::Integer).or_else(|| value.as_f64().map(Scalar::Float))
            }
            (Self::Quantity, Some(text), _) | (Self::Quantity, _, Some(text)) => {
                Quantity::parse(text.trim()).map(Scalar::Quantity)
            }
            (Self::Duration, Some(text), _) => go_duration(text).map(Scalar::Nanoseconds),
            (Self::Version, Some(text), _) => version(text).map(Scalar::Version),
            _ => return Err(Unreadable::WrongType),
        };
        parsed.ok_or(Unreadable::Malformed)
    }
}

impl PartialEq for Scalar {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Scalar {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => a.partial_cmp(b),
            (Self::Float(a), Self::Float(b)) => a.partial_cmp(b),
            (Self::Integer(a), Self::Float(b)) => (*a as f64).partial_cmp(b),
            (Self::Float(a), Self::Integer(b)) => a.partial_cmp(&(*b as f64)),
            (Self::Quantity(a), Self::Quantity(b)) => a.partial_cmp(b),
            (Self::Nanoseconds(a), Self::Nanoseconds(b)) => a.partial_cmp(b),
            (Self::Version(a), Self::Version(b)) => a.partial_cmp(b),
            _ => None,
        }
    }
}

/// An optional `v`, one to three numbers, and an optional SemVer pre-release.
fn version(text: &str) -> Option<semver::Version> {
    let text = text.strip_prefix('v').unwrap_or(text);
    let (numbers, pre) = match text.split_once('-') {
        Some((_, "")) => return None,
        Some((numbers, pre)) => (numbers, semver::Prerelease::new(pre).ok()?),
        None => (text, semver::Prerelease::EMPTY),
    };
    let mut parts = [0; 3];
    for (position, number) in numbers.split('.').enumerate() {
        if number.starts_with('+') {
            return None;
        }
        *parts.get_mut(position)? = number.parse().ok()?;
    }
    let [major, minor, patch] = parts;
    Some(semver::Version { pre, ..semver::Version::new(major, minor, patch) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_ordered_as_semver_orders_them() {
        let ascending = ["0", "1-2", "1.0-10", "v1-a", "1-a.1", "1-a-b", "1", "1.0.1", "1.04", "1.10", "v2"];
        let versions = ascending.map(|text| version(text).unwrap());
        assert!(versions.is_sorted_by(|a, b| a < b));
        for text in ["", "v", "V1", "1.", "1..2", "+1", "1.+2", "1-", "1-a..b", "1-a+b", " 1", "1.2.3.4"] {
            assert_eq!(version(text), None, "{text}");
        }
    }
}
