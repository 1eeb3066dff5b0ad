//! The engines in force, rebuilt whenever policies change.

use std::sync::Arc;

use arc_swap::ArcSwap;
use tokio::sync::watch;

use super::answer::MAX_CAUSES;
use crate::engine::{Engine, Exceptions, Settings, Validator};

/// Some packs and policies, set apart by whether they can deny.
pub struct RuleSet {
    /// Those that decide whether a write is admitted.
    pub enforcing: Engine,
    /// Those that only warn or audit.
    pub advisory: Engine,
}

impl RuleSet {
    fn new(validators: &[Arc<dyn Validator>], settings: &Settings, exceptions: &Exceptions) -> Self {
        let (enforcing, advisory) =
            validators.iter().cloned().partition(|validator| settings.can_deny(validator.as_ref()));
        let engine = |validators| Engine::new(validators, settings.clone()).keeping_findings(MAX_CAUSES);
        Self { enforcing: engine(enforcing).with_exceptions(exceptions.clone()), advisory: engine(advisory) }
    }
}

/// The rules of each route. A review keeps those that it started with.
pub struct RuleSets {
    pub all: RuleSet,
    pub packs: RuleSet,
    pub policies: RuleSet,
}

impl RuleSets {
    fn new(
        packs: &[Arc<dyn Validator>],
        policies: &[Arc<dyn Validator>],
        settings: &Settings,
        exceptions: &Exceptions,
    ) -> Self {
        Self {
            all: RuleSet::new(&[packs, policies].concat(), settings, exceptions),
            packs: RuleSet::new(packs, settings, exceptions),
            policies: RuleSet::new(policies, settings, exceptions),
        }
    }
}

/// The packs and the current policies.
pub struct Engines {
    packs: Vec<Arc<dyn Validator>>,
    settings: Settings,
    rule_sets: ArcSwap<RuleSets>,
    /// One engine of everything, for those who ask what the rules need. It judges no review.
    current: watch::Sender<Arc<Engine>>,
}

impl Engines {
    /// Starts with no policies.
    pub fn new(packs: Vec<Arc<dyn Validator>>, settings: Settings) -> Self {
        let rule_sets = ArcSwap::from_pointee(RuleSets::new(&packs, &[], &settings, &Exceptions::default()));
        let current = watch::Sender::new(Arc::new(Engine::new(packs.clone(), settings.clone())));
        Self { packs, settings, rule_sets, current }
    }

    pub(super) fn rule_sets(&self) -> Arc<RuleSets> {
        self.rule_sets.load_full()
    }

    /// All the rules in force.
    pub fn current(&self) -> Arc<Engine> {
        self.current.borrow().clone()
    }

    /// Follows the rules as they are replaced.
    pub fn subscribe(&self) -> watch::Receiver<Arc<Engine>> {
        self.current.subscribe()
    }

    /// Replaces all the policies and exceptions.
    pub fn set_policies(&self, policies: &[Arc<dyn Validator>], exceptions: &Exceptions) {
        self.rule_sets.store(Arc::new(RuleSets::new(&self.packs, policies, &self.settings, exceptions)));
        let all = [self.packs.as_slice(), policies].concat();
        self.current.send_replace(Arc::new(Engine::new(all, self.settings.clone())));
    }
}
