//! `x-kubernetes-validations`.

use super::compiled::Compile;
use super::cursor::Cursor;
use super::rules::VALIDATION;
use crate::apiserver::field_path::at_field;
use crate::cel::{self, Budget, Datum, Evaluator, Failure, Program};
use crate::engine::reader::Located;
use crate::engine::{Action, Report, RuleRef, Standing, Unknown};
use crate::field::{Reason, Segment, Violation};
use crate::json::Value;
use crate::kinds::{ListType, Schema, ValueType};

/// Runs the rules of the value at `root` and of all beneath it. `faults` are those that are known already.
pub fn check(root: &Cursor<'_>, faults: &[Violation], programs: &Compile<'_, Program>, report: &mut Report) {
    // The server runs no rule after one of these. Here only a rule that could trip over it is left out.
    let is_blocking = |fault: &&Violation| !matches!(fault.reason, Reason::Invalid | Reason::Duplicate);
    let blocking = faults.iter().filter(is_blocking).map(|fault| fault.field.segments()).collect();
    Rules { programs, blocking, evaluator: Evaluator::new(Budget::KUBERNETES), report }.check(root);
}

struct Rules<'r> {
    programs: &'r Compile<'r, Program>,
    blocking: Vec<&'r [Segment]>,
    evaluator: Evaluator,
    report: &'r mut Report,
}

impl Rules<'_> {
    fn check(&mut self, cursor: &Cursor<'_>) {
        if cursor.value.is_null() {
            return;
        }
        for rule in cursor.keywords.get("x-kubernetes-validations").into_iter().flat_map(Value::items) {
            self.run(rule, cursor);
        }
        cursor.for_each_child(|child| self.check(child));
    }

    fn run(&mut self, rule: Value<'_>, cursor: &Cursor<'_>) {
        let Some(program) = rule.get("rule").and_then(self.programs) else { return };
        let old = cursor.old.filter(|old| !old.is_null());
        let is_transition = program.mentions("oldSelf");
        let has_optional_old = rule.get("optionalOldSelf").and_then(Value::as_bool) == Some(true);
        if (is_transition && old.is_none() && !has_optional_old) || self.reads_a_fault(&program, cursor) {
            return;
        }

        let variable = |name: &str| {
            let old = old.map(|old| typed(old, cursor));
            Ok(match name {
                "self" => typed(cursor.value, cursor),
                _ if has_optional_old => Datum::optional(old),
                _ => old.unwrap_or_else(Datum::null),
            })
        };
        match self.evaluator.holds(&program, variable) {
            Ok(true) => {}
            Ok(false) => {
                let computed = rule.get("messageExpression").and_then(self.programs);
                let computed = computed.and_then(|program| self.evaluator.evaluate(&program, variable).ok());
                let message = message(rule, computed.as_ref().and_then(Datum::as_str));
                self.report_false(rule, cursor, &message, !is_transition && cursor.is_ratcheted());
            }
            Err(Failure::Error(error)) => {
                let detail = format!("{} (the rule fails to run: {error})", message(rule, None));
                self.report.invalid(&VALIDATION, cursor, detail);
            }
            Err(failure) => {
                self.report.unchecked(&VALIDATION, cursor, &Unknown::Disabled(failure.to_string().into()));
            }
        }
    }

    fn report_false(&mut self, rule: Value<'_>, cursor: &Cursor<'_>, message: &str, is_ratcheted: bool) {
        let reason = match rule.text_at(&["reason"]) {
            "FieldValueForbidden" => Reason::Forbidden,
            "FieldValueRequired" => Reason::Required,
            "FieldValueDuplicate" => Reason::Duplicate,
            _ => Reason::Invalid,
        };
        let id = RuleRef {
            action: if is_ratcheted { Action::Warn } else { Action::Deny },
            ..(&VALIDATION).into()
        };
        let names = field_path(rule.text_at(&["fieldPath"]));
        at_field(&cursor.place(), &names, Some(cursor.schema), |place| {
            let finding = self.report.add(id, reason, place, message);
            if is_ratcheted {
                finding.standing = Standing::Ratcheted;
            }
        });
    }

    /// Whether a fault lies at, above or beneath something that the rule reads.
    fn reads_a_fault(&self, program: &Program, cursor: &Cursor<'_>) -> bool {
        if self.blocking.is_empty() {
            return false;
        }
        let here = cursor.place().path();
        let mut beneath = self.blocking.iter().filter_map(|fault| fault.strip_prefix(here.segments()));
        beneath.any(|fault| {
            let differs = |(segment, name): (&Segment, &String)| {
                segment.name().is_some_and(|own| own != name) && !name.contains("__")
            };
            program.reads().iter().any(|read| !fault.iter().zip(&read.path).any(differs))
        })
    }
}

fn typed<'a>(value: Value<'a>, cursor: &Cursor<'a>) -> Datum<'a> {
    if cursor.is_root() { Datum::resource(value, cursor.schema) } else { Datum::typed(value, cursor.schema) }
}

/// A computed message that is blank or has several lines gives way to the fixed one.
fn message(rule: Value<'_>, computed: Option<&str>) -> String {
    let computed = computed.map(str::trim).filter(|text| !text.is_empty() && !text.contains('\n'));
    match computed.unwrap_or(rule.text_at(&["message"]).trim()) {
        "" => format!("must meet the rule {}", rule.text_at(&["rule"]).trim()),
        message => message.to_owned(),
    }
}

/// The names in a `fieldPath` such as `.tags['a.b']`.
fn field_path(mut text: &str) -> Vec<&str> {
    let mut names = Vec::new();
    loop {
        let step = match (text.strip_prefix("['"), text.strip_prefix('.')) {
            (Some(quoted), _) => quoted.split_once("']"),
            (_, Some(plain)) => Some(plain.split_at(plain.find(['.', '[']).unwrap_or(plain.len()))),
            _ => None,
        };
        let Some((name, rest)) = step else { return names };
        names.push(name);
        text = rest;
    }
}

impl cel::Schema for &Schema {
    fn type_name(&self) -> Option<&str> {
        Some(match self.value_type {
            ValueType::Object => "object",
            ValueType::Array => "array",
            ValueType::String => "string",
            ValueType::Integer => "integer",
            ValueType::Number => "number",
            ValueType::Boolean => "boolean",
            ValueType::Any | ValueType::IntOrString | ValueType::Quantity => return None,
        })
    }

    fn format(&self) -> Option<&str> {
        (!self.format.is_empty()).then_some(&self.format)
    }

    fn property(self, name: &str) -> Option<Self> {
        Schema::property(self, name).map(|property| property.schema())
    }

    fn additional_properties(self) -> Option<Self> {
        Schema::additional_properties(self)
    }

    fn items(self) -> Option<Self> {
        Schema::items(self)
    }

    fn list_type(self) -> cel::ListType {
        match &self.list_type {
            ListType::Atomic => cel::ListType::Atomic,
            ListType::Set => cel::ListType::Set,
            ListType::Map(keys) => cel::ListType::Map(keys.clone()),
        }
    }

    fn is_embedded_resource(self) -> bool {
        self.is_embedded_resource
    }
}
