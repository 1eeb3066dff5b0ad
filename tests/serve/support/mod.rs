mod client;
#[cfg(target_os = "linux")]
pub mod loads;
mod pki;
mod server;

use std::time::Duration;

pub use client::{Connection, Protocol, Trust};
pub use pki::{Authority, Volume};
use serde_json::{Value, json};
pub use server::Server;

pub const RECORDED_CREATE: &str = include_str!("../../../benches/reviews/polardbx-create.json");

/// A review of a write that is an UPDATE if there is an `old` object.
pub fn review(object: Value, old: Option<Value>) -> Value {
    let api_version = object["apiVersion"].as_str().unwrap();
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
        "uid": "the-uid",
        "kind": {"group": group, "version": version, "kind": object["kind"]},
        "name": object["metadata"]["name"],
        "namespace": "shop",
        "operation": if old.is_some() { "UPDATE" } else { "CREATE" },
        "userInfo": {"username": "deployer", "groups": ["system:authenticated"]},
        "object": object,
        "oldObject": old,
    }})
}

pub fn cluster(spec: Value) -> Value {
    json!({"apiVersion": "polardbx.aliyun.com/v1", "kind": "PolarDBXCluster", "metadata": {"name": "orders"}, "spec": spec})
}

pub fn config_map(data: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}, "data": data})
}

/// A policy that requires this key of each ConfigMap.
pub fn policy_requiring(key: &str) -> String {
    let rule = json!({"name": "key", "field": format!("data[{key}]"), "required": true});
    policy("maps", json!({"rules": [rule]})).to_string()
}

/// A policy with this `spec`. It is on ConfigMaps unless it says otherwise.
pub fn policy(name: &str, mut spec: Value) -> Value {
    if spec["match"]["kinds"].is_null() {
        spec["match"]["kinds"] = json!([{"apiVersion": "v1", "kind": "ConfigMap"}]);
    }
    json!({"apiVersion": "fieldgate.dev/v1alpha1", "kind": "FieldPolicy", "metadata": {"name": name}, "spec": spec})
}

/// One file of these objects, called `objects.json`.
pub fn volume_of(objects: &[Value]) -> Volume {
    Volume::new(&[(
        "objects.json",
        &json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string(),
    )])
}

/// Waits for something that takes a moment, however busy the machine is.
pub async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    for _ in 0..1200 {
        if holds().await {
            return;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    panic!("never happened: {what}");
}
