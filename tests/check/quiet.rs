//! What keeps a pull request's report to what the pull request did.

use crate::updates::{spread, verdicts};
use crate::{Project, Run, allowed, denied, hazelcast};

const PROTECTION: &str = "
apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata: {name: keep}
spec:
  match: {kinds: [{apiVersion: hazelcast.com/v1alpha1, kind: Hazelcast}], operations: [DELETE]}
  rules: [{name: small, field: spec.clusterSize, maximum: 2}]
";

fn files(run: &Run) -> Vec<String> {
    run.rows("results", &["file"])
}

#[test]
fn changed_only_reports_what_differs_from_the_old_objects() {
    let sloppy = hazelcast("sloppy", "clusterSize: 3\n  clusterSize: 301");
    let project = Project::committed(&[
        ("k8s/both.yaml", &[denied("same"), allowed("edited")].join("---\n")),
        ("k8s/moved.yaml", &denied("moved")),
        ("k8s/sloppy.yaml", &sloppy),
        ("k8s/untyped.yaml", &allowed("untyped").replace("apiVersion", "apiversion")),
    ]);
    let run = project.check("k8s --base HEAD --changed-only --strict");
    let quiet = "0 judged, 0 denied, 0 warned, 1 skipped, 0 not checked, 4 unchanged\n";
    assert_eq!((run.code, run.stdout, run.stderr), (0, quiet.into(), String::new()));

    let reworded = denied("same\n  namespace: default # as before").replace("301", "0455");
    project.write("k8s/both.yaml", [reworded, denied("edited")].join("---\n"));
    project.git("mv k8s/moved.yaml k8s/renamed.yaml");
    project.write("k8s/new.yaml", sloppy.replace("sloppy", "new"));
    let run = project.check("k8s --base HEAD --changed-only -o json");
    assert_eq!(
        run.rows("results", &["name", "operation", "allowed"]),
        ["edited UPDATE false", "new CREATE false"]
    );
    assert_eq!(run.rows("warnings", &["file"]), ["k8s/new.yaml"]);
    assert_eq!(run.json()["summary"]["unchanged"], 3);
}

#[test]
fn an_unchanged_object_still_exists_for_the_others() {
    let project =
        Project::committed(&[("secret.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: licence}}")]);
    project.write("a.yaml", hazelcast("a", "licenseKeySecretName: licence"));
    assert_eq!(project.check(". --base HEAD --changed-only --strict").code, 0);
}

#[test]
fn an_option_that_compares_needs_old_objects() {
    let project = Project::with(&[("a.yaml", &allowed("a"))]);
    for words in ["--changed-only", "--deletions", "--deletions --cluster", "--cluster-policies"] {
        let run = project.check(&format!("a.yaml {words}"));
        assert!(run.code == 2 && run.stderr.contains("required arguments"), "{words}: {}", run.stderr);
    }
}

#[test]
fn exclude_takes_globs_as_a_gitignore_does() {
    let names = ["k8s/a.yaml", "k8s/b.test.yaml", "k8s/charts/templates/c.yaml"];
    let project = Project::with(&[
        (names[0], &allowed("a")),
        (names[1], &allowed("b")),
        (names[2], "a: {{ b }}\nkind: A\nspec: 1"),
    ]);
    let absolute = format!("{}/k8s", project.0.path().display());
    let cases = [
        ("k8s", "templates", 2),
        ("k8s", "templates/", 2),
        ("./k8s", "./k8s/charts", 2),
        ("k8s", "k8s/charts/**", 2),
        ("k8s", "charts/*", 2),
        (".", "**/templates/*.yaml", 2),
        (&absolute, "k8s/charts", 2),
        (&absolute, &format!("{absolute}/charts"), 2),
        (&names.join(" "), "templates --exclude *.test.yaml", 1),
        ("k8s", "*.yaml --exclude !a.yaml", 1),
    ];
    for (paths, glob, judged) in cases {
        let run = project.check(&format!("{paths} --exclude {glob} -o json"));
        assert_eq!((run.code, files(&run).len()), (0, judged), "{paths} without {glob}: {}", run.stderr);
    }
    assert_eq!(project.check("k8s --exclude /templates").code, 2);
    assert_eq!(project.check("k8s --exclude a[").stderr, "error: --exclude \"a[\" is not a valid glob\n");
}

#[test]
fn kustomize_patches_are_passed_over() {
    let kustomization = "resources: [own.yaml]\npatches: [{path: patches/size.yaml}, {path: ./nameless.yaml}, {patch: inline}]\n\
                         patchesStrategicMerge: [../shared.yaml]\npatchesJson6902: [{path: operations.json}]";
    let nested = hazelcast("nested", "clusterSize: 301\n  env: [{name: a, $patch: delete}]");
    let project = Project::with(&[
        ("k8s/base/cache.yaml", &allowed("cache")),
        (
            "k8s/directives.yaml",
            &[denied("gone") + "$patch: delete\n", nested, denied("whole")].join("---\n"),
        ),
        ("k8s/prod/kustomization.yaml", kustomization),
        ("k8s/prod/nameless.yaml", "kind: Hazelcast\nspec: {clusterSize: 301}"),
        ("k8s/prod/operations.json", r#"[{"op": "remove", "path": "/spec"}]"#),
        ("k8s/prod/own.yaml", &allowed("own")),
        ("k8s/prod/patches/size.yaml", &denied("cache")),
        ("k8s/shared.yaml", &denied("cache")),
    ]);
    let run = project.check("k8s -o json");
    assert_eq!(
        (run.rows("results", &["name"]).join(" "), run.stderr.as_str()),
        ("cache whole own".into(), "")
    );
    assert_eq!(run.rows("skipped", &["kind"]).iter().filter(|kind| *kind == "Hazelcast").count(), 4);

    // As pre-commit calls it, without the kustomization.
    let run = project.check("k8s/prod/patches/size.yaml k8s/prod/nameless.yaml");
    assert_eq!(
        (run.code, run.stderr.as_str()),
        (0, "warning: nothing was judged: every object is a Kustomize patch\n")
    );
}

#[test]
fn a_patch_is_nobodys_old_object() {
    let project = Project::committed(&[
        ("k8s/base/cache.yaml", &spread("cache", "NODE")),
        ("k8s/prod/cache.yaml", &spread("cache", "ZONE")),
        ("k8s/prod/kustomization.yaml", "patches: [{path: cache.yaml}]"),
    ]);
    project.git("rm -qr k8s/prod");
    project.git("mv k8s/base k8s/prod");
    assert_eq!(
        verdicts(&project.check("k8s --base HEAD --deletions -o json")),
        ["k8s/prod/cache.yaml UPDATE true"]
    );
}

#[test]
fn an_old_object_without_a_manifest_is_a_deletion() {
    let project = Project::committed(&[
        ("policy", PROTECTION),
        ("k8s/moved.yaml", &allowed("moved")),
        ("k8s/prod/cache.yaml", &allowed("cache")),
        ("k8s/staging/cache.yaml", &allowed("cache")),
        ("k8s/two.yaml", &[allowed("stays"), hazelcast("small", "clusterSize: 1")].join("---\n")),
        ("other/gone.yaml", &allowed("gone")),
    ]);
    project.git("mv k8s/moved.yaml k8s/renamed.yaml");
    project.git("rm -qr k8s/prod other");
    project.write("k8s/two.yaml", allowed("stays"));
    let check = |words: &str| project.check(&format!("{words} --base HEAD --policy policy --changed-only"));

    assert_eq!(check("k8s").code, 0);
    let run = check("k8s --deletions -o json");
    assert_eq!(verdicts(&run), ["HEAD:k8s/prod/cache.yaml DELETE false", "HEAD:k8s/two.yaml DELETE true"]);
    assert_eq!((run.code, &run.json()["results"][0]["causes"][0]["line"]), (1, &6.into()));
    assert_eq!(verdicts(&check("other --deletions -o json")), ["HEAD:other/gone.yaml DELETE false"]);
    assert_eq!(check("never --deletions").code, 2);

    let annotation = check("k8s --deletions -o github").stdout;
    let start =
        "::error title=keep/small::HEAD:k8s/prod/cache.yaml:6:16: Hazelcast default/cache (to be deleted): ";
    assert!(annotation.starts_with(start), "{annotation}");
}

#[test]
fn what_was_not_read_is_not_deleted() {
    let project = Project::committed(&[
        ("policy", PROTECTION),
        ("k8s/broken.yaml", &allowed("broken")),
        ("k8s/excluded.yaml", &allowed("excluded")),
        ("k8s/ignored.yaml", &allowed("ignored")),
    ]);
    project.git("rm -q k8s/excluded.yaml");
    project.write(".gitignore", "ignored.yaml");
    let deletions =
        || project.check("k8s --base HEAD --policy policy --deletions --exclude excluded.yaml -o json");
    assert_eq!(verdicts(&deletions()), ["k8s/broken.yaml UPDATE true"]);

    project.write("k8s/broken.yaml", "[");
    let run = deletions();
    assert_eq!((run.code, verdicts(&run)), (2, vec![]));
    assert!(run.stderr.contains("warning: deletions were not judged"), "{}", run.stderr);
}

#[test]
fn deletions_come_from_old_files_too() {
    let old = [allowed("kept"), allowed("gone")].join("---\n");
    let project =
        Project::with(&[("policy", PROTECTION), ("old.yaml", &old), ("new.yaml", &allowed("kept"))]);
    let run = project.check("new.yaml --old old.yaml --policy policy --deletions -o json");
    assert_eq!(
        run.rows("results", &["name", "operation", "allowed"]),
        ["kept UPDATE true", "gone DELETE false"]
    );
}

#[test]
fn strict_fails_on_a_warning_and_on_a_rule_that_was_not_checked() {
    let cases = [
        (allowed("a"), "", 0),
        (denied("a"), "--action *=warn", 1),
        (denied("a"), "--action *=audit", 1),
        (hazelcast("a", "licenseKeySecretName: licence"), "", 1),
        (hazelcast("a", "clusterSize: 3\n  clusterSize: 3"), "", 1),
        (String::new(), "", 1),
    ];
    for (input, options, strict_code) in cases {
        let code = |strict: &str| Project::with(&[]).pipe(&input, &format!("- {options} {strict}")).code;
        assert_eq!([code(""), code("--strict")], [0, strict_code], "{input}");
    }
    assert_eq!(Project::with(&[]).pipe("[", "- --strict").code, 2);
}
