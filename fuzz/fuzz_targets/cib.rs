//! Pacemaker's CIB XML translates or is refused, and each finding has a place in the file.

#![no_main]

use fieldgate::internals::engine::{Inventory, Request};
use fieldgate::internals::packs::{NativeFormat, pacemaker};
use fieldgate_fuzz::{ENGINE, answer};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some(NativeFormat::Text(translate)) = pacemaker::PACK.native_format else {
        panic!("the Pacemaker pack reads no XML");
    };
    let Some(Ok(translation)) = translate(text) else { return };
    let request = Request::write(translation.object.root(), None, "default");
    let verdict = answer(&ENGINE, "uid", &request, &Inventory::new(true));
    for finding in verdict.causes.iter().chain(&verdict.warnings) {
        assert!((translation.locate)(&finding.violation.field).is_none_or(|bytes| text.get(bytes).is_some()));
    }
});
