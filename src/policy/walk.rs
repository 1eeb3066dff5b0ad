//! Following a path through an object and its old copy together.

use std::collections::{HashMap, VecDeque};
use std::iter::Peekable;

use super::path::Step;
use crate::engine::reader::{Located, Place};
use crate::field::Segment;
use crate::json::{Nulls, Type, Value};

/// Each violation in an item is identified by the item's name, so a longer one would multiply the work.
pub const MAX_NAME_BYTES: usize = 4096;

/// What the old object has at a spot.
#[derive(Clone, Copy)]
pub enum Old<'a> {
    /// There is nothing to compare with: no old object, or an item with no partner.
    Unpaired,
    Absent,
    Present(Value<'a>),
}

impl<'a> Old<'a> {
    pub fn value(self) -> Option<Value<'a>> {
        match self {
            Self::Present(value) => Some(value),
            Self::Unpaired | Self::Absent => None,
        }
    }

    pub fn is_paired(self) -> bool {
        !matches!(self, Self::Unpaired)
    }

    fn partner(found: Option<Value<'a>>) -> Self {
        found.filter(|value| !value.is_null()).map_or(Self::Unpaired, Self::Present)
    }

    /// An old value of the wrong shape holds nothing to compare with, so it can be repaired.
    #[inline]
    fn member(self, name: &str) -> Self {
        match self {
            Self::Present(object) if object.json_type() == Type::Object => {
                object.get(name).map_or(Self::Absent, Self::Present)
            }
            Self::Present(_) | Self::Unpaired => Self::Unpaired,
            Self::Absent => Self::Absent,
        }
    }

    fn after(self, step: &Step) -> Self {
        match (self, step) {
            (Self::Present(list), Step::Index(index, _)) if list.json_type() == Type::Array => {
                let item = list.items().nth(*index as usize);
                item.filter(|item| !item.is_null()).map_or(Self::Absent, Self::Present)
            }
            _ => step.name().map_or(Self::Unpaired, |name| self.member(name)),
        }
    }
}

/// What finds a value again in the other object.
#[derive(Clone, Copy)]
enum Label<'a> {
    /// A field, a key, or an index that the rule spells.
    Position,
    /// An item that `[*]` picked.
    AnyItem,
    /// An item that `[name=*]` picked, with the field that names it.
    NamedBy(&'a str),
}

/// Where the items that `[*]` picks are found again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Items {
    AtTheirIndex,
    AtAnyIndex,
}

/// In an identity, it stands for an item wherever it is. No list is that long.
const ANY_ITEM: Segment = Segment::Index(usize::MAX);

/// A place in the object, with its counterpart in the old one.
#[derive(Clone, Copy)]
pub struct Spot<'a> {
    place: Place<'a>,
    pub old: Old<'a>,
    label: Label<'a>,
    parent: Option<&'a Spot<'a>>,
}

/// What a path needed a value to be, where it could go no further: "a list".
pub struct Misshapen(pub &'static str);

/// Whether a walk goes on to the spots where neither object has a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Vacancies {
    Visited,
    Skipped,
}

type Visitor<'v> = dyn FnMut(&Spot<'_>, Result<(), Misshapen>) + 'v;

impl<'a> Spot<'a> {
    pub fn root(object: Value<'a>, old: Option<Value<'a>>) -> Self {
        Self::at(Place::root(object), old)
    }

    /// The spot at which a policy's paths start.
    pub fn at(place: Place<'a>, old: Option<Value<'a>>) -> Self {
        Self { place, old: Old::partner(old), label: Label::Position, parent: None }
    }

    pub fn value(&self) -> Option<Value<'a>> {
        self.place.value()
    }

    /// What the old value lies in.
    pub fn old_holder(&self) -> Option<Value<'a>> {
        self.parent?.old.value()
    }

    /// The same spot, for a rule that has no use for old values.
    pub fn unpaired(&self) -> Self {
        Self { old: Old::Unpaired, ..*self }
    }

    /// The rule's path to it, backwards, with names in place of the indexes that `[name=*]` passed.
    /// An item with no name is the same at any index.
    pub fn identity(&self, items: Items) -> Vec<Segment> {
        let upwards = std::iter::successors(Some(self), |spot| spot.parent);
        let identify = |(segment, spot): (&Segment, &Self)| match spot.label {
            Label::Position => segment.clone(),
            Label::AnyItem if items == Items::AtTheirIndex => segment.clone(),
            Label::AnyItem => ANY_ITEM,
            Label::NamedBy(field) => match spot.value().and_then(|item| item.get(field)) {
                Some(name) if name.raw().len() <= MAX_NAME_BYTES => {
                    Segment::Key(name.canonical(Nulls::Absent))
                }
                _ => ANY_ITEM,
            },
        };
        let steps = upwards.take_while(|spot| spot.parent.is_some());
        self.place.path().segments().iter().rev().zip(steps).map(identify).collect()
    }

    /// Calls `each` with every present value at the end of `steps`.
    pub fn values(&self, steps: &[Step], mut each: impl FnMut(Value<'_>)) {
        self.unpaired().visit(steps, Vacancies::Skipped, &mut |spot, reached| {
            if let (Ok(()), Some(value)) = (reached, spot.value()) {
                each(value);
            }
        });
    }

    /// Calls `visitor` with every spot at the end of `steps`, and with every value that is in their way.
    #[inline(always)]
    pub fn visit(&self, steps: &[Step], vacancies: Vacancies, visitor: &mut Visitor<'_>) {
        match steps.split_first() {
            None => visitor(self, Ok(())),
            Some((Step::Field(name), _)) if vacancies == Vacancies::Skipped && self.surely_lacks(name) => {}
            Some((Step::Field(name), rest)) => self.visit_field(name, rest, vacancies, visitor),
            Some((step, rest)) => self.visit_in_brackets(step, rest, vacancies, visitor),
        }
    }

    #[inline(always)]
    fn surely_lacks(&self, name: &str) -> bool {
        self.old.value().is_none() && self.value().is_some_and(|object| object.surely_lacks(name))
    }

    fn visit_field(&self, name: &str, rest: &[Step], vacancies: Vacancies, visitor: &mut Visitor<'_>) {
        if self.value().is_some_and(|value| value.json_type() != Type::Object) {
            return visitor(self, Err(Misshapen("an object")));
        }
        let field = self.child(self.place.field(name), self.old.member(name), Label::Position);
        field.enter(rest, vacancies, visitor);
    }

    fn visit_in_brackets(&self, step: &Step, rest: &[Step], vacancies: Vacancies, visitor: &mut Visitor<'_>) {
        let mut enter = |spot: Spot<'_>| spot.enter(rest, vacancies, visitor);
        let old_items = || self.old.value().into_iter().flat_map(Value::items);
        match (step, self.value().map(Value::json_type)) {
            (Step::Index(index, _), None | Some(Type::Array)) => {
                enter(self.child(self.place.item(*index), self.old.after(step), Label::Position));
            }
            (Step::Key(key) | Step::Index(_, key), None | Some(Type::Object)) => {
                enter(self.child(self.place.entry(key), self.old.after(step), Label::Position));
            }
            (_, None) => {}
            (Step::Each | Step::Items, Some(Type::Array)) => {
                let mut partners = old_items();
                for item in self.place.items() {
                    enter(self.child(item, Old::partner(partners.next()), Label::AnyItem));
                }
            }
            (Step::Each | Step::EachWithPrefix(_), Some(Type::Object)) => {
                let prefix = if let Step::EachWithPrefix(prefix) = step { prefix.as_str() } else { "" };
                let is_picked =
                    |entry: &Place<'_>| entry.value().is_some() && entry.key().starts_with(prefix);
                let old_entries = self.old.value().into_iter().flat_map(Value::members);
                let mut partners = Partners::new(old_entries.map(|entry| (Name::Text(entry.key()), entry)));
                for entry in self.place.entries().filter(is_picked) {
                    enter(self.child(entry, partners.take(Name::Text(entry.key())), Label::Position));
                }
            }
            (Step::EachBy(field), Some(Type::Array)) => {
                let mut partners =
                    Partners::new(old_items().filter_map(|item| Some((Name::of(item.get(field)?), item))));
                // Without an old list, no name has to be read.
                let has_old = self.old.value().is_some();
                for item in self.place.items() {
                    let name = item.value().filter(|_| has_old).and_then(|item| item.get(field));
                    let old = name.map_or(Old::Unpaired, |name| partners.take(Name::of(name)));
                    enter(self.child(item, old, Label::NamedBy(field)));
                }
            }
            (Step::Field(_), _) => visitor(self, Err(Misshapen("an object"))),
            (Step::Key(_) | Step::EachWithPrefix(_), _) => visitor(self, Err(Misshapen("a map"))),
            (Step::Index(..) | Step::Each, _) => visitor(self, Err(Misshapen("a list or a map"))),
            (Step::EachBy(_) | Step::Items, _) => visitor(self, Err(Misshapen("a list"))),
        }
    }

    fn child<'c>(&'c self, place: Place<'c>, old: Old<'c>, label: Label<'c>) -> Spot<'c> {
        Spot { place, old, label, parent: Some(self) }
    }

    /// Goes on from a spot that a step has led to, unless it is a vacancy to skip.
    #[inline(always)]
    fn enter(&self, rest: &[Step], vacancies: Vacancies, visitor: &mut Visitor<'_>) {
        if vacancies == Vacancies::Visited || self.value().is_some() || self.old.value().is_some() {
            self.visit(rest, vacancies, visitor);
        }
    }
}

impl Located for Spot<'_> {
    fn place(&self) -> Place<'_> {
        self.place
    }
}

/// A value that identifies an item, in a form that is equal when the values are.
#[derive(PartialEq, Eq, Hash)]
enum Name<'a> {
    Text(&'a str),
    Integer(i128),
    Other(String),
}

impl<'a> Name<'a> {
    fn of(value: Value<'a>) -> Self {
        let plain = value.as_str().map(Self::Text).or_else(|| value.as_integer().map(Self::Integer));
        plain.unwrap_or_else(|| Self::Other(value.canonical(Nulls::Absent)))
    }
}

/// The old items that are not paired yet. Of several with one name, the first pairs with the first.
struct Partners<'a, I: Iterator> {
    in_order: Peekable<I>,
    /// Stays empty for as long as nothing has moved.
    by_name: Option<HashMap<Name<'a>, VecDeque<Value<'a>>>>,
}

impl<'a, I: Iterator<Item = (Name<'a>, Value<'a>)>> Partners<'a, I> {
    fn new(old: I) -> Self {
        Self { in_order: old.peekable(), by_name: None }
    }

    fn take(&mut self, name: Name<'a>) -> Old<'a> {
        if let Some((_, unmoved)) = self.in_order.next_if(|(next, _)| *next == name) {
            return Old::partner(Some(unmoved));
        }
        for (name, item) in &mut self.in_order {
            self.by_name.get_or_insert_default().entry(name).or_default().push_back(item);
        }
        Old::partner(self.by_name.as_mut().and_then(|by_name| by_name.get_mut(&name)?.pop_front()))
    }
}
