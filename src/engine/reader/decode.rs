//! The types that a field can have.

use std::fmt;

use super::field::Reading;
use super::{Entries, Field, Member, Model, Place, Reader};
use crate::field::{Quantity, QuantityLiteral};
use crate::json::{Document, Type, Value};

/// A type that a JSON value can be read as.
pub trait Decode<'a>: Copy + 'a {
    /// Reads `value`, which is not `null`. On a fault it tells the reader, and returns `None`.
    fn decode(value: Value<'a>, place: &Place<'a>, reader: &mut Reader<'a, '_>) -> Option<Self>;

    /// Reads a `null` as `{}`, if this type is an object.
    fn empty(_: &Place<'a>, _: &mut Reader<'a, '_>) -> Option<Self> {
        None
    }
}

impl<'a, T: Decode<'a>> Member<'a> for Field<'a, T> {
    fn read(place: Place<'a>, reader: &mut Reader<'a, '_>) -> Self {
        let reading = match place.value() {
            Some(value) => T::decode(value, &place, reader).map_or(Reading::Unreadable, Reading::Present),
            None => Reading::Unwritten,
        };
        Self { place, reading }
    }
}

impl<'a> Decode<'a> for &'a str {
    fn decode(value: Value<'a>, place: &Place<'a>, reader: &mut Reader<'a, '_>) -> Option<Self> {
        value.as_str().or_else(|| reader.wrong_type(place, "a string"))
    }
}

macro_rules! decode_scalars {
    ($($type:ty: $read:ident, $expected:literal;)*) => {$(
        impl<'a> Decode<'a> for $type {
            fn decode(value: Value<'a>, place: &Place<'a>, reader: &mut Reader<'a, '_>) -> Option<Self> {
                let unquoted = || unquote(value, reader)?.root().$read();
                value.$read().or_else(unquoted).or_else(|| reader.wrong_type(place, $expected))
            }
        }
    )*};
}

/// The JSON inside a string, in a dialect that allows it. As in protobuf, a number may also be infinite.
#[cold]
fn unquote(value: Value<'_>, reader: &Reader<'_, '_>) -> Option<Document> {
    if !reader.dialect.unquotes_scalars {
        return None;
    }
    let json = match value.as_str()? {
        "Infinity" => "1e999",
        "-Infinity" => "-1e999",
        text => text,
    };
    Document::parse(json).ok()
}

decode_scalars! {
    bool: as_bool, "a boolean";
    f64: as_f64, "a number";
    i32: as_integer, "a 32-bit integer";
    i64: as_integer, "a 64-bit integer";
    u32: as_integer, "an unsigned 32-bit integer";
    u64: as_integer, "an unsigned 64-bit integer";
}

impl<'a, M: Model<'a>> Decode<'a> for &'a M {
    fn decode(value: Value<'a>, place: &Place<'a>, reader: &mut Reader<'a, '_>) -> Option<Self> {
        if value.json_type() != Type::Object {
            return reader.wrong_type(place, "an object");
        }
        read_model(place, reader)
    }

    fn empty(place: &Place<'a>, reader: &mut Reader<'a, '_>) -> Option<Self> {
        read_model(place, reader)
    }
}

fn read_model<'a, M: Model<'a>>(place: &Place<'a>, reader: &mut Reader<'a, '_>) -> Option<&'a M> {
    reader.spend(place, size_of::<M>())?;
    Some(reader.arena.alloc(M::read_fields(*place, reader)))
}

impl<'a, T: Decode<'a>> Decode<'a> for &'a [Field<'a, T>] {
    fn decode(value: Value<'a>, place: &Place<'a>, reader: &mut Reader<'a, '_>) -> Option<Self> {
        match value.json_type() {
            Type::Array => {}
            _ if reader.dialect.wraps_single_items => {
                return Some(read_all(place, std::iter::once(*place), reader)?);
            }
            _ => return reader.wrong_type(place, "a list"),
        }
        let items = read_all(place, reader.arena.alloc(*place).items(), reader)?;
        for item in items.iter_mut().filter(|item| matches!(item.reading, Reading::Unwritten)) {
            if reader.dialect.null_objects_are_empty
                && let Some(empty) = T::empty(&item.place, reader)
            {
                item.reading = Reading::Present(empty);
            } else if !reader.dialect.null_items_are_absent {
                reader.wrong_type::<()>(&item.place, "a value");
                item.reading = Reading::Unreadable;
            }
        }
        Some(items)
    }
}

impl<'a, T: Decode<'a>> Decode<'a> for Entries<'a, T> {
    fn decode(value: Value<'a>, place: &Place<'a>, reader: &mut Reader<'a, '_>) -> Option<Self> {
        if value.json_type() != Type::Object {
            return reader.wrong_type(place, "a map");
        }
        let keeps_null = reader.dialect.keeps_null_entries;
        let places =
            reader.arena.alloc(*place).entries().filter(move |entry| keeps_null || entry.value().is_some());
        let entries = read_all(place, places, reader)?;
        entries.sort_unstable_by_key(|entry| entry.place.key());
        Some(Self(entries))
    }
}

fn read_all<'a, T: Decode<'a>>(
    parent: &Place<'a>,
    mut places: impl Iterator<Item = Place<'a>> + Clone,
    reader: &mut Reader<'a, '_>,
) -> Option<&'a mut [Field<'a, T>]> {
    let count = places.clone().count();
    reader.spend(parent, count * size_of::<Field<'a, T>>())?;
    Some(reader.arena.alloc_slice_fill_with(count, |_| Field::read(places.next().unwrap_or(*parent), reader)))
}

/// Kubernetes' int-or-string. `1` differs from `"1"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum IntOrString<'a> {
    Int(i32),
    String(&'a str),
}

impl<'a> Decode<'a> for IntOrString<'a> {
    fn decode(value: Value<'a>, place: &Place<'a>, reader: &mut Reader<'a, '_>) -> Option<Self> {
        let read = value.as_str().map(Self::String).or_else(|| value.as_integer().map(Self::Int));
        read.or_else(|| reader.wrong_type(place, "a string or a 32-bit integer"))
    }
}

/// A quantity in a custom resource: an integer, or a string such as `500m`. It prints as it was written.
#[derive(Clone, Copy, Debug)]
pub struct Amount<'a> {
    text: &'a str,
    literal: QuantityLiteral<'a>,
}

impl Amount<'_> {
    /// The exact value.
    pub fn quantity(self) -> Quantity {
        self.literal.amount()
    }
}

impl<'a> Decode<'a> for Amount<'a> {
    fn decode(value: Value<'a>, place: &Place<'a>, reader: &mut Reader<'a, '_>) -> Option<Self> {
        let text = value.as_str().map(str::trim).or_else(|| value.as_integer::<i64>().and(value.as_number()));
        let amount = text.and_then(|text| Some(Self { text, literal: QuantityLiteral::new(text)? }));
        amount.or_else(|| reader.wrong_type(place, r#"an integer or a quantity such as "500m" or "8Gi""#))
    }
}

impl fmt::Display for Amount<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::field::text::Printable::new(self.text, 64).fmt(f)
    }
}
