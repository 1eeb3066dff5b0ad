//! A kubeconfig's `exec` plugin, run once for each credential that is needed.
//!
//! kube would run it three times for one client, and each run may ask the user to log in.

use std::io::{self, IsTerminal};
use std::process::{Command, Stdio};

use axum::http::HeaderValue;
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use kube::config::{AuthInfo, ExecConfig, ExecInteractiveMode};
use serde::Deserialize;
use serde_json::json;
use tokio::sync::Mutex;

use crate::field::text::Quoted;

/// A token is renewed this long before it expires, so that it is still good when it arrives.
const MARGIN: SignedDuration = SignedDuration::from_secs(10);

/// It never quotes the plugin's output or arguments, which may hold a credential.
#[derive(Debug, thiserror::Error)]
#[error("the credential plugin {} {why}", Quoted(.command))]
pub struct PluginError {
    command: String,
    why: String,
}

#[derive(Deserialize)]
struct ExecCredential {
    status: Credential,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Credential {
    token: Option<String>,
    client_certificate_data: Option<String>,
    client_key_data: Option<String>,
    expiration_timestamp: Option<Timestamp>,
}

pub struct Plugin {
    exec: ExecConfig,
    credential: Mutex<Credential>,
}

impl Plugin {
    /// Takes the plugin out of `user` and runs it, unless the user has a token or a password. A client certificate
    /// that it gives takes its place.
    pub async fn take_from(user: &mut AuthInfo) -> Result<Option<Self>, PluginError> {
        let Some(exec) = user.exec.take() else { return Ok(None) };
        if user.token.is_some()
            || user.token_file.is_some()
            || user.password.is_some()
            || user.auth_provider.is_some()
        {
            return Ok(None);
        }
        let credential = fetch(&exec).await?;
        if let (Some(certificate), Some(key)) =
            (&credential.client_certificate_data, &credential.client_key_data)
        {
            user.client_certificate_data = Some(STANDARD.encode(certificate));
            user.client_key_data = Some(STANDARD.encode(key).into());
        }
        Ok(Some(Self { exec, credential: Mutex::new(credential) }))
    }

    /// The `Authorization` header, if the plugin gives tokens.
    pub async fn authorization(&self) -> Result<Option<HeaderValue>, PluginError> {
        let mut credential = self.credential.lock().await;
        let expires_soon = credential.expiration_timestamp.is_some_and(|end| end < Timestamp::now() + MARGIN);
        if credential.token.is_some() && expires_soon {
            *credential = fetch(&self.exec).await?;
        }
        let Some(token) = &credential.token else { return Ok(None) };
        let mut header = HeaderValue::try_from(format!("Bearer {token}"))
            .map_err(|_| PluginError::new(&self.exec, "gave a token that no HTTP header can hold"))?;
        header.set_sensitive(true);
        Ok(Some(header))
    }
}

impl PluginError {
    fn new(exec: &ExecConfig, why: impl Into<String>) -> Self {
        Self { command: exec.command.clone().unwrap_or_default(), why: why.into() }
    }
}

async fn fetch(exec: &ExecConfig) -> Result<Credential, PluginError> {
    let mut command = command(exec);
    let output =
        tokio::task::spawn_blocking(move || command.output()).await.unwrap_or_else(|error| Err(error.into()));
    let output = output.map_err(|error| {
        let hint =
            Vec::from_iter(exec.install_hint.iter().flat_map(|hint| hint.split_whitespace())).join(" ");
        PluginError::new(exec, format!("cannot be run: {error}. {hint}").trim_end_matches(['.', ' ']))
    })?;
    if !output.status.success() {
        return Err(PluginError::new(exec, format!("failed ({})", output.status)));
    }
    match serde_saphyr::from_slice(&output.stdout) {
        Ok(ExecCredential { status }) => Ok(status),
        Err(_) => Err(PluginError::new(exec, "printed no ExecCredential with a status")),
    }
}

/// As with kubectl, the plugin gets standard input only if that is a terminal, and not if it carries manifests.
fn command(exec: &ExecConfig) -> Command {
    let is_interactive =
        exec.interactive_mode != Some(ExecInteractiveMode::Never) && io::stdin().is_terminal();
    let mut spec = json!({"interactive": is_interactive});
    if let Some(cluster) = &exec.cluster {
        spec["cluster"] = json!(cluster);
    }
    let request = json!({"apiVersion": exec.api_version, "kind": "ExecCredential", "spec": spec});
    let variables = exec.env.iter().flatten().filter_map(|entry| entry.get("name").zip(entry.get("value")));

    let mut command = Command::new(exec.command.as_deref().unwrap_or_default());
    command.args(exec.args.iter().flatten()).envs(variables).env("KUBERNETES_EXEC_INFO", request.to_string());
    command.stdin(if is_interactive { Stdio::inherit() } else { Stdio::null() }).stderr(Stdio::inherit());
    command
}
