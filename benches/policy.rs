//! What policies cost: a review with and without them, CEL, loading, and the memory of an index.
#![allow(clippy::unwrap_used)]

use std::hint::black_box;
use std::sync::Arc;

use bytes::Bytes;
use criterion::{Criterion, criterion_group, criterion_main};
use fieldgate::internals::engine::{
    Engine, Facts, IndexTable, Inventory, NoSource, Settings, Store, Validator, Verdict,
};
use fieldgate::internals::json::Document;
use fieldgate::internals::policy::{Policy, library};
use fieldgate::internals::webhook::{Call, Review, answer};
use serde_json::{Value, json};

const REVIEWS: [(&str, &str); 2] = [
    ("deployment-create", include_str!("reviews/deployment-create.json")),
    ("deployment-update", include_str!("reviews/deployment-update.json")),
];

const BASELINE: &str = r#"
- {name: team-label, field: "metadata.labels[team]", required: true}
- {name: fixed-name, field: "metadata.labels[app.kubernetes.io/name]", mayOnly: Set}
- fields: ["spec.template.spec.containers[name=*]", "spec.template.spec.initContainers[name=*]"]
  rules:
  - {name: registry, field: image, pattern: '^registry\.example\.com/'}
  - {name: no-latest, field: image, notPattern: ':latest$'}
  - {name: limits, fields: ["resources.limits[cpu]", "resources.limits[memory]"], required: true}
"#;

/// Nearly the same rules.
const BASELINE_IN_CEL: &str = r#"
- {field: metadata.labels, expression: "'team' in self"}
- {field: "metadata.labels[app.kubernetes.io/name]", expression: self == oldSelf}
- field: spec.template.spec.containers
  expression: >
    self.all(c, c.image.matches('^registry[.]example[.]com/') && !c.image.endsWith(':latest')
      && has(c.resources.limits.cpu) && has(c.resources.limits.memory))
"#;

const RUNAWAY: &str = r#"
- field: spec
  expression: "lists.range(200).all(a, lists.range(200).all(b, lists.range(200).all(c, a + b + c >= 0)))"
"#;

fn manifest(api_version: &str, kind: &str, rules: &str) -> Document {
    let rules: Value = serde_saphyr::from_str(rules).unwrap();
    let manifest = json!({
        "apiVersion": "fieldgate.dev/v1alpha1",
        "kind": "FieldPolicy",
        "metadata": {"name": kind.to_lowercase()},
        "spec": {"match": {"kinds": [{"apiVersion": api_version, "kind": kind}]}, "rules": rules},
    });
    Document::parse(manifest.to_string()).unwrap()
}

fn policy(api_version: &str, kind: &str, rules: &str) -> Arc<dyn Validator> {
    Policy::compile(manifest(api_version, kind, rules).root()).unwrap().into_validator()
}

/// These rules on Deployments, among policies on that many other kinds.
fn engine(rules: &str, others: usize) -> Engine {
    let others = (0..others).map(|n| policy("example.com/v1", &format!("Kind{n}"), BASELINE));
    Engine::new(others.chain([policy("apps/v1", "Deployment", rules)]).collect(), Settings::default())
}

fn review(engine: &Engine, body: &'static str) -> Verdict {
    review_with(&NoSource, engine, body)
}

fn review_with(store: &dyn Store, engine: &Engine, body: &'static str) -> Verdict {
    let review = Review::parse(black_box(Bytes::from_static(body.as_bytes()))).ok().unwrap();
    let Call { uid, request, .. } = review.call().ok().unwrap();
    let verdict = engine.judge_offline(request.as_ref().unwrap(), &Facts::new(store));
    black_box(answer(uid, request.as_ref(), &verdict));
    verdict
}

fn reviews(criterion: &mut Criterion) {
    let engines = [
        ("baseline", engine(BASELINE, 0)),
        ("baseline-among-1000", engine(BASELINE, 1000)),
        ("baseline-in-cel", engine(BASELINE_IN_CEL, 0)),
    ];
    let empty = Engine::new(Vec::new(), Settings::default());
    for (name, body) in REVIEWS {
        let mut group = criterion.benchmark_group(name);
        group.bench_function("no-policy", |bench| bench.iter(|| review(&empty, body)));
        for (name, engine) in &engines {
            let verdict = review(engine, body);
            assert!(verdict.judged_as.is_some() && verdict.is_allowed(), "{name} must judge and allow");
            group.bench_function(*name, |bench| bench.iter(|| review(engine, body)));
        }
    }
}

fn whole_library(criterion: &mut Criterion) {
    let policies = library::ALL.iter().map(|entry| entry.compile().unwrap().into_validator());
    let engine = Engine::new(policies.collect(), Settings::default());
    let mut settings = Inventory::new(true);
    for object in serde_saphyr::from_multiple::<Value>(include_str!("load/library-settings.yaml")).unwrap() {
        let namespace = object["metadata"]["namespace"].as_str().unwrap_or_default();
        settings.insert(namespace, Arc::new(Document::parse(object.to_string()).unwrap()));
    }
    let body = include_str!("reviews/pod-library.json");
    let verdict = review_with(&settings, &engine, body);
    assert!(verdict.judged_as.is_some() && verdict.is_allowed(), "the library must judge and allow");
    criterion.bench_function("pod-library", |bench| bench.iter(|| review_with(&settings, &engine, body)));
}

fn limits(criterion: &mut Criterion) {
    let (runaway, body) = (engine(RUNAWAY, 0), REVIEWS[0].1);
    assert!(review(&runaway, body).causes[0].message().contains("work budget"));
    let mut group = criterion.benchmark_group("policy");
    group.sample_size(10);
    group.bench_function("spend-the-cel-budget", |bench| bench.iter(|| review(&runaway, body)));
    let baseline = manifest("apps/v1", "Deployment", BASELINE);
    group.bench_function("compile-baseline", |bench| bench.iter(|| Policy::compile(baseline.root()).is_ok()));
}

/// It runs first, while the allocator has no freed memory to hand out again.
fn index_memory(_: &mut Criterion) {
    const OBJECTS: usize = 100_000;
    let rules = "[{field: 'spec.rules[*].host', unique: AcrossNamespaces}]";
    let index = policy("networking.k8s.io/v1", "Ingress", rules).indexes().remove(0);
    let Some(before) = resident_kib() else { return println!("index memory: measured only on Linux") };
    let mut table = IndexTable::default();
    for n in 0..OBJECTS {
        let (namespace, name) = (format!("team-{}", n % 1000), format!("storefront-{n}"));
        let ingress = json!({"spec": {"rules": [{"host": format!("{name}.{namespace}.apps.example.com")}]}});
        table.insert(&index, &namespace, &name, &Arc::new(Document::parse(ingress.to_string()).unwrap()));
    }
    let added = resident_kib().unwrap().saturating_sub(before);
    println!("index memory: {OBJECTS} objects add {:.1} MiB\n", added as f64 / 1024.0);
    black_box(table);
}

fn resident_kib() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim_end_matches("kB").trim().parse().ok())
}

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

criterion_group! {
    name = benches;
    config = Criterion::default()
        .warm_up_time(std::time::Duration::from_millis(500))
        .measurement_time(std::time::Duration::from_secs(2));
    targets = index_memory, reviews, whole_library, limits
}
criterion_main!(benches);
