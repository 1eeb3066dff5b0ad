//! What is read, and what is said of the things that are not judged.

use crate::{Project, allowed, denied, hazelcast};

const SECRET: &str = "{apiVersion: v1, kind: Secret, metadata: {name: licence}}";

#[test]
fn a_folder_is_walked_in_order_and_without_what_git_ignores() {
    let project = Project::with(&[
        ("k8s/b.yml", &allowed("b")),
        ("k8s/a/z.YAML", &denied("a")),
        ("k8s/c.json", r#"{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "c"}}"#),
        ("k8s/values.yaml", "replicas: 3"),
        ("k8s/notes.txt", "["),
        ("k8s/.hidden/d.yaml", "["),
        ("k8s/out/e.yaml", "["),
        ("k8s/.gitignore", "out/"),
    ]);
    let run = project.check("./k8s k8s/b.yml -o json");
    assert_eq!((run.code, run.stderr.as_str()), (1, ""));
    assert_eq!(run.rows("results", &["file", "allowed"]), ["k8s/a/z.YAML false", "k8s/b.yml true"]);
    assert_eq!(run.rows("skipped", &["file", "kind"]), ["k8s/c.json Service", "k8s/values.yaml null"]);
}

#[test]
fn a_file_gives_the_same_report_however_it_was_saved() {
    let text = format!("# größe\n{}---\n{}", allowed("a"), denied("b"));
    let project = Project::with(&[("a.yaml", &text)]);
    let expected = project.check("a.yaml").stdout;
    assert!(expected.contains("a.yaml:14:16"), "{expected}");

    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    for content in
        [windows.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), text.trim().into()]
    {
        project.write("a.yaml", content);
        assert_eq!(project.check("a.yaml").stdout, expected);
    }
}

#[test]
fn helm_output_names_the_template() {
    let rendered = format!(
        "---\n# Source: shop/templates/a.yaml\n{}---\n# Source: shop/templates/b.yaml\n{}",
        allowed("a"),
        denied("b")
    );
    let project = Project::with(&[]);
    let text = project.pipe(&rendered, "-").stdout;
    assert!(
        text.contains("--> <stdin>:16:16") && text.contains("= # Source: shop/templates/b.yaml\n"),
        "{text}"
    );
    let templates = project.pipe(&rendered, "- -o json").rows("results", &["template"]);
    assert_eq!(templates, ["shop/templates/a.yaml", "shop/templates/b.yaml"]);
}

#[test]
fn a_reference_is_there_not_there_or_not_checked() {
    let project = Project::with(&[
        ("cache.yaml", &hazelcast("cache", "licenseKeySecretName: licence")),
        ("secret.yaml", SECRET),
        ("empty.yaml", ""),
        ("broken.yaml", "["),
    ]);
    let cases = [
        ("cache.yaml", 0, "1 judged, 0 denied, 0 warned, 0 skipped, 1 not checked"),
        ("cache.yaml secret.yaml", 0, "1 judged, 0 denied, 0 warned, 1 skipped, 0 not checked"),
        (
            "cache.yaml --with secret.yaml -n shop",
            0,
            "1 judged, 0 denied, 0 warned, 0 skipped, 0 not checked",
        ),
        ("cache.yaml --with empty.yaml", 1, "1 judged, 1 denied, 0 warned, 0 skipped, 0 not checked"),
        (
            "cache.yaml --with empty.yaml --action */*-exists=audit",
            0,
            "1 judged, 0 denied, 1 warned, 0 skipped, 0 not checked",
        ),
        (
            "cache.yaml --with broken.yaml",
            2,
            "1 judged, 0 denied, 0 warned, 0 skipped, 1 not checked, 1 error",
        ),
    ];
    for (words, code, summary) in cases {
        let run = project.check(words);
        assert_eq!((run.code, run.summary()), (code, summary), "{words}");
    }
}

#[test]
fn judging_nothing_comes_with_the_reason() {
    let cases = [
        ("# only a comment\n", "", "no document was found"),
        ("replicas: 3\n", "", "no document is a Kubernetes object"),
        (SECRET, "", "no pack or policy in use has rules for v1 Secret"),
        (
            &denied("a"),
            "--pack none",
            "no pack or policy in use has rules for hazelcast.com/v1alpha1 Hazelcast",
        ),
    ];
    for (input, options, why) in cases {
        let run = Project::with(&[]).pipe(input, &format!("- {options}"));
        assert!(
            run.code == 0 && run.stderr.starts_with(&format!("warning: nothing was judged: {why}")),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn a_near_miss_of_a_known_kind_is_pointed_out() {
    let cases = [
        ("hazelcast.com/v1alpha1", "hazelcast", Some(2)),
        ("hazelcast.com/v1alpha1", "Hazelcats", Some(2)),
        ("hazelcast.com/v1", "Hazelcast", Some(1)),
        ("Hazelcast.com/v1alpha1", "Hazelcast", Some(1)),
        ("v1alpha1", "Hazelcast", Some(1)),
        ("hazelcast.com/v1alpha1", "CronHotBackup", None),
        ("example.test/v1alpha1", "Hazelcast", None),
    ];
    for (api_version, kind, line) in cases {
        let input = format!("apiVersion: {api_version}\nkind: {kind}\n---\n{}", allowed("a"));
        let expected = line.map(|line| {
            format!("{line} {api_version} {kind} has no rules and was skipped; did you mean hazelcast.com/v1alpha1 Hazelcast?")
        });
        assert_eq!(
            Project::with(&[]).pipe(&input, "- -o json").rows("warnings", &["line", "message"]),
            Vec::from_iter(expected)
        );
    }
}

#[test]
fn likely_mistakes_are_warnings() {
    let project = Project::with(&[
        ("a.yaml", &allowed("cache")),
        ("b.yaml", &allowed("cache\n  namespace: default")),
        ("c.yaml", &allowed("cache\n  namespace: other")),
        ("d.yaml", &allowed("d").replace("apiVersion", "apiversion")),
        ("e.yaml", &allowed("")),
    ]);
    let run = project.check(". --action hazlecast/*=warn,hazelcast/name-*=off");
    let expected = "\
warning: d.yaml:1:1: this object has no apiVersion
warning: --action \"hazlecast/*\" matches no rule
warning: a.yaml:1:1: Hazelcast cache is defined again at b.yaml:1; the one applied last replaces the rest
warning: e.yaml:4:3: this object has no name
";
    assert_eq!((run.code, run.stderr.as_str()), (0, expected));
}

#[test]
fn a_bare_payload_is_judged_only_as_json_in_a_named_file() {
    let call = "{\"framework_id\": {\"value\": \"f\"},\n \"type\": 7}";
    let project = Project::with(&[("call.json", call), ("values.yaml", "framework_id: {value: f}")]);
    let report = project.check("call.json -o json").json();
    let cause = &report["results"][0]["causes"][0];
    assert_eq!((&cause["field"], &cause["line"], &cause["column"]), (&"type".into(), &2.into(), &10.into()));
    for words in [".", "call.json values.yaml --pack hazelcast"] {
        assert_eq!(project.check(words).summary(), "0 judged, 0 denied, 0 warned, 2 skipped, 0 not checked");
    }
    assert!(project.check("values.yaml").summary().starts_with("0 judged"));
}

#[test]
fn policies_see_the_object_as_the_api_server_would_send_it() {
    let policy = "
apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata: {name: widgets}
spec:
  match: {kinds: [{apiVersion: example.test/v1, kind: Widget}]}
  rules:
  - {field: metadata.namespace, required: true, oneOf: [shop]}
  - {field: spec.size, required: true}
";
    let definition = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.test}
spec:
  group: example.test
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
  - name: v1
    schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer, default: 1}}}}}}
";
    let widget = "{apiVersion: example.test/v1, kind: Widget, metadata: {name: a}, spec: {}}";
    let project = Project::with(&[("policy.yaml", policy), ("crd.yaml", definition), ("a.yaml", widget)]);
    let code = |options: &str| project.check(&format!("a.yaml --policy policy.yaml {options}")).code;
    assert_eq!([code("-n shop --with crd.yaml"), code("-n shop"), code("--with crd.yaml")], [0, 1, 1]);

    project.write("policy.yaml", policy.replace("oneOf", "anyOf"));
    let run = project.check("a.yaml --policy policy.yaml -o json");
    assert_eq!((run.code, run.rows("errors", &["file", "line"])), (2, vec!["policy.yaml 8".to_owned()]));
    let run = project.check("policy.yaml -o json");
    assert_eq!((run.code, &run.json()["results"][0]["causes"][0]["line"]), (1, &8.into()));
}
