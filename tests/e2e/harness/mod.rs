//! What the scenarios stand on.
//!
//! A scenario picks the cheapest cluster that it can share:
//!
//! | cluster | for scenarios that |
//! | --- | --- |
//! | [`installed`] | need only kubectl and the chart as installed. In a module named `portable`, they also run on a real node |
//! | [`ControlPlane::shared`] | run a [`Webhook`] of their own, for a namespace of their own |
//! | [`ControlPlane::start`] | change what holds for a whole cluster: a chart release, policies, the API server itself |
//! | [`Release::take`] | need real kubelets and controllers. They belong in the module `kubelet` |

mod api;
mod certificates;
mod cluster;
mod command;
mod control_plane;
mod installation;
mod process;
mod proxy;
mod relay;
mod release;
mod replica;
mod traffic;
mod volume;
mod webhook;
mod workload;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::Value;

pub use self::api::{Api, Response};
pub use self::certificates::{Authority, KeyPair};
pub use self::cluster::{Cluster, REGISTRATIONS};
pub use self::command::{Outcome, fieldgate, isolated, run, tool};
pub use self::control_plane::ControlPlane;
pub use self::installation::{installed, restart_installed};
pub use self::process::scratch;
pub use self::proxy::{Link, Proxy};
pub use self::relay::Service;
pub use self::release::Release;
pub use self::replica::Replica;
pub use self::traffic::Traffic;
pub use self::webhook::Webhook;
pub use self::workload::Workload;

/// Minimal definitions of the kinds that the PolarDB-X, Hazelcast and Gardener packs judge or look up.
pub const OPERATOR_CRDS: &str = include_str!("../fixtures/operator-crds.yaml");

/// How long anything may take. Only a failing test waits this long, so it allows for a crowded machine.
const PATIENCE: Duration = Duration::from_secs(120);

/// A path in this repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// One YAML or JSON document.
#[track_caller]
pub fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap()
}

/// Tries until `attempt` succeeds. If it never does, the test fails with the last error.
#[track_caller]
pub fn eventually<T, E: Display>(what: &str, mut attempt: impl FnMut() -> Result<T, E>) -> T {
    let start = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(error) => assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}: {error}"),
        }
        std::thread::sleep(
            (start.elapsed() / 4).clamp(Duration::from_millis(20), Duration::from_millis(400)),
        );
    }
}

/// [`eventually`], for a plain condition.
#[track_caller]
pub fn until(what: &str, mut condition: impl FnMut() -> bool) {
    eventually(what, || condition().then_some(()).ok_or("it still does not hold"));
}
