//! The engine in force, rebuilt whenever policies change.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use arc_swap::ArcSwap;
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

/// Which rules judge a review.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum RuleSet {
    All,
    Packs,
    Policies,
}

impl RuleSet {
    /// What is left for a user whom policies do not apply to.
    pub fn without_policies(self) -> Option<Self> {
        matches!(self, Self::All | Self::Packs).then_some(Self::Packs)
    }
}

/// The packs and the current policies. A review keeps the engine that it started with.
pub struct Engines {
    packs: Vec<Arc<dyn Validator>>,
    settings: Settings,
    policies: Mutex<BTreeMap<PolicySource, Vec<Arc<dyn Validator>>>>,
    current: watch::Sender<Arc<Engine>>,
    packs_only: Arc<Engine>,
    policies_only: ArcSwap<Engine>,
}

impl Engines {
    /// Starts with no policies.
    pub fn new(packs: Vec<Arc<dyn Validator>>, settings: Settings) -> Self {
        let packs_only = Arc::new(Engine::new(packs.clone(), settings.clone()));
        let policies_only = ArcSwap::from_pointee(Engine::new(Vec::new(), settings.clone()));
        let current = watch::Sender::new(packs_only.clone());
        Self { packs, settings, policies: Mutex::default(), current, packs_only, policies_only }
    }

    /// The engine in force for some of the rules.
    pub fn select(&self, rule_set: RuleSet) -> Arc<Engine> {
        match rule_set {
            RuleSet::All => self.current(),
            RuleSet::Packs => self.packs_only.clone(),
            RuleSet::Policies => self.policies_only.load_full(),
        }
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
        let engine_of = |packs: &[Arc<dyn Validator>]| {
            let validators = packs.iter().chain(policies.values().flatten()).cloned().collect();
            Arc::new(Engine::new(validators, self.settings.clone()))
        };
        self.policies_only.store(engine_of(&[]));
        self.current.send_replace(engine_of(&self.packs));
    }
}
