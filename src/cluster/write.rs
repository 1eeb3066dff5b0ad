//! Writes to objects of any kind.

use kube::api::{DeleteParams, Patch, PatchParams};
use serde::Serialize;

use super::{Cluster, Error};
use crate::engine::Kind;

impl Cluster {
    /// Makes or changes an object by server-side apply, taking its fields over for `manager`.
    pub async fn apply(
        &self,
        manager: &str,
        kind: &Kind<'_>,
        namespace: &str,
        name: &str,
        object: impl Serialize,
    ) -> Result<(), Error> {
        let resource = self.installed("patch", kind).await?;
        let params = PatchParams::apply(manager).force();
        let request = resource.collection(Some(namespace)).patch(name, &params, &Patch::Apply(object));
        self.read("patch", &resource, request).await.map(drop)
    }

    /// Sets these fields of the status of an object that is in no namespace, and leaves the others.
    pub async fn merge_status(
        &self,
        manager: &str,
        kind: &Kind<'_>,
        name: &str,
        status: serde_json::Value,
    ) -> Result<(), Error> {
        let resource = self.installed("patch", kind).await?;
        let params = PatchParams { field_manager: Some(manager.to_owned()), ..PatchParams::default() };
        let patch = Patch::Merge(serde_json::json!({"status": status}));
        let request = resource.collection(None).patch_subresource("status", name, &params, &patch);
        self.read("patch the status of", &resource, request).await.map(drop)
    }

    /// Deletes an object.
    pub async fn delete(&self, kind: &Kind<'_>, namespace: &str, name: &str) -> Result<(), Error> {
        let resource = self.installed("delete", kind).await?;
        let request = resource.collection(Some(namespace)).delete(name, &DeleteParams::default());
        self.read("delete", &resource, request).await.map(drop)
    }
}
