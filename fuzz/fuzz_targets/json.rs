//! The JSON scanner accepts and reads what serde_json does.

#![no_main]

#[path = "../../src/packs/properties/oracle.rs"]
mod oracle;

use fieldgate::internals::json::{self, Document, Nulls};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if oracle::scanner_agrees_with_serde(text) {
        let (plain, padded) =
            (Document::parse(text).unwrap(), Document::parse(format!("[{text} ]")).unwrap());
        let item = padded.root().items().next().unwrap();
        assert_eq!(plain.root().canonical(Nulls::Present), item.canonical(Nulls::Present));
    }
});
