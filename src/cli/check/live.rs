//! `--cluster`: stored objects, scopes, defaults and facts from an API server.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use tokio::runtime::Runtime;
use tokio::time::Instant;

use super::Submitter;
use super::stored::Pairing;
use crate::cluster::{self, Cluster, Sources};
use crate::engine::{Engine, Inventory, Request, Verdict};
use crate::field::Path;
use crate::manifest::{Object, Problem, Scopes};
use crate::policy::Schemas;
use crate::report::Judged;

/// How many objects wait for the API server at a time.
pub const CONCURRENCY: usize = 16;

/// For all the lookups of one object. The first may have to list a whole kind, and no writer is kept waiting.
const LOOKUP_TIME: Duration = Duration::from_secs(120);

/// A cluster that has answered.
pub struct Live<'a> {
    pub runtime: Runtime,
    pub cluster: Cluster,
    client: kube::Client,
    args: &'a cluster::Args,
}

impl<'a> Live<'a> {
    pub fn connect(args: &'a cluster::Args) -> Result<Self, Problem> {
        let connect = || -> Result<Self, Box<dyn std::error::Error>> {
            let runtime =
                tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
            let client = runtime.block_on(args.connect())?;
            let cluster = Cluster::new(client.clone());
            runtime.block_on(cluster.ping())?;
            Ok(Self { runtime, cluster, client, args })
        };
        connect().map_err(|error| Problem::new(error.to_string()))
    }

    /// The cluster's facts, behind those of `inventory`.
    pub fn sources(&self, inventory: Option<Inventory>) -> Sources {
        let _context = self.runtime.enter();
        Sources::new(inventory, Some(self.client.clone()), self.args)
    }

    /// Learns the scope and the defaults of each kind among `objects`, as far as the user may read them.
    pub(super) fn discover(&self, objects: &[&Object], scopes: &mut Scopes, schemas: &mut Schemas) {
        self.runtime.block_on(async {
            for kind in BTreeSet::from_iter(objects.iter().map(|object| object.kind().to_static())) {
                let Ok(Some(resource)) = self.cluster.resource(&kind).await else { continue };
                if !resource.is_namespaced {
                    scopes.add_cluster_scoped(&kind.group, &kind.name);
                }
                let name = format!("{}.{}", resource.plural, kind.group);
                if let Ok(Some(definition)) = self.cluster.get(&Scopes::DEFINITION, "", &name).await {
                    schemas.insert(Arc::new(definition));
                }
            }
        });
    }

    /// Judges `objects` in order. Without a `pairing`, their old objects are the live ones.
    pub(super) fn judge(
        &self,
        engine: &Engine,
        inventory: Inventory,
        submitter: &Submitter<'_>,
        pairing: Option<&Pairing<'_>>,
        objects: &[&Object],
    ) -> Vec<Result<Judged, Problem>> {
        let sources = self.sources(Some(inventory));
        let judge = async |object: &&Object| {
            let identity = submitter.scopes.identity(object.root());
            let live = match pairing {
                None if !identity.name.is_empty() => {
                    match self
                        .cluster
                        .get(&object.kind().to_static(), identity.namespace, identity.name)
                        .await
                    {
                        Err(error) if error.is_not_installed() => None,
                        found => {
                            found.map_err(|error| object.problem(&Path::default(), error.to_string()))?
                        }
                    }
                }
                _ => None,
            };
            let old = pairing.map_or(live.as_ref().map(|live| live.root()), |pairing| pairing.old(object));
            let submission = submitter.submit(object, old);
            submission.outcome(&verdict(&sources, engine, &submission.request()).await)
        };
        self.runtime.block_on(stream::iter(objects).map(judge).buffered(CONCURRENCY).collect())
    }
}

pub async fn verdict(sources: &Sources, engine: &Engine, request: &Request<'_>) -> Verdict {
    sources.judge(engine, request, Instant::now() + LOOKUP_TIME, None).await
}
