//! Finding objects by a value that they hold.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use super::{Hit, IndexQuery, Kind, Scope};
use crate::json::{Document, Value};

/// How many holders of a value an answer lists. A rule needs one; the rest stand by in case it is stale.
const MAX_HITS: usize = 8;

type KeysOf = dyn Fn(Value<'_>) -> Vec<String> + Send + Sync;

/// Says under which values the objects of a kind are found. Indexes are equal if their ids are.
pub struct Index {
    /// Names the index. It changes whenever `keys` would give other values.
    pub id: String,
    /// The kind of the objects.
    pub kind: Kind<'static>,
    /// Whether rules read the objects found. If not, only values and owners are kept.
    pub keeps_objects: bool,
    /// The values of one object.
    pub keys: Box<KeysOf>,
}

impl fmt::Debug for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Index({})", self.id)
    }
}

impl PartialEq for Index {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Index {}

impl Ord for Index {
    fn cmp(&self, other: &Self) -> Ordering {
        self.id.cmp(&other.id)
    }
}

impl PartialOrd for Index {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// `namespace NUL name` in one allocation, which sorts by namespace and then by name.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Owner(Arc<str>);

impl Owner {
    fn new(namespace: &str, name: &str) -> Self {
        Self(format!("{namespace}\0{name}").into())
    }

    fn parts(&self) -> (&str, &str) {
        self.0.split_once('\0').unwrap_or_default()
    }
}

/// Stands for a value of any length. The hash has a secret key, so nobody can choose two values that share one.
type Digest = [u64; 2];

struct Holding {
    keys: Box<[Digest]>,
    object: Option<Arc<Document>>,
}

/// The contents of one [`Index`].
#[derive(Default)]
pub struct IndexTable {
    hasher: RandomState,
    by_key: BTreeSet<(Digest, Owner)>,
    by_owner: BTreeMap<Owner, Holding>,
}

impl IndexTable {
    /// Adds an object, in place of any with the same namespace and name.
    pub fn insert(&mut self, index: &Index, namespace: &str, name: &str, object: &Arc<Document>) {
        self.remove(namespace, name);
        let keys: Box<[Digest]> = (index.keys)(object.root()).iter().map(|key| self.digest(key)).collect();
        if keys.is_empty() {
            return;
        }
        let owner = Owner::new(namespace, name);
        self.by_key.extend(keys.iter().map(|key| (*key, owner.clone())));
        self.by_owner.insert(owner, Holding { keys, object: index.keeps_objects.then(|| object.clone()) });
    }

    /// Forgets an object.
    pub fn remove(&mut self, namespace: &str, name: &str) {
        let owner = Owner::new(namespace, name);
        for key in self.by_owner.remove(&owner).into_iter().flat_map(|holding| holding.keys) {
            self.by_key.remove(&(key, owner.clone()));
        }
    }

    /// The first few objects that match, by namespace and name.
    pub fn find(&self, query: &IndexQuery) -> Vec<Hit> {
        self.find_except(query, |_, _| false)
    }

    /// As [`find`](Self::find), without the objects whose namespace and name `is_hidden` picks.
    pub fn find_except(&self, query: &IndexQuery, is_hidden: impl Fn(&str, &str) -> bool) -> Vec<Hit> {
        let digest = self.digest(&query.key);
        let holders_from = |namespace: &str| {
            let from = (digest, Owner::new(namespace, ""));
            self.by_key.range(from..).take_while(|(key, _)| *key == digest).map(|(_, owner)| owner)
        };
        let except = query.except.as_ref().map(|(namespace, name)| (namespace.as_str(), name.as_str()));
        let counts = |owner: &&Owner| {
            let (namespace, name) = owner.parts();
            Some((namespace, name)) != except && !is_hidden(namespace, name)
        };
        match &query.scope {
            Scope::Cluster => self.hits(holders_from("").filter(counts)),
            Scope::Namespace(own) => {
                self.hits(holders_from(own).take_while(|owner| owner.parts().0 == own).filter(counts))
            }
            Scope::OtherNamespaces(own) => {
                let before = holders_from("").take_while(|owner| owner.parts().0 < own.as_str());
                self.hits(before.chain(holders_from(&format!("{own}\u{1}"))).filter(counts))
            }
        }
    }

    fn hits<'a>(&self, owners: impl Iterator<Item = &'a Owner>) -> Vec<Hit> {
        let hit = |owner: &Owner| Hit {
            namespace: owner.parts().0.to_owned(),
            name: owner.parts().1.to_owned(),
            object: self.by_owner.get(owner).and_then(|holding| holding.object.clone()),
        };
        owners.take(MAX_HITS).map(hit).collect()
    }

    fn digest(&self, key: &str) -> Digest {
        [0_u8, 1].map(|half| self.hasher.hash_one((half, key)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Confirm;

    #[test]
    fn holders_are_found_by_scope_and_follow_edits() {
        let keys = Box::new(|object: Value<'_>| vec![object.text_at(&["host"]).to_owned()]);
        let index = Arc::new(Index {
            id: "hosts".into(),
            kind: Kind::new("", "v1", "X"),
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
