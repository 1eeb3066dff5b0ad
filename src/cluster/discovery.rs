//! From a kind to the resource that serves it.

use std::sync::Arc;

use super::error::Failure;
use super::{Cluster, Error, Resource, lock};
use crate::engine::Kind;
use crate::field::names::{is_dns1123_label, is_dns1123_subdomain};

impl Cluster {
    /// The resource of a kind, or `None` if the kind is not installed. Only a find is remembered, so a kind
    /// counts from the moment it arrives.
    pub async fn resource(&self, kind: &Kind<'_>) -> Result<Option<Arc<Resource>>, Error> {
        let known = lock(&self.discovered).get(&kind.to_static()).cloned();
        match known {
            Some(resource) => Ok(Some(resource)),
            None => self.discover(kind).await,
        }
    }

    /// As [`resource`](Self::resource), but always asks the API server.
    pub async fn discover(&self, kind: &Kind<'_>) -> Result<Option<Arc<Resource>>, Error> {
        let found = self.describe(kind).await?.map(Arc::new);
        match &found {
            Some(resource) => {
                lock(&self.discovered).insert(kind.to_static(), resource.clone());
            }
            None => self.forget(kind),
        }
        Ok(found)
    }

    /// The resource of a kind that has to be there for `verb`.
    pub async fn installed(&self, verb: &'static str, kind: &Kind<'_>) -> Result<Arc<Resource>, Error> {
        self.resource(kind).await?.ok_or_else(|| Error::new(verb, kind, Failure::NotInstalled))
    }

    pub(super) fn forget(&self, kind: &Kind<'_>) {
        lock(&self.discovered).remove(&kind.to_static());
    }

    async fn describe(&self, kind: &Kind<'_>) -> Result<Option<Resource>, Error> {
        if !is_dns1123_label(&kind.version) || !(kind.group.is_empty() || is_dns1123_subdomain(&kind.group)) {
            return Ok(None);
        }
        let send = async {
            match &*kind.group {
                "" => self.client.list_core_api_resources(&kind.version).await,
                _ => self.client.list_api_group_resources(&kind.api_version()).await,
            }
        };
        let served = match self.call("discover", kind, send).await {
            Ok(list) => list.resources,
            Err(error) if error.failure == Failure::NoPath => return Ok(None),
            Err(error) => return Err(error),
        };
        Ok(served.iter().find(|each| each.kind == kind.name && !each.name.contains('/')).map(|parent| {
            Resource {
                kind: kind.to_static(),
                plural: parent.name.clone(),
                is_namespaced: parent.namespaced,
                subresources: (served.iter().filter_map(|each| each.name.split_once('/')))
                    .filter(|(plural, _)| *plural == parent.name)
                    .map(|(_, subresource)| subresource.to_owned())
                    .collect(),
            }
        }))
    }
}
