//! A server under `h2load`, and what Linux says that it used.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

use crate::Fallible;

const CONNECTIONS: &str = "16";

/// The outcome of one run.
#[derive(Clone, Copy)]
pub struct Sample {
    pub cpu_micros: f64,
    pub p99_micros: f64,
    pub per_second: f64,
}

pub struct Server {
    process: Child,
    url: String,
    scratch: TempDir,
}

impl Server {
    /// Its log goes to a file, as it would under a kubelet.
    pub fn start(mut command: Command) -> Fallible<Self> {
        let scratch = TempDir::new()?;
        let log = scratch.path().join("log");
        let process = command.env("TMPDIR", scratch.path()).stderr(File::create(&log)?).spawn()?;
        let mut server = Self { process, url: String::new(), scratch };
        let address =
            |line: &str| Some(serde_json::from_str::<Value>(line).ok()?["webhook"].as_str()?.to_owned());
        for _ in 0..200 {
            if let Some(address) = fs::read_to_string(&log)?.lines().find_map(address) {
                server.url = format!("https://{address}/validate?timeout=10s");
                return Ok(server);
            }
            std::thread::sleep(Duration::from_millis(25));
        }
        Err(format!("the server did not start: {}", fs::read_to_string(&log)?).into())
    }

    /// Whether it allows the review in this file.
    pub fn allows(&self, review: &Path) -> Fallible<bool> {
        let answer = Command::new("curl")
            .args(["-sk", &self.url, "--data-binary", &format!("@{}", review.display())])
            .output()?;
        Ok(serde_json::from_slice::<Value>(&answer.stdout)?["response"]["allowed"] == true)
    }

    /// Sends the review `count` times over HTTP/1.1, as an API server does.
    pub fn load(&self, review: &Path, count: usize) -> Fallible<Sample> {
        let calls = self.scratch.path().join("calls");
        File::create(&calls)?;
        let mut h2load = Command::new("h2load");
        h2load.args([
            "--h1",
            "-c",
            CONNECTIONS,
            "-n",
            &count.to_string(),
            "-H",
            "content-type: application/json",
            &self.url,
        ]);
        let (cpu_before, started) = (self.cpu_nanos()?, Instant::now());
        h2load
            .arg("-d")
            .arg(review)
            .arg("--log-file")
            .arg(&calls)
            .output()
            .map_err(|error| format!("h2load: {error}"))?;
        let (cpu, elapsed) = (self.cpu_nanos()? - cpu_before, started.elapsed());

        // Each line has a call's start, its status and its microseconds.
        let micros = |line: &str| line.split_once("\t200\t")?.1.parse::<u32>().ok();
        let mut latencies: Vec<u32> = fs::read_to_string(&calls)?.lines().filter_map(micros).collect();
        if latencies.len() != count {
            return Err(format!("only {} of {count} calls succeeded", latencies.len()).into());
        }
        Ok(Sample {
            cpu_micros: cpu / 1e3 / count as f64,
            p99_micros: f64::from(*latencies.select_nth_unstable(count * 99 / 100).1),
            per_second: count as f64 / elapsed.as_secs_f64(),
        })
    }

    /// User and system time of all its threads.
    fn cpu_nanos(&self) -> Fallible<f64> {
        let mut total = 0.0;
        for thread in fs::read_dir(format!("/proc/{}/task", self.process.id()))? {
            let statistics = fs::read_to_string(thread?.path().join("schedstat"))?;
            total += statistics.split(' ').next().unwrap_or_default().parse::<f64>()?;
        }
        Ok(total)
    }

    pub fn peak_mib(&self) -> Fallible<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id()))?;
        let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB"));
        Ok(kib.unwrap_or_default().parse::<f64>()? / 1024.0)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
