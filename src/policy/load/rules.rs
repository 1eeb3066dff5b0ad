//! Loading rules: their ids, their fields, and what nested ones inherit.

use std::sync::Arc;

use super::{Loader, is_true, text};
use crate::engine::builtin::POLICY_VALID;
use crate::engine::reader::Place;
use crate::engine::{Action, Class, RuleRef};
use crate::field::names;
use crate::field::text::on_one_line;
use crate::json::{Type, Value};
use crate::policy::crd::MAX_RULE_NESTING;
use crate::policy::path::Step;
use crate::policy::rule::{Change, Check, MAX_MESSAGE_BYTES, Needs, Rule, RuleBits};
use crate::policy::scalar::Notation;
use crate::policy::variables::{Expression, Variable};
use crate::policy::zero_values::ZeroTest;

/// The keys of a rule that check nothing.
const NO_CHECKS: [&str; 9] =
    ["name", "summary", "description", "field", "fields", "when", "message", "messageExpression", "action"];

/// Flux takes these words in a denial for a change that it may force, by deleting the object and making it anew.
const WORDS_THAT_FORCE: [&str; 2] = ["is immutable", "immutable field"];

/// The checks that compare all that a list or map holds.
const DEEP_CHECKS: [&str; 5] = ["oneOf", "immutable", "mayOnly", "in", "unique"];

/// What a rule takes from the rules that it is nested in.
#[derive(Clone)]
struct Inherited {
    level: usize,
    /// The start of the position of a nested rule: `2.`.
    position: String,
    /// Where its parent's values are, from the root.
    paths: Vec<Vec<Step>>,
    action: Action,
    class: Class,
    object_reads: Vec<Vec<String>>,
}

impl Inherited {
    fn depend_on(&mut self, expression: &Expression) {
        if expression.reads_the_write() {
            self.class = Class::Transition;
        }
        let of_object = expression.reads().iter().filter(|read| read.variable == Variable::Object);
        self.object_reads.extend(of_object.map(|read| read.path.clone()));
    }
}

impl Loader<'_> {
    pub(super) fn top_rules(&mut self, spec: &Place<'_>) -> Vec<Arc<Rule>> {
        let inherited = Inherited {
            level: 1,
            position: String::new(),
            paths: vec![Vec::new()],
            action: action(spec).unwrap_or(Action::Deny),
            class: Class::State,
            object_reads: Vec::new(),
        };
        self.rule_list(&spec.field("rules"), &inherited)
    }

    fn rule_list(&mut self, list: &Place<'_>, inherited: &Inherited) -> Vec<Arc<Rule>> {
        if inherited.level > MAX_RULE_NESTING {
            return Vec::new();
        }
        self.refuse_empty_list(list);
        list.items().enumerate().filter_map(|(index, item)| self.rule(&item, index, inherited)).collect()
    }

    fn rule(&mut self, at: &Place<'_>, index: usize, parent: &Inherited) -> Option<Arc<Rule>> {
        let written = at.value().filter(|rule| rule.json_type() == Type::Object)?;
        self.rules.take(1, at, self.report)?;
        // An unknown key has been reported, and is most likely the check that was meant.
        let may_check =
            |key: Value<'_>| !NO_CHECKS.contains(&key.key()) && !key.is_null() && key.raw() != "false";
        if !written.members().any(may_check) {
            self.report.required(&POLICY_VALID, at, "a rule needs a check, such as required or pattern");
        }

        let position = format!("{}{index}", parent.position);
        let id = self.rule_id(at, &position);
        let (fields, paths) = self.fields(at, parent);
        let mut for_nested = Inherited {
            level: parent.level + 1,
            position: format!("{position}."),
            paths,
            action: action(at).unwrap_or(parent.action),
            ..parent.clone()
        };
        let when = self.expression(&at.field("when"), &for_nested.paths);
        if let Some(when) = &when {
            for_nested.depend_on(when);
        }
        let notation = text(&at.field("as")).and_then(Notation::named);
        let checks = self.checks(at, notation, &for_nested.paths);
        // Nested rules depend on its `when`, but only the rule itself on its `expression`.
        let (expression, mut own) = (checks.iter().find_map(Check::expression), for_nested.clone());
        if let Some(expression) = expression {
            own.depend_on(expression);
        }
        self.warn_of_forcing_words(at);
        let mut rule = Rule {
            id: RuleRef { id: id.into(), class: own.class, action: own.action },
            summary: text(&at.field("summary")).map(on_one_line),
            description: text(&at.field("description")).map(on_one_line),
            fields,
            self_reads: self_reads(expression, when.as_ref()),
            object_reads: own.object_reads,
            when,
            notation,
            is_required: is_true(&at.field("required")),
            checks,
            allowed_changes: self.allowed_changes(at, notation),
            message: self.message(&at.field("message")),
            message_expression: self.message_expression(&at.field("messageExpression")),
            nested: self.rule_list(&at.field("rules"), &for_nested),
            needs: Needs::default(),
            bits: RuleBits::default(),
        };
        rule.needs = rule.find_needs();
        rule.bits = RuleBits::of(self.compiled_rules, &rule.nested);
        self.compiled_rules += 1;
        Some(Arc::new(rule))
    }

    fn warn_of_forcing_words(&mut self, rule: &Place<'_>) {
        for at in [rule.field("message"), rule.field("messageExpression")] {
            let message = text(&at).map(on_one_line).unwrap_or_default();
            if let Some(words) = WORDS_THAT_FORCE.iter().find(|words| message.contains(**words)) {
                let detail = format!(
                    "on a denial that says \"{words}\", Flux with force deletes the object and makes it anew; \
                    say \"cannot be changed\""
                );
                self.warn(&at, &detail);
            }
        }
    }

    fn rule_id(&mut self, rule: &Place<'_>, position: &str) -> String {
        let at = rule.field("name");
        let name = text(&at).unwrap_or(position);
        if name.is_empty() || !names::is_label_value(name) {
            let detail =
                "must be 1 to 63 letters, digits, '-', '_' and '.', with a letter or digit at both ends";
            self.report.invalid(&POLICY_VALID, &at, detail);
        } else if !self.ids.insert(name.to_owned()) {
            self.report
                .duplicate(&POLICY_VALID, &at, "another rule of this policy has this id")
                .showing(name);
        }
        format!("{}/{name}", self.name)
    }

    /// The rule's paths as they are written, and from the root.
    fn fields(&mut self, rule: &Place<'_>, parent: &Inherited) -> (Vec<Vec<Step>>, Vec<Vec<Step>>) {
        let (one, several) = (rule.field("field"), rule.field("fields"));
        match (one.value(), several.value()) {
            (None, None) => {
                self.report.required(&POLICY_VALID, &one, "a rule needs field or fields");
            }
            (Some(_), Some(_)) => {
                self.report.forbidden(&POLICY_VALID, &several, "may not be set beside field");
            }
            _ => self.refuse_empty_list(&several),
        }
        let depth = parent.paths.iter().map(Vec::len).max().unwrap_or(0);
        let is_whole = DEEP_CHECKS.iter().any(|check| rule.field(check).value().is_some());
        let (mut fields, mut paths, first_read) = (Vec::new(), Vec::new(), self.reads.len());
        for written in several.items().chain([one]) {
            let meant = match parent.level {
                1 => self.paths_from_root(&written),
                _ => self.path(&written, depth).map(|steps| vec![steps]),
            };
            let Some(meant) = meant else { continue };
            if meant.iter().any(|steps| fields.contains(steps)) {
                self.report.duplicate(&POLICY_VALID, &written, "");
            } else if self.paths.left.is_some() {
                paths.extend(match &meant[..] {
                    [steps] => self.read(&written, &parent.paths, steps, is_whole),
                    from_root => self.read(&written, from_root, &[], is_whole),
                });
                fields.extend(meant);
            }
        }
        for read in &mut self.reads[first_read..] {
            read.zero_test = rule.value().and_then(ZeroTest::of);
        }
        (fields, paths)
    }

    fn message(&mut self, at: &Place<'_>) -> Option<String> {
        let message = text(at)?;
        if message.len() > MAX_MESSAGE_BYTES {
            self.report.too_long(&POLICY_VALID, at, MAX_MESSAGE_BYTES);
        }
        Some(on_one_line(message))
    }

    fn allowed_changes(&mut self, rule: &Place<'_>, notation: Option<Notation>) -> Vec<Change> {
        let at = rule.field("mayOnly");
        let may_only = match text(&at) {
            Some("Set") => Some(Change::Set),
            Some("Increase") => Some(Change::Increase),
            Some("Decrease") => Some(Change::Decrease),
            Some("Append") if notation.is_some() => {
                self.invalid(&at, "takes a list or map, which `as` cannot read")
            }
            Some("Append") => Some(Change::Append),
            _ => None,
        };
        is_true(&rule.field("immutable")).then_some(Change::Nothing).into_iter().chain(may_only).collect()
    }
}

/// The fields of `self` that decide whether `expression` is violated, or none if they cannot be told.
fn self_reads(expression: Option<&Expression>, when: Option<&Expression>) -> Vec<Vec<String>> {
    fn of(expression: Option<&Expression>) -> impl Iterator<Item = Vec<String>> {
        let reads = expression.into_iter().flat_map(Expression::reads);
        reads.filter(|read| read.variable == Variable::Value).map(|read| read.path.clone())
    }
    let paths: Vec<Vec<String>> = of(expression).chain(of(when)).collect();
    if of(expression).next().is_none() || paths.iter().any(Vec::is_empty) { Vec::new() } else { paths }
}

fn action(owner: &Place<'_>) -> Option<Action> {
    match text(&owner.field("action"))? {
        "Deny" => Some(Action::Deny),
        "Warn" => Some(Action::Warn),
        "Audit" => Some(Action::Audit),
        _ => None,
    }
}
