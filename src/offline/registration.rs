//! Which objects the API server would send to the webhook at all.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use futures_util::TryStreamExt;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::{Selector, SelectorExt};

use crate::cluster::{Cluster, Detail, Error, lock};
use crate::engine::{Kind, Request};
use crate::field::text::Quoted;
use crate::json::Value;
use crate::manifest::Problem;

const KIND: Kind<'static> = Kind::new("admissionregistration.k8s.io", "v1", "ValidatingWebhookConfiguration");
const NAMESPACE: Kind<'static> = Kind::new("", "v1", "Namespace");

/// The entry whose selectors hold for every policy.
const ENTRY: &str = "policies.fieldgate.dev";

/// The label that the API server gives every Namespace.
const NAME_LABEL: &str = "kubernetes.io/metadata.name";

type Labels = BTreeMap<String, String>;

/// The selectors of fieldgate's ValidatingWebhookConfiguration.
pub struct Registration {
    cluster: Cluster,
    namespaces: Selector,
    objects: Selector,
    /// Whether `namespaces` reads more than a Namespace's name.
    reads_labels: bool,
    /// Whether each namespace is selected, as far as that has been asked.
    selected: Mutex<HashMap<String, bool>>,
}

impl Registration {
    /// The one with this name, or else the only one that has fieldgate's entry for policies.
    pub async fn read(cluster: &Cluster, name: Option<&str>) -> Result<Self, Problem> {
        let unknown = |why: String| Problem::new(format!("no namespace is left out: {why}"));
        let found = match name {
            Some(name) => cluster.get(&KIND, "", name).await.map(|found| Vec::from_iter(found.map(Arc::new))),
            None => cluster.list(&KIND, None).map_ok(|page| page.objects).try_concat().await,
        };
        let found = found.map_err(|error| unknown(error.to_string()))?;
        let entries = found
            .iter()
            .filter_map(|registration| registration.root().get("webhooks"))
            .flat_map(Value::items);
        let entries: Vec<Value<'_>> = entries.filter(|entry| entry.text_at(&["name"]) == ENTRY).collect();
        match (entries.as_slice(), name) {
            ([entry], _) => Ok(Self::of_entry(cluster, *entry)),
            ([], Some(name)) => {
                Err(unknown(format!("no registration {} has the webhook {ENTRY}", Quoted(name))))
            }
            ([], None) => Err(unknown(format!("no registration has the webhook {ENTRY}"))),
            _ => {
                Err(unknown("fieldgate is registered more than once; choose with --registration".to_owned()))
            }
        }
    }

    fn of_entry(cluster: &Cluster, entry: Value<'_>) -> Self {
        // The API server has validated them, and an absent one selects everything.
        let selector =
            |key| entry.get(key).and_then(|value| serde_json::from_str(value.raw()).ok()).unwrap_or_default();
        let (namespaces, objects): (LabelSelector, LabelSelector) =
            (selector("namespaceSelector"), selector("objectSelector"));
        let expressions = namespaces.match_expressions.iter().flatten().map(|requirement| &requirement.key);
        let reads_labels = namespaces
            .match_labels
            .iter()
            .flat_map(Labels::keys)
            .chain(expressions)
            .any(|key| key != NAME_LABEL);
        Self {
            cluster: cluster.clone(),
            namespaces: namespaces.try_into().unwrap_or_default(),
            objects: objects.try_into().unwrap_or_default(),
            reads_labels,
            selected: Mutex::default(),
        }
    }

    /// Takes a Namespace from a file in place of the cluster's.
    pub fn assume(&self, object: Value<'_>) {
        if Kind::of(object) == NAMESPACE {
            let name = object.text_at(&["metadata", "name"]);
            lock(&self.selected).insert(name.to_owned(), self.selects_namespace(name, Some(object)));
        }
    }

    /// Whether the webhook would be called for this write.
    pub async fn selects(&self, request: &Request<'_>) -> Result<bool, Error> {
        let is_selected = |object| self.objects.selects_all() || self.objects.matches(&labels(object));
        if !(is_selected(request.object) || request.old.is_some_and(is_selected)) {
            return Ok(false);
        }
        if request.kind == NAMESPACE {
            return Ok(self.selects_namespace(request.name, Some(request.object)));
        }
        let name = request.namespace;
        let known = lock(&self.selected).get(name).copied();
        match known {
            _ if name.is_empty() => Ok(true),
            Some(is_selected) => Ok(is_selected),
            None => self.look_up(name).await,
        }
    }

    async fn look_up(&self, name: &str) -> Result<bool, Error> {
        let stored = if self.reads_labels {
            self.cluster.get_as(Detail::Metadata, &NAMESPACE, "", name).await?
        } else {
            None
        };
        let is_selected = self.selects_namespace(name, stored.as_ref().map(|namespace| namespace.root()));
        lock(&self.selected).insert(name.to_owned(), is_selected);
        Ok(is_selected)
    }

    fn selects_namespace(&self, name: &str, namespace: Option<Value<'_>>) -> bool {
        let mut labels = namespace.map(labels).unwrap_or_default();
        labels.insert(NAME_LABEL.to_owned(), name.to_owned());
        self.namespaces.matches(&labels)
    }
}

fn labels(object: Value<'_>) -> Labels {
    let labels = object.descend(&["metadata", "labels"]).into_iter().flat_map(Value::members);
    labels.filter_map(|label| Some((label.key().to_owned(), label.as_str()?.to_owned()))).collect()
}
