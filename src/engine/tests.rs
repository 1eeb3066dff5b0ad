//! The engine's own behaviour, on validators made for the purpose.

use std::sync::Arc;

use serde_json::json;

use super::reader::Place;
use super::*;
use crate::json::Document;

const WIDGET: Kind<'static> = Kind::new("example.test", "v1", "Widget");

rules! {
    EXISTS = "test/exists" { summary: "" }
    GATE = "test/gate" { summary: "" }
    ADVICE = "test/advice" { class: Class::Advice }
}

struct Probe(fn(&Request<'_>, &Facts<'_>, &mut Report));

impl Validator for Probe {
    fn kinds(&self) -> Vec<Kind<'static>> {
        vec![WIDGET]
    }

    fn rules(&self) -> Vec<RuleRef> {
        RULES.iter().map(|rule| RuleRef::from(*rule)).collect()
    }

    fn validate(&self, request: &Request<'_>, facts: &Facts<'_>, report: &mut Report) {
        (self.0)(request, facts, report);
    }

    fn scale_routes(&self) -> Vec<ScaleRoute> {
        vec![ScaleRoute { kind: WIDGET, plural: "widgets".into(), replicas: "spec.size.wanted".into() }]
    }
}

/// Follows `next` from Widget to Widget, to one that names no other.
const CHAIN: Probe = Probe(|request, facts, report| {
    let root = Place::root(request.object);
    let mut fact = Fact::Present(request.object.text_at(&["next"]).to_owned());
    while let Fact::Present(name) = &fact
        && !name.is_empty()
    {
        let next_of = |found: Arc<Document>| Fact::Present(found.root().text_at(&["next"]).to_owned());
        fact = facts.object(&WIDGET, request.namespace, name).and_then(next_of);
    }
    match fact {
        Fact::Present(_) => {}
        Fact::Absent => _ = report.not_found(&EXISTS, &root.field("next"), ""),
        Fact::Unknown(why) => _ = report.unchecked(&EXISTS, &root.field("next"), &why),
    }
});

/// Has to fetch everything.
struct Remote;

impl Store for Remote {
    fn answer(&self, _: &Query) -> Option<Answer> {
        None
    }
}

fn widget(mut fields: serde_json::Value) -> Arc<Document> {
    (fields["apiVersion"], fields["kind"]) = (json!("example.test/v1"), json!("Widget"));
    Arc::new(Document::parse(fields.to_string()).unwrap())
}

fn found(fields: serde_json::Value) -> Answer {
    Fact::Present(vec![Hit { namespace: String::new(), name: String::new(), object: Some(widget(fields)) }])
}

fn failed() -> Answer {
    Fact::Unknown(Unknown::Failed("timed out".into()))
}

fn engine(probe: Probe, actions: &[&str], on_lookup_error: OnLookupError) -> Engine {
    let actions = Actions(actions.iter().map(|action| action.parse().unwrap()).collect());
    Engine::new(vec![Arc::new(probe)], Settings { actions, on_lookup_error })
}

/// The rules that denied, those that warned, and the names that were fetched.
fn settle(engine: &Engine, request: &Request<'_>, fetch: impl Fn(&str) -> Answer) -> [Vec<String>; 3] {
    let (mut facts, mut fetched) = (Facts::new(&Remote), Vec::new());
    loop {
        match engine.judge(request, &facts) {
            Step::Done(verdict) => {
                let ids = |findings: Vec<Finding>| {
                    findings.into_iter().map(|finding| finding.rule.id.into_owned()).collect()
                };
                return [ids(verdict.causes), ids(verdict.warnings), fetched];
            }
            Step::Needs(queries) => {
                for query in queries {
                    let Query::Named(NamedQuery { name, .. }) = query.clone() else { panic!("{query:?}") };
                    facts.learn(query, fetch(&name));
                    fetched.push(name);
                }
            }
        }
    }
}

#[test]
fn conformance() {
    crate::packs::conformance::agrees_with("engine");
}

#[test]
fn facts_come_in_a_bounded_number_of_rounds() {
    let (engine, object) = (engine(CHAIN, &[], OnLookupError::Warn), widget(json!({"next": "a"})));
    let request = Request::write(object.root(), None, "shop");
    let ends_at_b = |name: &str| if name == "a" { found(json!({"next": "b"})) } else { Fact::Absent };
    assert_eq!(settle(&engine, &request, ends_at_b), [vec!["test/exists"], vec![], vec!["a", "b"]]);

    let [causes, warnings, fetched] =
        settle(&engine, &request, |name| found(json!({"next": format!("{name}a")})));
    assert_eq!((causes.len(), warnings.len(), fetched.len()), (0, 1, 5));
}

#[test]
fn an_unknown_fact_denies_only_if_its_lookup_failed_and_the_user_asked_for_that() {
    let object = widget(json!({"next": "a"}));
    let cases = [
        (OnLookupError::Warn, failed(), false),
        (OnLookupError::Deny, failed(), true),
        (OnLookupError::Deny, Fact::Unknown(Unknown::NoSource), false),
        (OnLookupError::Deny, Fact::Unknown(Unknown::Disabled("off".into())), false),
    ];
    for (setting, answer, denies) in cases {
        let request = Request::write(object.root(), None, "shop");
        let [causes, warnings, _] = settle(&engine(CHAIN, &[], setting), &request, |_| answer.clone());
        assert_eq!(
            (causes.len(), warnings.len()),
            if denies { (1, 0) } else { (0, 1) },
            "{setting:?} {answer:?}"
        );
    }
}

#[test]
fn a_failed_lookup_blocks_no_edit_that_leaves_the_reference_alone() {
    let engine = engine(CHAIN, &[], OnLookupError::Deny);
    let object = widget(json!({"next": "a", "size": 2}));
    for (old, denials) in [(widget(json!({"next": "a"})), 0), (widget(json!({"next": "b"})), 1)] {
        let [causes, _, fetched] =
            settle(&engine, &Request::write(object.root(), Some(old.root()), "shop"), |_| failed());
        assert_eq!((causes.len(), fetched), (denials, vec!["a".to_owned()]));
    }
}

#[test]
fn a_scale_whose_parent_cannot_be_read_is_denied() {
    let at_most_three = Probe(|request, _, report| {
        let count =
            request.object.descend(&["spec", "size", "wanted"]).and_then(|count| count.as_integer::<i32>());
        if count > Some(3) && request.object.text_at(&["spec", "kept"]) == "yes" {
            report.invalid(&GATE, &Place::root(request.object), "");
        }
    });
    let engine = engine(at_most_three, &[], OnLookupError::Warn);
    let scale =
        Document::parse(r#"{"apiVersion": "autoscaling/v1", "kind": "Scale", "spec": {"replicas": 4}}"#)
            .unwrap();
    let old = Document::parse(r#"{"apiVersion": "autoscaling/v1", "kind": "Scale"}"#).unwrap();
    let subresource =
        Some(Subresource { group: "example.test", version: "v1", plural: "widgets", name: "scale" });
    let request = Request { subresource, ..Request::write(scale.root(), Some(old.root()), "shop") };
    assert_eq!(settle(&engine, &request, |_| found(json!({"spec": {"kept": "yes"}})))[0], ["test/gate"]);
    assert_eq!(settle(&engine, &request, |_| failed())[0], ["fieldgate/lookup-failed"]);
}

#[test]
fn a_lowered_gate_says_that_rules_were_skipped_and_advice_never_denies() {
    let object = widget(json!({}));
    let cases: [(&[&str], &[&str], &[&str]); 4] = [
        (&["*=deny"], &["test/gate"], &["test/advice"]),
        (&["test/gate=warn"], &[], &["test/gate", "test/advice", "fieldgate/rules-skipped"]),
        (&["test/gate=off"], &[], &["test/advice", "fieldgate/rules-skipped"]),
        (&["test/*=off"], &[], &[]),
    ];
    for (actions, causes, warnings) in cases {
        let probe = Probe(|request, _, report| {
            report.invalid(&GATE, &Place::root(request.object), "").gates_later_rules();
            report.invalid(&ADVICE, &Place::root(request.object), "");
        });
        let request = Request::write(object.root(), None, "shop");
        assert_eq!(
            settle(&engine(probe, actions, OnLookupError::Warn), &request, |_| failed())[..2],
            [causes, warnings]
        );
    }
}

#[test]
fn a_rule_that_panics_denies_all_but_the_writes_that_are_never_denied() {
    let engine = engine(Probe(|_, _, _| panic!("a bug")), &[], OnLookupError::Warn);
    let with = |metadata| widget(json!({"metadata": metadata}));
    let (live, ending) =
        (json!({"finalizers": ["a", "b"]}), json!({"deletionTimestamp": "t", "finalizers": ["a", "b"]}));
    let cases = [
        (&live, json!({"finalizers": ["a", "b"], "resourceVersion": "2"}), false),
        (&live, json!({"finalizers": ["a"]}), true),
        (&ending, json!({"deletionTimestamp": "t", "finalizers": ["b"]}), false),
        (&ending, json!({"deletionTimestamp": "t"}), false),
        (&ending, json!({"deletionTimestamp": "t", "finalizers": ["c"]}), true),
        (&ending, json!({"deletionTimestamp": "t", "labels": {"a": "b"}}), true),
    ];
    for (old, new, denies) in cases {
        let (old, object) = (with(old.clone()), with(new.clone()));
        let [causes, ..] =
            settle(&engine, &Request::write(object.root(), Some(old.root()), "shop"), |_| failed());
        assert_eq!(causes, if denies { vec!["fieldgate/internal-error"] } else { vec![] }, "{new}");
    }
}
