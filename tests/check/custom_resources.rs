//! Custom resources under `--kubernetes`: where their definitions come from, and definitions with errors.

use super::Project;

/// A definition of this kind. The keywords of `spec.size` are on line 18.
fn definition(kind: &str, size: &str) -> String {
    let plural = format!("{}s", kind.to_lowercase());
    format!(
        "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: {plural}.example.com}}
spec:
  group: example.com
  scope: Namespaced
  names: {{kind: {kind}, plural: {plural}}}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            properties:
              size: {size}
              owner: {{type: string}}
            type: object
"
    )
}

fn object(kind: &str, spec: &str) -> String {
    format!("apiVersion: example.com/v1\nkind: {kind}\nmetadata: {{name: a}}\nspec: {spec}\n")
}

const AT_MOST_NINE: &str = "{type: integer, maximum: 9}";

fn causes(project: &Project, words: &str) -> Vec<String> {
    let report = project.check(&format!("--kubernetes -o json {words}")).json();
    let causes =
        report["results"].as_array().unwrap().iter().flat_map(|result| result["causes"].as_array().unwrap());
    causes
        .map(|cause| format!("{} {}", cause["field"].as_str().unwrap(), cause["rule"].as_str().unwrap()))
        .collect()
}

#[test]
fn a_definition_may_be_among_the_files_or_given_apart() {
    let project = Project::with(&[
        ("crds/widget.yaml", &definition("Widget", AT_MOST_NINE)),
        ("widget.yaml", &object("Widget", "{size: 10}")),
    ]);
    for words in ["widget.yaml crds", "widget.yaml --with crds", "widget.yaml --crds crds"] {
        assert_eq!(causes(&project, words), ["spec.size kubernetes/crd-schema"], "{words}");
    }

    // The one that is about to be applied counts.
    project.write("new.yaml", definition("Widget", "{type: integer}"));
    assert_eq!(causes(&project, "widget.yaml new.yaml --crds crds"), [""; 0]);
}

#[test]
fn definitions_given_apart_do_not_make_other_objects_absent() {
    let policy = "{apiVersion: fieldgate.dev/v1alpha1, kind: FieldPolicy, metadata: {name: owners}, spec: {
        match: {kinds: [{apiVersion: example.com/v1, kind: Widget}]},
        rules: [{name: exists, field: spec.owner, reference: {apiVersion: v1, kind: ConfigMap}}]}}";
    let project = Project::with(&[
        ("crd.yaml", &definition("Widget", AT_MOST_NINE)),
        ("policy.yaml", policy),
        ("widget.yaml", &object("Widget", "{owner: team}")),
    ]);
    assert_eq!(causes(&project, "widget.yaml --policy policy.yaml --crds crd.yaml"), [""; 0]);
    assert_eq!(
        causes(&project, "widget.yaml --policy policy.yaml --with crd.yaml"),
        ["spec.owner owners/exists"]
    );
}

#[test]
fn a_definition_that_no_object_needs_is_not_read() {
    let bundle =
        [definition("Gadget", "{type: [never closed"), definition("Widget", AT_MOST_NINE)].join("---\n");
    let project = Project::with(&[
        ("crds.yaml", &bundle),
        ("widget.yaml", &object("Widget", "{size: 9}")),
        ("gadget.yaml", &object("Gadget", "{size: 9}")),
    ]);
    assert_eq!(project.check("--kubernetes --crds crds.yaml widget.yaml").code, 0);
    assert_eq!(project.check("--kubernetes --crds crds.yaml gadget.yaml").code, 2);
}

#[test]
fn the_kinds_without_a_definition_are_named_in_one_warning() {
    let objects = ["Widget", "Gadget", "Gizmo", "Gizmo"]
        .map(|kind| object(kind, "{}").replace("name: a", "generateName: a"));
    let project = Project::with(&[
        ("crd.yaml", &definition("Widget", AT_MOST_NINE)),
        ("all.yaml", &objects.join("---\n")),
    ]);
    let run = project.check("--kubernetes --crds crd.yaml all.yaml");
    assert_eq!(
        (run.code, run.stderr.trim()),
        (
            0,
            "warning: no schema was checked for example.com/v1 Gadget, example.com/v1 Gizmo; give their \
             CustomResourceDefinitions with --crds"
        )
    );
}

#[test]
fn a_broken_definition_is_an_error_at_its_line_and_the_rest_is_judged() {
    let enormous = format!("{{type: string, description: {}}}", "x".repeat(4 << 20));
    let rows = [
        ("{type: string, maxLength: long}", 18, "maxLength must be an integer, not a string"),
        ("{maxLength: 1}", 18, "a schema needs a type"),
        ("{type: string, pattern: '(a'}", 18, "a pattern cannot be used"),
        ("{type: string, x-kubernetes-validations: [{rule: 'self.nosuch()'}]}", 18, "a rule cannot be used"),
        (&enormous, 1, "larger than the 3 MiB"),
    ];
    for (size, line, message) in rows {
        let project = Project::with(&[
            ("crds/gadget.yaml", &definition("Gadget", size)),
            ("crds/widget.yaml", &definition("Widget", AT_MOST_NINE)),
            ("all.yaml", &[object("Gadget", "{size: big}"), object("Widget", "{size: 10}")].join("---\n")),
        ]);
        let run = project.check("--kubernetes --crds crds all.yaml -o json");
        assert_eq!(
            (run.code, run.rows("errors", &["file", "line"])),
            (2, vec![format!("crds/gadget.yaml {line}")]),
            "{message}"
        );
        assert!(run.rows("errors", &["message"])[0].contains(message), "{}", run.stdout);
        assert_eq!(run.rows("results", &["kind", "allowed"]), ["Gadget true", "Widget false"], "{message}");
    }
}

#[test]
fn every_fault_is_reported_but_for_those_that_follow_from_another() {
    let rules = "            required: [owner]
            x-kubernetes-validations:
            - {rule: self.size > 0, fieldPath: .size}
            - {rule: \"self.owner != 'root'\", fieldPath: .owner}
";
    let project = Project::with(&[("crd.yaml", &(definition("Widget", AT_MOST_NINE) + rules))]);
    let rows: [(&str, &[&str]); 2] = [
        ("{size: 0, onwer: root}", &["spec.onwer kubernetes/unknown-field", "spec.size kubernetes/crd-rule"]),
        ("{size: big, owner: root}", &["spec.size kubernetes/crd-schema", "spec.owner kubernetes/crd-rule"]),
    ];
    for (spec, expected) in rows {
        project.write("widget.yaml", object("Widget", spec));
        assert_eq!(causes(&project, "widget.yaml --crds crd.yaml"), expected, "{spec}");
    }
}
