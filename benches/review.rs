//! The work of one review, without its I/O: parse the body, judge it, write the answer.

use std::hint::black_box;

use bytes::Bytes;
use criterion::{Criterion, criterion_group, criterion_main};
use fieldgate::internals::engine::{Engine, Facts, NoSource, Settings};
use fieldgate::internals::packs;
use fieldgate::internals::webhook::{Call, Review, answer};

const REVIEWS: [(&str, &str); 2] = [
    ("polardbx-create", include_str!("reviews/polardbx-create.json")),
    ("polardbx-update", include_str!("reviews/polardbx-update.json")),
];

fn review(engine: &Engine, body: Bytes) -> Option<(bool, Vec<u8>)> {
    let review = Review::parse(body).ok()?;
    let Call { uid, request, .. } = review.call().ok()?;
    let verdict = engine.judge_offline(request.as_ref()?, &Facts::new(&NoSource));
    Some((verdict.judged_as.is_some() && verdict.is_allowed(), answer(uid, request.as_ref(), &verdict)))
}

fn reviews(criterion: &mut Criterion) {
    let options = packs::Options::default();
    let engine =
        Engine::new(packs::ALL.iter().map(|pack| pack.validator(&options)).collect(), Settings::default());
    for (name, text) in REVIEWS {
        let body = Bytes::from_static(text.as_bytes());
        assert!(
            matches!(review(&engine, body.clone()), Some((true, _))),
            "{name} must be judged and allowed"
        );
        let mut group = criterion.benchmark_group(name);
        group.bench_function("whole", |bench| bench.iter(|| review(&engine, black_box(body.clone()))));
        group.bench_function("parse", |bench| bench.iter(|| Review::parse(black_box(body.clone())).is_ok()));
        // For scale: the least that any JSON library can do with the same bytes.
        group.bench_function("serde_json-skip", |bench| {
            bench.iter(|| serde_json::from_slice::<serde::de::IgnoredAny>(black_box(&body)).is_ok())
        });
    }
}

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

criterion_group!(benches, reviews);
criterion_main!(benches);
