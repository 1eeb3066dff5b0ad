//! The keywords of OpenAPI: types, bounds, patterns, formats and their combinations.

use std::cmp::Ordering;

use super::compiled::Compile;
use super::cursor::Cursor;
use super::formats;
use super::rules::SCHEMA;
use crate::engine::Report;
use crate::engine::reader::Located;
use crate::field::re2::Pattern;
use crate::field::text::Quoted;
use crate::field::{Path, Reason, Violation};
use crate::json::{Nulls, Type, Value};
use crate::kinds::ValueType;

/// How far from a whole number a quotient may be, relative to its size, for 0.3 to be a multiple of 0.1.
const MULTIPLE_TOLERANCE: f64 = 1e-9;

/// Checks the value at `cursor` and all beneath it.
pub fn check(cursor: &Cursor<'_>, patterns: &Compile<'_, Pattern>, report: &mut Report) {
    Checker { at: cursor, patterns, report }.check();
}

struct Checker<'c, 'a> {
    at: &'c Cursor<'a>,
    patterns: &'c Compile<'c, Pattern>,
    report: &'c mut Report,
}

impl<'a> Checker<'_, 'a> {
    fn check(&mut self) {
        let value = self.at.value;
        let is_allowed_null = value.is_null() && self.at.schema.is_nullable;
        if !is_allowed_null && !self.at.schema.value_type.admits(value) {
            return self.wrong_type();
        }
        self.enumeration();
        match value.json_type() {
            Type::Null => return,
            Type::Bool => {}
            Type::Number => self.number(),
            Type::String => self.string(value.as_str().unwrap_or_default()),
            Type::Array => self.count(value.items().count(), "minItems", "maxItems", "items"),
            Type::Object => {
                self.count(value.members().count(), "minProperties", "maxProperties", "fields");
                self.required();
            }
        }
        self.combinations();
        self.at.for_each_child(|child| check(child, self.patterns, self.report));
    }

    fn fault(&mut self, reason: Reason, detail: String) {
        if !self.at.is_ratcheted() {
            self.report.add(&SCHEMA, reason, self.at, detail);
        }
    }

    fn wrong_type(&mut self) {
        let Cursor { value, schema, .. } = self.at;
        // As in the server, the fields of such an object are unknown ones, and those are reported.
        if value.members().next().is_some() && !schema.preserves_unknown_fields {
            return;
        }
        let found = if value.json_type() == Type::Number && schema.value_type != ValueType::String {
            "this number"
        } else {
            value.json_type().phrase()
        };
        self.fault(Reason::TypeInvalid, format!("must be {}, not {found}", schema.value_type.phrase()));
    }

    fn keyword(&self, name: &str) -> Option<Value<'a>> {
        self.at.keywords.get(name)
    }

    fn limit(&self, name: &str) -> Option<usize> {
        self.keyword(name)?.as_integer()
    }

    fn enumeration(&mut self) {
        let Some(choices) = self.keyword("enum") else { return };
        if choices.items().next().is_none()
            || choices.items().any(|choice| choice.same_as(self.at.value, Nulls::Present))
        {
            return;
        }
        let spelt: Vec<&str> =
            choices.items().map(|choice| choice.as_str().unwrap_or(choice.raw())).collect();
        self.fault(Reason::NotSupported, Violation::supported_values(&spelt));
    }

    fn number(&mut self) {
        self.bound("minimum", "exclusiveMinimum", Ordering::Less, ["at least", "greater than"]);
        self.bound("maximum", "exclusiveMaximum", Ordering::Greater, ["at most", "less than"]);
        if let (Some(factor), Some(number)) =
            (self.keyword("multipleOf").and_then(Value::as_f64), self.at.value.as_f64())
            && factor > 0.0
        {
            let quotient = number / factor;
            let is_multiple = match self.at.value.as_integer::<i64>() {
                Some(integer) if factor >= 1.0 => integer % factor as i64 == 0,
                _ => (quotient - quotient.round()).abs() <= MULTIPLE_TOLERANCE * quotient.abs(),
            };
            if !is_multiple {
                self.fault(Reason::Invalid, format!("must be a multiple of {factor}"));
            }
        }
    }

    /// A number on the `wrong_side` of the bound is a fault, and so is the bound itself if it is exclusive.
    fn bound(
        &mut self,
        name: &str,
        exclusive: &str,
        wrong_side: Ordering,
        [inclusive_words, exclusive_words]: [&str; 2],
    ) {
        let Some(bound) = self.keyword(name).and_then(Value::as_f64) else { return };
        let side = match self.at.value.as_integer::<i64>() {
            // The server drops the fraction of a bound to compare an integer with it.
            Some(integer) => Some(integer.cmp(&(bound as i64))),
            None => self.at.value.as_f64().and_then(|number| number.partial_cmp(&bound)),
        };
        let is_exclusive = self.keyword(exclusive).and_then(Value::as_bool) == Some(true);
        if side == Some(wrong_side) || (is_exclusive && side == Some(Ordering::Equal)) {
            let words = if is_exclusive { exclusive_words } else { inclusive_words };
            self.fault(Reason::Invalid, format!("must be {words} {bound}"));
        }
    }

    fn string(&mut self, text: &str) {
        if let Some(max) = self.limit("maxLength")
            && text.chars().count() > max
        {
            self.fault(Reason::TooLong, format!("may have at most {max} characters"));
        } else if let Some(min) = self.limit("minLength")
            && text.chars().count() < min
        {
            self.fault(Reason::Invalid, format!("must have at least {min} characters"));
        } else if let Some(pattern) = self.keyword("pattern").and_then(self.patterns)
            && !pattern.is_match(text)
        {
            self.fault(Reason::Invalid, format!("must match {}", Quoted(pattern.source())));
        }
        let format = self.at.keywords.text_at(&["format"]);
        if !formats::admits(format, text) {
            self.fault(Reason::TypeInvalid, format!("must have the format {format}"));
        }
    }

    fn count(&mut self, count: usize, min: &str, max: &str, noun: &str) {
        if let Some(min) = self.limit(min)
            && count < min
        {
            self.fault(Reason::Invalid, format!("must have at least {min} {noun}, not {count}"));
        }
        if let Some(max) = self.limit(max)
            && count > max
        {
            self.fault(Reason::TooMany, format!("must have at most {max} {noun}, not {count}"));
        }
    }

    /// The keyword belongs to the object, so a change to a sibling brings an old fault back.
    fn required(&mut self) {
        for name in self.keyword("required").into_iter().flat_map(Value::items).filter_map(Value::as_str) {
            let is_there = self.at.value.members().any(|member| member.key() == name);
            if !is_there && !self.at.is_ratcheted() {
                self.report.required(&SCHEMA, &self.at.place().field(name), "");
            }
        }
    }

    fn combinations(&mut self) {
        for branch in self.keyword("allOf").into_iter().flat_map(Value::items) {
            check(&self.at.under(branch), self.patterns, self.report);
        }
        self.alternatives("anyOf", "at least one");
        self.alternatives("oneOf", "exactly one");
        if let Some(branch) = self.keyword("not")
            && self.misfit(branch).is_none()
        {
            self.fault(Reason::Invalid, format!("must not fit the schema {}", branch.raw()));
        }
    }

    fn alternatives(&mut self, name: &str, demand: &str) {
        let Some(branches) = self.keyword(name) else { return };
        let misfits: Vec<Misfit<'_>> = branches.items().filter_map(|branch| self.misfit(branch)).collect();
        let fitting = branches.items().count() - misfits.len();
        let demand = format!("must fit {demand} of the schemas of {name}");
        if fitting > 1 && name == "oneOf" {
            return self.fault(Reason::Invalid, format!("{demand}, and fits {fitting}"));
        }
        if fitting > 0 || misfits.is_empty() {
            return;
        }
        let meant: Vec<&Misfit<'_>> = misfits.iter().filter(|misfit| !misfit.is_for_another_case).collect();
        if let [only] = meant[..] {
            return check(&self.at.under(only.branch), self.patterns, self.report);
        }
        let reasons: Vec<&str> = misfits.iter().map(|misfit| misfit.reason.as_str()).collect();
        self.fault(Reason::Invalid, format!("{demand}: {}", reasons.join(", or ")));
    }

    fn misfit<'b>(&self, branch: Value<'b>) -> Option<Misfit<'b>> {
        // The form is known to be right, but a branch of an int-or-string narrows it.
        let wanted_type = branch.text_at(&["type"]);
        if matches!(
            (wanted_type, self.at.value.json_type()),
            ("integer", Type::String) | ("string", Type::Number)
        ) {
            return Some(Misfit {
                branch,
                reason: format!("be of type {wanted_type}"),
                is_for_another_case: true,
            });
        }
        let mut trial = Report::default();
        check(&self.at.trying(branch), self.patterns, &mut trial);
        let faults = trial.into_violations();
        let depth = self.at.place().path().segments().len();
        let inner_field =
            |fault: &Violation| Path::from_iter(fault.field.segments().iter().skip(depth).cloned());
        let selects_case = |fault: &Violation| {
            let property = branch.descend(&["properties", &inner_field(fault).to_string()]);
            property.is_some_and(|property| property.get("enum").or(property.get("not")).is_some())
        };
        let first = faults.first()?;
        let detail = if first.reason == Reason::Required { "is required" } else { &first.detail };
        let reason = format!("{} {detail}", inner_field(first)).trim_start().to_owned();
        Some(Misfit { branch, reason, is_for_another_case: faults.iter().any(selects_case) })
    }
}

/// A branch of `anyOf`, `oneOf` or `not` that a value does not fit.
struct Misfit<'a> {
    branch: Value<'a>,
    /// Its first fault, in words that show no value.
    reason: String,
    /// Whether a field such as `type` rules it out, so that its faults say nothing of the value.
    is_for_another_case: bool,
}
