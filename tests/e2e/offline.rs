//! `check` and `audit` beside a real API server.

use rayon::prelude::*;
use serde_json::Value;

use crate::harness::*;

const HAZELCASTS: &str = "hazelcasts.hazelcast.com";
const SECRET: &str = "{apiVersion: v1, kind: Secret, metadata: {name: licence}}";

fn hazelcast(name: &str, spec: &str) -> String {
    format!(
        "---\napiVersion: hazelcast.com/v1alpha1\nkind: Hazelcast\nmetadata: {{name: {name}}}\nspec: {spec}\n"
    )
}

/// The exit code and the JSON report of a command.
fn report(cluster: &Cluster, args: &[&str], input: &str) -> (i32, Value) {
    let outcome = run(cluster.fieldgate(args).args(["--output=json"]), input);
    (outcome.code.unwrap(), serde_json::from_str(&outcome.stdout).unwrap())
}

/// The causes of a result, as the webhook words them.
fn causes(result: &Value) -> Vec<String> {
    let line = |cause: &Value| {
        let [field, message, rule] = ["field", "message", "rule"].map(|key| cause[key].as_str().unwrap());
        format!("{field}: {message} [{rule}]")
    };
    result["causes"].as_array().unwrap().iter().map(line).collect()
}

/// Gives a manifest to `check --cluster` and then to `kubectl apply`, which must find the same `count` of causes.
#[track_caller]
fn assert_same_causes(cluster: &Cluster, manifest: &str, operation: &str, count: usize) {
    let (code, report) = report(cluster, &["check", "-", "--cluster", "-n", cluster.namespace()], manifest);
    let offline = causes(&report["results"][0]);
    assert_eq!((code, offline.len()), (i32::from(count > 0), count), "{report}");
    assert_eq!(report["results"][0]["operation"], operation);

    let applied = cluster.apply(manifest);
    let denial = if count > 0 { applied.denied() } else { applied.ok() };
    let lines = denial.lines().filter(|line| line.ends_with(']'));
    let online: Vec<&str> = lines.map(|line| line.trim_start_matches([' ', '*', '-'])).collect();
    assert_eq!(online, offline);
}

#[test]
fn check_gives_the_causes_of_the_webhook() {
    let mut webhook = Webhook::new(ControlPlane::shared(), "offline-same").args(&["--cluster"]);
    webhook.start(&[HAZELCASTS, "polardbxclusters.polardbx.aliyun.com"]);
    let cluster = &webhook.cluster;
    cluster.create(SECRET).ok();

    // Each depends on how kubectl reads YAML: octal, `yes`, a merge key, a float.
    let wan = "{advancedNetwork: {wan: [&a {port: 5701}, {<<: *a, name: b}]}}";
    let database = "apiVersion: polardbx.aliyun.com/v1\nkind: PolarDBXCluster\nmetadata: {name: a}\n\
                    spec: {protocolVersion: 5.7, privileges: [{username: no}]}";
    let creates = [
        (hazelcast("a", "{clusterSize: 0500, sql: {catalogPersistenceEnabled: yes}}"), 2),
        (hazelcast("a", wan), 3),
        (hazelcast("a", "{licenseKeySecretName: missing}"), 1),
        (database.to_owned(), 2),
        (hazelcast("a", "{clusterSize: 0400, licenseKeySecretName: licence}"), 0),
    ];
    for (manifest, count) in &creates {
        assert_same_causes(cluster, manifest, "CREATE", *count);
    }

    // A field that another writer set survives an apply, and one that the last apply named does not.
    cluster.create(&hazelcast("other", "{highAvailabilityMode: NODE}")).ok();
    assert_same_causes(cluster, &hazelcast("other", "{clusterSize: 5}"), "UPDATE", 0);
    assert_same_causes(cluster, &hazelcast("other", "{highAvailabilityMode: ZONE}"), "UPDATE", 1);
    assert_same_causes(cluster, &hazelcast("other", "{highAvailabilityMode: NODE}"), "UPDATE", 0);
    assert_same_causes(cluster, &hazelcast("other", "{clusterSize: 5}"), "UPDATE", 1);

    let stored = cluster.kubectl(&["get", "hazelcasts,secrets", "--output=yaml"]).ok();
    let summary = run(&mut fieldgate(&["check", "-", "--hazelcast-operator=5.12"]), &stored).ok();
    assert_eq!(summary, "2 judged, 0 denied, 0 warned, 1 skipped, 0 not checked\n");
}

#[test]
fn audit_finds_the_violators_among_two_thousand_objects() {
    let cluster = ControlPlane::shared().create_namespace("offline-many");
    cluster.create(SECRET).ok();
    let object = |number: usize| {
        let spec = match number {
            0 | 777 => "{clusterSize: 301}",
            1999 => "{licenseKeySecretName: missing}",
            _ => "{licenseKeySecretName: licence}",
        };
        yaml(&hazelcast(&format!("cache-{number:04}"), spec))
    };
    let collection = cluster.api().collection(&object(0), cluster.namespace());
    let writers = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
    writers.install(|| {
        (0..2000).into_par_iter().for_each(|it| drop(cluster.api().post(&collection, &object(it)).ok()))
    });

    let (code, report) = report(&cluster, &["audit", "-n", cluster.namespace()], "");
    let results = report["results"].as_array().unwrap();
    let denied: Vec<&Value> =
        results.iter().filter(|it| it["allowed"] == false).map(|it| &it["name"]).collect();
    assert_eq!((code, results.len()), (1, 2000), "{}", report["errors"]);
    assert_eq!(denied, ["cache-0000", "cache-0777", "cache-1999"]);
}

#[test]
fn audit_names_a_missing_permission_and_judges_the_rest() {
    let plane = ControlPlane::shared();
    let cluster = plane.create_namespace("offline-rights");
    let rbac = "apiVersion: rbac.authorization.k8s.io/v1, metadata: {name: auditor}";
    let manifests = [
        hazelcast("large", "{clusterSize: 301}"),
        "{apiVersion: v1, kind: ServiceAccount, metadata: {name: auditor}}".to_owned(),
        format!(
            "{{{rbac}, kind: Role, rules: [{{apiGroups: [hazelcast.com], resources: [hazelcasts, hotbackups, maps], verbs: [list]}}]}}"
        ),
        format!(
            "{{{rbac}, kind: RoleBinding, roleRef: {{kind: Role, name: auditor}}, subjects: [{{kind: ServiceAccount, name: auditor}}]}}"
        ),
    ];
    manifests.iter().for_each(|manifest| drop(cluster.create(manifest).ok()));
    let auditor = plane.as_service_account(cluster.namespace(), "auditor");

    let mut audit =
        fieldgate(&["audit", "--pack=polardbx,hazelcast", "-n", cluster.namespace(), "--kubeconfig"]);
    audit.arg(auditor.kubeconfig());
    let outcome = eventually("the role is in force", || {
        let outcome = run(&mut audit, "");
        if outcome.stdout.contains("1 judged, 1 denied") { Ok(outcome) } else { Err(outcome) }
    });
    assert!(outcome.stdout.contains(" --> Hazelcast offline-rights/large\n"), "{outcome}");
    assert_eq!(outcome.code, Some(2));
    assert_eq!(
        outcome.stderr,
        "error: cannot list polardbxclusters.polardbx.aliyun.com: forbidden\n\
         error: cannot list polardbxparameters.polardbx.aliyun.com: forbidden\n"
    );
}

#[test]
fn audit_finds_duplicates_across_namespaces_and_passes_over_missing_kinds() {
    let plane = ControlPlane::shared();
    for (namespace, host) in [("offline-a", "shop"), ("offline-b", "shop"), ("offline-c", "blog")] {
        let ingress = format!(
            "{{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {{name: a}}, spec: {{rules: [{{host: {host}.offline.test}}]}}}}"
        );
        plane.create_namespace(namespace).create(&ingress).ok();
    }
    let policy = "{apiVersion: fieldgate.dev/v1alpha1, kind: FieldPolicy, metadata: {name: hosts}, spec: {
        match: {kinds: [{apiVersion: networking.k8s.io/v1, kind: Ingress}, {apiVersion: absent.test/v1, kind: Absent}]},
        rules: [{field: 'spec.rules[*].host', unique: Cluster}]}}";

    let (code, report) = report(plane, &["audit", "--pack=none", "--policy=-"], policy);
    let ours = report["results"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["namespace"].to_string().contains("offline-"));
    assert_eq!(ours.map(|result| causes(result).len()).collect::<Vec<_>>(), [1, 1, 0]);
    assert_eq!((code, report["errors"].to_string()), (1, "[]".to_owned()));
}
