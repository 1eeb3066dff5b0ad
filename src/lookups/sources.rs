//! Judging in rounds, with facts from files and a cluster.

use std::sync::Arc;

use prometheus_client::registry::Registry;
use tokio::sync::{Semaphore, watch};
use tokio::task::block_in_place;
use tokio::time::Instant;

use super::Args;
use super::fetch::Lookups;
use crate::cluster::Cluster;
use crate::engine::{
    Answer, Engine, Facts, Inventory, NoSource, Query, Request, Step, Store, Verdict, WorkLimit,
};

/// Where a server runs the rules that would hold up an I/O thread.
pub struct Workers<'a> {
    /// Each round that runs there takes one.
    pub turns: &'a Semaphore,
    /// Whether the rules must not even be tried on the I/O thread.
    pub are_required: bool,
    /// When the verdict is of no more use.
    pub deadline: Instant,
}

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

    /// Judges a request, fetching facts until `deadline`. Without `workers`, rules run here for as long as they take.
    pub async fn judge(
        &self,
        engine: &Engine,
        request: &Request<'_>,
        deadline: Instant,
        mut workers: Option<Workers<'_>>,
    ) -> Verdict {
        let mut facts = Facts::new(self);
        loop {
            let step = match &mut workers {
                Some(workers) => workers.run_round(engine, request, &mut facts).await,
                None => engine.judge(request, &facts),
            };
            match (step, &self.lookups) {
                (Step::Done(verdict), _) => return verdict,
                (Step::Needs(_), None) => return engine.judge_offline(request, &facts),
                (Step::Needs(queries), Some(lookups)) => {
                    let fetch = lookups.fetch(queries, self.inventory.as_ref(), deadline, !engine.can_deny());
                    // Boxed, so that a review without lookups does not carry their state.
                    for (query, answer) in Box::pin(fetch).await {
                        facts.learn(query, answer);
                    }
                }
            }
        }
    }
}

impl Workers<'_> {
    /// Most rounds are brief, and handing one to another thread would cost more than running it.
    async fn run_round(&mut self, engine: &Engine, request: &Request<'_>, facts: &mut Facts<'_>) -> Step {
        if !self.are_required {
            facts.limit_work(WorkLimit::brief());
            let step = engine.judge(request, facts);
            if !facts.is_out_of_time() {
                return step;
            }
            self.are_required = true;
        }
        let _turn = self.turns.acquire().await;
        facts.limit_work(WorkLimit::until(self.deadline.into_std()));
        block_in_place(|| engine.judge(request, facts))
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
