//! Judging one ACCEPT, from its bytes to its verdict, as the call and the cluster grow.

use std::hint::black_box;
use std::sync::Arc;
use std::time::Duration;

use bytestring::ByteString;
use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use fieldgate::internals::engine::{Engine, Facts, Inventory, Request, Settings};
use fieldgate::internals::json::Document;
use fieldgate::internals::packs::{Options, mesos};
use serde_json::{Value, json};

const NAMESPACE: &str = "batch";

fn manifest(kind: &str, name: &str, spec: Value) -> ByteString {
    let metadata = json!({"name": name});
    json!({"apiVersion": "mesos.fieldgate.dev/v1alpha1", "kind": kind, "metadata": metadata, "spec": spec})
        .to_string()
        .into()
}

fn id(value: impl ToString) -> Value {
    json!({"value": value.to_string()})
}

fn resources(cpus: f64, mem: f64, [begin, end]: [usize; 2]) -> Value {
    json!([
        {"name": "cpus", "type": "SCALAR", "scalar": {"value": cpus}},
        {"name": "mem", "type": "SCALAR", "scalar": {"value": mem}},
        {"name": "ports", "type": "RANGES", "ranges": {"range": [{"begin": begin, "end": end}]}},
    ])
}

/// A framework, agents that each run ten of its tasks, and a large offer from the first of them.
fn cluster(agents: usize) -> Inventory {
    let info = json!({"id": id("F1"), "name": "batch", "user": "svc", "role": "eng"});
    let agent = |agent: usize| {
        let agent_id = id(format!("S{agent}"));
        let task = |task| {
            let task_id = id(format!("old.{agent}.{task}"));
            json!({"name": "old", "task_id": task_id, "framework_id": id("F1"), "agent_id": agent_id, "state": "TASK_RUNNING"})
        };
        let tasks: Value = (0..10).map(task).collect();
        let spec =
            json!({"agent_info": {"id": agent_id, "hostname": "node"}, "frameworks": [info], "tasks": tasks});
        manifest("MesosAgent", &format!("node-{agent}"), spec)
    };
    let offer = json!({
        "id": id("O1"), "framework_id": id("F1"), "agent_id": id("S0"), "hostname": "node",
        "resources": resources(1e4, 1e7, [1024, 65535]),
    });
    let others = [
        manifest("MesosFramework", "batch", json!({"framework_info": info})),
        manifest("MesosOffer", "offer", json!({"offer": offer})),
    ];
    let mut inventory = Inventory::new(true);
    for object in (0..agents).map(agent).chain(others).flat_map(Document::parse) {
        inventory.insert(NAMESPACE, Arc::new(object));
    }
    inventory
}

/// Each task takes every other port, which leaves the offer in as many pieces as there are tasks.
fn accept(tasks: usize) -> ByteString {
    let task = |number: usize| {
        json!({
            "name": "report", "task_id": id(format!("report.{number}")), "agent_id": id("S0"),
            "resources": resources(0.1, 32.0, [1024 + 2 * number; 2]),
            "command": {"value": "./report", "environment": {"variables": [{"name": "SHARD", "value": number.to_string()}]}},
        })
    };
    let launch = json!({"type": "LAUNCH", "launch": {"task_infos": (0..tasks).map(task).collect::<Value>()}});
    let accept = json!({"offer_ids": [id("O1")], "operations": [launch]});
    manifest(
        "MesosSchedulerCall",
        "call",
        json!({"type": "ACCEPT", "framework_id": id("F1"), "accept": accept}),
    )
}

/// Whether every rule ran, and found nothing.
fn is_clean(engine: &Engine, cluster: &Inventory, call: ByteString) -> bool {
    Document::parse(call).is_ok_and(|call| {
        let verdict =
            engine.judge_offline(&Request::write(call.root(), None, NAMESPACE), &Facts::new(cluster));
        verdict.judged_as.is_some() && verdict.is_allowed() && verdict.warnings.is_empty()
    })
}

fn accepts(criterion: &mut Criterion) {
    let engine = Engine::new(vec![mesos::PACK.validator(&Options::default())], Settings::default());
    for agents in [50, 5000] {
        let cluster = cluster(agents);
        let mut group = criterion.benchmark_group(format!("accept/{agents}-agents"));
        group
            .sample_size(20)
            .warm_up_time(Duration::from_millis(500))
            .measurement_time(Duration::from_secs(2));
        for tasks in [1, 1000, 10_000] {
            let call = accept(tasks);
            // This also builds the indexes, which a server keeps up to date from its watches.
            assert!(is_clean(&engine, &cluster, call.clone()), "{tasks} tasks must be judged and allowed");
            group.throughput(Throughput::Elements(tasks as u64));
            group.bench_function(BenchmarkId::new("tasks", tasks), |bench| {
                bench.iter(|| is_clean(&engine, &cluster, black_box(call.clone())));
            });
        }
    }
}

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

criterion_group!(benches, accepts);
criterion_main!(benches);
