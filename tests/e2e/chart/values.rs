//! What the values render, and which are refused.

use super::*;

/// Every option but those that need another operator's CRDs, each away from its default.
const EVERY_OPTION: &str = "--values=tests/chart/every-option.yaml";

const OTHER_OPERATORS: &str = "--set=certificates.mode=certManager,serviceMonitor.enabled=true,serviceMonitor.labels.release=prometheus";

/// The rendered objects, without the CRDs.
#[track_caller]
fn objects(args: &[&str]) -> Vec<Value> {
    let text = render(&[&["--set=crds.install=false"], args].concat()).ok();
    text.split("\n---\n").map(yaml).collect()
}

#[track_caller]
fn find<'a>(objects: &'a [Value], kind: &str, name: &str) -> &'a Value {
    objects.iter().find(|object| object["kind"] == kind && object["metadata"]["name"] == name).unwrap()
}

#[test]
fn the_chart_lints_clean_and_renders_the_same_each_time() {
    for values in [&[][..], &[EVERY_OPTION, OTHER_OPERATORS]] {
        let report = ControlPlane::shared().helm(&[&["lint", "--strict", CHART], values].concat()).ok();
        assert!(!report.contains("[WARNING]"), "{report}");
        let rendered = render(values).ok();
        assert!(rendered == render(values).ok() && !rendered.contains("helm.sh/hook"));
    }
}

#[test]
fn what_is_known_of_the_hazelcast_operator_reaches_the_server() {
    let [unknown, known] = [&[][..], &[EVERY_OPTION]].map(|values| render(values).ok());
    for (option, value) in [("--hazelcast-operator", "5.17"), ("--hazelcast-openshift", "false")] {
        assert!(!unknown.contains(option) && known.contains(&format!("{option}={value}")), "{option}");
    }
}

#[test]
fn a_bad_value_fails_and_the_message_names_its_key() {
    let by_the_schema = [
        ("replicas=3", "'replicas'"),
        ("packs.hazlecast.enabled=false", "'hazlecast'"),
        ("resources.limit.memory=1Gi", "'limit'"),
        ("packs.hazelcast.operator=5.2", "/packs/hazelcast/operator"),
        ("replicaCount=two", "/replicaCount"),
        ("webhook.failurePolicy=fail", "/webhook/failurePolicy"),
        ("webhook.timeoutSeconds=31", "/webhook/timeoutSeconds"),
        ("actions={hazelcast/*=allow}", "/actions/0"),
        ("certificates.lifetime=90d", "/certificates/lifetime"),
        ("clientCA=ca.pem", "/clientCA"),
        ("policies.shipped.p.spec.action=Deny", "/policies/shipped/p"),
        ("rbac.extraReads[0].verbs={delete}", "'verbs'"),
    ];
    let all = by_the_schema.map(|(value, _)| value).join(",");
    let message = render(&["--set", &all]).failed();
    for (value, key) in by_the_schema {
        assert!(message.contains(key), "{value}: {message}");
    }

    for (values, key) in [
        ("hostNetwork=true", "ports.webhook"),
        ("ports.ops=10250", "ports.ops"),
        ("service.port=8080", "service.metricsPort"),
        ("networkPolicy.enabled=true", "networkPolicy.webhookFrom"),
        ("certificates.caLifetime=2159h", "certificates.caLifetime"),
        ("certificates.caOverlap=0s", "certificates.caOverlap"),
        ("certificates.existingSecret.name=own", "certificates.mode"),
        ("certificates.certManager.issuerRef.name=own", "certificates.mode"),
        ("certificates.mode=existingSecret,webhook.annotations.a=b", "certificates.existingSecret.name"),
        ("certificates.mode=existingSecret,certificates.existingSecret.name=own", "existingSecret.caBundle"),
        (
            "certificates.mode=existingSecret,certificates.existingSecret.name=own,webhook.annotations.a=b",
            "existingSecret.caBundle",
        ),
    ] {
        let message = render(&["--set", values]).failed();
        assert!(message.contains(key), "{values}: {message}");
    }

    for (rule, fault) in [
        (json!({"field": "a", "rules": [{"requird": true}]}), "rules[0].requird is not a known key"),
        (json!({"field": "a", "required": "yes"}), "required must be of type boolean"),
        (json!({"field": "a", "mayOnly": "Grow"}), "mayOnly must be one of Set, Increase"),
        (json!({"field": "a", "reference": {"kind": "Secret"}}), "reference.apiVersion is required"),
    ] {
        let spec = json!({"match": {"kinds": [{"apiVersion": "v1", "kind": "Pod"}]}, "rules": [rule]});
        let message = render(&[&format!("--set-json=policies.shipped.pods={spec}")]).failed();
        assert!(message.contains(&format!("policies.shipped.pods.rules[0].{fault}")), "{message}");
    }
}

#[test]
fn an_injector_may_stand_in_for_the_ca_bundle() {
    let mode = "--set=certificates.mode=existingSecret,certificates.existingSecret.name=own";
    for key in ["cert-manager.io/inject-ca-from-secret", "service.beta.openshift.io/inject-cabundle"] {
        let objects = objects(&[mode, &format!(r#"--set-json=webhook.annotations={{"{key}": "x"}}"#)]);
        let registration = find(&objects, "ValidatingWebhookConfiguration", "fieldgate");
        assert_eq!(
            registration["metadata"]["annotations"],
            json!({key: "x", "admissions.enforcer/disabled": "true"})
        );
    }
}

#[test]
fn no_tool_prunes_a_crd() {
    let rendered = render(&["--show-only=templates/crds.yaml"]).ok();
    for crd in rendered.split("\n---\n").map(yaml) {
        let annotations = &crd["metadata"]["annotations"];
        assert_eq!(annotations["helm.sh/resource-policy"], "keep");
        assert_eq!(annotations["argocd.argoproj.io/sync-options"], "Prune=false,Delete=false");
        assert_eq!(annotations["kustomize.toolkit.fluxcd.io/prune"], "disabled");
    }
}

#[test]
fn the_pod_passes_the_restricted_level() {
    let cluster = ControlPlane::shared().create_namespace("chart-restricted");
    let labels = json!({"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}});
    cluster.api().merge_patch("/api/v1/namespaces/chart-restricted", &labels).ok();
    cluster.create("{apiVersion: v1, kind: ServiceAccount, metadata: {name: fieldgate}}").ok();
    let mut pod = find(&objects(&[]), "Deployment", "fieldgate")["spec"]["template"].clone();
    pod["metadata"]["name"] = json!("fieldgate");
    assert_eq!(pod["spec"]["containers"][0]["securityContext"]["readOnlyRootFilesystem"], true);

    let pods = "/api/v1/namespaces/chart-restricted/pods?dryRun=All&fieldValidation=Strict";
    let mut lax = pod.clone();
    lax["spec"]["securityContext"] = Value::Null;
    until("the level is enforced", || {
        cluster.api().post(pods, &lax).message().contains("violates PodSecurity")
    });
    cluster.api().post(pods, &pod).ok();
}

#[test]
fn a_pack_that_is_off_leaves_no_trace() {
    let off = ["polardbx", "hazelcast", "gardener", "mesos", "pacemaker"];
    let values = off.map(|pack| format!("packs.{pack}.enabled=false")).join(",");
    let rendered = render(&["--set", &values]).ok();
    assert!(rendered.contains("--pack=none"));
    for group in
        ["polardbx.aliyun.com", "hazelcast.com", "sapcloud.io", "mesos.fieldgate", "pacemaker.fieldgate"]
    {
        assert!(!rendered.contains(group), "{group}");
    }
}

#[test]
fn cert_managers_objects_and_the_service_monitor_refer_to_what_is_rendered() {
    let objects = objects(&[OTHER_OPERATORS]);
    let leaf = &find(&objects, "Certificate", "fieldgate")["spec"];
    let pod = &find(&objects, "Deployment", "fieldgate")["spec"]["template"]["spec"];
    assert_eq!(leaf["secretName"], pod["volumes"][0]["secret"]["secretName"]);
    assert_eq!(leaf["dnsNames"], json!(["fieldgate.fieldgate-system.svc"]));
    let issuer_of =
        |spec: &Value| &find(&objects, "Issuer", spec["issuerRef"]["name"].as_str().unwrap())["spec"];
    let ca = &find(&objects, "Certificate", "fieldgate-ca")["spec"];
    assert_eq!(issuer_of(leaf)["ca"]["secretName"], ca["secretName"]);
    assert_eq!(issuer_of(ca)["selfSigned"], json!({}));
    let annotations =
        &find(&objects, "ValidatingWebhookConfiguration", "fieldgate")["metadata"]["annotations"];
    assert_eq!(annotations["cert-manager.io/inject-ca-from"], "fieldgate-system/fieldgate");
    assert!(objects.iter().all(|object| object["kind"] != "Secret" && object["kind"] != "Role"));

    let (monitor, service) =
        (find(&objects, "ServiceMonitor", "fieldgate"), find(&objects, "Service", "fieldgate"));
    assert_eq!(monitor["metadata"]["labels"]["release"], "prometheus");
    assert_eq!(monitor["spec"]["endpoints"][0]["port"], service["spec"]["ports"][1]["name"]);
    let selector = monitor["spec"]["selector"]["matchLabels"].as_object().unwrap();
    assert!(selector.iter().all(|(key, value)| service["metadata"]["labels"][key] == *value));
}

#[test]
fn the_api_server_and_the_binary_accept_every_option() {
    let client_ca = format!("--set-literal=clientCA={}", Authority::generate().pem());
    let (mut workload, cluster) = confined_release("chart-options", &[EVERY_OPTION, &client_ca]);
    workload.scale(1);

    let pod = &workload.cluster.get("deployment/chart-options")["spec"]["template"];
    let image = format!("mirror.example.com/fieldgate:1.2@sha256:{}", "0123456789abcdef".repeat(4));
    assert_eq!(pod["spec"]["containers"][0]["image"], image);
    assert_eq!(pod["spec"]["dnsPolicy"], "ClusterFirstWithHostNet");
    assert_eq!(pod["spec"]["securityContext"]["runAsUser"], Value::Null);
    assert_eq!(
        [&pod["metadata"]["labels"]["team"], &pod["metadata"]["labels"]["tier"]],
        ["platform", "admission"]
    );
    let exempt = cluster.webhooks("chart-options")[0]["namespaceSelector"]["matchExpressions"].clone();
    assert_eq!(exempt[0]["values"], json!(["kube-system", "chart-options-system"]));
    assert_eq!(exempt[1]["key"], "example.com/unchecked");
    let server = ControlPlane::shared().as_service_account("chart-options-system", "chart-options");
    server.api().get("/apis/networking.k8s.io/v1/ingresses").ok();

    // This API server has no client certificate, so it is turned away, and `Ignore` then admits the write.
    cluster.create(INVALID).ok();
    assert!(workload.service.connections() > 0);
    assert_eq!(workload.replicas[0].metric("reviews_total", &[]), 0.0);
}
