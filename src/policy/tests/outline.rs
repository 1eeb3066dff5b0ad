//! Setting rules aside changes no verdict.

use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::engine::reader::Place;
use crate::engine::{NoSource, Report};
use crate::policy::compiled::Compiled;
use crate::policy::rule;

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

#[test]
fn an_ordinary_pod_leaves_most_of_the_baseline_nothing_to_do() {
    let policy = compiled(&yaml(&crate::policy::library::find("pod-security-baseline").unwrap().policy()));
    let pod = document(&yaml("spec: {containers: [{name: a, securityContext: {privileged: false}}]}"));
    let with_work = policy.outline.as_ref().unwrap().rules_with_work(pod.root());
    let checking = rule::flatten(&policy.rules).into_iter().filter(|rule| rule.has_checks());
    let ids: Vec<&str> =
        checking.filter(|rule| with_work.overlaps(rule.bits)).map(|rule| &*rule.id.id).collect();
    assert_eq!(ids, ["pod-security-baseline/privileged"]);
}

fn any_rule() -> impl Strategy<Value = Json> {
    let paths =
        ["a", "b", "a.b", "b[a]", "a[*]", "a[*].b", "b[a=*]", "b[a=*].b", "a[0]", "a[0].b", "b[x.io/*]"];
    let fields = prop::sample::subsequence(paths.to_vec(), 1..3);
    let guard = select(vec![json!(null), json!(null), json!("self != 1"), json!("self.a == 1")]);
    let checks =
        select(vec!["forbidden: true", "required: true", "oneOf: [1]", "immutable: true", "as: Quantity"]);
    let with = |mut rule: Json, fields: Vec<&str>, when: Json| {
        (rule["fields"], rule["when"]) = (json!(fields), when);
        rule
    };
    let checking = (checks, fields.clone(), guard.clone())
        .prop_map(move |(check, fields, when)| with(yaml(check), fields, when));
    checking.prop_recursive(2, 6, 3, move |inner| {
        (prop::collection::vec(inner, 1..3), fields.clone(), guard.clone())
            .prop_map(move |(rules, fields, when)| with(json!({"rules": rules}), fields, when))
    })
}

fn any_object() -> impl Strategy<Value = Json> {
    let object_of = |value| {
        prop::collection::btree_map(select(vec!["a", "b", "x.io/c"]), value, 0..4).prop_map(|map| json!(map))
    };
    let value = select(vec![json!(null), json!(1), json!("x")]).prop_recursive(4, 24, 3, move |inner| {
        prop_oneof![object_of(inner.clone()), prop::collection::vec(inner, 0..3).prop_map(Json::from)]
    });
    object_of(value.boxed())
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_findings_are_those_of_running_every_rule(
        rules in prop::collection::vec(any_rule(), 8..12),
        writes in prop::collection::vec((any_object(), prop::option::of(any_object())), 8),
    ) {
        let mut policy = compiled(&manifest(json!({"rules": rules})));
        let judge_all = |policy: &Compiled| -> Vec<_> {
            writes.iter().map(|(new, old)| findings(policy, new, old.as_ref())).collect()
        };
        let with_outline = judge_all(&policy);
        prop_assume!(policy.outline.take().is_some());
        prop_assert_eq!(with_outline, judge_all(&policy));
    }
}
