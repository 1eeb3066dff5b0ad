//! The current policies, and their way into the engine.

use std::sync::Arc;

use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;
use tokio::sync::watch;

use super::stored::{ByName, Storable, Stored};
use crate::engine::{Exception, ScaleRoute, Validator};
use crate::policy::Policy;
use crate::webhook::Engines;

/// Every policy and exception that the server has read.
#[derive(Clone, Default)]
pub struct Policies {
    pub files: Vec<Policy>,
    pub stored: ByName<Policy>,
    pub file_exceptions: Vec<Arc<Exception>>,
    pub stored_exceptions: ByName<Arc<Exception>>,
    routes: Vec<ScaleRoute>,
}

impl Policies {
    pub fn in_force(&self) -> impl Iterator<Item = &Policy> {
        self.files.iter().chain(valid(&self.stored))
    }

    /// Expired ones too.
    pub fn exceptions(&self) -> impl Iterator<Item = &Arc<Exception>> {
        self.file_exceptions.iter().chain(valid(&self.stored_exceptions))
    }
}

fn valid<T>(stored: &ByName<T>) -> impl Iterator<Item = &T> {
    stored.values().filter_map(|stored| stored.compiled.as_ref())
}

fn count_invalid<T>(stored: &ByName<T>) -> usize {
    stored.values().filter(|stored| !stored.faults.is_empty()).count()
}

/// A kind whose stored objects the server puts in force.
pub trait Enforced: Storable {
    /// Why the server is not ready until they are.
    const NOT_LOADED: &'static str;
    /// Whether the server starts without them if it may not list them.
    const MAY_BE_FORBIDDEN: bool;

    fn stored(policies: &Policies) -> &ByName<Self>;

    fn stored_mut(policies: &mut Policies) -> &mut ByName<Self>;
}

impl Enforced for Policy {
    const NOT_LOADED: &'static str = "the stored policies are not loaded";
    const MAY_BE_FORBIDDEN: bool = false;

    fn stored(policies: &Policies) -> &ByName<Self> {
        &policies.stored
    }

    fn stored_mut(policies: &mut Policies) -> &mut ByName<Self> {
        &mut policies.stored
    }
}

impl Enforced for Arc<Exception> {
    const NOT_LOADED: &'static str = "the stored exceptions are not loaded";
    /// A role that was written for policies alone keeps working.
    const MAY_BE_FORBIDDEN: bool = true;

    fn stored(policies: &Policies) -> &ByName<Self> {
        &policies.stored_exceptions
    }

    fn stored_mut(policies: &mut Policies) -> &mut ByName<Self> {
        &mut policies.stored_exceptions
    }
}

type BySource = Family<[(&'static str, &'static str); 1], Gauge>;

/// The values of the label `source`.
const FILES: &str = "files";
const CLUSTER: &str = "cluster";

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
            "Policy files, and stored policies and exceptions, with errors",
            invalid.clone(),
        );
        for source in [FILES, CLUSTER] {
            set(&in_force, source, 0);
        }
        Self { engine, policies: watch::Sender::default(), in_force, invalid }
    }

    pub fn subscribe(&self) -> watch::Receiver<Policies> {
        self.policies.subscribe()
    }

    pub fn set_files(&self, files: Vec<Policy>, exceptions: Vec<Arc<Exception>>) {
        self.policies.send_modify(|policies| {
            (policies.files, policies.file_exceptions) = (files, exceptions);
            self.enforce(policies);
            set(&self.in_force, FILES, policies.files.len());
        });
        self.count_invalid_files(0);
    }

    pub fn count_invalid_files(&self, count: usize) {
        set(&self.invalid, FILES, count);
    }

    pub fn stored<T: Enforced>(&self, name: &str) -> Option<Arc<Stored<T>>> {
        T::stored(&self.policies.borrow()).get(name).cloned()
    }

    /// `edit` says whether it has changed more than a status.
    pub fn edit_stored<T: Enforced>(&self, edit: impl FnOnce(&mut ByName<T>) -> bool) {
        self.policies.send_modify(|policies| {
            if edit(T::stored_mut(policies)) {
                self.enforce(policies);
                set(&self.in_force, CLUSTER, valid(&policies.stored).count());
                let invalid = count_invalid(&policies.stored) + count_invalid(&policies.stored_exceptions);
                set(&self.invalid, CLUSTER, invalid);
            }
        });
    }

    /// Every `/scale` subresource of the kinds that policies name.
    pub fn set_routes(&self, routes: &[ScaleRoute]) {
        self.policies.send_if_modified(|policies| {
            if policies.routes != routes {
                policies.routes = routes.to_vec();
                self.enforce(policies);
            }
            // Routes follow from the policies, so nobody has to look at those again.
            false
        });
    }

    /// It is called with the policies locked, so that changes reach the engines in order.
    fn enforce(&self, policies: &Policies) {
        let routed = |policy: &Policy| policy.with_scale_routes(&policies.routes).into_validator();
        let validators: Vec<Arc<dyn Validator>> = policies.in_force().map(routed).collect();
        self.engine.set_policies(&validators, &policies.exceptions().cloned().collect());
    }
}

fn set(gauges: &BySource, source: &'static str, count: usize) {
    gauges.get_or_create(&[("source", source)]).set(count.try_into().unwrap_or(i64::MAX));
}
