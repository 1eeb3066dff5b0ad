//! What cannot be read gives one message and exit code 2, and the rest is still judged.

use std::fs::File;
use std::net::TcpListener;

use crate::{Project, Run, denied, hazelcast};

impl Run {
    /// Beside the error, one object must have been denied.
    #[track_caller]
    pub fn assert_one_error(&self, message: &str) {
        let is_one = self.stderr.lines().count() == 1 && self.stderr.starts_with("error: ");
        assert!(is_one && self.stderr.contains(message), "{}", self.stderr);
        assert_eq!(
            (self.code, self.summary()),
            (2, "1 judged, 1 denied, 0 warned, 0 skipped, 0 not checked, 1 error")
        );
    }
}

#[test]
fn a_bad_file_is_named_with_its_line() {
    let level = |it: usize| format!("a{it}: &a{it} [{}]\n", format!("*a{}, ", it - 1).repeat(9));
    let cases = [
        (hazelcast("b", "a: [1"), "bad.yaml:6:6: invalid YAML: unclosed bracket"),
        (
            hazelcast("b", "clusterSize: {{ .Values.size }}"),
            "bad.yaml:6:16: this is a template, which must be rendered first",
        ),
        (hazelcast("123", "{}"), "bad.yaml:4:9: name must be a string; quote it"),
        (
            format!("a0: &a0 lol\n{}", (1..20).map(level).collect::<String>()),
            "larger than the limit of 256 MiB",
        ),
        (
            hazelcast("b", &format!("a: {}{}", "[".repeat(127), "]".repeat(127))),
            "bad.yaml:1:1: lists and objects may be nested at most 128 deep",
        ),
        ("\0\u{1}\u{2}".to_owned(), "bad.yaml:1:1: invalid YAML"),
    ];
    for (content, message) in cases {
        Project::with(&[("bad.yaml", &content), ("good.yaml", &denied("a"))])
            .check(".")
            .assert_one_error(message);
    }
}

#[test]
fn a_path_that_cannot_be_read_is_named() {
    let project = Project::with(&[("a.yaml", &denied("a"))]);
    for option in ["", "--old", "--with", "--policy"] {
        project.check(&format!("a.yaml {option} missing")).assert_one_error("missing: cannot be read");
    }
    File::create(project.0.path().join("huge.yaml")).unwrap().set_len((256 << 20) + 1).unwrap();
    project.check(".").assert_one_error("huge.yaml: the file is larger than the limit of 256 MiB");
}

#[test]
fn standard_input_is_read_once() {
    let run = Project::with(&[]).pipe(&denied("a"), "- --old -");
    assert_eq!((run.code, run.stderr.as_str()), (2, "error: standard input (-) can be read only once\n"));
}

#[test]
fn a_cluster_is_contacted_only_on_request() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let kubeconfig = format!(
        "current-context: a\ncontexts: [{{name: a, context: {{cluster: a}}}}]\nclusters: [{{name: a, cluster: {{server: 'http://{}'}}}}]",
        listener.local_addr().unwrap()
    );
    let project = Project::with(&[("a.yaml", &denied("a")), (".kube/config", &kubeconfig)]);
    assert_eq!(project.check("a.yaml").code, 1);
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());

    // It hangs up on every caller, and keeps its port so that nobody else is reached there.
    listener.set_nonblocking(false).unwrap();
    std::thread::spawn(move || listener.incoming().for_each(drop));
    project.check("a.yaml --cluster").assert_one_error("cannot reach the cluster");
    project.check("a.yaml --cluster --context b").assert_one_error("cannot set up a client for the cluster");
    let audit = Run::of(&mut project.fieldgate("audit -o json"));
    assert_eq!((audit.code, audit.rows("errors", &["file"])), (2, vec!["null".to_owned()]));
}

#[test]
fn a_closed_pipe_changes_no_verdict() {
    let many: Vec<String> = (0..200).map(|number| denied(&format!("a{number}"))).collect();
    let project = Project::with(&[("a.yaml", &many.join("---\n"))]);
    for format in ["text", "json", "sarif", "junit", "github"] {
        let (_, writer) = std::io::pipe().unwrap();
        let run = Run::of(project.fieldgate(&format!("check a.yaml -o {format}")).stdout(writer));
        assert_eq!((run.code, run.stderr.as_str()), (1, ""), "{format}");
    }
}
