//! The update of a ConfigMap or a Secret.

use super::changes::{Update, shown};
use crate::apiserver::built_in::data::{Entry, entries};
use crate::apiserver::built_in::examples::{CONFIG_MAP, SECRET};
use crate::apiserver::built_in::subject::Subject;
use crate::apiserver::built_in::uncertain::{EMPTY_MAP, WAY_OF_APPLYING};
use crate::engine::reader::Place;
use crate::engine::{Class, Report, rules};
use crate::field::Reason::Invalid;
use crate::json::Value;

rules! {
    IMMUTABLE_DATA = "kubernetes/data-immutable" {
        class: Class::Transition,
        summary: "a ConfigMap or Secret that is marked immutable keeps its data, and the mark",
        why: "Kubelets stop watching it. Put a hash or a version into its name, so that new data is a new object.",
        base: Some(CONFIG_MAP),
        given: "old: {immutable: true, data: {workers: '4'}}",
        failing: "{immutable: true, data: {workers: '8'}}",
        passing: "{immutable: true, data: {workers: '4'}, metadata: {labels: {team: shop}}}",
    }
    SECRET_TYPE = "kubernetes/secret-type-immutable" {
        class: Class::Transition,
        summary: "a Secret keeps its type",
        why: "A type that is left out is Opaque.",
        base: Some(SECRET),
        given: "old: {}",
        failing: "type: example.com/token",
        passing: "type: Opaque",
    }
}

/// Finding a key's place takes a pass over its map.
const MAX_NAMED_KEYS: usize = 100;
const IS_IMMUTABLE: &str = "cannot change, as the stored object is immutable";

pub fn check(update: &Update<'_>, subject: &Subject<'_>, report: &mut Report) {
    update.freeze(&SECRET_TYPE, Invalid, "type", report);
    if update.old.get("immutable").and_then(Value::as_bool) != Some(true) {
        return;
    }
    let root = Place::root(subject.object);
    let mark = root.field("immutable");
    if mark.value().is_none_or(|mark| mark.as_bool() == Some(false)) {
        report.forbidden(&IMMUTABLE_DATA, &mark, "cannot be switched off").was(true);
    }

    for map in ["data", "binaryData"].map(|name| root.field(name)) {
        if map.value().is_some_and(|entries| entries.raw() == "{}") && update.old.get(map.key()).is_none() {
            report.forbidden(&WAY_OF_APPLYING, &map, EMPTY_MAP);
        }
    }

    let (Some(new), Some(old)) =
        (entries(update.kind, subject.object), entries(update.kind, update.old_manifest))
    else {
        return;
    };
    let is_unchanged = |key: &str, entry: &Entry<'_>| {
        let has_moved = |old: &Entry<'_>| update.kind == "ConfigMap" && old.map != entry.map;
        entry.bytes.is_none() || old.get(key).is_some_and(|old| old.bytes == entry.bytes && !has_moved(old))
    };
    let changed = new.iter().filter(|(key, entry)| !is_unchanged(key, entry));
    // What stringData once put into data stays there when the manifest drops it.
    let removed = old.iter().filter(|(key, entry)| !new.contains_key(*key) && entry.map != "stringData");
    let written = Place::root(update.manifest);
    for (key, entry) in changed.chain(removed).take(MAX_NAMED_KEYS) {
        // The merge onto a live Secret has moved stringData into data.
        let is_string = update.manifest.descend(&["stringData", key]).is_some();
        let map = written.field(if is_string { "stringData" } else { entry.map });
        let finding = report.forbidden(&IMMUTABLE_DATA, &map.entry(key), IS_IMMUTABLE);
        if let Some(previous) = update.old_manifest.descend(&["data", key]).and_then(shown) {
            finding.was(previous);
        }
    }
}
