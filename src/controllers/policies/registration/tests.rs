//! Layouts and plans, held against a model of how the API server picks entries.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::{Value, json};

use super::layout::{Layout, MAX_SCOPES};
use super::planner::Planner;
use super::webhooks::Webhooks;
use super::{Demand, Labelled, Scope, Target};
use crate::policy::FailurePolicy::{self, Fail, Ignore};
use crate::policy::{Requirement, Selector};

fn chart(failure_policy: &str) -> Webhooks {
    let exempt =
        json!({"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["kube-system"]});
    let policies = json!({
        "name": "policies.fieldgate.dev",
        "failurePolicy": failure_policy,
        "timeoutSeconds": 5,
        "namespaceSelector": {"matchExpressions": [exempt]},
        "objectSelector": {},
    });
    Webhooks::of(vec![json!({"name": "packs.fieldgate.dev"}), policies]).unwrap()
}

fn label(key: &str, value: &str) -> (Labelled, Requirement) {
    (
        Labelled::Namespace,
        Requirement { key: key.to_owned(), values: vec![value.to_owned()], must_have: true },
    )
}

fn demand(resource: &str, failure_policy: FailurePolicy, labels: &[(Labelled, Requirement)]) -> Demand {
    let target =
        Target { group: String::new(), resource: resource.to_owned(), operation: "CREATE".to_owned() };
    let scope = Scope::of(labels.iter().cloned()).unwrap();
    Demand { target, versions: ["v1".to_owned()].into(), failure_policy, scope }
}

/// One replica's turn. It says whether it wrote.
fn turn(planner: &mut Planner, stored: &mut Webhooks, wanted: &[Demand]) -> bool {
    let wanted = wanted.iter().cloned().collect();
    let next = planner.plan(stored, &wanted, &BTreeSet::new());
    planner.done(stored, &wanted);
    next.map(|next| *stored = next).is_some()
}

fn registered(wanted: &[Demand]) -> Webhooks {
    let mut stored = chart("Fail");
    turn(&mut Planner::default(), &mut stored, wanted);
    stored
}

/// Each entry that has rules, as its name, failure policy and resources.
fn summary(webhooks: &Webhooks) -> Vec<String> {
    let line = |webhook: &Value| {
        let rules = webhook["rules"].as_array()?.iter();
        let resources: Vec<&str> = rules.filter_map(|rule| rule["resources"][0].as_str()).collect();
        Some(format!(
            "{} {} {}",
            webhook["name"].as_str()?,
            webhook["failurePolicy"].as_str()?,
            resources.join(",")
        ))
    };
    webhooks.all.iter().filter_map(line).collect()
}

#[test]
fn what_cannot_be_denied_is_sent_through_an_entry_that_ignores_failures() {
    let stored = registered(&[
        demand("pods", Fail, &[]),
        demand("pods", Ignore, &[]),
        demand("secrets", Ignore, &[]),
        demand("services", Fail, &[label("env", "prod")]),
    ]);
    let expected = [
        "policies.fieldgate.dev Fail pods",
        "fail-1.policies.fieldgate.dev Fail services",
        "ignore-1.policies.fieldgate.dev Ignore secrets",
    ];
    assert_eq!(summary(&stored), expected);
    let terms = &stored.all[2]["namespaceSelector"]["matchExpressions"];
    assert_eq!(terms[0]["values"], json!(["kube-system"]));
    assert_eq!(terms[1], json!({"key": "env", "operator": "In", "values": ["prod"]}));
}

#[test]
fn copies_follow_the_charts_entry_and_go_when_nothing_needs_them() {
    let (mut planner, mut stored) = (Planner::default(), chart("Fail"));
    let wanted = [demand("pods", Fail, &[label("env", "prod")])];
    turn(&mut planner, &mut stored, &wanted);
    let mut upgrade = |stored: &Webhooks, field: &str, value: Value| {
        let mut all = stored.all.clone();
        all[1][field] = value;
        let mut upgraded = Webhooks::of(all).unwrap();
        turn(&mut planner, &mut upgraded, &wanted);
        upgraded
    };
    assert_eq!(upgrade(&stored, "timeoutSeconds", json!(9)).all[2]["timeoutSeconds"], 9);
    let lenient = upgrade(&stored, "failurePolicy", json!("Ignore"));
    assert_eq!(summary(&lenient), ["policies.fieldgate.dev Ignore pods"]);
    turn(&mut planner, &mut stored, &[]);
    assert_eq!(stored, chart("Fail"));
}

#[test]
fn policies_on_different_versions_do_not_share_an_entry() {
    let on = |version: &str| Demand { versions: [version.to_owned()].into(), ..demand("hpas", Fail, &[]) };
    let stored = registered(&[on("v1"), on("v2")]);
    let versions = [1, 2].map(|position| stored.all[position]["rules"][0]["apiVersions"].clone());
    assert_eq!(versions, [json!(["v1"]), json!(["v2"])]);
}

#[test]
fn a_policy_for_each_of_many_teams_takes_one_entry() {
    let team = |number| demand("pods", Fail, &[label("env", "prod"), label("team", &format!("t{number}"))]);
    assert_eq!(summary(&registered(&Vec::from_iter((0..500).map(team)))).len(), 1);
}

#[test]
fn selectors_that_do_not_fit_are_widened_and_no_write_is_lost() {
    let own_key = |number| demand("pods", Fail, &[label(&format!("key{number}"), "yes")]);
    let mut demands: Vec<Demand> = (0..MAX_SCOPES).map(own_key).collect();
    assert_eq!(Layout::of(&demands).entries.len(), MAX_SCOPES);

    demands.extend([own_key(MAX_SCOPES), demand("secrets", Fail, &[label("env", "prod")])]);
    let layout = Layout::of(&demands);
    assert_eq!(layout.widened, [demands[0].target.clone()].into());
    assert_eq!(layout.entries.len(), 2);
    assert!(demands.iter().all(|demand| demand.is_met_by(&layout.entries)));
}

#[test]
fn nothing_is_removed_from_a_group_that_could_not_be_discovered() {
    let stored = registered(&[demand("pods", Ignore, &[label("env", "prod")])]);
    assert_eq!(Planner::default().plan(&stored, &BTreeSet::new(), &[""].into()), None);
}

const VALUES: [&str; 2] = ["a", "b"];
const LABELS: [(Labelled, &str); 3] =
    [(Labelled::Namespace, "env"), (Labelled::Namespace, "team"), (Labelled::Object, "team")];

/// A failure policy and selectors, as a policy states them.
type Stated = (FailurePolicy, Vec<(Labelled, Requirement)>);

fn policies() -> impl Strategy<Value = Vec<Stated>> {
    let requirement = (select(&LABELS[..]), subsequence(&VALUES[..], 0..=2), any::<bool>()).prop_map(
        |((labelled, key), values, must_have)| {
            let values = values.into_iter().map(str::to_owned).collect();
            (labelled, Requirement { key: key.to_owned(), values, must_have })
        },
    );
    vec((select(&[Fail, Ignore][..]), vec(requirement, 0..4)), 0..5)
}

fn demands(policies: &[Stated]) -> Vec<Demand> {
    let possible = policies.iter().filter(|(_, requirements)| Scope::of(requirements.clone()).is_some());
    possible.map(|(failure_policy, requirements)| demand("pods", *failure_policy, requirements)).collect()
}

/// The value of each of [`LABELS`], in every combination.
fn every_write() -> impl Iterator<Item = [Option<&'static str>; 3]> {
    let choices = [None, Some("a"), Some("b"), Some("other")];
    (0..64).map(move |number| [choices[number % 4], choices[number / 4 % 4], choices[number / 16]])
}

fn selects(requirements: &[(Labelled, Requirement)], write: [Option<&str>; 3]) -> bool {
    requirements.iter().all(|(labelled, requirement)| {
        let position = LABELS.iter().position(|label| *label == (*labelled, &*requirement.key)).unwrap();
        Selector(vec![requirement.clone()]).selects(|_| write[position])
    })
}

proptest! {
    #[test]
    fn a_write_is_sent_once_and_as_strictly_as_the_policies_that_select_it_ask(policies in policies()) {
        let entries = registered(&demands(&policies)).entries();
        for write in every_write() {
            let selecting = policies.iter().filter(|(_, requirements)| selects(requirements, write));
            let strictest = selecting.map(|(failure_policy, _)| *failure_policy).min();
            let calls: Vec<FailurePolicy> = (entries.iter())
                .filter(|entry| !entry.rules.is_empty() && selects(&Vec::from_iter(entry.scope.requirements()), write))
                .map(|entry| entry.failure_policy)
                .collect();
            prop_assert_eq!(calls, Vec::from_iter(strictest), "{:?}", write);
        }
    }

    #[test]
    fn replicas_that_disagree_stop_writing_once_both_are_served(ours in policies(), theirs in policies()) {
        let (ours, theirs) = (demands(&ours), demands(&theirs));
        let (mut first, mut second, mut stored) = (Planner::default(), Planner::default(), chart("Fail"));
        turn(&mut first, &mut stored, &ours);
        turn(&mut second, &mut stored, &theirs);
        turn(&mut first, &mut stored, &ours);
        prop_assert!(!turn(&mut second, &mut stored, &theirs) && !turn(&mut first, &mut stored, &ours));
        prop_assert!(ours.iter().chain(&theirs).all(|demand| demand.is_met_by(&stored.entries())));

        first.resync();
        turn(&mut first, &mut stored, &ours);
        prop_assert_eq!(stored, registered(&ours));
    }
}
