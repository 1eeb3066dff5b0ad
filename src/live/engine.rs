//! The engine in force, rebuilt whenever policies change.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use tokio::sync::watch;

use crate::engine::{Engine, Settings, Validator};

/// Where policies come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PolicySource {
    /// `--policy`.
    Files,
    /// `FieldPolicy` objects.
    Cluster,
}

/// The packs and the current policies. A review keeps the engine that it started with.
pub struct LiveEngine {
    packs: Vec<Arc<dyn Validator>>,
    settings: Settings,
    policies: Mutex<BTreeMap<PolicySource, Vec<Arc<dyn Validator>>>>,
    current: watch::Sender<Arc<Engine>>,
}

impl LiveEngine {
    /// Starts with no policies.
    pub fn new(packs: Vec<Arc<dyn Validator>>, settings: Settings) -> Self {
        let current = watch::Sender::new(Arc::new(Engine::new(packs.clone(), settings.clone())));
        Self { packs, settings, policies: Mutex::default(), current }
    }

    /// The engine in force.
    pub fn current(&self) -> Arc<Engine> {
        self.current.borrow().clone()
    }

    /// Follows the engine as it is replaced.
    pub fn subscribe(&self) -> watch::Receiver<Arc<Engine>> {
        self.current.subscribe()
    }

    /// Replaces all the policies from one source.
    pub fn set_policies(&self, source: PolicySource, replacement: Vec<Arc<dyn Validator>>) {
        let mut policies = self.policies.lock().unwrap_or_else(PoisonError::into_inner);
        policies.insert(source, replacement);
        let validators = self.packs.iter().chain(policies.values().flatten()).cloned().collect();
        self.current.send_replace(Arc::new(Engine::new(validators, self.settings.clone())));
    }
}
