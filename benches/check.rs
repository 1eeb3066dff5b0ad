//! `fieldgate check` on many manifests, beside plain YAML parses of the same files.
//!
//! Each measurement is a process of its own, which reads its CPU time and peak memory from Linux's `/proc`.
#![allow(clippy::unwrap_used)]

use std::fs;
use std::hint::black_box;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Tells a child process what to do with the folder in its argument.
const JOB: &str = "CHECK_BENCH_JOB";
const RUNS: usize = 3;

/// It needs 400 MiB here. On a disk, removing the files can take minutes.
const MEMORY: &str = "/dev/shm";

/// What `/proc` counts CPU time in.
const TICK: Duration = Duration::from_millis(10);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    cpu: Duration,
    wall: Duration,
    peak_mib: u64,
}

fn main() {
    if let Ok(job) = std::env::var(JOB) {
        return work(&job, &std::env::args().nth(1).unwrap());
    }
    println!("one file, from start to exit: {:.1?}\n", one_file());
    println!(
        "| manifests | files | denied | wall | CPU | peak memory | CPU of parser events | CPU of a parse to values |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- | --- |");
    for (count, files, deny_every) in
        [(10_000, 1, 100), (100_000, 1, 100), (10_000, 10_000, 100), (100_000, 100_000, 100), (10_000, 1, 1)]
    {
        let folder = corpus(count, files, deny_every);
        let [check, events, values] = ["check", "events", "values"].map(|job| measure(job, folder.path()));
        let beside =
            |other: &Cost| format!("{:.2?} ({:.2}x)", other.cpu, check.cpu.div_duration_f64(other.cpu));
        let (denied, events, values) = (count / deny_every, beside(&events), beside(&values));
        let Cost { cpu, wall, peak_mib } = check;
        println!(
            "| {count} | {files} | {denied} | {wall:.2?} | {cpu:.2?} | {peak_mib} MiB | {events} | {values} |"
        );
    }
    kubernetes_beside_one_policy();
}

/// What `--kubernetes` costs, on the folder in `CHECK_BENCH_MANIFESTS` or else on recorded manifests that are valid.
fn kubernetes_beside_one_policy() {
    let recorded = tempfile::tempdir_in(MEMORY).unwrap();
    let cases = include_str!("../tests/conformance/kubernetes.jsonl").lines();
    let cases = cases.map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let valid: Vec<serde_json::Value> =
        cases.filter(|case| case["server"] == "allowed" && case["oldObject"].is_null()).collect();
    let mut text = String::new();
    for (number, case) in valid.iter().cycle().take(20_000).enumerate() {
        let mut object = case["object"].clone();
        object["metadata"]["name"] = format!("object-{number}").into();
        text += &format!("---\n{}", serde_saphyr::to_string(&object).unwrap());
    }
    fs::write(recorded.path().join("all.yaml"), text).unwrap();

    let folder = std::env::var_os("CHECK_BENCH_MANIFESTS").map_or(recorded.path().to_owned(), Into::into);
    let [policy, kubernetes] = ["policy", "kubernetes"].map(|job| measure(job, &folder).cpu);
    let ratio = kubernetes.div_duration_f64(policy);
    println!("\nCPU with one policy: {policy:.2?}; with --kubernetes: {kubernetes:.2?} ({ratio:.2}x)");
}

fn manifest(number: usize, is_denied: bool) -> String {
    let size = if is_denied { 301 } else { 3 };
    format!(
        "---
apiVersion: hazelcast.com/v1alpha1
kind: Hazelcast
metadata:
  name: cache-{number}
  labels:
    app.kubernetes.io/name: cache
    app.kubernetes.io/part-of: shop
spec:
  clusterSize: {size}
  version: '5.5.0'
  # Clients outside the cluster reach every member.
  exposeExternally:
    type: Smart
    discoveryServiceType: LoadBalancer
    memberAccess: NodePortExternalIP
  resources:
    requests: {{cpu: 500m, memory: 2Gi}}
    limits: {{memory: 4Gi}}
  jvm:
    args:
      - -XX:+UseStringDeduplication
      - -Dhazelcast.phone.home.enabled=false
  advancedNetwork:
    wan:
      - name: tokyo
        port: 5710
        portCount: 5
"
    )
}

fn corpus(count: usize, files: usize, deny_every: usize) -> tempfile::TempDir {
    let (folder, per_file) = (tempfile::tempdir_in(MEMORY).unwrap(), count / files);
    for file in 0..files {
        let text: String =
            (file * per_file..(file + 1) * per_file).map(|it| manifest(it, it % deny_every == 0)).collect();
        fs::write(folder.path().join(format!("{file}.yaml")), text).unwrap();
    }
    folder
}

/// The median wall time of the real binary.
fn one_file() -> Duration {
    let folder = corpus(1, 1, 1);
    let mut command = Command::new(env!("CARGO_BIN_EXE_fieldgate"));
    command.arg("check").arg(folder.path().join("0.yaml")).stdout(Stdio::null());
    let mut times = [(); 51].map(|()| {
        let start = Instant::now();
        assert_eq!(command.status().unwrap().code(), Some(1));
        start.elapsed()
    });
    times.sort();
    times[times.len() / 2]
}

/// The run with the least CPU time.
fn measure(job: &str, folder: &Path) -> Cost {
    let run = |_| {
        let start = Instant::now();
        let mut child = Command::new(std::env::current_exe().unwrap());
        let output = child.env(JOB, job).arg(folder).stdout(Stdio::null()).output().unwrap();
        let (wall, usage) = (start.elapsed(), String::from_utf8(output.stderr).unwrap());
        assert!(output.status.success(), "{usage}");
        let (ticks, peak_kib) = usage.lines().last().unwrap().split_once(' ').unwrap();
        Cost { cpu: TICK * ticks.parse().unwrap(), wall, peak_mib: peak_kib.parse::<u64>().unwrap() >> 10 }
    };
    (0..RUNS).map(run).min().unwrap()
}

fn work(job: &str, folder: &str) {
    let texts =
        || fs::read_dir(folder).unwrap().map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap());
    match job {
        // Without the operator's release, every manifest would get a warning about its licence.
        "check" => {
            assert_eq!(fieldgate::run(["fieldgate", "check", folder, "--hazelcast-operator=5.12"]), 1.into())
        }
        "policy" => {
            assert_ne!(fieldgate::run(["fieldgate", "check", folder, "--library=image-tags"]), 2.into())
        }
        "kubernetes" => assert_ne!(fieldgate::run(["fieldgate", "check", folder, "--kubernetes"]), 2.into()),
        "events" => texts().for_each(|it| {
            granit_parser::Parser::new_from_str(&it).for_each(|it| drop(black_box(it.unwrap())))
        }),
        _ => {
            let parse = |document: &str| {
                drop(black_box(serde_saphyr::from_str::<serde_json::Value>(document).unwrap()))
            };
            texts().for_each(|text| text.split("---\n").skip(1).for_each(parse));
        }
    }

    let [stat, status] =
        ["stat", "status"].map(|name| fs::read_to_string(format!("/proc/self/{name}")).unwrap());
    let user_and_system = stat.rsplit(") ").next().unwrap().split(' ').skip(11).take(2);
    let ticks: u32 = user_and_system.map(|field| field.parse::<u32>().unwrap()).sum();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    eprintln!("{ticks} {}", peak.trim_end_matches("kB").trim());
}
