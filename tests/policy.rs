//! `fieldgate test` and `--policy`, as their users run them.
#![allow(clippy::unwrap_used)]

use std::fs;
use std::path::Path;
use std::process::Command;

const POLICY: &str = "apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata: {name: sizes}
spec:
  match:
    kinds: [{apiVersion: example.com/v1, kind: Widget}]
  rules:
  - {name: cap, field: spec.size, maximum: 3}
  - {name: colour, field: spec.colour, oneOf: [red]}
";

const WIDGET: &str = "{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, spec: {size: 4}}";

/// The exit code, and standard output followed by standard error.
fn run_in(folder: &Path, words: &str) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fieldgate"));
    let output = command.env_clear().current_dir(folder).args(words.split(' ')).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn run(files: &[(&str, &str)], words: &str) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, content)| fs::write(folder.path().join(name), content).unwrap());
    run_in(folder.path(), words)
}

/// Runs one case, which starts on line 5 and has these further keys.
fn test_case(keys: &str) -> (i32, String) {
    let head = "apiVersion: fieldgate.dev/v1alpha1\nkind: FieldPolicyTest\npolicy: sizes\ncases:";
    let test = format!("{head}\n- name: too big\n  object: {WIDGET}\n  {keys}\n");
    run(&[("policy.yaml", POLICY), ("test.yaml", &test)], "test .")
}

#[test]
fn the_examples_are_valid_and_their_tests_trip_every_rule() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (code, output) = run_in(root, "test examples/policies");
    assert!(code == 0 && output.lines().count() == 1 && output.ends_with(" passed, 0 failed\n"), "{output}");
    let (code, output) = run_in(root, "check examples/policies --policy examples/policies");
    assert!(code == 0 && !output.contains("policy-mistake"), "{output}");
}

#[test]
fn a_passing_test_names_the_rules_that_it_never_tripped() {
    let expected = "no case trips sizes/colour\n1 passed, 0 failed\n";
    for cause in
        ["", "reason: Invalid", "reason: FieldValueInvalid, rule: sizes/cap", "rule: cap, message: at most"]
    {
        assert_eq!(test_case(&format!("causes: [{{field: spec.size, {cause}}}]")), (0, expected.to_owned()));
    }
}

#[test]
fn a_failing_test_prints_the_differences() {
    let expected = "FAIL test.yaml:5:3: too big
  missing cause: spec.size (Required)
  unexpected cause: spec.size: Invalid value: 4: must be at most 3 [sizes/cap] (Invalid)
  missing warning: spec.colour
no case trips sizes/colour
0 passed, 1 failed
";
    let keys = "causes: [{field: spec.size, reason: Required}]\n  warnings: [{field: spec.colour}]";
    assert_eq!(test_case(keys), (1, expected.to_owned()));
}

#[test]
fn a_test_that_could_pass_by_mistake_is_refused() {
    let rows = [
        ("cause: []", r#"test.yaml:7:10: cases[0].cause: Forbidden: unknown field; did you mean "causes"?"#),
        ("operation: UPDATE", "cases[0].oldObject: Required value"),
    ];
    for (keys, expected) in rows {
        let (code, output) = test_case(keys);
        assert!(code == 2 && output.contains(expected), "{output}");
    }
    let test = |policy: &str, kind: &str| {
        format!(
            "{{apiVersion: fieldgate.dev/v1alpha1, kind: FieldPolicyTest, policy: {policy},\n  cases: [{{name: any, object: {}}}]}}",
            WIDGET.replace("Widget", kind)
        )
    };
    let rows = [
        (test("size", "Widget"), r#"no policy named "size"; did you mean "sizes"?"#),
        (test("sizes", "Wigdet"), "is of no kind that the policy lists"),
        (String::new(), "these paths hold no FieldPolicyTest"),
    ];
    for (test, expected) in rows {
        let (code, output) = run(&[("policy.yaml", POLICY), ("test.yaml", &test)], "test .");
        assert!(code == 2 && output.contains(expected), "{output}");
    }
}

#[test]
fn a_policy_that_cannot_be_used_is_an_error_with_its_line() {
    let rows = [
        (
            POLICY.replace("maximum", "maximun"),
            r#"policy.yaml:8:44: spec.rules[0].maximun: Forbidden: unknown field; did you mean "maximum"?"#,
        ),
        (
            POLICY.replace("kind: FieldPolicy", "kind: FeildPolicy"),
            "policy.yaml:2:7: kind: Unsupported value",
        ),
        (
            POLICY.replace("fieldgate.dev/v1alpha1", "fieldgate.io/v1"),
            "policy.yaml:1:13: apiVersion: Unsupported value",
        ),
        (
            format!("{POLICY}---\n{POLICY}"),
            "policy.yaml:13:18: there is a policy named sizes already, at policy.yaml:3",
        ),
        (WIDGET.to_owned(), "policy.yaml: holds no FieldPolicy"),
    ];
    for (policy, expected) in rows {
        let (code, output) =
            run(&[("policy.yaml", &policy), ("w.yaml", WIDGET)], "check w.yaml --policy policy.yaml");
        assert!(code == 2 && output.contains(expected), "{output}");
    }
}

#[test]
fn check_denies_an_invalid_policy_at_its_line() {
    let (code, output) =
        run(&[("policy.yaml", &POLICY.replace("spec.colour", "spec..colour"))], "check policy.yaml");
    assert!(
        code == 1 && output.contains("policy.yaml:9:27") && output.contains("fieldgate/policy-valid"),
        "{output}"
    );
}

#[test]
fn the_library_prints_policies_whose_tests_trip_every_rule() {
    let (_, list) = run(&[], "library");
    let names: Vec<&str> = list.lines().map_while(|line| Some(line.split_once("  ")?.0)).collect();
    assert!(names.len() >= 17 && names.contains(&"pod-security-restricted"), "{list}");
    let printed = |option: &str| -> String {
        names.iter().map(|name| format!("---\n{}", run(&[], &format!("library {name}{option}")).1)).collect()
    };
    let (code, output) =
        run(&[("policies.yaml", &printed("")), ("tests.yaml", &printed(" --tests"))], "test .");
    assert!(code == 0 && output.lines().count() == 1 && output.ends_with(" passed, 0 failed\n"), "{output}");
}

#[test]
fn a_policy_of_the_library_is_loaded_once_and_keeps_its_name_to_itself() {
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a}]}}";
    let files = [("pod.yaml", pod), ("own.yaml", &POLICY.replace("sizes", "image-tags"))];
    let (code, output) = run(&files, "check pod.yaml --library image-tags --library image-tags");
    assert!(code == 1 && output.matches("[image-tags/tagged]").count() == 1, "{output}");
    let (code, output) = run(&files, "check pod.yaml --library image-tags --policy own.yaml");
    assert!(code == 2 && output.contains("named image-tags already, at library/image-tags:4"), "{output}");
    let (code, output) = run(&files, "check pod.yaml --library image-tag");
    assert!(code == 2 && output.contains("'image-tags'"), "{output}");
}

const EXCEPTION: &str = "apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicyException
metadata: {name: large}
spec:
  rules: [sizes/cap]
  objects: [{kind: Widget}]
  reason: It is being split
  expires: 2020-03-01
";

#[test]
fn a_test_applies_the_exceptions_at_the_time_of_each_case() {
    let test = format!(
        "apiVersion: fieldgate.dev/v1alpha1\nkind: FieldPolicyTest\npolicy: sizes\ncases:
- {{name: before, now: 2020-02-29, object: {WIDGET}, warnings: [{{field: spec.size, message: the exception large}}]}}
- {{name: today, object: {WIDGET}, causes: [{{field: spec.size}}]}}"
    );
    let (code, output) =
        run(&[("policy.yaml", POLICY), ("large.yaml", EXCEPTION), ("test.yaml", &test)], "test .");
    assert!(code == 0 && output.contains("2 passed, 0 failed"), "{output}");
    assert!(
        output.contains("warning: large.yaml:8:12: spec.expires: Invalid value: the exception has expired"),
        "{output}"
    );
}

#[test]
fn an_exception_that_cannot_be_used_is_an_error_with_its_line() {
    let rows = [
        (EXCEPTION.replace("2020-03-01", "March"), "large.yaml:8:12: spec.expires: Invalid value"),
        (EXCEPTION.replace("Exception", "Exeption"), "large.yaml:2:7: kind: Unsupported value"),
        (
            format!("{EXCEPTION}---\n{EXCEPTION}"),
            "there is an exception named large already, at large.yaml:3",
        ),
    ];
    for (exception, expected) in rows {
        let (code, output) =
            run(&[("large.yaml", &exception), ("w.yaml", WIDGET)], "check w.yaml --policy large.yaml");
        assert!(code == 2 && output.contains(expected), "{output}");
    }
}
