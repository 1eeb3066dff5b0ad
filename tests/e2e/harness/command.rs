//! Commands that run to their end.

use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

/// A command that sees nothing of the developer's environment but `PATH`: no kubeconfig, proxy or `FIELDGATE_*`.
pub fn isolated(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command
}

/// One of the programs in `KUBEBUILDER_ASSETS`.
pub fn tool(name: &str) -> Command {
    let assets =
        std::env::var_os("KUBEBUILDER_ASSETS").expect("KUBEBUILDER_ASSETS is set; use tests/e2e/run");
    let program = PathBuf::from(assets).join(name);
    assert!(program.is_file(), "{} is missing", program.display());
    isolated(program)
}

/// The binary under test, with no cluster. [`Cluster::fieldgate`](super::Cluster::fieldgate) gives it one.
pub fn fieldgate(args: &[&str]) -> Command {
    let mut command = isolated(env!("CARGO_BIN_EXE_fieldgate"));
    command.args(args);
    command
}

/// Runs a command on this standard input.
#[track_caller]
pub fn run(command: &mut Command, input: &str) -> Outcome {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    let mut child = match command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
    {
        Ok(child) => child,
        Err(error) => panic!("cannot start `{line}`: {error}"),
    };
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // A command that fails early leaves its input unread, and its own message says more than ours would.
        scope.spawn(move || stdin.write_all(input.as_bytes()));
        child.wait_with_output().unwrap()
    });
    Outcome {
        line,
        code: output.status.code(),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

/// How a command ended.
#[derive(Debug)]
#[must_use = "say how the command should have ended"]
pub struct Outcome {
    line: String,
    pub code: Option<i32>,
    pub stdout: String,
    /// Where kubectl prints denials and warnings.
    pub stderr: String,
}

impl Outcome {
    /// `Ok` if it succeeded. This is the form that `eventually` takes.
    pub fn result(self) -> Result<Self, Self> {
        if self.code == Some(0) { Ok(self) } else { Err(self) }
    }

    /// `Ok` with the message if a webhook denied the write. A failed call to the webhook is no denial.
    pub fn denial(self) -> Result<String, Self> {
        match self.stderr.rsplit_once("denied the request: ") {
            Some((_, message)) if self.code != Some(0) => Ok(message.trim_end().to_owned()),
            _ => Err(self),
        }
    }

    /// Asserts that it succeeded, and gives its standard output.
    #[track_caller]
    pub fn ok(self) -> String {
        assert!(self.code == Some(0), "expected success, but {self}");
        self.stdout
    }

    /// Asserts that it succeeded, and reads its standard output.
    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    /// Asserts that it succeeded, and gives the warnings that kubectl printed.
    #[track_caller]
    pub fn warnings(self) -> Vec<String> {
        let warnings = self.stderr.lines().filter_map(|line| line.strip_prefix("Warning: "));
        let warnings = warnings.map(str::to_owned).collect();
        self.ok();
        warnings
    }

    /// Asserts that it failed, and gives its standard error.
    #[track_caller]
    pub fn failed(self) -> String {
        assert!(self.code != Some(0), "expected a failure, but {self}");
        self.stderr
    }

    /// Asserts that a webhook denied the write, and gives its message.
    #[track_caller]
    pub fn denied(self) -> String {
        match self.denial() {
            Ok(message) => message,
            Err(outcome) => panic!("expected a denial, but {outcome}"),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` ended with {:?}:\n{}{}", self.line, self.code, self.stdout, self.stderr)
    }
}
