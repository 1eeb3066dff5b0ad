//! The cluster of the portable scenarios.

use std::sync::{LazyLock, Mutex, PoisonError};

use super::{Cluster, ControlPlane, OPERATOR_CRDS, Workload, until};

/// Where the chart is installed, here and by `tests/e2e/clusters/scenarios`.
pub const NAMESPACE: &str = "fieldgate-system";

const KUBECONFIG_VARIABLE: &str = "FIELDGATE_E2E_KUBECONFIG";

struct Installation {
    cluster: Cluster,
    /// `None` in a cluster with kubelets of its own.
    local: Option<(Mutex<Workload>, ControlPlane)>,
}

static INSTALLATION: LazyLock<Installation> = LazyLock::new(|| {
    let installation = match std::env::var_os(KUBECONFIG_VARIABLE) {
        Some(kubeconfig) => Installation { cluster: Cluster::new(kubeconfig.into()), local: None },
        None => {
            let plane = ControlPlane::start();
            let mut workload = plane.install_chart(NAMESPACE, &["--values=tests/e2e/fixtures/values.yaml"]);
            workload.scale(2);
            Installation { cluster: plane.within("default"), local: Some((Mutex::new(workload), plane)) }
        }
    };
    // Operators are often installed after the webhook, which has to notice their kinds by itself.
    installation.cluster.install_crds(OPERATOR_CRDS);
    installation
});

/// A cluster with [`OPERATOR_CRDS`] and the chart, installed with `fixtures/values.yaml`.
///
/// It is a local control plane, unless `FIELDGATE_E2E_KUBECONFIG` names a cluster that has the chart already.
pub fn installed() -> &'static Cluster {
    &INSTALLATION.cluster
}

/// Whether [`installed`] is a cluster in which Pods run.
pub fn has_kubelets() -> bool {
    std::env::var_os(KUBECONFIG_VARIABLE).is_some()
}

/// Replaces every replica of [`installed`] in a rolling update, and waits until the old ones have ended.
#[track_caller]
pub fn restart_installed() {
    if let Some((workload, _)) = &INSTALLATION.local {
        return workload.lock().unwrap_or_else(PoisonError::into_inner).roll();
    }
    let cluster = installed().within(NAMESPACE);
    let pods = || cluster.kubectl(&["get", "pods", "--output=name"]).ok();
    let old = pods();
    assert!(!old.is_empty(), "no Pod runs in {NAMESPACE}");
    cluster.kubectl(&["rollout", "restart", "deployment/fieldgate"]).ok();
    cluster.kubectl(&["rollout", "status", "deployment/fieldgate", "--timeout=2m"]).ok();
    until("the old Pods are gone", || pods().lines().all(|pod| !old.contains(pod)));
}
