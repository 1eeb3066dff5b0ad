//! The rules, stage by stage, and the plans of the conformance cases.

mod dry_run;
mod limits;
mod promotion;
mod sets;
mod shape;
mod structure;

use serde_json::{Value, json};

use super::{Forecast, PACK, Placement, shape::faults::REQUIRED};
use crate::engine::{Finding, Rule, Verdict};
use crate::json::Document;
use crate::packs::{Example, conformance, testing};

/// A patch of the base, whose primitives `db` and `web` are joined by a group `g` of `m1`, `m2` and `m3`, a group
/// `loose` of `l1` and `l2` that is not colocated, and a clone `pings` of `ping`.
fn with_groups(constraints: &str) -> String {
    let resources = "[{id: db, agent: 'lsb:x'}, {id: web, agent: 'lsb:x'},
        {id: g, members: [{id: m1, agent: 'lsb:x'}, {id: m2, agent: 'lsb:x'}, {id: m3, agent: 'lsb:x'}]},
        {id: loose, colocated: false, members: [{id: l1, agent: 'lsb:x'}, {id: l2, agent: 'lsb:x'}]},
        {id: ping, agent: 'lsb:x', clone: {id: pings}}]";
    format!("spec: {{resources: {resources}, constraints: {{{constraints}}}}}")
}

/// A table test whose rows give the constraints of [`with_groups`].
#[track_caller]
fn constraint_table(rule: &'static Rule, rows: &[(&str, &str, &[&str])]) {
    for &(name, constraints, expected) in rows {
        testing::table(rule, &[(name, &with_groups(constraints), expected)]);
    }
}

fn example(patch: &str) -> Example {
    Example::of(&PACK, &REQUIRED, patch).unwrap()
}

fn rule_ids(findings: &[Finding]) -> Vec<&str> {
    findings.iter().map(|finding| finding.rule.id.trim_start_matches("pacemaker/")).collect()
}

/// The text of each of a rule's findings, without the field and the value.
fn details(rule: &'static Rule, patch: &str) -> Vec<String> {
    testing::findings(rule, patch).into_iter().map(|finding| finding.violation.detail).collect()
}

/// The plan for a patch: `id@node` for what runs, with a `*` if it is promoted, and the rounds of starts.
/// The expectations are `crm_simulate`'s.
fn planned(patch: &str) -> (String, String) {
    let object = Document::parse(example(patch).object.to_string()).unwrap();
    let plan = Forecast::of(object.root(), &[]).unwrap().plan.unwrap();
    let shown = |primitive: &Placement| {
        let star = if primitive.is_promoted == Some(true) { "*" } else { "" };
        Some(format!("{}@{}{star}", primitive.id, primitive.node.as_ref().ok()?))
    };
    let rounds: Vec<_> = plan.start_order.iter().map(|round| round.join(" ")).collect();
    (plan.primitives.iter().filter_map(shown).collect::<Vec<_>>().join(" "), rounds.join(", "))
}

/// The rules that deny a patch, and those that warn of it.
#[track_caller]
fn assert_verdict(patch: &str, causes: &[&str], warnings: &[&str]) {
    let verdict = testing::judge(&example(patch));
    assert_eq!((&*rule_ids(&verdict.causes), &*rule_ids(&verdict.warnings)), (causes, warnings), "{patch}");
}

#[test]
fn conformance() {
    conformance::agrees_with("pacemaker");
}

#[test]
fn the_plans_are_those_of_crm_simulate() {
    let text = include_str!("../../../../tests/conformance/pacemaker.jsonl");
    let cases = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let mut compared = 0;
    for case in cases.filter(|case| case.get("placement").is_some()) {
        let object = Document::parse(case["object"].to_string()).unwrap();
        let plan = Forecast::of(object.root(), &[]).unwrap().plan.unwrap();
        let placement: Value = plan
            .primitives
            .iter()
            .map(|primitive| (&primitive.id, json!(primitive.node.as_ref().ok())))
            .collect();
        assert_eq!(placement, case["placement"], "{}", case["id"]);
        assert_eq!(json!(plan.start_order), case["startOrder"], "{}", case["id"]);
        for why in plan.primitives.iter().filter_map(|primitive| primitive.node.as_ref().err()) {
            assert!(
                !why.contains(", ;") && !why.ends_with(", "),
                "{}: a node has no reason in {why:?}",
                case["id"]
            );
        }
        compared += 1;
    }
    assert!(compared > 100);
}

#[test]
fn a_stage_with_a_cause_ends_the_check_even_if_it_is_lowered() {
    let constraints = "locations: [{id: l1, resource: db, node: node1, score: -1}, {id: l2, resource: db, node: node2, score: -1}]";
    let judge = |orders: &str, flags: &[&str]| -> Verdict {
        let example = example(&format!("spec: {{constraints: {{{constraints}, orders: [{orders}]}}}}"));
        testing::judge(&Example { flags: flags.iter().map(ToString::to_string).collect(), ..example })
    };
    let (reflexive, dangling) = ("{id: o1, first: db, then: db}", "{id: o2, first: db, then: nothing}");
    assert_eq!(rule_ids(&judge("", &[]).causes), ["no-allowed-node"]);
    assert_eq!(rule_ids(&judge(reflexive, &[]).causes), ["order-self"]);
    assert_eq!(rule_ids(&judge(&format!("{reflexive}, {dangling}"), &[]).causes), ["reference-not-found"]);

    for (orders, action) in [(reflexive, "pacemaker/order-*=off"), (dangling, "pacemaker/reference-*=off")] {
        let lowered = judge(orders, &["--action", action]);
        assert!(lowered.is_allowed());
        assert_eq!(rule_ids(&lowered.warnings), ["fieldgate/rules-skipped"]);
    }
}

#[test]
fn an_old_fault_is_excused_only_while_the_spec_is_unchanged() {
    let stuck = "nodes: [{name: node1, standby: true}]";
    let is_allowed = |patch: String| {
        let old = Some(example(&format!("spec: {{{stuck}}}")).object);
        testing::judge(&Example { old, ..example(&patch) }).is_allowed()
    };
    assert!(is_allowed(format!("{{metadata: {{labels: {{team: a}}}}, spec: {{{stuck}}}}}")));
    assert!(!is_allowed(format!("spec: {{{stuck}, options: {{symmetricCluster: true}}}}")));
}

#[test]
fn the_crd_has_exactly_the_fields_that_are_read() {
    /// An object with every field of the schema, each of its type.
    fn filled(schema: &Value) -> Value {
        match (schema["type"].as_str(), schema["properties"].as_object()) {
            (_, Some(fields)) => fields.iter().map(|(name, field)| (name, filled(field))).collect(),
            (Some("object"), _) => json!({"key": filled(&schema["additionalProperties"])}),
            (Some("array"), _) => json!([filled(&schema["items"])]),
            (Some("string"), _) => json!("text"),
            (Some("boolean"), _) => json!(true),
            _ => json!(1),
        }
    }
    /// Whether the API server would keep all of `value`.
    fn is_kept(value: &Value, schema: &Value) -> bool {
        match (value, schema["properties"].as_object()) {
            (Value::Object(members), Some(fields)) => members
                .iter()
                .all(|(name, value)| fields.get(name).is_some_and(|field| is_kept(value, field))),
            (Value::Array(items), _) => items.iter().all(|item| is_kept(item, &schema["items"])),
            _ => true,
        }
    }
    let schema = &(PACK.crds)()[0]["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];

    let verdict = testing::judge(&example(&json!({"spec": filled(schema)}).to_string()));
    assert!(!rule_ids(&verdict.causes).contains(&"field-type"));
    assert_eq!(rule_ids(&verdict.warnings), [""; 0]);

    for line in include_str!("../../../../tests/conformance/pacemaker.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        assert!(is_kept(&case["object"]["spec"], schema), "{}", case["id"]);
    }
}
