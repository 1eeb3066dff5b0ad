//! Table tests of rules, and the test of the catalogue.

use std::sync::Arc;

use super::{ALL, Example, Pack};
use crate::engine::{Class, Finding, Rule, Validator, Verdict};
use crate::offline::Trial;

/// The verdict of all packs on an example.
pub fn judge(example: &Example) -> Verdict {
    judge_with(example, Vec::new())
}

/// The verdict of all packs, and then of these policies.
pub fn judge_with(example: &Example, policies: Vec<Arc<dyn Validator>>) -> Verdict {
    Trial::new(example, policies).unwrap().verdict()
}

fn pack_of(rule: &Rule) -> &'static Pack {
    ALL.iter()
        .find(|pack| pack.rules().any(|known| known.id == rule.id))
        .expect("the rule is in no pack's subjects")
}

/// What `rule` reports on a patch like those of its examples: its causes, or its warnings if it is advice.
pub fn findings(rule: &'static Rule, patch: &str) -> Vec<Finding> {
    let verdict = judge(&Example::of(pack_of(rule), rule, patch).unwrap());
    let findings = if rule.class == Class::Advice { verdict.warnings } else { verdict.causes };
    findings.into_iter().filter(|finding| finding.rule.id == rule.id).collect()
}

/// Checks `rule` against rows of a name, a patch, and the exact findings, each as `spec.size Invalid`.
#[track_caller]
pub fn table(rule: &'static Rule, rows: &[(&str, &str, &[&str])]) {
    for (name, patch, expected) in rows {
        let spell = |finding: &Finding| format!("{} {:?}", finding.violation.field, finding.violation.reason);
        let found: Vec<String> = findings(rule, patch).iter().map(spell).collect();
        assert_eq!(found, *expected, "{}: {name}", rule.id);
    }
}

/// As [`table`], where each patch, any `old` in its `given`, and each finding continue the dotted path `parent`.
#[track_caller]
pub fn table_under(parent: &str, rule: &'static Rule, rows: &[(&str, &str, &[&str])]) {
    let nest = |leaf: serde_json::Value| {
        parent.rsplit('.').fold(leaf, |inner, name| serde_json::json!({name: inner}))
    };
    for (name, patch, expected) in rows {
        let mut patch: serde_json::Value = serde_saphyr::from_str(patch).unwrap();
        let given = patch.as_object_mut().unwrap().shift_remove("given");
        let mut patch = nest(patch);
        if let Some(mut given) = given {
            if let Some(old) = given.get_mut("old") {
                *old = nest(old.take());
            }
            patch["given"] = given;
        }
        let expected: Vec<String> = expected.iter().map(|rest| format!("{parent}{rest}")).collect();
        table(rule, &[(name, &patch.to_string(), &expected.iter().map(String::as_str).collect::<Vec<_>>())]);
    }
}

#[test]
fn every_failing_example_fails_and_every_passing_one_passes() {
    let mut faults = Vec::new();
    for (pack, rule) in ALL.iter().flat_map(|pack| pack.rules().map(move |rule| (pack, rule))) {
        if findings(rule, rule.failing).is_empty() {
            faults.push(format!("{}: the failing example passes", rule.id));
        }
        let passing = judge(&Example::of(pack, rule, rule.passing).unwrap());
        let complaints =
            passing.causes.iter().chain(passing.warnings.iter().filter(|warning| warning.rule.id == rule.id));
        faults.extend(complaints.map(|finding| format!("{}: the passing example gives {finding}", rule.id)));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_rule_is_named_once_and_explained() {
    let mut ids = std::collections::HashSet::new();
    for (pack, rule) in ALL.iter().flat_map(|pack| pack.rules().map(move |rule| (pack, rule))) {
        assert!(ids.insert(rule.id), "{} is declared twice", rule.id);
        assert_eq!(rule.id.split_once('/').unwrap().0, pack.name);
        assert!(!rule.summary.is_empty() && rule.why.ends_with('.'), "{} is not explained", rule.id);
    }
}
