//! The policies that are bound, and their verdict on a write.

use std::collections::HashMap;

use k8s_openapi::jiff::Timestamp;

use super::binding::{BINDING, Binding};
use super::complaint::{Complaint, Ground};
use super::evaluation::Evaluation;
use super::faults::Faults;
use super::matching::MatchResources;
use super::namespaces::Namespaces;
use super::params::{ParamSource, Params, Unavailable};
use super::policy::{POLICY, Policy};
use super::review::{self, Review, Surroundings};
use super::stand_ins::StandIns;
use super::target::Target;
use super::unseen::DefaultClasses;
use crate::apiserver::given::Given;
use crate::apiserver::stage::{Stage, Write};
use crate::engine::reader::Place;
use crate::engine::{Action, Class, Kind, Report, RuleRef, Unknown, builtin};
use crate::field::Reason;
use crate::json::Document;
use crate::manifest::Problem;

/// The stage for ValidatingAdmissionPolicies.
pub struct AdmissionPolicies {
    policies: Vec<BoundPolicy>,
    /// Absent if no policy is bound, as nothing is listed then.
    surroundings: Option<Surroundings>,
    /// Why the cluster's policies or bindings are missing.
    failure: Option<String>,
    errors: Vec<Problem>,
}

/// A policy that has at least one binding.
struct BoundPolicy {
    rule: RuleRef,
    policy: Policy,
    /// Why it fails for every write that it matches, even one that no binding matches.
    misconfiguration: Option<String>,
    bindings: Vec<ResolvedBinding>,
}

struct ResolvedBinding {
    resources: MatchResources,
    action: Action,
    /// Absent if `params` is null.
    params: Option<Result<Params, Unavailable>>,
}

impl AdmissionPolicies {
    /// Compiles the policies that are `given`. One that is broken is left out, and is among the errors.
    pub fn new(given: &Given<'_>) -> Self {
        let (policies, bindings) = (given.list(&POLICY), given.list(&BINDING));
        let mut errors = Vec::new();
        let mut bindings_by_policy = HashMap::<String, Vec<Binding>>::new();
        for definition in &bindings.objects {
            match Faults::read(definition, &BINDING, Binding::read) {
                Ok(binding) => {
                    bindings_by_policy.entry(binding.policy_name.clone()).or_default().push(binding)
                }
                Err(problems) => errors.extend(problems),
            }
        }
        let stand_ins = StandIns::new(Timestamp::now());
        let mut resolver = Resolver { given, stand_ins: &stand_ins, sources: HashMap::new() };
        let mut bound = Vec::new();
        for definition in &policies.objects {
            let name = definition.name();
            match (Faults::read(definition, &POLICY, Policy::read), bindings_by_policy.remove(name)) {
                (Ok(policy), Some(bindings)) => bound.push(resolver.bind(name, policy, bindings)),
                (Ok(_), None) => {}
                (Err(problems), _) => errors.extend(problems),
            }
        }
        let surroundings = (!bound.is_empty()).then(|| Surroundings {
            namespaces: Namespaces::new(given),
            classes: DefaultClasses::new(given),
            stand_ins,
        });
        Self { policies: bound, surroundings, failure: policies.failure.or(bindings.failure), errors }
    }
}

impl Stage for AdmissionPolicies {
    fn judges(&self, kind: &Kind<'_>) -> bool {
        self.policies.iter().any(|bound| bound.policy.constraints.names_group_of(kind))
    }

    fn rules(&self) -> Vec<RuleRef> {
        self.policies.iter().map(|bound| bound.rule.clone()).collect()
    }

    fn check(&self, write: &Write<'_>, report: &mut Report) {
        let root = Place::root(write.request.object);
        if let Some(failure) = &self.failure {
            let why = format!("the cluster's ValidatingAdmissionPolicies did not run: {failure}");
            report.unchecked(&builtin::RULES_SKIPPED, &root, &Unknown::Disabled(why.into()));
        }
        let Some(surroundings) = &self.surroundings else { return };
        let Some(target) = Target::of(&write.request.kind, write.kinds) else { return };
        let earlier = report.findings().len();
        let mut admission = Admission { write, target: &target, surroundings, reviews: HashMap::new() };
        for bound in &self.policies {
            for (complaint, action) in strongest(admission.complaints(bound)) {
                if !report.findings()[..earlier].iter().any(|finding| complaint.follows_from(finding)) {
                    complaint.report(RuleRef { action, ..bound.rule.clone() }, &root, target.schema, report);
                }
            }
        }
    }

    fn errors(&self) -> Vec<Problem> {
        self.errors.clone()
    }
}

/// Gives bindings their params. Each kind of params is listed once.
struct Resolver<'a> {
    given: &'a Given<'a>,
    stand_ins: &'a StandIns,
    sources: HashMap<Kind<'static>, Result<ParamSource, Unavailable>>,
}

impl Resolver<'_> {
    fn bind(&mut self, name: &str, policy: Policy, bindings: Vec<Binding>) -> BoundPolicy {
        let Self { given, stand_ins, sources } = self;
        let source = policy
            .param_kind
            .as_ref()
            .map(|kind| &*sources.entry(kind.clone()).or_insert_with(|| ParamSource::new(kind, given)));
        let mut resolved = Vec::new();
        for Binding { resources, action, param_ref, .. } in bindings {
            let params = source.zip(param_ref).map(|(source, reference)| match source {
                Ok(source) => Ok(source.select(reference, given, stand_ins)),
                Err(unavailable) => Err(unavailable.clone()),
            });
            resolved.push(ResolvedBinding { resources, action, params });
        }
        let misconfiguration = match source {
            Some(Err(Unavailable::Misconfigured(why))) => Some(why.clone()),
            _ => None,
        };
        let rule =
            RuleRef { id: format!("vap/{name}").into(), class: Class::Transition, action: Action::Deny };
        BoundPolicy { rule, policy, misconfiguration, bindings: resolved }
    }
}

/// One write on its way through the policies.
struct Admission<'a> {
    write: &'a Write<'a>,
    target: &'a Target<'a>,
    surroundings: &'a Surroundings,
    /// By version, made when a policy first matches.
    reviews: HashMap<&'a str, Option<Review>>,
}

type Complaints<'p> = Vec<(Complaint<'p>, Action)>;

impl<'a> Admission<'a> {
    fn complaints<'p>(&mut self, bound: &'p BoundPolicy) -> Complaints<'p> {
        let (request, namespaces) = (self.write.request, &self.surroundings.namespaces);
        let Some(matched) = bound.policy.constraints.matches(request, self.target, namespaces) else {
            return Vec::new();
        };
        let undefined =
            self.target.schema.is_none().then(|| format!("the CRD of {} is not given", request.kind));
        let doubt = undefined.or(matched.doubt);
        if let Some(why) = &bound.misconfiguration {
            return in_doubt(
                without_params(&bound.policy, &Unavailable::Misconfigured(why.clone())),
                doubt.as_deref(),
            );
        }
        let mut complaints = Vec::new();
        for binding in &bound.bindings {
            if let Some(narrowed) = binding.resources.matches(request, self.target, namespaces) {
                let found = self.under_binding(&bound.policy, binding, matched.version);
                complaints.extend(in_doubt(found, doubt.as_deref().or(narrowed.doubt.as_deref())));
            }
        }
        complaints
    }

    fn under_binding<'p>(
        &mut self,
        policy: &'p Policy,
        binding: &ResolvedBinding,
        version: &'a str,
    ) -> Complaints<'p> {
        let all_params = match find_params(binding, review::namespace_of(self.write.request)) {
            Ok(all_params) => all_params,
            Err(unavailable) => return without_params(policy, &unavailable),
        };
        let new_review = || Review::new(self.write, self.target, version, self.surroundings);
        let Some(review) = self.reviews.entry(version).or_insert_with(new_review) else {
            return vec![(
                Complaint::of_object(Ground::Unchecked, "the object is too large".to_owned()),
                binding.action,
            )];
        };
        let run = |params| Evaluation::new(policy, review, params).complaints(binding.action);
        all_params.into_iter().flat_map(run).collect()
    }
}

/// The value of `params` for each run of the policy.
fn find_params<'b>(
    binding: &'b ResolvedBinding,
    namespace: &str,
) -> Result<Vec<Option<&'b Document>>, Unavailable> {
    match &binding.params {
        None => Ok(vec![None]),
        Some(Ok(params)) => Ok(params.find(namespace)?.into_iter().map(Some).collect()),
        Some(Err(unavailable)) => Err(unavailable.clone()),
    }
}

fn without_params(policy: &Policy, unavailable: &Unavailable) -> Complaints<'static> {
    let complaint = match unavailable {
        Unavailable::Misconfigured(_) if policy.ignores_errors => return Vec::new(),
        Unavailable::Misconfigured(why) => {
            Complaint::of_object(Ground::Refused(Reason::Forbidden), format!("the policy cannot run: {why}"))
        }
        Unavailable::Unknown(why) => Complaint::of_object(Ground::Unchecked, why.clone()),
    };
    vec![(complaint, Action::Deny)]
}

fn in_doubt<'p>(complaints: Complaints<'p>, doubt: Option<&str>) -> Complaints<'p> {
    complaints.into_iter().map(|(complaint, action)| (complaint.in_doubt(doubt), action)).collect()
}

/// Each complaint once, with the strongest action that any binding gives it.
fn strongest(complaints: Complaints<'_>) -> Complaints<'_> {
    let mut actions = HashMap::new();
    for (complaint, action) in &complaints {
        let strongest = actions.entry(complaint.clone()).or_insert(*action);
        *strongest = (*action).max(*strongest);
    }
    let with_action = |(complaint, _)| actions.remove_entry(&complaint);
    complaints.into_iter().filter_map(with_action).collect()
}
