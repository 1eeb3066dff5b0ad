//! Types that wrap another, and change what is known or told about reading it.

use std::ops::Deref;

use super::{Decode, Located, Member, Place, Reader};
use crate::json::Value;

/// A value that knows whether everything beneath it could be read, for rules that take it as one thing.
#[derive(Clone, Copy, Debug)]
pub struct Whole<T> {
    /// The value.
    pub inner: T,
    /// Whether nothing in it is unreadable.
    pub is_whole: bool,
}

impl<'a, T: Decode<'a>> Decode<'a> for Whole<T> {
    fn decode(value: Value<'a>, place: &Place<'a>, reader: &mut Reader<'a, '_>) -> Option<Self> {
        let before = reader.faults;
        let inner = T::decode(value, place, reader)?;
        Some(Self { inner, is_whole: reader.faults == before && reader.bytes_left.is_some() })
    }
}

impl<T> Deref for Whole<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.inner
    }
}

/// A field that may hold a secret. Whatever the reader reports at or beneath it is redacted.
#[derive(Clone, Copy, Debug)]
pub struct Redacted<T>(T);

impl<'a, T: Member<'a>> Member<'a> for Redacted<T> {
    fn read(place: Place<'a>, reader: &mut Reader<'a, '_>) -> Self {
        let outside = std::mem::replace(&mut reader.redacts, true);
        let field = T::read(place, reader);
        reader.redacts = outside;
        Self(field)
    }
}

impl<T> Deref for Redacted<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Located> Located for Redacted<T> {
    fn place(&self) -> Place<'_> {
        self.0.place()
    }
}
