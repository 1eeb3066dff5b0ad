//! Running a policy's rules on one request.

mod changes;
mod checks;
mod cycles;
mod expressions;
mod identity;
mod subject;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use self::subject::{LastAnswer, Seen, Source, Subject};
use super::rule::{Rule, RuleBits, is_empty};
use super::scalar::{Notation, Scalar, Unreadable};
use super::variables::{Evaluator, Expression, Variable};
use super::walk::{Misshapen, Spot, Vacancies};
use crate::engine::reader::Located;
use crate::engine::{Facts, Finding, Operation, Report, Request, Unknown};
use crate::field::{Path, Reason};
use crate::json::{Type, Value};

/// The state of one policy's review of one request.
pub struct Run<'a, 'r> {
    request: &'a Request<'a>,
    facts: &'r Facts<'r>,
    report: &'r mut Report,
    /// Whether the policy has `match.pods`.
    is_on_pods: bool,
    /// The other rules would find nothing.
    suspects: RuleBits,
    evaluator: Evaluator<'a>,
    message_evaluator: Option<Evaluator<'a>>,
    last_answers: Vec<LastAnswer<'a>>,
    /// By rule: the canonical texts of the values that its `in` allows.
    members: HashMap<&'a str, HashSet<String>>,
    /// By rule: whether the update changes what its CEL reads of the object.
    changed_reads: HashMap<&'a str, bool>,
    /// Several paths or checks of a rule may stumble on one value, which is one fault.
    wrong_types: HashSet<(&'a str, Path)>,
}

impl<'a, 'r> Run<'a, 'r> {
    pub fn new(
        request: &'a Request<'a>,
        facts: &'r Facts<'r>,
        evaluator: Evaluator<'a>,
        report: &'r mut Report,
        is_on_pods: bool,
        suspects: RuleBits,
    ) -> Self {
        Self {
            request,
            facts,
            report,
            is_on_pods,
            suspects,
            evaluator,
            message_evaluator: None,
            last_answers: Vec::new(),
            members: HashMap::new(),
            changed_reads: HashMap::new(),
            wrong_types: HashSet::new(),
        }
    }

    /// Runs `rules` on the fields beneath `parent`.
    pub fn rules(&mut self, rules: &'a [Arc<Rule>], parent: &Spot<'_>) {
        let has_parent = parent.value().is_some();
        // A rule passes at most once over all that lies beneath.
        let steps = parent.value().map_or(0, |value| value.raw().len());
        let (unpaired, suspects) = (parent.unpaired(), self.suspects);
        for rule in rules.iter().filter(|rule| suspects.overlaps(rule.bits)) {
            if !self.facts.may_spend(steps) {
                return;
            }
            if self.request.is_audit && rule.when.as_ref().is_some_and(Expression::reads_user) {
                continue;
            }
            let parent = if rule.needs.pairing { parent } else { &unpaired };
            let mut seen = None;
            // Most fields that a policy forbids or restricts are not written at all.
            let vacancies = if rule.is_required { Vacancies::Visited } else { Vacancies::Skipped };
            for path in &rule.fields {
                parent.visit(path, vacancies, &mut |spot, reached| match reached {
                    Ok(()) => self.field(rule, spot, has_parent, &mut seen),
                    Err(Misshapen(expected)) => self.misshapen(rule, spot, expected),
                });
            }
        }
    }

    fn field(&mut self, rule: &'a Rule, spot: &Spot<'_>, has_parent: bool, seen: &mut Seen) {
        let (value, needs) = (spot.value(), rule.needs);
        let is_updated = needs.any_update && self.request.operation == Operation::Update;
        let has_old = spot.old.value().is_some();
        let has_work = match value {
            Some(_) => needs.any_value || is_updated && spot.old.is_paired() || needs.both_values && has_old,
            None => rule.is_required && has_parent || is_updated && has_old,
        };
        if !has_work || !self.is_guard_open(rule, spot) {
            return;
        }
        if !(self.request.is_audit && rule.expressions().any(Expression::reads_user)) {
            self.own_checks(rule, spot, has_parent, seen);
        }
        // Dropping a parent must not free the fields in it.
        if !rule.nested.is_empty() && (value.is_some() || is_updated && has_old) {
            self.rules(&rule.nested, spot);
        }
    }

    fn own_checks(&mut self, rule: &'a Rule, spot: &Spot<'_>, has_parent: bool, seen: &mut Seen) {
        let mut parsed = None;
        if let (Some(notation), Some(value)) = (rule.notation, spot.value()) {
            let Some(scalar) = self.read(rule, spot, value, notation) else { return };
            parsed = Some(scalar);
        }
        if rule.is_required && has_parent && spot.value().is_none_or(is_empty) {
            self.violation(rule, Source::Required, Reason::Required, spot, "");
        }
        if let Some(value) = spot.value() {
            for (position, check) in rule.checks.iter().enumerate() {
                let subject = Subject { rule, source: Source::Check(position), spot, value };
                self.check(check, &subject, parsed.as_ref(), seen);
            }
        }
        if self.request.operation == Operation::Update && spot.old.is_paired() {
            for change in &rule.allowed_changes {
                self.change(rule, *change, spot, parsed.as_ref());
            }
        }
    }

    /// A guard that looks elsewhere may say that this object has another shape by right.
    fn misshapen(&mut self, rule: &'a Rule, spot: &Spot<'_>, expected: &str) {
        let looks_elsewhere =
            |when: &&Expression| !when.mentions(Variable::Value) && !when.mentions(Variable::OldValue);
        let guard = rule.when.as_ref().filter(looks_elsewhere);
        let may_be_open = |when: &Expression| {
            self.facts.may_spend(when.cost()) && self.evaluator.holds(when, None, None) != Ok(false)
        };
        if guard.is_none_or(may_be_open) {
            self.wrong_type(rule, spot, expected);
        }
    }

    /// Reads a value, and reports one that cannot be read.
    fn read(
        &mut self,
        rule: &'a Rule,
        spot: &Spot<'_>,
        value: Value<'_>,
        notation: Notation,
    ) -> Option<Scalar> {
        match notation.read(value) {
            Ok(scalar) => return Some(scalar),
            Err(Unreadable::WrongType) => self.wrong_type(rule, spot, notation.phrase()),
            Err(Unreadable::Malformed) => {
                self.violation(
                    rule,
                    Source::Type,
                    Reason::Invalid,
                    spot,
                    format!("must be {}", notation.phrase()),
                );
            }
        }
        None
    }

    #[cold]
    fn wrong_type(&mut self, rule: &'a Rule, spot: &Spot<'_>, expected: &str) {
        if !self.report.keeps(&rule.id) || self.wrong_types.insert((&rule.id.id, spot.place().path())) {
            let found = spot.value().map_or(Type::Null, Value::json_type).phrase();
            self.violation(
                rule,
                Source::Type,
                Reason::TypeInvalid,
                spot,
                format!("must be {expected}, not {found}"),
            );
        }
    }

    #[cold]
    fn violation(
        &mut self,
        rule: &'a Rule,
        source: Source,
        reason: Reason,
        spot: &Spot<'_>,
        detail: impl Into<String>,
    ) -> &mut Finding {
        let written = rule.message.clone().unwrap_or_else(|| detail.into());
        let (detail, fallback) = match self.computed_message(rule, spot) {
            Some(computed) => (computed, Some(written)),
            None => (written, None),
        };
        let (id, identity) = self.ratchet_terms(rule, source, spot);
        let finding = self.report.add(id, reason, spot, detail);
        // A computed message may quote the value.
        if let Some(fallback) = fallback
            && finding.is_sensitive
        {
            finding.violation.detail = fallback;
        }
        match identity {
            Some(identity) => finding.identified_by(identity),
            None => finding,
        }
    }

    /// The rule lacks a fact.
    fn unchecked(&mut self, rule: &'a Rule, source: Source, spot: &Spot<'_>, why: &Unknown) {
        let (id, identity) = self.ratchet_terms(rule, source, spot);
        self.report.unchecked(id, spot, why).identified_by(identity);
    }
}
