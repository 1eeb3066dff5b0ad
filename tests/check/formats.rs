//! The five output formats.

use serde_json::json;

use crate::{Project, Run, allowed, denied, hazelcast};

const FORMATS: [&str; 5] = ["text", "json", "sarif", "junit", "github"];
const MESSAGE: &str = "Hazelcast default/cache: spec.clusterSize: Invalid value: 301: must be at most 300";

fn sample(format: &str) -> Run {
    let service = "{apiVersion: v1, kind: Service, metadata: {name: cache}}";
    let manifests = [&*denied("cache"), &allowed("grid"), service].join("---\n");
    Project::with(&[("my cache.yaml", &manifests), ("broken.yaml", "\na: [")])
        .check(&format!(". -o {format}"))
}

#[test]
fn text_is_like_a_compilers() {
    let expected = "\
error[hazelcast/cluster-size-limit]: spec.clusterSize: Invalid value: 301: must be at most 300
 --> my cache.yaml:6:16
  |
6 |   clusterSize: 301
  |                ^^^
  = in Hazelcast default/cache

2 judged, 1 denied, 0 warned, 1 skipped, 0 not checked, 1 error
";
    let run = sample("text");
    assert_eq!(run.stdout, expected);
    assert_eq!(run.stderr, "error: broken.yaml:2:4: invalid YAML: unclosed bracket '['\n");
}

#[test]
fn colour_can_be_forced_and_refused() {
    let project = Project::with(&[("a.yaml", &denied("a"))]);
    let is_coloured = |variables: &[&str]| {
        Run::of(project.fieldgate("check a.yaml").envs(variables.iter().map(|name| (name, "1"))))
            .stdout
            .contains('\x1b')
    };
    assert_eq!(
        [&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(is_coloured),
        [false, true, false]
    );
}

#[test]
fn json_has_the_documented_keys() {
    let result = |name, causes: serde_json::Value| {
        json!({"apiVersion": "hazelcast.com/v1alpha1", "kind": "Hazelcast", "namespace": "default", "name": name,
               "operation": "CREATE", "file": "my cache.yaml", "allowed": causes == json!([]), "causes": causes, "warnings": []})
    };
    let cause = json!({"rule": "hazelcast/cluster-size-limit", "field": "spec.clusterSize", "reason": "FieldValueInvalid",
                       "message": "Invalid value: 301: must be at most 300", "line": 6, "column": 16});
    let expected = json!({
        "results": [result("cache", json!([cause])), result("grid", json!([]))],
        "skipped": [{"apiVersion": "v1", "kind": "Service", "name": "cache", "file": "my cache.yaml"}],
        "errors": [{"file": "broken.yaml", "line": 2, "column": 4, "message": "invalid YAML: unclosed bracket '['"}],
        "warnings": [],
        "summary": {"judged": 2, "denied": 1, "warned": 0, "skipped": 1, "notChecked": 0, "errors": 1},
    });
    assert_eq!(sample("json").json(), expected);
}

#[test]
fn sarif_has_results_rules_and_notifications() {
    let run = &sample("sarif").json()["runs"][0];
    let place = json!({"artifactLocation": {"uri": "my%20cache.yaml"},
                       "region": {"startLine": 6, "startColumn": 16, "endLine": 6, "endColumn": 19}});
    let object = json!({"fullyQualifiedName": "Hazelcast default/cache", "kind": "resource"});
    let result = json!({"ruleId": "hazelcast/cluster-size-limit", "level": "error", "message": {"text": MESSAGE},
                        "locations": [{"physicalLocation": place, "logicalLocations": [object]}]});
    assert_eq!(run["results"], json!([result]));
    assert_eq!(run["tool"]["driver"]["rules"][0]["id"], result["ruleId"]);
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
    assert_eq!(run["invocations"][0]["toolExecutionNotifications"][0]["level"], "error");
    assert_eq!(Project::with(&[]).pipe(&allowed("a"), "- -o sarif").json()["runs"][0]["results"], json!([]));
}

#[test]
fn sarif_doubles_braces() {
    let report = Project::with(&[]).pipe(&denied("'a{0}'"), "- -o sarif").json();
    let text = report["runs"][0]["results"][0]["message"]["text"].as_str().unwrap();
    assert!(text.starts_with("Hazelcast default/a{{0}}: ") && !text.contains("a{0}"), "{text}");
}

#[test]
fn junit_has_a_test_for_each_object_and_error() {
    let xml = sample("junit").stdout;
    let document = roxmltree::Document::parse(&xml).unwrap();
    let counts = ["tests", "failures", "errors"].map(|name| document.root_element().attribute(name).unwrap());
    assert_eq!(counts, ["3", "1", "1"]);
    let failure = document.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    assert_eq!(
        failure.text().unwrap(),
        format!("my cache.yaml:6:16: {MESSAGE} [hazelcast/cluster-size-limit]")
    );
}

#[test]
fn github_annotates_lines() {
    let expected = format!(
        "::error file=my cache.yaml,line=6,col=16,title=hazelcast/cluster-size-limit::\
         my cache.yaml:6:16: {MESSAGE} [hazelcast/cluster-size-limit]\n\
         ::error file=broken.yaml,line=2,col=4,title=fieldgate::broken.yaml:2:4: invalid YAML: unclosed bracket '['\n\
         2 judged, 1 denied, 0 warned, 1 skipped, 0 not checked, 1 error\n"
    );
    assert_eq!(sample("github").stdout, expected);
}

#[test]
fn hostile_text_stays_text() {
    let name = "a\n::stop-commands::x\r\u{1b}[2J\u{9b}%0A]]><b>&\"[c](d)\u{fffe}";
    let quoted = json!(name).to_string().replace('\u{9b}', r"\x9b").replace('\u{fffe}', r"\ufffe");
    let manifest = hazelcast(&quoted, &format!("{{{quoted}: 1, {quoted}: 2}}"));
    let project = Project::with(&[("a,line=9::\n\u{1b}[2J<.yaml", &manifest)]);
    let output = |format: &str| {
        // Otherwise the stream would take out any escape sequence that got through.
        let run = Run::of(project.fieldgate(&format!("check . -o {format}")).env("CLICOLOR_FORCE", "1"));
        for text in [&run.stdout, &run.stderr] {
            let hostile = ["\u{1b}[2J", "\u{9b}", "\r", "\n::stop"];
            assert!(run.code == 1 && !hostile.iter().any(|it| text.contains(it)), "{format}: {text}");
        }
        run
    };
    let [_, json, sarif, junit, github] = FORMATS.map(output);
    assert_eq!(json.json()["results"][0]["name"], name);
    assert!(!sarif.json()["runs"][0]["results"][0]["message"]["text"].as_str().unwrap().contains("]("));
    assert!(
        !roxmltree::Document::parse(&junit.stdout).unwrap().descendants().any(|node| node.has_tag_name("b"))
    );
    assert!(
        github.stdout.starts_with(r"::error file=a%2Cline=9%3A%3A\n\x1b[2J<.yaml,line=4,col=9,"),
        "{}",
        github.stdout
    );
    assert!(github.stdout.lines().count() == 3 && !github.stdout.contains("%0A"), "{}", github.stdout);
}

#[test]
fn no_format_shows_a_secret() {
    let policy = "{apiVersion: fieldgate.dev/v1alpha1, kind: FieldPolicy, metadata: {name: secrets}, spec: {
        match: {kinds: [{apiVersion: v1, kind: Secret}]},
        rules: [{field: 'data[*]', pattern: '^x'}, {field: data, forbidden: true}, {field: type, oneOf: [x]}]}}";
    let secret = r#"{"apiVersion":"v1","kind":"Secret","metadata":{"name":"a"},"stringData":{"k":"hunter2"},"type":"Opaque"}"#;
    let database = "apiVersion: polardbx.aliyun.com/v1\nkind: PolarDBXCluster\nmetadata: {name: a}\nspec:\n  privileges:\n  \
                    - {password: hunter2, type: NONE} # was hunter2\n  - username: b\n    password: [hunter2]\n";
    let project = Project::with(&[("policy", policy), ("secret.json", secret), ("database.yaml", database)]);
    for format in FORMATS {
        let run = project.check(&format!(". --policy policy -o {format}"));
        assert!(
            run.code == 1 && run.stdout.contains("data[k]") && run.stdout.contains("NONE"),
            "{}",
            run.stdout
        );
        assert!(!run.stdout.contains("hunter2") && !run.stderr.contains("hunter2"), "{}", run.stdout);
    }
}
