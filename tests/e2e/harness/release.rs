//! The chart's release in a cluster with real kubelets and controllers.

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};

use super::installation::{NAMESPACE, has_kubelets};
use super::{Cluster, Outcome, REGISTRATIONS, eventually, installed, scratch, until, yaml};

const POLICIES: &str = "/apis/fieldgate.dev/v1alpha1/fieldpolicies";
const DEPLOYMENT: &str = "/apis/apps/v1/namespaces/fieldgate-system/deployments/fieldgate";

/// The sole use of [`installed`]. It is also that [`Cluster`].
///
/// Dropping it deletes every FieldPolicy, and puts the values and the replicas back.
pub struct Release {
    /// The cluster, with the release's namespace as its default.
    pub system: Cluster,
    /// Those that it was installed with.
    values: Value,
    _turn: MutexGuard<'static, ()>,
}

impl Release {
    #[track_caller]
    pub fn take() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        assert!(has_kubelets(), "this scenario needs a kubelet; use tests/e2e/node or tests/e2e/kind");
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let system = installed().within(NAMESPACE);
        let values = system.helm(&["get", "values", "fieldgate", "--output=json"]).json();
        Self { system, values, _turn: turn }
    }

    /// The image under test, which is the only one that a Pod can count on. With the arguments `serve` and
    /// `--shutdown-delay=0` it runs until it is stopped, and with `--version` it succeeds at once.
    pub fn image(&self) -> String {
        let part = |name: &str| self.values["image"][name].as_str().unwrap();
        format!("{}:{}", part("repository"), part("tag"))
    }

    /// A file with the values that it was installed with.
    pub fn values_file(&self) -> PathBuf {
        let path = scratch("values").join("values.json");
        std::fs::write(&path, self.values.to_string()).unwrap();
        path
    }

    /// `helm upgrade` to those values, with more arguments. If that succeeds, it waits for the rollout.
    #[track_caller]
    pub fn upgrade(&self, args: &[&str]) -> Outcome {
        let values = format!("--values={}", self.values_file().display());
        let outcome =
            self.system.helm(&[&["upgrade", "fieldgate", "charts/fieldgate", &values], args].concat());
        if outcome.code == Some(0) {
            self.wait_until_serving();
        }
        outcome
    }

    /// Creates FieldPolicies, given as YAML documents, and waits until the API server sends them writes.
    #[track_caller]
    pub fn enforce(&self, manifests: &str) {
        for policy in manifests.split("\n---\n").map(yaml) {
            self.api().post(POLICIES, &policy).ok();
        }
        self.kubectl(&["wait", "--for=condition=Ready", "fieldpolicies", "--all", "--timeout=2m"]).ok();
        self.sync_registrations();
    }

    /// The Pods of the Deployment, terminating ones included.
    #[track_caller]
    pub fn pods(&self) -> Vec<Value> {
        let selector = "labelSelector=app.kubernetes.io/instance%3Dfieldgate,pod-template-hash";
        let mut list = self.api().get(&format!("/api/v1/namespaces/{NAMESPACE}/pods?{selector}")).ok();
        serde_json::from_value(list["items"].take()).unwrap()
    }

    /// Scales the Deployment to nothing, and waits until its Pods are gone.
    #[track_caller]
    pub fn stop(&self) {
        self.scale(0);
        until("the replicas are gone", || self.pods().is_empty());
    }

    /// Scales it back, and waits until it serves.
    #[track_caller]
    pub fn start(&self) {
        self.scale(2);
        self.wait_until_serving();
    }

    /// Waits until all Pods are up to date and ready, and the API server reaches one through the Service.
    #[track_caller]
    pub fn wait_until_serving(&self) {
        eventually("the rollout has ended", || {
            let deployment = self.api().get(DEPLOYMENT).ok();
            let (wanted, status) = (&deployment["spec"]["replicas"], &deployment["status"]);
            let has_ended = status["observedGeneration"] == deployment["metadata"]["generation"]
                && [&status["updatedReplicas"], &status["readyReplicas"], &json!(self.pods().len())]
                    == [wanted; 3];
            if has_ended { Ok(()) } else { Err(status.clone()) }
        });
        self.sync_registrations();
        let probe = json!({"apiVersion": "hazelcast.com/v1alpha1", "kind": "Hazelcast", "metadata": {"name": "probe"}});
        let path = "/apis/hazelcast.com/v1alpha1/namespaces/default/hazelcasts?dryRun=All";
        eventually("the API server reaches a replica", || self.api().post(path, &probe).result());
    }

    #[track_caller]
    fn scale(&self, replicas: usize) {
        self.api().merge_patch(&format!("{DEPLOYMENT}/scale"), &json!({"spec": {"replicas": replicas}})).ok();
    }

    fn restore(&self) {
        self.api().delete(POLICIES).ok();
        self.scale(2);
        if self.system.helm(&["get", "values", "fieldgate", "--output=json"]).json() == self.values {
            self.wait_until_serving();
        } else {
            self.upgrade(&["--force-conflicts"]).ok();
        }
        until("no policy is registered", || {
            let webhooks = self.webhooks("fieldgate");
            webhooks.len() == 3 && webhooks[1]["rules"].is_null()
        });
        self.sync_registrations();
    }
}

impl Deref for Release {
    type Target = Cluster;

    fn deref(&self) -> &Cluster {
        installed()
    }
}

impl Drop for Release {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            return self.restore();
        }
        let log = ["logs", "--selector=app.kubernetes.io/instance=fieldgate", "--prefix", "--tail=20"];
        eprintln!("{}\n{}", self.system.kubectl(&["get", "pods"]), self.system.kubectl(&log));
        // The scenario may have locked the cluster out, so this takes the manual's way back.
        let repair = || {
            let _ = self.api().delete(&format!("{REGISTRATIONS}/fieldgate"));
            self.api().delete(POLICIES).ok();
            self.kubectl(&["uncordon", "--selector=kubernetes.io/hostname"]).ok();
            self.upgrade(&["--force-conflicts"]).ok();
        };
        // A second panic in this thread would abort the scenarios that follow.
        let _ = std::thread::scope(|scope| scope.spawn(repair).join());
    }
}
