//! Judging in rounds, with facts from files and a cluster.

use std::sync::Arc;

use prometheus_client::registry::Registry;
use tokio::sync::{Semaphore, watch};
use tokio::task::block_in_place;
use tokio::time::Instant;

use super::Args;
use super::fetch::{Lookups, MAX_FETCHES};
use crate::cluster::Cluster;
use crate::engine::{Answer, Engine, Facts, Inventory, NoSource, Query, Request, Step, Store, Verdict};

/// Where facts come from: files, a cluster, both or neither.
pub struct Sources {
    inventory: Option<Inventory>,
    lookups: Option<Lookups>,
}

impl Sources {
    /// Objects in `inventory` shadow those of the cluster.
    pub fn new(inventory: Option<Inventory>, client: Option<kube::Client>, args: &Args) -> Self {
        let lookups = client.map(|client| Lookups::new(Cluster::new(client), args.secrets.clone()));
        Self { inventory, lookups }
    }

    /// The objects given as files, if any were.
    pub fn inventory(&self) -> Option<&Inventory> {
        self.inventory.as_ref()
    }

    /// The cluster, if there is one.
    pub fn cluster(&self) -> Option<&Cluster> {
        self.lookups.as_ref().map(|lookups| &lookups.cluster)
    }

    /// The namespaces in which the cluster's Secrets are looked up, or `None` for all.
    pub fn secret_namespaces(&self) -> Option<&[String]> {
        self.lookups.as_ref()?.secrets.namespaces()
    }

    /// Adds the metrics of lookups.
    pub fn register(&self, registry: &mut Registry) {
        if let Some(lookups) = &self.lookups {
            lookups.metrics.register(registry);
        }
    }

    /// Keeps a watch running for each index of the engine in force. Without this, an index is listed once,
    /// when it is first asked.
    pub fn follow(self: &Arc<Self>, mut engine: watch::Receiver<Arc<Engine>>) {
        let Some(lookups) = &self.lookups else { return };
        lookups.mirror(|| engine.borrow_and_update().indexes());
        let sources = self.clone();
        tokio::spawn(async move {
            while let (Ok(()), Some(lookups)) = (engine.changed().await, &sources.lookups) {
                lookups.mirror(|| engine.borrow_and_update().indexes());
            }
        });
    }

    /// Waits until each index of the engine in force has been listed, or has failed to be.
    pub async fn warm_up(&self, engine: &watch::Receiver<Arc<Engine>>) {
        let Some(lookups) = &self.lookups else { return };
        for mirror in lookups.mirror(|| engine.borrow().indexes()) {
            mirror.listed().await;
        }
    }

    /// Judges a request, fetching facts until `deadline`. With a `pool`, each round takes one of its permits and
    /// runs off the I/O threads.
    pub async fn judge(
        &self,
        engine: &Engine,
        request: &Request<'_>,
        deadline: Instant,
        pool: Option<&Semaphore>,
    ) -> Verdict {
        let mut facts = Facts::new(self);
        let mut budget = MAX_FETCHES;
        loop {
            let step = match pool {
                Some(pool) => {
                    let _permit = pool.acquire().await;
                    block_in_place(|| engine.judge(request, &facts))
                }
                None => engine.judge(request, &facts),
            };
            match (step, &self.lookups) {
                (Step::Done(verdict), _) => return verdict,
                (Step::Needs(_), None) => return engine.judge_offline(request, &facts),
                (Step::Needs(queries), Some(lookups)) => {
                    // Boxed, so that a review without lookups does not carry their state.
                    let fetch =
                        Box::pin(lookups.fetch(queries, self.inventory.as_ref(), deadline, &mut budget));
                    for (query, answer) in fetch.await {
                        facts.learn(query, answer);
                    }
                }
            }
        }
    }
}

impl Store for Sources {
    fn answer(&self, query: &Query) -> Option<Answer> {
        let files = self.inventory.as_ref();
        match (files, &self.lookups) {
            (None, None) => NoSource.answer(query),
            (Some(files), None) => files.answer(query),
            (_, Some(lookups)) => match files.map(|files| files.hits(query)).unwrap_or_default() {
                hits if hits.is_empty() => lookups.answer(query, files),
                hits => Some(hits.into()),
            },
        }
    }
}
