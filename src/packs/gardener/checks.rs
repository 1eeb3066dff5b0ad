//! Checks that several subjects make.

use super::model::Text;
use crate::engine::reader::Field;
use crate::engine::{Report, Rule};

/// Reports text that is absent or `""`.
pub fn not_empty(rule: &'static Rule, field: &Text<'_>, detail: &str, report: &mut Report) {
    if field.is_empty() {
        report.required(rule, field, detail);
    }
}

/// Reports a number that is set and is below `min`.
pub fn at_least<N: Copy + Into<i64>>(
    rule: &'static Rule,
    field: &Field<'_, N>,
    min: i64,
    report: &mut Report,
) {
    if field.get().is_some_and(|number| number.into() < min) {
        report.invalid(rule, field, format!("must be at least {min}"));
    }
}

/// Reports text that is set, if only to `""`, and is none of `supported`.
pub fn supported_if_set(rule: &'static Rule, field: &Text<'_>, supported: &[&str], report: &mut Report) {
    if field.get().is_some_and(|text| !supported.contains(&text)) {
        report.not_supported(rule, field, supported);
    }
}
