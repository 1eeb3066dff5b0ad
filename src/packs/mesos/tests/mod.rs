//! A table for each rule. A row lists the causes of *all* rules, so it also shows that one mistake gives one cause.

/// Under a path that the findings are counted from: each rule, what its failing example gives, and further rows.
macro_rules! tables {
    ($(under $prefix:expr; { $($rule:path => $failing:literal $({ $($name:literal: $patch:expr => $expected:literal,)+ })?)+ })+) => {
        pub static TABLES: &[super::Table] = &[$($(super::Table {
            rule: &$rule,
            prefix: $prefix,
            failing: $failing,
            rows: &[$($(($name, $patch, $expected)),+)?],
        }),+),+];

        #[test]
        fn each_rule_gives_what_its_table_says() {
            super::check(TABLES);
        }
    };
}

mod changes;
mod launches;
mod messages;
mod objects;
mod requests;

use super::PACK;
use crate::engine::{Class, Finding, Rule};
use crate::packs::{Example, testing};

const OPERATION: &str = "spec.accept.operations[0]";
const TASK: &str = "spec.accept.operations[0].launch.task_infos[0]";

pub struct Table {
    rule: &'static Rule,
    prefix: &'static str,
    failing: &'static str,
    /// A name, a patch like those of the examples, and the findings.
    rows: &'static [(&'static str, &'static str, &'static str)],
}

impl Table {
    /// The causes, and the rule's own advice, each as `field Reason`. That of another rule ends in its name.
    fn findings(&self, patch: &str) -> String {
        let verdict = testing::judge(&Example::of(&PACK, self.rule, patch).unwrap());
        let advice = verdict
            .warnings
            .iter()
            .filter(|finding| self.rule.class == Class::Advice && finding.rule.id == self.rule.id);
        let spell = |finding: &Finding| {
            let path = finding.violation.field.to_string();
            let field = path.strip_prefix(self.prefix).map_or(&*path, |rest| rest.trim_start_matches('.'));
            let other = if finding.rule.id == self.rule.id {
                ""
            } else {
                finding.rule.id.trim_start_matches("mesos/")
            };
            format!("{field} {:?} {other}", finding.violation.reason).trim().to_owned()
        };
        verdict.causes.iter().chain(advice).map(spell).collect::<Vec<_>>().join("; ")
    }
}

fn check(tables: &[Table]) {
    let mut faults = Vec::new();
    for table in tables {
        let examples = [("failing", table.rule.failing, table.failing), ("passing", table.rule.passing, "")];
        for (name, patch, expected) in examples.iter().chain(table.rows) {
            let found = table.findings(patch);
            if found != *expected {
                faults.push(format!("{}, {name}: wanted {expected:?}, got {found:?}", table.rule.id));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_rule_has_a_table() {
    let tables = [messages::TABLES, objects::TABLES, launches::TABLES, changes::TABLES];
    let has_table = |rule: &&Rule| tables.iter().copied().flatten().any(|table| table.rule.id == rule.id);
    assert_eq!(PACK.rules().filter(|rule| !has_table(rule)).map(|rule| rule.id).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn conformance() {
    crate::packs::conformance::agrees_with("mesos");
}
