//! Pod Security admission: the levels that a Namespace's labels ask of its Pods.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use super::given::Given;
use super::stage::{Stage, Write};
use crate::engine::reader::Place;
use crate::engine::{
    Action, Class, Facts, Kind, NoSource, Operation, Report, Request, RuleRef, Unknown, User, Validator,
    builtin,
};
use crate::field::Reason;
use crate::json::Value;
use crate::kinds::pod_template;
use crate::policy::Policy;
use crate::policy::library::{self, Level};

const NAMESPACE: Kind<'static> = Kind::new("", "v1", "Namespace");
const POD: Kind<'static> = Kind::new("", "v1", "Pod");
const PREFIX: &str = "pod-security.kubernetes.io/";

/// A level as it stood in the release 1.`minor`, or else in the latest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Standard {
    level: Level,
    minor: Option<u32>,
}

/// What one Namespace asks. `None` is the level `privileged`.
#[derive(Clone, Copy)]
struct Labels {
    enforce: Option<Standard>,
    warn: Option<Standard>,
}

/// The stage for Pods and workloads in labelled Namespaces.
pub struct PodSecurity {
    by_namespace: HashMap<String, Labels>,
    /// Each is compiled when a Pod first needs it.
    policies: HashMap<Standard, OnceLock<Option<Policy>>>,
    /// Why the labels of the cluster's Namespaces are not known.
    failure: Option<Unknown>,
}

impl PodSecurity {
    pub fn new(given: &Given<'_>) -> Self {
        let namespaces = given.list(&NAMESPACE);
        let labels = |namespace: Value<'_>| Labels {
            enforce: Standard::of(namespace, "enforce"),
            warn: Standard::of(namespace, "warn"),
        };
        let by_namespace: HashMap<String, Labels> =
            namespaces.objects.iter().map(|each| (each.name().to_owned(), labels(each.root()))).collect();
        let standards = by_namespace.values().flat_map(|labels| [labels.enforce, labels.warn]).flatten();
        Self {
            policies: standards.map(|standard| (standard, OnceLock::new())).collect(),
            by_namespace,
            failure: namespaces.failure.map(|why| Unknown::Failed(format!("Pod Security: {why}").into())),
        }
    }

    /// What a standard has against the Pod, or the Pods of the workload, in a request.
    fn violations(&self, standard: Standard, request: &Request<'_>) -> Report {
        let mut report = Report::default();
        let compile = || library::pod_security(standard.level, standard.minor).ok();
        if let Some(policy) =
            self.policies.get(&standard).and_then(|policy| policy.get_or_init(compile).as_ref())
        {
            // Neither an old object nor an owner excuses anything here.
            let create =
                Request { operation: Operation::Create, old: None, user: User::default(), ..request.clone() };
            policy.validate(&create, &Facts::new(&NoSource), &mut report);
        }
        report
    }
}

impl Stage for PodSecurity {
    fn judges(&self, kind: &Kind<'_>) -> bool {
        (!self.policies.is_empty() || self.failure.is_some())
            && (*kind == POD || pod_template::path(kind).is_some())
    }

    fn rules(&self) -> Vec<RuleRef> {
        let policies = [Level::Baseline, Level::Restricted].map(|level| library::pod_security(level, None));
        policies.iter().flatten().flat_map(Validator::rules).collect()
    }

    fn check(&self, write: &Write<'_>, report: &mut Report) {
        let request = write.request;
        let is_pod = request.kind == POD;
        let keeps_images = request.old.is_some_and(|old| images(old).eq(images(request.object)));
        if !self.judges(&request.kind) || is_pod && keeps_images {
            return;
        }
        let Some(labels) = self.by_namespace.get(request.namespace) else {
            if let Some(why) = &self.failure {
                report.unchecked(&builtin::RULES_SKIPPED, &Place::root(request.object), why);
            }
            return;
        };
        let mut reported = HashSet::new();
        for (standard, mode) in [(labels.enforce, "enforce"), (labels.warn, "warn")] {
            let Some(standard) = standard else { continue };
            let found = self.violations(standard, request);
            // Decoding has reported each wrong type, and one level includes the rules of the other.
            for finding in
                found.findings().iter().filter(|finding| finding.violation.reason != Reason::TypeInvalid)
            {
                let control = finding.rule.id.rsplit('/').next().unwrap_or_default().to_owned();
                if !reported.insert((control, finding.violation.field.clone())) {
                    continue;
                }
                let mut violation = finding.violation.clone();
                violation.detail += &format!(" (by the label {PREFIX}{mode} of its Namespace)");
                let rule = match is_pod && mode == "enforce" {
                    true => finding.rule.clone(),
                    false => RuleRef { class: Class::Advice, action: Action::Warn, ..finding.rule.clone() },
                };
                report.push(rule, violation);
            }
        }
    }
}

impl Standard {
    /// The standard of the mode `enforce` or `warn`. A level that does not exist is reported at its Namespace.
    fn of(namespace: Value<'_>, mode: &str) -> Option<Self> {
        let label =
            |suffix: &str| namespace.text_at(&["metadata", "labels", &format!("{PREFIX}{mode}{suffix}")]);
        let level = match label("") {
            "baseline" => Level::Baseline,
            "restricted" => Level::Restricted,
            _ => return None,
        };
        Some(Self {
            level,
            minor: label("-version").strip_prefix("v1.").and_then(|minor| minor.parse().ok()),
        })
    }
}

/// Of all that an update may change in a Pod, only these bring it before the standards again.
fn images(pod: Value<'_>) -> impl Iterator<Item = &str> {
    let lists =
        ["containers", "initContainers"].into_iter().filter_map(move |list| pod.descend(&["spec", list]));
    lists.flat_map(Value::items).map(|container| container.text_at(&["image"]))
}
