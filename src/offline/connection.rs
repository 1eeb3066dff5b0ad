//! `--cluster`: stored objects, definitions and facts from an API server.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::runtime::Runtime;
use tokio::time::Instant;

use super::registration::Registration;
use crate::apiserver::Release;
use crate::cluster::{self, Cluster, Detail, Selection};
use crate::engine::{Engine, Inventory, Kind, Request, Verdict};
use crate::json::Document;
use crate::kinds::{self, CRD, Identity, Kinds};
use crate::lookups::{self, Sources};
use crate::manifest::Problem;

/// How many objects wait for the API server at a time.
pub const CONCURRENCY: usize = 16;

/// For all the lookups of one object. The first may have to list a whole kind, and no writer is kept waiting.
const LOOKUP_TIME: Duration = Duration::from_secs(120);

/// A cluster that has answered.
pub struct Connection<'a> {
    pub runtime: Runtime,
    pub cluster: Cluster,
    client: kube::Client,
    args: &'a lookups::Args,
}

/// What a cluster says of a kind that it serves.
struct Discovered {
    kind: Kind<'static>,
    is_namespaced: bool,
    definition: Option<Document>,
}

impl<'a> Connection<'a> {
    pub fn open(args: &'a lookups::Args) -> Result<Self, Problem> {
        Self::try_open(args).map_err(|error| Problem::new(error.to_string()))
    }

    fn try_open(args: &'a lookups::Args) -> Result<Self, Box<dyn std::error::Error>> {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let client = runtime.block_on(args.connect())?;
        let cluster = Cluster::new(client.clone());
        runtime.block_on(cluster.ping())?;
        Ok(Self { runtime, cluster, client, args })
    }

    /// The cluster's facts, behind those of `inventory`.
    pub fn sources(&self, inventory: Option<Inventory>) -> Sources {
        let _context = self.runtime.enter();
        Sources::new(inventory, Some(self.client.clone()), self.args)
    }

    /// Learns the scope and the definition of each of the `wanted` kinds, as far as the user may read them. A
    /// definition that `kinds` has already is about to replace the cluster's, and stays.
    pub fn discover(&self, mut wanted: BTreeSet<Kind<'static>>, kinds: &mut Kinds) {
        wanted.retain(|kind| kinds::may_be_custom(kind) && kinds.custom(kind).is_none());
        let answers = stream::iter(wanted).map(|kind| self.ask_about(kind)).buffered(CONCURRENCY);
        let answers: Vec<Option<Discovered>> = self.runtime.block_on(answers.collect());
        for discovered in answers.into_iter().flatten() {
            if !discovered.is_namespaced {
                kinds.insert_cluster_scoped(&discovered.kind);
            }
            if let Some(definition) = discovered.definition {
                kinds.insert(Arc::new(definition));
            }
        }
    }

    async fn ask_about(&self, kind: Kind<'static>) -> Option<Discovered> {
        let resource = self.cluster.resource(&kind).await.ok()??;
        let definition = self.cluster.get(&CRD, "", &resource.to_string()).await.unwrap_or_default();
        Some(Discovered { kind, is_namespaced: resource.is_namespaced, definition })
    }

    /// The release of the API server, if it says.
    pub fn release(&self) -> Option<Release> {
        let version = self.cluster.call("get", "the version", self.client.apiserver_version());
        self.runtime.block_on(version).ok()?.git_version.parse().ok()
    }

    /// Every object of a kind. One that the cluster does not serve has none.
    pub fn list(&self, kind: &Kind<'_>) -> Result<Vec<Arc<Document>>, String> {
        self.list_as(Detail::Whole, kind)
    }

    /// As [`list`](Self::list), in the given detail.
    pub fn list_as(&self, detail: Detail, kind: &Kind<'_>) -> Result<Vec<Arc<Document>>, String> {
        let pages = self.cluster.pages(Selection { detail, ..Selection::all(kind) });
        let objects = pages.map_ok(|page| page.objects).try_concat();
        match self.runtime.block_on(objects) {
            Err(error) if error.is_not_installed() => Ok(Vec::new()),
            listed => listed.map_err(|error| error.to_string()),
        }
    }

    /// The object that the cluster stores under this identity.
    pub async fn live_object(
        &self,
        kind: &Kind<'_>,
        identity: Identity<'_>,
    ) -> Result<Option<Document>, cluster::Error> {
        match self.cluster.get(kind, identity.namespace, identity.name).await {
            Err(error) if error.is_not_installed() => Ok(None),
            found => found,
        }
    }
}

/// The verdict on a request, with the facts that it needs looked up, or `None` if the registration leaves it out.
pub async fn verdict(
    sources: &Sources,
    engine: &Engine,
    registration: Option<&Registration>,
    request: &Request<'_>,
) -> Result<Option<Verdict>, cluster::Error> {
    if let Some(registration) = registration
        && !registration.selects(request).await?
    {
        return Ok(None);
    }
    Ok(Some(sources.judge(engine, request, Instant::now() + LOOKUP_TIME, None).await))
}
