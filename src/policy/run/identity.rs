//! What a violation must share with another to be excused by it: one of the stored object, or of the owner.

use std::collections::HashMap;

use super::Run;
use super::subject::Source;
use crate::engine::{Class, Operation, RuleRef};
use crate::field::Segment;
use crate::json::{Nulls, Type, Value};
use crate::policy::rule::{Check, Rule};
use crate::policy::walk::{Items, Spot};

/// Two violations of a rule are the same if this is.
#[derive(Hash)]
pub struct Identity {
    source: Source,
    path: Vec<Segment>,
    /// The canonical texts of what the check looked at.
    values: Vec<Option<String>>,
}

impl<'a> Run<'a, '_> {
    /// The rule as the engine must treat it here, and the violation's identity if another may excuse it.
    pub(super) fn ratchet_terms(
        &mut self,
        rule: &'a Rule,
        source: Source,
        spot: &Spot<'_>,
    ) -> (RuleRef, Option<Identity>) {
        let identity = if self.report.keeps(&rule.id) { self.identity(rule, source, spot) } else { None };
        let class = if identity.is_some() { Class::State } else { Class::Transition };
        (RuleRef { class, ..rule.id.clone() }, identity)
    }

    /// The path of `spot`, as it is compared in this review.
    pub(super) fn path_identity(&self, spot: &Spot<'_>) -> Vec<Segment> {
        // Kubernetes puts items of its own in a Pod's lists, in front of the template's too.
        spot.identity(if self.has_owner_to_pair_with() { Items::AtAnyIndex } else { Items::AtTheirIndex })
    }

    fn has_owner_to_pair_with(&self) -> bool {
        self.is_on_pods && self.request.operation == Operation::Create
    }

    fn identity(&mut self, rule: &'a Rule, source: Source, spot: &Spot<'_>) -> Option<Identity> {
        // A Pod is never an exact copy of its template, so no values are compared.
        if self.has_owner_to_pair_with() {
            return Some(Identity { source, path: self.path_identity(spot), values: Vec::new() });
        }
        let may_be_old = self.request.operation == Operation::Update
            && !matches!(source, Source::Change)
            && rule.id.class == Class::State
            && !self.changes_what_is_read(rule);
        may_be_old.then(|| Identity {
            source,
            path: self.path_identity(spot),
            values: values(rule, source, spot),
        })
    }

    /// Whether the update changes a field of `object` that the rule's CEL reads.
    fn changes_what_is_read(&mut self, rule: &'a Rule) -> bool {
        let (object, Some(old)) = (self.request.object, self.request.old) else { return false };
        let is_changed = |path: &Vec<String>| differs(object, old, path);
        *self.changed_reads.entry(&rule.id.id).or_insert_with(|| rule.object_reads.iter().any(is_changed))
    }
}

/// What a check looked at: the fields of the value that an `expression` reads, or else all of it.
fn values(rule: &Rule, source: Source, spot: &Spot<'_>) -> Vec<Option<String>> {
    let canonical = |value: Value<'_>| value.canonical(Nulls::Absent);
    match (source, spot.value()) {
        (Source::Required, _) | (_, None) => Vec::new(),
        (Source::Check(position), Some(value))
            if matches!(rule.checks.get(position), Some(Check::Expression(_)))
                && !rule.self_reads.is_empty()
                && value.json_type() == Type::Object =>
        {
            rule.self_reads.iter().map(|path| descend(value, path).map(canonical)).collect()
        }
        (_, Some(value)) => vec![Some(canonical(value))],
    }
}

fn descend<'v>(value: Value<'v>, path: &[String]) -> Option<Value<'v>> {
    path.iter().try_fold(value, |parent, name| parent.get(name))
}

fn differs(object: Value<'_>, old: Value<'_>, path: &[String]) -> bool {
    if path.is_empty() {
        return content(object) != content(old);
    }
    match (descend(object, path), descend(old, path)) {
        (Some(new), Some(old)) => !new.same_as(old, Nulls::Absent),
        (new, old) => new.is_some() != old.is_some(),
    }
}

/// What counts where the fields that are read cannot be told: the `spec`, or what a kind has in its place.
fn content(object: Value<'_>) -> HashMap<&str, String> {
    let is_content = |member: &Value<'_>| !member.is_null() && !matches!(member.key(), "metadata" | "status");
    object
        .members()
        .filter(is_content)
        .map(|member| (member.key(), member.canonical(Nulls::Absent)))
        .collect()
}
