//! Why there is no client.

use std::fmt::Display;

/// There is no usable kubeconfig or ServiceAccount.
#[derive(Debug, thiserror::Error)]
#[error("cannot set up a client for the cluster: {0}")]
pub struct ConnectError(String);

impl ConnectError {
    /// Only the first line is kept: a YAML error goes on to quote the file, which holds credentials.
    pub(super) fn new(why: impl Display) -> Self {
        Self(why.to_string().lines().next().unwrap_or_default().to_owned())
    }
}
