//! Stage 1: each field is well formed, and each name leads somewhere.

pub mod constraints;
pub mod ids;
pub mod nodes;
pub mod resources;

use std::ops::RangeInclusive;

use super::model::{Integer, Remainder, STRATEGIES, ScoreLiteral, Spec, Text};
use super::{examples, scheduler};
use crate::engine::reader::{Field, List, Located, Map};
use crate::engine::{Class, Report, Rule, rules};
use crate::field::{Reason, Violation};

pub const MAX_NODES: usize = scheduler::MAX_NODES;
pub const MAX_RESOURCES: usize = 500;
pub const MAX_MEMBERS: usize = 100;
pub const MAX_CONSTRAINTS: usize = 2000;
/// A clone has at most one instance on a node.
pub const INSTANCES: RangeInclusive<i64> = 1..=MAX_NODES as i64;
/// Pacemaker keeps utilization in a C `int`.
pub const AMOUNTS: RangeInclusive<i64> = 0..=i32::MAX as i64;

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
        summary: "placementStrategy, targetRole, match, operator and kind have one of their values",
        why: "The dry run has no meaning for any other. The values are case-sensitive.",
        failing: "spec: {options: {placementStrategy: balanced}}",
        passing: "spec: {options: {placementStrategy: Balanced}}",
    }
    TOO_MANY = "pacemaker/too-many" {
        summary: "there are at most 64 nodes, 500 resources, 100 members of a group and 2000 constraints of a kind",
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

/// Pacemaker's own schema has passed a CIB, or will, and is laxer than ours about names. `TOO_MANY` is here only
/// because the dry run relies on it: the translation keeps within its limits.
static RULES_FOR_A_CIB: [&Rule; 4] =
    [&ids::ID_DUPLICATE, &ids::REFERENCE_NOT_FOUND, &resources::PROMOTABLE_AGENT, &TOO_MANY];

/// Judges a spec. It has a `remainder` if it came from a CIB.
pub fn check(spec: &Spec<'_>, remainder: Option<&Remainder<'_>>, report: &mut Report) {
    let faults = &mut Faults { report, is_cib: remainder.is_some() };
    faults.one_of(&spec.options.placement_strategy, &STRATEGIES.map(|(name, _)| name));
    nodes::check(spec, faults);
    resources::check(spec, faults);
    constraints::check(&spec.constraints, faults);
    ids::check(spec, remainder.map_or(&[], |it| it.left_out_ids.items()), faults);
}

/// Where this stage's rules put what they find.
struct Faults<'r> {
    report: &'r mut Report,
    is_cib: bool,
}

impl Faults<'_> {
    fn add(&mut self, rule: &'static Rule, reason: Reason, at: &impl Located, detail: impl Into<String>) {
        if !self.is_cib || RULES_FOR_A_CIB.iter().any(|applies| applies.id == rule.id) {
            self.report.add(rule, reason, at, detail);
        }
    }

    fn missing(&mut self, at: &impl Located, detail: &str) {
        self.add(&REQUIRED, Reason::Required, at, detail);
    }

    /// The text, unless it is missing, which is reported.
    fn required<'a>(&mut self, field: &Text<'a>) -> Option<&'a str> {
        if field.is_empty() {
            self.missing(field, "");
        }
        field.non_empty()
    }

    fn one_of(&mut self, field: &Text<'_>, supported: &[&str]) {
        if field.get().is_some_and(|text| !supported.contains(&text)) {
            self.add(&ENUM, Reason::NotSupported, field, Violation::supported_values(supported));
        }
    }

    fn at_most<T: Copy>(&mut self, list: &List<'_, T>, max: usize) {
        if list.items().len() > max {
            self.report.too_many(&TOO_MANY, list, list.items().len(), max);
        }
    }

    fn score(&mut self, field: &Field<'_, ScoreLiteral<'_>>) {
        if field.get().is_some_and(|literal| literal.score().is_none()) {
            let detail = "must be an integer without quotes, INFINITY, +INFINITY or -INFINITY";
            self.add(&SCORE_FORMAT, Reason::Invalid, field, detail);
        }
    }

    fn within(&mut self, rule: &'static Rule, field: &Field<'_, Integer>, range: RangeInclusive<i64>) {
        if field.get().is_some_and(|Integer(number)| !range.contains(&number)) {
            let detail = format!("must be between {} and {}, inclusive", range.start(), range.end());
            self.add(rule, Reason::Invalid, field, detail);
        }
    }

    fn utilization(&mut self, amounts: &Map<'_, Integer>) {
        amounts.entries().iter().for_each(|amount| self.within(&UTILIZATION_RANGE, amount, AMOUNTS));
    }
}

/// Whether `name` starts as `may_start` allows, and goes on with letters, digits, `_`, `.` and `-`.
fn is_name(name: &str, may_start: fn(char) -> bool) -> bool {
    name.starts_with(may_start)
        && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-'))
}
