//! What a policy needs of the cluster, and what of that is lacking.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use super::registration::{Demand, Labelled, Registration, Scope, Target, Versions};
use super::survey::{Definition, Installed, Read, Survey};
use crate::cluster::Resource;
use crate::engine::{Action, Exception, Kind, OneName, Operation, Settings, Validator};
use crate::kinds::CRD;
use crate::policy::{self, FailurePolicy, Policy, exception};

const NAMESPACE: Kind<'static> = Kind::new("", "v1", "Namespace");

/// Why a policy is not ready, gravest first. The names are the reasons of the `Ready` condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Problem {
    Invalid,
    Expired,
    NeverCalled,
    NotRegistered,
    KindNotInstalled,
    PermissionMissing,
    LookupDisabled,
    ClusterError,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assessment {
    pub problems: BTreeSet<(Problem, String)>,
    pub warnings: Vec<String>,
    /// The strongest action that is in force, or `None` if no version of the policy is.
    pub action: Option<Action>,
}

impl Assessment {
    /// That of a policy which does not compile. An earlier version may be in force, with this action.
    pub fn of_faults(faults: &[String], action: Option<Action>) -> Self {
        let problems = faults.iter().map(|fault| (Problem::Invalid, fault.clone())).collect();
        Self { problems, warnings: Vec::new(), action }
    }

    /// That of a valid exception.
    pub fn of_exception(exception: &Exception, now: SystemTime) -> Self {
        let warnings = exception::mistakes(exception).iter().map(ToString::to_string).collect();
        let mut assessment = Self { warnings, ..Self::default() };
        if exception.is_expired(now) {
            assessment.problems.insert((Problem::Expired, exception::EXPIRED.to_owned()));
        }
        assessment
    }

    /// The problems, and then the warnings.
    pub fn remarks(&self) -> impl Iterator<Item = &str> {
        self.problems.iter().map(|(_, why)| why).chain(&self.warnings).map(String::as_str)
    }
}

/// The kinds that a policy judges or looks up.
pub fn kinds(policy: &Policy) -> impl Iterator<Item = Kind<'static>> {
    policy.kinds().into_iter().chain(lookups(policy).into_iter().map(|lookup| lookup.kind))
}

/// One way in which a policy reads other objects.
struct Lookup {
    kind: Kind<'static>,
    verb: &'static str,
    only: Option<OneName>,
}

fn lookups(policy: &Policy) -> Vec<Lookup> {
    let by_name = policy.references().into_iter().chain(policy.reads_namespaces().then_some(NAMESPACE));
    let mut lookups: Vec<Lookup> = by_name.map(|kind| Lookup { kind, verb: "get", only: None }).collect();
    for index in policy.indexes() {
        let lookup = |verb| Lookup { kind: index.kind.clone(), verb, only: index.only.clone() };
        lookups.extend(["get", "list", "watch"].map(lookup));
    }
    lookups
}

/// Reads policies in the light of a survey.
pub struct Assessor<'a> {
    pub survey: &'a Survey,
    /// Where Secrets are looked up, or `None` for everywhere.
    pub secret_namespaces: Option<&'a [String]>,
    pub settings: &'a Settings,
}

impl Assessor<'_> {
    /// The permissions that a policy needs.
    pub fn reads(&self, policy: &Policy) -> Vec<Read> {
        let mut reads = self.scale_reads(policy);
        for Lookup { kind, verb, only } in lookups(policy) {
            let Some(Installed { resource, .. }) = self.survey.installed(&kind) else { continue };
            let (name, own_namespace) = only.map_or((None, None), |only| (Some(only.name), only.namespace));
            let read = |namespace| Read { resource: resource.clone(), verb, namespace, name: name.clone() };
            match (kind == Kind::SECRET, verb, self.secret_namespaces) {
                (false, ..) | (true, "get", None) => reads.push(read(own_namespace)),
                (true, "get", Some(listed)) => reads.extend(listed.iter().cloned().map(Some).map(read)),
                (true, ..) => {}
            }
        }
        reads
    }

    /// The writes that a policy has to be sent.
    pub fn demands(&self, policy: &Policy) -> Vec<Demand> {
        let mut versions = BTreeMap::<(Target, Scope), Versions>::new();
        let mut add = |resource: &Resource, subresource: Option<&str>, operation: Operation| {
            let Some(mut scope) = scope(policy, resource) else { return };
            if subresource == Some("scale") {
                // A Scale has none of its parent's labels.
                scope = scope.of_any_object();
            }
            let target = Target::new(resource, subresource, operation);
            versions.entry((target, scope)).or_default().insert(resource.kind.version.to_string());
        };
        for Installed { resource, .. } in self.judged(policy) {
            policy.operations().iter().for_each(|operation| add(resource, None, *operation));
            if resource.kind.group.is_empty() && resource.plural == "pods" {
                policy
                    .pod_subresources()
                    .iter()
                    .for_each(|name| add(resource, Some(name), Operation::Update));
            }
        }
        for read in self.scale_reads(policy) {
            // A Scale whose parent cannot be read is always denied, which would stop every autoscaler.
            if self.survey.grants.get(&read) == Some(&Ok(true)) {
                add(&read.resource, Some("scale"), Operation::Update);
            }
        }
        let failure_policy = self.failure_policy(policy);
        let demand = |((target, scope), versions)| Demand { target, versions, failure_policy, scope };
        versions.into_iter().map(demand).collect()
    }

    /// A policy that cannot deny has no write to hold up in an outage.
    fn failure_policy(&self, policy: &Policy) -> FailurePolicy {
        if self.settings.can_deny(policy) {
            policy.failure_policy().unwrap_or(FailurePolicy::Fail)
        } else {
            FailurePolicy::Ignore
        }
    }

    /// Where an outage would not go as the policy says.
    pub fn outage_warnings(&self, policy: &Policy, registration: &Registration) -> BTreeSet<String> {
        let mut warnings = BTreeSet::new();
        if policy.failure_policy() == Some(FailurePolicy::Fail) && registration.ignores_failures() {
            warnings.insert("spec.failurePolicy has no effect while the registration's is Ignore".to_owned());
        }
        for Demand { target, .. } in self.demands(policy) {
            if registration.is_widened(&target) {
                warnings.insert(format!(
                    "the policies on {} have too many different selectors to register, so an outage also affects \
                        the writes that they do not select",
                    target.resource
                ));
            }
        }
        warnings
    }

    pub fn assess(&self, policy: &Policy) -> Assessment {
        let unsent: Vec<String> = policy.kinds().iter().filter_map(policy::why_unsent).collect();
        let mut problems: BTreeSet<_> =
            unsent.iter().map(|why| (Problem::NeverCalled, why.clone())).collect();
        for kind in kinds(policy) {
            problems.extend(match self.survey.kinds.get(&kind) {
                Some(Ok(None)) => Some((Problem::KindNotInstalled, format!("{kind} is not installed"))),
                Some(Err(error)) => Some((Problem::ClusterError, error.to_string())),
                Some(Ok(Some(_))) | None => None,
            });
        }
        let scale_reads = self.scale_reads(policy);
        for read in self.reads(policy) {
            let effect =
                if scale_reads.contains(&read) { ", so writes to /scale are not judged" } else { "" };
            problems.extend(match self.survey.grants.get(&read) {
                Some(Ok(false)) => {
                    Some((Problem::PermissionMissing, format!("fieldgate may not {read}{effect}")))
                }
                Some(Err(error)) => Some((Problem::ClusterError, error.to_string())),
                Some(Ok(true)) | None => None,
            });
        }
        problems.extend(self.disabled_lookups(policy).map(|why| (Problem::LookupDisabled, why.to_owned())));

        let mut warnings = policy.warnings(&self.survey.schemas);
        warnings.retain(|warning| !unsent.contains(&warning.detail));
        let warnings = warnings.iter().map(ToString::to_string).collect();
        let mut assessment = Assessment { problems, warnings, action: Some(self.action(policy)) };
        for installed in self.judged(policy) {
            self.note_unknown_scale(policy, installed, &mut assessment);
        }
        assessment
    }

    /// The strongest action among a policy's rules, after `--action`.
    pub fn action(&self, policy: &Policy) -> Action {
        let checking: BTreeSet<&str> = policy.checking_rules().collect();
        let rules = policy.rules().into_iter().filter(|rule| checking.contains(&*rule.id));
        rules.map(|rule| self.settings.actions.of(&rule)).max().unwrap_or(Action::Off)
    }

    fn judged(&self, policy: &Policy) -> impl Iterator<Item = &Installed> {
        policy.kinds().into_iter().filter_map(|kind| self.survey.installed(&kind))
    }

    /// The reads of the parents whose `/scale` would get around a rule.
    fn scale_reads(&self, policy: &Policy) -> Vec<Read> {
        if !policy.judges(Operation::Update) {
            return Vec::new();
        }
        (policy.with_scale_routes(&self.survey.routes).scale_routes().iter())
            .filter_map(|route| self.survey.installed(&route.kind))
            .map(|parent| Read {
                resource: parent.resource.clone(),
                verb: "get",
                namespace: None,
                name: None,
            })
            .collect()
    }

    fn disabled_lookups(&self, policy: &Policy) -> impl Iterator<Item = &'static str> {
        let is_indexed = policy.indexes().iter().any(|index| index.kind == Kind::SECRET);
        let is_off = policy.references().contains(&Kind::SECRET) && self.secret_namespaces == Some(&[]);
        [
            is_indexed.then_some("Secrets are never listed, so values cannot be kept unique across them"),
            is_off.then_some("Secret lookups are off; --secret-lookups=all turns them on"),
        ]
        .into_iter()
        .flatten()
    }

    /// Only a CRD says which field a kind's `/scale` sets.
    fn note_unknown_scale(&self, policy: &Policy, installed: &Installed, assessment: &mut Assessment) {
        let Installed { resource, definition } = installed;
        let has_route = self.survey.routes.iter().any(|route| route.kind == resource.kind);
        if has_route
            || !policy.judges(Operation::Update)
            || !resource.subresources.iter().any(|name| name == "scale")
        {
            return;
        }
        let effect = format!("so writes to {resource}/scale are not judged");
        match definition {
            Definition::Known(_) => {}
            Definition::Absent => assessment.warnings.push(format!("{} has no CRD, {effect}", resource.kind)),
            Definition::Forbidden => {
                let message =
                    format!("fieldgate may not get customresourcedefinitions.{}, {effect}", CRD.group);
                assessment.problems.insert((Problem::PermissionMissing, message));
            }
        }
    }
}

/// The writes of a resource that a policy's selectors match, or `None` if they contradict each other.
fn scope(policy: &Policy, resource: &Resource) -> Option<Scope> {
    let of_objects = policy.object_selector(&resource.kind).0.into_iter();
    let mut requirements: Vec<_> = of_objects.map(|requirement| (Labelled::Object, requirement)).collect();
    // The API server holds a Namespace to a namespaceSelector by its own labels. A policy does not.
    if resource.is_namespaced {
        let of_namespaces = policy.namespace_selector().0.into_iter();
        requirements.extend(of_namespaces.map(|requirement| (Labelled::Namespace, requirement)));
    }
    Scope::of(requirements)
}
