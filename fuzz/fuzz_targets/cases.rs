//! Whole objects through all packs or a policy, with a stored object and facts.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| drop(fieldgate_fuzz::judge_case(text)));
