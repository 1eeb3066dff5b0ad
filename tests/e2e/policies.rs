//! Policies in a cluster that has the chart, with two replicas.
//!
//! Policies hold for a whole cluster, so the scenarios are the steps of one test.

use std::fs;

use serde_json::{Value, json};

use crate::harness::*;

const REGISTRATION: &str = "fieldgate";
const POLICIES: &str = "/apis/fieldgate.dev/v1alpha1/fieldpolicies";
const ROLE: &str = "/apis/rbac.authorization.k8s.io/v1/clusterroles/fieldgate";
const RELEASE_NAMESPACE: &str = "fieldgate-system";

const VALUES: &str = "
policies:
  shipped:
    owners:
      match: {kinds: [{apiVersion: v1, kind: ServiceAccount}]}
      rules: [{name: owner, field: 'metadata.labels[owner]', required: true}]
rbac:
  extraReads: [{apiGroups: [networking.k8s.io], resources: [ingresses]}]
";

/// What the shipped policy registers.
const SHIPPED: &str = "serviceaccounts CREATE,UPDATE";

const POOLS: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pools.example.com}
spec:
  group: example.com
  names: {kind: Pool, plural: pools}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties: {spec: {type: object, properties: {size: {type: integer}}}}
      subresources: {scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}}
";

#[test]
fn policies_are_in_force_through_the_life_of_a_release() {
    let plane = ControlPlane::start();
    let values = scratch("values").join("values.yaml");
    fs::write(&values, VALUES).unwrap();
    let mut workload = plane.install_chart(RELEASE_NAMESPACE, &["--values", values.to_str().unwrap()]);
    workload.scale(2);
    let cluster = plane.create_namespace("shop");

    a_first_install_enforces_the_policy_in_its_values(&cluster);
    the_registration_follows_a_policy(&cluster);
    helm_upgrades_and_rolls_back(&cluster, &workload);
    wiped_rules_are_restored(&cluster);
    scaling_is_judged(&cluster);
    debugging_and_resizing_are_judged(&cluster);
    a_host_is_unique_across_namespaces(&cluster);
    ready_says_what_a_policy_lacks(&cluster);
    ready_says_when_writes_are_not_sent(&cluster);
    an_invalid_policy_disturbs_nothing(&cluster, &workload);
    replicas_that_disagree_do_not_fight(&cluster, &workload);
    a_restart_admits_nothing_unchecked(&cluster, &mut workload);
    a_role_without_exceptions_still_starts_the_server(&cluster, &workload);
    the_stored_policies_go_with_their_crd(&cluster, &mut workload);
}

fn policy(name: &str, api_version: &str, kind: &str, rules: &str) -> Value {
    json!({
        "apiVersion": "fieldgate.dev/v1alpha1",
        "kind": "FieldPolicy",
        "metadata": {"name": name},
        "spec": {"match": {"kinds": [{"apiVersion": api_version, "kind": kind}]}, "rules": yaml(rules)},
    })
}

/// Creates a policy, and waits until the API server sends it writes.
#[track_caller]
fn enforce(cluster: &Cluster, policy: &Value) {
    cluster.api().post(POLICIES, policy).ok();
    ready(cluster, policy["metadata"]["name"].as_str().unwrap(), "InForce");
    cluster.sync_registrations();
}

/// Waits until the `Ready` condition is up to date and has this reason, and gives its message.
#[track_caller]
fn ready(cluster: &Cluster, name: &str, reason: &str) -> String {
    eventually(&format!("{name} is {reason}"), || {
        let policy = cluster.api().get(&format!("{POLICIES}/{name}")).ok();
        let (status, condition) = (&policy["status"], &policy["status"]["conditions"][0]);
        let is_ready = if reason.starts_with("InForce") { "True" } else { "False" };
        let holds = status["observedGeneration"] == policy["metadata"]["generation"]
            && [&condition["type"], &condition["status"], &condition["reason"]]
                == ["Ready", is_ready, reason];
        if holds { Ok(condition["message"].as_str().unwrap().to_owned()) } else { Err(status.clone()) }
    })
}

fn registered(cluster: &Cluster) -> Vec<String> {
    policy_rules(&cluster.webhooks(REGISTRATION))
}

/// Each rule of the policies' entry, as its resource and operations.
fn policy_rules(webhooks: &[Value]) -> Vec<String> {
    let entry = &webhooks[1];
    assert_eq!(entry["name"], "policies.fieldgate.dev");
    let joined = |list: &Value| serde_json::from_value::<Vec<String>>(list.clone()).unwrap().join(",");
    let rules = entry["rules"].as_array().into_iter().flatten();
    rules.map(|rule| format!("{} {}", joined(&rule["resources"]), joined(&rule["operations"]))).collect()
}

/// Gives the webhooks that had these rules. Another read may differ, as a replica that lags adds its old rules back
/// for a moment.
#[track_caller]
fn until_registered(cluster: &Cluster, expected: &[&str]) -> Vec<Value> {
    eventually(&format!("the rules are {expected:?}"), || {
        let webhooks = cluster.webhooks(REGISTRATION);
        let rules = policy_rules(&webhooks);
        if rules == expected { Ok(webhooks) } else { Err(format!("{rules:?}")) }
    })
}

/// Waits until a dry run of a create is denied by this rule.
#[track_caller]
fn until_denied(cluster: &Cluster, manifest: &str, rule: &str) {
    let object = yaml(manifest);
    let path = format!("{}?dryRun=All", cluster.api().collection(&object, cluster.namespace()));
    eventually(&format!("{rule} denies"), || match cluster.api().post(&path, &object) {
        response if response.message().contains(&format!("[{rule}]")) => Ok(()),
        response => Err(response),
    });
}

/// Takes a verb on a resource out of the server's role, and gives the patch that restores it.
#[track_caller]
fn revoke(cluster: &Cluster, verb: &str, resource: &str) -> Value {
    let rules = cluster.api().get(ROLE).ok()["rules"].take();
    let mut fewer = rules.clone();
    let rule =
        fewer.as_array_mut().unwrap().iter_mut().find(|rule| rule["resources"][0] == resource).unwrap();
    rule["verbs"].as_array_mut().unwrap().retain(|granted| granted != verb);
    let review = json!({"spec": {
        "user": format!("system:serviceaccount:{RELEASE_NAMESPACE}:fieldgate"),
        "resourceAttributes": {"verb": verb, "group": rule["apiGroups"][0], "resource": resource, "name": "fieldgate"},
    }});
    cluster.api().merge_patch(ROLE, &json!({"rules": fewer})).ok();
    until("the permission is gone", || {
        let reviews = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
        cluster.api().post(reviews, &review).ok()["status"]["allowed"] == false
    });
    json!({"rules": rules})
}

const UNOWNED: &str = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: unowned}}";
const SETTINGS: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: fast}}";

fn ingress(host: &str) -> String {
    format!(
        "{{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {{name: web}}, spec: {{rules: [{{host: {host}}}]}}}}"
    )
}

fn a_first_install_enforces_the_policy_in_its_values(cluster: &Cluster) {
    until_registered(cluster, &[SHIPPED]);
    cluster.sync_registrations();
    assert_eq!(cluster.create(UNOWNED).causes(), ["metadata.labels[owner] FieldValueRequired"]);
}

fn the_registration_follows_a_policy(cluster: &Cluster) {
    let typo = policy("modes", "v1", "ConfigMap", "[{field: 'data[mode]', oneOff: [safe]}]");
    assert!(cluster.apply(&typo.to_string()).denied().contains("oneOf"));

    let mut modes = policy("modes", "v1", "ConfigMap", "[{name: safe, field: 'data[mode]', oneOf: [safe]}]");
    cluster.apply(&modes.to_string()).ok();
    until_registered(cluster, &["configmaps CREATE,UPDATE", SHIPPED]);
    until_denied(cluster, SETTINGS, "modes/safe");

    modes["spec"]["match"]["operations"] = json!(["DELETE"]);
    cluster.apply(&modes.to_string()).ok();
    until_registered(cluster, &["configmaps DELETE", SHIPPED]);
    ready(cluster, "modes", "InForce");
    cluster.sync_registrations();
    cluster.create(SETTINGS).ok();
    assert!(cluster.kubectl(&["delete", "configmap/settings"]).denied().contains("[modes/safe]"));

    cluster.kubectl(&["delete", "fieldpolicy/modes"]).ok();
    until_registered(cluster, &[SHIPPED]);
    eventually("the ConfigMap can go", || {
        cluster.api().delete("/api/v1/namespaces/shop/configmaps/settings").result()
    });
}

fn helm_upgrades_and_rolls_back(cluster: &Cluster, workload: &Workload) {
    let changes = ["webhook.timeoutSeconds=9", "policies.shipped.owners.match.kinds[0].apiVersion=v1"];
    let changes =
        format!("--set={},policies.shipped.owners.match.kinds[0].kind=ConfigMap", changes.join(","));
    workload.cluster.helm(&["upgrade", "fieldgate", "charts/fieldgate", "--reuse-values", &changes]).ok();
    assert_eq!(cluster.webhooks(REGISTRATION)[1]["timeoutSeconds"], 9);
    assert_eq!(registered(cluster), [SHIPPED]);
    workload.refresh_mounts();
    until_registered(cluster, &["configmaps CREATE,UPDATE"]);
    until_denied(cluster, SETTINGS, "owners/owner");

    workload.cluster.helm(&["rollback", "fieldgate"]).ok();
    workload.refresh_mounts();
    until_registered(cluster, &[SHIPPED]);
    until_denied(cluster, UNOWNED, "owners/owner");
}

fn wiped_rules_are_restored(cluster: &Cluster) {
    let before = until_registered(cluster, &[SHIPPED]);
    let mut wiped = before.clone();
    wiped[1]["rules"] = json!([]);
    cluster.set_webhooks(REGISTRATION, &wiped);
    assert_eq!(until_registered(cluster, &[SHIPPED]), before);
}

fn scaling_is_judged(cluster: &Cluster) {
    enforce(
        cluster,
        &policy("replicas", "apps/v1", "Deployment", "[{name: few, field: spec.replicas, maximum: 3}]"),
    );
    cluster.kubectl(&["create", "deployment", "web", "--image=registry.example.com/web:1"]).ok();
    assert!(
        cluster.kubectl(&["scale", "deployment/web", "--replicas=4"]).denied().contains("[replicas/few]")
    );
    cluster.kubectl(&["scale", "deployment/web", "--replicas=3"]).ok();
}

fn debugging_and_resizing_are_judged(cluster: &Cluster) {
    let rules = r"
- field: spec.allContainers[name=*]
  rules:
    - {name: registry, field: image, pattern: '^registry\.example\.com/'}
    - {name: cpu, field: 'resources.requests[cpu]', as: Quantity, maximum: 1}
";
    let mut on_pods = policy("pods", "v1", "Pod", rules);
    on_pods["spec"]["match"] = json!({"pods": true});
    enforce(cluster, &on_pods);
    cluster
        .create("{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, labels: {owner: shop}}}")
        .ok();
    let container = "{name: web, image: registry.example.com/web, resources: {requests: {cpu: 1}}}";
    cluster
        .create(&format!(
            "{{apiVersion: v1, kind: Pod, metadata: {{name: web}}, spec: {{containers: [{container}]}}}}"
        ))
        .ok();

    let debug = |image| cluster.kubectl(&["debug", "web", "--profile=general", "--image", image]);
    assert!(debug("busybox").denied().contains("spec.ephemeralContainers[0].image"));
    debug("registry.example.com/tools").ok();
    let more = "{'spec': {'containers': [{'name': 'web', 'resources': {'requests': {'cpu': '2'}}}]}}"
        .replace('\'', "\"");
    assert!(
        cluster
            .kubectl(&["patch", "pod/web", "--subresource=resize", "--patch", &more])
            .denied()
            .contains("[pods/cpu]")
    );
}

fn a_host_is_unique_across_namespaces(cluster: &Cluster) {
    cluster.create(&ingress("shop.example.com")).ok();
    let rules = "[{name: unique, field: 'spec.rules[*].host', unique: AcrossNamespaces}]";
    enforce(cluster, &policy("hosts", "networking.k8s.io/v1", "Ingress", rules));
    let rival = cluster.create_namespace("rival");
    let refusal = rival.create(&ingress("shop.example.com"));
    assert_eq!(refusal.causes(), ["spec.rules[0].host FieldValueDuplicate"]);
    assert!(!refusal.message().replace("shop.example.com", "").contains("shop"), "{refusal}");
    cluster.create(&ingress("shop.example.com").replace("web", "second")).ok();
}

fn ready_says_what_a_policy_lacks(cluster: &Cluster) {
    let rules = "[{name: small, field: spec.size, maximum: 3}, {field: spec.sise, minimum: 1}]";
    cluster.api().post(POLICIES, &policy("pools", "example.com/v1", "Pool", rules)).ok();
    assert_eq!(ready(cluster, "pools", "KindNotInstalled"), "example.com/v1 Pool is not installed");

    cluster.install_crds(POOLS);
    let message = ready(cluster, "pools", "PermissionMissing");
    assert!(message.starts_with("fieldgate may not get pools.example.com, so writes to /scale"), "{message}");
    let pool = "{apiVersion: example.com/v1, kind: Pool, metadata: {name: main}, spec: {size: 1}}";
    until_denied(cluster, &pool.replace("size: 1", "size: 4"), "pools/small");
    assert!(!registered(cluster).concat().contains("pools/scale"));

    cluster.kubectl(&["create", "clusterrole", "pools", "--verb=get", "--resource=pools.example.com"]).ok();
    let account = format!("--serviceaccount={RELEASE_NAMESPACE}:fieldgate");
    cluster.kubectl(&["create", "clusterrolebinding", "pools", "--clusterrole=pools", &account]).ok();
    assert!(ready(cluster, "pools", "InForceWithWarnings").contains("sise"));
    cluster.sync_registrations();
    cluster.create(pool).ok();
    let scale = "/apis/example.com/v1/namespaces/shop/pools/main/scale";
    let refusal = cluster.api().merge_patch(scale, &json!({"spec": {"replicas": 4}}));
    assert_eq!(refusal.causes(), ["spec.size FieldValueInvalid"]);
}

fn ready_says_when_writes_are_not_sent(cluster: &Cluster) {
    let create = |name, version, rules| {
        cluster.api().post(POLICIES, &policy(name, version, "HorizontalPodAutoscaler", rules)).ok();
    };
    let restore = revoke(cluster, "patch", "validatingwebhookconfigurations");
    create("old", "autoscaling/v1", "[{field: spec.maxReplicas, maximum: 9}]");
    assert!(
        ready(cluster, "old", "NotRegistered").starts_with("cannot patch validatingwebhookconfigurations")
    );
    cluster.api().merge_patch(ROLE, &restore).ok();
    ready(cluster, "old", "InForce");

    create("new", "autoscaling/v2", "[{field: metadata.name, reference: {apiVersion: v1, kind: Secret}}]");
    assert!(ready(cluster, "new", "LookupDisabled").contains("--secret-lookups=all"));
    cluster.sync_registrations();
    // Each policy is sent the write in the version that it names.
    let large = "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web},
        spec: {maxReplicas: 10, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}";
    assert_eq!(cluster.create(large).causes(), ["spec.maxReplicas FieldValueInvalid"]);

    let named = "[{field: metadata.name, required: true}]";
    let hooks = policy("hooks", "admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", named);
    for (never_sent, why) in
        [(hooks, "to any webhook"), (policy("bindings", "v1", "Binding", named), "pods/binding")]
    {
        let name = never_sent["metadata"]["name"].as_str().unwrap();
        let created = cluster.api().post(POLICIES, &never_sent);
        assert!(created.status == 201 && created.warnings.concat().contains(why), "{created:?}");
        assert!(ready(cluster, name, "NeverCalled").contains(why));
    }
    for name in ["old", "new", "hooks", "bindings"] {
        cluster.api().delete(&format!("{POLICIES}/{name}")).ok();
    }
}

fn an_invalid_policy_disturbs_nothing(cluster: &Cluster, workload: &Workload) {
    let webhooks = cluster.webhooks(REGISTRATION);
    let mut unguarded = webhooks.clone();
    unguarded[2]["rules"] = json!([]);
    cluster.set_webhooks(REGISTRATION, &unguarded);
    cluster.sync_registrations();
    let broken = json!({"spec": {"rules": [{"field": "spec.size", "pattern": "("}]}});
    cluster.api().merge_patch(&format!("{POLICIES}/pools"), &broken).ok();
    cluster.set_webhooks(REGISTRATION, &webhooks);

    assert!(ready(cluster, "pools", "Invalid").starts_with("spec.rules[0].pattern: "));
    for replica in &workload.replicas {
        until("it is counted", || replica.metric("policies_invalid", &[("source", "cluster")]) == 1.0);
        assert_eq!(replica.metric("policies_in_force", &[("source", "cluster")]), 4.0);
    }
    until_denied(
        cluster,
        "{apiVersion: example.com/v1, kind: Pool, metadata: {name: big}, spec: {size: 4}}",
        "pools/small",
    );
    cluster.api().delete(&format!("{POLICIES}/pools")).ok();
    until("its rules are gone", || !registered(cluster).concat().contains("pools"));
}

fn replicas_that_disagree_do_not_fight(cluster: &Cluster, workload: &Workload) {
    let file = scratch("extra").join("policy.json");
    fs::write(&file, policy("extra", "v1", "LimitRange", "[{field: spec, required: true}]").to_string())
        .unwrap();
    let mut newer = workload.spawn(&["--policy", file.to_str().unwrap()]);
    newer.wait_until_ready();
    until("its rule is registered", || registered(cluster).concat().contains("limitranges"));

    let path = format!("{REGISTRATIONS}/{REGISTRATION}");
    let generation = || cluster.api().get(&path).ok()["metadata"]["generation"].as_u64().unwrap();
    let before = generation();
    std::thread::sleep(std::time::Duration::from_millis(500));
    // Each of the two others may come to its periodic clean-up, which the new one undoes.
    assert!(generation() - before <= 4);
}

fn a_restart_admits_nothing_unchecked(cluster: &Cluster, workload: &mut Workload) {
    workload.scale(0);
    let restore = revoke(cluster, "list", "fieldpolicies");
    let before = registered(cluster);

    let mut replica = workload.spawn(&[]);
    until("it says why it is not ready", || {
        replica.readiness().unwrap_err().contains("cannot list fieldpolicies.fieldgate.dev: forbidden")
    });
    assert_eq!(registered(cluster), before);

    cluster.api().merge_patch(ROLE, &restore).ok();
    replica.wait_until_ready();
    let rival = cluster.within("rival");
    assert_eq!(
        rival.create(&ingress("shop.example.com")).causes(),
        ["spec.rules[0].host FieldValueDuplicate"]
    );
    assert!(
        cluster.kubectl(&["scale", "deployment/web", "--replicas=4"]).denied().contains("[replicas/few]")
    );
    workload.replicas.push(replica);
}

fn a_role_without_exceptions_still_starts_the_server(cluster: &Cluster, workload: &Workload) {
    let mut rules = cluster.api().get(ROLE).ok()["rules"].take();
    for rule in rules.as_array_mut().unwrap() {
        rule["resources"].as_array_mut().unwrap().retain(|resource| resource != "fieldpolicyexceptions");
    }
    cluster.api().merge_patch(ROLE, &json!({"rules": rules})).ok();
    let user = format!("--as=system:serviceaccount:{RELEASE_NAMESPACE}:fieldgate");
    until("the permission is gone", || {
        cluster.kubectl(&["auth", "can-i", "list", "fieldpolicyexceptions", &user]).stdout.trim() == "no"
    });
    workload.spawn(&[]).wait_until_ready();
}

fn the_stored_policies_go_with_their_crd(cluster: &Cluster, workload: &mut Workload) {
    cluster.kubectl(&["delete", "customresourcedefinition/fieldpolicies.fieldgate.dev"]).ok();
    until_registered(cluster, &[SHIPPED]);
    workload.scale(2);
}
