//! What an unquoted word means to kubectl, whose YAML is version 1.1 with Go's numbers.

use std::borrow::Cow;
use std::fmt::Write;

use crate::field::Shown;

/// A value that is no list and no map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar<'a> {
    Null,
    Bool(bool),
    Integer(i64),
    Float(f64),
    String(&'a str),
}

impl<'a> Scalar<'a> {
    /// The meaning of a scalar with no quotes and no tag.
    pub fn of_plain(text: &'a str) -> Self {
        match text {
            "" | "~" | "null" | "Null" | "NULL" => Self::Null,
            "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
                Self::Bool(true)
            }
            "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
                Self::Bool(false)
            }
            ".nan" | ".NaN" | ".NAN" => Self::Float(f64::NAN),
            ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Self::Float(f64::INFINITY),
            "-.inf" | "-.Inf" | "-.INF" => Self::Float(f64::NEG_INFINITY),
            _ if text.starts_with(|first| matches!(first, '0'..='9' | '+' | '-' | '.')) => {
                let digits = if text.contains('_') { text.replace('_', "").into() } else { Cow::from(text) };
                Self::of_number(&digits).unwrap_or(Self::String(text))
            }
            _ => Self::String(text),
        }
    }

    /// The meaning of a scalar with the tag `!!name`, if it can be of that type.
    pub fn of_tagged(name: &str, text: &'a str) -> Option<Self> {
        match (name, Self::of_plain(text)) {
            ("null", scalar @ Self::Null)
            | ("bool", scalar @ Self::Bool(_))
            | ("int", scalar @ Self::Integer(_))
            | ("float", scalar @ (Self::Integer(_) | Self::Float(_))) => Some(scalar),
            ("null" | "bool" | "int" | "float", _) => None,
            _ => Some(Self::String(text)),
        }
    }

    /// A number, unless it overflows: that is how a commit hash such as `123e456` stays a string.
    pub fn of_number(text: &str) -> Option<Self> {
        match integer(text) {
            Some(whole) => Some(i64::try_from(whole).map_or(Self::Float(whole as f64), Self::Integer)),
            None => text.parse().ok().filter(|float: &f64| float.is_finite()).map(Self::Float),
        }
    }

    /// The name that it gives a member of an object. `null` gives none.
    pub fn as_key(self) -> Option<Cow<'a, str>> {
        Some(match self {
            Self::Null => return None,
            Self::String(text) => text.into(),
            Self::Bool(flag) => flag.to_string().into(),
            Self::Integer(number) => number.to_string().into(),
            // kubectl keeps only the digits of a 32-bit float.
            Self::Float(number) => {
                Shown::from((number as f32).to_string().parse().unwrap_or(number)).to_string().into()
            }
        })
    }

    /// Appends it as kubectl sends it, where `8.0` is `8`.
    pub fn write_json(self, out: &mut String) {
        let _ = match self {
            Self::Null => out.write_str("null"),
            Self::Bool(flag) => write!(out, "{flag}"),
            Self::Integer(number) => write!(out, "{number}"),
            Self::Float(0.0) => out.write_str("0"),
            Self::Float(number) if (1e-6..1e21).contains(&number.abs()) => write!(out, "{number}"),
            Self::Float(number) => write!(out, "{number:e}"),
            Self::String(text) if needs_escapes(text) => write!(out, "{}", serde_json::Value::from(text)),
            Self::String(text) => return out.extend(["\"", text, "\""]),
        };
    }
}

fn needs_escapes(text: &str) -> bool {
    text.bytes().fold(false, |found, byte| found | matches!(byte, ..b' ' | b'"' | b'\\'))
}

/// Go's `ParseInt` or `ParseUint` with base 0.
fn integer(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    if digits.starts_with('+') {
        return None;
    }
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok()?);
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}
