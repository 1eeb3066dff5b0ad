//! A kind as the API server serves it.

use std::fmt;

use crate::engine::Kind;

/// How the API server serves a kind. It displays as kubectl spells it: `deployments.apps`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Resource {
    /// The kind.
    pub kind: Kind<'static>,
    /// Its name in URLs and permissions.
    pub plural: String,
    /// Whether its objects live in namespaces.
    pub is_namespaced: bool,
    /// Such as `scale` and `status`.
    pub subresources: Vec<String>,
}

impl Resource {
    /// Its objects in one namespace, or in all.
    pub(super) fn collection(&self, namespace: Option<&str>) -> kube::core::Request {
        let root = if self.kind.group.is_empty() { "api" } else { "apis" };
        let (version, plural) = (self.kind.api_version(), &self.plural);
        kube::core::Request::new(match namespace {
            Some(namespace) if self.is_namespaced => {
                format!("/{root}/{version}/namespaces/{namespace}/{plural}")
            }
            _ => format!("/{root}/{version}/{plural}"),
        })
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dot = if self.kind.group.is_empty() { "" } else { "." };
        write!(f, "{}{dot}{}", self.plural, self.kind.group)
    }
}
