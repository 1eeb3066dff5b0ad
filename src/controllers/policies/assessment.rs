//! What a policy needs of the cluster, and what of that is lacking.

use std::collections::BTreeSet;

use super::registration::Hook;
use super::survey::{CRD, Definition, Installed, Read, Survey};
use crate::cluster::Resource;
use crate::engine::{Kind, Operation, Validator};
use crate::policy::Policy;

const NAMESPACE: Kind<'static> = Kind::new("", "v1", "Namespace");

/// Why a policy is not ready, gravest first. The names are the reasons of the `Ready` condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Problem {
    Invalid,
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
}

impl Assessment {
    /// That of a policy which does not compile.
    pub fn of_faults(faults: &[String]) -> Self {
        let problems = faults.iter().map(|fault| (Problem::Invalid, fault.clone())).collect();
        Self { problems, warnings: Vec::new() }
    }

    /// The problems, and then the warnings.
    pub fn remarks(&self) -> impl Iterator<Item = &str> {
        self.problems.iter().map(|(_, why)| why).chain(&self.warnings).map(String::as_str)
    }
}

/// The kinds that a policy judges or looks up.
pub fn kinds(policy: &Policy) -> impl Iterator<Item = Kind<'static>> {
    policy.kinds().into_iter().chain(lookups(policy).into_iter().map(|(kind, _)| kind))
}

/// The kinds that a policy looks up, each with a verb that this takes.
fn lookups(policy: &Policy) -> Vec<(Kind<'static>, &'static str)> {
    let by_name = policy.references().into_iter().chain(policy.reads_namespaces().then_some(NAMESPACE));
    let indexed = policy
        .indexes()
        .into_iter()
        .flat_map(|index| ["get", "list", "watch"].map(|verb| (index.kind.clone(), verb)));
    by_name.map(|kind| (kind, "get")).chain(indexed).collect()
}

/// Reads policies in the light of a survey.
pub struct Assessor<'a> {
    pub survey: &'a Survey,
    /// Where Secrets are looked up, or `None` for everywhere.
    pub secret_namespaces: Option<&'a [String]>,
}

impl Assessor<'_> {
    /// The permissions that a policy needs.
    pub fn reads(&self, policy: &Policy) -> Vec<Read> {
        let mut reads = self.scale_reads(policy);
        for (kind, verb) in lookups(policy) {
            let Some(Installed { resource, .. }) = self.survey.installed(&kind) else { continue };
            let read = |namespace| Read { resource: resource.clone(), verb, namespace };
            match (kind == Kind::SECRET, verb, self.secret_namespaces) {
                (false, ..) | (true, "get", None) => reads.push(read(None)),
                (true, "get", Some(listed)) => reads.extend(listed.iter().cloned().map(Some).map(read)),
                (true, ..) => {}
            }
        }
        reads
    }

    /// The writes that a policy has to be sent.
    pub fn hooks(&self, policy: &Policy) -> Vec<Hook> {
        let mut hooks = Vec::new();
        for Installed { resource, .. } in self.judged(policy) {
            hooks.extend(policy.operations().iter().map(|operation| Hook::new(resource, None, *operation)));
            if resource.kind.group.is_empty() && resource.plural == "pods" {
                hooks.extend(policy.pod_subresources().iter().map(|name| update_of(resource, name)));
            }
        }
        // A Scale whose parent cannot be read is always denied, which would stop every autoscaler.
        let readable = self
            .scale_reads(policy)
            .into_iter()
            .filter(|read| self.survey.grants.get(read) == Some(&Ok(true)));
        hooks.extend(readable.map(|read| update_of(&read.resource, "scale")));
        hooks
    }

    /// `all_hooks` are those of every policy.
    pub fn assess(&self, policy: &Policy, all_hooks: &BTreeSet<Hook>) -> Assessment {
        let mut problems = BTreeSet::new();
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

        let warnings = policy.warnings(&self.survey.schemas).iter().map(ToString::to_string).collect();
        let mut assessment = Assessment { problems, warnings };
        for installed in self.judged(policy) {
            self.note_unknown_scale(policy, installed, &mut assessment);
            assessment.warnings.extend(other_versions(policy, &installed.resource, all_hooks));
        }
        assessment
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
            .map(|parent| Read { resource: parent.resource.clone(), verb: "get", namespace: None })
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

fn update_of(resource: &Resource, subresource: &str) -> Hook {
    Hook::new(resource, Some(subresource), Operation::Update)
}

/// The API server converts a write to a registered version only if its own version is not registered too.
fn other_versions(policy: &Policy, resource: &Resource, all_hooks: &BTreeSet<Hook>) -> BTreeSet<String> {
    let (Kind { group, name, .. }, own) = (&resource.kind, policy.kinds());
    (Hook::of_any_version(all_hooks, resource))
        .filter(|hook| policy.operations().iter().any(|operation| operation.as_str() == hook.operation))
        .map(|hook| Kind::new(group, &hook.version, name))
        .filter(|other| !own.contains(other))
        .map(|other| {
            format!(
                "another policy names {other}, so this one is not sent writes of that version; name it too"
            )
        })
        .collect()
}
