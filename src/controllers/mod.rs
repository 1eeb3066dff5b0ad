//! What the server keeps right in its own cluster: certificates, its registration, and policies.

pub mod certificates;
pub mod policies;

use std::sync::Arc;

use crate::lookups::Sources;
use crate::webhook::{Engines, Readiness, ServingCertificate};

/// What these tasks share with the server.
#[derive(Clone)]
pub struct Context {
    /// The API server, if `--cluster` was given.
    pub client: Option<kube::Client>,
    /// The name of our ValidatingWebhookConfiguration, if `--registration` was given.
    pub registration: Option<String>,
    /// The rules in force.
    pub engine: Arc<Engines>,
    /// Where facts come from.
    pub sources: Arc<Sources>,
    /// What new connections are served with.
    pub certificate: Arc<ServingCertificate>,
    /// What `/readyz` answers.
    pub readiness: Arc<Readiness>,
}
