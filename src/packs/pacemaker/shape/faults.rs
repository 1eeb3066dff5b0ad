//! The rules that apply to fields of any kind, and where this stage's findings go.

use std::ops::RangeInclusive;

use super::limits::AMOUNTS;
use crate::engine::reader::{Field, List, Located, Map};
use crate::engine::{Class, Report, Rule, rules};
use crate::field::{Reason, Violation};
use crate::packs::pacemaker::examples;
use crate::packs::pacemaker::model::{Integer, ScoreLiteral, Text};

rules! {
    FIELD_TYPE = "pacemaker/field-type" {
        summary: "each field has the JSON type that the CRD gives it",
        why: "The dry run cannot use the value otherwise. In YAML, an unquoted 1 is a number, and no node attribute.",
        failing: "spec: {nodes: [{name: node1, attributes: {rack: 1}}]}",
        passing: "spec: {nodes: [{name: node1, attributes: {rack: '1'}}]}",
    }
    UNKNOWN_FIELD = "pacemaker/unknown-field" {
        class: Class::Advice,
        summary: "each field is one that the CRD has",
        why: "The API server drops or refuses any other. A misspelled list of constraints would go unjudged.",
        failing: "spec: {constraints: {order: [{id: db-then-web, first: db, then: web}]}}",
        passing: "spec: {constraints: {orders: [{id: db-then-web, first: db, then: web}]}}",
    }
    REQUIRED = "pacemaker/required" {
        summary: "each required field is given, and is not empty",
        why: "Pacemaker's schema refuses a node, resource or constraint that is incomplete.",
        failing: "spec: {constraints: {colocations: [{id: together, resource: web, with: db}]}}",
        passing: "spec: {constraints: {colocations: [{id: together, resource: web, with: db, score: INFINITY}]}}",
    }
    ENUM = "pacemaker/enum" {
        summary: "each strategy, role, action, kind, ordering, match and operator is one that Pacemaker knows",
        why: "The dry run has no meaning for any other. The values are case-sensitive.",
        failing: "spec: {options: {placementStrategy: balanced}}",
        passing: "spec: {options: {placementStrategy: Balanced}}",
    }
    TOO_MANY = "pacemaker/too-many" {
        summary: "there are at most 64 nodes, 500 resources, 100 members of a group, 2000 constraints of a kind, \
                  100 sets in a constraint and 500 resources in a set",
        why: "These sizes keep the dry run quick. Pacemaker itself supports 32 full cluster nodes.",
        failing: examples::SIXTY_FIVE_NODES,
        passing: "spec: {nodes: [{name: n1}, {name: n2}, {name: n3}]}",
    }
    SCORE_FORMAT = "pacemaker/score-format" {
        summary: "a score is an integer, INFINITY, +INFINITY or -INFINITY",
        why: "Pacemaker's schema refuses any other score. A number is written without quotes.",
        failing: "spec: {constraints: {locations: [{id: home, resource: db, node: node1, score: inf}]}}",
        passing: "spec: {constraints: {locations: [{id: home, resource: db, node: node1, score: INFINITY}]}}",
    }
    UTILIZATION_RANGE = "pacemaker/utilization-range" {
        summary: "a capacity or demand is between 0 and 2147483647",
        why: "Pacemaker keeps it in 32 bits. Count memory in MiB, not in bytes.",
        failing: "spec: {nodes: [{name: node1, utilization: {memory: 8589934592}}]}",
        passing: "spec: {nodes: [{name: node1, utilization: {memory: 8192}}]}",
    }
}

/// Where this stage's rules put what they find.
pub struct Faults<'r> {
    pub report: &'r mut Report,
    /// If given, the only rules that apply.
    pub only: Option<&'static [&'static Rule]>,
}

impl Faults<'_> {
    pub fn add(&mut self, rule: &'static Rule, reason: Reason, at: &impl Located, detail: impl Into<String>) {
        if self.only.is_none_or(|rules| rules.iter().any(|applies| applies.id == rule.id)) {
            self.report.add(rule, reason, at, detail);
        }
    }

    pub fn missing(&mut self, at: &impl Located, detail: &str) {
        self.add(&REQUIRED, Reason::Required, at, detail);
    }

    /// The text, unless it is missing, which is reported.
    pub fn required<'a>(&mut self, field: &Text<'a>) -> Option<&'a str> {
        if field.is_empty() {
            self.missing(field, "");
        }
        field.non_empty()
    }

    pub fn one_of(&mut self, field: &Text<'_>, supported: &[&str]) {
        if field.get().is_some_and(|text| !supported.contains(&text)) {
            self.add(&ENUM, Reason::NotSupported, field, Violation::supported_values(supported));
        }
    }

    pub fn known<T>(&mut self, field: &Text<'_>, words: &[(&str, T)]) {
        if field.is_present() {
            self.one_of(field, &words.iter().map(|&(word, _)| word).collect::<Vec<_>>());
        }
    }

    pub fn at_most<T: Copy>(&mut self, list: &List<'_, T>, max: usize) {
        if list.items().len() > max {
            self.report.too_many(&TOO_MANY, list, list.items().len(), max);
        }
    }

    pub fn score(&mut self, field: &Field<'_, ScoreLiteral<'_>>) {
        if field.get().is_some_and(|literal| literal.score().is_none()) {
            let detail = "must be an integer without quotes, INFINITY, +INFINITY or -INFINITY";
            self.add(&SCORE_FORMAT, Reason::Invalid, field, detail);
        }
    }

    pub fn within(&mut self, rule: &'static Rule, field: &Field<'_, Integer>, range: RangeInclusive<i64>) {
        if field.get().is_some_and(|Integer(number)| !range.contains(&number)) {
            let detail = format!("must be between {} and {}, inclusive", range.start(), range.end());
            self.add(rule, Reason::Invalid, field, detail);
        }
    }

    pub fn utilization(&mut self, amounts: &Map<'_, Integer>) {
        amounts.entries().iter().for_each(|amount| self.within(&UTILIZATION_RANGE, amount, AMOUNTS));
    }
}

/// Whether `name` starts as `may_start` allows, and goes on with letters, digits, `_`, `.` and `-`.
pub fn is_name(name: &str, may_start: fn(char) -> bool) -> bool {
    name.starts_with(may_start)
        && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-'))
}
