//! `fieldgate serve` as a local process.

use std::io;
use std::net::SocketAddr;
use std::process::Command;

use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::api::RUNTIME;
use super::process::{Process, free_address};
use super::relay::Endpoint;
use super::{Service, eventually};

/// One server. Dropping it kills it.
pub struct Replica {
    process: Process,
    endpoint: Endpoint,
    service: Service,
}

impl Replica {
    /// Runs a `serve` command on free ports behind a Service, without waiting for it.
    pub fn spawn(mut command: Command, service: &Service) -> Self {
        let endpoint = Endpoint { webhook: free_address(), ops: free_address() };
        command.env("FIELDGATE_LISTEN", endpoint.webhook.to_string());
        command.env("FIELDGATE_OPS_LISTEN", endpoint.ops.to_string());
        let process = Process::spawn("fieldgate", &mut command);
        service.add(endpoint);
        Self { process, endpoint, service: service.clone() }
    }

    /// `Ok` if `/readyz` answers 200, else the reason.
    pub fn readiness(&self) -> Result<(), String> {
        self.ops("/readyz").map(drop)
    }

    #[track_caller]
    pub fn wait_until_ready(&mut self) {
        eventually("the replica is ready", || {
            self.process.assert_running();
            self.readiness()
        });
    }

    /// Sends SIGTERM, and asserts that it ends well.
    #[track_caller]
    pub fn terminate(mut self) {
        self.process.signal("TERM");
        let status = self.process.wait();
        assert!(status.success(), "after SIGTERM the replica ended with {status}");
    }

    /// All that it has logged.
    pub fn log(&self) -> String {
        self.process.log()
    }

    /// The lines of its log that are JSON.
    pub fn events(&self) -> Vec<Value> {
        self.log().lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    /// The sum of the samples of `fieldgate_<name>` that have all these labels. With none, it is 0.
    #[track_caller]
    pub fn metric(&self, name: &str, labels: &[(&str, &str)]) -> f64 {
        let metrics = self.ops("/metrics").unwrap();
        let samples = metrics.lines().filter_map(|line| {
            let (series, value) = line.strip_prefix("fieldgate_")?.strip_prefix(name)?.rsplit_once(' ')?;
            let has = |(label, value): &(&str, &str)| series.contains(&format!("{label}=\"{value}\""));
            let matches = (series.is_empty() || series.starts_with('{')) && labels.iter().all(has);
            matches.then(|| value.parse::<f64>().unwrap())
        });
        samples.sum()
    }

    fn ops(&self, path: &str) -> Result<String, String> {
        match RUNTIME.block_on(ops_get(self.endpoint.ops, path)) {
            Ok((200, body)) => Ok(body),
            Ok((status, body)) => Err(format!("{path} answers {status}: {body}")),
            Err(error) => Err(format!("{path} does not answer: {error}")),
        }
    }
}

impl Drop for Replica {
    fn drop(&mut self) {
        self.service.remove(self.endpoint);
    }
}

/// The status and body of a page. HTTP/1.0 has no chunks and ends the body by closing, which spares a client.
pub(super) async fn ops_get(address: SocketAddr, path: &str) -> io::Result<(u16, String)> {
    let mut stream = TcpStream::connect(address).await?;
    stream.write_all(format!("GET {path} HTTP/1.0\r\nHost: {address}\r\n\r\n").as_bytes()).await?;
    let mut response = String::new();
    stream.read_to_string(&mut response).await?;
    let parse = || {
        let (head, body) = response.split_once("\r\n\r\n")?;
        Some((head.split(' ').nth(1)?.parse().ok()?, body.to_owned()))
    };
    parse().ok_or_else(|| io::Error::other(format!("not an HTTP response: {response:?}")))
}
