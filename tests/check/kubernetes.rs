//! `--kubernetes`: what it adds to the report, and what it leaves alone.

use crate::Project;

const DEPLOYMENT: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers: [{name: web, image: web}]
";

const HOST_POD: &str = "\
apiVersion: v1
kind: Pod
metadata: {name: shell, namespace: shop}
spec: {hostPID: true, containers: [{name: shell, image: 'shell:1'}]}
";

fn namespace(labels: &str) -> String {
    let labels = labels.replace('@', "pod-security.kubernetes.io/");
    format!("apiVersion: v1\nkind: Namespace\nmetadata: {{name: shop, labels: {{{labels}}}}}\n")
}

/// The causes and the warnings of the only result, each as `line rule`.
fn findings(project: &Project, words: &str) -> [Vec<String>; 2] {
    let report = project.check(&format!("{words} --kubernetes -o json")).json();
    let [result] = &report["results"].as_array().unwrap()[..] else { panic!("not one result: {report}") };
    ["causes", "warnings"].map(|list| {
        let findings = result[list].as_array().unwrap().iter();
        findings.map(|finding| format!("{} {}", finding["line"], finding["rule"].as_str().unwrap())).collect()
    })
}

#[test]
fn a_changed_selector_is_denied_at_its_line_and_only_under_the_flag() {
    let project = Project::with(&[
        ("old.yaml", DEPLOYMENT),
        ("new.yaml", &DEPLOYMENT.replace("app: web", "app: shop")),
    ]);
    assert_eq!(project.check("new.yaml --old old.yaml").code, 0);
    assert_eq!(
        findings(&project, "new.yaml --old old.yaml"),
        [vec!["7 kubernetes/selector-immutable"], vec![]]
    );

    // A path after the flag is not taken for a release.
    let run = project.check("--old old.yaml --kubernetes new.yaml");
    assert!(run.code == 1 && run.stdout.contains(r#"was "web""#), "{}", run.stdout);
    let lowered = project.check("--old old.yaml --kubernetes new.yaml --action kubernetes/*=warn");
    assert_eq!((lowered.code, lowered.stderr.as_str()), (0, ""));
    assert_eq!(project.check("--kubernetes=latest new.yaml").code, 2);
}

#[test]
fn a_label_that_is_a_number_is_a_cause_in_any_kind() {
    let metadata = "metadata:\n  name: web\n  labels: {version: 1.2}\n";
    for header in ["apiVersion: v1\nkind: ConfigMap\n", "apiVersion: example.test/v1\nkind: Widget\n"] {
        let project = Project::with(&[("a.yaml", &format!("{header}{metadata}"))]);
        assert_eq!(project.check("a.yaml").code, 2);
        assert_eq!(project.check("a.yaml --kubernetes").code, 1);
        assert_eq!(findings(&project, "a.yaml"), [vec!["5 kubernetes/field-type"], vec![]]);
    }
}

#[test]
fn an_object_that_is_too_deep_is_an_error_and_the_rest_is_judged() {
    let deep =
        format!(r#"{{"apiVersion": "v1", "kind": "Pod", "spec": {}{}}}"#, "[".repeat(200), "]".repeat(200));
    let run = Project::with(&[("a.json", &deep), ("b.yaml", DEPLOYMENT)]).check(". --kubernetes -o json");
    assert_eq!((run.code, run.rows("results", &["name"])), (2, vec!["web".to_owned()]));
    assert!(run.rows("errors", &["message"])[0].contains("128"));
}

#[test]
fn no_value_of_a_secret_is_shown() {
    let secret = |fields: &str| {
        format!("apiVersion: v1\nkind: Secret\nmetadata: {{name: a}}\nimmutable: true\n{fields}\n")
    };
    let new = secret("data: {a: hunter2, b: aHVudGVyMw==}\nstringData: {c: hunter4, d: 5551212}\ne: hunter5");
    let project = Project::with(&[
        ("new.yaml", &new),
        ("old.yaml", &secret("data: {b: aHVudGVyNg==, c: aHVudGVyNw==}")),
    ]);
    for format in ["text", "json", "sarif", "junit", "github"] {
        let run = project.check(&format!("new.yaml --old old.yaml --kubernetes -o {format}"));
        let is_shown = ["hunter", "aHVudGVy", "5551212"].iter().any(|value| run.stdout.contains(value));
        assert!(run.code == 1 && run.stdout.contains("stringData[c]") && !is_shown, "{}", run.stdout);
    }
}

#[test]
fn pod_security_denies_a_pod_and_warns_of_a_workload() {
    let workload = DEPLOYMENT.replace("      containers", "      hostPID: true\n      containers");
    let project = Project::with(&[("pod.yaml", HOST_POD), ("web.yaml", &workload)]);
    let under = |labels: &str, words: &str| {
        project.write("namespace.yaml", namespace(labels));
        findings(&project, &format!("{words} -n shop --with namespace.yaml"))
    };
    let (none, at) =
        (Vec::<String>::new, |line: u32| vec![format!("{line} pod-security-baseline/host-namespaces")]);
    assert_eq!(under("@enforce: baseline", "pod.yaml"), [at(4), none()]);
    assert_eq!(under("@enforce: baseline, @warn: baseline", "pod.yaml"), [at(4), none()]);
    assert_eq!(under("@enforce: privileged, @warn: baseline", "pod.yaml"), [none(), at(4)]);
    assert_eq!(under("@audit: baseline", "pod.yaml"), [none(), none()]);
    assert_eq!(under("@enforce: baseline", "web.yaml"), [none(), at(12)]);
    assert_eq!(under("@enforce: baseline", "pod.yaml --action pod-security-*=warn"), [none(), at(4)]);

    // An update is judged only for a new image, and then without a ratchet.
    assert_eq!(under("@enforce: baseline", "pod.yaml --old pod.yaml"), [none(), none()]);
    project.write("old.yaml", HOST_POD.replace("shell:1", "shell:0"));
    assert_eq!(under("@enforce: baseline", "pod.yaml --old old.yaml"), [at(4), none()]);

    project.write(
        "pod.yaml",
        HOST_POD
            .replace("hostPID: true, ", "")
            .replace("'}", "', livenessProbe: {tcpSocket: {host: a, port: 1}}}"),
    );
    assert_eq!(under("@enforce: baseline, @enforce-version: v1.33", "pod.yaml"), [none(), none()]);
    assert_eq!(
        under("@enforce: baseline, @enforce-version: v1.34", "pod.yaml")[0],
        ["4 pod-security-baseline/host-probes"]
    );
}
