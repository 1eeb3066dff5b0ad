//! Objects given as files, standing in for a cluster.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use super::{Answer, Fact, Hit, Index, IndexTable, Kind, NamedQuery, Query, Store, Unknown};
use crate::json::{Document, Value};

/// The objects of one kind, by namespace and name.
type Objects = HashMap<(String, String), Entry>;

/// What a cluster stores for a manifest, if that differs from it.
type AsStored = fn(Value<'_>) -> Option<Document>;

struct Entry {
    written: Arc<Document>,
    /// Made when a rule first reads it.
    stored: OnceLock<Arc<Document>>,
}

/// A fixed set of objects. As in a cluster, an object is the same under every version of its kind.
#[derive(Default)]
pub struct Inventory {
    by_group_and_kind: HashMap<(String, String), Objects>,
    /// Each is built when it is first asked.
    tables: RwLock<HashMap<String, Arc<OnceLock<IndexTable>>>>,
    is_complete: bool,
    as_stored: Option<AsStored>,
}

impl Inventory {
    /// An empty inventory. If it `is_complete`, what it lacks does not exist; otherwise that is unknown.
    pub fn new(is_complete: bool) -> Self {
        Self { is_complete, ..Self::default() }
    }

    /// The same objects, which rules then see as a cluster would store them.
    pub fn seen_through(self, as_stored: AsStored) -> Self {
        Self { as_stored: Some(as_stored), ..self }
    }

    /// Adds an object, in place of any with its identity. The namespace of a cluster-scoped one is `""`.
    pub fn insert(&mut self, namespace: &str, object: Arc<Document>) {
        let name = object.root().text_at(&["metadata", "name"]).to_owned();
        let objects = self.by_group_and_kind.entry(unversioned(&Kind::of(object.root()))).or_default();
        objects.insert((namespace.to_owned(), name), Entry { written: object, stored: OnceLock::new() });
        self.tables = RwLock::default();
    }

    /// Whether it has this object.
    pub fn contains(&self, kind: &Kind<'_>, namespace: &str, name: &str) -> bool {
        self.objects(kind)
            .is_some_and(|objects| objects.contains_key(&(namespace.to_owned(), name.to_owned())))
    }

    /// The objects of a kind as they are written, in no particular order.
    pub fn all(&self, kind: &Kind<'_>) -> impl Iterator<Item = &Arc<Document>> + use<'_> {
        self.objects(kind).into_iter().flat_map(HashMap::values).map(|entry| &entry.written)
    }

    /// The objects here that match.
    pub fn hits(&self, query: &Query) -> Vec<Hit> {
        match query {
            Query::Named(query) => self.named(query).into_iter().collect(),
            Query::Indexed(query) => {
                self.table(&query.index).get_or_init(|| self.build(&query.index)).find(query)
            }
        }
    }

    fn objects(&self, kind: &Kind<'_>) -> Option<&Objects> {
        self.by_group_and_kind.get(&unversioned(kind))
    }

    fn stored<'a>(&self, entry: &'a Entry) -> &'a Arc<Document> {
        entry.stored.get_or_init(|| {
            let changed = self.as_stored.and_then(|as_stored| as_stored(entry.written.root()));
            changed.map_or_else(|| entry.written.clone(), Arc::new)
        })
    }

    fn named(&self, query: &NamedQuery) -> Option<Hit> {
        let objects = self.objects(&query.kind)?;
        [query.namespace.as_str(), ""].into_iter().find_map(|namespace| {
            let ((namespace, name), entry) =
                objects.get_key_value(&(namespace.to_owned(), query.name.clone()))?;
            let object = query.reads_object.then(|| self.stored(entry).clone());
            Some(Hit { namespace: namespace.clone(), name: name.clone(), object })
        })
    }

    fn table(&self, index: &Index) -> Arc<OnceLock<IndexTable>> {
        let known = self.tables.read().unwrap_or_else(PoisonError::into_inner).get(&index.id).cloned();
        known.unwrap_or_else(|| {
            self.tables
                .write()
                .unwrap_or_else(PoisonError::into_inner)
                .entry(index.id.clone())
                .or_default()
                .clone()
        })
    }

    fn build(&self, index: &Index) -> IndexTable {
        let mut table = IndexTable::default();
        for ((namespace, name), entry) in self.objects(&index.kind).into_iter().flatten() {
            table.insert(index, namespace, name, self.stored(entry));
        }
        table
    }
}

impl Store for Inventory {
    fn answer(&self, query: &Query) -> Option<Answer> {
        Some(match self.hits(query).into() {
            Fact::Absent if !self.is_complete => Fact::Unknown(Unknown::NoSource),
            answer => answer,
        })
    }
}

fn unversioned(kind: &Kind<'_>) -> (String, String) {
    (kind.group.to_string(), kind.name.to_string())
}
