//! A value of a custom resource with its schema, and with the old value that the API server pairs it with.

use std::cell::OnceCell;
use std::collections::HashMap;

use crate::engine::reader::{Located, Place};
use crate::json::{Nulls, Type, Value};
use crate::kinds::{ListType, Schema};

/// It borrows the cursors above it.
pub struct Cursor<'a> {
    place: Place<'a>,
    /// It may be `null`.
    pub value: Value<'a>,
    /// Fields pair by name, and the items of a map list by their keys. No other item has a partner.
    pub old: Option<Value<'a>>,
    /// The form of the value.
    pub schema: &'a Schema,
    /// The same schema as it is written, for all that it demands beyond form.
    pub keywords: Value<'a>,
    parent: Option<&'a Cursor<'a>>,
    is_unchanged: OnceCell<bool>,
}

impl<'a> Cursor<'a> {
    pub fn root(object: Value<'a>, old: Option<Value<'a>>, schema: &'a Schema, keywords: Value<'a>) -> Self {
        Self {
            place: Place::root(object),
            value: object,
            old,
            schema,
            keywords,
            parent: None,
            is_unchanged: OnceCell::new(),
        }
    }

    pub fn is_root(&self) -> bool {
        self.parent.is_none()
    }

    /// The same value under a branch of `allOf`, `anyOf`, `oneOf` or `not`. Nothing pairs in there.
    pub fn under(&'a self, branch: Value<'a>) -> Self {
        Self { keywords: branch, old: None, parent: Some(self), is_unchanged: OnceCell::new(), ..*self }
    }

    /// The same under a branch that is only tried, where no fault is excused.
    pub fn trying(&'a self, branch: Value<'a>) -> Self {
        Self { parent: None, ..self.under(branch) }
    }

    /// Whether the update leaves this value as it was, or a list or object that it lies in.
    pub fn is_ratcheted(&self) -> bool {
        // An object has `metadata`, which no schema describes, so the server never finds it equal to its old self.
        let Some(parent) = self.parent else { return false };
        let is_unchanged = || self.old.is_some_and(|old| is_equal(self.value, old, self.schema));
        *self.is_unchanged.get_or_init(is_unchanged) || parent.is_ratcheted()
    }

    /// Calls `visit` with each field, entry or item that the keywords describe.
    pub fn for_each_child(&self, mut visit: impl FnMut(&Cursor<'_>)) {
        match self.value.json_type() {
            Type::Object => self.for_each_member(&mut visit),
            Type::Array => self.for_each_item(&mut visit),
            _ => {}
        }
    }

    fn for_each_member(&self, visit: &mut dyn FnMut(&Cursor<'_>)) {
        let (properties, entries) =
            (self.keywords.get("properties"), self.keywords.get("additionalProperties"));
        let old_members = self.old.map(Value::members_by_name).unwrap_or_default();
        let places = self.place.fields().zip(self.place.entries());
        for (value, (as_field, as_entry)) in self.value.members().zip(places) {
            let name = value.key();
            let keywords = properties.and_then(|properties| properties.get(name)).or(entries);
            if let (Some(keywords), Some(schema)) = (keywords, self.schema.member(name)) {
                let place = if self.schema.property(name).is_some() { as_field } else { as_entry };
                visit(&self.child(place, value, old_members.get(name).copied(), schema, keywords));
            }
        }
    }

    fn for_each_item(&self, visit: &mut dyn FnMut(&Cursor<'_>)) {
        let (Some(keywords), Some(schema)) = (self.keywords.get("items"), self.schema.items()) else {
            return;
        };
        let old_items = items_by_keys(self.old, &self.schema.list_type);
        for (value, place) in self.value.items().zip(self.place.items()) {
            let old = if old_items.is_empty() {
                None
            } else {
                old_items.get(&identity(value, &self.schema.list_type))
            };
            visit(&self.child(place, value, old.copied(), schema, keywords));
        }
    }

    fn child(
        &'a self,
        place: Place<'a>,
        value: Value<'a>,
        old: Option<Value<'a>>,
        schema: &'a Schema,
        keywords: Value<'a>,
    ) -> Self {
        Self { place, value, old, schema, keywords, parent: Some(self), is_unchanged: OnceCell::new() }
    }
}

impl Located for Cursor<'_> {
    fn place(&self) -> Place<'_> {
        self.place
    }
}

/// What tells an item of a set or a map list from the others.
pub fn identity(item: Value<'_>, list_type: &ListType) -> String {
    let ListType::Map(keys) = list_type else { return item.canonical(Nulls::Present) };
    let value_of =
        |key: &String| item.get(key).map(|value| value.canonical(Nulls::Present)).unwrap_or_default() + ",";
    keys.iter().map(value_of).collect()
}

/// Empty, unless it is a map list. Of two items with the same keys, the first counts.
fn items_by_keys<'a>(list: Option<Value<'a>>, list_type: &ListType) -> HashMap<String, Value<'a>> {
    let mut items = HashMap::new();
    if let (Some(list), ListType::Map(_)) = (list, list_type) {
        for item in list.items() {
            items.entry(identity(item, list_type)).or_insert(item);
        }
    }
    items
}

/// Equality as ratcheting has it: a map list has no order, and a field without a schema equals nothing.
fn is_equal(new: Value<'_>, old: Value<'_>, schema: &Schema) -> bool {
    match (new.json_type(), old.json_type(), &schema.list_type, schema.items()) {
        (Type::Object, Type::Object, ..) => {
            // Pruning has dropped the rest.
            let is_stored = |member: &Value<'_>| {
                !schema.is_closed() || schema.is_embedded_resource || schema.property(member.key()).is_some()
            };
            let old_members = old.members_by_name();
            let has_equal_partner =
                |member: Value<'_>| match (old_members.get(member.key()), schema.member(member.key())) {
                    (Some(partner), Some(member_schema)) => is_equal(member, *partner, member_schema),
                    _ => false,
                };
            new.members().filter(is_stored).count() == old.members().filter(is_stored).count()
                && new.members().filter(is_stored).all(has_equal_partner)
        }
        (Type::Array, Type::Array, list_type @ ListType::Map(_), Some(item_schema)) => {
            let old_items = items_by_keys(Some(old), list_type);
            let has_equal_partner = |item: Value<'_>| {
                old_items
                    .get(&identity(item, list_type))
                    .is_some_and(|partner| is_equal(item, *partner, item_schema))
            };
            new.items().count() == old.items().count() && new.items().all(has_equal_partner)
        }
        _ => new.same_as(old, Nulls::Present),
    }
}
