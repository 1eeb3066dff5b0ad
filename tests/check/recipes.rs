//! What the manual tells people to paste.

use std::path::Path;

use crate::updates::spread;
use crate::{Project, allowed, denied};

const MANUAL: &str = include_str!("../../docs/guides/ci.md");

/// Whether pre-commit would pass a file, with the hooks of the manual's example.
fn passes_pre_commit(project: &Project, file: &str) -> bool {
    let example = MANUAL.split("```yaml\n").find(|block| block.starts_with("repos:")).unwrap();
    let example: serde_json::Value = serde_saphyr::from_str(example.split("```").next().unwrap()).unwrap();
    example["repos"][0]["hooks"].as_array().unwrap().iter().all(|hook| {
        let arguments: Vec<&str> =
            hook["args"].as_array().into_iter().flatten().flat_map(|word| word.as_str()).collect();
        project.check(&format!("{} {file}", arguments.join(" "))).code == 0
    })
}

#[test]
fn the_pre_commit_example_fails_a_committed_fault_and_a_forbidden_change() {
    let project = Project::committed(&[
        ("good.yaml", &allowed("a")),
        ("bad.yaml", &denied("b")),
        ("changed.yaml", &spread("c", "NODE")),
    ]);
    project.write("changed.yaml", spread("c", "ZONE"));
    assert_eq!(
        ["good.yaml", "bad.yaml", "changed.yaml"].map(|file| passes_pre_commit(&project, file)),
        [true, false, false]
    );
}

/// `cargo install --git` wants a package's name if it finds two with binaries. It looks in no hidden folder.
#[test]
fn cargo_finds_one_package_to_install() {
    let top = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files =
        ignore::WalkBuilder::new(top).require_git(false).build().map(|entry| entry.unwrap().into_path());
    let manifests: Vec<_> = files.filter(|file| file.ends_with("Cargo.toml")).collect();
    assert_eq!(manifests, [top.join("Cargo.toml")]);
}
