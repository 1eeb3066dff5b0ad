use std::io::{BufRead, BufReader, Lines};
use std::net::SocketAddr;
use std::process::{Child, ChildStderr, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};

use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::{Connection, Protocol, Trust, eventually};

/// A running `fieldgate serve`. `FIELDGATE_TEST_BINARY` names another build of it.
pub struct Server {
    process: Child,
    pub address: SocketAddr,
    ops: SocketAddr,
    log: Arc<Mutex<Vec<Value>>>,
}

/// A flood of denials must not fill the test's own memory.
const MAX_LOG_LINES: usize = 10_000;

pub type LogLines = Lines<BufReader<ChildStderr>>;

fn parse(line: &str) -> Value {
    serde_json::from_str(line).unwrap_or_else(|_| panic!("not JSON: {line}"))
}

impl Server {
    pub fn command(flags: &[&str]) -> Command {
        let binary = std::env::var("FIELDGATE_TEST_BINARY").unwrap_or(env!("CARGO_BIN_EXE_fieldgate").into());
        let mut command = Command::new(binary);
        command.env_clear().env("FIELDGATE_LISTEN", "127.0.0.1:0").env("FIELDGATE_OPS_LISTEN", "127.0.0.1:0");
        command.env("TMPDIR", env!("CARGO_TARGET_TMPDIR")).arg("serve").args(flags);
        command
    }

    pub fn start(flags: &[&str]) -> Self {
        let (server, rest) = Self::start_unread(flags);
        server.read_log(rest);
        server
    }

    /// Reads the log only until the server listens, and returns the rest of it.
    pub fn start_unread(flags: &[&str]) -> (Self, LogLines) {
        let mut process = Self::command(flags).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(process.stderr.take().unwrap()).lines();
        let mut log = Vec::new();
        while log.last().is_none_or(|line: &Value| line["message"] != "listening") {
            log.push(parse(&lines.next().unwrap_or_else(|| panic!("it never listened: {log:?}")).unwrap()));
        }
        let address = |key: &str| log.last().unwrap()[key].as_str().unwrap().parse().unwrap();
        let (address, ops) = (address("webhook"), address("ops"));
        (Self { process, address, ops, log: Arc::new(Mutex::new(log)) }, lines)
    }

    pub fn read_log(&self, lines: LogLines) {
        let (log, mut lines) = (self.log.clone(), lines.map(Result::unwrap));
        std::thread::spawn(move || {
            lines.by_ref().take(MAX_LOG_LINES).for_each(|line| log.lock().unwrap().push(parse(&line)));
            lines.for_each(drop);
        });
    }

    /// The value of the metric whose name and labels are these.
    pub async fn metric(&self, name: &str) -> Option<u64> {
        self.ops("/metrics").await.lines().find_map(|line| line.strip_prefix(name)?.trim().parse().ok())
    }

    /// Trust in the throwaway CA, whose file the log names.
    pub fn trust(&self) -> Trust {
        let log = self.log.lock().unwrap();
        let file = log.iter().find_map(|line| line["ca_file"].as_str()).unwrap();
        Trust::new(&std::fs::read_to_string(file).unwrap(), None)
    }

    pub async fn connect(&self) -> Connection {
        Connection::open(self.address, &self.trust(), Protocol::Http1).await.unwrap()
    }

    /// The first log line whose message contains `words`, once there is one.
    pub async fn logged(&self, words: &str) -> Value {
        let find = || {
            self.log
                .lock()
                .unwrap()
                .iter()
                .find(|line| line["message"].as_str().unwrap().contains(words))
                .cloned()
        };
        eventually(words, async || find().is_some()).await;
        find().unwrap()
    }

    /// The whole HTTP response of the operations port.
    pub async fn ops(&self, path: &str) -> String {
        let (mut stream, mut response) = (TcpStream::connect(self.ops).await.unwrap(), String::new());
        stream
            .write_all(format!("GET {path} HTTP/1.1\r\nHost: test\r\nConnection: close\r\n\r\n").as_bytes())
            .await
            .unwrap();
        stream.read_to_string(&mut response).await.unwrap();
        response
    }

    pub fn terminate(&self) {
        let kill = format!("kill -TERM {}", self.process.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub async fn exit_status(&mut self) -> ExitStatus {
        eventually("the server ends", async || self.process.try_wait().unwrap().is_some()).await;
        self.process.wait().unwrap()
    }

    /// `VmRSS`, or its peak `VmHWM`.
    #[cfg(target_os = "linux")]
    pub fn memory_mib(&self, key: &str) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with(key)).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap() / 1024
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
