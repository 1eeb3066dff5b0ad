//! The README and the manual say what is so. `tests/e2e/chart/manual.rs` runs the commands that need a cluster.
#![cfg(unix)]
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod markdown;
#[allow(dead_code, unused_imports, reason = "the tests of the server use the rest")]
#[path = "../serve/support/mod.rs"]
mod support;
mod tutorial;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex::Regex;

use crate::support::Server;
use crate::tutorial::{Step, Transcript};

const TOP: &str = env!("CARGO_MANIFEST_DIR");
const BINARY: &str = env!("CARGO_BIN_EXE_fieldgate");

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(Path::new(TOP).join(path)).unwrap()
}

/// The Markdown files in a folder of the repository, at any depth.
fn pages(folder: &str) -> Vec<PathBuf> {
    let files = ignore::WalkBuilder::new(Path::new(TOP).join(folder)).require_git(false).build();
    let files = files.map(|entry| entry.unwrap().into_path());
    let pages: Vec<PathBuf> = files.filter(|file| file.extension() == Some("md".as_ref())).collect();
    assert!(!pages.is_empty(), "no page is in {folder}");
    pages
}

fn resolves(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    target.exists() && (anchor.is_empty() || markdown::anchors(&read(&target)).contains(&anchor.to_owned()))
}

#[test]
fn every_relative_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in pages("") {
        for link in markdown::links(&read(&page)) {
            if !link.contains("://") && !resolves(&page, &link) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_index_leads_to_every_page() {
    let docs = Path::new(TOP).join("docs");
    let mut listed = vec![docs.join("README.md")];
    for index in ["README.md", "rules/README.md"].map(|name| docs.join(name)) {
        listed.extend(markdown::links(&read(&index)).iter().map(|link| index.with_file_name(link)));
    }
    let missing: Vec<PathBuf> = pages("docs").into_iter().filter(|page| !listed.contains(page)).collect();
    assert!(missing.is_empty(), "{missing:#?}");
}

/// It sees nothing of the developer's environment but `PATH`: no kubeconfig, and no git settings.
fn run(transcript: &Transcript, folder: &Path) -> String {
    let path =
        format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell.args(transcript.shell_arguments()).current_dir(folder);
    shell.env_clear().env("PATH", path).env("HOME", folder).env("EMAIL", "reader@example.com");
    shell.env("GIT_AUTHOR_NAME", "reader").env("GIT_COMMITTER_NAME", "reader");
    String::from_utf8(shell.output().unwrap().stdout).unwrap()
}

fn needs_server(transcript: &Transcript) -> bool {
    transcript.command.starts_with("curl ")
}

#[test]
fn commands_print_what_the_manual_shows() {
    let mut manual = ["docs/guides", "docs/packs", "docs/reference"].map(pages).concat();
    manual.push("README.md".into());
    let mut results = Vec::new();
    for page in manual {
        let folder = tutorial::checkout();
        for step in tutorial::steps(&read(&page)) {
            match step {
                Step::Save { name, content } => tutorial::save(&folder.path().join(name), &content),
                Step::Run(transcript) if transcript.needs_cluster() || needs_server(&transcript) => {}
                Step::Run(transcript) => {
                    let result = transcript.compare(&run(&transcript, folder.path()));
                    results.push(result.map_err(|difference| format!("{}\n{difference}", page.display())));
                }
            }
        }
    }
    assert!(!results.is_empty(), "no command was found");
    let differences: Vec<String> = results.into_iter().filter_map(Result::err).collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

/// The test's own client stands in for curl, and a free port for 8443.
#[tokio::test]
async fn the_server_answers_as_the_readme_shows() {
    let call = |step| match step {
        Step::Run(transcript) if needs_server(&transcript) => Some(transcript),
        _ => None,
    };
    let transcript = tutorial::steps(&read("README.md")).into_iter().find_map(call).unwrap();
    let arguments = transcript.command.strip_prefix("curl -sk https://localhost:8443").unwrap();
    let (route, file) = arguments.split_once(" -d @").unwrap();
    let server = Server::start(&[]);
    let response = server.connect().await.post(route, read(file)).await.unwrap();
    assert_eq!(transcript.compare(std::str::from_utf8(response.body()).unwrap()), Ok(()));
}

#[test]
fn a_transcript_allows_only_the_differences_that_it_marks() {
    let Step::Run(transcript) = tutorial::steps("```console\n$ true\na\nb ...\n```\n").remove(0) else {
        panic!("no command");
    };
    let printed = ["a\nb c\n", "a\n", "a\nb c\nd\n", "x\nb c\n"];
    assert_eq!(printed.map(|text| transcript.compare(text).is_ok()), [true, false, false, false]);
}

#[test]
fn the_reference_has_every_option() {
    let reference = read("docs/reference/options.md");
    let option = Regex::new(r"(?m)^ +(?:-\w, )?(--[a-z-]+)").unwrap();
    let mut missing = Vec::new();
    for command in ["serve", "check", "audit", "test", "rules", "library", "plan", "crds"] {
        let help = Command::new(BINARY).args([command, "-h"]).output().unwrap().stdout;
        let help = String::from_utf8(help).unwrap();
        assert!(option.is_match(&help), "{command}: {help}");
        for found in option.captures_iter(&help) {
            if !Regex::new(&format!("{}[ `\\[]", &found[1])).unwrap().is_match(&reference) {
                missing.push(format!("{command} {}", &found[1]));
            }
        }
    }
    assert!(missing.is_empty(), "{missing:#?}");
}
