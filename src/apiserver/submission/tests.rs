//! What a rule sees of a manifest. `tests/e2e/same_object` holds the same against a real API server.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::Submission;
use crate::engine::{Fact, Facts, Finding, Kind, Verdict, builtin};
use crate::field::{Path, Reason, Segment, Violation};
use crate::json::Document;
use crate::kinds::{Kinds, Scopes};

fn yaml(text: &str) -> Json {
    serde_saphyr::from_str(text).unwrap()
}

fn object(api_version: &str, kind: &str, rest: &str) -> Json {
    let mut object = yaml(rest);
    object["apiVersion"] = api_version.into();
    object["kind"] = kind.into();
    object["metadata"]["name"] = "web".into();
    object
}

fn with_submission<T>(manifest: &Json, old: Option<&Json>, look: impl FnOnce(&Submission<'_>) -> T) -> T {
    let document = |object: &Json| Document::parse(object.to_string()).unwrap();
    let (manifest, old) = (document(manifest), old.map(document));
    let scopes = Scopes { kinds: &Kinds::default(), default_namespace: "shop" };
    look(&Submission::new(scopes, manifest.root(), old.as_ref().map(Document::root)))
}

fn seen(manifest: &Json, old: Option<&Json>) -> Json {
    with_submission(manifest, old, |submission| {
        serde_json::from_str(submission.request().object.raw()).unwrap()
    })
}

/// The object as a cluster has it after `kubectl apply`.
fn applied(manifest: &Json) -> Json {
    let mut live = seen(manifest, None);
    live["metadata"]["resourceVersion"] = "7".into();
    live["metadata"]["annotations"]["kubectl.kubernetes.io/last-applied-configuration"] =
        manifest.to_string().into();
    live
}

fn deployment(pod_spec: &str) -> Json {
    object("apps/v1", "Deployment", &format!("spec: {{template: {{spec: {pod_spec}}}}}"))
}

#[test]
fn go_drops_a_zero_value_unless_the_field_is_a_pointer() {
    let pod =
        "{hostNetwork: false, hostUsers: false, nodeSelector: {}, affinity: {}, subdomain: '', typo: false}";
    let spec = &seen(&deployment(pod), None)["spec"]["template"]["spec"];
    let kept = ["hostNetwork", "hostUsers", "nodeSelector", "affinity", "subdomain", "typo"]
        .map(|name| spec.get(name).is_some());
    assert_eq!(kept, [false, true, false, true, false, true]);
}

#[test]
fn a_value_of_the_wrong_type_stays_as_it_is() {
    let manifest = object(
        "apps/v1",
        "Deployment",
        "spec: {replicas: '', strategy: [], template: {spec: {containers: [7]}}}",
    );
    let spec = &seen(&manifest, None)["spec"];
    assert_eq!(
        [&spec["replicas"], &spec["strategy"], &spec["template"]["spec"]["containers"]],
        [&json!(""), &json!([]), &json!([7])]
    );
}

#[test]
fn string_data_is_merged_into_data() {
    let secret = seen(&object("v1", "Secret", "{data: {a: eA==, b: eA==}, stringData: {b: z}}"), None);
    assert_eq!((&secret["data"], secret.get("stringData")), (&json!({"a": "eA==", "b": "eg=="}), None));
}

#[test]
fn a_create_has_no_status_and_an_update_keeps_the_stored_one() {
    let with_status =
        |replicas: u32| object("apps/v1", "Deployment", &format!("status: {{replicas: {replicas}}}"));
    assert_eq!(seen(&with_status(2), None)["status"], json!({}));
    assert_eq!(seen(&with_status(2), Some(&with_status(3)))["status"], json!({"replicas": 3}));
}

#[test]
fn applying_a_manifest_again_changes_nothing() {
    let manifests = [
        object("v1", "Service", "spec: {ports: [{name: a, port: 53}, {name: b, port: 53, protocol: UDP}]}"),
        deployment(
            "{containers: [{name: a, resources: {limits: {cpu: 1, memory: null}}, env: [{name: A}, {name: A, value: b}]}]}",
        ),
        object("apps/v1", "StatefulSet", "spec: {volumeClaimTemplates: [{metadata: {name: data}}]}"),
        object("v1", "Secret", "stringData: {a: b}"),
    ];
    for manifest in manifests {
        let live = applied(&manifest);
        assert_eq!(seen(&manifest, Some(&live)), live);
        assert_eq!(seen(&manifest, Some(&manifest)), seen(&manifest, None));
    }
}

#[test]
fn other_writers_items_keep_their_places_in_a_merged_list() {
    let finalizers = |names: &str| object("v1", "ConfigMap", &format!("metadata: {{finalizers: {names}}}"));
    let mut live = applied(&finalizers("[kept, dropped]"));
    live["metadata"]["finalizers"] = json!(["before", "kept", "dropped", "after"]);
    let merged = seen(&finalizers("[kept, added]"), Some(&live));
    assert_eq!(merged["metadata"]["finalizers"], json!(["before", "kept", "added", "after"]));
}

#[test]
fn a_strategy_keeps_only_the_fields_that_the_manifest_names() {
    let recreate = object("apps/v1", "Deployment", "spec: {strategy: {type: Recreate}}");
    let live = applied(&deployment("{}"));
    assert_eq!(seen(&recreate, Some(&live))["spec"]["strategy"], json!({"type": "Recreate"}));
}

#[test]
fn a_default_of_the_old_manifest_stays_behind() {
    let [old, new] = ["web:1", "web:latest"]
        .map(|image| deployment(&format!("{{containers: [{{name: a, image: '{image}'}}]}}")));
    let pull_policy =
        |old| seen(&new, old)["spec"]["template"]["spec"]["containers"][0]["imagePullPolicy"].clone();
    assert_eq!([pull_policy(None), pull_policy(Some(&old))], ["Always", "IfNotPresent"]);
}

#[test]
fn a_custom_resource_is_merged_by_field_and_its_lists_are_replaced() {
    let widget = |spec: &str| object("example.test/v1", "Widget", &format!("spec: {spec}"));
    let mut live = applied(&widget("{dropped: 1, in: {dropped: 1}}"));
    live["spec"] =
        yaml("{default: 1, dropped: 1, nulled: 1, in: {a: 1, b: 1, dropped: 1}, containers: [{name: a}]}");
    let merged = seen(&widget("{nulled: null, in: {a: 2}, containers: [{name: b}]}"), Some(&live));
    assert_eq!(merged["spec"], yaml("{default: 1, in: {a: 2, b: 1}, containers: [{name: b}]}"));
    assert_eq!(merged["metadata"]["namespace"], "shop");
}

#[test]
fn a_cause_leads_into_the_manifest_and_says_where_its_value_came_from() {
    let manifest = deployment("{containers: [{name: app, image: 'web:1'}]}");
    let explained = |old: Option<&Json>, container: usize, name: &str| {
        let containers = Path::of_fields("spec.template.spec.containers");
        let rest = [Segment::Index(container), Segment::Field(name.to_owned())];
        let field = containers.segments().iter().cloned().chain(rest).collect();
        let violation = Violation { field, reason: Reason::Forbidden, value: None, detail: "no".to_owned() };
        let verdict = Verdict::denied(Finding::new((&builtin::LIMIT).into(), violation));
        let cause = with_submission(&manifest, old, |submission| submission.in_terms_of_manifest(verdict))
            .causes
            .remove(0);
        format!("{}: {}", cause.violation.field, cause.violation.detail)
            .replace("spec.template.spec.containers", "")
    };
    assert_eq!(explained(None, 0, "image"), "[0].image: no");
    assert_eq!(
        explained(None, 0, "imagePullPolicy"),
        "[0].imagePullPolicy: no; the value is a default, as the manifest sets none"
    );

    let mut live = applied(&manifest);
    let containers = live["spec"]["template"]["spec"]["containers"].as_array_mut().unwrap();
    containers.insert(0, json!({"name": "sidecar", "image": "proxy:1"}));
    assert_eq!(explained(Some(&live), 1, "image"), "[0].image: no");
    assert_eq!(
        explained(Some(&live), 0, "image"),
        "[1].image: no; the value is the stored one, as the manifest sets none"
    );
}

#[test]
fn an_object_that_is_looked_up_has_its_defaults_too() {
    let documents = [Arc::new(Document::parse(object("v1", "Service", "spec: {}").to_string()).unwrap())];
    let scopes = Scopes { kinds: &Kinds::default(), default_namespace: "shop" };
    let inventory = scopes.inventory(&documents, true).seen_through(Submission::as_stored);
    let Fact::Present(service) =
        Facts::new(&inventory).object(&Kind::new("", "v1", "Service"), "shop", "web")
    else {
        panic!("the Service is not found");
    };
    assert_eq!(service.root().text_at(&["spec", "type"]), "ClusterIP");
}
