//! The current policies, and their way into the engine.

use std::collections::BTreeMap;
use std::sync::Arc;

use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;
use tokio::sync::watch;

use super::stored::Stored;
use crate::engine::ScaleRoute;
use crate::policy::Policy;
use crate::webhook::{Engines, PolicySource};

/// Every policy that the server has read.
#[derive(Clone, Default)]
pub struct Policies {
    pub files: Vec<Policy>,
    /// By name.
    pub stored: BTreeMap<String, Arc<Stored>>,
    routes: Vec<ScaleRoute>,
}

impl Policies {
    pub fn in_force(&self) -> impl Iterator<Item = &Policy> {
        self.files.iter().chain(self.stored_in_force())
    }

    fn stored_in_force(&self) -> impl Iterator<Item = &Policy> {
        self.stored.values().filter_map(|stored| stored.policy.as_ref())
    }
}

type BySource = Family<[(&'static str, &'static str); 1], Gauge>;

/// Each change is in the engine by the time its method returns.
pub struct InForce {
    engine: Arc<Engines>,
    policies: watch::Sender<Policies>,
    in_force: BySource,
    invalid: BySource,
}

impl InForce {
    pub fn new(engine: Arc<Engines>, registry: &mut Registry) -> Self {
        let (in_force, invalid) = (BySource::default(), BySource::default());
        registry.register("policies_in_force", "Policies that judge writes", in_force.clone());
        registry.register(
            "policies_invalid",
            "Policy files and stored policies with errors",
            invalid.clone(),
        );
        Self { engine, policies: watch::Sender::default(), in_force, invalid }
    }

    pub fn subscribe(&self) -> watch::Receiver<Policies> {
        self.policies.subscribe()
    }

    pub fn set_files(&self, files: Vec<Policy>) {
        self.policies.send_modify(|policies| {
            policies.files = files;
            self.enforce(PolicySource::Files, policies);
        });
        self.count_invalid_files(0);
    }

    pub fn count_invalid_files(&self, count: usize) {
        set(&self.invalid, PolicySource::Files, count);
    }

    pub fn stored(&self, name: &str) -> Option<Arc<Stored>> {
        self.policies.borrow().stored.get(name).cloned()
    }

    /// `edit` says whether it has changed more than a status.
    pub fn edit_stored(&self, edit: impl FnOnce(&mut BTreeMap<String, Arc<Stored>>) -> bool) {
        self.policies.send_modify(|policies| {
            if edit(&mut policies.stored) {
                self.enforce(PolicySource::Cluster, policies);
                let invalid = policies.stored.values().filter(|stored| !stored.faults.is_empty());
                set(&self.invalid, PolicySource::Cluster, invalid.count());
            }
        });
    }

    /// Every `/scale` subresource of the kinds that policies name.
    pub fn set_routes(&self, routes: &[ScaleRoute]) {
        self.policies.send_if_modified(|policies| {
            if policies.routes != routes {
                policies.routes = routes.to_vec();
                self.enforce(PolicySource::Files, policies);
                self.enforce(PolicySource::Cluster, policies);
            }
            // Routes follow from the policies, so nobody has to look at those again.
            false
        });
    }

    fn enforce(&self, source: PolicySource, policies: &Policies) {
        let routed = |policy: &Policy| policy.with_scale_routes(&policies.routes).into_validator();
        let validators: Vec<_> = match source {
            PolicySource::Files => policies.files.iter().map(routed).collect(),
            PolicySource::Cluster => policies.stored_in_force().map(routed).collect(),
        };
        let count = validators.len();
        self.engine.set_policies(source, validators);
        set(&self.in_force, source, count);
    }
}

fn set(gauges: &BySource, source: PolicySource, count: usize) {
    let source = match source {
        PolicySource::Files => "files",
        PolicySource::Cluster => "cluster",
    };
    gauges.get_or_create(&[("source", source)]).set(count.try_into().unwrap_or(i64::MAX));
}
