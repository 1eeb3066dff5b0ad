//! The steps from a request to its verdict.

use std::collections::{BTreeSet, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::reader::Place;
use super::{
    Action, Actions, Fact, Facts, Finding, Index, Kind, Operation, Query, Report, Request, RuleRef,
    ScaleRoute, Standing, Unknown, Validator, Verdict, builtin, ratchet,
};
use crate::field::{Reason, Violation};
use crate::json::Value;

/// How deep lists and objects may nest in an object that a rule reads.
pub const MAX_DEPTH: usize = 128;

/// `managedFields` mirrors the object this many levels further down, through no fault of its writer.
const MANAGED_FIELDS_OFFSET: usize = 5;

/// What a rule does when a lookup that it needs fails.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum OnLookupError {
    /// Skip the rule, with a warning.
    #[default]
    Warn,
    /// Deny the write.
    Deny,
}

/// The user's choices that hold for every validator.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Overrides of what rules lead to.
    pub actions: Actions,
    /// What a failed lookup leads to.
    pub on_lookup_error: OnLookupError,
}

impl Settings {
    /// Whether some rule of this validator leads to a denial, after the overrides.
    pub fn can_deny(&self, validator: &dyn Validator) -> bool {
        validator.rules().iter().any(|rule| self.actions.of(rule) == Action::Deny)
    }
}

/// The outcome of one round.
#[derive(Debug)]
pub enum Step {
    /// Every fact that the rules asked for was at hand.
    Done(Verdict),
    /// Pass the answers to these to [`Facts::learn`], and judge again.
    Needs(Vec<Query>),
}

/// The validators of one kind.
struct Route {
    kind: Kind<'static>,
    /// Without those whose rules are all off.
    validators: Vec<Arc<dyn Validator>>,
}

/// A fixed set of validators, ready to judge.
pub struct Engine {
    validators: Vec<Arc<dyn Validator>>,
    routes_by_name: HashMap<String, Vec<Route>>,
    scale_routes: Vec<ScaleRoute>,
    settings: Settings,
}

impl Engine {
    /// An engine whose findings come in the order of `validators`.
    pub fn new(validators: Vec<Arc<dyn Validator>>, settings: Settings) -> Self {
        let mut routes_by_name = HashMap::<String, Vec<Route>>::new();
        let mut scale_routes = Vec::new();
        for validator in &validators {
            let is_on = validator.rules().iter().any(|rule| settings.actions.of(rule) != Action::Off);
            for kind in BTreeSet::from_iter(validator.kinds()) {
                let routes = routes_by_name.entry(kind.name.to_string()).or_default();
                let known = routes.iter().position(|route| route.kind == kind);
                let route = match known {
                    Some(position) => &mut routes[position],
                    None => routes.push_mut(Route { kind, validators: Vec::new() }),
                };
                route.validators.extend(is_on.then(|| validator.clone()));
            }
            scale_routes.extend(validator.scale_routes().into_iter().filter(|_| is_on));
        }
        Self { validators, routes_by_name, scale_routes, settings }
    }

    /// The choices that it was made with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Every kind that has rules, in order.
    pub fn kinds(&self) -> BTreeSet<&Kind<'static>> {
        self.routes_by_name.values().flatten().map(|route| &route.kind).collect()
    }

    /// Every rule of every validator.
    pub fn rules(&self) -> Vec<RuleRef> {
        self.validators.iter().flat_map(|validator| validator.rules()).collect()
    }

    /// Every index that a rule may ask.
    pub fn indexes(&self) -> BTreeSet<Arc<Index>> {
        self.validators.iter().flat_map(|validator| validator.indexes()).collect()
    }

    /// Whether this kind has rules.
    pub fn knows(&self, kind: &Kind<'_>) -> bool {
        self.route(kind).is_some()
    }

    /// Whether judging this request may take long enough to hold up an I/O thread.
    pub fn is_slow(&self, request: &Request<'_>) -> bool {
        // The parent of a small Scale may be large.
        self.scale_route(request).is_some()
            || self
                .route(&request.kind)
                .is_some_and(|route| route.validators.iter().any(|each| each.is_slow()))
    }

    /// Runs one round.
    pub fn judge(&self, request: &Request<'_>, facts: &Facts<'_>) -> Step {
        match (request.subresource.map(|subresource| subresource.name), self.scale_route(request)) {
            (Some("status"), _) => Step::Done(Verdict::default()),
            (_, Some(route)) => self.judge_scale(request, route, facts),
            _ => self.judge_object(request, facts),
        }
    }

    /// Judges with what the facts' store holds. Anything that it would have to fetch is a failed lookup.
    pub fn judge_offline(&self, request: &Request<'_>, facts: &Facts<'_>) -> Verdict {
        facts.close();
        loop {
            if let Step::Done(verdict) = self.judge(request, facts) {
                return verdict;
            }
        }
    }

    fn route(&self, kind: &Kind<'_>) -> Option<&Route> {
        self.routes_by_name.get(&*kind.name)?.iter().find(|route| route.kind == *kind)
    }

    fn scale_route(&self, request: &Request<'_>) -> Option<&ScaleRoute> {
        let subresource = request.subresource.filter(|subresource| subresource.name == "scale")?;
        self.scale_routes.iter().find(|route| route.serves(&subresource))
    }

    fn judge_scale(&self, request: &Request<'_>, route: &ScaleRoute, facts: &Facts<'_>) -> Step {
        let mut report = Report::default();
        let scale = Place::root(request.object);
        match facts.object(&route.kind, request.namespace, request.name) {
            Fact::Present(parent) => match route.apply(request.object, parent.root()) {
                Ok(scaled) => {
                    let (kind, object, old) = (route.kind.borrowed(), scaled.root(), Some(parent.root()));
                    return self.judge_object(
                        &Request { kind, object, old, subresource: None, ..request.clone() },
                        facts,
                    );
                }
                Err(error) => _ = report.add(&builtin::LIMIT, Reason::TooMany, &scale, error.to_string()),
            },
            Fact::Unknown(Unknown::Pending) => return Step::Needs(facts.take_wanted()),
            Fact::Unknown(why @ Unknown::Failed(_)) => report.retry(&scale, &why),
            Fact::Unknown(why) => _ = report.unchecked(&builtin::RULES_SKIPPED, &scale, &why),
            Fact::Absent => {
                let detail = format!("the {} that is being scaled was not found", route.kind.name);
                report.unchecked(&builtin::RULES_SKIPPED, &scale, &Unknown::Disabled(detail.into()));
            }
        }
        Step::Done(self.weigh(&route.kind, [report], request))
    }

    fn judge_object(&self, request: &Request<'_>, facts: &Facts<'_>) -> Step {
        let Some(route) = self.route(&request.kind) else {
            return Step::Done(Verdict::default());
        };
        let validators = || route.validators.iter().filter(|validator| validator.judges(request.operation));
        if validators().next().is_some() && is_too_deep(request.object) {
            let detail = format!("lists and objects may be nested at most {MAX_DEPTH} deep");
            let mut report = Report::default();
            report.findings.push(Finding::on_object(&builtin::LIMIT, Reason::TooMany, detail));
            return Step::Done(self.weigh(&route.kind, [report], request));
        }

        let mut reports = Vec::new();
        for validator in validators() {
            let mut report = Report::about(&request.kind);
            contain_panic(&mut report, |report| validator.validate(request, facts, report));
            if !report.findings.is_empty() {
                reports.push((validator, report));
            }
        }
        if facts.are_pending() {
            return Step::Needs(facts.take_wanted());
        }

        facts.close();
        if let Some(old) =
            request.old.filter(|old| request.operation == Operation::Update && !is_too_deep(*old))
        {
            for (validator, report) in &mut reports {
                contain_panic(report, |report| {
                    ratchet::excuse(validator.as_ref(), request, old, facts, report)
                });
            }
        }
        Step::Done(self.weigh(&route.kind, reports.into_iter().map(|(_, report)| report), request))
    }

    /// Sorts findings by what they lead to.
    fn weigh(
        &self,
        kind: &Kind<'static>,
        reports: impl IntoIterator<Item = Report>,
        request: &Request<'_>,
    ) -> Verdict {
        let mut verdict = Verdict { judged_as: Some(kind.clone()), ..Verdict::default() };
        for report in reports {
            verdict.omitted += report.omitted;
            let mut lowered_gate = None;
            for finding in report.findings {
                let action = self.action(&finding);
                if finding.gates_later_rules
                    && finding.standing == Standing::Violated
                    && action != Action::Deny
                {
                    lowered_gate.get_or_insert_with(|| rules_skipped_after(&finding));
                }
                file(&mut verdict, finding, action);
            }
            if let Some(notice) = lowered_gate {
                let action = self.settings.actions.of(&notice.rule);
                file(&mut verdict, notice, action);
            }
        }

        let is_harmless = |old: Value<'_>| ratchet::is_harmless(request.object, old);
        if !verdict.is_allowed()
            && request.operation == Operation::Update
            && request.old.is_some_and(is_harmless)
        {
            verdict.causes.iter_mut().for_each(ratchet::mark);
            verdict.warnings.append(&mut verdict.causes);
        }
        verdict
    }

    fn action(&self, finding: &Finding) -> Action {
        let may_deny = match finding.standing {
            Standing::Violated => true,
            Standing::LookupFailed => self.settings.on_lookup_error == OnLookupError::Deny,
            Standing::Ratcheted | Standing::Unchecked => false,
        };
        self.settings.actions.of(&finding.rule).min(if may_deny { Action::Deny } else { Action::Warn })
    }
}

fn file(verdict: &mut Verdict, finding: Finding, action: Action) {
    match action {
        Action::Deny => verdict.causes.push(finding),
        Action::Warn => verdict.warnings.push(finding),
        Action::Audit => verdict.audited.push(finding),
        Action::Off => {}
    }
}

fn rules_skipped_after(gate: &Finding) -> Finding {
    let detail = format!("the rules that come after {} did not run", gate.rule.id);
    let violation =
        Violation { field: gate.violation.field.clone(), reason: Reason::NotChecked, value: None, detail };
    Finding { standing: Standing::Unchecked, ..Finding::new((&builtin::RULES_SKIPPED).into(), violation) }
}

fn is_too_deep(object: Value<'_>) -> bool {
    let allowance = |member: Value<'_>| if member.key() == "metadata" { MANAGED_FIELDS_OFFSET } else { 0 };
    object.members().any(|member| member.nests_deeper_than(MAX_DEPTH - 1 + allowance(member)))
}

/// A bug in one rule costs one write, not the server.
fn contain_panic(report: &mut Report, run: impl FnOnce(&mut Report)) {
    if catch_unwind(AssertUnwindSafe(|| run(report))).is_err() {
        let detail = "a rule failed on this object, which is a bug in fieldgate";
        report.findings.push(Finding::on_object(&builtin::INTERNAL_ERROR, Reason::Internal, detail));
    }
}
