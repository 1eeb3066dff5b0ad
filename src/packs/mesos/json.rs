//! Mesos's own way of reading JSON, which is more forgiving than protobuf's.

use std::ops::Deref;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::examples::{FRAMEWORK, ONLY_FRAMEWORK, OPERATOR_CALL};
use crate::engine::reader::{Decode, Dialect, Field, Located, Member, Place, Reader};
use crate::engine::{Class, rules};
use crate::field::{Reason, Violation};
use crate::json::Value;

rules! {
    REQUIRED = "mesos/json-required" {
        summary: "each field that Mesos's protobuf requires is written",
        why: "The master cannot parse the message otherwise. An empty string counts as written, and null \
            does not.",
        base: FRAMEWORK,
        failing: "spec: {framework_info: {user: null}}",
        passing: "spec: {framework_info: {user: ''}}",
    }
    TYPE = "mesos/json-type" {
        summary: "each value can be read as the type of its field",
        why: "The master cannot parse the message otherwise. An id is an object that holds a value, not a \
            string.",
        base: FRAMEWORK,
        failing: "spec: {framework_info: {id: F1}}",
        passing: "spec: {framework_info: {id: {value: F1}}}",
    }
    ENUM = "mesos/json-enum" {
        summary: "a required enum holds one of its names",
        why: "The master cannot parse the message otherwise. Names are in capitals.",
        base: OPERATOR_CALL,
        failing: "spec: {type: SET_QUOTA, set_quota: {quota_request: {guarantee: [{name: cpus, type: \
            scalar}]}}}",
        passing: "spec: {type: SET_QUOTA, set_quota: {quota_request: {guarantee: [{name: cpus, type: \
            SCALAR}]}}}",
    }
    BASE64 = "mesos/json-base64" {
        summary: "bytes are written in base64",
        why: "The master cannot parse the message otherwise. It takes the standard alphabet, with or without \
            padding.",
        given: ONLY_FRAMEWORK,
        failing: "spec: {type: MESSAGE, message: {agent_id: {value: S1}, executor_id: {value: E1}, data: \
            'stop!'}}",
        passing: "spec: {type: MESSAGE, message: {agent_id: {value: S1}, executor_id: {value: E1}, data: \
            c3RvcCE=}}",
    }
    IGNORED = "mesos/json-ignored" {
        class: Class::Advice,
        summary: "nothing is written that Mesos would ignore",
        why: "The master drops an unknown field, or an unknown name in an optional enum, without a word.",
        base: FRAMEWORK,
        failing: "spec: {framework_info: {failoverTimeout: 60}}",
        passing: "spec: {framework_info: {failover_timeout: 60}}",
    }
}

pub const DIALECT: Dialect = Dialect {
    unknown_field_rule: Some(&IGNORED),
    null_items_are_absent: true,
    wraps_single_items: true,
    unquotes_scalars: true,
    ..Dialect::kubernetes(&TYPE)
};

/// A field that protobuf requires. A missing one is reported, and is unreadable from then on.
#[derive(Clone, Copy)]
pub struct Required<'a, T>(Field<'a, T>);

impl<'a, T: Decode<'a>> Member<'a> for Required<'a, T> {
    fn read(place: Place<'a>, reader: &mut Reader<'a, '_>) -> Self {
        let field: Field<'a, T> = reader.read_at(place);
        if field.is_absent() {
            reader.reject::<()>(&REQUIRED, Reason::Required, &place, String::new());
            return Self(Field::unreadable(place));
        }
        Self(field)
    }
}

/// An optional enum, in which an unknown name is as good as none.
#[derive(Clone, Copy)]
pub struct Choice<'a, E>(Field<'a, E>);

impl<'a, E: Enumeration + Decode<'a>> Member<'a> for Choice<'a, E> {
    fn read(place: Place<'a>, reader: &mut Reader<'a, '_>) -> Self {
        if let Some(name) = place.value().and_then(Value::as_str).filter(|name| E::named(name).is_none()) {
            reader.ignore(&place, "name", name, E::NAMES);
            return Self(Field::ignored(place));
        }
        Self(reader.read_at(place))
    }
}

impl<E: Enumeration> Choice<'_, E> {
    /// Whether it holds `name`.
    pub fn is(&self, name: E) -> bool {
        self.get() == Some(name)
    }

    /// Whether it is absent or `UNKNOWN`, which Mesos mostly takes for the same.
    pub fn is_unset(&self) -> bool {
        self.is_absent() || self.get().is_some_and(|value| value.name() == "UNKNOWN")
    }

    /// What to say of one that is unset.
    pub fn expectation(&self) -> String {
        Violation::supported_values(E::NAMES.strip_prefix(&["UNKNOWN"]).unwrap_or(E::NAMES))
    }
}

macro_rules! fields {
    ($($wrapper:ident),*) => {$(
        impl<'a, T> Deref for $wrapper<'a, T> {
            type Target = Field<'a, T>;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl<T> Located for $wrapper<'_, T> {
            fn place(&self) -> Place<'_> {
                self.0.place
            }
        }
    )*};
}

fields!(Required, Choice);

/// An enum that [`enums!`] declares.
pub trait Enumeration: Copy + PartialEq {
    const NAMES: &'static [&'static str];

    fn named(name: &str) -> Option<Self>;

    fn name(self) -> &'static str;

    /// The field that holds the body of a message of this type: the name in lower case.
    fn body_field(self) -> String {
        self.name().to_ascii_lowercase()
    }
}

pub fn decode_enum<'a, E: Enumeration>(
    value: Value<'a>,
    place: &Place<'a>,
    reader: &mut Reader<'a, '_>,
) -> Option<E> {
    let name = value.as_str().or_else(|| reader.wrong_type(place, "a name"))?;
    E::named(name)
        .or_else(|| reader.reject(&ENUM, Reason::NotSupported, place, Violation::supported_values(E::NAMES)))
}

/// Declares enums whose variants are spelled as in JSON.
macro_rules! enums {
    ($($name:ident { $($variant:ident)+ })+) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[allow(non_camel_case_types, clippy::upper_case_acronyms, clippy::enum_variant_names)]
        pub enum $name { $($variant),+ }

        impl $crate::packs::mesos::json::Enumeration for $name {
            const NAMES: &'static [&'static str] = &[$(stringify!($variant)),+];

            fn named(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($variant) => Some(Self::$variant),)+
                    _ => None,
                }
            }

            fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }

        impl<'a> $crate::engine::reader::Decode<'a> for $name {
            fn decode(
                value: $crate::json::Value<'a>,
                place: &$crate::engine::reader::Place<'a>,
                reader: &mut $crate::engine::reader::Reader<'a, '_>,
            ) -> Option<Self> {
                $crate::packs::mesos::json::decode_enum(value, place, reader)
            }
        }
    )+};
}
pub(super) use enums;

/// Base64 text, up to its first `=`. It is decoded only if a rule looks inside.
#[derive(Clone, Copy)]
pub struct Bytes<'a>(&'a str);

/// As C's `isspace`, which unlike Rust's takes in the vertical tab.
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b'\t'..=b'\r' | b' ')
}

impl Bytes<'_> {
    pub fn to_vec(self) -> Vec<u8> {
        const LENIENT: GeneralPurpose = GeneralPurpose::new(
            &base64::alphabet::STANDARD,
            GeneralPurposeConfig::new()
                .with_decode_allow_trailing_bits(true)
                .with_decode_padding_mode(DecodePaddingMode::RequireNone),
        );
        let mut digits: Vec<u8> = self.0.bytes().filter(|byte| !is_space(*byte)).collect();
        // One digit left over makes no byte.
        digits.truncate(digits.len() - usize::from(digits.len() % 4 == 1));
        LENIENT.decode(digits).unwrap_or_default()
    }
}

impl<'a> Decode<'a> for Bytes<'a> {
    fn decode(value: Value<'a>, place: &Place<'a>, reader: &mut Reader<'a, '_>) -> Option<Self> {
        let text = value.as_str().or_else(|| reader.wrong_type(place, "a string in base64"))?;
        let digits = text.split_once('=').map_or(text, |(digits, _)| digits);
        if digits
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/') || is_space(byte))
        {
            return Some(Self(digits));
        }
        reader.reject(
            &BASE64,
            Reason::Invalid,
            place,
            "must be base64: letters, digits, '+' and '/'".to_owned(),
        )
    }
}
