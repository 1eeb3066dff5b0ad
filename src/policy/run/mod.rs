//! Running a policy's rules on one request.

mod changes;
mod checks;
mod cycles;

use std::collections::{HashMap, HashSet};

use super::rule::Rule;
use super::scalar::{Notation, Scalar, Unreadable};
use super::walk::{Misshapen, Spot};
use crate::engine::reader::Located;
use crate::engine::{Class, Facts, Finding, Operation, Report, Request, RuleRef};
use crate::field::{Path, Reason};
use crate::json::{Nulls, Type, Value};
use crate::policy::variables::{Evaluator, Expression, Variable};

/// The part of a rule that a violation comes from. Each is ratcheted for itself.
#[derive(Clone, Copy, Hash)]
enum Source {
    When,
    Type,
    Required,
    /// The check at this position.
    Check(usize),
    Change,
}

/// The state of one policy's review of one request.
pub struct Run<'a, 'r> {
    request: &'a Request<'a>,
    facts: &'r Facts<'r>,
    report: &'r mut Report,
    evaluator: Evaluator<'a>,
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
    ) -> Self {
        let (members, changed_reads, wrong_types) = Default::default();
        Self { request, facts, report, evaluator, members, changed_reads, wrong_types }
    }

    /// Runs `rules` on the fields beneath `parent`.
    pub fn rules(&mut self, rules: &'a [Rule], parent: &Spot<'_>) {
        let has_parent = parent.value().is_some();
        for rule in rules {
            if self.request.is_audit && rule.when.as_ref().is_some_and(Expression::reads_user) {
                continue;
            }
            let parent = if rule.needs.pairing { *parent } else { parent.unpaired() };
            let mut seen = None;
            for path in &rule.fields {
                parent.visit(path, &mut |spot, reached| match reached {
                    Ok(()) => self.field(rule, spot, has_parent, &mut seen),
                    Err(Misshapen(expected)) => self.misshapen(rule, spot, expected),
                });
            }
        }
    }

    fn field(&mut self, rule: &'a Rule, spot: &Spot<'_>, has_parent: bool, seen: &mut checks::Seen) {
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

    fn own_checks(&mut self, rule: &'a Rule, spot: &Spot<'_>, has_parent: bool, seen: &mut checks::Seen) {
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
                let subject = checks::Subject { rule, source: Source::Check(position), spot, value };
                self.check(check, &subject, parsed.as_ref(), seen);
            }
        }
        if self.request.operation == Operation::Update && spot.old.is_paired() {
            for change in &rule.allowed_changes {
                self.change(rule, *change, spot, parsed.as_ref());
            }
        }
    }

    fn is_guard_open(&mut self, rule: &'a Rule, spot: &Spot<'_>) -> bool {
        let Some(when) = &rule.when else { return true };
        self.evaluator.holds(when, spot.value(), spot.old.value()).unwrap_or_else(|error| {
            self.unevaluated(rule, Source::When, spot, &format!("`when` could not be evaluated: {error}"));
            false
        })
    }

    /// A guard that looks elsewhere may say that this object has another shape by right.
    fn misshapen(&mut self, rule: &'a Rule, spot: &Spot<'_>, expected: &str) {
        let looks_elsewhere =
            |when: &&Expression| !when.mentions(Variable::Value) && !when.mentions(Variable::OldValue);
        let guard = rule.when.as_ref().filter(looks_elsewhere);
        if guard.is_none_or(|when| self.evaluator.holds(when, None, None) != Ok(false)) {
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

    /// The rule's own message would pass a broken expression off as a bad value, so the error is kept.
    fn unevaluated(&mut self, rule: &'a Rule, source: Source, spot: &Spot<'_>, error: &str) {
        let detail = rule.message.as_ref().map_or(error.to_owned(), |message| format!("{message} ({error})"));
        self.violation(rule, source, Reason::Invalid, spot, "").violation.detail = detail;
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
        let detail = rule.message.clone().unwrap_or_else(|| detail.into());
        let (id, identity) = self.ratchet_terms(rule, source, spot);
        let finding = self.report.add(id, reason, spot, detail);
        match identity {
            Some(identity) => finding.identified_by(identity),
            None => finding,
        }
    }

    /// The rule as the engine must weigh it here, and what an old violation must share with this one to excuse it.
    fn ratchet_terms(
        &mut self,
        rule: &'a Rule,
        source: Source,
        spot: &Spot<'_>,
    ) -> (RuleRef, Option<impl std::hash::Hash + use<>>) {
        let may_be_old = self.request.operation == Operation::Update
            && !matches!(source, Source::Change)
            && rule.id.class == Class::State
            && self.report.keeps(&rule.id)
            && !self.changes_what_is_read(rule);
        let identity = may_be_old.then(|| spot.identity()).flatten().map(|path| {
            let value = spot.value().filter(|_| !matches!(source, Source::Required));
            (source, path, value.map(|value| value.canonical(Nulls::Absent)))
        });
        let class = if identity.is_some() { Class::State } else { Class::Transition };
        (RuleRef { class, ..rule.id.clone() }, identity)
    }

    fn changes_what_is_read(&mut self, rule: &'a Rule) -> bool {
        let (object, Some(old)) = (self.request.object, self.request.old) else { return false };
        let differs = |path: &[&str]| match (object.descend(path), old.descend(path)) {
            (Some(new), Some(old)) => !new.same_as(old, Nulls::Absent),
            (new, old) => new.is_some() != old.is_some(),
        };
        let is_changed = |path: &Vec<String>| {
            if !path.is_empty() {
                return differs(&path.iter().map(String::as_str).collect::<Vec<_>>());
            }
            // Which fields are read cannot be told: it is the `spec`, or what a kind has in its place.
            let is_content = |name: &&str| !matches!(*name, "metadata" | "status");
            let content = |object: Value<'a>| -> HashMap<&str, String> {
                let members =
                    object.members().filter(|member| !member.is_null() && is_content(&member.key()));
                members.map(|member| (member.key(), member.canonical(Nulls::Absent))).collect()
            };
            content(object) != content(old)
        };
        *self.changed_reads.entry(&rule.id.id).or_insert_with(|| rule.object_reads.iter().any(is_changed))
    }
}

fn is_empty(value: Value<'_>) -> bool {
    match value.json_type() {
        Type::String => value.as_str() == Some(""),
        Type::Array => value.items().next().is_none(),
        Type::Object => value.members().all(Value::is_null),
        Type::Null | Type::Bool | Type::Number => false,
    }
}
