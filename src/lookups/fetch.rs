//! The answers that a cluster gives to the queries of rules.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use arc_swap::ArcSwapOption;
use futures_util::future::{BoxFuture, Shared};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tokio::sync::{OnceCell, Semaphore};
use tokio::time::{Instant, timeout_at};

use super::args::Secrets;
use super::confirm::{Batch, Hits, is_shadowed, snapshot};
use super::metrics::Metrics;
use super::mirror::Mirror;
use crate::cluster::{Cluster, Detail, Error, Failure, lock};
use crate::engine::{
    Answer, Confirm, Fact, Hit, Index, IndexQuery, IndexTable, Inventory, Kind, NamedQuery, Query, Scope,
    Unknown,
};

/// How many lookups of one review are under way at once.
const CONCURRENT_FETCHES: usize = 8;

/// How many are under way in all for rules that cannot deny. The client's other calls are kept for those that can.
const ADVISORY_FETCHES: usize = 8;

/// How many answers a single run remembers, so that an audit asks once for a Namespace, not for each object in it.
const MAX_REMEMBERED: usize = 1024;

type Mirrors = BTreeMap<Arc<Index>, Arc<Mirror>>;

/// An index and the namespace that it is asked about, or `None` for all.
type Extent = (Arc<Index>, Option<String>);

/// It goes on being listed when the first to ask has run out of time.
type Snapshot = Shared<BoxFuture<'static, Result<Arc<IndexTable>, Error>>>;

/// One trip to the API server.
enum Fetch<'a> {
    Named(NamedQuery),
    Indexed(Batch<'a>),
}

impl Fetch<'_> {
    fn into_queries(self) -> Vec<Query> {
        match self {
            Self::Named(query) => vec![Query::Named(query)],
            Self::Indexed(batch) => batch.queries.into_iter().map(Query::Indexed).collect(),
        }
    }
}

/// A server mirrors its indexes and remembers nothing else. A single run sees the cluster as it first found it.
pub(super) struct Lookups {
    pub cluster: Cluster,
    pub secrets: Secrets,
    pub metrics: Metrics,
    advisory_fetches: Semaphore,
    /// `None` in a single run.
    mirrors: ArcSwapOption<Mirrors>,
    changing_mirrors: Mutex<()>,
    snapshots: Mutex<BTreeMap<Extent, Snapshot>>,
    remembered: Mutex<BTreeMap<NamedQuery, Arc<OnceCell<Vec<Hit>>>>>,
}

impl Lookups {
    pub(super) fn new(cluster: Cluster, secrets: Secrets) -> Self {
        Self {
            cluster,
            secrets,
            metrics: Metrics::default(),
            advisory_fetches: Semaphore::new(ADVISORY_FETCHES),
            mirrors: ArcSwapOption::empty(),
            changing_mirrors: Mutex::default(),
            snapshots: Mutex::default(),
            remembered: Mutex::default(),
        }
    }

    /// Mirrors these indexes and no others. Those that were mirrored already are left as they are.
    pub(super) fn mirror(&self, indexes: impl FnOnce() -> BTreeSet<Arc<Index>>) -> Vec<Arc<Mirror>> {
        let _alone = lock(&self.changing_mirrors);
        let mirrors: Mirrors = (indexes().into_iter().filter(|index| index.kind != Kind::SECRET))
            .map(|index| {
                let start = || Arc::new(Mirror::start(self.cluster.clone(), index.clone()));
                let mirror = self.mirror_of(&index).unwrap_or_else(start);
                (index, mirror)
            })
            .collect();
        let all = mirrors.values().cloned().collect();
        self.mirrors.store(Some(Arc::new(mirrors)));
        all
    }

    /// The answer, if it takes no call.
    pub(super) fn answer(&self, query: &Query, files: Option<&Inventory>) -> Option<Answer> {
        match query {
            Query::Named(query) => {
                let refusal = (query.kind == Kind::SECRET).then(|| self.secrets.refusal(&query.namespace));
                refusal.flatten().map(Fact::Unknown).or_else(|| self.recall(query))
            }
            Query::Indexed(query) if query.index.kind == Kind::SECRET => {
                Some(Fact::Unknown(Unknown::Disabled("the Secrets of a cluster are never listed".into())))
            }
            Query::Indexed(query) => {
                let is_hidden =
                    |namespace: &str, name: &str| is_shadowed(files, &query.index, namespace, name);
                let hits = self.mirror_of(&query.index)?.current()?.table.find_except(query, is_hidden);
                let needs_confirming = match query.confirm {
                    Confirm::Miss => hits.is_empty(),
                    Confirm::Hit => !hits.is_empty(),
                    Confirm::OnDenial => false,
                };
                (!needs_confirming).then(|| hits.into())
            }
        }
    }

    /// An answer to every query, by the deadline.
    pub(super) async fn fetch(
        &self,
        queries: Vec<Query>,
        files: Option<&Inventory>,
        deadline: Instant,
        is_advisory: bool,
    ) -> Vec<(Query, Answer)> {
        let cluster = self.cluster.until(deadline);
        let (mut running, mut answers) = (FuturesUnordered::new(), Vec::new());
        for fetch in plan(queries, files) {
            if running.len() == CONCURRENT_FETCHES {
                answers.extend(running.next().await.into_iter().flatten());
            }
            running.push(self.run(&cluster, fetch, is_advisory));
        }
        while let Some(some) = running.next().await {
            answers.extend(some);
        }
        answers
    }

    async fn run(&self, cluster: &Cluster, fetch: Fetch<'_>, is_advisory: bool) -> Vec<(Query, Answer)> {
        // Past the deadline it goes on without a turn, as the client then fails without making a call.
        let turn = timeout_at(cluster.deadline(), self.advisory_fetches.acquire());
        let _turn = if is_advisory { turn.await.ok() } else { None };
        let started = Instant::now();
        let (kind, outcome) = match &fetch {
            Fetch::Named(query) => {
                (query.kind.clone(), self.named(cluster, query).await.map(|hits| vec![hits]))
            }
            Fetch::Indexed(batch) => (batch.index.kind.clone(), self.indexed(cluster, batch).await),
        };
        self.metrics.time(started.elapsed());

        let queries = fetch.into_queries();
        let results: Vec<_> = match outcome {
            Ok(hits) => hits.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error); queries.len()],
        };
        let answers = results.into_iter().map(|result| {
            self.metrics.count(&kind, &result);
            result.map_or_else(|error| Fact::Unknown((&error).into()), Answer::from)
        });
        queries.into_iter().zip(answers).collect()
    }

    async fn named(&self, cluster: &Cluster, query: &NamedQuery) -> Result<Vec<Hit>, Error> {
        if !self.is_single_run() {
            return get(cluster, query).await;
        }
        self.memory_of(query).get_or_try_init(|| get(cluster, query)).await.cloned()
    }

    /// Where a single run keeps an answer. The Pods of one owner are judged at once, and wait here for one call.
    fn memory_of(&self, query: &NamedQuery) -> Arc<OnceCell<Vec<Hit>>> {
        let mut remembered = lock(&self.remembered);
        if remembered.len() == MAX_REMEMBERED {
            remembered.clear();
        }
        remembered.entry(query.clone()).or_default().clone()
    }

    async fn indexed(&self, cluster: &Cluster, batch: &Batch<'_>) -> Result<Hits, Error> {
        if self.is_single_run() {
            let late = |_| Error::new("list", &batch.index.kind, Failure::Late);
            let table = timeout_at(cluster.deadline(), self.snapshot(batch)).await.map_err(late)??;
            return Ok(batch.hits_in(&table));
        }
        if let Some(mirror) = self.mirror_of(&batch.index) {
            // Half the time is kept for a list of our own, which may be of one namespace only.
            let patience = cluster.deadline().saturating_duration_since(Instant::now()) / 2;
            let _ = tokio::time::timeout(patience, mirror.listed()).await;
            if let Some(hits) = batch.confirmed(cluster, &mirror).await? {
                return Ok(hits);
            }
        }
        batch.listed(cluster).await
    }

    fn snapshot(&self, batch: &Batch<'_>) -> Snapshot {
        let start = |(index, namespace): &Extent| {
            let (cluster, index, namespace) = (self.cluster.clone(), index.clone(), namespace.clone());
            let kind = index.kind.clone();
            let task = tokio::spawn(async move { snapshot(&cluster, &index, namespace.as_deref()).await });
            let failed =
                move |error: tokio::task::JoinError| Error::new("list", kind, Failure::unreadable(error));
            async move { task.await.map_err(failed)?.map(Arc::new) }.boxed().shared()
        };
        lock(&self.snapshots)
            .entry((batch.index.clone(), batch.namespace.clone()))
            .or_insert_with_key(start)
            .clone()
    }

    fn recall(&self, query: &NamedQuery) -> Option<Answer> {
        if !self.is_single_run() {
            return None;
        }
        lock(&self.remembered).get(query)?.get().cloned().map(Answer::from)
    }

    fn mirror_of(&self, index: &Index) -> Option<Arc<Mirror>> {
        self.mirrors.load().as_ref()?.get(index).cloned()
    }

    fn is_single_run(&self) -> bool {
        self.mirrors.load().is_none()
    }
}

/// Batches come first, so that a long list of references cannot use up their time.
fn plan(queries: Vec<Query>, files: Option<&Inventory>) -> Vec<Fetch<'_>> {
    let mut named = Vec::new();
    let mut batches = BTreeMap::<Extent, Vec<IndexQuery>>::new();
    for query in queries {
        match query {
            Query::Named(query) => named.push(Fetch::Named(query)),
            Query::Indexed(query) => {
                let namespace = match &query.scope {
                    Scope::Namespace(namespace) => Some(namespace.clone()),
                    Scope::OtherNamespaces(_) | Scope::Cluster => None,
                };
                batches.entry((query.index.clone(), namespace)).or_default().push(query);
            }
        }
    }
    let batch = |((index, namespace), queries)| Fetch::Indexed(Batch { index, namespace, queries, files });
    batches.into_iter().map(batch).chain(named).collect()
}

async fn get(cluster: &Cluster, query: &NamedQuery) -> Result<Vec<Hit>, Error> {
    let is_read = query.reads_object && query.kind != Kind::SECRET;
    let detail = if is_read { Detail::Whole } else { Detail::Metadata };
    let found = cluster.get_as(detail, &query.kind, &query.namespace, &query.name).await?;
    Ok(Vec::from_iter(found.map(|object| Hit {
        namespace: object.root().text_at(&["metadata", "namespace"]).to_owned(),
        name: query.name.clone(),
        object: is_read.then(|| Arc::new(object)),
    })))
}
