//! The contents of an index.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::{Hit, Index, IndexQuery, Scope};
use crate::json::Document;

/// How many holders of a value an answer lists. A rule needs one; the rest stand by in case it is stale.
const MAX_HITS: usize = 8;

/// Stands for a value of any length. The hash has a secret key, so nobody can choose two values that share one,
/// and among a million values a lookup meets the wrong one about once in 10^13 times.
type Digest = u64;

/// An object in an index. Holders are equal, and sort, by namespace and then by name.
#[derive(Default)]
struct Holder {
    /// `namespace NUL name`
    identity: Box<str>,
    keys: Box<[Digest]>,
    object: Option<Arc<Document>>,
    is_stale: AtomicBool,
}

impl Holder {
    fn named(namespace: &str, name: &str) -> Self {
        Self { identity: [namespace, name].join("\0").into(), ..Self::default() }
    }

    fn holds_the_same(&self, other: &Self) -> bool {
        self.keys == other.keys && self.text() == other.text()
    }

    fn text(&self) -> Option<&str> {
        self.object.as_ref().map(|object| object.root().raw())
    }

    fn parts(&self) -> (&str, &str) {
        self.identity.split_once('\0').unwrap_or_default()
    }
}

impl PartialEq for Holder {
    fn eq(&self, other: &Self) -> bool {
        self.identity == other.identity
    }
}

impl Eq for Holder {}

impl Ord for Holder {
    fn cmp(&self, other: &Self) -> Ordering {
        self.identity.cmp(&other.identity)
    }
}

impl PartialOrd for Holder {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The contents of one [`Index`]. The nodes of a tree may be half empty, so they hold little but pointers.
#[derive(Default)]
pub struct IndexTable {
    hasher: RandomState,
    holders: BTreeSet<Arc<Holder>>,
    by_key: BTreeSet<(Digest, Arc<Holder>)>,
}

impl IndexTable {
    /// Adds an object, in place of any with the same namespace and name.
    pub fn insert(&mut self, index: &Index, namespace: &str, name: &str, object: &Arc<Document>) {
        let keys = (index.keys)(object.root()).iter().map(|key| self.digest(key)).collect();
        let object = index.keeps_objects.then(|| object.clone());
        let holder = Holder { keys, object, ..Holder::named(namespace, name) };
        if let Some(known) = self.holders.get(&holder).filter(|known| known.holds_the_same(&holder)) {
            return known.is_stale.store(false, Relaxed);
        }
        self.remove(namespace, name);
        if holder.keys.is_empty() {
            return;
        }
        let holder = Arc::new(holder);
        self.by_key.extend(holder.keys.iter().map(|key| (*key, holder.clone())));
        self.holders.insert(holder);
    }

    /// Forgets an object.
    pub fn remove(&mut self, namespace: &str, name: &str) {
        if let Some(holder) = self.holders.take(&Holder::named(namespace, name)) {
            for key in &holder.keys {
                self.by_key.remove(&(*key, holder.clone()));
            }
        }
    }

    /// Begins to refill the table where it is. A new one would take as much memory again, even with this one
    /// dropped first, since an allocator is slow to pass freed memory from one thread to another.
    pub fn mark_all_stale(&mut self) {
        self.holders.iter().for_each(|holder| holder.is_stale.store(true, Relaxed));
    }

    /// Forgets the objects that have not been inserted since [`mark_all_stale`](Self::mark_all_stale).
    pub fn remove_stale(&mut self) {
        self.holders.retain(|holder| !holder.is_stale.load(Relaxed));
        self.by_key.retain(|(_, holder)| !holder.is_stale.load(Relaxed));
    }

    /// The first few objects that match, by namespace and name.
    pub fn find(&self, query: &IndexQuery) -> Vec<Hit> {
        self.find_except(query, |_, _| false)
    }

    /// As [`find`](Self::find), without the objects whose namespace and name `is_hidden` picks.
    pub fn find_except(&self, query: &IndexQuery, is_hidden: impl Fn(&str, &str) -> bool) -> Vec<Hit> {
        let digest = self.digest(&query.key);
        let holders_from = |namespace: &str| {
            let from = (digest, Arc::new(Holder::named(namespace, "")));
            self.by_key.range(from..).take_while(|(key, _)| *key == digest).map(|(_, holder)| &**holder)
        };
        let except = query.except.as_ref().map(|(namespace, name)| (namespace.as_str(), name.as_str()));
        let counts = |holder: &&Holder| {
            let (namespace, name) = holder.parts();
            Some((namespace, name)) != except && !is_hidden(namespace, name)
        };
        match &query.scope {
            Scope::Cluster => hits(holders_from("").filter(counts)),
            Scope::Namespace(own) => {
                hits(holders_from(own).take_while(|holder| holder.parts().0 == own).filter(counts))
            }
            Scope::OtherNamespaces(own) => {
                let before = holders_from("").take_while(|holder| holder.parts().0 < own.as_str());
                hits(before.chain(holders_from(&format!("{own}\u{1}"))).filter(counts))
            }
        }
    }

    fn digest(&self, key: &str) -> Digest {
        self.hasher.hash_one(key)
    }
}

fn hits<'a>(holders: impl Iterator<Item = &'a Holder>) -> Vec<Hit> {
    let hit = |holder: &Holder| {
        let (namespace, name) = holder.parts();
        Hit { namespace: namespace.to_owned(), name: name.to_owned(), object: holder.object.clone() }
    };
    holders.take(MAX_HITS).map(hit).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{Confirm, Kind};
    use crate::json::Value;

    #[test]
    fn holders_are_found_by_scope_and_follow_edits() {
        let keys = Box::new(|object: Value<'_>| vec![object.text_at(&["host"]).to_owned()]);
        let index = Arc::new(Index {
            id: "hosts".into(),
            kind: Kind::new("", "v1", "X"),
            only: None,
            keeps_objects: false,
            keys,
        });
        let with_host = |host: &str| Arc::new(Document::parse(format!(r#"{{"host":"{host}"}}"#)).unwrap());
        let mut table = IndexTable::default();
        for (namespace, name) in
            [("b", "2"), ("b", "1"), ("a", "1"), ("b-c", "1"), ("c", "moved"), ("c", "gone")]
        {
            table.insert(&index, namespace, name, &with_host("x"));
        }
        table.insert(&index, "c", "moved", &with_host("xy"));
        table.insert(&index, "c", "unlisted", &with_host("x"));
        table.mark_all_stale();
        for (namespace, name) in [("b", "2"), ("b", "1"), ("a", "1"), ("b-c", "1"), ("c", "gone")] {
            table.insert(&index, namespace, name, &with_host("x"));
        }
        table.insert(&index, "c", "moved", &with_host("xy"));
        table.remove_stale();
        table.remove("c", "gone");

        let find = |scope, except: Option<(&str, &str)>| {
            let except = except.map(|(namespace, name)| (namespace.to_owned(), name.to_owned()));
            let query =
                IndexQuery { index: index.clone(), scope, key: "x".into(), except, confirm: Confirm::Hit };
            table.find(&query).iter().map(|hit| format!("{}/{}", hit.namespace, hit.name)).collect::<Vec<_>>()
        };
        assert_eq!(find(Scope::Cluster, None), ["a/1", "b/1", "b/2", "b-c/1"]);
        assert_eq!(find(Scope::Namespace("b".into()), Some(("b", "1"))), ["b/2"]);
        assert_eq!(find(Scope::OtherNamespaces("b".into()), None), ["a/1", "b-c/1"]);
    }
}
