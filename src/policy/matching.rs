//! Which writes a policy judges.

use crate::engine::reader::Place;
use crate::engine::{Fact, Facts, Kind, Operation, Report, Request, Unknown, builtin};
use crate::json::Value;
use crate::policy::data::{NAME_LABEL, NAMESPACE};
use crate::policy::variables::{Evaluator, Expression};

pub const POD: Kind<'static> = Kind::new("", "v1", "Pod");

/// `spec.match`.
pub struct Match {
    /// Whether it is written for a Pod, and judges the templates of workloads as Pods.
    pub pods: bool,
    pub kinds: Vec<Kind<'static>>,
    pub operations: Vec<Operation>,
    pub objects: Selector,
    pub namespaces: Selector,
    pub condition: Option<Expression>,
}

/// A label selector. An empty one selects everything.
#[derive(Clone, Debug, Default)]
pub struct Selector(pub Vec<Requirement>);

/// One condition on one label.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Requirement {
    /// The label's key.
    pub key: String,
    /// The values that count as having the label. If there are none, any does.
    pub values: Vec<String>,
    /// Whether the label must be there, or must not.
    pub must_have: bool,
}

impl Requirement {
    fn is_met(&self, label: Option<&str>) -> bool {
        let counts = |value: &str| self.values.is_empty() || self.values.iter().any(|wanted| wanted == value);
        label.is_some_and(counts) == self.must_have
    }
}

impl Selector {
    /// Whether it selects what has these labels.
    pub fn selects<'a>(&self, label: impl Fn(&str) -> Option<&'a str>) -> bool {
        self.0.iter().all(|requirement| requirement.is_met(label(&requirement.key)))
    }
}

impl Match {
    /// Whether the Namespace has to be looked up. Its name is known without that.
    pub fn reads_namespaces(&self) -> bool {
        self.namespaces.0.iter().any(|requirement| requirement.key != NAME_LABEL)
    }

    /// The kinds at whose root the policy's paths start.
    pub fn schema_kinds(&self) -> &[Kind<'static>] {
        static ONLY_POD: [Kind<'static>; 1] = [POD];
        if self.pods { &ONLY_POD } else { &self.kinds }
    }

    /// Whether the name of a Namespace already rules it out, whatever its other labels.
    pub fn excludes_namespace_named(&self, name: &str) -> bool {
        let is_unmet =
            |requirement: &Requirement| requirement.key == NAME_LABEL && !requirement.is_met(Some(name));
        !name.is_empty() && self.namespaces.0.iter().any(is_unmet)
    }

    pub fn selects_object(&self, request: &Request<'_>) -> bool {
        let is_selected = |object| self.objects.selects(|key| label(object, key));
        is_selected(request.object) || request.old.is_some_and(is_selected)
    }

    /// A condition that cannot be evaluated is met.
    pub fn meets_condition(&self, evaluator: &mut Evaluator<'_>, facts: &Facts<'_>) -> bool {
        self.condition.as_ref().is_none_or(|condition| {
            facts.may_spend(condition.cost()) && evaluator.holds(condition, None, None) != Ok(false)
        })
    }

    /// Whether [`selects_namespace`](Self::selects_namespace) would have to ask the API server.
    pub fn needs_namespace_call(&self, request: &Request<'_>, facts: &Facts<'_>) -> bool {
        self.reads_namespaces() && !facts.has_object_at_hand(&NAMESPACE, "", request.namespace)
    }

    pub fn selects_namespace(&self, request: &Request<'_>, facts: &Facts<'_>, report: &mut Report) -> bool {
        if request.namespace.is_empty() {
            return true;
        }
        let root = Place::root(request.object);
        let mut stored = None;
        if self.reads_namespaces() {
            let metadata = root.field("metadata");
            let at = metadata.field("namespace");
            match facts.object(&NAMESPACE, "", request.namespace) {
                Fact::Present(namespace) => stored = Some(namespace),
                Fact::Unknown(Unknown::Pending) => return false,
                Fact::Unknown(why @ Unknown::Failed(_)) => {
                    report.retry(&at, &why);
                    return false;
                }
                Fact::Absent | Fact::Unknown(Unknown::NoSource | Unknown::Disabled(_)) => {
                    let why = "a policy selects by the labels of this Namespace, which is not known and so is \
                        taken to have none; give it with --with or --cluster";
                    report.unchecked(&builtin::RULES_SKIPPED, &at, &Unknown::Disabled(why.into()));
                }
            }
        }
        self.namespaces.selects(|key| match key {
            NAME_LABEL => Some(request.namespace),
            _ => label(stored.as_ref()?.root(), key),
        })
    }
}

fn label<'a>(object: Value<'a>, key: &str) -> Option<&'a str> {
    object.descend(&["metadata", "labels", key])?.as_str()
}
