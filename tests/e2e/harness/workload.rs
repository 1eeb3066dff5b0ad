//! The part of the kubelet: it runs an installed Deployment's container as local processes.
//!
//! A replica gets the Pod's ServiceAccount token, arguments, environment and volumes. Only the listen
//! addresses and the mount paths differ.

use std::collections::BTreeMap;
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::command::isolated;
use super::control_plane::Access;
use super::volume::project;
use super::{Cluster, ControlPlane, Replica, Service, scratch};

const LISTEN_FLAGS: [&str; 2] = ["--listen", "--ops-listen"];

impl ControlPlane {
    /// Installs the chart, packaged as for a release, into a namespace with more arguments. No replica runs yet.
    #[track_caller]
    pub fn install_chart(&self, namespace: &str, args: &[&str]) -> Workload {
        let folder = tempfile::tempdir().unwrap();
        self.helm(&["package", "charts/fieldgate", "--destination", folder.path().to_str().unwrap()]).ok();
        let package = folder.path().join(concat!("fieldgate-", env!("CARGO_PKG_VERSION"), ".tgz"));
        let install = ["install", "fieldgate", package.to_str().unwrap(), "--create-namespace"];
        self.within(namespace).helm(&[&install, args].concat()).ok();
        Workload::find(self, namespace)
    }

    /// `kubectl apply -k deploy`, which installs into this namespace. No replica runs yet.
    #[track_caller]
    pub fn install_manifests(&self, namespace: &str) -> Workload {
        self.kubectl(&["apply", "--kustomize", "deploy"]).ok();
        Workload::find(self, namespace)
    }
}

/// The one Deployment of a namespace. Dropping it kills the replicas and uninstalls nothing.
pub struct Workload {
    /// The cluster, with the Deployment's namespace as its default.
    pub cluster: Cluster,
    pub service: Service,
    pub replicas: Vec<Replica>,
    /// What new replicas run, in place of the image. At first it is the binary under test.
    pub binary: PathBuf,
    access: Access,
    mounts: PathBuf,
}

impl Workload {
    /// Finds the Deployment, and the Service port that leads to the port on which it takes reviews.
    #[track_caller]
    pub fn find(plane: &ControlPlane, namespace: &str) -> Self {
        let cluster = plane.within(namespace);
        let pod = template(&cluster);
        let container = &pod["spec"]["containers"][0];
        let number = listen_port(container);
        let name =
            items(&container["ports"]).find(|port| port["containerPort"] == number).map(|p| &p["name"]);
        let services = cluster.api().get(&format!("/api/v1/namespaces/{namespace}/services")).ok();
        let selects = |service: &&Value| {
            let selector = service["spec"]["selector"].as_object();
            selector.is_some_and(|labels| labels.iter().all(|(k, v)| pod["metadata"]["labels"][k] == *v))
        };
        let (service, port) = items(&services["items"])
            .filter(selects)
            .flat_map(|service| items(&service["spec"]["ports"]).map(move |port| (service, port)))
            .find(|(_, port)| port["targetPort"] == number || Some(&port["targetPort"]) == name)
            .expect("a Service that selects the Pods and targets their --listen port");
        Self {
            service: plane.access.relay.route(service, port),
            replicas: Vec::new(),
            binary: env!("CARGO_BIN_EXE_fieldgate").into(),
            access: plane.access.clone(),
            mounts: scratch("mounts"),
            cluster,
        }
    }

    /// Starts replicas together, or kills the newest, until there are so many. Then waits until all are ready.
    #[track_caller]
    pub fn scale(&mut self, count: usize) {
        self.replicas.truncate(count);
        while self.replicas.len() < count {
            self.replicas.push(self.spawn(&[]));
        }
        self.replicas.iter_mut().for_each(Replica::wait_until_ready);
        self.cluster.sync_registrations();
    }

    /// Replaces each replica as a rollout does: the new one is ready before the old one gets SIGTERM.
    #[track_caller]
    pub fn roll(&mut self) {
        std::thread::scope(|scope| {
            for index in 0..self.replicas.len() {
                let mut new = self.spawn(&[]);
                new.wait_until_ready();
                let old = std::mem::replace(&mut self.replicas[index], new);
                scope.spawn(move || old.terminate());
            }
        });
    }

    /// Starts a replica of the Deployment as it now is, with more arguments, and does not wait for it.
    #[track_caller]
    pub fn spawn(&self, extra_args: &[&str]) -> Replica {
        let pod = &template(&self.cluster)["spec"];
        let container = &pod["containers"][0];
        assert!(
            container["command"].is_null() && container["envFrom"].is_null(),
            "not emulated: {container}"
        );
        let mounts = self.mount(pod);
        let mut env: Vec<(String, String)> = Vec::new();
        let localise = |text: &str, env: &[(String, String)]| {
            let text = env.iter().fold(text.to_owned(), |text, (k, v)| text.replace(&format!("$({k})"), v));
            let mount = mounts.iter().rev().find(|(path, _)| text.contains(*path));
            mount.map_or(text.clone(), |(path, local)| text.replace(path, local.to_str().unwrap()))
        };
        for variable in items(&container["env"]) {
            let value = match &variable["valueFrom"] {
                Value::Null => localise(text(&variable["value"]), &env),
                source => self.downward(source),
            };
            env.push((text(&variable["name"]).to_owned(), value));
        }

        let mut command = isolated(&self.binary);
        let mut args = items(&container["args"]).map(text);
        while let Some(arg) = args.next() {
            if LISTEN_FLAGS.contains(&arg) {
                args.next();
            } else if !arg.split_once('=').is_some_and(|(flag, _)| LISTEN_FLAGS.contains(&flag)) {
                command.arg(localise(arg, &env));
            }
        }
        let account = text(&pod["serviceAccountName"]);
        let kubeconfig = self.access.service_account(&self.cluster, self.cluster.namespace(), account);
        command.args(extra_args).envs(env).env("KUBECONFIG", kubeconfig);
        Replica::spawn(command, &self.service)
    }

    /// Brings the mounted ConfigMaps and Secrets up to date, as a kubelet does every minute or so.
    #[track_caller]
    pub fn refresh_mounts(&self) {
        self.mount(&template(&self.cluster)["spec"]);
    }

    /// Writes each volume, and gives its local folder by mount path.
    fn mount(&self, pod: &Value) -> BTreeMap<String, PathBuf> {
        let mount = |mount: &Value| {
            let volume = items(&pod["volumes"]).find(|volume| volume["name"] == mount["name"]).unwrap();
            let folder = self.mounts.join(text(&mount["name"]));
            let sources = volume["projected"]["sources"].as_array();
            let sources = sources.map_or(std::slice::from_ref(volume), Vec::as_slice);
            project(&folder, &sources.iter().flat_map(|source| self.files(source)).collect::<Vec<_>>());
            (text(&mount["mountPath"]).to_owned(), folder)
        };
        items(&pod["containers"][0]["volumeMounts"]).map(mount).collect()
    }

    /// The files of a Secret or ConfigMap volume. Any other is empty.
    fn files(&self, volume: &Value) -> Vec<(String, Vec<u8>)> {
        let (resource, source, encoded) = match (&volume["secret"], &volume["configMap"]) {
            (Value::Null, Value::Null) => return Vec::new(),
            (Value::Null, config_map) => ("configmaps", config_map, false),
            (secret, _) => ("secrets", secret, true),
        };
        let name = text(source.get("secretName").unwrap_or(&source["name"]));
        let path = format!("/api/v1/namespaces/{}/{resource}/{name}", self.cluster.namespace());
        let response = self.cluster.api().get(&path);
        if response.status == 404 && source["optional"] == true {
            return Vec::new();
        }
        let object = response.ok();
        let file = |(key, value): (&String, &Value)| {
            let path = match &source["items"] {
                Value::Null => key.as_str(),
                chosen => text(&items(chosen).find(|item| item["key"] == *key)?["path"]),
            };
            let content =
                if encoded { BASE64_STANDARD.decode(text(value)).unwrap() } else { text(value).into() };
            Some((path.to_owned(), content))
        };
        object["data"].as_object().into_iter().flatten().filter_map(file).collect()
    }

    /// The value of a variable that the downward API fills.
    fn downward(&self, source: &Value) -> String {
        match text(&source["fieldRef"]["fieldPath"]) {
            "metadata.namespace" => self.cluster.namespace().to_owned(),
            "metadata.name" => format!("fieldgate-{:x}", fastrand::u32(..)),
            _ => panic!("not emulated: {source}"),
        }
    }
}

/// The Pod template of the namespace's one Deployment.
#[track_caller]
fn template(cluster: &Cluster) -> Value {
    let list =
        cluster.api().get(&format!("/apis/apps/v1/namespaces/{}/deployments", cluster.namespace())).ok();
    assert_eq!(items(&list["items"]).count(), 1, "Deployments in {}", cluster.namespace());
    list["items"][0]["spec"]["template"].clone()
}

/// The port of `--listen`, however the container gives it.
fn listen_port(container: &Value) -> u16 {
    let args: Vec<&str> = items(&container["args"]).flat_map(|arg| text(arg).splitn(2, '=')).collect();
    let flag = args.windows(2).find(|pair| pair[0] == "--listen").map(|pair| pair[1]);
    let variable = items(&container["env"]).find(|variable| variable["name"] == "FIELDGATE_LISTEN");
    let address = flag.or(variable.map(|variable| text(&variable["value"]))).expect("a --listen address");
    address.rsplit(':').next().unwrap().parse().unwrap()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
