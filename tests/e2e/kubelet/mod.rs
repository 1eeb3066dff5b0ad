//! Scenarios that need real kubelets and controllers. `tests/e2e/node` and `tests/e2e/kind` run them, one at a time.

mod fleet;
mod install;
mod limits;
mod lock_out;
mod outage;
mod reports;

use serde_json::json;

use crate::harness::{Response, yaml};

/// A FieldPolicy on one kind, with the rest of its `spec` in YAML.
fn policy(name: &str, api_version: &str, kind: &str, spec: &str) -> String {
    let mut spec = yaml(spec);
    spec["match"]["kinds"] = json!([{"apiVersion": api_version, "kind": kind}]);
    json!({"apiVersion": "fieldgate.dev/v1alpha1", "kind": "FieldPolicy", "metadata": {"name": name}, "spec": spec})
        .to_string()
}

#[track_caller]
fn assert_call_failed(response: Response) {
    assert!(response.status == 500 && response.message().contains("failed calling webhook"), "{response}");
}
