//! Processes, folders and ports that never outlive the tests.

use std::fs::{self, File};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU16, Ordering};

use super::{eventually, run};

/// Cleans up where `Drop` cannot: after statics, Ctrl-C or a kill.
///
/// It is a shell that leads the process group of all our servers, and waits on a pipe that only this
/// process can hold open.
struct Janitor {
    shell: Child,
    root: PathBuf,
}

static JANITOR: LazyLock<Janitor> = LazyLock::new(|| {
    let root = tempfile::Builder::new().prefix("fieldgate-e2e-").tempdir().unwrap().keep();
    let shell = Command::new("sh")
        .args(["-c", r#"trap '' HUP; read -r _; rm -rf "$0"; kill -s KILL 0"#])
        .arg(&root)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()
        .unwrap();
    Janitor { shell, root }
});

/// A new empty folder, removed when the tests end.
pub fn scratch(name: &str) -> PathBuf {
    tempfile::Builder::new().prefix(&format!("{name}-")).tempdir_in(&JANITOR.root).unwrap().keep()
}

/// A free loopback address. Its port is below the ephemeral range, so no outgoing connection can take it
/// before the server binds it, or while the server restarts.
pub fn free_address() -> SocketAddr {
    static NEXT: LazyLock<AtomicU16> = LazyLock::new(|| fastrand::u16(12_000..31_000).into());
    std::iter::repeat_with(|| SocketAddr::from((Ipv4Addr::LOCALHOST, NEXT.fetch_add(1, Ordering::Relaxed))))
        .take(1000)
        .find(|address| TcpListener::bind(address).is_ok())
        .expect("a free port on 127.0.0.1")
}

/// A server. Dropping it kills it and, in a failing test, prints the end of its log.
pub struct Process {
    name: &'static str,
    child: Child,
    log: PathBuf,
}

impl Process {
    pub fn spawn(name: &'static str, command: &mut Command) -> Self {
        let log = scratch(name).join("log");
        let file = File::create(&log).unwrap();
        let child = command
            .stdin(Stdio::null())
            .stdout(file.try_clone().unwrap())
            .stderr(file)
            .process_group(JANITOR.shell.id().try_into().unwrap())
            .spawn()
            .unwrap_or_else(|error| panic!("cannot start {:?}: {error}", command.get_program()));
        Self { name, child, log }
    }

    /// All that it has printed.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into_owned()
    }

    #[track_caller]
    pub fn assert_running(&mut self) {
        if let Some(status) = self.child.try_wait().unwrap() {
            panic!("{} ended with {status}", self.name);
        }
    }

    /// Sends a signal, named as in `TERM`.
    #[track_caller]
    pub fn signal(&mut self, signal: &str) {
        // Until we collect its status, the id cannot be another process's.
        self.assert_running();
        run(Command::new("sh").args(["-c", &format!("kill -s {signal} {}", self.child.id())]), "").ok();
    }

    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        eventually(&format!("{} ends", self.name), || self.child.try_wait().unwrap().ok_or("it still runs"))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            let log = self.log();
            let lines: Vec<&str> = log.lines().collect();
            let shown = if self.name == "fieldgate" { 30 } else { 5 };
            let tail = lines[lines.len().saturating_sub(shown)..].join("\n");
            eprintln!("--- the end of the log of {} {}\n{tail}", self.name, self.child.id());
        }
    }
}
