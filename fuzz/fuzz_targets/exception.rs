//! A FieldPolicyException loads or is refused. One that loads turns causes into warnings, and does nothing else.

#![no_main]

use std::hint::black_box;
use std::sync::Arc;
use std::time::SystemTime;

use fieldgate::internals::engine::{Engine, Inventory, Request, Settings};
use fieldgate::internals::json::Document;
use fieldgate::internals::policy::{Policy, exception};
use fieldgate_fuzz::{ENGINE, answer};

const POLICY: &str = r#"{"apiVersion": "fieldgate.dev/v1alpha1", "kind": "FieldPolicy", "metadata": {"name": "images"},
    "spec": {"match": {"kinds": [{"apiVersion": "apps/v1", "kind": "Deployment"}]}, "rules": [
        {"name": "registry", "field": "spec.template", "required": true},
        {"name": "team", "field": "metadata.labels[team]", "required": true}]}}"#;

const BREAKS_BOTH_RULES: &str =
    r#"{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "legacy-api"}, "spec": {}}"#;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(written) = Document::parse(text) else { return };
    let nothing = Inventory::new(true);
    answer(&ENGINE, "uid", &Request::write(written.root(), None, ""), &nothing);
    let Ok(exception) = exception::compile(written.root()) else { return };
    black_box(exception::warnings(&exception, SystemTime::now()));

    let (policy, object) = (Document::parse(POLICY).unwrap(), Document::parse(BREAKS_BOTH_RULES).unwrap());
    let Ok(policy) = Policy::compile(policy.root()) else { panic!("the policy does not load") };
    let engine = Engine::new(vec![policy.into_validator()], Settings::default())
        .with_exceptions([Arc::new(exception)].into_iter().collect());
    let verdict = answer(&engine, "uid", &Request::write(object.root(), None, "billing"), &nothing);
    assert_eq!(verdict.causes.len() + verdict.warnings.len(), 2);
});
