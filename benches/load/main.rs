//! fieldgate beside the floor, each in turn under `h2load`. It needs Linux, `h2load` and `curl`.
//!
//! `cargo bench --features internals --bench load`, which after `-- library` runs only the library's reviews.

mod floor;
mod server;

use std::process::Command;

use fieldgate::internals::policy::library;
use serde_json::{Value, json};

use self::server::{Sample, Server};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

/// Many short rounds, so that a change in the speed of a shared machine weighs on both servers alike.
const ROUNDS: usize = 21;
const CALLS: usize = 5_000;
const THREADS: usize = 2;
const BENCHES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches");

struct Case {
    name: &'static str,
    review: String,
    is_allowed: bool,
}

fn recorded(name: &str) -> std::io::Result<String> {
    std::fs::read_to_string(format!("{BENCHES}/reviews/{name}.json"))
}

fn allowed(name: &'static str) -> Fallible<Case> {
    Ok(Case { name, review: recorded(name)?, is_allowed: true })
}

fn cases() -> Fallible<Vec<Case>> {
    let denied = |name, from: &str, faults: [(&str, Value); 2]| {
        let mut review: Value = serde_json::from_str(&recorded(from)?)?;
        for (pointer, value) in faults {
            *review["request"]["object"].pointer_mut(pointer).ok_or(pointer)? = value;
        }
        Fallible::Ok(Case { name, review: review.to_string(), is_allowed: false })
    };
    let polardbx_faults = [("/spec/serviceType", json!("Headless")), ("/spec/readonly", json!(true))];
    let deployment_faults =
        [("/metadata/labels/team", json!("")), ("/spec/template/spec/containers/0/image", json!("app:1"))];
    Ok(vec![
        allowed("polardbx-create")?,
        allowed("polardbx-update")?,
        allowed("deployment-create")?,
        allowed("deployment-update")?,
        denied("polardbx-denied", "polardbx-update", polardbx_faults)?,
        denied("deployment-denied", "deployment-update", deployment_faults)?,
    ])
}

fn main() -> Fallible<()> {
    if std::env::args().any(|argument| argument == "--be-the-floor") {
        return floor::serve(THREADS);
    }
    if !std::env::args().any(|argument| argument == "library") {
        compare(&["--policy", &format!("{BENCHES}/load/baseline.yaml")], cases()?)?;
    }
    compare(&["--library", "pod-security-restricted"], vec![allowed("deployment-restricted")?])?;
    let names: Vec<&str> = library::ALL.iter().map(|entry| entry.name).collect();
    let settings = format!("{BENCHES}/load/library-settings.yaml");
    compare(&["--library", &names.join(","), "--with", &settings], vec![allowed("pod-library")?])
}

/// Prints a table for a server with these `rules`.
fn compare(rules: &[&str], cases: Vec<Case>) -> Fallible<()> {
    let mut floor = Command::new(std::env::current_exe()?);
    floor.arg("--be-the-floor");
    let mut fieldgate = Command::new(env!("CARGO_BIN_EXE_fieldgate"));
    fieldgate.args([
        "serve",
        "--listen=127.0.0.1:0",
        "--ops-listen=127.0.0.1:0",
        "--threads",
        &THREADS.to_string(),
    ]);
    fieldgate.args(rules);
    let servers @ [floor, fieldgate] = &[Server::start(floor)?, Server::start(fieldgate)?];

    println!("Each cell is fieldgate / floor = ratio, as medians of {ROUNDS} rounds of {CALLS} calls.\n");
    println!("| review | server CPU, µs | p99, µs | reviews a second |\n| --- | --- | --- | --- |");
    let file = tempfile::NamedTempFile::new()?;
    for case in cases {
        std::fs::write(&file, &case.review)?;
        if fieldgate.allows(file.path())? != case.is_allowed || !floor.allows(file.path())? {
            return Err(format!("{} got the wrong verdict", case.name).into());
        }
        let mut samples = [Vec::new(), Vec::new()];
        for _ in 0..ROUNDS {
            for (server, samples) in servers.iter().zip(&mut samples) {
                samples.push(server.load(file.path(), CALLS)?);
            }
        }
        let cell = |read: fn(&Sample) -> f64| {
            ratio(samples.each_ref().map(|samples| median(samples.iter().map(read).collect())))
        };
        let cpu = cell(|sample| sample.cpu_micros);
        let p99 = cell(|sample| sample.p99_micros);
        let rate = cell(|sample| sample.per_second);
        println!("| {} | {cpu} | {p99} | {rate} |", case.name);
    }
    println!("\nPeak memory, MiB: {}\n", ratio([floor.peak_mib()?, fieldgate.peak_mib()?]));
    Ok(())
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}

fn ratio([floor, fieldgate]: [f64; 2]) -> String {
    let decimals = usize::from(floor < 100.0);
    format!("{fieldgate:.decimals$} / {floor:.decimals$} = **{:.2}**", fieldgate / floor)
}
