//! How the rules of a stateless component share out its replicas.

use super::model::{CdcNodes, StatelessRule, Topology};
use crate::engine::reader::{Field, IntOrString, List};
use crate::engine::{Report, rules};

rules! {
    REPLICAS_SYNTAX = "polardbx/rule-replicas-syntax" {
        summary: "a rule's replicas are a count, a percentage below 100, or a fraction below 1",
        why: "The operator reads 3, 33%, 33%+ (rounded up) and 1/3. To take all that is left, leave replicas out.",
        failing: "spec: {topology: {rules: {components: {cn: [{name: a, replicas: 100%}]}}}}",
        passing: "spec: {topology: {rules: {components: {cn: [{name: a, replicas: 50%}]}}}}",
    }
    SINGLE_REMAINDER = "polardbx/rule-single-remainder" {
        summary: "at most one rule of a component leaves its replicas out",
        why: "Such a rule takes the replicas that are left, and only one can.",
        failing: "spec: {topology: {rules: {components: {cn: [{name: a}, {name: b}]}}}}",
        passing: "spec: {topology: {rules: {components: {cn: [{name: a, replicas: 1}, {name: b}]}}}}",
    }
    REPLICAS_BUDGET = "polardbx/rule-replicas-budget" {
        summary: "the rules of a component ask for no more replicas than it has",
        why: "The rules only say where the replicas go. Their number is set under spec.topology.nodes.",
        failing: "spec: {topology: {nodes: {cn: {replicas: 2}}, rules: {components: {cn: [{name: a, replicas: 3}]}}}}",
        passing: "spec: {topology: {nodes: {cn: {replicas: 3}}, rules: {components: {cn: [{name: a, replicas: 3}]}}}}",
    }
    TOTAL_NOT_NEGATIVE = "polardbx/total-not-negative" {
        summary: "no stateless component has a negative number of replicas",
        why: "The number ends up in a Deployment, which the API server would refuse.",
        failing: "spec: {topology: {nodes: {cdc: {replicas: -1}}}}",
        passing: "spec: {topology: {nodes: {cdc: {replicas: 1}}}}",
    }
}

const DEFAULT_REPLICAS: i32 = 2;

pub fn check(topology: &Topology<'_>, report: &mut Report) {
    let (nodes, rules) = (&topology.nodes, &topology.rules.components);
    let total =
        non_negative(&nodes.cn.replicas, nodes.cn.replicas.or(DEFAULT_REPLICAS).map(i64::from), report);
    shares_fit(&rules.cn, total, report);

    if let Some(cdc) = nodes.cdc.get() {
        let total = cdc_total(cdc, report);
        shares_fit(&rules.cdc, total, report);
    }
    if let Some(columnar) = nodes.columnar.get() {
        // Here alone, the operator takes 0 for absent.
        let count = columnar.replicas.or(0).map(|count| if count == 0 { DEFAULT_REPLICAS } else { count });
        let total = non_negative(&columnar.replicas, count.map(i64::from), report);
        shares_fit(&rules.columnar, total, report);
    }
}

fn cdc_total(cdc: &CdcNodes<'_>, report: &mut Report) -> Option<u128> {
    let count = cdc.replicas.or(IntOrString::Int(DEFAULT_REPLICAS)).map(|count| match count {
        IntOrString::Int(count) => count.into(),
        IntOrString::String(text) => text.parse().unwrap_or(0),
    });
    let (plain, extra) = (
        non_negative(&cdc.replicas, count, report),
        non_negative(&cdc.x_replicas, cdc.x_replicas.or(0), report),
    );
    Some(plain? + extra?)
}

fn non_negative<T>(field: &Field<'_, T>, count: Option<i64>, report: &mut Report) -> Option<u128> {
    let total = u128::try_from(count?).ok();
    if total.is_none() {
        report.invalid(&TOTAL_NOT_NEGATIVE, field, "must not be negative").gates_later_rules();
    }
    total
}

/// The budget is judged only if the `total` is known.
fn shares_fit(rules: &List<'_, &StatelessRule<'_>>, total: Option<u128>, report: &mut Report) {
    let mut sum = 0;
    let mut has_remainder = false;
    for StatelessRule { replicas, .. } in rules.values() {
        match replicas.get().map(Share::parse) {
            Some(Some(share)) => sum += share.of(total.unwrap_or(0)),
            Some(None) => {
                let forms = "must be a count, a percentage up to 99 (33%, or 33%+ to round up), or a fraction below 1 (1/3)";
                report.invalid(&REPLICAS_SYNTAX, replicas, forms);
            }
            None if replicas.is_unreadable() => {}
            None if has_remainder => {
                report.forbidden(
                    &SINGLE_REMAINDER,
                    replicas,
                    "must be set, as an earlier rule takes the remaining replicas",
                );
            }
            None => has_remainder = true,
        }
    }
    if let Some(total) = total.filter(|total| sum > *total) {
        let detail = format!("the rules ask for {sum} replicas, and the component has {total}");
        report.forbidden(&REPLICAS_BUDGET, rules, detail).amounts((sum, total));
    }
}

/// A rule's part of the total. Each number is below 2^63 and a total below 2^64, so products are exact.
enum Share {
    Count(u128),
    Fraction { above: u128, below: u128 },
    PercentRoundedUp(u128),
}

impl Share {
    fn parse(expression: IntOrString<'_>) -> Option<Self> {
        let text = match expression {
            IntOrString::Int(count) => return count.try_into().ok().map(Self::Count),
            IntOrString::String(text) => text,
        };
        let number = |text: &str| u128::try_from(text.parse::<i64>().ok()?).ok();
        let percent = |text: &str| number(text.trim()).filter(|percent| *percent < 100);
        if let Some(text) = text.strip_suffix("%+") {
            percent(text).map(Self::PercentRoundedUp)
        } else if let Some(text) = text.strip_suffix('%') {
            percent(text).map(|above| Self::Fraction { above, below: 100 })
        } else if let Some((above, below)) = text.split_once('/') {
            let (above, below) = (number(above.trim())?, number(below.trim())?);
            (above < below).then_some(Self::Fraction { above, below })
        } else {
            number(text).map(Self::Count)
        }
    }

    fn of(&self, total: u128) -> u128 {
        match *self {
            Self::Count(count) => count,
            Self::Fraction { above, below } => total * above / below,
            Self::PercentRoundedUp(percent) => (total * percent).div_ceil(100),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::testing::table_under;

    const TOPOLOGY: &str = "spec.topology";

    #[test]
    fn expressions_have_the_operators_values() {
        let cases = [
            ("3", Some(3)),
            ("-0", Some(0)),
            (" 33 %", Some(3)),
            ("33%+", Some(4)),
            ("\u{a0}2 / +3 ", Some(6)),
            ("99%", Some(9)),
            ("100%", None),
            ("1/1", None),
            ("0/0", None),
            ("-1", None),
            (" 3", None),
            ("", None),
            ("9223372036854775808", None),
        ];
        for (text, value) in cases {
            assert_eq!(Share::parse(IntOrString::String(text)).map(|share| share.of(10)), value, "{text:?}");
        }
    }

    #[test]
    fn rules_are_read_only_for_components_that_are_there() {
        table_under(
            TOPOLOGY,
            &REPLICAS_SYNTAX,
            &[
                (
                    "negative",
                    "rules: {components: {cn: [{replicas: -1}]}}",
                    &[".rules.components.cn[0].replicas Invalid"],
                ),
                ("no cdc nodes", "rules: {components: {cdc: [{replicas: x}]}}", &[]),
                (
                    "cdc nodes",
                    "{nodes: {cdc: {}}, rules: {components: {cdc: [{replicas: x}]}}}",
                    &[".rules.components.cdc[0].replicas Invalid"],
                ),
            ],
        );
    }

    #[test]
    fn one_rule_takes_the_remainder() {
        table_under(
            TOPOLOGY,
            &SINGLE_REMAINDER,
            &[
                ("zero is a count", "rules: {components: {cn: [{}, {replicas: 0}]}}", &[]),
                ("a wrong type is not absent", "rules: {components: {cn: [{replicas: true}, {}]}}", &[]),
                (
                    "a second",
                    "rules: {components: {cn: [{}, {replicas: 1}, {}]}}",
                    &[".rules.components.cn[2].replicas Forbidden"],
                ),
            ],
        );
    }

    #[test]
    fn the_rules_fit_the_total() {
        let over = &[".rules.components.cn Forbidden"];
        table_under(
            TOPOLOGY,
            &REPLICAS_BUDGET,
            &[
                ("exactly the default", "rules: {components: {cn: [{replicas: 1}, {replicas: 1%+}]}}", &[]),
                ("one over", "rules: {components: {cn: [{replicas: 2}, {replicas: 1%+}]}}", over),
                (
                    "past 64 bits",
                    "rules: {components: {cn: [{replicas: '9223372036854775807'}, {replicas: 9}]}}",
                    over,
                ),
                (
                    "xReplicas add",
                    "{nodes: {cdc: {xReplicas: 1}}, rules: {components: {cdc: [{replicas: 3}]}}}",
                    &[],
                ),
                (
                    "columnar 0 is 2",
                    "{nodes: {columnar: {replicas: 0}}, rules: {components: {columnar: [{replicas: 2}]}}}",
                    &[],
                ),
                (
                    "a negative total",
                    "{nodes: {cn: {replicas: -1}}, rules: {components: {cn: [{replicas: 1}]}}}",
                    &[],
                ),
            ],
        );
        table_under(
            TOPOLOGY,
            &TOTAL_NOT_NEGATIVE,
            &[
                ("zero", "nodes: {cn: {replicas: 0}}", &[]),
                (
                    "not offset",
                    "nodes: {cdc: {replicas: '-1', xReplicas: 5}}",
                    &[".nodes.cdc.replicas Invalid"],
                ),
            ],
        );
    }
}
