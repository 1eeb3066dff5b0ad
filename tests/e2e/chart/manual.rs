//! The commands of the README and the tutorials that need a cluster. `tests/manual` runs the others.

#[path = "../../manual/tutorial.rs"]
mod tutorial;

use std::path::{Path, PathBuf};
use std::process::Command;

use self::tutorial::{Step, Transcript};
use super::{NAMESPACE, new_cluster};
use crate::harness::*;

#[test]
fn commands_print_what_the_manual_shows() {
    let plane = new_cluster();
    let mut workload = plane.install_chart(NAMESPACE, &[]);
    workload.scale(1);
    for page in ["docs/guides/write-a-policy.md", "README.md", "docs/guides/switching.md"] {
        follow(page, &plane, &mut workload);
    }
}

fn follow(page: &str, cluster: &Cluster, workload: &mut Workload) {
    let folder = tutorial::checkout();
    let mut commands = 0;
    for step in tutorial::steps(&std::fs::read_to_string(repository(page)).unwrap()) {
        match step {
            Step::Save { name, content } => tutorial::save(&folder.path().join(name), &content),
            Step::Run(mut transcript) if transcript.needs_cluster() => {
                // No kubelet makes a Pod ready here, so the harness does the rollout that helm would wait for.
                transcript.command = transcript.command.replace(" --wait ", " ");
                commands += 1;
                // The API server learns of a new policy a moment after the command that brought it.
                eventually(&format!("{page} shows what is printed"), || {
                    transcript.compare(&run(&mut shell(&transcript, cluster, folder.path()), "").stdout)
                });
                if transcript.command.starts_with("helm upgrade") {
                    workload.roll();
                }
            }
            Step::Run(_) => {}
        }
    }
    assert!(commands > 0, "{page} has no command for a cluster");
}

fn shell(transcript: &Transcript, cluster: &Cluster, folder: &Path) -> Command {
    let programs = [cluster.fieldgate(&[]), tool("kubectl")];
    let folders = programs.map(|program| PathBuf::from(program.get_program()).parent().unwrap().to_owned());
    let mut shell = isolated("/bin/sh");
    shell.args(transcript.shell_arguments()).current_dir(folder);
    shell.env("PATH", std::env::join_paths(folders).unwrap());
    shell.env("HOME", folder).env("KUBECONFIG", cluster.kubeconfig());
    shell
}
