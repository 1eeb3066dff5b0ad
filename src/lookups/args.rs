//! Which cluster to talk to, and what may be looked up in it.

use crate::cluster::{ConnectError, Connection};
use crate::engine::Unknown;
use crate::field::names::is_dns1123_label;
use crate::field::text::Quoted;

/// Which cluster to talk to, and what may be looked up in it.
#[derive(Debug, Default, clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    connection: Connection,

    #[command(flatten)]
    pub(super) secrets: Secrets,
}

impl Args {
    /// A client for that cluster. Nothing is sent yet.
    pub async fn connect(&self) -> Result<kube::Client, ConnectError> {
        self.connection.connect().await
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
