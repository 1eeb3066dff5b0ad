//! FieldPolicy: the checks that the packs make in Rust, for any kind, in YAML.
//!
//! A policy is compiled once (`load`) into rules. A review follows each rule's paths through the object and its
//! old copy (`walk`), and checks the values that it reaches (`run`). Nothing else of the object is read.

mod crd;
mod load;
mod matching;
mod missing_field;
mod own_validator;
mod path;
mod reach;
mod reads;
mod rule;
mod run;
mod scalar;
#[cfg(test)]
mod tests;
mod variables;
mod walk;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use crd::crd;
pub use load::misfits;
pub use matching::{Requirement, Selector};
pub use own_validator::validator;
pub use reach::{FailurePolicy, why_unsent};

use self::matching::{Match, NAMESPACE};
use self::reads::FieldRead;
use self::rule::{Check, Rule};
use self::run::Run;
use self::walk::Spot;
use crate::engine::{Facts, Index, Kind, Operation, Report, Request, RuleRef, ScaleRoute, Validator};
use crate::field::Violation;
use crate::json::Value;
use crate::kinds::Kinds;
use crate::policy::variables::Evaluator;

/// The kind of a policy.
pub const KIND: Kind<'static> = Kind::new("fieldgate.dev", "v1alpha1", "FieldPolicy");

/// The resource name of policies.
pub const PLURAL: &str = "fieldpolicies";

const MAX_RULE_NESTING: usize = 5;

const POD: Kind<'static> = Kind::new("", "v1", "Pod");

/// A valid policy, ready to judge. Copies share their rules.
#[derive(Clone)]
pub struct Policy {
    compiled: Arc<Compiled>,
    scale_routes: Vec<ScaleRoute>,
}

struct Compiled {
    name: String,
    matching: Match,
    rules: Vec<Rule>,
    reads: Vec<FieldRead>,
    has_cel: bool,
    failure_policy: Option<FailurePolicy>,
}

impl Compiled {
    fn new(name: String, matching: Match, rules: Vec<Rule>, reads: Vec<FieldRead>) -> Self {
        let has_cel = matching.condition.is_some()
            || rule::flatten(&rules).iter().any(|rule| rule.expressions().next().is_some());
        Self { name, matching, rules, reads, has_cel, failure_policy: None }
    }
}

impl Policy {
    /// Compiles a FieldPolicy object, or lists all that is wrong with it.
    pub fn compile(object: Value<'_>) -> Result<Self, Vec<Violation>> {
        let mut report = Report::default();
        let compiled = load::compile(object, &mut report).ok_or_else(|| report.into_violations())?;
        let policy = Self { compiled: Arc::new(compiled), scale_routes: Vec::new() };
        Ok(policy.with_scale_routes(&Kinds::default().scale_routes()))
    }

    /// Its `metadata.name`.
    pub fn name(&self) -> &str {
        &self.compiled.name
    }

    /// The operations that it judges.
    pub fn operations(&self) -> &[Operation] {
        &self.compiled.matching.operations
    }

    /// Its `spec.failurePolicy`, if it states one.
    pub fn failure_policy(&self) -> Option<FailurePolicy> {
        self.compiled.failure_policy
    }

    /// What the Namespace of a judged object satisfies.
    pub fn namespace_selector(&self) -> Selector {
        self.compiled.matching.namespaces.clone()
    }

    /// What the labels of a judged object of this kind satisfy, before or after the write.
    pub fn object_selector(&self, kind: &Kind<'_>) -> Selector {
        self.compiled.matching.object_selector(kind)
    }

    /// The subresources through which an UPDATE of a Pod would get around it.
    pub fn pod_subresources(&self) -> &'static [&'static str] {
        let judges_pods = self.compiled.matching.kinds.contains(&POD) && self.judges(Operation::Update);
        if judges_pods { &["ephemeralcontainers", "resize"] } else { &[] }
    }

    /// The kinds that its rules look up by name.
    pub fn references(&self) -> BTreeSet<Kind<'static>> {
        let referenced = |check: &Check| match check {
            Check::Reference(kind) => Some(kind.clone()),
            _ => None,
        };
        self.checks().filter_map(referenced).collect()
    }

    /// Whether it looks up the Namespace of an object, for its labels.
    pub fn reads_namespaces(&self) -> bool {
        self.compiled.matching.reads_namespaces()
    }

    /// Whether an UPDATE of the replica count at this dotted path could change its verdict.
    pub fn reads_replicas(&self, path: &str) -> bool {
        let names: Vec<&str> = path.split('.').collect();
        self.judges(Operation::Update) && self.compiled.reads.iter().any(|read| read.covers(&names))
    }

    /// The same policy, judging just those of `routes` that would get around it.
    pub fn with_scale_routes(&self, routes: &[ScaleRoute]) -> Self {
        let matters = |route: &&ScaleRoute| {
            self.compiled.matching.kinds.contains(&route.kind) && self.reads_replicas(&route.replicas)
        };
        Self {
            compiled: self.compiled.clone(),
            scale_routes: routes.iter().filter(matters).cloned().collect(),
        }
    }

    /// What looks like a mistake in it, such as a field that its kind does not have.
    pub fn warnings(&self, kinds: &Kinds) -> Vec<Violation> {
        reads::warnings(&self.compiled, kinds)
    }

    /// The ids of the rules that check something, and do more than lead to nested rules.
    pub fn checking_rules(&self) -> impl Iterator<Item = &str> {
        rule::flatten(&self.compiled.rules)
            .into_iter()
            .filter(|rule| rule.has_checks())
            .map(|rule| &*rule.id.id)
    }

    /// The policy as the engine takes it.
    pub fn into_validator(self) -> Arc<dyn Validator> {
        Arc::new(self)
    }

    fn checks(&self) -> impl Iterator<Item = &Check> {
        rule::flatten(&self.compiled.rules).into_iter().flat_map(|rule| &rule.checks)
    }
}

impl Validator for Policy {
    fn kinds(&self) -> Vec<Kind<'static>> {
        self.compiled.matching.kinds.clone()
    }

    fn rules(&self) -> Vec<RuleRef> {
        rule::flatten(&self.compiled.rules).into_iter().map(|rule| rule.id.clone()).collect()
    }

    fn validate(&self, request: &Request<'_>, facts: &Facts<'_>, report: &mut Report) {
        // The API server says that a Namespace is in itself, which it is for no rule.
        if request.kind == NAMESPACE && !request.namespace.is_empty() {
            return self.validate(&Request { namespace: "", ..request.clone() }, facts, report);
        }
        let mut evaluator = Evaluator::new(request);
        if self.compiled.matching.applies(request, facts, &mut evaluator, report) {
            let root = Spot::root(request.object, request.old);
            Run::new(request, facts, evaluator, report).rules(&self.compiled.rules, &root);
        }
    }

    /// As this very write would be judged had it changed nothing, for a `condition` may ask for an UPDATE.
    fn validate_stored(&self, request: &Request<'_>, old: Value<'_>, facts: &Facts<'_>, report: &mut Report) {
        self.validate(&Request { object: old, ..request.clone() }, facts, report);
    }

    fn judges(&self, operation: Operation) -> bool {
        self.operations().contains(&operation)
    }

    fn scale_routes(&self) -> Vec<ScaleRoute> {
        self.scale_routes.clone()
    }

    fn indexes(&self) -> Vec<Arc<Index>> {
        let indexes = |check: &Check| match check {
            Check::UniqueAmong(_, indexes) => indexes.clone(),
            _ => Vec::new(),
        };
        self.checks().flat_map(indexes).collect()
    }

    fn is_slow(&self) -> bool {
        self.compiled.has_cel
    }
}

/// The `/scale` subresources of Kubernetes' own kinds.
#[cfg(test)]
pub fn built_in_scale_routes() -> Vec<ScaleRoute> {
    Kinds::default().scale_routes()
}
