//! Which cluster to talk to.

use std::path::PathBuf;
use std::time::Duration;

use kube::Config;

use super::connect_error::ConnectError;
use super::{kubeconfig, transport};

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

impl Connection {
    /// A client for that cluster. Nothing is sent yet.
    pub async fn connect(&self) -> Result<kube::Client, ConnectError> {
        let mut config = self.config()?;
        config.connect_timeout = Some(CONNECT_TIMEOUT);
        transport::client(config).await
    }

    fn config(&self) -> Result<Config, ConnectError> {
        let config = kubeconfig::load(self.kubeconfig.as_deref(), self.context.as_deref());
        if self.kubeconfig.is_some() || self.context.is_some() {
            return config;
        }
        config.or_else(|error| Config::incluster().map_err(|_| error))
    }
}
