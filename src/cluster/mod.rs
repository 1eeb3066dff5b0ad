//! Facts from a live API server.

use std::sync::Arc;

use prometheus_client::registry::Registry;
use tokio::sync::{Semaphore, watch};
use tokio::time::Instant;

use crate::engine::{Engine, Facts, Inventory, NoSource, Request, Store, Verdict};

/// Which cluster to talk to, and what may be looked up in it.
#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Args {}

impl Args {
    /// A client for that cluster.
    pub async fn connect(&self) -> Result<kube::Client, kube::Error> {
        kube::Client::try_default().await
    }
}

/// Where facts come from: files, a cluster, both or neither.
pub struct Sources {
    inventory: Option<Inventory>,
}

impl Sources {
    /// Objects in `inventory` shadow those of the cluster.
    pub fn new(inventory: Option<Inventory>, _client: Option<kube::Client>, _args: &Args) -> Self {
        Self { inventory }
    }

    /// Adds the metrics of lookups.
    pub fn register(&self, _: &mut Registry) {}

    /// Keeps a watch running for each index of the engine in force.
    pub fn follow(self: &Arc<Self>, _engine: watch::Receiver<Arc<Engine>>) {}

    /// Judges a request, fetching facts until `deadline`. With a `pool`, each round takes one of its permits and
    /// runs off the I/O threads.
    pub async fn judge(
        &self,
        engine: &Engine,
        request: &Request<'_>,
        _deadline: Instant,
        _pool: Option<&Semaphore>,
    ) -> Verdict {
        let store: &dyn Store = self.inventory.as_ref().map_or(&NoSource, |inventory| inventory);
        engine.judge_offline(request, &Facts::new(store))
    }
}
