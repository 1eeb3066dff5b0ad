//! A cluster as its users reach it. Nothing here knows whether it is a local control plane or kind.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::command::tool;
use super::{Api, Outcome, Response, eventually, fieldgate, run, scratch, yaml};

pub const REGISTRATIONS: &str = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations";

/// A kubeconfig and a default namespace. Clones are cheap.
#[derive(Clone)]
pub struct Cluster {
    kubeconfig: PathBuf,
    /// Holds the caches of kubectl and helm.
    home: PathBuf,
    namespace: String,
    api: Api,
}

impl Cluster {
    pub fn new(kubeconfig: PathBuf) -> Self {
        Self {
            api: Api::new(&kubeconfig),
            kubeconfig,
            home: scratch("home"),
            namespace: "default".to_owned(),
        }
    }

    pub fn kubeconfig(&self) -> &Path {
        &self.kubeconfig
    }

    pub fn api(&self) -> &Api {
        &self.api
    }

    /// The default namespace of this handle.
    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    /// The same cluster, with another default namespace.
    pub fn within(&self, namespace: &str) -> Self {
        Self { namespace: namespace.to_owned(), ..self.clone() }
    }

    /// Creates a namespace, and gives the cluster with that as its default.
    #[track_caller]
    pub fn create_namespace(&self, name: &str) -> Self {
        self.api.post("/api/v1/namespaces", &json!({"metadata": {"name": name}})).ok();
        self.within(name)
    }

    #[track_caller]
    pub fn kubectl(&self, args: &[&str]) -> Outcome {
        self.kubectl_with(args, "")
    }

    /// kubectl, with this on its standard input.
    #[track_caller]
    pub fn kubectl_with(&self, args: &[&str], input: &str) -> Outcome {
        run(self.client("kubectl").args(args), input)
    }

    /// `kubectl apply` of YAML or JSON.
    #[track_caller]
    pub fn apply(&self, manifests: &str) -> Outcome {
        self.kubectl_with(&["apply", "--filename=-"], manifests)
    }

    /// `kubectl patch --type=merge` of a `kind/name`, with a patch in YAML or JSON.
    #[track_caller]
    pub fn patch(&self, object: &str, patch: &str) -> Outcome {
        self.kubectl(&["patch", object, "--type=merge", "--patch", patch])
    }

    /// The stored `kind/name`, or all of a `kind` as a list.
    #[track_caller]
    pub fn get(&self, object: &str) -> Value {
        self.kubectl(&["get", object, "--output=json"]).json()
    }

    /// Creates one object without kubectl: far quicker, and a denial keeps its causes.
    #[track_caller]
    pub fn create(&self, manifest: &str) -> Response {
        let object = yaml(manifest);
        self.api.post(&self.api.collection(&object, &self.namespace), &object)
    }

    /// helm, run from the root of the repository.
    #[track_caller]
    pub fn helm(&self, args: &[&str]) -> Outcome {
        run(self.client("helm").args(args), "")
    }

    /// The binary under test, with this cluster as its `KUBECONFIG`. Pass it to [`run`].
    pub fn fieldgate(&self, args: &[&str]) -> Command {
        let mut command = fieldgate(args);
        command.env("KUBECONFIG", &self.kubeconfig);
        command
    }

    /// Applies CustomResourceDefinitions, and waits until their kinds are served.
    #[track_caller]
    pub fn install_crds(&self, manifests: &str) {
        let apply = ["apply", "--server-side", "--validate=false", "--filename=-", "--output=json"];
        let applied = self.kubectl_with(&apply, manifests).json();
        for crd in applied["items"].as_array().map_or(std::slice::from_ref(&applied), Vec::as_slice) {
            let spec = &crd["spec"];
            let [group, version] =
                [&spec["group"], &spec["versions"][0]["name"]].map(|v| v.as_str().unwrap());
            let object = json!({"apiVersion": format!("{group}/{version}"), "kind": spec["names"]["kind"]});
            self.api.collection(&object, &self.namespace);
        }
    }

    /// The entries of a webhook registration.
    #[track_caller]
    pub fn webhooks(&self, registration: &str) -> Vec<Value> {
        self.api.get(&format!("{REGISTRATIONS}/{registration}")).ok()["webhooks"].as_array().unwrap().clone()
    }

    /// Replaces the entries of a webhook registration.
    #[track_caller]
    pub fn set_webhooks(&self, registration: &str, webhooks: &[Value]) {
        self.api.merge_patch(&format!("{REGISTRATIONS}/{registration}"), &json!({"webhooks": webhooks})).ok();
    }

    /// Waits until the API server acts on every change made so far to a webhook registration.
    ///
    /// It learns of them in order, so it is enough to add one more and see that take effect.
    #[track_caller]
    pub fn sync_registrations(&self) {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name = format!("marker-{}.example.com", COUNT.fetch_add(1, Ordering::Relaxed));
        let marker = json!({"metadata": {"name": name}, "webhooks": [{
            "name": name,
            "clientConfig": {"service": {"namespace": "kube-system", "name": "no-such-service"}},
            "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"], "operations": ["CREATE"]}],
            "objectSelector": {"matchLabels": {"marker": name}},
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
        }]});
        self.api.post(REGISTRATIONS, &marker).ok();
        let probe = json!({"metadata": {"name": name, "labels": {"marker": name}}});
        eventually("the API server has seen the registrations", || {
            let response = self.api.post("/api/v1/namespaces/kube-system/configmaps?dryRun=All", &probe);
            if response.message().contains("failed calling webhook") { Ok(()) } else { Err(response) }
        });
        self.api.delete(&format!("{REGISTRATIONS}/{name}")).ok();
    }

    fn client(&self, name: &str) -> Command {
        let mut command = tool(name);
        command
            .current_dir(super::repository(""))
            .env("HOME", &self.home)
            .env("KUBECONFIG", &self.kubeconfig);
        // A short-lived Go program spends much of its CPU on collecting garbage.
        command.env("GOGC", "800");
        // Without the flag, manifests may name namespaces of their own.
        if self.namespace != "default" {
            command.args(["--namespace", &self.namespace]);
        }
        command
    }
}
