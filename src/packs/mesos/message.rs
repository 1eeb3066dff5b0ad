//! Checks that messages of several sorts share. The caller names the rule.

use super::json::Enumeration;
use super::model::{Duration, Message};
use crate::engine::reader::Place;
use crate::engine::{Report, Rule};

/// Reports if the message at `parent` lacks the field that its type names.
pub fn check_body(rule: &'static Rule, parent: &Place<'_>, kind: impl Enumeration, report: &mut Report) {
    let name = kind.body_field();
    let body = parent.field(&name);
    if body.value().is_none() {
        report.required(rule, &body, format!("must be set for type {}", kind.name()));
    }
}

pub fn check_not_negative(rule: &'static Rule, duration: &Message<'_, Duration<'_>>, report: &mut Report) {
    if let Some(duration) = duration.get()
        && duration.nanoseconds.get().is_some_and(i64::is_negative)
    {
        report.invalid(rule, &duration.nanoseconds, "must not be negative");
    }
}
