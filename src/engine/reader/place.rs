//! Where a value is, or would be.

use crate::field::{Path, Segment};
use crate::json::{Type, Value};

/// A position in an object, whether or not anything is written there. It borrows the places above it.
#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    parent: Option<&'a Place<'a>>,
    step: Step<'a>,
}

#[derive(Clone, Copy, Debug)]
enum Step<'a> {
    Root(Value<'a>),
    Field(Value<'a>),
    Entry(Value<'a>),
    Item(u32, Value<'a>),
    UnwrittenField(&'a str),
    UnwrittenEntry(&'a str),
    UnwrittenItem(u32),
}

impl<'a> Place<'a> {
    /// The place of a whole object.
    pub fn root(object: Value<'a>) -> Self {
        Self { parent: None, step: Step::Root(object) }
    }

    /// What is written here, unless it is `null`.
    pub fn value(&self) -> Option<Value<'a>> {
        match self.step {
            Step::Root(value) | Step::Field(value) | Step::Entry(value) | Step::Item(_, value) => {
                Some(value).filter(|value| !value.is_null())
            }
            Step::UnwrittenField(_) | Step::UnwrittenEntry(_) | Step::UnwrittenItem(_) => None,
        }
    }

    /// The field or map key that leads here, as the object spells it; empty for a list item.
    pub fn key(&self) -> &'a str {
        match self.step {
            Step::Field(value) | Step::Entry(value) => value.key(),
            Step::UnwrittenField(name) | Step::UnwrittenEntry(name) => name,
            Step::Root(_) | Step::Item(..) | Step::UnwrittenItem(_) => "",
        }
    }

    /// The list, map or object that this place lies in.
    pub fn holder(&self) -> Option<Value<'a>> {
        self.parent?.value()
    }

    /// The field `name` of the object here.
    pub fn field(&'a self, name: &'a str) -> Self {
        self.value()
            .and_then(|object| object.get(name))
            .map_or(self.unwritten_field(name), |value| self.written_field(value))
    }

    /// The entry `key` of the map here.
    pub fn entry(&'a self, key: &'a str) -> Self {
        self.child(self.value().and_then(|map| map.get(key)).map_or(Step::UnwrittenEntry(key), Step::Entry))
    }

    /// The item `index` of the list here. It scans the list, so use [`items`](Self::items) in a loop.
    pub fn item(&'a self, index: u32) -> Self {
        self.items().nth(index as usize).unwrap_or(self.child(Step::UnwrittenItem(index)))
    }

    /// The items of the list here.
    pub fn items(&'a self) -> impl Iterator<Item = Self> + Clone {
        let items = self.value().into_iter().flat_map(Value::items);
        (0..).zip(items).map(|(index, item)| self.child(Step::Item(index, item)))
    }

    /// The entries of the map here, in the order of the text, `null` ones included.
    pub fn entries(&'a self) -> impl Iterator<Item = Self> + Clone {
        self.value().into_iter().flat_map(Value::members).map(|entry| self.child(Step::Entry(entry)))
    }

    /// The fields of the object here, in the order of the text, `null` ones included.
    pub fn fields(&'a self) -> impl Iterator<Item = Self> + Clone {
        self.value().into_iter().flat_map(Value::members).map(|member| self.written_field(member))
    }

    /// The entry `key`, which the map here is known to lack. Unlike [`entry`](Self::entry), it does not scan the map.
    pub fn unwritten_entry(&'a self, key: &'a str) -> Self {
        self.child(Step::UnwrittenEntry(key))
    }

    /// Spells the path out.
    pub fn path(&self) -> Path {
        let upwards =
            std::iter::successors(Some(self), |place| place.parent).filter_map(|place| match place.step {
                Step::Root(_) => None,
                Step::Field(_) | Step::UnwrittenField(_) => Some(Segment::Field(place.key().to_owned())),
                Step::Entry(_) | Step::UnwrittenEntry(_) => Some(Segment::Key(place.key().to_owned())),
                Step::Item(index, _) | Step::UnwrittenItem(index) => Some(Segment::Index(index as usize)),
            });
        upwards.collect::<Vec<Segment>>().into_iter().rev().collect()
    }

    /// Whether nothing is written here, and the nearest written ancestor is of a type that could hold it.
    pub(super) fn is_vacant(&self) -> bool {
        let holder = if matches!(self.step, Step::Item(..) | Step::UnwrittenItem(_)) {
            Type::Array
        } else {
            Type::Object
        };
        let could_hold = |parent: &Self| {
            parent.value().map_or_else(|| parent.is_vacant(), |value| value.json_type() == holder)
        };
        self.value().is_none() && self.parent.is_none_or(could_hold)
    }

    pub(super) fn written_field(&'a self, member: Value<'a>) -> Self {
        self.child(Step::Field(member))
    }

    pub(super) fn unwritten_field(&'a self, name: &'a str) -> Self {
        self.child(Step::UnwrittenField(name))
    }

    fn child(&'a self, step: Step<'a>) -> Self {
        Self { parent: Some(self), step }
    }
}

/// Anything that a violation can be reported at.
pub trait Located {
    /// Its place.
    fn place(&self) -> Place<'_>;
}

impl Located for Place<'_> {
    fn place(&self) -> Place<'_> {
        *self
    }
}

impl<T: Located + ?Sized> Located for &T {
    fn place(&self) -> Place<'_> {
        T::place(self)
    }
}
