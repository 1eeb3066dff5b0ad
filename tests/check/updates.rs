//! Pairing manifests with their old objects.

use crate::{Project, Run, denied, hazelcast};

/// A Hazelcast with a value in a field that cannot change.
pub fn spread(name: &str, mode: &str) -> String {
    hazelcast(name, &format!("highAvailabilityMode: {mode}"))
}

pub fn verdicts(run: &Run) -> Vec<String> {
    run.rows("results", &["file", "operation", "allowed"])
}

impl Project {
    pub fn committed(files: &[(&str, &str)]) -> Self {
        let project = Self::with(files);
        project.commit(".");
        project
    }

    /// Commits all that a folder holds, to a repository of its own.
    pub fn commit(&self, folder: &str) {
        for words in ["init -q", "add .", "-c user.name=test -c user.email=test@example.test commit -qm base"]
        {
            self.git(&format!("-C {folder} {words}"));
        }
    }

    pub fn git(&self, words: &str) {
        let run = Run::of(&mut self.command("git", words));
        assert_eq!(run.code, 0, "{}", run.stderr);
    }
}

#[test]
fn objects_pair_by_identity() {
    let elsewhere = spread("b\n  namespace: other", "NODE");
    let project = Project::with(&[
        ("old.yaml", &[spread("a\n  namespace: default", "NODE"), elsewhere, denied("c")].join("---\n")),
        ("new/a.yaml", &spread("a", "ZONE")),
        ("new/b.yaml", &spread("b", "ZONE")),
        ("new/c.yaml", &denied("c\n  labels: {team: shop}")),
    ]);
    let run = project.check("new --old old.yaml -o json");
    assert_eq!(
        verdicts(&run),
        ["new/a.yaml UPDATE false", "new/b.yaml CREATE true", "new/c.yaml UPDATE true"]
    );
    let text = project.check("new/a.yaml --old old.yaml").stdout;
    assert!(
        text.contains("6 |   highAvailabilityMode: ZONE\n  |                         ^^^^ was \"NODE\"\n"),
        "{text}"
    );
}

#[test]
fn a_field_that_only_the_cluster_holds_is_not_removed() {
    let live = spread("a\n  resourceVersion: '7'", "NODE");
    let project = Project::with(&[
        ("a.yaml", &hazelcast("a", "clusterSize: 5")),
        ("live.yaml", &live),
        ("file.yaml", &spread("a", "NODE")),
    ]);
    assert_eq!(verdicts(&project.check("a.yaml --old live.yaml -o json")), ["a.yaml UPDATE true"]);
    assert_eq!(verdicts(&project.check("a.yaml --old file.yaml -o json")), ["a.yaml UPDATE false"]);
}

#[test]
fn base_follows_an_object_that_moved() {
    let together = [spread("split", "NODE"), spread("stays", "NODE")].join("---\n");
    let project = Project::committed(&[
        ("k8s/edited.yaml", &spread("edited", "NODE")),
        ("k8s/größe.yaml", &spread("renamed", "NODE")),
        ("attic/moved.yaml", &spread("moved", "NODE")),
        ("attic/all.yaml", &together),
    ]);
    project.git("mv k8s/größe.yaml k8s/renamed.yaml");
    project.git("mv attic/moved.yaml k8s");
    project.write("attic/all.yaml", spread("stays", "NODE"));
    for name in ["edited", "moved", "renamed", "split", "stays"] {
        project.write(&format!("k8s/{name}.yaml"), spread(name, "ZONE"));
    }

    let updates = ["edited", "moved", "renamed", "split"].map(|name| format!("k8s/{name}.yaml UPDATE false"));
    let expected = [&updates[..], &["k8s/stays.yaml CREATE true".to_owned()]].concat();
    assert_eq!(verdicts(&project.check("k8s --base HEAD -o json")), expected);
    let mut from_below = project.fieldgate("check renamed.yaml --base HEAD -o json");
    assert_eq!(
        verdicts(&Run::of(from_below.current_dir(project.0.path().join("k8s")))),
        ["renamed.yaml UPDATE false"]
    );
}

#[test]
fn each_environment_pairs_with_its_own_copy() {
    let project = Project::committed(&[
        ("k8s/prod/cache.yaml", &spread("cache", "ZONE")),
        ("k8s/staging/cache.yaml", &spread("cache", "NODE")),
    ]);
    let outcomes = |path: &str| {
        project.check(&format!("{path} --base HEAD -o json")).rows("results", &["operation", "allowed"])
    };
    assert_eq!(outcomes("k8s"), ["UPDATE true", "UPDATE true"]);
    project.git("mv k8s/prod/cache.yaml k8s/prod/grid.yaml");
    project.git("mv k8s deploy");
    assert_eq!(outcomes("deploy"), ["UPDATE true", "UPDATE true"]);
}

#[test]
fn mending_a_broken_file_is_allowed() {
    let project = Project::committed(&[("a.yaml", "a: [")]);
    project.write("a.yaml", spread("a", "NODE"));
    let run = project.check("a.yaml --base HEAD");
    assert!(
        run.code == 0 && run.stderr.starts_with("warning: an old object is unknown: HEAD:a.yaml:1:4:"),
        "{}",
        run.stderr
    );
}

#[test]
fn a_base_that_cannot_be_read_is_one_error() {
    let files = [("a.yaml", &*denied("a"))];
    let cases = [
        (Project::committed(&files), "a.yaml --base origin/main", "git knows no revision \"origin/main\""),
        (Project::committed(&files), "a.yaml --base=--output=x", "git knows no revision \"--output=x\""),
        (Project::committed(&files), "- --base HEAD", "give the old objects with --old"),
        (Project::with(&files), "a.yaml --base HEAD", "a.yaml: --base needs a git repository"),
    ];
    for (project, words, message) in cases {
        project.pipe(&denied("a"), words).assert_one_error(message);
    }
}

#[test]
fn a_deletion_is_judged_by_the_rules_that_ask_for_it() {
    let backup = "apiVersion: hazelcast.com/v1alpha1\nkind: HotBackup\nmetadata: {name: nightly}\n";
    let cluster = hazelcast("restored", "persistence: {restore: {hotBackupResourceName: nightly}}");
    let project = Project::with(&[("backup.yaml", backup), ("cluster.yaml", &cluster)]);
    let verdicts = |words| project.check(words).rows("results", &["name", "operation", "allowed"]);
    assert_eq!(verdicts("backup.yaml --with cluster.yaml -o json"), ["nightly CREATE true"]);
    assert_eq!(verdicts("backup.yaml --with cluster.yaml --delete -o json"), ["nightly DELETE false"]);
    // They go in order, and the cluster's missing claim no longer matters.
    assert_eq!(
        verdicts("cluster.yaml backup.yaml --delete -o json"),
        ["restored DELETE true", "nightly DELETE true"]
    );
    assert_eq!(project.check("backup.yaml --delete --old backup.yaml").code, 2);
}
