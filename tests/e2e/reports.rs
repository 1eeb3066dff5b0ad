//! A cluster's own policies in `audit` and `check`, and the reports that the chart's CronJob keeps.

use serde_json::{Value, json};

use crate::harness::*;

const SYSTEM: &str = "fieldgate-system";

/// The working group's own CRDs are not ours to ship. This variable may name a file that holds them.
const REAL_CRDS: &str = "FIELDGATE_E2E_REPORT_CRDS";

const RULES: &str = r#"
apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata: {name: images}
spec:
  match: {pods: true}
  rules: [{name: registry, field: "spec.allContainers[name=*].image", pattern: '^registry\.example\.com/'}]
---
apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata: {name: teams}
spec:
  match: {kinds: [{apiVersion: v1, kind: Namespace}], objectSelector: {matchLabels: {tenant: "true"}}}
  rules: [{name: label, field: "metadata.labels[team]", required: true}]
---
apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyException
metadata: {name: legacy}
spec: {rules: ["images/*"], objects: [{namespace: shop, name: legacy}], reason: It moves next month}
"#;

pub fn report_crds() -> String {
    let stand_in = |kind: &str, scope: &str| {
        let plural = format!("{}s", kind.to_lowercase());
        let schema =
            json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
        json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": format!("{plural}.wgpolicyk8s.io")},
            "spec": {"group": "wgpolicyk8s.io", "scope": scope, "names": {"kind": kind, "plural": plural},
                     "versions": [{"name": "v1alpha2", "served": true, "storage": true, "schema": schema}]},
        })
    };
    match std::env::var_os(REAL_CRDS) {
        Some(file) => std::fs::read_to_string(file).unwrap(),
        None => format!(
            "{}\n{}",
            stand_in("PolicyReport", "Namespaced"),
            stand_in("ClusterPolicyReport", "Cluster")
        ),
    }
}

/// A workload or a Pod with two containers from the wrong registry.
fn workload(kind: &str, name: &str, owner: Option<&Value>) -> String {
    let containers = json!([{"name": "a", "image": "nginx"}, {"name": "b", "image": "redis"}]);
    let (labels, pod) = (json!({"app": "web"}), json!({"containers": containers}));
    let controller = json!({"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}});
    let (api_version, spec) = if kind == "Pod" { ("v1", pod) } else { ("apps/v1", controller) };
    let owners = Vec::from_iter(owner.map(|owner| {
        let (name, uid) = (&owner["metadata"]["name"], &owner["metadata"]["uid"]);
        json!({"apiVersion": "apps/v1", "kind": owner["kind"], "name": name, "uid": uid, "controller": true})
    }));
    let metadata = json!({"name": name, "labels": labels, "ownerReferences": owners});
    json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec}).to_string()
}

/// A cluster in which the violators are older than the release and its policies.
fn cluster_with_violators() -> (ControlPlane, Workload) {
    let plane = ControlPlane::start();
    for (name, labels) in
        [("shop", &["tenant=true"][..]), ("blog", &["team=blog"]), ("lab", &["unguarded=true"])]
    {
        let cluster = plane.create_namespace(name);
        cluster.kubectl(&[&["label", "namespace", name], labels].concat()).ok();
        let deployment = cluster.create(&workload("Deployment", "web", None)).ok();
        if name == "shop" {
            cluster.create("{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}").ok();
            let replica_set = cluster.create(&workload("ReplicaSet", "web-1", Some(&deployment))).ok();
            cluster.create(&workload("Pod", "web-1-a", Some(&replica_set))).ok();
            cluster.create(&workload("Pod", "legacy", None)).ok();
        }
    }
    plane.within("kube-system").create(&workload("Deployment", "dns", None)).ok();
    let values = json!({
        "audit": {"schedule": "@hourly"},
        "actions": ["teams/*=warn"],
        "webhook": {"namespaceSelector": {"matchExpressions": [{"key": "unguarded", "operator": "DoesNotExist"}]}},
    });
    let release = plane.install_chart(SYSTEM, &[&format!("--set-json={values}")]);
    eventually("the policies are stored", || plane.apply(RULES).result()).ok();
    (plane, release)
}

/// Runs what the CronJob runs, as its ServiceAccount.
fn run_job(plane: &ControlPlane) -> Outcome {
    let job = plane.within(SYSTEM).get("cronjob/fieldgate-audit");
    let pod = &job["spec"]["jobTemplate"]["spec"]["template"]["spec"];
    let args = pod["containers"][0]["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap());
    let account = plane.as_service_account(SYSTEM, pod["serviceAccountName"].as_str().unwrap());
    run(&mut account.fieldgate(&Vec::from_iter(args)), "")
}

/// `namespace kind name policy/rule result` for each result of some reports.
pub fn results(reports: &Value) -> Vec<String> {
    let results =
        reports["items"].as_array().unwrap().iter().flat_map(|report| report["results"].as_array().unwrap());
    let line = |result: &Value| {
        let object = &result["resources"][0];
        let words = [
            &object["namespace"],
            &object["kind"],
            &object["name"],
            &result["policy"],
            &result["rule"],
            &result["result"],
        ];
        Vec::from_iter(words.into_iter().filter_map(Value::as_str)).join(" ")
    };
    results.map(line).collect()
}

pub fn stored_reports(plane: &Cluster) -> Value {
    let kinds = "clusterpolicyreports.v1alpha2.wgpolicyk8s.io,policyreports.v1alpha2.wgpolicyk8s.io";
    plane.kubectl(&["get", kinds, "--all-namespaces", "--output=json"]).json()
}

/// The name, action and count of violators of each policy, as `kubectl get` prints them.
fn columns(plane: &ControlPlane) -> Vec<String> {
    let table = plane.kubectl(&["get", "fieldpolicies"]).ok();
    let (start, end) = (table.find("ACTION").unwrap(), table.find("READY").unwrap());
    let cells = |row: &str| {
        Vec::from_iter(row.split(' ').take(1).chain(row[start..end].split_whitespace())).join(" ")
    };
    table.lines().skip(1).map(cells).collect()
}

#[test]
fn a_clusters_own_rules_are_used_offline_and_reported() {
    let (plane, mut release) = cluster_with_violators();
    stored_policies_are_used_on_request(&plane);

    let without_crds = eventually("the audit's role is in force", || run_job(&plane).result());
    assert!(
        without_crds.stderr.contains("PolicyReport is not installed, so none is written"),
        "{without_crds}"
    );
    assert_eq!(columns(&plane), ["images 2", "teams 1"]);

    plane.install_crds(&report_crds());
    reports_are_written_only_when_they_change(&plane);

    release.scale(1);
    until("the action in force is shown", || columns(&plane) == ["images Deny 1", "teams Warn 1"]);
}

fn stored_policies_are_used_on_request(plane: &ControlPlane) {
    let unused = "warning: the cluster stores 2 policies that were not used; add --cluster-policies\n";
    let audit = run(&mut plane.fieldgate(&["audit"]), "");
    assert_eq!((audit.code, audit.stderr.as_str()), (Some(0), unused));

    let check = |namespace: &str, name: &str, more: &[&str]| {
        let mut command = plane.fieldgate(&[&["check", "-", "--cluster", "-n", namespace], more].concat());
        run(&mut command, &workload("StatefulSet", name, None))
    };
    assert!(check("shop", "new", &[]).stderr.contains(unused));
    let cases = [
        ("shop", "new", 1),
        ("shop", "legacy", 0),
        ("lab", "new", 0),
        ("kube-system", "new", 0),
        ("unborn", "new", 1),
    ];
    for (namespace, name, code) in cases {
        let outcome = check(namespace, name, &["--cluster-policies"]);
        assert_eq!(outcome.code, Some(code), "{outcome}");
    }

    let changed_only = ["check", "-", "--cluster", "--cluster-policies", "--changed-only", "-n", "shop"];
    let summary = run(&mut plane.fieldgate(&changed_only), &workload("Deployment", "web", None)).ok();
    assert!(summary.starts_with("0 judged") && summary.ends_with(" 1 unchanged\n"), "{summary}");
}

fn reports_are_written_only_when_they_change(plane: &ControlPlane) {
    let expected = [
        "Namespace shop teams label warn",
        "blog Deployment web images registry fail",
        "shop Deployment web images registry fail",
        "shop Pod legacy images registry skip",
    ];
    let printed = run(
        &mut plane.fieldgate(&["audit", "--cluster-policies", "--action=teams/*=warn", "-o=policyreport"]),
        "",
    );
    assert_eq!((printed.code, printed.stderr.as_str()), (Some(1), ""));
    assert_eq!(results(&serde_json::from_str(&printed.stdout).unwrap()), expected);
    plane
        .kubectl_with(&["apply", "--dry-run=server", "--validate=strict", "--filename=-"], &printed.stdout)
        .ok();

    assert!(run_job(plane).ok().contains("reports: 3 written, 0 unchanged, 0 deleted"));
    assert_eq!(results(&stored_reports(plane)), expected);

    let state = || (stored_reports(plane), plane.get("fieldpolicies"));
    let before = state();
    assert!(run_job(plane).ok().contains("reports: 0 written, 3 unchanged, 0 deleted"));
    assert_eq!(state(), before);

    plane.within("blog").kubectl(&["delete", "deployment/web", "--wait=false"]).ok();
    plane.within("shop").patch("policyreports.v1alpha2.wgpolicyk8s.io/fieldgate", r#"{"results": []}"#).ok();
    assert!(run_job(plane).ok().contains("reports: 1 written, 1 unchanged, 1 deleted"));
    assert_eq!(results(&stored_reports(plane)), [expected[0], expected[2], expected[3]]);
}
