//! The objects that CEL reads beside the one that is written: `namespaceObject` and `params`.

use std::sync::Arc;

use serde_json::json;

use crate::engine::{Fact, Facts, Index, Kind, OneName, Unknown};
use crate::json::{Document, Value};
use crate::kinds::BuiltIn;

pub const NAMESPACE: Kind<'static> = Kind::new("", "v1", "Namespace");

/// The label that the API server gives every Namespace.
pub const NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// `spec.params`.
#[derive(Clone)]
pub struct Params {
    index: Arc<Index>,
    /// `None` stands for that of the judged object.
    namespace: Option<String>,
    name: String,
}

impl Params {
    pub fn new(kind: Kind<'static>, namespace: Option<String>, name: String) -> Self {
        let only = OneName { namespace: namespace.clone(), name: name.clone() };
        Self { index: by_name(kind, Some(only)), namespace, name }
    }
}

/// Where a policy finds those of the two objects that it reads.
#[derive(Default)]
pub struct DataSources {
    namespaces: Option<Arc<Index>>,
    params: Option<Params>,
}

/// The two objects in one review. One that is absent is null.
pub struct Data {
    pub namespace: Fact<Arc<Document>>,
    pub params: Fact<Arc<Document>>,
}

impl Data {
    /// Whether one is still being fetched, so that nothing can be judged yet.
    pub fn is_pending(&self) -> bool {
        [&self.namespace, &self.params]
            .into_iter()
            .any(|fact| matches!(fact, Fact::Unknown(Unknown::Pending)))
    }
}

impl DataSources {
    pub fn new(reads_namespace: bool, params: Option<Params>) -> Self {
        Self { namespaces: reads_namespace.then(|| by_name(NAMESPACE, None)), params }
    }

    /// What has to be watched.
    pub fn indexes(&self) -> impl Iterator<Item = Arc<Index>> {
        self.namespaces.iter().chain(self.params.iter().map(|params| &params.index)).cloned()
    }

    /// The data for an object in `namespace`, which is `""` for a cluster-scoped one.
    pub fn gather(&self, namespace: &str, facts: &Facts<'_>) -> Data {
        let mut data = Data { namespace: Fact::Absent, params: Fact::Absent };
        if let Some(index) = &self.namespaces
            && !namespace.is_empty()
        {
            data.namespace = match facts.watched(index, "", namespace) {
                Fact::Present(stored) if has_name_label(stored.root()) => Fact::Present(stored),
                Fact::Present(given) => with_name_label(namespace, Some(given.root())),
                Fact::Absent | Fact::Unknown(Unknown::NoSource) => with_name_label(namespace, None),
                unknown => unknown,
            };
        }
        if let Some(params) = &self.params {
            let namespace = params.namespace.as_deref().unwrap_or(namespace);
            // Of a custom kind, only the cluster or the files can tell whether it needs a namespace.
            if !namespace.is_empty()
                || !BuiltIn::of(&params.index.kind).is_some_and(|kind| kind.is_namespaced)
            {
                data.params = facts.watched(&params.index, namespace, &params.name);
            }
        }
        data
    }
}

/// An index that keeps the objects of a kind under their names. Policies that read the same objects share it.
fn by_name(kind: Kind<'static>, only: Option<OneName>) -> Arc<Index> {
    let id = match &only {
        Some(OneName { namespace, name }) => format!("{kind} {}/{name}", namespace.as_deref().unwrap_or("*")),
        None => format!("{kind} */*"),
    };
    let keys = Box::new(|object: Value<'_>| vec![object.text_at(&["metadata", "name"]).to_owned()]);
    Arc::new(Index { id, kind, only, keeps_objects: true, keys })
}

fn has_name_label(namespace: Value<'_>) -> bool {
    namespace.descend(&["metadata", "labels", NAME_LABEL]).is_some()
}

/// A Namespace as the API server would store it, from a manifest or from its name alone.
fn with_name_label(name: &str, given: Option<Value<'_>>) -> Fact<Arc<Document>> {
    let given = given.and_then(|given| serde_json::from_str::<serde_json::Value>(given.raw()).ok());
    let bare = || json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
    let mut namespace = given.filter(|given| given["metadata"].is_object()).unwrap_or_else(bare);
    let labels = &mut namespace["metadata"]["labels"];
    if !labels.is_object() {
        *labels = json!({});
    }
    labels[NAME_LABEL] = name.into();
    Document::parse(namespace.to_string())
        .map_or(Fact::Absent, |namespace| Fact::Present(Arc::new(namespace)))
}
