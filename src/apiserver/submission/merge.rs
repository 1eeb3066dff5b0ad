//! The three-way merge of `kubectl apply`: what the manifest names wins, what it last named and no longer does
//! goes, and the rest of the live object stays.
//!
//! With the schema of a built-in kind it is a strategic merge patch. Without one it is a JSON merge patch, which
//! replaces every list.

use std::collections::{HashMap, HashSet};

use crate::json::{Draft, Nulls, Type, Value};
use crate::kinds::{ListType, Property, Schema};

/// One place in the three objects.
#[derive(Clone, Copy)]
pub struct Sides<'a> {
    /// The manifest.
    pub wanted: Value<'a>,
    /// What the cluster stores.
    pub live: Option<Value<'a>>,
    /// The manifest that was applied last.
    pub last: Option<Value<'a>>,
}

/// The object that the patch leaves.
pub fn merge<'a>(sides: Sides<'a>, schema: Option<&Schema>) -> Draft<'a> {
    merge_object(sides, schema, false)
}

fn merge_member<'a>(sides: Sides<'a>, property: Option<&Property>) -> Draft<'a> {
    match (sides.wanted.json_type(), property) {
        (Type::Object, None) => merge_object(sides, None, false),
        (Type::Object, Some(property)) if !property.patch.replaces => {
            merge_object(sides, Some(property.schema()), property.patch.retains_keys)
        }
        (Type::Array, Some(property)) if property.patch.merges => merge_list(sides, property),
        _ => sides.wanted.into(),
    }
}

fn merge_object<'a>(sides: Sides<'a>, schema: Option<&Schema>, retains_keys: bool) -> Draft<'a> {
    let mut live = sides.live.map(Value::members_by_name).unwrap_or_default();
    let last = sides.last.map(Value::members_by_name).unwrap_or_default();
    let is_map = schema.is_some_and(|schema| schema.additional_properties().is_some());
    let mut members = Vec::new();
    for wanted in sides.wanted.members() {
        let name = wanted.key();
        let member = Sides { wanted, live: live.remove(name), last: last.get(name).copied() };
        if !wanted.is_null() {
            members.push((name, merge_member(member, schema.and_then(|schema| schema.property(name)))));
        } else if is_map && member.last.is_some_and(Value::is_null) {
            // The create may have stored this null as a zero value. Writing it again is no change.
            members.extend(member.live.map(|live| (name, live.into())));
        }
    }
    if !retains_keys {
        for member in sides.live.into_iter().flat_map(Value::members) {
            if live.contains_key(member.key()) && !last.contains_key(member.key()) {
                members.push((member.key(), member.into()));
            }
        }
    }
    Draft::object(members)
}

/// The manifest's items keep its order. Another writer's item stays in front of those that it is in front of now.
fn merge_list<'a>(sides: Sides<'a>, list: &Property) -> Draft<'a> {
    let [wanted, live, last] = identified([Some(sides.wanted), sides.live, sides.last], list);
    let live_positions: HashMap<&ItemId, usize> =
        live.iter().enumerate().map(|(position, (id, _))| (id, position)).collect();
    let last_items: HashMap<&ItemId, Value<'a>> = last.iter().map(|(id, item)| (id, *item)).collect();
    let ours: HashSet<&ItemId> = wanted.iter().chain(&last).map(|(id, _)| id).collect();
    let mut theirs = live.iter().enumerate().filter(|(_, (id, _))| !ours.contains(id)).peekable();

    let mut items = Vec::new();
    for (id, item) in &wanted {
        let live_position = live_positions.get(id).copied();
        while let Some((_, (_, earlier))) = theirs.next_if(|(position, _)| Some(*position) < live_position) {
            items.push(Draft::from(*earlier));
        }
        let live = live_position.map(|position| live[position].1);
        let sides = Sides { wanted: *item, live, last: last_items.get(id).copied() };
        items.push(match item.json_type() {
            Type::Object => merge_object(sides, list.schema().items(), list.patch.retains_keys),
            _ => Draft::from(*item),
        });
    }
    items.extend(theirs.map(|(_, (_, item))| Draft::from(*item)));
    Draft::List(items)
}

/// The index that an item of a merged list has in the manifest. Other writers' items count on from its end.
pub fn index_in_manifest(merged: Value<'_>, wanted: Value<'_>, list: &Property, index: usize) -> usize {
    if !list.patch.merges || merged.items().count() == wanted.items().count() {
        return index;
    }
    let [merged, wanted] = identified([Some(merged), Some(wanted)], list);
    let positions: HashMap<&ItemId, usize> =
        wanted.iter().enumerate().map(|(position, (id, _))| (id, position)).collect();
    let Some((id, _)) = merged.get(index) else { return index };
    let theirs_before = || merged[..index].iter().filter(|(id, _)| !positions.contains_key(id)).count();
    positions.get(id).copied().unwrap_or_else(|| wanted.len() + theirs_before())
}

/// The values of an item's keys, and how many items before it have the same.
type ItemId = (String, usize);

/// The items of each list with their identities.
///
/// The merge key alone does not tell port 53 of TCP from port 53 of UDP. Where it repeats, all of the list's keys
/// count, so that an unchanged manifest changes nothing, as under kubectl, whose patch is then empty.
fn identified<'a, const N: usize>(
    lists: [Option<Value<'a>>; N],
    list: &Property,
) -> [Vec<(ItemId, Value<'a>)>; N] {
    let by_merge_key = lists.map(|items| identify(items, list.patch.merge_key.as_slice()));
    let has_repeats = by_merge_key.iter().flatten().any(|((_, repeats), _)| *repeats > 0);
    match &list.schema().list_type {
        ListType::Map(keys) if has_repeats => lists.map(|items| identify(items, keys)),
        _ => by_merge_key,
    }
}

fn identify<'a>(list: Option<Value<'a>>, keys: &[String]) -> Vec<(ItemId, Value<'a>)> {
    let mut counts = HashMap::<String, usize>::new();
    let mut items = Vec::new();
    for item in list.into_iter().flat_map(Value::items) {
        let values = match keys {
            [] => item.canonical(Nulls::Absent),
            _ => keys.iter().map(|key| key_value(item, key) + ",").collect(),
        };
        let count = counts.entry(values.clone()).or_default();
        items.push(((values, *count), item));
        *count += 1;
    }
    items
}

/// The same text for a key that is absent and for the value that the server then stores.
fn key_value(item: Value<'_>, key: &str) -> String {
    match item.get(key) {
        Some(value) if matches!(value.raw(), "\"\"" | "0") => String::new(),
        Some(value) if key == "protocol" && value.as_str() == Some("TCP") => String::new(),
        Some(value) => value.canonical(Nulls::Absent),
        None => String::new(),
    }
}
