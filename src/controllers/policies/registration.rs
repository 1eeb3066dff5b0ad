//! The `rules` of the policies' entry in our ValidatingWebhookConfiguration.
//!
//! The chart leaves that field out and nothing else is written here, so Helm and the server never own the same field.
//!
//! Replicas may disagree for a while, as a volume is updated or a Deployment rolls. So that they do not undo each
//! other's writes without end, each adds what it misses at once, but removes only when it has news of its own.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::admissionregistration::v1::{RuleWithOperations, ValidatingWebhookConfiguration};
use kube::api::{Api, Patch};
use serde_json::json;
use tokio::sync::watch;

use super::patch_params;
use crate::cluster::{self, Cluster, Event, Resource, Selection};
use crate::engine::{Kind, Operation};
use crate::json::Value;

const KIND: Kind<'static> = Kind::new("admissionregistration.k8s.io", "v1", "ValidatingWebhookConfiguration");
const ENTRY: &str = "policies.fieldgate.dev";

/// One operation on one resource or subresource.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hook {
    group: String,
    resource: String,
    pub version: String,
    pub operation: String,
}

impl Hook {
    pub fn new(resource: &Resource, subresource: Option<&str>, operation: Operation) -> Self {
        let plural = &resource.plural;
        Self {
            group: resource.kind.group.to_string(),
            resource: subresource.map_or_else(|| plural.clone(), |name| format!("{plural}/{name}")),
            version: resource.kind.version.to_string(),
            operation: operation.as_str().to_owned(),
        }
    }

    pub fn of_any_version<'a>(hooks: &'a BTreeSet<Self>, of: &'a Resource) -> impl Iterator<Item = &'a Self> {
        let first = Self { group: of.kind.group.to_string(), resource: of.plural.clone(), ..Self::default() };
        hooks.range(first..).take_while(|hook| hook.group == of.kind.group && hook.resource == of.plural)
    }
}

/// Why the registration lacks some hook.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// Nothing is wrong, and news of the registration is on its way.
    #[error("the registration is being read")]
    Pending,
    #[error("no ValidatingWebhookConfiguration {0} with a webhook {ENTRY} exists")]
    NoEntry(String),
    #[error(transparent)]
    Cluster(#[from] cluster::Error),
}

/// The entry, as last seen.
#[derive(Clone)]
struct Entry {
    resource_version: String,
    hooks: BTreeSet<Hook>,
}

pub struct Registration {
    name: String,
    entry: watch::Receiver<Result<Entry, Error>>,
    /// The resourceVersion that our last write replaced, and with what. The watch takes a moment to tell.
    written: Option<(String, Entry)>,
    /// What this replica wanted when it last removed what it did not want.
    pruned_for: Option<BTreeSet<Hook>>,
}

impl Registration {
    pub fn follow(cluster: &Cluster, name: &str) -> Self {
        let (sender, entry) = watch::channel(Err(Error::Pending));
        let no_entry = Error::NoEntry(name.to_owned());
        let on_event = move |event: Event<'_>| {
            let is_unread = || matches!(*sender.borrow(), Err(Error::Pending | Error::Cluster(_)));
            let entry = match event {
                Event::Reset => Err(Error::Pending),
                Event::Applied(object) => read_entry(object.root()).ok_or_else(|| no_entry.clone()),
                Event::Deleted(_) => Err(no_entry.clone()),
                Event::Current(_) if is_unread() => Err(no_entry.clone()),
                Event::Failed(error) if is_unread() => Err(error.clone().into()),
                Event::Current(_) | Event::Failed(_) => return,
            };
            let _ = sender.send_replace(entry);
        };
        let (cluster, selection) =
            (cluster.clone(), Selection { name: Some(name.to_owned()), ..Selection::all(&KIND) });
        tokio::spawn(async move { cluster.watch(selection, on_event).await });
        Self { name: name.to_owned(), entry, written: None, pruned_for: None }
    }

    /// Waits until the registration has been read, or has failed to be.
    pub async fn read(&mut self) {
        let _ = self.entry.wait_for(|entry| !matches!(entry, Err(Error::Pending))).await;
    }

    /// Whether all of these were registered when it was last seen.
    pub fn has(&self, hooks: &[Hook]) -> bool {
        self.entry.borrow().as_ref().is_ok_and(|entry| hooks.iter().all(|hook| entry.hooks.contains(hook)))
    }

    pub async fn changed(&mut self) {
        if self.entry.changed().await.is_err() {
            std::future::pending().await
        }
    }

    /// The next update removes what is not wanted, even if nothing has changed.
    pub fn resync(&mut self) {
        self.pruned_for = None;
    }

    /// Registers `wanted`. Nothing is removed in the `undiscovered` groups, where more may be wanted than is known.
    pub async fn update(
        &mut self,
        cluster: &Cluster,
        wanted: &BTreeSet<Hook>,
        undiscovered: &BTreeSet<&str>,
    ) -> Result<(), Error> {
        let seen = self.entry.borrow_and_update().clone()?;
        let entry = match &self.written {
            Some((replaced, written)) if *replaced == seen.resource_version => written,
            _ => &seen,
        };
        let prunes = self.pruned_for.as_ref() != Some(wanted);
        let spared = entry.hooks.iter().filter(|hook| !prunes || undiscovered.contains(&*hook.group));
        let hooks: BTreeSet<Hook> = wanted.iter().chain(spared).cloned().collect();
        if hooks != entry.hooks {
            let resource_version = self.write(cluster, &entry.resource_version, &hooks).await?;
            self.written = Some((seen.resource_version, Entry { resource_version, hooks }));
        }
        self.pruned_for = Some(wanted.clone());
        Ok(())
    }

    /// Returns the new resourceVersion.
    async fn write(
        &self,
        cluster: &Cluster,
        resource_version: &str,
        hooks: &BTreeSet<Hook>,
    ) -> Result<String, Error> {
        let rules = Some(rules(hooks)).filter(|rules| !rules.is_empty());
        let patch = Patch::Strategic(json!({
            "metadata": {"resourceVersion": resource_version},
            "webhooks": [{"name": ENTRY, "rules": rules}],
        }));
        let (api, params) =
            (Api::<ValidatingWebhookConfiguration>::all(cluster.client().clone()), patch_params());
        let resource = format!("validatingwebhookconfigurations.{}", KIND.group);
        match cluster.call("patch", resource, api.patch_metadata(&self.name, &params, &patch)).await {
            Ok(written) => {
                tracing::info!(
                    rules = rules.map_or(0, |rules| rules.len()),
                    "registered the policies' kinds"
                );
                Ok(written.metadata.resource_version.unwrap_or_default())
            }
            Err(error) if error.is_overtaken() => Err(Error::Pending),
            Err(error) => Err(error.into()),
        }
    }
}

fn read_entry(configuration: Value<'_>) -> Option<Entry> {
    let entry = configuration.get("webhooks")?.items().find(|entry| entry.text_at(&["name"]) == ENTRY)?;
    let rules = entry.get("rules").into_iter().flat_map(Value::items);
    let mut hooks = BTreeSet::new();
    // A rule with a narrower scope is none of ours, and may match nothing.
    for rule in rules.filter(|rule| matches!(rule.text_at(&["scope"]), "" | "*")) {
        let each = |field| rule.get(field).into_iter().flat_map(Value::items).filter_map(Value::as_str);
        for (group, version) in
            each("apiGroups").flat_map(|group| each("apiVersions").map(move |v| (group, v)))
        {
            for resource in each("resources") {
                hooks.extend(each("operations").map(|operation| Hook {
                    group: group.to_owned(),
                    resource: resource.to_owned(),
                    version: version.to_owned(),
                    operation: operation.to_owned(),
                }));
            }
        }
    }
    Some(Entry {
        resource_version: configuration.text_at(&["metadata", "resourceVersion"]).to_owned(),
        hooks,
    })
}

/// A rule for each resource and version.
fn rules(hooks: &BTreeSet<Hook>) -> Vec<RuleWithOperations> {
    let mut operations = BTreeMap::<_, Vec<String>>::new();
    for hook in hooks {
        operations
            .entry((&hook.group, &hook.resource, &hook.version))
            .or_default()
            .push(hook.operation.clone());
    }
    let only = |text: &String| Some(vec![text.clone()]);
    let rule = |((group, resource, version), operations)| RuleWithOperations {
        api_groups: only(group),
        api_versions: only(version),
        resources: only(resource),
        operations: Some(operations),
        scope: None,
    };
    operations.into_iter().map(rule).collect()
}
