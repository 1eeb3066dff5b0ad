//! The topology's rules: named node selectors, and how each component is spread over them.

use super::checks::{Names, required_and_unique, unique};
use super::model::{Rules, Selector, StoreLayout};
use crate::engine::{Report, rules};

rules! {
    SELECTOR_NAME_REQUIRED = "polardbx/selector-name-required" {
        summary: "each shared node selector has a name",
        why: "Rules refer to it by that name.",
        failing: "spec: {topology: {rules: {selectors: [{nodeSelector: {nodeSelectorTerms: []}}]}}}",
        passing: "spec: {topology: {rules: {selectors: [{name: zone-a, nodeSelector: {nodeSelectorTerms: []}}]}}}",
    }
    SELECTOR_NAME_UNIQUE = "polardbx/selector-name-unique" {
        summary: "no two shared node selectors have the same name",
        why: "A reference to that name would be ambiguous.",
        failing: "spec: {topology: {rules: {selectors: [{name: zone-a}, {name: zone-a}]}}}",
        passing: "spec: {topology: {rules: {selectors: [{name: zone-a}, {name: zone-b}]}}}",
    }
    SELECTOR_REFERENCE = "polardbx/selector-reference" {
        summary: "each selector reference names a shared node selector",
        why: "The operator cannot place the Pods of a rule whose selector it cannot find.",
        failing: "spec: {topology: {rules: {selectors: [{name: zone-a}], components: {cn: [{name: a, selector: {reference: zone-b}}]}}}}",
        passing: "spec: {topology: {rules: {selectors: [{name: zone-a}], components: {cn: [{name: a, selector: {reference: zone-a}}]}}}}",
    }
    RULE_NAME_UNIQUE = "polardbx/rule-name-unique" {
        summary: "the rules of a stateless component have different names",
        why: "Each rule becomes a Deployment that is named after it.",
        failing: "spec: {topology: {rules: {components: {cn: [{name: a, replicas: 1}, {name: a}]}}}}",
        passing: "spec: {topology: {rules: {components: {cn: [{name: a, replicas: 1}, {name: b}]}}}}",
    }
    LAYOUT_EXCLUSIVE = "polardbx/layout-exclusive" {
        summary: "a store is laid out by rolling or by nodeSets, not by both",
        why: "They are two ways to say where the members of one Paxos group go.",
        failing: "spec: {topology: {rules: {components: {dn: {rolling: {replicas: 3}, nodeSets: [{name: a, role: Candidate}]}}}}}",
        passing: "spec: {topology: {rules: {components: {dn: {rolling: {replicas: 3}}}}}}",
    }
    ROLLING_REPLICAS_ODD = "polardbx/rolling-replicas-odd" {
        summary: "a rolling layout has a positive, odd number of replicas",
        why: "The replicas vote. An even number needs one more for a majority, and survives no more failures.",
        failing: "spec: {topology: {rules: {components: {dn: {rolling: {replicas: 2}}}}}}",
        passing: "spec: {topology: {rules: {components: {dn: {rolling: {replicas: 3}}}}}}",
    }
    NODE_SET_NAME_REQUIRED = "polardbx/node-set-name-required" {
        summary: "each node set has a name",
        why: "Its Pods are named after it.",
        failing: "spec: {topology: {rules: {components: {dn: {nodeSets: [{role: Candidate}]}}}}}",
        passing: "spec: {topology: {rules: {components: {dn: {nodeSets: [{name: a, role: Candidate}]}}}}}",
    }
    NODE_SET_NAME_UNIQUE = "polardbx/node-set-name-unique" {
        summary: "the node sets of a store have different names",
        why: "Their Pods would have the same names.",
        failing: "spec: {topology: {rules: {components: {dn: {nodeSets: [{name: a, role: Candidate}, {name: a, role: Voter}]}}}}}",
        passing: "spec: {topology: {rules: {components: {dn: {nodeSets: [{name: a, role: Candidate}, {name: b, role: Voter}]}}}}}",
    }
    NODE_SET_ROLE = "polardbx/node-set-role" {
        summary: "a node set's role is Candidate, Voter or Learner",
        why: "The role says whether its members may lead and vote. There is no default.",
        failing: "spec: {topology: {rules: {components: {dn: {nodeSets: [{name: a, role: Leader}]}}}}}",
        passing: "spec: {topology: {rules: {components: {dn: {nodeSets: [{name: a, role: Candidate}]}}}}}",
    }
}

const ROLES: [&str; 3] = ["Candidate", "Voter", "Learner"];

pub fn check(rules: &Rules<'_>, report: &mut Report) {
    let names = rules.selectors.values().map(|selector| &selector.name);
    let defined = required_and_unique([&SELECTOR_NAME_REQUIRED, &SELECTOR_NAME_UNIQUE], names, report);
    // A selector that cannot be read may be the one that a reference means.
    let all_are_readable = !rules.selectors.is_unreadable()
        && rules
            .selectors
            .items()
            .iter()
            .all(|item| item.get().is_some_and(|selector| !selector.name.is_unreadable()));
    let defined = all_are_readable.then_some(&defined);

    let components = &rules.components;
    for layout in [&components.gms, &components.dn] {
        if layout.rolling.is_present() && !layout.node_sets.items().is_empty() {
            report
                .invalid(&LAYOUT_EXCLUSIVE, layout, "must not have both rolling and nodeSets")
                .gates_later_rules();
        } else {
            store_layout(layout, defined, report);
        }
    }
    for list in [&components.cn, &components.cdc, &components.columnar] {
        unique(&RULE_NAME_UNIQUE, list.values().map(|rule| &rule.name), report);
        for rule in list.values() {
            reference_is_defined(&rule.selector, defined, report);
        }
    }
}

fn store_layout(layout: &StoreLayout<'_>, defined: Option<&Names<'_>>, report: &mut Report) {
    if let Some(rolling) = layout.rolling.get() {
        if let Some(replicas) = rolling.replicas.or(0)
            && replicas % 2 != 1
        {
            report
                .invalid(&ROLLING_REPLICAS_ODD, &rolling.replicas, "must be a positive odd number")
                .showing(replicas)
                .amounts(replicas);
        }
        reference_is_defined(&rolling.selector, defined, report);
    }

    let sets = layout.node_sets.values();
    required_and_unique(
        [&NODE_SET_NAME_REQUIRED, &NODE_SET_NAME_UNIQUE],
        sets.clone().map(|set| &set.name),
        report,
    );
    for set in sets {
        if let Some(role) = set.role.or("")
            && !ROLES.contains(&role)
        {
            report.not_supported(&NODE_SET_ROLE, &set.role, &ROLES).showing(role).amounts(role);
        }
        reference_is_defined(&set.selector, defined, report);
    }
}

fn reference_is_defined(selector: &Selector<'_>, defined: Option<&Names<'_>>, report: &mut Report) {
    if let (Some(name), Some(defined)) = (selector.reference.non_empty(), defined)
        && !defined.contains(name)
    {
        report.invalid(
            &SELECTOR_REFERENCE,
            &selector.reference,
            "must be the name of one of spec.topology.rules.selectors",
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::testing::table_under;

    const RULES: &str = "spec.topology.rules";
    const DN: &str = "spec.topology.rules.components.dn";

    #[test]
    fn selectors_have_names_of_their_own() {
        table_under(
            RULES,
            &SELECTOR_NAME_REQUIRED,
            &[
                ("named", "selectors: [{name: a}]", &[]),
                ("empty", "selectors: [{name: ''}]", &[".selectors[0].name Required"]),
            ],
        );
        table_under(
            RULES,
            &SELECTOR_NAME_UNIQUE,
            &[
                ("nameless", "selectors: [{}, {}]", &[]),
                (
                    "repeated",
                    "selectors: [{name: a}, {name: b}, {name: a}]",
                    &[".selectors[2].name Duplicate"],
                ),
            ],
        );
    }

    #[test]
    fn references_are_defined() {
        table_under(
            RULES,
            &SELECTOR_REFERENCE,
            &[
                ("empty", "components: {cdc: [{selector: {reference: ''}}]}", &[]),
                (
                    "in a rolling layout",
                    "components: {gms: {rolling: {selector: {reference: a}}}}",
                    &[".components.gms.rolling.selector.reference Invalid"],
                ),
                (
                    "in a node set",
                    "components: {dn: {nodeSets: [{selector: {reference: a}}]}}",
                    &[".components.dn.nodeSets[0].selector.reference Invalid"],
                ),
                (
                    "beside an unreadable name",
                    "{selectors: [{name: 1}], components: {cn: [{selector: {reference: '1'}}]}}",
                    &[],
                ),
            ],
        );
    }

    #[test]
    fn rules_have_names_of_their_own() {
        table_under(
            RULES,
            &RULE_NAME_UNIQUE,
            &[
                ("in different lists", "components: {cn: [{name: a}], cdc: [{name: a}]}", &[]),
                (
                    "two without a name",
                    "components: {cn: [{}, {name: ''}]}",
                    &[".components.cn[1].name Duplicate"],
                ),
            ],
        );
    }

    #[test]
    fn a_store_has_one_layout() {
        table_under(
            DN,
            &LAYOUT_EXCLUSIVE,
            &[
                ("no node sets", "{rolling: {}, nodeSets: []}", &[]),
                ("both", "{rolling: {}, nodeSets: [{}]}", &[" Invalid"]),
            ],
        );
        table_under(
            DN,
            &ROLLING_REPLICAS_ODD,
            &[
                ("one", "rolling: {replicas: 1}", &[]),
                ("absent is zero", "rolling: {}", &[".rolling.replicas Invalid"]),
                ("negative", "rolling: {replicas: -3}", &[".rolling.replicas Invalid"]),
                ("not beneath a clash", "{rolling: {}, nodeSets: [{}]}", &[]),
            ],
        );
    }

    #[test]
    fn node_sets_have_a_name_and_a_role() {
        table_under(
            DN,
            &NODE_SET_NAME_REQUIRED,
            &[("the nameless one", "nodeSets: [{name: a}, {}]", &[".nodeSets[1].name Required"])],
        );
        table_under(
            DN,
            &NODE_SET_NAME_UNIQUE,
            &[
                ("nameless", "nodeSets: [{}, {}]", &[]),
                ("repeated", "nodeSets: [{name: a}, {name: a}]", &[".nodeSets[1].name Duplicate"]),
            ],
        );
        table_under(
            DN,
            &NODE_SET_ROLE,
            &[
                ("known", "nodeSets: [{role: Learner}]", &[]),
                ("absent", "nodeSets: [{}]", &[".nodeSets[0].role NotSupported"]),
            ],
        );
    }
}
