//! Which cluster to talk to, and what may be looked up in it.

use std::path::PathBuf;
use std::time::Duration;

use kube::config::{Config, KubeConfigOptions, Kubeconfig};

use crate::engine::Unknown;
use crate::field::names::is_dns1123_label;
use crate::field::text::Quoted;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Which cluster to talk to, and what may be looked up in it.
#[derive(Debug, Default, clap::Args)]
#[group(skip)]
pub struct Args {
    /// The kubeconfig file [default: $KUBECONFIG, ~/.kube/config, or the Pod's ServiceAccount]
    #[arg(long, env = "FIELDGATE_KUBECONFIG", value_name = "FILE", help_heading = "Cluster")]
    kubeconfig: Option<PathBuf>,

    /// The kubeconfig's context [default: the current one]
    #[arg(long, env = "FIELDGATE_CONTEXT", value_name = "NAME", help_heading = "Cluster")]
    context: Option<String>,

    #[command(flatten)]
    pub(super) secrets: Secrets,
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

impl Args {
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
enum SecretLookups {
    /// Ask whether a Secret exists. Its data is never requested.
    #[default]
    All,
    /// Skip the rules that need to know, with a warning.
    None,
}

/// Where Secrets may be looked up.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub(super) struct Secrets {
    /// Which Secrets to look up in the cluster
    #[arg(long, env = "FIELDGATE_SECRET_LOOKUPS", value_enum, default_value_t, value_name = "WHICH")]
    #[arg(help_heading = "Cluster")]
    secret_lookups: SecretLookups,

    /// Look Secrets up only in this namespace; repeatable
    #[arg(long = "secret-namespace", env = "FIELDGATE_SECRET_NAMESPACE", value_name = "NAMESPACE")]
    #[arg(value_delimiter = ',', value_parser = namespace, help_heading = "Cluster")]
    secret_namespaces: Vec<String>,
}

impl Secrets {
    /// The namespaces in which Secrets are looked up, or `None` for all.
    pub(super) fn namespaces(&self) -> Option<&[String]> {
        match self.secret_lookups {
            SecretLookups::None => Some(&[]),
            SecretLookups::All => Some(&*self.secret_namespaces).filter(|listed| !listed.is_empty()),
        }
    }

    /// Why Secrets are not looked up in this namespace, if they are not.
    pub(super) fn refusal(&self, namespace: &str) -> Option<Unknown> {
        let why = match self.namespaces()? {
            [] => "Secret lookups are off; --secret-lookups=all turns them on".to_owned(),
            listed if listed.iter().any(|each| each == namespace) => return None,
            _ => format!(
                "Secret lookups are off in namespace {}; add it to --secret-namespace to turn them on",
                Quoted(namespace)
            ),
        };
        Some(Unknown::Disabled(why.into()))
    }
}

fn namespace(text: &str) -> Result<String, &'static str> {
    let name = text.trim();
    is_dns1123_label(name).then(|| name.to_owned()).ok_or("not the name of a namespace")
}
