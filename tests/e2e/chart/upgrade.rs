//! From the last release to this tree and back, with what a user of that release has stored.

use std::path::PathBuf;

use super::*;

const EVERY_CHECK: &str = include_str!("../../released/inputs/policy.yaml");
const ROUTE: &str = include_str!("../../released/inputs/route.yaml");
const MESOS_AND_PACEMAKER: &str = include_str!("../../released/inputs/stored.yaml");

const ROUTES: &str = "/apis/example.com/v1/namespaces/default/routes";

/// It cannot deny, so this tree registers it in an entry that 0.1.0 does not know.
const WARNING_POLICY: &str = "
apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata: {name: advice}
spec:
  action: Warn
  match: {kinds: [{apiVersion: v1, kind: ConfigMap}]}
  rules: [{name: owner, field: 'data[owner]', required: true}]";

const VALUES: &str = r#"--set-json={
  "rbac": {"extraReads": [
    {"apiGroups": ["example.com"], "resources": ["routes"]},
    {"apiGroups": [""], "resources": ["configmaps"]}
  ]},
  "policies": {"shipped": {"accounts": {
    "match": {"kinds": [{"apiVersion": "v1", "kind": "ServiceAccount"}]},
    "rules": [{"name": "no-token", "field": "automountServiceAccountToken", "oneOf": [false]}]
  }}}
}"#;

/// A change to the `spec` of the stored Route, for each rule of `EVERY_CHECK` that denies.
const BREACHES: [(&str, &str); 21] = [
    ("required", "{owner: null}"),
    ("forbidden", "{debug: true}"),
    ("one-of", "{protocol: FTP}"),
    ("pattern", "{owner: root}"),
    ("bounds", "{weight: 0}"),
    ("immutable", "{class: private}"),
    ("set", "{address: 192.0.2.9}"),
    ("increase", "{version: v1.1.9}"),
    ("decrease", "{timeout: 1m}"),
    ("quantity", "{buffer: 1025Mi}"),
    ("append", "{zones: [b, c]}"),
    ("in", "{entry: absent}"),
    ("reference", "{settings: absent}"),
    ("unique-in-object", "{steps: [{name: accept}, {name: accept}]}"),
    ("unique-in-namespace", "{path: /taken}"),
    ("unique-in-cluster", "{address: 192.0.2.2}"),
    ("unique-across-namespaces", "{host: taken.example.com}"),
    ("acyclic", "{steps: [{name: accept, after: [accept]}]}"),
    ("expression", "{buffer: '512'}"),
    ("transition", "{weight: 21}"),
    ("nested", "{steps: [{name: accept}, {name: retry}]}"),
];

#[test]
#[ignore = "it needs the last release, so tests/e2e/upgrade runs it"]
fn an_upgrade_and_a_rollback_lose_no_write_no_object_and_no_verdict() {
    let [released_binary, released_chart] =
        ["FIELDGATE_RELEASED_BINARY", "FIELDGATE_RELEASED_CHART"].map(|name| {
            std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set; use tests/e2e/upgrade"))
        });
    let plane = new_cluster();
    plane.install_crds(&include_str!("../fixtures/routes-crd.yaml").replace("GROUP", "example.com"));
    plane
        .within(NAMESPACE)
        .helm(&["install", "fieldgate", &released_chart, "--create-namespace", VALUES])
        .ok();
    let mut workload = Workload::find(&plane, NAMESPACE);
    let this_binary = std::mem::replace(&mut workload.binary, PathBuf::from(&released_binary));
    workload.scale(2);

    store_objects(&plane);
    wait_for_policies(&plane, &workload);
    let (objects, released_verdicts, entries) = (stored(&plane), verdicts(&plane), entry_names(&plane));
    let assert_nothing_changed = |workload: &Workload| {
        wait_for_policies(&plane, workload);
        assert_eq!(stored(&plane), objects);
        assert_eq!(verdicts(&plane), released_verdicts);
    };

    // The manual's first step: this tree audits a cluster that the release still runs in.
    let audit = run(&mut plane.fieldgate(&["audit", "--cluster-policies"]), "");
    assert!(audit.code == Some(1) && audit.stdout.contains("[every-check/forbidden]"), "{audit}");

    // With --reuse-values, the new templates get none of the new chart's defaults.
    workload.binary.clone_from(&this_binary);
    roll_under_traffic(&plane, &mut workload, &["upgrade", "fieldgate", CHART, "--reuse-values"]);
    assert_nothing_changed(&workload);
    assert_ne!(entry_names(&plane), entries, "the rollback must meet numbered entries");

    workload.binary = released_binary.into();
    roll_under_traffic(&plane, &mut workload, &["rollback", "fieldgate"]);
    assert_nothing_changed(&workload);
    remove_numbered_entries(&plane);
    assert_eq!(entry_names(&plane), entries);
    assert_nothing_changed(&workload);

    // The rollback has kept the CRDs that only this tree has.
    workload.binary = this_binary;
    roll_under_traffic(&plane, &mut workload, &["upgrade", "fieldgate", CHART, VALUES]);
    assert_nothing_changed(&workload);
}

fn store_objects(cluster: &Cluster) {
    cluster.create("{apiVersion: v1, kind: ConfigMap, metadata: {name: routing}}").ok();
    cluster.create(&route("neighbour", "path: /taken")).ok();
    let elsewhere = cluster.create_namespace("elsewhere");
    elsewhere.create(&route("stranger", "address: 192.0.2.2, host: taken.example.com")).ok();
    // It is older than the policy that it breaks, and must stay editable.
    cluster.create(&route("faulty", "debug: true")).ok();
    for manifests in [ROUTE, MESOS_AND_PACEMAKER, EVERY_CHECK, WARNING_POLICY] {
        cluster.apply(manifests).ok();
    }
}

fn route(name: &str, spec: &str) -> String {
    let metadata = format!("{{name: {name}, labels: {{judged: 'yes', team: web}}}}");
    format!("{{apiVersion: example.com/v1, kind: Route, metadata: {metadata}, spec: {{owner: web, {spec}}}}}")
}

/// Waits until each replica has loaded all three policies, and the API server calls it for them.
#[track_caller]
fn wait_for_policies(cluster: &Cluster, workload: &Workload) {
    for replica in &workload.replicas {
        until("every policy is in force", || replica.metric("policies_in_force", &[]) >= 3.0);
        assert!(replica.metric("policies_invalid", &[]) < 1.0, "{}", replica.log());
    }
    for name in ["every-check", "advice"] {
        eventually("the policy is ready", || {
            let policy =
                cluster.api().get(&format!("/apis/fieldgate.dev/v1alpha1/fieldpolicies/{name}")).ok();
            let conditions = policy["status"]["conditions"].as_array().cloned().unwrap_or_default();
            let is_ready = |condition: &Value| condition["type"] == "Ready" && condition["status"] == "True";
            if conditions.iter().any(is_ready) { Ok(()) } else { Err(policy["status"].clone()) }
        });
    }
    cluster.sync_registrations();
}

/// Runs helm and replaces the replicas. Meanwhile no good write may fail, and no bad one may get in.
#[track_caller]
fn roll_under_traffic(cluster: &Cluster, workload: &mut Workload, helm: &[&str]) {
    let writers =
        [VALID, &route("any", "settings: routing")].map(|object| Traffic::start(cluster, object, 1));
    let dry_run = format!("{ROUTES}/shop?dryRun=All");
    let breaches = std::thread::scope(|scope| {
        let rollout = scope.spawn(|| {
            workload.cluster.helm(helm).ok();
            workload.roll();
        });
        let mut count = 0;
        while !rollout.is_finished() {
            let response = cluster.api().merge_patch(&dry_run, &json!({"spec": {"debug": true}}));
            assert_eq!(response.causes(), ["spec.debug FieldValueForbidden"]);
            count += 1;
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        count
    });
    let writes: usize = writers.into_iter().map(Traffic::assert_none_failed).sum();
    println!("helm {}: {writes} writes succeeded, and {breaches} bad ones were denied", helm[0]);
}

/// What must not change: our custom resources as they were written, and the certificates.
fn stored(cluster: &Cluster) -> Value {
    let mut objects = cluster.get("fieldpolicies,mesos,pacemakerclusters")["items"].take();
    assert_eq!(objects.as_array().unwrap().len(), 7);
    for object in objects.as_array_mut().unwrap() {
        object["status"].take();
        object["metadata"]["resourceVersion"].take();
    }
    let certificates = cluster.within(NAMESPACE).get("secret/fieldgate-certificates")["data"].take();
    assert!(certificates["tls.key"].is_string());
    json!([objects, certificates])
}

/// Tries writes of each sort as dry runs, asserts how each ends, and gives the causes of the denials.
fn verdicts(cluster: &Cluster) -> Vec<Vec<String>> {
    let api = cluster.api();
    let edit = |name: &str, spec: &str| {
        api.merge_patch(&format!("{ROUTES}/{name}?dryRun=All"), &json!({"spec": yaml(spec)}))
    };
    let create = |manifest: &str| {
        let object = yaml(manifest);
        api.post(&format!("{}?dryRun=All", api.collection(&object, "default")), &object)
    };

    edit("shop", "{weight: 20, version: v1.10.0, timeout: 5s, zones: [c, b, a], trace: true}").ok();
    api.delete(&format!("{ROUTES}/shop?dryRun=All")).ok();
    create(VALID).ok();
    let relabel = ["label", "--dry-run=server", "--filename=-", "team=web"];
    cluster.kubectl_with(&relabel, MESOS_AND_PACEMAKER).ok();
    let pacemaker = MESOS_AND_PACEMAKER.rsplit("\n---\n").next().unwrap();
    create(&pacemaker.replace("name: shop", "name: copy")).ok();
    let call = MESOS_AND_PACEMAKER.split("\n---\n").nth(3).unwrap().replace("run-report", "again");
    create(&call.replace("report.1", "report.2")).ok();

    let warned = [
        ("every-check/warned", edit("shop", "{legacy: true}")),
        ("every-check/forbidden", edit("faulty", "{weight: 1}")),
        ("advice/owner", create("{apiVersion: v1, kind: ConfigMap, metadata: {name: ownerless}}")),
    ];
    for (rule, response) in warned {
        assert!(response.warnings.iter().any(|warning| warning.contains(rule)), "{rule}: {response:?}");
        response.ok();
    }

    let account =
        "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}, automountServiceAccountToken: true}";
    let mut denied = vec![
        ("accounts/no-token]".to_owned(), create(account)),
        ("hazelcast/".to_owned(), create(INVALID)),
        ("mesos/".to_owned(), create(&call.replace("{value: 512}", "{value: 65536}"))),
        (
            "pacemaker/".to_owned(),
            create(&pacemaker.replace("name: shop", "name: b").replace("cpu: 6", "cpu: 9")),
        ),
    ];
    denied.extend(BREACHES.map(|(rule, spec)| (format!("every-check/{rule}]"), edit("shop", spec))));
    for (rule, response) in &denied {
        assert!(response.message().contains(&format!("[{rule}")), "{rule}: {response}");
    }
    denied.iter().map(|(_, response)| response.causes()).collect()
}

fn entry_names(cluster: &Cluster) -> Vec<String> {
    cluster.webhooks("fieldgate").iter().map(|entry| entry["name"].as_str().unwrap().to_owned()).collect()
}

/// The step that `docs/guides/upgrading.md` gives for after a rollback.
fn remove_numbered_entries(cluster: &Cluster) {
    for name in entry_names(cluster).iter().filter(|name| name.ends_with(".policies.fieldgate.dev")) {
        let patch = format!("{{\"webhooks\": [{{\"name\": \"{name}\", \"$patch\": \"delete\"}}]}}");
        cluster.kubectl(&["patch", "validatingwebhookconfiguration/fieldgate", "--patch", &patch]).ok();
    }
}
