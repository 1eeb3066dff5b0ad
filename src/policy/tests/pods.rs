//! `match.pods`, where it takes a cluster, an audit or a bad policy to show.

use super::remote::{Remote, engine, inventory};
use super::*;
use crate::engine::User;

const NO_LATEST: &str = "{field: 'spec.allContainers[name=*].image', notPattern: ':latest$'}";
const CONTROLLER: User<'static> = User { name: "system:kube-controller-manager", info: None };

const OWNER: &str =
    "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, namespace: shop, uid: '1'},
    spec: {template: {spec: {containers: [{name: db, image: 'db:latest'}]}}}}";

fn on_pods(rule: &str) -> String {
    format!("{{match: {{pods: true}}, rules: [{rule}]}}")
}

fn pod(containers: &str) -> Arc<Document> {
    document(&yaml(&format!(
        "{{apiVersion: v1, kind: Pod, spec: {{containers: [{containers}]}}, metadata: {{name: db-0,
            labels: {{controller-revision-hash: db-old}},
            ownerReferences: [{{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: '1', controller: true}}]}}}}"
    )))
}

fn by_controller(pod: &Document) -> Request<'_> {
    Request { user: CONTROLLER, ..Request::write(pod.root(), None, "shop") }
}

#[test]
fn a_pod_with_no_violation_costs_no_call() {
    let spec = format!(
        "{{match: {{pods: true, namespaceSelector: {{matchLabels: {{env: prod}}}}}}, rules: [{NO_LATEST}]}}"
    );
    let engine = engine(&spec, OnLookupError::Warn);
    let in_namespace = |env: &str, image: &str| {
        let namespace =
            format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: shop, labels: {{env: {env}}}}}}}");
        let cluster = Remote { stored: inventory(&[&namespace]), ..Remote::default() };
        let pod = pod(&format!("{{name: db, image: '{image}'}}"));
        let (verdict, calls) = cluster.judge(&engine, &Request::write(pod.root(), None, "shop"));
        (verdict.causes.len() + verdict.warnings.len(), calls)
    };
    assert_eq!(in_namespace("prod", "db:1"), (0, vec![]));
    assert_eq!(in_namespace("prod", "db:latest"), (1, vec!["Namespace".to_owned()]));
    assert_eq!(in_namespace("test", "db:latest"), (0, vec!["Namespace".to_owned()]));
}

#[test]
fn the_owner_and_its_revision_are_fetched_only_while_a_violation_is_left() {
    let engine = engine(&on_pods(NO_LATEST), OnLookupError::Warn);
    let cluster = Remote { stored: inventory(&[OWNER]), ..Remote::default() };
    let judge = |containers| cluster.judge(&engine, &by_controller(&pod(containers)));
    assert!(judge("{name: db, image: 'db:1'}").1.is_empty());

    let (excused, calls) = judge("{name: db, image: 'db:latest'}");
    assert_eq!(calls, ["StatefulSet"]);
    assert!(
        lines(&excused.warnings)[0].ends_with("(allowed, as its StatefulSet db has this fault too) [p/0]")
    );

    let (with_sidecar, calls) = judge("{name: proxy, image: 'proxy:latest'}, {name: db, image: 'db:latest'}");
    assert_eq!(calls, ["StatefulSet", "ControllerRevision"]);
    assert_eq!(causes(&with_sidecar), ["spec.containers[0].image Invalid"]);
}

#[test]
fn a_revision_excuses_only_if_the_stateful_set_controls_it() {
    let engine = engine(&on_pods(NO_LATEST), OnLookupError::Warn);
    for (uid, is_allowed) in [("1", true), ("2", false)] {
        let revision = format!(
            "{{apiVersion: apps/v1, kind: ControllerRevision,
                metadata: {{name: db-old, namespace: shop, ownerReferences: [{{uid: '{uid}', controller: true}}]}},
                data: {{spec: {{template: {{spec: {{containers: [{{name: old, image: 'db:latest'}}]}}}}}}}}}}"
        );
        let cluster = Remote { stored: inventory(&[OWNER, &revision]), ..Remote::default() };
        let (verdict, _) = cluster.judge(&engine, &by_controller(&pod("{name: old, image: 'db:latest'}")));
        assert_eq!(verdict.is_allowed(), is_allowed, "{uid}");
    }
}

#[test]
fn an_unknown_owner_denies_only_if_failed_lookups_do() {
    let (cluster, pod) =
        (Remote { is_down: true, ..Remote::default() }, pod("{name: db, image: 'db:latest'}"));
    for (on_error, is_allowed) in [(OnLookupError::Warn, true), (OnLookupError::Deny, false)] {
        let (verdict, _) = cluster.judge(&engine(&on_pods(NO_LATEST), on_error), &by_controller(&pod));
        assert_eq!(verdict.is_allowed(), is_allowed);
        let said = lines(&[verdict.causes, verdict.warnings].concat());
        assert!(
            said[0].contains("its owner may excuse this, but is not known: the API server is down"),
            "{said:?}"
        );
    }
}

#[test]
fn a_failed_lookup_of_an_unchanged_reference_blocks_no_edit() {
    let rule = "{field: spec.serviceAccountName, reference: {apiVersion: v1, kind: ServiceAccount}}";
    let [old, new] = ["a", "b"].map(|host| {
        object(json!({"spec": {"template": {"spec": {"serviceAccountName": "web", "hostname": host}}}}))
    });
    let (verdict, _) = Remote { is_down: true, ..Remote::default() }.judge(
        &engine(&on_pods(rule), OnLookupError::Deny),
        &Request::write(new.root(), Some(old.root()), "shop"),
    );
    assert!(verdict.is_allowed() && verdict.warnings.len() == 1, "{verdict:?}");
}

#[test]
fn an_audit_reports_only_what_the_owner_lacks() {
    let pod = pod("{name: db, image: 'db:latest'}, {name: proxy, image: 'proxy:latest'}");
    let request = Request { is_audit: true, ..Request::write(pod.root(), None, "shop") };
    let verdict = judge_with(&policy(&on_pods(NO_LATEST)), &request, &inventory(&[OWNER]));
    assert_eq!(causes(&verdict), ["spec.containers[1].image Invalid"]);
    assert!(verdict.warnings.is_empty());
}

#[test]
fn one_fault_of_the_template_excuses_one_at_any_index() {
    let policy = policy(&on_pods("{field: 'spec.containers[*].image', notPattern: ':latest$'}"));
    let pod = pod("{image: 'a:1'}, {image: 'b:latest'}, {image: 'c:latest'}");
    let verdict = judge_with(&policy, &by_controller(&pod), &inventory(&[OWNER]));
    assert_eq!(causes(&verdict), ["spec.containers[2].image Invalid"]);
}

#[test]
fn adoption_and_the_end_of_a_job_get_only_warnings() {
    let never_ratcheted = policy(&on_pods("{field: spec, expression: \"request.name == ''\"}"));
    let with =
        |metadata: &str| json!({"apiVersion": "v1", "kind": "Pod", "metadata": yaml(metadata), "spec": {}});
    for (metadata, is_allowed) in [
        ("{name: a, finalizers: [x, z], ownerReferences: [{uid: '1'}]}", true),
        ("{name: a, finalizers: [z]}", true),
        ("{name: a, finalizers: [x, other]}", false),
        ("{name: a, finalizers: [z], labels: {a: b}}", false),
    ] {
        let verdict = write(&never_ratcheted, with(metadata), Some(with("{name: a, finalizers: [x, z]}")));
        assert_eq!(
            (verdict.is_allowed(), verdict.warnings.len()),
            (is_allowed, usize::from(is_allowed)),
            "{metadata}"
        );
    }
}

#[test]
fn it_is_sent_every_workload_but_no_scale() {
    let spec = "{match: {pods: true, objectSelector: {matchLabels: {a: b}}}, rules: [{field: spec, immutable: true}]}";
    let policy = policy(spec);
    assert_eq!(policy.kinds().len(), 8);
    assert!(policy.scale_routes().is_empty());
    assert_eq!(policy.pod_subresources(), ["ephemeralcontainers", "resize"]);
    let selected: Vec<_> =
        policy.kinds().into_iter().filter(|kind| !policy.object_selector(kind).0.is_empty()).collect();
    assert_eq!(selected, [Kind::new("", "v1", "Pod")]);
}

#[test]
fn what_has_no_meaning_for_a_template_is_refused() {
    let rows = [
        ("{field: spec.allContainers, required: true}", "field"),
        ("{field: 'spec.allContainers[0].image', required: true}", "field"),
        ("{field: 'spec.allContainers[image=*]', required: true}", "field"),
        ("{field: 'spec[allContainers][*]', required: true}", "field"),
        ("{field: spec, rules: [{field: 'allContainers[*]', required: true}]}", "rules[0].field"),
        ("{field: a, rules: [{field: 'spec.allContainers[*]', required: true}]}", "rules[0].field"),
        ("{field: a, in: spec.allContainers}", "in"),
        ("{field: spec.hostname, unique: Namespace}", "unique"),
    ];
    for (rule, at) in rows {
        assert_eq!(faults_of(&on_pods(rule)), [format!("spec.rules[0].{at} Invalid")], "{rule}");
    }
    let beside = "{match: {pods: true, kinds: [{apiVersion: v1, kind: Pod}], operations: [CREATE]}, rules: [{field: a, required: true}]}";
    assert_eq!(faults_of(beside), ["spec.match.kinds Forbidden", "spec.match.operations Forbidden"]);
    assert_eq!(
        faults_of("{match: {pods: false}, rules: [{field: a, required: true}]}"),
        ["spec.match.kinds Required"]
    );
    assert!(faults_of("rules: [{field: spec.allContainers, required: true}]").is_empty());
}

#[test]
fn a_policy_that_would_cost_a_workload_its_pods_is_warned_of() {
    for (kind, operation, is_warned) in [
        ("apiVersion: batch/v1, kind: Job", "CREATE", true),
        ("apiVersion: v1, kind: Pod", "CREATE", true),
        ("apiVersion: v1, kind: Pod", "UPDATE", false),
        ("apiVersion: apps/v1, kind: Deployment", "CREATE", false),
    ] {
        let spec = format!(
            "{{match: {{kinds: [{{{kind}}}], operations: [{operation}]}}, rules: [{{field: spec, required: true}}]}}"
        );
        let warnings = policy(&spec).warnings(&Default::default());
        assert_eq!(
            warnings.iter().any(|warning| warning.detail.contains("lose its Pods")),
            is_warned,
            "{spec}"
        );
    }
}
