//! The policies in force while the server runs.
//!
//! A policy goes into force as soon as it is read, from a file or from the cluster. One task then does what
//! takes the API server: it finds out how the policy's kinds are served, registers them, and reports back.

mod assessment;
mod field_manager;
mod files;
mod in_force;
mod reconcile;
mod registration;
mod status;
mod stored;
mod survey;

use std::path::PathBuf;
use std::sync::Arc;

use prometheus_client::registry::Registry;

use self::files::Files;
use self::in_force::InForce;
use super::Context;
use crate::kinds::{CRD, Kinds};
use crate::manifest::Problems;
use crate::webhook::FilePoller;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Args {
    /// Also enforce the FieldPolicy objects that the cluster stores; needs --cluster
    #[arg(long, env = "FIELDGATE_CLUSTER_POLICIES", help_heading = "Cluster")]
    cluster_policies: bool,
}

/// Why the server cannot start.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Invalid(#[from] Problems),
    #[error("--cluster-policies needs --cluster")]
    NoCluster,
    #[error("cannot follow the policy files: {0}")]
    Poll(#[source] std::io::Error),
}

/// Loads the policies in `files`, and from then on follows them and the cluster's.
pub fn start(args: Args, files: &[PathBuf], context: &Context, registry: &mut Registry) -> Result<(), Error> {
    let cluster = context.sources.cluster();
    if args.cluster_policies && cluster.is_none() {
        return Err(Error::NoCluster);
    }
    let in_force = Arc::new(InForce::new(context.engine.clone(), registry));
    let inventory = context.sources.inventory();
    let kinds = Kinds::with_definitions(inventory.into_iter().flat_map(|inventory| inventory.all(&CRD)));
    in_force.set_routes(&kinds.scale_routes());
    if !files.is_empty() {
        let mut files = Files::load(files, kinds, in_force.clone())?;
        FilePoller::repeat(move || files.poll()).map_err(Error::Poll)?;
    }
    if let Some(cluster) = cluster {
        let may_have_policies = args.cluster_policies || !files.is_empty();
        let loaded = args.cluster_policies.then(|| stored::follow(cluster, &in_force, &context.readiness));
        reconcile::start(cluster, context, in_force, loaded, may_have_policies);
    }
    Ok(())
}
