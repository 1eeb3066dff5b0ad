//! Answers from an index that a lagging or broken watch cannot have made wrong.

use std::collections::{BTreeSet, HashSet};
use std::pin::pin;
use std::sync::Arc;

use futures_util::TryStreamExt;
use futures_util::future::try_join_all;

use super::identity;
use super::mirror::Mirror;
use crate::cluster::{Cluster, Detail, Error, Failure, Selection, resource_version};
use crate::engine::{Confirm, Hit, Index, IndexQuery, IndexTable, Inventory};

/// Past this many objects that may be stale, one list is cheaper than reading each.
const MAX_REREADS: usize = 32;

/// How many objects a review lists in place of an index that is not current.
const MAX_LISTED: usize = 5000;

/// A namespace and a name.
type Identity = (String, String);

/// The hits of each query of a batch, in order.
pub(super) type Hits = Vec<Vec<Hit>>;

/// The queries of one round to one index, in one namespace or in all. They share their calls.
pub(super) struct Batch<'a> {
    pub index: Arc<Index>,
    pub namespace: Option<String>,
    pub queries: Vec<IndexQuery>,
    pub files: Option<&'a Inventory>,
}

/// Whether a file stands in for this object of the cluster.
pub(super) fn is_shadowed(files: Option<&Inventory>, index: &Index, namespace: &str, name: &str) -> bool {
    files.is_some_and(|files| files.contains(&index.kind, namespace, name))
}

/// Objects read just now, which take the place of what the watch has of them.
#[derive(Default)]
struct Reread {
    identities: HashSet<Identity>,
    table: IndexTable,
}

impl Reread {
    fn has(&self, namespace: &str, name: &str) -> bool {
        self.identities.contains(&(namespace.to_owned(), name.to_owned()))
    }
}

impl Batch<'_> {
    /// The hits in a table that needs no confirming.
    pub(super) fn hits_in(&self, table: &IndexTable) -> Hits {
        self.queries.iter().map(|query| self.find(table, query)).collect()
    }

    /// The hits in a mirror, with each answer that would deny confirmed. `None` if the mirror is not current,
    /// or is too far behind.
    pub(super) async fn confirmed(&self, cluster: &Cluster, mirror: &Mirror) -> Result<Option<Hits>, Error> {
        let mut reread = Reread::default();
        let Some(hits) = self.merged(mirror, &reread) else { return Ok(None) };
        let mut to_reread = BTreeSet::new();
        if self
            .queries
            .iter()
            .zip(&hits)
            .any(|(query, hits)| query.confirm == Confirm::Miss && hits.is_empty())
        {
            let Some(unseen) = self.unseen(cluster, mirror).await? else { return Ok(None) };
            to_reread = unseen;
        }
        loop {
            let Some(hits) = self.merged(mirror, &reread) else { return Ok(None) };
            let duplicates =
                self.queries.iter().zip(&hits).filter(|(query, _)| query.confirm == Confirm::Hit);
            let unconfirmed = duplicates
                .filter_map(|(_, hits)| hits.first())
                .filter(|hit| !reread.has(&hit.namespace, &hit.name));
            to_reread.extend(unconfirmed.map(|hit| (hit.namespace.clone(), hit.name.clone())));
            if to_reread.is_empty() {
                return Ok(Some(hits));
            }
            if reread.identities.len() + to_reread.len() > MAX_REREADS {
                return Ok(None);
            }
            self.read_again(cluster, std::mem::take(&mut to_reread), &mut reread).await?;
        }
    }

    /// The hits among the objects as the API server has them now.
    pub(super) async fn listed(&self, cluster: &Cluster) -> Result<Hits, Error> {
        let wanted: HashSet<&str> = self.queries.iter().map(|query| query.key.as_str()).collect();
        let mut table = IndexTable::default();
        let mut count = 0_usize;
        let mut pages = pin!(cluster.pages(self.selection()));
        while let Some(page) = unless_not_installed(pages.try_next().await)? {
            count += page.objects.len();
            if count as u64 + page.remaining.unwrap_or(0) > MAX_LISTED as u64 {
                let why = format!("its index is not current, and it has more than {MAX_LISTED} objects");
                return Err(Error::new(
                    "list",
                    cluster.installed("list", &self.index.kind).await?,
                    Failure::Other(why),
                ));
            }
            for object in &page.objects {
                if (self.index.keys)(object.root()).iter().any(|key| wanted.contains(key.as_str())) {
                    let (namespace, name) = identity(object.root());
                    table.insert(&self.index, namespace, name, object);
                }
            }
        }
        Ok(self.hits_in(&table))
    }

    fn selection(&self) -> Selection {
        Selection::all(&self.index.kind).within(self.namespace.as_deref())
    }

    fn find(&self, table: &IndexTable, query: &IndexQuery) -> Vec<Hit> {
        table.find_except(query, |namespace, name| is_shadowed(self.files, &self.index, namespace, name))
    }

    fn merged(&self, mirror: &Mirror, reread: &Reread) -> Option<Hits> {
        let contents = mirror.current()?;
        let is_replaced = |namespace: &str, name: &str| {
            reread.has(namespace, name) || is_shadowed(self.files, &self.index, namespace, name)
        };
        let hits_of = |query| {
            let mut hits = self.find(&reread.table, query);
            hits.extend(contents.table.find_except(query, is_replaced));
            hits.sort_by(|a, b| (&a.namespace, &a.name).cmp(&(&b.namespace, &b.name)));
            hits
        };
        Some(self.queries.iter().map(hits_of).collect())
    }

    /// The objects whose last write the watch has not seen yet, told from their metadata alone.
    async fn unseen(&self, cluster: &Cluster, mirror: &Mirror) -> Result<Option<BTreeSet<Identity>>, Error> {
        let mut unseen = BTreeSet::new();
        let mut pages = pin!(cluster.pages(Selection { detail: Detail::Metadata, ..self.selection() }));
        while let Some(page) = unless_not_installed(pages.try_next().await)? {
            let Some(contents) = mirror.current() else { return Ok(None) };
            let objects = page.objects.iter().map(|object| object.root());
            let newer = objects.filter(|object| !contents.has_seen(resource_version(*object))).map(identity);
            unseen.extend(newer.map(|(namespace, name)| (namespace.to_owned(), name.to_owned())));
            if unseen.len() > MAX_REREADS {
                return Ok(None);
            }
        }
        Ok(Some(unseen))
    }

    async fn read_again(
        &self,
        cluster: &Cluster,
        identities: BTreeSet<Identity>,
        reread: &mut Reread,
    ) -> Result<(), Error> {
        let reads = identities.iter().map(|(namespace, name)| cluster.get(&self.index.kind, namespace, name));
        let objects = try_join_all(reads).await?;
        for ((namespace, name), object) in identities.into_iter().zip(objects) {
            if let Some(object) = object {
                reread.table.insert(&self.index, &namespace, &name, &Arc::new(object));
            }
            reread.identities.insert((namespace, name));
        }
        Ok(())
    }
}

/// A whole index, as the API server has it now.
pub(super) async fn snapshot(
    cluster: &Cluster,
    index: &Index,
    namespace: Option<&str>,
) -> Result<IndexTable, Error> {
    let mut table = IndexTable::default();
    let mut pages = pin!(cluster.list(&index.kind, namespace));
    while let Some(page) = unless_not_installed(pages.try_next().await)? {
        for object in &page.objects {
            let (namespace, name) = identity(object.root());
            table.insert(index, namespace, name, object);
        }
    }
    Ok(table)
}

/// A kind that is not installed has no objects.
fn unless_not_installed<T>(next: Result<Option<T>, Error>) -> Result<Option<T>, Error> {
    next.or_else(|error| if error.is_not_installed() { Ok(None) } else { Err(error) })
}
