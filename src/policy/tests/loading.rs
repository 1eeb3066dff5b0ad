//! A policy is checked too.

use super::*;
use crate::apiserver::Submission;
use crate::kinds::Scopes;

fn faults(manifest: &Json) -> Vec<Violation> {
    Policy::compile(document(manifest).root()).err().unwrap_or_default()
}

#[track_caller]
fn assert_faults(spec: Json, expected: &[&str]) {
    assert_eq!(faults(&manifest(spec.clone())).iter().map(brief).collect::<Vec<_>>(), expected, "{spec}");
}

fn widgets() -> Arc<Document> {
    document(&yaml(
        "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    subresources: {scale: {specReplicasPath: .spec.size}}
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              size: {type: integer, default: 1}
              note: {type: string, default: none, nullable: true}
              tls: {default: {}, properties: {mode: {default: strict}}}
              ports: {items: {properties: {name: {}, protocol: {default: TCP}}}}
              pools: {additionalProperties: {properties: {weight: {default: 1}}}}
              extra: {x-kubernetes-preserve-unknown-fields: true}",
    ))
}

const ON_WIDGETS: &str = "match: {kinds: [{apiVersion: example.com/v1, kind: Widget}]}";

#[test]
fn a_bad_rule_is_refused_once_at_its_field() {
    let rows = [
        ("{field: a}", " Required"),
        ("{field: a, required: false, message: m}", " Required"),
        ("{field: a, requierd: true}", ".requierd Forbidden"),
        ("{field: a, required: 'true'}", ".required TypeInvalid"),
        ("{required: true}", ".field Required"),
        ("{field: a, fields: [b], required: true}", ".fields Forbidden"),
        ("{fields: [], required: true}", ".fields Required"),
        ("{fields: [a, a], required: true}", ".fields[1] Duplicate"),
        ("{fields: [a, 'b['], required: true}", ".fields[1] Invalid"),
        ("{name: a/b, field: a, required: true}", ".name Invalid"),
        ("{field: a, pattern: '('}", ".pattern Invalid"),
        ("{field: a, oneOf: []}", ".oneOf Required"),
        ("{field: a, oneOf: [null]}", ".oneOf[0] Required"),
        ("{field: a, as: Quantity, oneOf: [1Gi, 1GB]}", ".oneOf[1] Invalid"),
        ("{field: a, as: Version, minimum: 1.10}", ".minimum TypeInvalid"),
        ("{field: a, minimum: 1Gi}", ".minimum TypeInvalid"),
        ("{field: a, minimum: 2, maximum: 1.5}", ".maximum Invalid"),
        ("{field: a, mayOnly: Grow}", ".mayOnly NotSupported"),
        ("{field: a, as: Version, mayOnly: Append}", ".mayOnly Invalid"),
        ("{field: a, in: 'b..c'}", ".in Invalid"),
        ("{field: a, reference: {kind: Secret}}", ".reference.apiVersion Required"),
        ("{field: a, acyclic: {key: 'k[*]', edges: e}}", ".acyclic.key Invalid"),
        ("{field: a, expression: 'nope(self)'}", ".expression Invalid"),
        ("{field: a, required: true, when: 'obj.a'}", ".when Invalid"),
        ("{field: a, rules: [{field: b}]}", ".rules[0] Required"),
        ("{field: a, rules: []}", ".rules Required"),
        ("a", " TypeInvalid"),
    ];
    for (rule, expected) in rows {
        assert_faults(json!({"rules": [yaml(rule)]}), &[&format!("spec.rules[0]{expected}")]);
    }
}

#[test]
fn a_bad_match_is_refused_at_its_field() {
    let rows = [
        ("kinds: []", "kinds Required"),
        ("kinds: [{apiVersion: '*', kind: Pod}]", "kinds[0].apiVersion Invalid"),
        ("kinds: [{apiVersion: apps, kind: Deployment}]", "kinds[0].apiVersion Invalid"),
        ("kinds: [{apiVersion: v1, kind: '*'}]", "kinds[0].kind Invalid"),
        ("kinds: [{apiVersion: coordination.k8s.io/v1, kind: Lease}]", "kinds[0].kind Forbidden"),
        ("kinds: [{apiVersion: authentication.k8s.io/v1, kind: TokenReview}]", "kinds[0].kind Forbidden"),
        (
            "kinds: [{apiVersion: authorization.k8s.io/v1, kind: SubjectAccessReview}]",
            "kinds[0].kind Forbidden",
        ),
        ("kinds: [{apiVersion: fieldgate.dev/v2, kind: FieldPolicy}]", "kinds[0].kind Forbidden"),
        ("operations: [CONNECT]", "operations[0] NotSupported"),
        ("condition: self == 1", "condition Invalid"),
        ("objectSelector: {tier: prod}", "objectSelector.tier Forbidden"),
        ("objectSelector: {matchLabels: {a: 1}}", "objectSelector.matchLabels[a] TypeInvalid"),
        ("objectSelector: {matchLabels: {a: '*'}}", "objectSelector.matchLabels[a] Invalid"),
        (
            "objectSelector: {matchExpressions: [{key: a, operator: In}]}",
            "objectSelector.matchExpressions[0].values Required",
        ),
    ];
    for (matching, expected) in rows {
        let spec = json!({"match": yaml(matching), "rules": [{"field": "a", "required": true}]});
        assert_faults(spec, &[&format!("spec.match.{expected}")]);
    }
}

#[test]
fn ids_never_clash() {
    let repeated = "rules: [{name: a, field: a, rules: [{name: a, field: b, required: true}]}]";
    assert_faults(yaml(repeated), &["spec.rules[0].rules[0].name Duplicate"]);
    let positional = "rules: [{name: '1', field: a, required: true}, {field: b, required: true}]";
    assert_faults(yaml(positional), &["spec.rules[1].name Duplicate"]);
    for name in ["fieldgate", "hazelcast", "A", "a/b"] {
        let mut manifest = manifest(yaml("rules: [{field: a, required: true}]"));
        manifest["metadata"]["name"] = name.into();
        assert_eq!(faults(&manifest).iter().map(brief).collect::<Vec<_>>(), ["metadata.name Invalid"]);
    }
}

#[test]
fn an_unknown_key_suggests_the_nearest_known_one() {
    let found = faults(&manifest(yaml("rules: [{field: a, notpatern: x, colour: red}]")));
    let details: Vec<&str> = found.iter().map(|fault| fault.detail.as_str()).collect();
    assert_eq!(details, [r#"unknown field; did you mean "notPattern"?"#, "unknown field"]);
}

#[test]
fn each_limit_holds_on_both_sides() {
    let rule = |field: &str| json!({"field": field, "required": true});
    assert_faults(json!({"rules": vec![rule("a"); 256]}), &[]);
    assert_faults(json!({"rules": vec![rule("a"); 300]}), &["spec.rules[256] TooMany"]);

    let nested = |levels: usize, fields: Json| {
        (1..levels).fold(rule("a"), |inner, _| json!({"fields": fields, "rules": [inner]}))
    };
    assert_faults(json!({"rules": [nested(5, json!(["a"]))]}), &[]);
    let too_deep = format!("spec{}.rules Forbidden", ".rules[0]".repeat(5));
    assert_faults(json!({"rules": [nested(50, json!(["a"]))]}), &[&too_deep]);
    let wide: Vec<String> = (0..100).map(|n| format!("f{n}")).collect();
    assert_faults(json!({"rules": [nested(5, json!(wide))]}), &["spec.rules[0].rules[0].fields[39] TooMany"]);

    let under = |steps| json!({"rules": [{"field": "a", "rules": [rule(&vec!["b"; steps].join("."))]}]});
    assert_faults(under(31), &[]);
    assert_faults(under(32), &["spec.rules[0].rules[0].field Invalid"]);

    let patterns =
        |count| json!({"rules": vec![json!({"field": "a", "pattern": "a", "notPattern": "b"}); count]});
    assert_faults(patterns(128), &[]);
    assert_faults(patterns(130), &["spec.rules[128].pattern TooMany"]);
    assert_faults(json!({"rules": [{"field": "a", "oneOf": ["x".repeat(256 << 10)]}]}), &["spec TooLong"]);
}

#[test]
fn the_data_of_other_secrets_cannot_be_compared() {
    let on = |field| json!({"match": {"kinds": [{"apiVersion": "v1", "kind": "Secret"}]}, "rules": [{"field": field, "unique": "Cluster"}]});
    assert_faults(on("data[*]"), &["spec.rules[0].unique Invalid"]);
}

#[test]
fn a_field_that_the_schema_lacks_is_a_warning() {
    let mut schemas = Kinds::default();
    schemas.insert(widgets());
    let rows = [
        (
            "{fields: [spec.size, 'spec.ports[name=*].protocol', 'spec.ports[0]', 'spec.pools[a].weight'], required: true}",
            "",
        ),
        (
            "{fields: [spec.extra.any.thing, 'metadata.labels[a]', 'spec.pools[*].weight', kind], required: true}",
            "",
        ),
        ("{fields: [spec.tls, 'spec.ports[*]'], rules: [{field: mode, required: true}]}", ""),
        ("{field: spec.sise, minimum: 1}", r#"spec.sise; did you mean "size"?"#),
        ("{field: spec.tsl, rules: [{field: mode, required: true}]}", r#"spec.tsl; did you mean "tls"?"#),
        ("{field: 'spec.ports[id=*]', immutable: true}", "spec.ports[id=*]"),
        ("{field: spec.ports.name, required: true}", "spec.ports.name"),
        ("{field: spec.tls, expression: '!has(self.insecure)'}", "spec.tls.insecure"),
        ("{field: spec.ports, acyclic: {key: name, edges: after}}", "spec.ports[*].after"),
        ("{field: 'metadata.lables[a]', required: true}", r#"metadata.lables; did you mean "labels"?"#),
    ];
    for (rule, lacking) in rows {
        let warnings = policy(&format!("{{{ON_WIDGETS}, rules: [{rule}]}}")).warnings(&schemas);
        let details: String = warnings.into_iter().map(|warning| warning.detail).collect();
        assert_eq!(details.trim_start_matches("example.com/v1 Widget has no field "), lacking, "{rule}");
    }
}

#[test]
fn a_policy_is_held_to_the_schemas_of_built_in_kinds() {
    let mount = "containers[*].volumeMounts[*]";
    let rows = [
        (
            "container[*].image",
            "notPattern: a",
            r#"has no field spec.template.spec.container; did you mean "containers"?"#,
        ),
        ("containers[*].resources.limits[any]", "required: true", ""),
        ("workloadRef.name", "required: true", ""),
        (&format!("{mount}.readOnly"), "oneOf: [true]", "never sees it; add required: true to refuse it"),
        (&format!("{mount}.readOnly"), "expression: self", "never sees it; add required: true to refuse it"),
        (&format!("{mount}.readOnly"), "oneOf: [true], required: true", ""),
        ("containers[*].ports[*].hostPort", "minimum: 1", "never sees it; add required: true to refuse it"),
        ("hostNetwork", "oneOf: [false]", ""),
        ("hostNetwork", "oneOf: [false], required: true", "so required can refuse it; leave required out"),
        ("hostUsers", "oneOf: [false], required: true", ""),
        ("securityContext.runAsNonRoot", "oneOf: [true]", ""),
    ];
    for (field, checks, end) in rows {
        let matching = "{kinds: [{apiVersion: apps/v1, kind: Deployment}]}";
        let spec =
            format!("{{match: {matching}, rules: [{{field: 'spec.template.spec.{field}', {checks}}}]}}");
        let warnings = policy(&spec).warnings(&Kinds::default());
        assert_eq!(warnings.len(), usize::from(!end.is_empty()), "{field}, {checks}: {warnings:?}");
        assert!(warnings.iter().all(|warning| warning.detail.ends_with(end)), "{warnings:?}");
    }
}

#[test]
fn the_webhook_refuses_an_invalid_policy_and_warns_of_a_mistaken_one() {
    let mut inventory = Inventory::new(true);
    inventory.insert("", widgets());
    let apply = |rule: &str| {
        let object = document(&manifest(yaml(&format!("{{{ON_WIDGETS}, rules: [{rule}]}}"))));
        let engine = Engine::new(vec![validator()], Settings::default());
        engine.judge_offline(&Request::write(object.root(), None, ""), &Facts::new(&inventory))
    };
    assert_eq!(causes(&apply("{field: spec.size, pattern: '('}")), ["spec.rules[0].pattern Invalid"]);
    let mistaken = apply("{field: spec.colour, required: true}");
    assert!(mistaken.is_allowed());
    assert_eq!(
        lines(&mistaken.warnings),
        [
            "spec.rules[0].field: Not found: example.com/v1 Widget has no field spec.colour [fieldgate/policy-mistake]"
        ]
    );
}

#[test]
fn a_pod_policy_covers_the_subresources_and_is_told_of_ephemeral_containers() {
    let on_pods = |operations: &str, lists: &str| {
        let matching = format!("{{kinds: [{{apiVersion: v1, kind: Pod}}], operations: [{operations}]}}");
        policy(&format!("{{match: {matching}, rules: [{{fields: [{lists}], forbidden: true}}]}}"))
    };
    let partial = on_pods("UPDATE", "'spec.containers[*].stdin'");
    assert_eq!(partial.pod_subresources(), ["ephemeralcontainers", "resize"]);
    assert_eq!(brief(&partial.warnings(&Kinds::default())[0]), "spec.rules[0].fields[0] Invalid");
    assert!(on_pods("CREATE", "spec.containers").pod_subresources().is_empty());
    for lists in
        ["'spec.containers[*].stdin', spec.ephemeralContainers", "'spec.containers[*].resources.limits'"]
    {
        assert_eq!(on_pods("UPDATE", lists).warnings(&Kinds::default()), [], "{lists}");
    }
}

#[test]
fn defaults_are_applied_as_the_api_server_applies_them() {
    let mut schemas = Kinds::default();
    schemas.insert(widgets());
    let defaulted = |spec: &str| {
        let widget = object(json!({"apiVersion": "example.com/v1", "kind": "Widget", "spec": yaml(spec)}));
        let submission =
            Submission::new(Scopes { kinds: &schemas, default_namespace: "default" }, widget.root(), None);
        serde_json::from_str::<Json>(submission.request().object.raw()).unwrap()["spec"].take()
    };
    assert_eq!(
        defaulted("{size: null, note: null, ports: [{}, {protocol: UDP}], pools: {'a\"': {}}}"),
        yaml(
            "{size: 1, note: null, ports: [{protocol: TCP}, {protocol: UDP}], pools: {'a\"': {weight: 1}}, \
                tls: {mode: strict}}"
        )
    );
    assert_eq!(
        defaulted("{size: 0, note: '', tls: {mode: lax}}"),
        yaml("{size: 0, note: '', tls: {mode: lax}}")
    );

    let on_size = policy(&format!("{{{ON_WIDGETS}, rules: [{{field: spec.size, maximum: 3}}]}}"));
    let routes = on_size.with_scale_routes(&schemas.scale_routes()).scale_routes();
    assert_eq!(
        routes.iter().map(|route| (&*route.plural, &*route.replicas)).collect::<Vec<_>>(),
        [("widgets", "spec.size")]
    );
}

#[test]
fn what_a_policy_looks_up_is_known() {
    let spec = "{match: {namespaceSelector: {matchLabels: {env: prod}}}, rules: [{field: 'a[*]', rules: [
        {field: b, reference: {apiVersion: v1, kind: Secret}, unique: Cluster}]}]}";
    let looking = policy(spec);
    assert!(looking.reads_namespaces() && !looking.is_slow());
    assert_eq!(looking.references(), BTreeSet::from([Kind::SECRET]));
    assert_eq!(looking.indexes(), policy("rules: [{field: 'a[*].b', unique: Namespace}]").indexes());
    assert_ne!(looking.indexes(), policy("rules: [{field: 'a[*].c', unique: Cluster}]").indexes());
}

#[test]
fn the_failure_policy_is_fail_or_ignore() {
    let rules = "rules: [{field: spec, required: true}]";
    assert_eq!(policy(rules).failure_policy(), None);
    for stated in [FailurePolicy::Fail, FailurePolicy::Ignore] {
        let spec = format!("{{failurePolicy: {}, {rules}}}", stated.as_str());
        assert_eq!(policy(&spec).failure_policy(), Some(stated));
    }
    assert_faults(yaml(&format!("{{failurePolicy: ignore, {rules}}}")), &["spec.failurePolicy NotSupported"]);
}

#[test]
fn a_policy_on_a_kind_that_is_never_sent_loads_with_a_warning() {
    let warnings = |api_version: &str, kind: &str| {
        let kinds = format!("[{{apiVersion: {api_version}, kind: {kind}}}]");
        let spec =
            format!("{{match: {{kinds: {kinds}}}, rules: [{{field: metadata.name, required: true}}]}}");
        policy(&spec).warnings(&Kinds::default()).iter().map(ToString::to_string).collect::<Vec<_>>()
    };
    let admission = "admissionregistration.k8s.io/v1";
    for (api_version, kind, reason) in [
        (admission, "ValidatingWebhookConfiguration", "to any webhook"),
        (admission, "MutatingWebhookConfiguration", "to any webhook"),
        (admission, "ValidatingAdmissionPolicy", "to any webhook"),
        (admission, "ValidatingAdmissionPolicyBinding", "to any webhook"),
        ("admissionregistration.k8s.io/v1beta1", "MutatingAdmissionPolicy", "to any webhook"),
        ("admissionregistration.k8s.io/v1beta1", "MutatingAdmissionPolicyBinding", "to any webhook"),
        ("v1", "Binding", "pods/binding"),
        ("policy/v1", "Eviction", "pods/eviction"),
    ] {
        let found = warnings(api_version, kind);
        assert!(found.len() == 1 && found[0].contains(reason), "{kind}: {found:?}");
    }
    assert_eq!(warnings("example.com/v1", "Binding"), [""; 0]);
}
