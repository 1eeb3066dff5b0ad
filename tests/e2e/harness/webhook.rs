//! fieldgate without the chart: a Service, a certificate in files, and a registration for one namespace.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::cluster::REGISTRATIONS;
use super::volume::project;
use super::{Authority, Cluster, ControlPlane, KeyPair, Replica, Service, fieldgate, scratch};

/// A webhook that judges one namespace, so that many can share a control plane.
///
/// ```ignore
/// let mut webhook = Webhook::new(ControlPlane::shared(), "caches").args(&["--cluster"]);
/// webhook.start(&["hazelcasts.hazelcast.com", "hazelcasts.hazelcast.com/scale"]);
/// webhook.cluster.apply(manifest).denied();
/// ```
///
/// Dropping it removes the registration and kills the replicas.
pub struct Webhook {
    /// The cluster, with the judged namespace as its default.
    pub cluster: Cluster,
    pub service: Service,
    pub replicas: Vec<Replica>,
    /// The authority that the registration trusts at first.
    pub authority: Authority,
    certificates: PathBuf,
    kubeconfig: PathBuf,
    args: Vec<OsString>,
}

impl Webhook {
    /// Creates the namespace and the Service. Nothing is judged until [`start`](Self::start).
    #[track_caller]
    pub fn new(plane: &ControlPlane, namespace: &str) -> Self {
        let cluster = plane.create_namespace(namespace);
        let service = json!({"metadata": {"name": "fieldgate"}, "spec": {"ports": [{"port": 443}]}});
        let service = cluster.api().post(&format!("/api/v1/namespaces/{namespace}/services"), &service).ok();
        let webhook = Self {
            service: plane.access.relay.route(&service, &service["spec"]["ports"][0]),
            replicas: Vec::new(),
            authority: Authority::generate(),
            certificates: scratch("certificates"),
            kubeconfig: cluster.kubeconfig().to_owned(),
            args: Vec::new(),
            cluster,
        };
        webhook.mount_certificate(&webhook.authority.issue(&webhook.host()));
        webhook
    }

    /// Adds arguments of `serve`.
    pub fn args(mut self, args: &[&str]) -> Self {
        self.args.extend(args.iter().map(OsString::from));
        self
    }

    /// Runs the replicas on this kubeconfig, not the administrator's.
    pub fn kubeconfig(mut self, kubeconfig: &Path) -> Self {
        kubeconfig.clone_into(&mut self.kubeconfig);
        self
    }

    /// Starts one replica and registers it for CREATE and UPDATE of each `plural[.group][/subresource]`.
    #[track_caller]
    pub fn start(&mut self, resources: &[&str]) {
        self.add_replica();
        self.register(resources);
    }

    /// Starts one more replica, and waits until it is ready.
    #[track_caller]
    pub fn add_replica(&mut self) {
        let mut command = fieldgate(&["serve"]);
        command.args(&self.args).env("KUBECONFIG", &self.kubeconfig).envs([
            ("FIELDGATE_TLS_CERT", self.certificates.join("tls.crt")),
            ("FIELDGATE_TLS_KEY", self.certificates.join("tls.key")),
        ]);
        let mut replica = Replica::spawn(command, &self.service);
        replica.wait_until_ready();
        self.replicas.push(replica);
    }

    /// The name that the API server expects in the certificate.
    pub fn host(&self) -> String {
        format!("fieldgate.{}.svc", self.cluster.namespace())
    }

    /// Swaps the replicas' certificate files, as a kubelet does when their Secret changes.
    pub fn mount_certificate(&self, pair: &KeyPair) {
        project(&self.certificates, &[("tls.crt", &pair.certificate), ("tls.key", &pair.key)]);
    }

    /// Makes the registration trust these authorities and no other.
    #[track_caller]
    pub fn trust(&self, authorities: &[&Authority]) {
        let bundle: String = authorities.iter().map(|authority| authority.pem()).collect();
        let mut registration = self.cluster.api().get(&self.registration()).ok();
        registration["webhooks"][0]["clientConfig"]["caBundle"] = BASE64_STANDARD.encode(bundle).into();
        self.cluster.api().merge_patch(&self.registration(), &registration).ok();
        self.cluster.sync_registrations();
    }

    /// The path of the registration, which is named after the namespace.
    fn registration(&self) -> String {
        format!("{REGISTRATIONS}/{}", self.cluster.namespace())
    }

    #[track_caller]
    fn register(&self, resources: &[&str]) {
        let namespace = self.cluster.namespace();
        let entry = json!({
            "name": "e2e.fieldgate.dev",
            "clientConfig": {
                "service": {"namespace": namespace, "name": "fieldgate", "path": "/validate"},
                "caBundle": BASE64_STANDARD.encode(self.authority.pem()),
            },
            "rules": resources.iter().copied().map(rule).collect::<Value>(),
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
            "failurePolicy": "Fail",
            "sideEffects": "None",
            "timeoutSeconds": 10,
            "admissionReviewVersions": ["v1"],
        });
        let registration = json!({"metadata": {"name": namespace}, "webhooks": [entry]});
        self.cluster.api().post(REGISTRATIONS, &registration).ok();
        self.cluster.sync_registrations();
    }
}

impl Drop for Webhook {
    fn drop(&mut self) {
        let _ = self.cluster.api().delete(&self.registration());
    }
}

fn rule(resource: &str) -> Value {
    let (name, subresource) = resource.split_at(resource.find('/').unwrap_or(resource.len()));
    let (plural, group) = name.split_once('.').unwrap_or((name, ""));
    json!({
        "apiGroups": [group],
        "apiVersions": ["*"],
        "resources": [format!("{plural}{subresource}")],
        "operations": ["CREATE", "UPDATE"],
    })
}
