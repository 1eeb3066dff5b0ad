//! Which namespace an object of a file ends up in.

use std::sync::Arc;

use super::registry::Kinds;
use crate::engine::{Inventory, Kind};
use crate::json::{Document, Value};

/// Where kubectl puts an object that names no namespace.
pub const DEFAULT_NAMESPACE: &str = "default";

/// What makes two manifests the same object, whatever their versions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Identity<'a> {
    pub group: &'a str,
    pub kind: &'a str,
    pub namespace: &'a str,
    pub name: &'a str,
}

/// Places objects in namespaces. A kind that is not known is taken to be namespaced.
#[derive(Clone, Copy)]
pub struct Scopes<'a> {
    /// What is known of kinds.
    pub kinds: &'a Kinds,
    /// The namespace of objects that name none.
    pub default_namespace: &'a str,
}

impl<'a> Scopes<'a> {
    /// Which object this is. A cluster-scoped one has the namespace `""`, even if it names another.
    pub fn identity(self, object: Value<'a>) -> Identity<'a> {
        let group = object.text_at(&["apiVersion"]).split_once('/').map_or("", |(group, _)| group);
        let kind = object.text_at(&["kind"]);
        let namespace = match object.text_at(&["metadata", "namespace"]) {
            _ if self.kinds.is_cluster_scoped(&Kind::new(group, "", kind)) => "",
            "" => self.default_namespace,
            named => named,
        };
        Identity { group, kind, namespace, name: object.text_at(&["metadata", "name"]) }
    }

    /// An inventory of the `objects` that have names. Of two with one identity, the later stays.
    pub fn inventory(
        self,
        objects: impl IntoIterator<Item = &'a Arc<Document>>,
        is_complete: bool,
    ) -> Inventory {
        let mut inventory = Inventory::new(is_complete);
        for object in objects {
            let Identity { namespace, name, .. } = self.identity(object.root());
            if !name.is_empty() {
                inventory.insert(namespace, object.clone());
            }
        }
        inventory
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_object_is_in_its_own_namespace_the_default_one_or_none() {
        let objects = [
            json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
                "spec": {"group": "example.test", "scope": "Cluster", "names": {"kind": "Zone"}}}),
            json!({"apiVersion": "example.test/v1", "kind": "Zone", "metadata": {"namespace": "ignored"}}),
            json!({"apiVersion": "other.test/v1", "kind": "Zone"}),
            json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": "own"}}),
            json!({"apiVersion": "rbac.authorization.k8s.io/v1beta1", "kind": "ClusterRole"}),
            json!({"apiVersion": "certificates.k8s.io/v1beta1", "kind": "ClusterTrustBundle"}),
        ]
        .map(|object| Arc::new(Document::parse(object.to_string()).unwrap()));
        let scopes = Scopes { kinds: &Kinds::with_definitions(&objects), default_namespace: "shop" };
        let namespaces = objects.each_ref().map(|object| scopes.identity(object.root()).namespace);
        assert_eq!(namespaces, ["", "", "shop", "own", "", ""]);
    }
}
