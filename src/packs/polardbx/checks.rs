//! Checks that several subjects make.

use std::collections::BTreeSet;

use super::model::Text;
use crate::engine::{Report, Rule};

pub type Names<'a> = BTreeSet<&'a str>;

/// Reports text that is given and is none of `supported`.
pub fn one_of(rule: &'static Rule, field: &Text<'_>, supported: &[&str], report: &mut Report) {
    if field.non_empty().is_some_and(|text| !supported.contains(&text)) {
        report.not_supported(rule, field, supported);
    }
}

/// Reports each later holder of a name, and returns the names. Two missing names are equal.
pub fn unique<'a>(
    rule: &'static Rule,
    names: impl Iterator<Item = &'a Text<'a>>,
    report: &mut Report,
) -> Names<'a> {
    let mut seen = Names::new();
    for field in names {
        if let Some(name) = field.or("")
            && !seen.insert(name)
        {
            report.duplicate(rule, field, "").showing(name).amounts(name);
        }
    }
    seen
}

/// Reports each missing name under the first rule, and each repeated one under the second.
pub fn required_and_unique<'a>(
    [required, repeated]: [&'static Rule; 2],
    names: impl Iterator<Item = &'a Text<'a>> + Clone,
    report: &mut Report,
) -> Names<'a> {
    for name in names.clone().filter(|name| name.is_empty()) {
        report.required(required, name, "");
    }
    unique(repeated, names.filter(|name| !name.is_empty()), report)
}
