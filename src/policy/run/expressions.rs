//! A rule's CEL: `when`, `expression` and `messageExpression`.

use super::Run;
use super::subject::{LastAnswer, MAX_REMEMBERED_BYTES, Source, Subject};
use crate::field::Reason;
use crate::field::text::on_one_line;
use crate::json::Value;
use crate::policy::rule::{MAX_MESSAGE_BYTES, Rule};
use crate::policy::variables::{Expression, Variable};
use crate::policy::walk::Spot;

impl<'a> Run<'a, '_> {
    pub(super) fn is_guard_open(&mut self, rule: &'a Rule, spot: &Spot<'_>) -> bool {
        let Some(when) = &rule.when else { return true };
        self.evaluate(rule, Source::When, when, spot) == Some(true)
    }

    pub(super) fn satisfies(&mut self, subject: &Subject<'a, '_>, expression: &'a Expression) {
        let Subject { rule, source, spot, .. } = *subject;
        if spot.old.value().is_none() && expression.mentions(Variable::OldValue) {
            return;
        }
        if self.evaluate(rule, source, expression, spot) == Some(false) {
            let detail = format!("must satisfy {}", on_one_line(expression.source()));
            self.violation(rule, source, Reason::Invalid, spot, detail);
        }
    }

    /// What the rule's `messageExpression` says of the value at `spot`, if it says anything.
    pub(super) fn computed_message(&mut self, rule: &'a Rule, spot: &Spot<'_>) -> Option<String> {
        let expression = rule.message_expression.as_ref()?;
        if !self.report.keeps(&rule.id) || !self.facts.may_spend(expression.cost()) {
            return None;
        }
        // With a budget of its own, it cannot change a verdict.
        let evaluator = self.message_evaluator.get_or_insert_with(|| self.evaluator.with_new_budget());
        let mut message = on_one_line(&evaluator.text(expression, spot.value(), spot.old.value())?);
        message.truncate(message.floor_char_boundary(MAX_MESSAGE_BYTES));
        (!message.is_empty()).then_some(message)
    }

    /// Whether the expression holds at `spot`. If that cannot be told, it reports why.
    fn evaluate(
        &mut self,
        rule: &'a Rule,
        source: Source,
        expression: &'a Expression,
        spot: &Spot<'_>,
    ) -> Option<bool> {
        if let Some(why) = self.evaluator.lacks(expression) {
            self.unchecked(rule, source, spot, why);
            return None;
        }
        if !self.facts.may_spend(expression.cost()) {
            return None;
        }
        let error = match self.holds(expression, spot.value(), spot.old.value()) {
            Ok(holds) => return Some(holds),
            Err(error) => error,
        };
        let part = if matches!(source, Source::When) { "`when`" } else { "the expression" };
        let error = format!("{part} could not be evaluated: {error}");
        // The rule's own message would pass a broken expression off as a bad value, so the error is kept.
        let detail = &mut self.violation(rule, source, Reason::Invalid, spot, "").violation.detail;
        *detail = if detail.is_empty() { error } else { format!("{detail} ({error})") };
        None
    }

    fn holds(
        &mut self,
        expression: &'a Expression,
        value: Option<Value<'_>>,
        old: Option<Value<'_>>,
    ) -> Result<bool, String> {
        let input =
            if expression.mentions(Variable::Value) { value.map_or("", Value::raw) } else { "" }.as_bytes();
        if input.len() > MAX_REMEMBERED_BYTES || expression.mentions(Variable::OldValue) {
            return self.evaluator.holds(expression, value, old);
        }
        let last = self.last_answers.iter_mut().find(|last| std::ptr::eq(last.expression, expression));
        if let Some(last) = &last
            && *last.input == *input
        {
            return Ok(last.holds);
        }
        let holds = self.evaluator.holds(expression, value, old)?;
        let answer = LastAnswer { expression, input: input.into(), holds };
        match last {
            Some(last) => *last = answer,
            None => self.last_answers.push(answer),
        }
        Ok(holds)
    }
}
