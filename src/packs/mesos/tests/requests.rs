//! What depends on the request as a whole: facts, audits, ratcheting, actions, and what messages show.

use std::sync::Arc;

use crate::engine::{
    Answer, Engine, Fact, Facts, Finding, Inventory, NoSource, OnLookupError, Query, Request, Rule, Settings,
    Step, Store, Unknown, Verdict,
};
use crate::json::Document;
use crate::packs::mesos::{PACK, calls, environment, framework, kinds, launch, payload, resize};
use crate::packs::{Example, Options, testing};

const TWO_TASKS: &str =
    accept!(launch!(task!("T1", "command: {}"), task!("T2", [scalar!("cpus", 3.5)], "command: {}")));

fn example(rule: &'static Rule, patch: &str) -> Example {
    Example::of(&PACK, rule, patch).unwrap()
}

fn document(object: &serde_json::Value) -> Arc<Document> {
    Arc::new(Document::parse(object.to_string()).unwrap())
}

fn engine(on_lookup_error: OnLookupError) -> Engine {
    Engine::new(
        vec![PACK.validator(&Options::default())],
        Settings { on_lookup_error, ..Settings::default() },
    )
}

fn judge(example: &Example, store: &dyn Store, is_audit: bool) -> Verdict {
    let object = document(&example.object);
    let mut request = Request { is_audit, ..Request::write(object.root(), None, "default") };
    request.user.name = &example.user;
    engine(OnLookupError::Deny).judge_offline(&request, &Facts::new(store))
}

fn inventory(example: &Example, is_complete: bool) -> Inventory {
    let mut inventory = Inventory::new(is_complete);
    example.with.iter().for_each(|object| inventory.insert("default", document(object)));
    inventory
}

fn rules(findings: &[Finding]) -> Vec<&str> {
    findings.iter().map(|finding| &*finding.rule.id).collect()
}

/// A store that has nothing at hand, or that fails.
struct Remote(Option<Unknown>);

impl Store for Remote {
    fn answer(&self, _: &Query) -> Option<Answer> {
        self.0.clone().map(Fact::Unknown)
    }
}

#[test]
fn each_round_asks_for_all_that_it_can() {
    let example = example(&launch::FIT, TWO_TASKS);
    let (object, inventory) = (document(&example.object), inventory(&example, true));
    let (request, mut facts, mut rounds) =
        (Request::write(object.root(), None, "default"), Facts::new(&Remote(None)), vec![]);
    let verdict = loop {
        match engine(OnLookupError::Warn).judge(&request, &facts) {
            Step::Done(verdict) => break verdict,
            Step::Needs(queries) => {
                rounds.push(queries.len());
                queries
                    .into_iter()
                    .for_each(|query| facts.learn(query.clone(), inventory.answer(&query).unwrap()));
            }
        }
    };
    assert_eq!(rounds, [2, 1, 2], "the framework and the offer, the agent, the task ids");
    assert_eq!(rules(&verdict.causes), ["mesos/launch-fit"]);
}

#[test]
fn what_is_unknown_is_said_once_and_denies_nothing() {
    let example = example(&launch::FIT, TWO_TASKS);
    let verdict = judge(&example, &NoSource, false);
    assert!(verdict.is_allowed());
    assert_eq!(rules(&verdict.warnings), ["mesos/call-framework-unknown", "mesos/offer-unknown"]);

    let verdict = judge(&example, &inventory(&example, false), false);
    assert_eq!(
        (rules(&verdict.causes), rules(&verdict.warnings)),
        (vec!["mesos/launch-fit"], vec!["mesos/task-id-in-use"])
    );

    let failing = Remote(Some(Unknown::Failed("timed out".into())));
    assert_eq!(
        rules(&judge(&example, &failing, false).causes),
        ["mesos/call-framework-unknown", "mesos/offer-unknown"]
    );
}

#[test]
fn an_invalid_fact_is_said_to_be_unknown() {
    for (patch, expected) in [
        (
            given!(with!(framework!("roles: [eng]"), agent!(), offer!()), job!()),
            "mesos/call-framework-unknown",
        ),
        (given!(state!(offered: [scalar!("cpus", -4)]), job!()), "mesos/offer-unknown"),
    ] {
        let verdict = testing::judge(&example(&launch::FIT, patch));
        assert_eq!((rules(&verdict.causes), rules(&verdict.warnings)), (vec![], vec![expected]));
    }
}

#[test]
fn without_the_offers_an_absent_allocation_matches_a_written_one() {
    let grow = accept!(operation!(
        "GROW_VOLUME",
        "grow_volume",
        concat!("volume: ", volume!("db", 64, "allocation_info: {role: eng}")),
        concat!("addition: ", scalar!("disk", 1, reserved!("eng")))
    ));
    assert!(judge(&example(&launch::FIT, grow), &NoSource, false).is_allowed());
}

#[test]
fn an_audit_reads_neither_the_user_nor_the_state_of_a_call() {
    for rule in [&framework::PRINCIPAL, &calls::FRAMEWORK_UNKNOWN, &launch::FIT, &resize::CAPABILITY] {
        let example = example(rule, rule.failing);
        let verdict = judge(&example, &inventory(&example, true), true);
        assert!(verdict.is_allowed() && verdict.warnings.is_empty(), "{}", rule.id);
    }
    assert!(
        !judge(&example(&environment::MISSING, environment::MISSING.failing), &NoSource, true).is_allowed()
    );
}

#[test]
fn a_stored_call_can_be_labelled_after_its_state_has_moved_on() {
    let update = "spec: {type: UPDATE_FRAMEWORK, update_framework: {framework_info: {id: {value: F1}, name: \
        a, user: root}}}";
    for patch in [update, TWO_TASKS] {
        let mut example = example(&launch::FIT, patch);
        example.old = Some(example.object.clone());
        example.object["metadata"]["labels"] = serde_json::json!({"done": "yes"});
        let verdict = testing::judge(&example);
        assert_eq!((verdict.causes.len(), verdict.warnings.len()), (0, 1));

        example.object["spec"]["revive"] = serde_json::json!({});
        assert!(!testing::judge(&example).is_allowed());
    }
}

#[test]
fn a_fault_that_is_let_through_says_what_it_hides() {
    let patch =
        given!("{flags: [--action, mesos/check-type=warn]}", job!([scalar!("cpus", 99)], "check: {}"));
    let verdict = testing::judge(&example(&launch::FIT, patch));
    assert!(verdict.is_allowed());
    assert_eq!(rules(&verdict.warnings), ["mesos/check-type", "fieldgate/rules-skipped"]);
}

#[test]
fn what_does_not_fit_is_told_with_the_amounts() {
    for (patch, expected) in [
        (TWO_TASKS, "needs 3.5 of cpus, but the offers have 3 left"),
        (
            job!([ports!(31099 to 31100)]),
            "needs [31099-31100] of ports, but the offers have [31000-31099] left",
        ),
        (
            job!([scalar!("mem", 10, reserved!("eng"))]),
            r#"needs 10 of mem (reserved for "eng"), but the offers have none left"#,
        ),
        (
            given!(state!(offered: [volume!("db", 64)]), job!([volume!("db", 32)])),
            r#"needs 32 of disk (reserved for "eng", volume "db"), but the offers have 64, which can only be taken whole"#,
        ),
    ] {
        assert_eq!(testing::findings(&launch::FIT, patch)[0].violation.detail, expected);
    }
}

#[test]
fn secrets_are_never_shown() {
    for patch in [
        variable!("type: SECRET, secret: {type: VALUE, value: {data: 'hunter2!'}}"),
        variable!("type: SECRET, secret: {type: VALUE, value: {data: hunter2AAAAA}}"),
        variable!("type: SECRET, value: hunter2"),
        variable!("value: [hunter2]"),
        job!("data: 'hunter2!'"),
    ] {
        let causes = testing::judge(&example(&launch::FIT, patch)).causes;
        assert!(!causes.is_empty());
        assert!(
            causes.iter().all(|cause| cause.is_sensitive && !cause.to_string().contains("hunter2")),
            "{patch}"
        );
    }
}

#[test]
fn only_mesos_json_is_taken_for_a_payload() {
    for (json, expected) in [
        (r#"{"type": "ACCEPT"}"#, Some(kinds::SCHEDULER_CALL)),
        (r#"{"type": "TEARDOWN", "framework_id": {}}"#, Some(kinds::SCHEDULER_CALL)),
        (r#"{"type": "SUBSCRIBE", "subscribe": {}}"#, Some(kinds::SCHEDULER_CALL)),
        (r#"{"type": "SUBSCRIBE"}"#, Some(kinds::OPERATOR_CALL)),
        (r#"{"type": "GET_STAET"}"#, Some(kinds::OPERATOR_CALL)),
        (r#"{"task_id": {}}"#, Some(kinds::TASK)),
        (r#"{"tasks": [{}, {"task_id": {}}]}"#, Some(kinds::TASK_GROUP)),
        (r#"{"name": "app", "type": "module"}"#, None),
        (r#"{"version": "2.0.0", "tasks": [{"label": "build", "type": "shell"}]}"#, None),
        (r#"{"tasks": {"task_id": "deno run x.ts"}}"#, None),
        (r#"[{"task_id": {}}]"#, None),
    ] {
        assert_eq!(
            payload::recognise(Document::parse(json).unwrap().root()),
            expected.map(|name| crate::packs::Payload::Spec(kinds::kind(name))),
            "{json}"
        );
    }
}
