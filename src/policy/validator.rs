//! A policy as the rest of fieldgate sees it.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::compiled::Compiled;
use super::data::NAMESPACE;
use super::matching::{POD, Selector};
use super::owner::CONTROLLER_REVISION;
use super::reach::FailurePolicy;
use super::rule::{self, Check};
use super::{load, mistakes, pods};
use crate::engine::reader::Place;
use crate::engine::{Facts, Index, Kind, Operation, Report, Request, RuleRef, ScaleRoute, Validator};
use crate::field::Violation;
use crate::json::Value;
use crate::kinds::{Kinds, pod_template};

/// A valid policy, ready to judge. Copies share their rules.
#[derive(Clone)]
pub struct Policy {
    compiled: Arc<Compiled>,
    scale_routes: Vec<ScaleRoute>,
}

/// What a policy says of one of its rules.
pub struct DocumentedRule<'a> {
    /// Its id, class and action.
    pub id: &'a RuleRef,
    /// What holds when it passes.
    pub summary: Option<&'a str>,
    /// What goes wrong otherwise.
    pub description: Option<&'a str>,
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

    /// Its `spec.description`.
    pub fn description(&self) -> Option<&str> {
        self.compiled.description.as_deref()
    }

    /// Whether it has `match.pods`.
    pub fn is_on_pods(&self) -> bool {
        self.compiled.matching.pods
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

    /// The kinds that it looks up by name: those that its rules refer to, and the owners of Pods.
    pub fn references(&self) -> BTreeSet<Kind<'static>> {
        let referenced = |check: &Check| match check {
            Check::Reference(kind) => Some(kind.clone()),
            _ => None,
        };
        let mut kinds: BTreeSet<Kind<'static>> = self.checks().filter_map(referenced).collect();
        if self.is_on_pods() {
            kinds.extend(pod_template::workloads().chain([CONTROLLER_REVISION]));
        }
        kinds
    }

    /// Whether it looks up the Namespace of an object, for its labels.
    pub fn reads_namespaces(&self) -> bool {
        self.compiled.matching.reads_namespaces()
    }

    /// Whether an UPDATE of the replica count at this dotted path could change its verdict.
    pub fn reads_replicas(&self, path: &str) -> bool {
        let names: Vec<&str> = path.split('.').collect();
        !self.is_on_pods()
            && self.judges(Operation::Update)
            && self.compiled.reads.iter().any(|read| read.covers(&names))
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
        mistakes::warnings(&self.compiled, kinds)
    }

    /// The ids of the rules that check something, and do more than lead to nested rules.
    pub fn checking_rules(&self) -> impl Iterator<Item = &str> {
        self.documented_rules().map(|rule| &*rule.id.id)
    }

    /// The same rules, with what the policy says of them.
    pub fn documented_rules(&self) -> impl Iterator<Item = DocumentedRule<'_>> {
        let checking = rule::flatten(&self.compiled.rules).into_iter().filter(|rule| rule.has_checks());
        checking.map(|rule| DocumentedRule {
            id: &rule.id,
            summary: rule.summary.as_deref(),
            description: rule.description.as_deref(),
        })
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
        if self.is_on_pods() {
            pods::validate(&self.compiled, request, facts, report);
        } else {
            self.compiled.judge(request, Place::root(request.object), facts, report);
        }
    }

    /// As this very write would be judged had it changed nothing, for a `condition` may ask for an UPDATE.
    fn validate_stored(&self, request: &Request<'_>, old: Value<'_>, facts: &Facts<'_>, report: &mut Report) {
        let unchanged = Request { object: old, ..request.clone() };
        if self.is_on_pods() {
            pods::validate_stored(&self.compiled, &unchanged, facts, report);
        } else {
            self.validate(&unchanged, facts, report);
        }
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
        self.checks().flat_map(indexes).chain(self.compiled.data.indexes()).collect()
    }
}
