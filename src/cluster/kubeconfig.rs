//! A kubeconfig, read as kubectl reads it.
//!
//! kube's own loader fails on a missing file in `KUBECONFIG` and on an empty entry in `NO_PROXY`, and sends calls
//! through proxies that kubectl leaves out.

use std::path::{Path, PathBuf};

use axum::http::Uri;
use kube::Config;
use kube::config::{AuthInfo, Cluster, ExecAuthCluster, Kubeconfig, KubeconfigError};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use super::connect_error::ConnectError;
use super::proxy;
use crate::field::text::Quoted;

/// The settings of a context, or of the current one, from `file` or from the usual files.
pub fn load(file: Option<&Path>, context: Option<&str>) -> Result<Config, ConnectError> {
    let kubeconfig = match file {
        Some(file) => Kubeconfig::read_from(file).map_err(ConnectError::new)?,
        None => merge(&usual_files())?,
    };
    let name = context.or(kubeconfig.current_context.as_deref());
    let name =
        name.ok_or_else(|| ConnectError::new("the kubeconfig has no current context; give --context"))?;
    let missing = |what, name| ConnectError::new(format!("the kubeconfig has no {what} {}", Quoted(name)));

    let context = kubeconfig.contexts.iter().find(|entry| entry.name == name);
    let context = context.and_then(|entry| entry.context.as_ref()).ok_or_else(|| missing("context", name))?;
    let cluster = kubeconfig.clusters.iter().find(|entry| entry.name == context.cluster);
    let cluster = cluster.and_then(|entry| entry.cluster.as_ref());
    let cluster = cluster.ok_or_else(|| missing("cluster", &context.cluster))?;
    let user = kubeconfig.auth_infos.iter().find(|entry| Some(&entry.name) == context.user.as_ref());

    let mut config = config_of(cluster, user.and_then(|entry| entry.auth_info.clone()).unwrap_or_default())?;
    if let Some(namespace) = &context.namespace {
        config.default_namespace.clone_from(namespace);
    }
    Ok(config)
}

fn usual_files() -> Vec<PathBuf> {
    match std::env::var_os("KUBECONFIG").filter(|list| !list.is_empty()) {
        Some(list) => std::env::split_paths(&list).collect(),
        None => Vec::from_iter(std::env::home_dir().map(|home| home.join(".kube").join("config"))),
    }
}

/// The first file to set something wins. One that does not exist is passed over.
fn merge(files: &[PathBuf]) -> Result<Kubeconfig, ConnectError> {
    let present: Vec<&PathBuf> =
        files.iter().filter(|file| !matches!(file.try_exists(), Ok(false))).collect();
    if present.is_empty() {
        let names = Vec::from_iter(files.iter().map(|file| file.display().to_string())).join(" or ");
        return Err(ConnectError::new(format!("there is no kubeconfig at {names}")));
    }
    let mut merged = Kubeconfig::default();
    for file in present {
        let mut next = Kubeconfig::read_from(file).map_err(ConnectError::new)?;
        // kubectl writes an empty name where there is none.
        next.current_context.take_if(|name| name.is_empty());
        merged = merged.merge(next).map_err(ConnectError::new)?;
    }
    Ok(merged)
}

fn config_of(cluster: &Cluster, mut user: AuthInfo) -> Result<Config, ConnectError> {
    let server =
        cluster.server.as_deref().ok_or_else(|| ConnectError::new(KubeconfigError::MissingClusterUrl))?;
    let server: Uri = server.parse().map_err(KubeconfigError::ParseClusterUrl).map_err(ConnectError::new)?;
    // This is the cluster with its certificate authority read, from a file or from base64.
    let loaded = ExecAuthCluster::try_from(cluster).map_err(ConnectError::new)?;

    let mut config = Config::new(server);
    config.proxy_url =
        proxy::choose(cluster.proxy_url.as_deref(), &config.cluster_url, |name| std::env::var(name).ok())?;
    config.root_cert = loaded.certificate_authority_data.as_deref().map(certificates).transpose()?;
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify.unwrap_or_default();
    config.tls_server_name.clone_from(&cluster.tls_server_name);
    if let Some(plugin) = user.exec.as_mut().filter(|plugin| plugin.provide_cluster_info) {
        plugin.cluster = Some(loaded);
    }
    config.auth_info = user;
    Ok(config)
}

fn certificates(pem: &[u8]) -> Result<Vec<Vec<u8>>, ConnectError> {
    let certificates =
        CertificateDer::pem_slice_iter(pem).map(|certificate| certificate.map(|der| der.to_vec()));
    let certificates: Result<_, _> = certificates.collect();
    certificates.map_err(|_| ConnectError::new("the cluster's certificate authority is not PEM"))
}
