//! Label selectors.

use std::collections::HashMap;

use super::examples::DEPLOYMENT;
use super::metadata::{self, LABELS};
use super::subject::{Objects, Optional, Text};
use super::syntax::{LABEL_VALUE, QUALIFIED_NAME};
use crate::engine::reader::{List, Place, model};
use crate::engine::{Report, rules};
use crate::field::text::Quoted;
use crate::json::{Type, Value};

rules! {
    EXPRESSION = "kubernetes/selector-expression" {
        summary: "a selector's expression has a known operator, with values exactly if that compares any",
        why: "In and NotIn need values. Exists and DoesNotExist take none.",
        base: Some(DEPLOYMENT),
        failing: "spec: {selector: {matchExpressions: [{key: app, operator: Exists, values: [web]}]}}",
        passing: "spec: {selector: {matchExpressions: [{key: app, operator: In, values: [web]}]}}",
    }
    SELECTS_TEMPLATE = "kubernetes/selector-matches-template" {
        summary: "a workload has a selector that is not empty and selects its own Pods",
        why: "Its controller would otherwise make Pods without end, or take over every Pod of the namespace.",
        base: Some(DEPLOYMENT),
        failing: "spec: {selector: {matchLabels: {app: shop}}}",
        passing: "spec: {selector: {matchLabels: {app: web}}}",
    }
}

model! {
    pub struct Selector<'a> {
        labels: Place<'a> = "matchLabels",
        expressions: Objects<'a, Expression<'a>> = "matchExpressions",
    }
    pub struct Expression<'a> {
        key: Text<'a>,
        operator: Text<'a>,
        values: List<'a, &'a str>,
    }
}

/// Checks a selector's form, and tells whether it is sound.
pub fn check(selector: &Selector<'_>, report: &mut Report) -> bool {
    let before = report.findings().len();
    metadata::check_labels(&selector.labels, report);
    for Expression { key, operator, values } in selector.expressions.values() {
        QUALIFIED_NAME.always(&LABELS, key, report);
        values.items().iter().for_each(|value| LABEL_VALUE.always(&LABELS, value, report));
        match operator.or("") {
            Some("In" | "NotIn") if values.is_empty() => {
                report.required(&EXPRESSION, values, "In and NotIn need at least one value");
            }
            Some("Exists" | "DoesNotExist") if !values.items().is_empty() => {
                report.forbidden(&EXPRESSION, values, "Exists and DoesNotExist take no values");
            }
            Some("In" | "NotIn" | "Exists" | "DoesNotExist") | None => {}
            Some(_) => {
                report.invalid(&EXPRESSION, operator, "must be In, NotIn, Exists or DoesNotExist");
            }
        }
    }
    report.findings().len() == before && holds_strings(&selector.labels)
}

/// Checks the selector by which a workload finds the Pods with the `labels` of its template.
pub fn check_of_workload(
    field: &Optional<'_, Selector<'_>>,
    labels: Option<&Place<'_>>,
    report: &mut Report,
) {
    if field.is_absent() {
        report.required(&SELECTS_TEMPLATE, field, "");
    }
    let Some(selector) = field.get() else { return };
    if selector.labels.entries().next().is_none()
        && holds_strings(&selector.labels)
        && selector.expressions.is_empty()
    {
        report.invalid(&SELECTS_TEMPLATE, field, "must not be empty");
    } else if check(selector, report) {
        check_match(selector, labels, report);
    }
}

/// Checks that a sound selector selects the `labels` of a template, unless they are unreadable.
pub fn check_match(selector: &Selector<'_>, labels: Option<&Place<'_>>, report: &mut Report) {
    let Some(place) = labels else { return };
    if !holds_strings(place) {
        return;
    }
    let labels: HashMap<&str, Place<'_>> = place.entries().map(|label| (label.key(), label)).collect();
    let mut refuse = |key: &str, detail: String| {
        let label = labels.get(key).copied().unwrap_or(place.unwritten_entry(key));
        report.invalid(&SELECTS_TEMPLATE, &label, detail);
    };
    for wanted in selector.labels.entries() {
        if labels.get(wanted.key()).map(text) != Some(text(&wanted)) {
            refuse(wanted.key(), format!("must be {} to match the selector", Quoted(text(&wanted))));
        }
    }
    for expression in selector.expressions.values() {
        if let Some(key) = expression.key.get()
            && holds(expression, labels.get(key).map(text)) == Some(false)
        {
            refuse(key, "must meet the selector's expression on this label".to_owned());
        }
    }
}

/// `None` if a part of the expression has the wrong type.
fn holds(expression: &Expression<'_>, label: Option<&str>) -> Option<bool> {
    if expression.values.has_gaps() {
        return None;
    }
    let is_listed = label.is_some() && expression.values.items().iter().any(|value| value.or("") == label);
    Some(match expression.operator.get()? {
        "In" => is_listed,
        "NotIn" => !is_listed,
        "Exists" => label.is_some(),
        _ => label.is_none(),
    })
}

/// Whether a map and its values have the right types.
fn holds_strings(map: &Place<'_>) -> bool {
    let is_string = |entry: Value<'_>| matches!(entry.json_type(), Type::String | Type::Null);
    map.value().is_none_or(|map| map.json_type() == Type::Object && map.members().all(is_string))
}

fn text<'a>(label: &Place<'a>) -> &'a str {
    label.value().and_then(Value::as_str).unwrap_or_default()
}
