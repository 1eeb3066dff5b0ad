//! `fieldgate check` as its users run it.
#![allow(clippy::unwrap_used, clippy::panic)]

mod admission_policies;
mod bad_input;
mod connection;
mod custom_resources;
mod formats;
mod inputs;
mod kubernetes;
mod links;
mod mock;
mod quiet;
mod recipes;
mod reports;
mod updates;

use std::fs;
use std::io::{Seek, Write};
use std::process::Command;

use serde_json::Value;

/// A Hazelcast with this name and these lines of `spec`, the first of which is line 6.
fn hazelcast(name: &str, spec: &str) -> String {
    format!(
        "apiVersion: hazelcast.com/v1alpha1\nkind: Hazelcast\nmetadata:\n  name: {name}\nspec:\n  {spec}\n"
    )
}

fn allowed(name: &str) -> String {
    hazelcast(name, "clusterSize: 3")
}

fn denied(name: &str) -> String {
    hazelcast(name, "clusterSize: 301")
}

/// A folder to run in.
struct Project(tempfile::TempDir);

struct Run {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Project {
    fn with(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, content)| project.write(name, content));
        project
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// It sees nothing of the developer's environment but `PATH`: no kubeconfig, and no git settings.
    fn command(&self, program: &str, words: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("HOME", self.0.path()).current_dir(self.0.path()).args(words.split_whitespace());
        command
    }

    /// The Hazelcast objects here have no licence, which later operators would ask for.
    fn fieldgate(&self, words: &str) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_fieldgate"), words);
        command.env("FIELDGATE_HAZELCAST_OPERATOR", "5.12");
        command
    }

    fn check(&self, words: &str) -> Run {
        self.pipe("", words)
    }

    fn pipe(&self, input: &str, words: &str) -> Run {
        let mut stdin = tempfile::tempfile().unwrap();
        stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind()).unwrap();
        Run::of(self.fieldgate(&format!("check {words}")).stdin(stdin))
    }
}

impl Run {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap(), stdout, stderr }
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// These keys of each item of one of the JSON report's lists.
    fn rows(&self, list: &str, keys: &[&str]) -> Vec<String> {
        let cell = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let row = |item: &Value| keys.iter().map(|key| cell(&item[key])).collect::<Vec<_>>().join(" ");
        self.json()[list].as_array().unwrap().iter().map(row).collect()
    }

    fn summary(&self) -> &str {
        self.stdout.lines().last().unwrap()
    }
}
