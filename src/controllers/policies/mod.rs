//! The policies in force while the server runs.
//!
//! A policy goes into force as soon as it is read, from a file or from the cluster. One task then does what
//! takes the API server: it finds out how the policy's kinds are served, registers them, and reports back.

mod assessment;
mod field_manager;
mod files;
mod follower;
mod in_force;
mod reconcile;
mod registration;
mod status;
mod statuses;
mod stored;
mod survey;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use prometheus_client::registry::Registry;

use self::files::Files;
use self::in_force::InForce;
use super::Context;
use crate::engine::Exception;
use crate::kinds::{CRD, Kinds};
use crate::manifest::Problems;
use crate::policy::Policy;
use crate::rule_sources::EngineArgs;
use crate::webhook::FilePoller;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Args {
    /// Also enforce the policies and exceptions that the cluster stores; needs --cluster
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

/// Loads the policies that `rules` names, and from then on follows their files and the cluster's.
pub fn start(
    args: Args,
    rules: &EngineArgs,
    context: &Context,
    registry: &mut Registry,
) -> Result<(), Error> {
    let cluster = context.sources.cluster();
    if args.cluster_policies && cluster.is_none() {
        return Err(Error::NoCluster);
    }
    let in_force = Arc::new(InForce::new(context.engine.clone(), registry));
    let inventory = context.sources.inventory();
    let kinds = Kinds::with_definitions(inventory.into_iter().flat_map(|inventory| inventory.all(&CRD)));
    in_force.set_routes(&kinds.scale_routes());
    let has_own_policies = !rules.policies.is_empty() || !rules.library.is_empty();
    if has_own_policies {
        let mut files = Files::load(&rules.policies, &rules.library, kinds, in_force.clone())?;
        FilePoller::repeat(move || files.poll()).map_err(Error::Poll)?;
    }
    if let Some(cluster) = cluster {
        let may_have_policies = args.cluster_policies || has_own_policies;
        let mut loaded = None;
        if args.cluster_policies {
            loaded = Some(follower::follow::<Policy>(cluster, &in_force, &context.readiness));
            // The registration does not depend on them, so only readiness waits.
            drop(follower::follow::<Arc<Exception>>(cluster, &in_force, &context.readiness));
        }
        reconcile::start(cluster, context, in_force, loaded, may_have_policies);
    }
    Ok(())
}
