//! A screen clears what an ordinary object meets, and changes no verdict.

use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::engine::reader::Place;
use crate::engine::{NoSource, Report};
use crate::policy::compiled::Compiled;
use crate::policy::variables::Evaluator;
use crate::policy::{library, rule, screen};

fn compiled(manifest: &Json) -> Compiled {
    let mut report = Report::default();
    load::compile(document(manifest).root(), &mut report)
        .unwrap_or_else(|| panic!("{manifest}: {:?}", report.findings()))
}

fn findings(policy: &Compiled, new: &Json, old: Option<&Json>) -> Vec<String> {
    let (new, old) = (document(new), old.map(document));
    let request = Request::write(new.root(), old.as_deref().map(Document::root), "shop");
    let mut report = Report::default();
    policy.judge(&request, Place::root(new.root()), &Facts::new(&NoSource), &mut report);
    lines(report.findings())
}

/// The rules that check something, and that are left to run on this object.
fn suspects(policy: &Compiled, object: &Json) -> Vec<String> {
    let object = document(object);
    let (request, facts) = (Request::write(object.root(), None, "shop"), Facts::new(&NoSource));
    let data = policy.data.gather("shop", &facts);
    let evaluator = Evaluator::new(&request, &data, &facts);
    let suspects = screen::suspects(policy.outline.as_ref().unwrap(), object.root(), &evaluator, &facts);
    let checking = rule::flatten(&policy.rules).into_iter().filter(|rule| rule.has_checks());
    checking.filter(|rule| suspects.overlaps(rule.bits)).map(|rule| rule.id.id.to_string()).collect()
}

#[test]
fn of_pod_security_only_the_rules_that_a_pod_breaks_are_left_to_run() {
    let policy = compiled(&yaml(&library::find("pod-security-restricted").unwrap().policy()));
    let review: Json =
        serde_json::from_str(include_str!("../../../benches/reviews/pod-library.json")).unwrap();
    let mut pod = review["request"]["object"].clone();
    assert_eq!(suspects(&policy, &pod), [""; 0]);

    pod["spec"]["containers"][1]["securityContext"]["privileged"] = json!(true);
    pod["spec"]["securityContext"]["runAsNonRoot"] = json!(null);
    assert_eq!(
        suspects(&policy, &pod),
        ["pod-security-restricted/run-as-non-root-set", "pod-security-restricted/privileged"]
    );
}

#[test]
fn a_large_object_is_left_to_the_rules() {
    let policy = compiled(&manifest(yaml("rules: [{name: r, field: a, oneOf: [1]}]")));
    assert_eq!(suspects(&policy, &json!({"a": 1})), [""; 0]);
    assert_eq!(suspects(&policy, &json!({"a": 1, "b": "x".repeat(32 << 10)})), ["p/r"]);
}

const PATHS: &[&str] = &[
    "a",
    "b",
    "a.b",
    "b[a]",
    "a.b.a",
    "a[*]",
    "a[*].b",
    "a[*][*]",
    "a.b[*].a",
    "b[a=*]",
    "b[a=*].b",
    "a[0]",
    "a.b[0].b",
    "b[x.io/*]",
    "b[x.io/*].a",
];

const GUARDS: &[&str] = &[
    "self != 1",
    "self == null",
    "self.a == 1",
    "has(object.b)",
    "object.a == 1",
    "self == object.?a.orValue('x')",
    "dyn(has(object.a))",
    "oldSelf == null",
    "request.operation == 'CREATE'",
];

const CHECKS: &[&str] = &[
    "{forbidden: true}",
    "{required: true}",
    "{required: true, oneOf: [1, x]}",
    "{oneOf: [1]}",
    "{immutable: true}",
    "{as: Quantity}",
    "{as: Quantity, maximum: '1'}",
    "{minimum: 2}",
    "{pattern: x}",
    "{notPattern: x}",
    "{unique: Object}",
    "{expression: 'self != 1'}",
    "{expression: 'self != object.b'}",
    "{expression: 'self == oldSelf'}",
];

fn any_rule() -> impl Strategy<Value = Json> {
    let place = (prop::sample::subsequence(PATHS, 1..3), prop::option::weighted(0.4, select(GUARDS)));
    let at = |mut rule: Json, (fields, when): (Vec<&str>, Option<&str>)| {
        (rule["fields"], rule["when"]) = (json!(fields), json!(when));
        rule
    };
    let checking = (select(CHECKS), place.clone()).prop_map(move |(check, place)| at(yaml(check), place));
    checking.prop_recursive(2, 6, 3, move |inner| {
        let own_check = prop::option::weighted(0.3, select(CHECKS));
        (prop::collection::vec(inner, 1..3), own_check, place.clone()).prop_map(
            move |(rules, check, place)| {
                let mut rule = yaml(check.unwrap_or("{}"));
                rule["rules"] = json!(rules);
                at(rule, place)
            },
        )
    })
}

fn any_object() -> impl Strategy<Value = Json> {
    let object_of = |value| {
        prop::collection::btree_map(select(vec!["a", "b", "x.io/c"]), value, 0..4).prop_map(|map| json!(map))
    };
    let value = select(vec![json!(null), json!(1), json!(2), json!("x"), json!("")]).prop_recursive(
        4,
        24,
        3,
        move |inner| {
            prop_oneof![object_of(inner.clone()), prop::collection::vec(inner, 0..3).prop_map(Json::from)]
        },
    );
    object_of(value.boxed())
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_findings_are_those_of_running_every_rule(
        rules in prop::collection::vec(any_rule(), 1..12),
        writes in prop::collection::vec((any_object(), prop::option::of(any_object())), 16),
    ) {
        let mut policy = compiled(&manifest(json!({"rules": rules})));
        let judge_all = |policy: &Compiled| -> Vec<_> {
            writes.iter().map(|(new, old)| findings(policy, new, old.as_ref())).collect()
        };
        let screened = judge_all(&policy);
        prop_assert!(policy.outline.take().is_some());
        prop_assert_eq!(screened, judge_all(&policy));
    }
}
