//! The policies' entries in our ValidatingWebhookConfiguration.
//!
//! The chart leaves out all that is written here, so Helm and the server never own the same field.

mod layout;
mod planner;
mod scope;
#[cfg(test)]
mod tests;
mod webhooks;

use std::collections::BTreeSet;

use k8s_openapi::api::admissionregistration::v1::ValidatingWebhookConfiguration;
use kube::api::{Api, Patch};
use serde_json::json;
use tokio::sync::watch;

pub use self::layout::{Demand, Target, Versions};
use self::planner::Planner;
pub use self::scope::{Labelled, Scope};
use self::webhooks::{TEMPLATE, Webhooks};
use super::field_manager::patch_params;
use crate::cluster::{self, Cluster, Event, Selection};
use crate::engine::Kind;
use crate::json::Value;

const KIND: Kind<'static> = Kind::new("admissionregistration.k8s.io", "v1", "ValidatingWebhookConfiguration");

/// Why some demand is not met.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// Nothing is wrong, and news of the registration is on its way.
    #[error("the registration is being read")]
    Pending,
    #[error("no ValidatingWebhookConfiguration {0} with a webhook {TEMPLATE} exists")]
    NoEntry(String),
    #[error(transparent)]
    Cluster(#[from] cluster::Error),
}

/// The registration at one time.
#[derive(Clone)]
struct Snapshot {
    resource_version: String,
    webhooks: Webhooks,
}

impl Snapshot {
    fn of(configuration: Value<'_>) -> Option<Self> {
        let webhooks = Webhooks::of(serde_json::from_str(configuration.get("webhooks")?.raw()).ok()?)?;
        let resource_version = configuration.text_at(&["metadata", "resourceVersion"]).to_owned();
        Some(Self { resource_version, webhooks })
    }
}

pub struct Registration {
    name: String,
    seen: watch::Receiver<Result<Snapshot, Error>>,
    /// The resourceVersion that our last write replaced, and with what. The watch takes a moment to tell.
    written: Option<(String, Snapshot)>,
    planner: Planner,
}

impl Registration {
    pub fn follow(cluster: &Cluster, name: &str) -> Self {
        let (sender, seen) = watch::channel(Err(Error::Pending));
        let no_entry = Error::NoEntry(name.to_owned());
        let on_event = move |event: Event<'_>| {
            let is_unread = || matches!(*sender.borrow(), Err(Error::Pending | Error::Cluster(_)));
            let snapshot = match event {
                Event::Reset => Err(Error::Pending),
                Event::Applied(object) => Snapshot::of(object.root()).ok_or_else(|| no_entry.clone()),
                Event::Deleted(_) => Err(no_entry.clone()),
                Event::Current(_) if is_unread() => Err(no_entry.clone()),
                Event::Failed(error) if is_unread() => Err(error.clone().into()),
                Event::Current(_) | Event::Failed(_) => return,
            };
            let _ = sender.send_replace(snapshot);
        };
        let (cluster, selection) =
            (cluster.clone(), Selection { name: Some(name.to_owned()), ..Selection::all(&KIND) });
        tokio::spawn(async move { cluster.watch(selection, on_event).await });
        Self { name: name.to_owned(), seen, written: None, planner: Planner::default() }
    }

    /// Whether all of these were met when it was last seen.
    pub fn meets(&self, demands: &[Demand]) -> bool {
        let seen = self.seen.borrow();
        let Ok(Snapshot { webhooks, .. }) = &*seen else { return false };
        let entries = webhooks.entries();
        demands.iter().all(|demand| webhooks.adapt(demand).is_met_by(&entries))
    }

    /// Whether it says `Ignore` for all policies.
    pub fn ignores_failures(&self) -> bool {
        self.seen.borrow().as_ref().is_ok_and(|seen| seen.webhooks.ignores_failures())
    }

    /// Whether the selectors on this target were too many to register.
    pub fn is_widened(&self, target: &Target) -> bool {
        self.planner.widened.contains(target)
    }

    pub async fn changed(&mut self) {
        if self.seen.changed().await.is_err() {
            std::future::pending().await
        }
    }

    /// The next update removes what is not wanted, even if nothing has changed.
    pub fn resync(&mut self) {
        self.planner.resync();
    }

    /// Registers `wanted`. Nothing is removed in the `undiscovered` groups, where more may be wanted than is known.
    pub async fn update(
        &mut self,
        cluster: &Cluster,
        wanted: &BTreeSet<Demand>,
        undiscovered: &BTreeSet<&str>,
    ) -> Result<(), Error> {
        let seen = self.seen.borrow_and_update().clone()?;
        let stored = match &self.written {
            Some((replaced, written)) if *replaced == seen.resource_version => written.clone(),
            _ => seen.clone(),
        };
        if let Some(webhooks) = self.planner.plan(&stored.webhooks, wanted, undiscovered) {
            let resource_version = self.write(cluster, &stored.resource_version, &webhooks).await?;
            self.written = Some((seen.resource_version, Snapshot { resource_version, webhooks }));
        }
        self.planner.done(&stored.webhooks, wanted);
        Ok(())
    }

    /// Returns the new resourceVersion. The whole list is sent, but we come to own only what we change in it.
    async fn write(
        &self,
        cluster: &Cluster,
        resource_version: &str,
        webhooks: &Webhooks,
    ) -> Result<String, Error> {
        let patch = Patch::Merge(
            json!({"metadata": {"resourceVersion": resource_version}, "webhooks": webhooks.all}),
        );
        let (api, params) =
            (Api::<ValidatingWebhookConfiguration>::all(cluster.client().clone()), patch_params());
        let resource = format!("validatingwebhookconfigurations.{}", KIND.group);
        match cluster.call("patch", resource, api.patch_metadata(&self.name, &params, &patch)).await {
            Ok(written) => {
                tracing::info!(entries = webhooks.entries().len(), "registered the policies' kinds");
                Ok(written.metadata.resource_version.unwrap_or_default())
            }
            Err(error) if error.is_overtaken() => Err(Error::Pending),
            Err(error) => Err(error.into()),
        }
    }
}
