//! What the recorded cases of ValidatingAdmissionPolicy do not show: fields, messages, doubts and broken policies.

use serde_json::{Value, json};

use super::{Project, Run};

const API_VERSION: &str = "admissionregistration.k8s.io/v1";

const WEB: &str = "apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, labels: {team: none}}
spec:
  replicas: 4
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: web}]}
";

fn merged(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

fn object(kind: &str, name: &str, spec: Value) -> String {
    format!(
        "---\n{:#}\n",
        json!({"apiVersion": API_VERSION, "kind": kind, "metadata": {"name": name}, "spec": spec})
    )
}

fn rule(version: &str) -> Value {
    json!({"resourceRules": [{"apiGroups": ["*"], "apiVersions": [version], "operations": ["*"], "resources": ["*"]}]})
}

/// A policy on everything, with a binding that denies.
fn bound(name: &str, policy: Value, binding: Value) -> String {
    let binding = merged(json!({"policyName": name, "validationActions": ["Deny"]}), binding);
    object("ValidatingAdmissionPolicy", name, merged(json!({"matchConstraints": rule("*")}), policy))
        + &object("ValidatingAdmissionPolicyBinding", name, binding)
}

fn requiring(expression: &str) -> Value {
    json!({"validations": [{"expression": expression}]})
}

fn guard(policy: Value) -> String {
    bound("guard", policy, json!({}))
}

fn check(manifest: &str, cluster: &str, flags: &str) -> Run {
    let project = Project::with(&[("object.yaml", manifest), ("cluster.yaml", cluster)]);
    project.check(&format!("object.yaml --kubernetes --with cluster.yaml -o json {flags}"))
}

/// The causes or warnings of admission policies, each as `field: message`.
fn findings(run: &Run, list: &str) -> Vec<String> {
    let report = run.json();
    let all =
        report["results"].as_array().unwrap().iter().flat_map(|result| result[list].as_array().unwrap());
    let of_policies = all.filter(|finding| finding["rule"].as_str().unwrap().starts_with("vap/"));
    of_policies
        .map(|found| format!("{}: {}", found["field"].as_str().unwrap(), found["message"].as_str().unwrap()))
        .collect()
}

#[track_caller]
fn assert_not_checked(run: &Run, why: &str) {
    let warnings = findings(run, "warnings");
    assert!(
        matches!(&warnings[..], [warning] if warning.contains(why)),
        "{why}: {warnings:?} {}",
        run.stdout
    );
    assert!(run.stdout.contains("NotChecked"), "{}", run.stdout);
    assert_eq!(run.code, 0, "{}", run.stdout);
}

#[test]
fn a_finding_points_at_the_one_field_that_its_expression_reads() {
    let cases = [
        (
            "object.kind != 'Deployment' || !has(object.spec.replicas) || object.spec.replicas < 3",
            "spec.replicas",
        ),
        ("has(object.metadata.labels) && object.metadata.labels['team'] != 'none'", "metadata.labels[team]"),
        ("variables.containers.all(c, c.image.contains(':'))", "spec.template.spec.containers"),
        ("has(object.spec.template.spec.nodeSelector.pool)", "spec.template.spec.nodeSelector[pool]"),
        ("object.spec.replicas < size(variables.containers)", ""),
    ];
    let variables =
        json!({"variables": [{"name": "containers", "expression": "object.spec.template.spec.containers"}]});
    for (expression, field) in cases {
        let causes =
            findings(&check(WEB, &guard(merged(requiring(expression), variables.clone())), ""), "causes");
        assert!(
            matches!(&causes[..], [cause] if cause.starts_with(&format!("{field}: "))),
            "{expression}: {causes:?}"
        );
    }
}

#[test]
fn every_refusal_is_reported_once_with_its_message() {
    let validations = json!({"validations": [
        {"expression": "false", "messageExpression": "'%s is too large'.format([object.metadata.name])", "reason": "Forbidden"},
        {"expression": "false", "messageExpression": "'two\\nlines'", "message": "one line"},
        {"expression": "1 >\n  2", "messageExpression": "object.none"},
        {"expression": "object.spec.none == 1"},
    ]});
    let also_warning = json!({"policyName": "guard", "validationActions": ["Warn"]});
    let cluster = guard(validations) + &object("ValidatingAdmissionPolicyBinding", "a-warning", also_warning);
    let run = check(WEB, &cluster, "");
    let expected = [
        ": Forbidden: web is too large",
        ": Invalid value: one line",
        ": Invalid value: must satisfy 1 > 2",
        "spec.none: Invalid value: no such key: none, in the expression object.spec.none == 1",
    ];
    assert_eq!(findings(&run, "causes"), expected);
    assert_eq!(findings(&run, "warnings"), [""; 0]);

    let lowered = check(WEB, &cluster, "--action vap/*=warn");
    assert_eq!((findings(&lowered, "warnings").len(), lowered.code), (4, 0));
}

#[test]
fn an_unchanged_object_is_not_pardoned() {
    assert_eq!(check(WEB, &guard(requiring("object.spec.replicas < 3")), "--old object.yaml").code, 1);
}

#[test]
fn an_error_that_follows_from_an_invalid_object_is_left_out() {
    let policy = json!({"validations": [{"expression": "object.spec.replicas < 3"}, {"expression": "object.spec.replicas == 1"},
        {"expression": "object.metadata.name == 'shop'", "message": "misnamed"}]});
    let run = check(&WEB.replace("replicas: 4", "replicas: many"), &guard(policy), "");
    assert_eq!(findings(&run, "causes"), [r#"metadata.name: Invalid value: "web": misnamed"#]);
}

#[test]
fn no_message_quotes_a_secret() {
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: key}, data: {key: aHVudGVyMg==}}";
    let policy = json!({"validations": [{"expression": "object.data.key == ''", "messageExpression": "object.data.key"}]});
    let run = check(secret, &guard(policy), "");
    assert_eq!(run.code, 1);
    assert!(!run.stdout.contains("aHVudGVyMg"), "{}", run.stdout);
}

#[test]
fn what_needs_a_cluster_is_not_checked() {
    let runaway = "lists.range(3000).all(a, lists.range(3000).all(b, a + b >= 0))";
    for (expression, why) in [
        ("authorizer.group('').resource('pods').check('get').allowed()", "authorizer"),
        ("request.userInfo.username == 'ann'", "--user"),
        ("[request].all(r, r.userInfo.username == 'ann')", "--user"),
        ("namespaceObject.metadata.labels.env == 'prod'", "the Namespace shop is not given"),
        ("size(object.metadata.managedFields) > 0", "a cluster fills in"),
        (runaway, "work budget"),
    ] {
        assert_not_checked(&check(WEB, &guard(requiring(expression)), ""), why);
    }
    let service = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}";
    assert_not_checked(
        &check(service, &guard(requiring("object.spec.clusterIP != 'None'")), ""),
        "spec.clusterIP",
    );

    let in_range = guard(requiring("object.spec.ports.all(port, port.nodePort < 31000)"));
    assert_not_checked(
        &check(&service.replace("{ports", "{type: NodePort, ports"), &in_range, ""),
        "nodePort",
    );

    let autoscaler = "{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: web}, \
        spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}";
    let of_v2 = merged(requiring("has(object.spec.metrics)"), json!({"matchConstraints": rule("v2")}));
    assert_not_checked(&check(autoscaler, &guard(of_v2), ""), "only a cluster can convert");

    let undefined = "{apiVersion: example.com/v1, kind: Mouse, metadata: {name: mouse}}";
    assert_not_checked(
        &check(undefined, &guard(requiring("has(object.spec)")), ""),
        "CRD of example.com/v1 Mouse",
    );
}

#[test]
fn a_policy_that_may_not_apply_warns_only_where_it_would_refuse() {
    let selecting =
        |selector: Value| json!({"matchResources": {"namespaceSelector": {"matchLabels": selector}}});
    let in_production = |expression| bound("guard", requiring(expression), selecting(json!({"env": "prod"})));
    assert_not_checked(
        &check(WEB, &in_production("false"), ""),
        "the policy may refuse this: must satisfy false",
    );
    assert_eq!(findings(&check(WEB, &in_production("true"), ""), "warnings"), [""; 0]);

    let elsewhere = bound(
        "guard",
        requiring("false"),
        selecting(json!({"env": "prod", "kubernetes.io/metadata.name": "lab"})),
    );
    assert_eq!(findings(&check(WEB, &elsewhere, ""), "warnings"), [""; 0]);
    let by_name =
        bound("guard", requiring("false"), selecting(json!({"kubernetes.io/metadata.name": "shop"})));
    assert_eq!(check(WEB, &by_name, "").code, 1);

    let condition = json!({"matchConditions": [{"name": "people", "expression": "!('system:serviceaccounts:ci' in request.userInfo.groups)"}]});
    let for_people = guard(merged(requiring("false"), condition));
    assert_not_checked(&check(WEB, &for_people, ""), "--user");
    assert_eq!(check(WEB, &for_people, "--user ann").code, 1);
    assert_eq!(check(WEB, &for_people, "--user system:serviceaccount:ci:deployer").code, 0);
}

#[test]
fn params_are_missing_only_where_all_that_exists_is_given() {
    let policy = merged(requiring("true"), json!({"paramKind": {"apiVersion": "v1", "kind": "ConfigMap"}}));
    let cluster =
        bound("guard", policy, json!({"paramRef": {"name": "limits", "parameterNotFoundAction": "Deny"}}));
    let missing = ": Forbidden: the policy cannot run: it needs params, and there is no ConfigMap named limits in the namespace shop";
    assert_eq!(findings(&check(WEB, &cluster, ""), "causes"), [missing]);

    let project = Project::with(&[("object.yaml", WEB), ("policy.yaml", &cluster)]);
    assert_not_checked(&project.check("object.yaml policy.yaml --kubernetes -o json"), "its params");
}

#[test]
fn a_default_class_makes_the_class_of_a_claim_unknown() {
    let claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, \
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}";
    let class = "---\n{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: example.com/disk, \
        metadata: {name: disk, annotations: {storageclass.kubernetes.io/is-default-class: 'true'}}}";
    let policy = guard(requiring("has(object.spec.storageClassName)"));
    assert_eq!(check(claim, &policy, "").code, 1);
    assert_not_checked(&check(claim, &(policy + class), ""), "spec.storageClassName");
}

#[test]
fn a_broken_or_enormous_policy_is_an_error_at_its_line_and_the_rest_is_judged() {
    let variables = |count: usize| {
        (0..count).map(|n| json!({"name": format!("v{n}"), "expression": "1"})).collect::<Vec<_>>()
    };
    let nested = format!("{}true{}", "(".repeat(5000), ")".repeat(5000));
    let cases = [
        (requiring("object.spec.replicas <="), json!({}), "replicas <=", "not valid CEL"),
        (requiring("params.max > 1"), json!({}), "params.max", "unknown variable params"),
        (requiring("'a'.matches('(?x)a')"), json!({}), "(?x)", "not a valid pattern"),
        (requiring(&nested), json!({}), "(((", "may nest at most"),
        (requiring(&"1 == 1 && ".repeat(11_000)), json!({}), "1 == 1", "at most 100000 bytes"),
        (requiring(&" ".repeat(300_000)), json!({}), r#""spec""#, "at most 256 KiB"),
        (
            merged(requiring("true"), json!({"variables": variables(257)})),
            json!({}),
            "variables",
            "at most 256 items",
        ),
        (json!({"validations": "all"}), json!({}), r#""all""#, "list"),
        (json!({"validation": []}), json!({}), r#""validation""#, r#"did you mean "validations"?"#),
        (requiring("false"), json!({"validationActions": ["Refuse"]}), "Refuse", "Deny"),
        (requiring("false"), json!({"paramRef": {"name": "a"}}), "paramRef", "is required"),
    ];
    for (policy, binding, on_line, fault) in cases {
        let cluster = bound("broken", policy, binding) + &bound("sound", requiring("false"), json!({}));
        let run = check(WEB, &cluster, "");
        let line = 1 + cluster.lines().position(|line| line.contains(on_line)).unwrap();
        let errors = run.rows("errors", &["file", "line", "message"]);
        let is_expected =
            |error: &String| error.starts_with(&format!("cluster.yaml {line} ")) && error.contains(fault);
        assert!(matches!(&errors[..], [error] if is_expected(error)), "{fault} at {line}: {errors:?}");
        assert_eq!((findings(&run, "causes").len(), run.code), (1, 2), "{fault}");
    }
}

#[test]
fn the_longest_chain_of_variables_runs() {
    let link = |n: usize| json!({"name": format!("v{n}"), "expression": format!("variables.v{} + 1", n - 1)});
    let variables: Vec<Value> =
        [json!({"name": "v0", "expression": "0"})].into_iter().chain((1..256).map(link)).collect();
    let run =
        check(WEB, &guard(merged(requiring("variables.v255 != 255"), json!({"variables": variables}))), "");
    assert_eq!(findings(&run, "causes"), [": Invalid value: must satisfy variables.v255 != 255"]);
}
