//! The fields of a model, each of which is present, absent or unreadable.

use std::ops::Deref;

use super::{Located, Place};
use crate::json::Type;

/// A value of type `T`, or the place where it is missing.
///
/// `null` is absent. A value of the wrong type, and everything beneath it, is neither present nor absent.
#[derive(Clone, Copy, Debug)]
pub struct Field<'a, T> {
    /// Where it is.
    pub place: Place<'a>,
    pub(super) reading: Reading<T>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Reading<T> {
    Present(T),
    /// Nothing is written. Whether that makes it absent depends on its ancestors, and is seldom asked.
    Unwritten,
    /// What is written counts for nothing.
    Ignored,
    Unreadable,
}

/// A list, each of whose items has a place of its own.
pub type List<'a, T> = Field<'a, &'a [Field<'a, T>]>;

/// A map with string keys.
pub type Map<'a, T> = Field<'a, Entries<'a, T>>;

/// The entries of a [`Map`].
#[derive(Clone, Copy, Debug)]
pub struct Entries<'a, T>(pub(super) &'a [Field<'a, T>]);

impl<'a, T: Copy> Field<'a, T> {
    /// A field that is absent whatever is written, for a [`Member`](super::Member) that drops some values.
    pub fn ignored(place: Place<'a>) -> Self {
        Self { place, reading: Reading::Ignored }
    }

    /// A field that no rule is to speak of, for a [`Member`](super::Member) that has reported it.
    pub fn unreadable(place: Place<'a>) -> Self {
        Self { place, reading: Reading::Unreadable }
    }

    /// The value, if it is present.
    pub fn get(&self) -> Option<T> {
        match self.reading {
            Reading::Present(value) => Some(value),
            Reading::Unwritten | Reading::Ignored | Reading::Unreadable => None,
        }
    }

    /// The value, or `default` if it is absent, or `None` if it is unreadable.
    pub fn or(&self, default: T) -> Option<T> {
        self.readable().map(|value| value.unwrap_or(default))
    }

    /// Whether the value is there and what it is, or `None` if it is unreadable.
    pub fn readable(&self) -> Option<Option<T>> {
        self.get().map(Some).or_else(|| self.is_absent().then_some(None))
    }

    /// Whether a value of the right type is written.
    pub fn is_present(&self) -> bool {
        self.get().is_some()
    }

    /// Whether the value is missing.
    pub fn is_absent(&self) -> bool {
        match self.reading {
            Reading::Unwritten => self.place.is_vacant(),
            Reading::Ignored => true,
            Reading::Present(_) | Reading::Unreadable => false,
        }
    }

    /// Whether the value, or one above it, has the wrong type.
    pub fn is_unreadable(&self) -> bool {
        self.readable().is_none()
    }
}

impl<'a> Field<'a, &'a str> {
    /// The text, unless it is empty.
    pub fn non_empty(&self) -> Option<&'a str> {
        self.get().filter(|text| !text.is_empty())
    }

    /// The text, or `default` if it is absent or empty, or `None` if it is unreadable.
    pub fn non_empty_or(&self, default: &'a str) -> Option<&'a str> {
        self.or("").map(|text| if text.is_empty() { default } else { text })
    }

    /// Whether it is absent or `""`.
    pub fn is_empty(&self) -> bool {
        self.or("") == Some("")
    }
}

impl<'a, T: Copy> List<'a, T> {
    /// Every item, with its place. A list that is absent or unreadable has none.
    pub fn items(&self) -> &'a [Field<'a, T>] {
        self.get().unwrap_or_default()
    }

    /// The items that are present.
    pub fn values(&self) -> impl Iterator<Item = T> + Clone + use<'a, T> {
        self.items().iter().filter_map(Field::get)
    }

    /// The items that are present, each with its place.
    pub fn placed(&self) -> impl Iterator<Item = (&'a Place<'a>, T)> + Clone + use<'a, T> {
        self.items().iter().filter_map(|item| Some((&item.place, item.get()?)))
    }

    /// Whether it is absent or `[]`.
    pub fn is_empty(&self) -> bool {
        self.or(&[]).is_some_and(<[_]>::is_empty)
    }

    /// Whether it is absent, or all of its items are.
    pub fn holds_nothing(&self) -> bool {
        self.or(&[]).is_some_and(|items| items.iter().all(Field::is_absent))
    }

    /// Whether the list or one of its items is unreadable, so that [`values`](Self::values) may lack some.
    pub fn has_gaps(&self) -> bool {
        self.is_unreadable() || self.items().iter().any(Field::is_unreadable)
    }
}

impl<'a, T: Copy> Map<'a, T> {
    /// Every entry, sorted by its [`key`](Place::key). A map that is absent or unreadable has none.
    pub fn entries(&self) -> &'a [Field<'a, T>] {
        self.get().map_or(&[], |entries| entries.0)
    }

    /// The entry under `key`, or the place where it is missing.
    pub fn entry<'s>(&'s self, key: &'s str) -> Field<'s, T> {
        match self.entries().binary_search_by_key(&key, |entry| entry.place.key()) {
            Ok(position) => self.entries()[position],
            Err(_) if self.is_unreadable() => Field::unreadable(self.place.entry(key)),
            Err(_) => Field { place: self.place.entry(key), reading: Reading::Unwritten },
        }
    }

    /// Whether it is absent or `{}`.
    pub fn is_empty(&self) -> bool {
        !self.is_unreadable() && self.entries().is_empty()
    }
}

/// An object that reads as an empty one when it is absent, so that rules can reach the fields inside it.
#[derive(Debug)]
pub struct Section<'a, M> {
    /// Where it is.
    pub place: Place<'a>,
    pub(super) model: &'a M,
}

impl<'a, M> Section<'a, M> {
    /// The object, if it is written.
    pub fn get(&self) -> Option<&'a M> {
        self.is_present().then_some(self.model)
    }

    /// The object, written or not, for as long as the arena lives.
    pub fn model(&self) -> &'a M {
        self.model
    }

    /// Whether an object is written, even `{}`.
    pub fn is_present(&self) -> bool {
        self.place.value().is_some_and(|value| value.json_type() == Type::Object)
    }

    /// Whether the object is missing.
    pub fn is_absent(&self) -> bool {
        self.place.is_vacant()
    }

    /// Whether the value, or one above it, is no object.
    pub fn is_unreadable(&self) -> bool {
        !self.is_present() && !self.is_absent()
    }
}

impl<M> Clone for Section<'_, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M> Copy for Section<'_, M> {}

impl<M> Deref for Section<'_, M> {
    type Target = M;

    fn deref(&self) -> &M {
        self.model
    }
}

impl<T> Located for Field<'_, T> {
    fn place(&self) -> Place<'_> {
        self.place
    }
}

impl<M> Located for Section<'_, M> {
    fn place(&self) -> Place<'_> {
        self.place
    }
}
