//! The one way to read an object.
//!
//! A pack declares the fields that its rules read with [`model!`], and a [`Reader`] fills that model in one pass
//! over the document. A value of the wrong type is reported at its own path and becomes *unreadable*: neither
//! present nor absent, so that no other rule speaks of it. Strings stay in the request's bytes, the rest lives
//! in one [`Arena`], and a path is spelled out only for a violation.

mod decode;
mod field;
mod model;
mod place;
mod scratch;
#[cfg(test)]
mod tests;
mod wrappers;

pub use bumpalo::Bump as Arena;
pub use decode::{Amount, Decode, IntOrString};
pub use field::{Entries, Field, List, Map, Section};
pub(crate) use model::model;
pub use model::{Member, Model};
pub use place::{Located, Place};
pub use scratch::{Scratch, Unread};
pub use wrappers::{Redacted, Whole};

use super::{Finding, Report, Rule, builtin};
use crate::field::{Reason, names};
use crate::json::{Type, Value};

/// Bounds a model, which for a long list of empty objects is far larger than their JSON.
const MAX_MODEL_BYTES: usize = 64 << 20;

/// How a system's own decoder departs from that of a Kubernetes API server.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    /// The rule that a value of the wrong type breaks.
    pub type_rule: &'static Rule,
    /// The rule that an unknown field breaks, if they are not simply ignored.
    pub unknown_field_rule: Option<&'static Rule>,
    /// Field names match in any letter case, as in Go.
    pub folds_case: bool,
    /// A `null` in a list is an absent item, not one of the wrong type.
    pub null_items_are_absent: bool,
    /// A `null` in a list of objects is an empty object instead, as in Go.
    pub null_objects_are_empty: bool,
    /// A map entry that holds `null` is there, with an absent value.
    pub keeps_null_entries: bool,
    /// One value where a list is expected is a list of one.
    pub wraps_single_items: bool,
    /// Numbers and booleans may be written as strings.
    pub unquotes_scalars: bool,
}

impl Dialect {
    /// The dialect of a custom resource with a schema.
    pub const fn kubernetes(type_rule: &'static Rule) -> Self {
        Self {
            type_rule,
            unknown_field_rule: None,
            folds_case: false,
            null_items_are_absent: false,
            null_objects_are_empty: false,
            keeps_null_entries: false,
            wraps_single_items: false,
            unquotes_scalars: false,
        }
    }
}

/// Fills models from documents.
pub struct Reader<'a, 'r> {
    arena: &'a Arena,
    dialect: Dialect,
    report: Option<&'r mut Report>,
    bytes_left: Option<usize>,
    faults: usize,
    /// Whether it is inside a [`Redacted`] field.
    redacts: bool,
}

impl<'a, 'r> Reader<'a, 'r> {
    /// A reader for the object being judged, which reports each wrong type.
    pub fn new(arena: &'a Arena, dialect: Dialect, report: &'r mut Report) -> Self {
        Self { report: Some(report), ..Self::quiet(arena, dialect) }
    }

    /// A reader for any other object: the stored one, or a fact.
    pub fn quiet(arena: &'a Arena, dialect: Dialect) -> Self {
        Self { arena, dialect, report: None, bytes_left: Some(MAX_MODEL_BYTES), faults: 0, redacts: false }
    }

    /// Reads a whole object.
    pub fn read<M: Model<'a>>(&mut self, object: Value<'a>) -> Section<'a, M> {
        self.read_at(Place::root(object))
    }

    /// Reads a part of an object that its model left as a [`Place`].
    pub fn read_at<T: Member<'a>>(&mut self, place: Place<'a>) -> T {
        T::read(place, self)
    }

    /// The arena, for a [`Decode`] that builds a value of its own.
    pub fn arena(&self) -> &'a Arena {
        self.arena
    }

    /// The report, unless this reader is quiet, for a [`Decode`] with faults of its own.
    pub fn report(&mut self) -> Option<&mut Report> {
        self.report.as_deref_mut()
    }

    /// Reports that the value at `place` is not what is `expected` ("an integer"), and returns `None`.
    #[cold]
    pub fn wrong_type<T>(&mut self, place: &Place<'a>, expected: &str) -> Option<T> {
        let (rule, found) = (self.dialect.type_rule, place.value().map_or(Type::Null, Value::json_type));
        let detail = match found {
            Type::Number if expected.contains("integer") => format!("must be {expected}, with no fraction"),
            Type::String if expected.contains("quantity") => format!("must be {expected}"),
            Type::Null => "must not be null".to_owned(),
            _ => format!("must be {expected}, not {}", found.phrase()),
        };
        self.reject(rule, Reason::TypeInvalid, place, detail)
    }

    /// Reports why the value at `place` cannot be read, and returns `None`.
    #[cold]
    pub fn reject<T>(
        &mut self,
        rule: &'static Rule,
        reason: Reason,
        place: &Place<'a>,
        detail: String,
    ) -> Option<T> {
        self.faults += 1;
        self.add(rule, reason, place, detail)?.gates_later_rules();
        None
    }

    /// Reports, if the dialect asks for it, that the `what` at `place` is none of the `known` names.
    #[cold]
    pub fn ignore(&mut self, place: &Place<'a>, what: &str, name: &str, known: &[&str]) {
        if let Some(rule) = self.dialect.unknown_field_rule
            && self.report.is_some()
        {
            let hint = names::did_you_mean(name, known.iter().copied());
            self.add(rule, Reason::Forbidden, place, format!("unknown {what}, which is ignored{hint}"));
        }
    }

    fn add(
        &mut self,
        rule: &'static Rule,
        reason: Reason,
        place: &Place<'a>,
        detail: String,
    ) -> Option<&mut Finding> {
        let finding = self.report.as_deref_mut()?.add(rule, reason, place, detail);
        Some(if self.redacts { finding.redacted() } else { finding })
    }

    /// Charges `bytes` to the model. Past the limit, whatever is left to read is unreadable.
    fn spend(&mut self, place: &Place<'a>, bytes: usize) -> Option<()> {
        self.bytes_left = self.bytes_left?.checked_sub(bytes);
        if self.bytes_left.is_none() {
            let detail =
                format!("reading the object takes more than the limit of {} MiB", MAX_MODEL_BYTES >> 20);
            self.report()?.add(&builtin::LIMIT, Reason::TooMany, place, detail);
        }
        self.bytes_left.map(drop)
    }

    /// The places of the fields `names` of the object at `parent`, found in one pass over its members.
    pub fn fields<const N: usize>(
        &mut self,
        parent: Place<'a>,
        names: &'static [&'static str; N],
    ) -> [Place<'a>; N] {
        let parent = &*self.arena.alloc(parent);
        let mut places = names.map(|name| parent.unwritten_field(name));
        self.find_fields(parent, names, &mut places);
        places
    }

    fn find_fields(&mut self, parent: &'a Place<'a>, names: &[&str], places: &mut [Place<'a>]) {
        for member in parent.value().into_iter().flat_map(Value::members) {
            let key = member.key();
            let known = match self.dialect.folds_case {
                true => names.iter().position(|name| name.eq_ignore_ascii_case(key)),
                false => names.iter().position(|name| *name == key),
            };
            if let Some(place) = known.and_then(|position| places.get_mut(position)) {
                // Of two spellings Go takes the last, and the API server has sorted the keys.
                if place.value().is_none_or(|rival| rival.key() <= key) {
                    *place = parent.written_field(member);
                }
            } else if self.dialect.unknown_field_rule.is_some() && !member.is_null() {
                self.ignore(&parent.written_field(member), "field", key, names);
            }
        }
    }
}
