//! Links, submodules, and a repository's first commit.

use std::fs;

use crate::updates::{spread, verdicts};
use crate::{Project, Run, allowed, denied};

impl Project {
    fn link(&self, name: &str, target: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let _ = fs::remove_file(&path);
        std::os::unix::fs::symlink(target, path).unwrap();
    }

    /// With the submodule `k8s/vendor`, whose one object has changed in a commit since the last one here.
    fn with_bumped_submodule() -> Self {
        let project = Self::with(&[("k8s/vendor/a.yaml", &spread("a", "NODE"))]);
        project.commit("k8s/vendor");
        project.commit(".");
        project.write("k8s/vendor/a.yaml", spread("a", "ZONE"));
        project.commit("k8s/vendor");
        project
    }

    fn against_head(&self, paths: &str) -> Vec<String> {
        verdicts(&self.check(&format!("{paths} --base HEAD -o json")))
    }
}

#[test]
fn folders_that_link_to_one_another_are_each_read_once() {
    // They have 20! names between them.
    let project = Project::with(&[]);
    for from in 0..20 {
        project.write(&format!("k8s/{from:02}/a.yaml"), allowed(&format!("a{from}")));
        (0..20).for_each(|to| project.link(&format!("k8s/{from:02}/{to:02}"), &format!("../{to:02}")));
    }
    project.commit(".");
    let expected: Vec<_> = (0..20).map(|folder| format!("k8s/{folder:02}/a.yaml UPDATE true")).collect();
    assert_eq!(project.against_head("k8s"), expected);
    assert_eq!(project.against_head("k8s/07").len(), 20);
}

#[test]
fn base_pairs_what_is_behind_a_link() {
    let project = Project::with(&[]);
    let write_all = |mode| {
        for (file, name) in [("shared/a.yaml", "a"), (".hidden/b", "b"), ("later/c.yaml", "c")] {
            project.write(file, spread(name, mode));
        }
    };
    write_all("NODE");
    project.link("k8s/a", "../shared");
    project.link("k8s/b.yaml", "../.hidden/b");
    project.commit(".");
    write_all("ZONE");
    project.link("k8s/c", "../later");

    let expected = ["a/a.yaml", "b.yaml", "c/c.yaml"].map(|file| format!("k8s/{file} UPDATE false"));
    assert_eq!(project.against_head("k8s"), expected);
    assert_eq!(project.against_head("k8s/a/a.yaml k8s/b.yaml k8s/c"), expected);
}

#[test]
fn base_follows_a_link_to_where_it_led_then() {
    let project = Project::with(&[("v1/a.yaml", &spread("a", "NODE")), ("v2/a.yaml", &spread("a", "ZONE"))]);
    project.link("k8s/current", "../v1");
    project.commit(".");
    project.link("k8s/current", "../v2");
    for path in ["k8s", "k8s/current", "k8s/current/a.yaml"] {
        assert_eq!(project.against_head(path), ["k8s/current/a.yaml UPDATE false"], "{path}");
    }
}

#[test]
fn a_link_out_of_every_repository_is_pointed_out() {
    let project = Project::with(&[("outside/a.yaml", &allowed("a"))]);
    project.link("repository/k8s/a", "../../outside");
    project.commit("repository");
    assert_eq!(
        project.check("repository/k8s --base HEAD").stderr,
        "warning: an old object is unknown: repository/k8s/a/a.yaml: a link leads out of every git repository\n"
    );
}

#[test]
fn a_submodule_was_at_the_commit_that_the_base_records() {
    let project = Project::with_bumped_submodule();
    for path in ["k8s", "k8s/vendor", "k8s/vendor/a.yaml"] {
        assert_eq!(project.against_head(path), ["k8s/vendor/a.yaml UPDATE false"], "{path}");
    }
    let mut in_hook = project.fieldgate("check k8s --base HEAD");
    assert_eq!(Run::of(in_hook.env("GIT_DIR", project.0.path().join(".git"))).code, 1);

    let mut from_inside = project.fieldgate("check a.yaml --base HEAD -o json");
    let run = Run::of(from_inside.current_dir(project.0.path().join("k8s/vendor")));
    assert_eq!(verdicts(&run), ["a.yaml UPDATE true"]);

    fs::rename(project.0.path().join("k8s/vendor"), project.0.path().join("k8s/moved")).unwrap();
    project.git("add .");
    assert_eq!(project.against_head("k8s"), ["k8s/moved/a.yaml UPDATE false"]);
}

#[test]
fn a_submodule_without_its_old_commit_is_an_error() {
    let project = Project::with_bumped_submodule();
    fs::remove_dir_all(project.0.path().join("k8s/vendor/.git")).unwrap();
    project.write("k8s/vendor/a.yaml", denied("a"));
    project.commit("k8s/vendor");
    project
        .check("k8s --base HEAD")
        .assert_one_error("k8s/vendor: --base: the submodule lacks its old commit");
}

#[test]
fn before_the_first_commit_there_is_nothing() {
    let project = Project::with(&[("a.yaml", &denied("a"))]);
    let outcome = |base: &str| {
        let run = project.check(&format!("a.yaml --base {base} -o json"));
        (run.code, verdicts(&run).concat())
    };
    project.git("init -q");
    assert_eq!(outcome("HEAD"), (1, "a.yaml CREATE false".to_owned()));
    project.commit(".");
    assert_eq!([outcome("HEAD^").0, outcome("HEAD~1").0, outcome("HEAD~2").0], [1, 1, 2]);

    // The first commit of a shallow clone does have a parent.
    project.write("b", "");
    project.commit(".");
    project.git(&format!("clone -q --depth=1 file://{} shallow", project.0.path().display()));
    project.check("shallow/a.yaml --base HEAD^").assert_one_error("a shallow clone must fetch it first");
}
