//! One pass over an object that clears the rules which it surely meets.
//!
//! Most writes are good, and a good one needs none of what makes a rule dear to run: the path to each value, its old
//! counterpart, a message. A screen reports nothing. In doubt a rule stays a suspect and runs, and only that gives a verdict.

use bumpalo::Bump;

use super::outline::{End, Outline};
use super::rule::{Check, Rule, RuleBits, is_empty};
use super::scalar::{Notation, Scalar};
use super::variables::{Evaluator, Expression};
use crate::cel::Series;
use crate::engine::Facts;
use crate::json::{Type, Value};

/// It bounds the time of a pass, which asks for leave only before a pattern or an expression.
const MAX_OBJECT_BYTES: usize = 32 << 10;

/// At least the rules that would report something of this object.
pub fn suspects(
    outline: &Outline,
    object: Value<'_>,
    evaluator: &Evaluator<'_>,
    facts: &Facts<'_>,
) -> RuleBits {
    if object.raw().len() > MAX_OBJECT_BYTES {
        return RuleBits::ALL;
    }
    let arena = Bump::new();
    let mut screen = Screen { evaluator, series: &Series::new(&arena), facts, suspects: RuleBits::NONE };
    screen.present(outline, object);
    screen.suspects
}

struct Screen<'s, 'a> {
    evaluator: &'a Evaluator<'a>,
    series: &'s Series<'a>,
    facts: &'a Facts<'a>,
    suspects: RuleBits,
}

impl<'a> Screen<'_, 'a> {
    #[inline(always)]
    fn visit(&mut self, outline: &'a Outline, value: Option<Value<'a>>) {
        match value {
            Some(value) => self.present(outline, value),
            None if outline.required_by.is_empty() => {}
            None => self.missing(outline),
        }
    }

    fn present(&mut self, outline: &'a Outline, value: Value<'a>) {
        self.suspects |= outline.unscreened;
        for end in &outline.ends {
            self.end(end, value);
        }
        let found = value.json_type();
        if found == Type::Object {
            for (name, member) in &outline.members {
                self.visit(member, value.get(name));
            }
            for (prefix, each) in &outline.entries {
                for entry in
                    value.members().filter(|entry| !entry.is_null() && entry.key().starts_with(prefix))
                {
                    self.present(each, entry);
                }
            }
        } else {
            self.suspects |= outline.need_object;
        }
        match &outline.items {
            Some(each) if found == Type::Array => {
                for item in value.items() {
                    self.visit(each, Some(item).filter(|item| !item.is_null()));
                }
            }
            _ => self.suspects |= outline.need_list,
        }
    }

    fn missing(&mut self, outline: &'a Outline) {
        for rule in &outline.required_by {
            if self.is_guard_open(rule, None) != Some(false) {
                self.suspects |= rule.bits;
            }
        }
    }

    fn end(&mut self, End { rule, guarded }: &'a End, value: Value<'a>) {
        if self.suspects.contains(rule.bits) {
            return;
        }
        match self.is_guard_open(rule, Some(value)) {
            Some(false) => {}
            Some(true) if self.surely_meets(rule, value) => {
                if let Some(nested) = guarded {
                    self.present(nested, value);
                }
            }
            _ => self.suspects |= rule.bits,
        }
    }

    fn is_guard_open(&self, rule: &'a Rule, value: Option<Value<'a>>) -> Option<bool> {
        rule.when.as_ref().map_or(Some(true), |when| self.holds(when, value))
    }

    /// Whether the value passes all of the rule's own checks.
    fn surely_meets(&self, rule: &'a Rule, value: Value<'a>) -> bool {
        let Ok(parsed) = rule.notation.map(|notation| notation.read(value)).transpose() else { return false };
        !(rule.is_required && is_empty(value))
            && rule.checks.iter().all(|check| self.surely_passes(check, value, parsed.as_ref()))
    }

    /// `parsed` is the value as the rule's `as` reads it.
    fn surely_passes(&self, check: &'a Check, value: Value<'a>, parsed: Option<&Scalar>) -> bool {
        match check {
            Check::OneOf(choices) => choices.allow(value, parsed),
            Check::Pattern { pattern, must_match } => value.as_str().is_some_and(|text| {
                self.facts.may_spend(pattern.steps(text)) && pattern.is_match(text) == *must_match
            }),
            Check::Bound { limit, outside, .. } => {
                let scalar = parsed.cloned().or_else(|| Notation::Number.read(value).ok());
                scalar.is_some_and(|scalar| scalar.partial_cmp(limit) != Some(*outside))
            }
            Check::Expression(expression) => self.holds(expression, Some(value)) == Some(true),
            Check::Forbidden => false,
            // These compare it with other values.
            Check::In { .. }
            | Check::Reference(_)
            | Check::UniqueInObject
            | Check::UniqueAmong(..)
            | Check::Acyclic(_) => false,
        }
    }

    /// The interpreter is left to the rules that run, so that no evaluation is taken from their budget twice.
    fn holds(&self, expression: &'a Expression, value: Option<Value<'a>>) -> Option<bool> {
        self.facts
            .may_spend(expression.cost())
            .then(|| self.evaluator.holds_directly(self.series, expression, value))?
    }
}
