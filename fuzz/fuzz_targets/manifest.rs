//! Any file reads as manifests or as errors, and each cause has a place in it.

#![no_main]

use std::hint::black_box;

use fieldgate::internals::engine::{Inventory, Request};
use fieldgate::internals::field::Path;
use fieldgate::internals::manifest::{self, Source};
use fieldgate_fuzz::{ENGINE, answer};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let source = Source::new("input.yaml", bytes);
    let manifests = manifest::parse(&source);
    black_box(
        manifests.errors.iter().chain(&manifests.warnings).map(ToString::to_string).collect::<Vec<_>>(),
    );
    for object in &manifests.objects {
        let verdict =
            answer(&ENGINE, "uid", &Request::write(object.root(), None, "default"), &Inventory::new(true));
        let fields = verdict.causes.into_iter().map(|cause| cause.violation.field);
        for field in fields.chain(["kind", "metadata.name", "spec.absent"].map(Path::of_fields)) {
            assert!(source.text().get(object.locate(&field)).is_some());
            black_box((object.position(&field), object.excerpt(&field, true), object.excerpt(&field, false)));
        }
    }
});
