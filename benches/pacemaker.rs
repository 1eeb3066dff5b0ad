//! The dry run of 32 nodes and 200 primitives: alone, and process against process with `crm_simulate`.
#![allow(clippy::unwrap_used, clippy::expect_used)]

#[path = "../tests/e2e/pacemaker/cib.rs"]
mod cib;

use std::hint::black_box;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use fieldgate::internals::engine::{Engine, Facts, NoSource, Request, Settings};
use fieldgate::internals::json::Document;
use fieldgate::internals::packs::{Options, pacemaker};
use serde_json::{Value, json};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const NODES: usize = 32;
/// Each has a group of four and a helper. With the five that are cloned, that makes 200 primitives.
const SERVICES: usize = 39;
const CLONES: usize = 5;

fn main() {
    let engine = Engine::new(vec![pacemaker::PACK.validator(&Options::default())], Settings::default());
    let folder = tempfile::tempdir().unwrap();
    let (file, graph) = (folder.path().join("cib.xml"), folder.path().join("graph.xml"));

    println!("| strategy | clones | parse and judge | `fieldgate plan` | `crm_simulate` | ratio |");
    println!("| --- | --- | --- | --- | --- | --- |");
    for (strategy, clones) in [("Default", 0), ("Balanced", 0), ("Default", CLONES), ("Balanced", CLONES)] {
        let spec = spec(strategy, clones);
        let manifest = json!({"apiVersion": "pacemaker.fieldgate.dev/v1alpha1", "kind": "PacemakerCluster", "spec": spec});
        let manifest = manifest.to_string();
        let judged = median(101, || {
            let object = Document::parse(black_box(manifest.clone())).unwrap();
            let verdict =
                engine.judge_offline(&Request::write(object.root(), None, "default"), &Facts::new(&NoSource));
            assert!(verdict.judged_as.is_some() && verdict.is_allowed());
        });

        std::fs::write(&file, cib::from_spec(&spec)).unwrap();
        let ours = process(
            21,
            Command::new(env!("CARGO_BIN_EXE_fieldgate")).args(["plan", "--output=json"]).arg(&file),
        );
        let theirs = process(
            3,
            Command::new("crm_simulate")
                .args(["--quiet", "--xml-file"])
                .arg(&file)
                .arg("--save-graph")
                .arg(&graph),
        );
        let ratio = theirs.div_duration_f64(ours);
        println!("| {strategy} | {clones} | {judged:.2?} | {ours:.2?} | {theirs:.2?} | {ratio:.0} |");
    }
}

fn median(runs: usize, mut work: impl FnMut()) -> Duration {
    let mut time = || {
        let start = Instant::now();
        work();
        start.elapsed()
    };
    let mut times: Vec<_> = (0..runs).map(|_| time()).collect();
    times.sort();
    times[runs / 2]
}

fn process(runs: usize, command: &mut Command) -> Duration {
    command.stdout(Stdio::null());
    median(runs, || assert!(command.status().expect("crm_simulate is in PATH").success(), "{command:?}"))
}

/// Services in tiers of three, each in another rack than the one below it and started after it. The first
/// `clones` of the daemons run on every node.
fn spec(strategy: &str, clones: usize) -> Value {
    let amounts = |cpu: usize| (strategy != "Default").then(|| json!({"cpu": cpu, "memory": 1024 * cpu}));
    let primitive =
        |id: String, cpu| json!({"id": id, "agent": "ocf:pacemaker:Dummy", "utilization": amounts(cpu)});
    let node = |index: usize| {
        let attributes = json!({"rack": format!("r{}", index % 4)});
        json!({"name": format!("node{index}"), "attributes": attributes, "utilization": amounts(32 + index % 3 * 8)})
    };

    let mut resources: Vec<_> = (0..CLONES).map(|index| primitive(format!("daemon{index}"), 1)).collect();
    for (index, daemon) in resources.iter_mut().enumerate().take(clones) {
        daemon["clone"] = json!({"id": format!("daemons{index}"), "interleave": true});
    }
    let (mut locations, mut colocations, mut orders) = (Vec::new(), Vec::new(), Vec::new());
    for index in 0..SERVICES {
        let (service, helper) = (format!("service{index}"), format!("helper{index}"));
        let members: Vec<_> =
            (0..4).map(|member| primitive(format!("{service}-{member}"), 1 + member % 2)).collect();
        resources.extend([json!({"id": service, "members": members}), primitive(helper.clone(), 1)]);

        let home = format!("node{}", index % NODES);
        locations
            .push(json!({"id": format!("{service}-home"), "resource": service, "node": home, "score": 100}));
        let mut depend = |dependent: &str, primary: &str, score: &str, attribute: &str| {
            let id = format!("{dependent}-{primary}");
            colocations.push(json!({"id": id, "resource": dependent, "with": primary, "score": score, "nodeAttribute": attribute}));
            orders.push(json!({"id": format!("{id}-order"), "first": primary, "then": dependent}));
        };
        depend(&helper, &service, "INFINITY", "#uname");
        if index % 3 != 0 {
            depend(&service, &format!("service{}", index - 1), "-INFINITY", "rack");
        }
        if clones > 0 {
            depend(&service, &format!("daemons{}", index % clones), "INFINITY", "#uname");
        }
    }
    json!({
        "options": {"placementStrategy": strategy},
        "nodes": (0..NODES).map(node).collect::<Value>(),
        "resources": resources,
        "constraints": {"locations": locations, "colocations": colocations, "orders": orders},
    })
}
