//! ConfigMaps and Secrets.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::decoding::base64_bytes;
use super::examples::{CONFIG_MAP, SECRET};
use super::subject::Subject;
use super::syntax::DATA_KEY;
use crate::engine::reader::Place;
use crate::engine::{Report, rules};
use crate::field::Reason;
use crate::json::{Type, Value};

rules! {
    DATA = "kubernetes/data" {
        summary: "a ConfigMap or Secret holds at most 1 MiB, under keys that can each be the name of a file",
        why: "A volume turns each key into a file, so a key has no slash.",
        base: Some(CONFIG_MAP),
        failing: "data: {conf/app.ini: 'workers=4'}",
        passing: "data: {app.ini: 'workers=4'}",
    }
    TYPED_SECRET = "kubernetes/secret-type" {
        summary: "a Secret has the keys that its type calls for",
        why: "The kubelet and controllers read a typed Secret by fixed keys. A registry login must be JSON.",
        base: Some(SECRET),
        failing: "{type: kubernetes.io/tls, stringData: {tls.crt: ''}}",
        passing: "{type: kubernetes.io/tls, stringData: {tls.crt: '', tls.key: ''}}",
    }
}

const MAX_DATA_BYTES: usize = 1 << 20;

/// The value of one key.
pub struct Entry<'a> {
    /// The map that holds it: `data`, `stringData` or `binaryData`.
    pub map: &'static str,
    /// `None` if decoding has refused it.
    pub bytes: Option<Cow<'a, [u8]>>,
}

/// The maps of a ConfigMap or Secret, each with whether it is in base64. A later one overrides an earlier one.
fn maps(kind: &str) -> [(&'static str, bool); 2] {
    match kind {
        "Secret" => [("data", true), ("stringData", false)],
        _ => [("data", false), ("binaryData", true)],
    }
}

/// What a ConfigMap or Secret holds, unless one of its maps has the wrong type.
pub fn entries<'a>(kind: &str, object: Value<'a>) -> Option<BTreeMap<&'a str, Entry<'a>>> {
    let mut entries = BTreeMap::new();
    for (map, is_base64) in maps(kind) {
        let Some(members) = object.get(map) else { continue };
        if members.json_type() != Type::Object {
            return None;
        }
        for member in members.members() {
            let bytes = match if member.is_null() { Some("") } else { member.as_str() } {
                Some(text) if is_base64 => base64_bytes(text).map(Cow::Owned),
                text => text.map(|text| Cow::Borrowed(text.as_bytes())),
            };
            entries.insert(member.key(), Entry { map, bytes });
        }
    }
    Some(entries)
}

pub fn check(subject: &Subject<'_>, report: &mut Report) {
    let root = Place::root(subject.object);
    for (map, _) in maps(subject.kind) {
        root.field(map).entries().for_each(|entry| DATA_KEY.check(&DATA, entry.key(), &entry, report));
    }
    let Some(entries) = entries(subject.kind, subject.object) else { return };
    let data = root.field("data");
    let bytes: usize = entries.values().filter_map(|entry| entry.bytes.as_deref()).map(<[u8]>::len).sum();
    if bytes > MAX_DATA_BYTES {
        let detail = format!("may hold at most {MAX_DATA_BYTES} bytes together, not {bytes}");
        report.add(&DATA, Reason::TooLong, &data, detail);
    }
    if subject.kind == "Secret" {
        return check_secret_type(subject, &entries, report);
    }
    for entry in data.entries() {
        if entries.get(entry.key()).is_some_and(|last| last.map == "binaryData") {
            report.invalid(&DATA, &entry, "binaryData has this key too").showing(entry.key());
        }
    }
}

fn check_secret_type(subject: &Subject<'_>, entries: &BTreeMap<&str, Entry<'_>>, report: &mut Report) {
    let root = Place::root(subject.object);
    let data = root.field("data");
    // What stringData once put into data stays there when the manifest drops it.
    let stays = |key: &str| subject.old.is_some_and(|old| old.descend(&["stringData", key]).is_some());
    let lacks = |key: &str| !entries.contains_key(key) && !stays(key);
    let secret_type = subject.object.text_at(&["type"]);
    let (required, must_be_json): (&[&str], bool) = match secret_type {
        "kubernetes.io/tls" => (&["tls.crt", "tls.key"], false),
        "kubernetes.io/dockerconfigjson" => (&[".dockerconfigjson"], true),
        "kubernetes.io/dockercfg" => (&[".dockercfg"], true),
        "kubernetes.io/ssh-auth" => (&["ssh-privatekey"], false),
        "kubernetes.io/basic-auth" if lacks("password") => (&["username"], false),
        "kubernetes.io/service-account-token" => return check_token(&root, report),
        _ => return,
    };
    for &key in required {
        if lacks(key) {
            report.required(&TYPED_SECRET, &data.entry(key), format!("the type {secret_type} needs it"));
        } else if let Some(Entry { map, bytes: Some(bytes) }) = entries.get(key)
            && must_be_json
            && !is_json_object(bytes)
        {
            report.invalid(&TYPED_SECRET, &root.field(map).entry(key), "must be a JSON object");
        }
    }
}

fn is_json_object(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    text.trim_start().starts_with(['{', 'n']) && serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok()
}

fn check_token(root: &Place<'_>, report: &mut Report) {
    let metadata = root.field("metadata");
    let annotations = metadata.field("annotations");
    let account = annotations.entry("kubernetes.io/service-account.name");
    if account.value().is_none_or(|name| name.as_str() == Some("")) {
        report.required(&TYPED_SECRET, &account, "a token needs the name of its ServiceAccount");
    }
}
