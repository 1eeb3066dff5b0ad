//! The steps from a request to its verdict.
//!
//! Validators are judged one at a time, and share nothing that one of them could use up.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::reader::Place;
use super::routes::{Route, Routes};
use super::tally::Tally;
use super::work::STEPS_PER_READING;
use super::{
    Action, Exceptions, Fact, Facts, Finding, Index, Kind, Operation, Query, Report, Request, RuleRef,
    ScaleRoute, Settings, Unknown, Validator, Verdict, builtin, ratchet,
};
use crate::field::Reason;
use crate::json::Value;

/// How deep lists and objects may nest in an object that a rule reads.
pub const MAX_DEPTH: usize = 128;

/// `managedFields` mirrors the object this many levels further down, through no fault of its writer.
const MANAGED_FIELDS_OFFSET: usize = 5;

const OUT_OF_TIME: &str = "the rules did not finish within the time that the API server allows";

/// The outcome of one round.
#[derive(Debug)]
pub enum Step {
    /// Every fact that the rules asked for was at hand.
    Done(Verdict),
    /// Pass the answers to these to [`Facts::learn`], and judge again.
    Needs(Vec<Query>),
}

/// A fixed set of validators, ready to judge.
pub struct Engine {
    validators: Vec<Arc<dyn Validator>>,
    routes: Routes,
    settings: Settings,
    exceptions: Exceptions,
    can_deny: bool,
    max_findings: usize,
}

impl Engine {
    /// An engine whose findings come in the order of `validators`.
    pub fn new(validators: Vec<Arc<dyn Validator>>, settings: Settings) -> Self {
        let routes = Routes::new(&validators, &settings);
        let can_deny = validators.iter().any(|validator| settings.can_deny(validator.as_ref()));
        Self {
            validators,
            routes,
            settings,
            exceptions: Exceptions::default(),
            can_deny,
            max_findings: usize::MAX,
        }
    }

    /// The same engine, in which a violation that these cover is a warning.
    pub fn with_exceptions(self, exceptions: Exceptions) -> Self {
        Self { exceptions, ..self }
    }

    /// The same engine, whose verdicts keep this many findings of each action, and count the rest.
    pub fn keeping_findings(self, max_findings: usize) -> Self {
        Self { max_findings, ..self }
    }

    /// The choices that it was made with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Whether any of its rules leads to a denial.
    pub fn can_deny(&self) -> bool {
        self.can_deny
    }

    /// Every kind that has rules, in order.
    pub fn kinds(&self) -> BTreeSet<&Kind<'static>> {
        self.routes.kinds().collect()
    }

    /// Every rule of every validator.
    pub fn rules(&self) -> Vec<RuleRef> {
        self.validators.iter().flat_map(|validator| validator.rules()).collect()
    }

    /// A warning for each `--action` that has no effect, which is usually a slip in its glob or its order.
    pub fn idle_actions(&self) -> Vec<String> {
        let own = builtin::RULES.iter().map(|rule| RuleRef::from(*rule));
        self.settings.actions.without_effect(&self.rules().into_iter().chain(own).collect::<Vec<RuleRef>>())
    }

    /// Every index that a rule may ask.
    pub fn indexes(&self) -> BTreeSet<Arc<Index>> {
        self.validators.iter().flat_map(|validator| validator.indexes()).collect()
    }

    /// Whether this kind has rules.
    pub fn knows(&self, kind: &Kind<'_>) -> bool {
        self.routes.of_kind(kind).is_some()
    }

    /// Whether a rule could judge an object of which only the `kind` is known.
    pub fn may_judge_kind_named(&self, name: &str) -> bool {
        self.routes.has_kind_named(name)
    }

    /// Whether some rules are written for another version of this kind only.
    pub fn knows_other_version(&self, kind: &Kind<'_>) -> bool {
        self.routes.has_other_version(kind)
    }

    /// Whether this request has rules.
    pub fn matches(&self, request: &Request<'_>) -> bool {
        self.routes.of_request(request).is_some()
    }

    /// Whether judging this request may hold up an I/O thread, whatever limit is set on its work.
    pub fn is_slow(&self, request: &Request<'_>) -> bool {
        let Some((route, scale)) = self.routes.of_request(request) else { return false };
        // The parent of a small Scale may be large.
        scale.is_some() || route.judging(request.operation).any(|member| member.validator.is_slow())
    }

    /// Runs one round.
    pub fn judge(&self, request: &Request<'_>, facts: &Facts<'_>) -> Step {
        match self.round(request, facts) {
            // A watch lags, so what it has said may allow a write, but not deny one.
            Step::Done(verdict)
                if !verdict.is_allowed() && !facts.is_out_of_time() && facts.are_unconfirmed() =>
            {
                Step::Needs(facts.take_unconfirmed())
            }
            step => step,
        }
    }

    fn round(&self, request: &Request<'_>, facts: &Facts<'_>) -> Step {
        facts.ask_as(None);
        match self.routes.of_request(request) {
            Some((route, Some(scale))) => self.judge_scale(request, route, scale, facts),
            Some((route, None)) => self.judge_object(request, route, facts),
            None => Step::Done(Verdict::default()),
        }
    }

    /// Judges with what the facts' store holds. Anything that it would have to fetch is a failed lookup.
    pub fn judge_offline(&self, request: &Request<'_>, facts: &Facts<'_>) -> Verdict {
        facts.close();
        loop {
            if let Step::Done(verdict) = self.round(request, facts) {
                return verdict;
            }
        }
    }

    /// The verdict on a request whose rules cannot run, as it is past a limit.
    pub fn past_limit(&self, request: &Request<'_>, detail: &str) -> Verdict {
        let Some((route, _)) = self.routes.of_request(request) else { return Verdict::default() };
        let mut report = Report::default();
        report.findings.push(Finding::on_object(&builtin::LIMIT, Reason::NotChecked, detail));
        self.unjudged(request, route, report)
    }

    /// The verdict where `report` says why no validator of the route ran.
    fn unjudged(&self, request: &Request<'_>, route: &Route, report: Report) -> Verdict {
        let mut tally = Tally::new(&self.settings, &self.exceptions, request, &route.kind, self.max_findings);
        tally.add_report(report, route.strongest_action(request.operation));
        tally.finish()
    }

    fn judge_scale(
        &self,
        request: &Request<'_>,
        route: &Route,
        scale: &ScaleRoute,
        facts: &Facts<'_>,
    ) -> Step {
        let mut report = Report::default();
        let at = Place::root(request.object);
        match facts.object(&route.kind, request.namespace, request.name) {
            Fact::Present(parent) => match scale.apply(request.object, parent.root()) {
                Ok(scaled) => {
                    let (kind, object, old) = (route.kind.borrowed(), scaled.root(), Some(parent.root()));
                    let update = Request { kind, object, old, subresource: None, ..request.clone() };
                    return self.judge_object(&update, route, facts);
                }
                Err(error) => {
                    report.add(&builtin::LIMIT, Reason::TooMany, &at, error.to_string());
                }
            },
            Fact::Unknown(Unknown::Pending) => return Step::Needs(facts.take_wanted()),
            Fact::Unknown(why @ Unknown::Failed(_)) => report.retry(&at, &why),
            Fact::Unknown(why) => {
                report.unchecked(&builtin::RULES_SKIPPED, &at, &why);
            }
            Fact::Absent => {
                let detail = format!("the {} that is being scaled was not found", route.kind.name);
                report.unchecked(&builtin::RULES_SKIPPED, &at, &Unknown::Disabled(detail.into()));
            }
        }
        Step::Done(self.unjudged(request, route, report))
    }

    fn judge_object(&self, request: &Request<'_>, route: &Route, facts: &Facts<'_>) -> Step {
        if route.judging(request.operation).next().is_some() && is_too_deep(request.object) {
            let detail = format!("lists and objects may be nested at most {MAX_DEPTH} deep");
            let mut report = Report::default();
            report.findings.push(Finding::on_object(&builtin::LIMIT, Reason::TooMany, detail));
            return Step::Done(self.unjudged(request, route, report));
        }

        let mut tally = Tally::new(&self.settings, &self.exceptions, request, &route.kind, self.max_findings);
        // The most that the validators which ran out of time could have led to.
        let mut unfinished = Action::Off;
        for (position, member) in route.judging(request.operation).enumerate() {
            facts.ask_as(Some(position));
            let mut report = Report::about(&request.kind);
            if position == 0 || facts.may_spend(STEPS_PER_READING) {
                run(member.validator.as_ref(), request, facts, &mut report);
            }
            if facts.is_out_of_time() {
                unfinished = unfinished.max(member.strongest_action);
            } else if !facts.is_anyone_waiting() && !report.findings.is_empty() {
                tally.add_report(report, member.strongest_action);
            }
        }
        if facts.is_out_of_time() {
            let limit = Finding::on_object(&builtin::LIMIT, Reason::NotChecked, OUT_OF_TIME);
            let strongest = route.strongest_action(request.operation);
            tally.add(limit, if facts.is_anyone_waiting() { strongest } else { unfinished });
        } else if facts.is_anyone_waiting() {
            return Step::Needs(facts.take_wanted());
        }
        Step::Done(tally.finish())
    }
}

/// Runs one validator, and ratchets what it finds, unless the round will be thrown away.
fn run(validator: &dyn Validator, request: &Request<'_>, facts: &Facts<'_>, report: &mut Report) {
    contain_panic(report, |report| validator.validate(request, facts, report));
    if report.findings.is_empty() || request.operation != Operation::Update || facts.is_anyone_waiting() {
        return;
    }
    if let Some(old) = request.old.filter(|old| !is_too_deep(*old)) {
        facts.without_fetching(|| {
            contain_panic(report, |report| ratchet::excuse(validator, request, old, facts, report));
        });
    }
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
