//! Which cluster to talk to.

use std::path::PathBuf;
use std::time::Duration;

use kube::config::{Config, KubeConfigOptions, Kubeconfig};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Which cluster to talk to.
#[derive(Debug, Default, clap::Args)]
#[group(skip)]
pub struct Connection {
    /// The kubeconfig file [default: $KUBECONFIG, ~/.kube/config, or the Pod's ServiceAccount]
    #[arg(long, env = "FIELDGATE_KUBECONFIG", value_name = "FILE", help_heading = "Cluster")]
    kubeconfig: Option<PathBuf>,

    /// The kubeconfig's context [default: the current one]
    #[arg(long, env = "FIELDGATE_CONTEXT", value_name = "NAME", help_heading = "Cluster")]
    context: Option<String>,
}

/// There is no usable kubeconfig or ServiceAccount.
#[derive(Debug, thiserror::Error)]
#[error("cannot set up a client for the cluster: {}", first_line(.0))]
pub struct ConnectError(#[from] kube::Error);

/// A YAML error goes on to quote the file, which holds credentials.
fn first_line(error: &kube::Error) -> String {
    let text = match error {
        kube::Error::InferConfig(cause) => cause.to_string(),
        kube::Error::InferKubeconfig(cause) => cause.to_string(),
        other => other.to_string(),
    };
    text.lines().next().unwrap_or_default().to_owned()
}

impl Connection {
    /// A client for that cluster. Nothing is sent yet.
    pub async fn connect(&self) -> Result<kube::Client, ConnectError> {
        let mut config = self.config().await?;
        config.connect_timeout = Some(CONNECT_TIMEOUT);
        Ok(config.try_into()?)
    }

    async fn config(&self) -> kube::Result<Config> {
        let options = KubeConfigOptions { context: self.context.clone(), ..KubeConfigOptions::default() };
        match (&self.kubeconfig, &self.context) {
            (Some(file), _) => {
                Ok(Config::from_custom_kubeconfig(Kubeconfig::read_from(file)?, &options).await?)
            }
            (None, Some(_)) => Ok(Config::from_kubeconfig(&options).await?),
            (None, None) => Config::infer().await.map_err(kube::Error::InferConfig),
        }
    }
}
