//! One object, which is all that RBAC lets us touch of its kind.

use std::fmt::{self, Debug};
use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::NamespaceResourceScope;
use kube::api::{Patch, PatchParams};
use kube::{Api, Resource};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::Notify;
use tokio::time::Instant;

use crate::cluster::{self, Cluster, Detail, Event, Selection};
use crate::engine::Kind;

/// Our name in `managedFields`. It owns `caBundle` and the Secret's keys, which the chart leaves out.
const FIELD_MANAGER: &str = "fieldgate-certificates";
const CALL_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("missing permission to {verb} {object}")]
    Forbidden { verb: &'static str, object: String },
    #[error("{0} does not exist; upgrading the release or applying the manifests again restores it")]
    Missing(String),
    #[error("cannot patch {object}: {message}")]
    Denied { object: String, message: String },
    #[error("{0} was changed by another writer")]
    Conflict(String),
    #[error(transparent)]
    Other(cluster::Error),
}

/// It displays as RBAC spells it: `secrets/name in namespace ops`.
pub struct Named<K> {
    cluster: Cluster,
    api: Api<K>,
    namespace: Option<String>,
    name: String,
}

impl<K: Resource<DynamicType = ()> + Clone + Debug + DeserializeOwned> Named<K> {
    pub fn cluster_scoped(cluster: &Cluster, name: &str) -> Self {
        let api = Api::all(cluster.client().clone());
        Self { cluster: cluster.clone(), api, namespace: None, name: name.to_owned() }
    }

    pub fn namespaced(cluster: &Cluster, namespace: &str, name: &str) -> Self
    where
        K: Resource<Scope = NamespaceResourceScope>,
    {
        let api = Api::namespaced(cluster.client().clone(), namespace);
        Self { cluster: cluster.clone(), api, namespace: Some(namespace.to_owned()), name: name.to_owned() }
    }

    pub async fn get(&self) -> Result<K, Error> {
        self.call("get", self.api.get_opt(&self.name)).await?.ok_or_else(|| Error::Missing(self.to_string()))
    }

    /// Patches the object, unless it has changed since it was `seen`.
    pub async fn patch(&self, seen: &K, field: &str, value: Value) -> Result<(), Error> {
        let patch = json!({"metadata": {"resourceVersion": seen.meta().resource_version}, field: value});
        let params = PatchParams { field_manager: Some(FIELD_MANAGER.to_owned()), ..PatchParams::default() };
        let patch = Patch::Strategic(patch);
        let send = async {
            match self.api.patch(&self.name, &params, &patch).await {
                Ok(_) => Ok(None),
                Err(kube::Error::Api(status)) if is_denial(&status.message) => {
                    Ok(Some(status.message.clone()))
                }
                Err(error) => Err(error),
            }
        };
        match self.call("patch", send).await? {
            Some(message) => Err(Error::Denied { object: self.to_string(), message }),
            None => Ok(()),
        }
    }

    /// Notifies of each change. The watch only makes us prompt: every decision rests on fresh reads.
    pub fn watch(&self, changed: Arc<Notify>) -> impl Future<Output = ()> + Send + use<K> {
        let (api_version, name) = (K::api_version(&()), K::kind(&()));
        let selection = Selection {
            kind: Kind::from_api_version(&api_version, &name).to_static(),
            namespace: self.namespace.clone(),
            name: Some(self.name.clone()),
            detail: Detail::Metadata,
        };
        let on_event = move |event: Event<'_>| {
            if matches!(event, Event::Reset | Event::Applied(_) | Event::Deleted(_)) {
                changed.notify_one();
            }
        };
        let cluster = self.cluster.clone();
        async move { match cluster.watch(selection, on_event).await {} }
    }

    async fn call<T>(
        &self,
        verb: &'static str,
        send: impl Future<Output = kube::Result<T>>,
    ) -> Result<T, Error> {
        match self.cluster.until(Instant::now() + CALL_TIMEOUT).call(verb, self, send).await {
            Ok(answer) => Ok(answer),
            Err(error) if error.is_forbidden() => Err(Error::Forbidden { verb, object: self.to_string() }),
            Err(error) if error.is_overtaken() => Err(Error::Conflict(self.to_string())),
            Err(error) => Err(Error::Other(error)),
        }
    }
}

impl<K: Resource<DynamicType = ()>> fmt::Display for Named<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", K::plural(&()), self.name)?;
        self.namespace.iter().try_for_each(|namespace| write!(f, " in namespace {namespace}"))
    }
}

/// Whether another webhook or an admission policy refused a write. They choose their own status code, which may be
/// that of a missing permission, so only the API server's wording tells.
fn is_denial(message: &str) -> bool {
    message.contains("denied the request") || message.contains("denied request")
}
