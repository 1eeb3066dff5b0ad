//! Finding the fields in which two versions of an object differ.

use std::collections::{BTreeMap, BTreeSet};

use super::gates::is_gated;
use crate::apiserver::built_in::subject::quantity;
use crate::apiserver::built_in::uncertain::CLUSTER_STATE;
use crate::apiserver::stage::Write;
use crate::engine::reader::{Arena, Place};
use crate::engine::{Report, Rule, quotes_secret};
use crate::field::{Path, Reason, Segment, Shown};
use crate::json::{Nulls, Type, Value};
use crate::kinds::{Schema, ValueType};

/// The stored object, and what applying the manifest makes of it, both with their defaults.
#[derive(Clone, Copy)]
pub struct Update<'a> {
    pub kind: &'a str,
    pub new: Value<'a>,
    pub old: Value<'a>,
    /// The two as they are written.
    pub manifest: Value<'a>,
    pub old_manifest: Value<'a>,
    /// Whether the old object came from a cluster, and so shows all that is stored.
    pub is_live: bool,
    schema: &'a Schema,
    arena: &'a Arena,
}

/// One field that differs.
pub struct Change<'a> {
    /// Where it is, or would be, in the new object.
    pub place: Place<'a>,
    pub old: Option<Value<'a>>,
    path: Path,
    /// What cannot happen to it: "be added".
    verb: &'static str,
}

/// One field in both objects.
#[derive(Clone, Copy)]
struct Pair<'a> {
    new: &'a Place<'a>,
    old: Option<Value<'a>>,
    /// What the manifest and the old manifest have there.
    written: [Option<Value<'a>>; 2],
    schema: &'a Schema,
}

impl<'a> Update<'a> {
    /// `None` for a create.
    pub fn of(write: &Write<'a>, schema: &'a Schema, arena: &'a Arena) -> Option<Self> {
        Some(Self {
            kind: &write.request.kind.name,
            new: write.request.object,
            old: write.request.old?,
            manifest: write.manifest,
            old_manifest: write.old_manifest?,
            is_live: write.is_onto_live_object(),
            schema,
            arena,
        })
    }

    /// The place of a dotted path in the new object.
    pub fn place(&self, dotted: &'a str) -> &'a Place<'a> {
        let root = &*self.arena.alloc(Place::root(self.new));
        dotted.split('.').fold(root, |parent, name| self.arena.alloc(parent.field(name)))
    }

    /// The changes at or beneath a dotted path, each as deep as it can be named.
    pub fn changes(&self, dotted: &'a str) -> Vec<Change<'a>> {
        let root = Pair {
            new: self.arena.alloc(Place::root(self.new)),
            old: Some(self.old),
            written: [Some(self.manifest), Some(self.old_manifest)],
            schema: self.schema,
        };
        let mut changes = Vec::new();
        if let Some(pair) = dotted.split('.').try_fold(root, |parent, name| self.member(parent, name)) {
            self.compare(pair, &mut changes);
        }
        changes
    }

    /// Reports every change at or beneath a dotted path.
    pub fn freeze(&self, rule: &'static Rule, reason: Reason, dotted: &'a str, report: &mut Report) {
        self.changes(dotted).iter().for_each(|change| self.refuse(rule, reason, change, report));
    }

    /// Reports that one change cannot be made.
    pub fn refuse(&self, rule: &'static Rule, reason: Reason, change: &Change<'_>, report: &mut Report) {
        let detail = format!("cannot {} once the {} exists", change.verb, self.kind);
        let names = change.names();
        // What a cluster has stored, it has not dropped.
        let was_gated = !self.is_live && is_gated(&names, change.old, self.old);
        if was_gated || is_gated(&names, change.place.value(), self.new) {
            change.report(&CLUSTER_STATE, reason, &format!("{detail}, if its feature gate is open"), report);
        } else {
            change.report(rule, reason, &detail, report);
        }
    }

    /// `None` for a field that the kind does not have, which decoding has reported.
    fn member(&self, parent: Pair<'a>, name: &'a str) -> Option<Pair<'a>> {
        let schema = parent.schema.property(name)?.schema();
        let old = parent.old.and_then(|old| old.get(name));
        let written = parent.written.map(|object| object?.get(name));
        let new = self.arena.alloc(parent.new.field(name));
        Some(Pair { new, old, written, schema })
    }

    fn compare(&self, pair: Pair<'a>, changes: &mut Vec<Change<'a>>) {
        let (new, old) = (pair.new.value(), pair.old);
        // What neither manifest names can differ only as the default of another field that does.
        let is_untouched = !self.is_live && pair.written.iter().all(Option::is_none);
        if is_untouched || new.map(Value::raw) == old.map(Value::raw) {
            return;
        }
        let is_map_or_absent =
            |side: Option<Value<'_>>| side.is_none_or(|map| map.json_type() == Type::Object);
        if let Some(values) = pair.schema.additional_properties()
            && is_map_or_absent(new)
            && is_map_or_absent(old)
        {
            return self.compare_maps(pair, values, changes);
        }
        let (Some(new), Some(old)) = (new, old) else {
            return changes.push(pair.change(if new.is_some() { "be added" } else { "be removed" }));
        };
        match (new.json_type(), old.json_type()) {
            (Type::Object, Type::Object) => {
                let names: BTreeSet<&str> = new.members().chain(old.members()).map(Value::key).collect();
                for member in names.into_iter().filter_map(|name| self.member(pair, name)) {
                    self.compare(member, changes);
                }
            }
            (Type::Array, Type::Array) => self.compare_lists(pair, new, old, changes),
            _ if differ(pair.schema, new, old) => changes.push(pair.change("change")),
            _ => {}
        }
    }

    fn compare_maps(&self, pair: Pair<'a>, schema: &'a Schema, changes: &mut Vec<Change<'a>>) {
        let index = |map: Option<Value<'a>>| -> BTreeMap<&str, Value<'a>> {
            let entries = map.into_iter().flat_map(Value::members).filter(|entry| !entry.is_null());
            entries.map(|entry| (entry.key(), entry)).collect()
        };
        let (mut old, written) = (index(pair.old), pair.written.map(index));
        let mut compare = |new: Place<'a>, old: Option<Value<'a>>| {
            let written = written.each_ref().map(|map| map.get(new.key()).copied());
            self.compare(Pair { new: self.arena.alloc(new), old, written, schema }, changes);
        };
        for entry in pair.new.entries() {
            compare(entry, old.remove(entry.key()));
        }
        for (key, removed) in old {
            compare(pair.new.unwritten_entry(key), Some(removed));
        }
    }

    fn compare_lists(&self, pair: Pair<'a>, new: Value<'a>, old: Value<'a>, changes: &mut Vec<Change<'a>>) {
        let Some(schema) = pair.schema.items() else { return };
        let (new_ids, old_ids) = (identities(new), identities(old));
        if new_ids.len() < old_ids.len() {
            return changes.push(pair.change("lose an item"));
        }
        let new_items: Vec<Place<'a>> = pair.new.items().collect();
        if new_ids.len() > old_ids.len() {
            let kept = new_ids.iter().zip(&old_ids).take_while(|(new, old)| new == old).count();
            let added = new_items.get(kept).map_or(pair.new, |item| self.arena.alloc(*item));
            return changes.push(Pair { new: added, old: None, ..pair }.change("be added"));
        }

        let mut partners: Vec<usize> = (0..old_ids.len()).collect();
        if let Some(moved) = reordering(&new_ids, &old_ids) {
            partners = moved;
            changes.push(pair.change("change its order"));
        }
        let items = |list: Option<Value<'a>>| list.into_iter().flat_map(Value::items).collect::<Vec<_>>();
        let (old_items, [written, written_before]) = (items(Some(old)), pair.written.map(items));
        for (position, (item, partner)) in new_items.into_iter().zip(partners).enumerate() {
            let written = [written.get(position).copied(), written_before.get(partner).copied()];
            let old = old_items.get(partner).copied().filter(|old| !old.is_null());
            self.compare(Pair { new: self.arena.alloc(item), old, written, schema }, changes);
        }
    }
}

impl<'a> Pair<'a> {
    fn change(self, verb: &'static str) -> Change<'a> {
        Change { place: *self.new, old: self.old, path: self.new.path(), verb }
    }
}

impl Change<'_> {
    /// Reports it, with the old value if that may be shown.
    pub fn report(&self, rule: &'static Rule, reason: Reason, detail: &str, report: &mut Report) {
        let finding = report.add(rule, reason, &self.place, detail);
        if let Some(previous) = self.old.and_then(shown) {
            finding.was(previous);
        }
    }

    /// The fields and keys of its path, without the positions in lists.
    pub fn names(&self) -> Vec<&str> {
        self.path.segments().iter().filter_map(Segment::name).collect()
    }
}

/// Whether two scalars differ. One that cannot be decoded has been reported, and differs from nothing.
fn differ(schema: &Schema, new: Value<'_>, old: Value<'_>) -> bool {
    if schema.value_type == ValueType::Quantity {
        return matches!((quantity(new), quantity(old)), (Some(new), Some(old)) if new != old);
    }
    (new.json_type() == old.json_type() || schema.value_type == ValueType::IntOrString)
        && !new.same_as(old, Nulls::Absent)
}

/// What tells each item of a list from the others: its name, or else all of it.
fn identities(list: Value<'_>) -> Vec<String> {
    list.items().map(|item| item.get("name").unwrap_or(item).canonical(Nulls::Absent)).collect()
}

/// The old position of each new item, if the two lists have the same items in another order.
fn reordering(new: &[String], old: &[String]) -> Option<Vec<usize>> {
    if new == old {
        return None;
    }
    let mut positions = BTreeMap::<&str, Vec<usize>>::new();
    for (position, identity) in old.iter().enumerate().rev() {
        positions.entry(identity).or_default().push(position);
    }
    new.iter().map(|identity| positions.get_mut(identity.as_str())?.pop()).collect()
}

/// A scalar of one line, or a list of such. Anything larger may hold a password.
pub fn shown(value: Value<'_>) -> Option<Shown> {
    let is_short = |value: Value<'_>| {
        value.shown().is_some()
            && !value.as_str().is_some_and(|text| text.contains('\n') || quotes_secret(text))
    };
    match value.json_type() {
        Type::Array if value.items().all(is_short) => Some(Shown::json(&value.raw().parse().ok()?)),
        _ if is_short(value) => value.shown(),
        _ => None,
    }
}
