//! A real etcd and kube-apiserver on loopback. There is no kubelet, so no Pod ever runs.

use std::fs;
use std::net::SocketAddr;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use serde_json::json;

use super::command::tool;
use super::process::{Process, free_address};
use super::relay::Relay;
use super::{Authority, Cluster, OPERATOR_CRDS, eventually, scratch};

/// It is also the [`Cluster`] that its administrator sees. Dropping it stops its servers.
pub struct ControlPlane {
    cluster: Cluster,
    pub(super) access: Access,
    folder: PathBuf,
    etcd_address: SocketAddr,
    flags: &'static [&'static str],
    controllers: Option<Process>,
    api_server: Option<Process>,
    etcd: Process,
}

/// What a replica needs of a control plane.
#[derive(Clone)]
pub(super) struct Access {
    pub relay: Arc<Relay>,
    address: SocketAddr,
    ca_file: PathBuf,
    admin_token: String,
}

impl ControlPlane {
    /// The one that scenarios share, with [`OPERATOR_CRDS`]. Keep to a namespace of your own in it.
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<ControlPlane> = LazyLock::new(|| {
            let plane = ControlPlane::start();
            plane.install_crds(OPERATOR_CRDS);
            plane
        });
        &SHARED
    }

    /// An empty one. This costs some seconds of CPU.
    pub fn start() -> Self {
        Self::start_with(&[])
    }

    /// An empty one whose API server has these flags too, which override the usual ones.
    pub fn start_with(flags: &'static [&'static str]) -> Self {
        let folder = scratch("plane");
        let write = |name: &str, content: &str| fs::write(folder.join(name), content).unwrap();
        let authority = Authority::generate();
        let serving = authority.issue("127.0.0.1");
        let admin_token = format!("{:032x}", fastrand::u128(..));
        let socket = folder.join("relay");
        write("ca.crt", &authority.pem());
        write("tls.crt", &serving.certificate);
        write("tls.key", &serving.key);
        write("tokens.csv", &format!("{admin_token},admin,admin,system:masters\n"));
        let egress = json!({
            "apiVersion": "apiserver.k8s.io/v1beta1",
            "kind": "EgressSelectorConfiguration",
            "egressSelections": [{
                "name": "cluster",
                "connection": {"proxyProtocol": "HTTPConnect", "transport": {"uds": {"udsName": socket}}},
            }],
        });
        write("egress.json", &egress.to_string());

        let access = Access {
            relay: Arc::new(Relay::listen(&socket)),
            address: free_address(),
            ca_file: folder.join("ca.crt"),
            admin_token,
        };
        let etcd_address = free_address();
        let mut plane = Self {
            cluster: Cluster::new(access.kubeconfig(access.address, &access.admin_token, "default")),
            etcd: start_etcd(&folder, etcd_address),
            access,
            folder,
            etcd_address,
            flags,
            controllers: None,
            api_server: None,
        };
        plane.start_api_server();
        plane
    }

    /// Where the API server listens.
    pub fn address(&self) -> SocketAddr {
        self.access.address
    }

    /// The administrator's kubeconfig, for a proxy on 127.0.0.1 in front of the API server.
    pub fn kubeconfig_through(&self, proxy: SocketAddr) -> PathBuf {
        self.access.kubeconfig(proxy, &self.access.admin_token, "default")
    }

    /// The cluster as an existing ServiceAccount sees it.
    #[track_caller]
    pub fn as_service_account(&self, namespace: &str, name: &str) -> Cluster {
        Cluster::new(self.access.service_account(&self.cluster, namespace, name)).within(namespace)
    }

    /// Starts the controllers that empty a deleted namespace, collect garbage and aggregate ClusterRoles.
    pub fn start_controllers(&mut self) {
        let mut command = tool("kube-controller-manager");
        command.arg("--kubeconfig").arg(self.kubeconfig());
        command.args(["--secure-port=0", "--leader-elect=false"]);
        command.arg("--controllers=namespace,garbagecollector,serviceaccount,clusterrole-aggregation");
        self.controllers = Some(Process::spawn("kube-controller-manager", &mut command));
    }

    /// Kills the API server. etcd keeps its data.
    pub fn kill_api_server(&mut self) {
        self.api_server = None;
    }

    /// Starts the API server at its old address, and waits until it is ready.
    pub fn start_api_server(&mut self) {
        let mut command = tool("kube-apiserver");
        command.current_dir(&self.folder).env("GOGC", "300").args([
            &format!("--etcd-servers=http://{}", self.etcd_address),
            &format!("--secure-port={}", self.access.address.port()),
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=127.96.0.0/16",
            "--egress-selector-config-file=egress.json",
            "--tls-cert-file=tls.crt",
            "--tls-private-key-file=tls.key",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            "--service-account-issuer=https://kubernetes.default.svc",
            "--service-account-key-file=tls.crt",
            "--service-account-signing-key-file=tls.key",
        ]);
        command.args(self.flags);
        let api_server = self.api_server.insert(Process::spawn("kube-apiserver", &mut command));
        eventually("the API server is ready", || {
            self.etcd.assert_running();
            api_server.assert_running();
            self.cluster.api().get("/readyz").result()?;
            self.cluster.api().get("/api/v1/namespaces/default").result()
        });
    }
}

impl Deref for ControlPlane {
    type Target = Cluster;

    fn deref(&self) -> &Cluster {
        &self.cluster
    }
}

impl Access {
    /// A kubeconfig with a new token of a ServiceAccount, as its Pods would have.
    #[track_caller]
    pub fn service_account(&self, admin: &Cluster, namespace: &str, name: &str) -> PathBuf {
        let path = format!("/api/v1/namespaces/{namespace}/serviceaccounts/{name}/token");
        let issued = admin.api().post(&path, &json!({"spec": {}})).ok();
        self.kubeconfig(self.address, issued["status"]["token"].as_str().unwrap(), namespace)
    }

    fn kubeconfig(&self, server: SocketAddr, token: &str, namespace: &str) -> PathBuf {
        let cluster = json!({"server": format!("https://{server}"), "certificate-authority": self.ca_file});
        let config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "e2e", "cluster": cluster}],
            "users": [{"name": "e2e", "user": {"token": token}}],
            "contexts": [{"name": "e2e", "context": {"cluster": "e2e", "user": "e2e", "namespace": namespace}}],
            "current-context": "e2e",
        });
        let path = scratch("kube").join("config");
        fs::write(&path, config.to_string()).unwrap();
        path
    }
}

fn start_etcd(folder: &Path, address: SocketAddr) -> Process {
    let peer = free_address();
    let mut command = tool("etcd");
    command.current_dir(folder).args([
        "--data-dir=etcd",
        "--unsafe-no-fsync",
        &format!("--listen-client-urls=http://{address}"),
        &format!("--advertise-client-urls=http://{address}"),
        &format!("--listen-peer-urls=http://{peer}"),
        &format!("--initial-advertise-peer-urls=http://{peer}"),
        &format!("--initial-cluster=default=http://{peer}"),
    ]);
    Process::spawn("etcd", &mut command)
}
