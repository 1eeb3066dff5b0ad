//! The library is put in force over workloads that break it, under the real controllers.

use std::collections::BTreeSet;

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::harness::*;

const EXCEPTIONS: &str = "/apis/fieldgate.dev/v1alpha1/fieldpolicyexceptions";
const RESTRICTED: &str = "pod-security-restricted";
const KINDS: [&str; 4] = ["CronJob", "DaemonSet", "Deployment", "StatefulSet"];

#[test]
fn stored_workloads_keep_their_pods_under_the_restricted_level() {
    let release = Release::take();
    let cluster = release.create_namespace("fleet");
    let image = release.image();
    for kind in KINDS {
        cluster.create(&workload(kind, "old", &image)).ok();
    }
    let first = running_pods(&cluster, 3, &BTreeSet::new());

    release.upgrade(&[&format!("--set=library={{{RESTRICTED},required-labels}}")]).ok();
    new_workloads_are_denied(&cluster, &image);
    cluster.patch("cronjob/old-cronjob", r#"{"spec": {"suspend": false}}"#).ok();

    cluster.kubectl(&["rollout", "restart", "deployments,statefulsets,daemonsets"]).ok();
    let restarted = running_pods(&cluster, 3, &first);
    cluster
        .kubectl(&["scale", "--replicas=2", "deployment/old-deployment", "statefulset/old-statefulset"])
        .ok();
    let scaled = running_pods(&cluster, 5, &first);
    assert!(scaled.is_superset(&restarted));
    cluster.kubectl(&["delete", "pods", "--selector=keeps-running=true", "--wait=false"]).ok();
    running_pods(&cluster, 5, &scaled);
    until("a Job of the CronJob has ended", || {
        !cluster.get("cronjob/old-cronjob")["status"]["lastSuccessfulTime"].is_null()
    });

    a_forged_owner_excuses_nothing(&cluster);
    an_audit_names_each_workload_once(&cluster);
    an_exception_admits_a_workload_until_it_expires(&cluster, &image);
    lists_are_read_from_watches(&release, &cluster);
    cluster
        .kubectl(&["delete", "deployments,statefulsets,daemonsets,cronjobs", "--all", "--wait=false"])
        .ok();
}

/// A workload with no securityContext, which breaks four rules of the restricted level.
fn workload(kind: &str, prefix: &str, image: &str) -> String {
    let name = format!("{prefix}-{}", kind.to_lowercase());
    let template = |args: &[&str], restart_policy: &str| {
        json!({
            "metadata": {"labels": {"app": name, "keeps-running": (restart_policy == "Always").to_string()}},
            "spec": {"containers": [{"name": "main", "image": image, "args": args}], "restartPolicy": restart_policy},
        })
    };
    let (api_version, spec) = if kind == "CronJob" {
        let job = json!({"spec": {"template": template(&["--version"], "Never")}});
        ("batch/v1", json!({"schedule": "* * * * *", "suspend": true, "jobTemplate": job}))
    } else {
        let template = template(&["serve", "--shutdown-delay=0"], "Always");
        ("apps/v1", json!({"selector": {"matchLabels": {"app": name}}, "template": template}))
    };
    let mut workload =
        json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec});
    if kind == "DaemonSet" {
        // One Pod, however many nodes there are.
        let node =
            installed().kubectl(&["get", "pods", "--namespace=fieldgate-system", "--output=json"]).json();
        workload["spec"]["template"]["spec"]["nodeSelector"] =
            json!({"kubernetes.io/hostname": node["items"][0]["spec"]["nodeName"]});
    }
    workload.to_string()
}

fn pods(cluster: &Cluster) -> Vec<Value> {
    let mut list = cluster.api().get("/api/v1/namespaces/fleet/pods?labelSelector=keeps-running%3Dtrue").ok();
    serde_json::from_value(list["items"].take()).unwrap()
}

/// Waits until there are just `count` Pods, which run and are none of the `earlier`, and gives their uids.
#[track_caller]
fn running_pods(cluster: &Cluster, count: usize, earlier: &BTreeSet<String>) -> BTreeSet<String> {
    eventually(&format!("{count} new Pods run"), || {
        let pods = pods(cluster);
        let running = pods.iter().filter(|pod| pod["status"]["phase"] == "Running");
        let uids: BTreeSet<String> =
            running.map(|pod| pod["metadata"]["uid"].as_str().unwrap().to_owned()).collect();
        if pods.len() == count && uids.len() == count && uids.is_disjoint(earlier) {
            return Ok(uids);
        }
        Err(cluster.kubectl(&["get", "pods,events"]))
    })
}

#[track_caller]
fn assert_restricted(response: &Response) {
    assert!(
        response.status == 403 && response.message().contains("[pod-security-restricted/seccomp-set]"),
        "{response}"
    );
}

fn new_workloads_are_denied(cluster: &Cluster, image: &str) {
    let probe = yaml(&workload("Deployment", "probe", image));
    let dry_run = "/apis/apps/v1/namespaces/fleet/deployments?dryRun=All";
    until("the library is in force", || cluster.api().post(dry_run, &probe).status == 403);
    for kind in KINDS {
        assert_restricted(&cluster.create(&workload(kind, "new", image)));
    }
}

fn a_forged_owner_excuses_nothing(cluster: &Cluster) {
    let real = pods(cluster).remove(0);
    let metadata = json!({"name": "forged", "ownerReferences": real["metadata"]["ownerReferences"]});
    let forged = json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": real["spec"]});
    assert_restricted(&cluster.create(&forged.to_string()));
}

fn an_audit_names_each_workload_once(cluster: &Cluster) {
    let audit = ["audit", "--pack=none", "--library", RESTRICTED, "--namespace=fleet", "--output=json"];
    let report: Value = serde_json::from_str(&run(&mut cluster.fieldgate(&audit), "").stdout).unwrap();
    let results = report["results"].as_array().unwrap();
    let reported =
        results.iter().filter(|result| result["causes"] != json!([]) || result["warnings"] != json!([]));
    let mut kinds: Vec<&str> = reported.map(|result| result["kind"].as_str().unwrap()).collect();
    kinds.sort_unstable();
    assert_eq!(kinds, KINDS);
    assert!(results.iter().any(|result| result["kind"] == "Pod"));
}

fn an_exception_admits_a_workload_until_it_expires(cluster: &Cluster, image: &str) {
    let mut exception = yaml(
        "{apiVersion: fieldgate.dev/v1alpha1, kind: FieldPolicyException, metadata: {name: legacy},
          spec: {rules: ['pod-security-*'], objects: [{namespace: fleet, kind: Deployment, name: 'legacy*'}],
                 reason: Is being rewritten, expires: soon}}",
    );
    assert_eq!(cluster.api().post(EXCEPTIONS, &exception).causes(), ["spec.expires FieldValueInvalid"]);
    exception["spec"]["expires"] = "2099-01-01".into();
    cluster.api().post(EXCEPTIONS, &exception).ok();
    let path = format!("{EXCEPTIONS}/legacy");
    let has_reason =
        |reason: &str| cluster.api().get(&path).ok()["status"]["conditions"][0]["reason"] == reason;
    until("the exception is in force", || has_reason("InForce"));
    let table = cluster.kubectl(&["get", "fieldpolicyexceptions", "--no-headers"]).ok();
    let columns: Vec<&str> = table.split_whitespace().take(5).collect();
    assert_eq!(columns, ["legacy", r#"["pod-security-*"]"#, "2099-01-01", "True", "InForce"]);

    let admitted = eventually("it admits the Deployment", || {
        let response = cluster.create(&workload("Deployment", "legacy", image));
        if response.status == 201 { Ok(response) } else { Err(response) }
    });
    assert!(admitted.warnings.join("\n").contains("the exception legacy"), "{admitted:?}");
    assert_restricted(&cluster.create(&workload("StatefulSet", "legacy", image)));
    let before = running_pods(cluster, 6, &BTreeSet::new());

    let expires = (Timestamp::now() + SignedDuration::from_secs(2)).to_string();
    cluster.api().merge_patch(&path, &json!({"spec": {"expires": expires}})).ok();
    until("the exception has expired", || has_reason("Expired"));
    let another = yaml(&workload("Deployment", "legacy-2", image));
    let dry_run = "/apis/apps/v1/namespaces/fleet/deployments?dryRun=All";
    until("it admits no other", || cluster.api().post(dry_run, &another).status == 403);

    // What got in is an old fault from now on.
    cluster.kubectl(&["delete", "pods", "--selector=keeps-running=true", "--wait=false"]).ok();
    running_pods(cluster, 6, &before);
    cluster.api().delete(&path).ok();
}

fn lists_are_read_from_watches(release: &Release, cluster: &Cluster) {
    cluster.patch("cronjob/old-cronjob", r#"{"spec": {"suspend": true}}"#).ok();
    let confined = |labels: Value| {
        let mut pod = yaml(
            "{metadata: {name: confined}, spec: {
              securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}},
              containers: [{name: main, image: 'main:1',
                            securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]}}",
        );
        pod["metadata"]["labels"] = labels;
        cluster.api().post("/api/v1/namespaces/fleet/pods?dryRun=All", &pod)
    };
    let settings = ["--namespace=kube-system", "configmap", "fieldgate-library"];
    release.kubectl(&[&["create"], &settings[..], &["--from-literal=required-labels=team"]].concat()).ok();
    release.kubectl(&["annotate", "namespace/fleet", "fieldgate.dev/required-labels=tier"]).ok();
    until("both lists count", || confined(json!({})).message().contains("must have the labels team, tier"));

    eventually("Pods with no violation cost no lookup", || {
        let before = lookups(release);
        for _ in 0..10 {
            confined(json!({"team": "shop", "tier": "web"})).ok();
        }
        let after = lookups(release);
        assert!(!before.is_empty(), "the owners were looked up");
        if before == after { Ok(()) } else { Err(format!("{before:?} became {after:?}")) }
    });
    release.kubectl(&[&["delete"], &settings[..]].concat()).ok();
}

/// The replicas' counts of their calls to the API server.
fn lookups(release: &Release) -> BTreeSet<String> {
    let mut counts = BTreeSet::new();
    for pod in release.pods() {
        let name = pod["metadata"]["name"].as_str().unwrap();
        let path = format!("/api/v1/namespaces/fieldgate-system/pods/{name}:8080/proxy/metrics");
        let metrics = release.kubectl(&["get", "--raw", &path]).ok();
        let lines = metrics.lines().filter(|line| line.starts_with("fieldgate_lookups_total"));
        counts.extend(lines.map(|line| format!("{name} {line}")));
    }
    counts
}
