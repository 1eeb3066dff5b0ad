//! A CustomResourceDefinition's schema, with its defaults, formats and rules, on an object and its stored one.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| fieldgate_fuzz::judge_as_api_server(text));
