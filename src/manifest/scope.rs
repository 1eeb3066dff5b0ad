//! Which namespace an object of a file ends up in.

use std::collections::HashMap;

use super::Object;
use crate::engine::{Inventory, Kind};
use crate::json::Value;

/// Where kubectl puts an object that names no namespace.
pub const DEFAULT_NAMESPACE: &str = "default";

/// The kinds outside namespaces that Kubernetes and fieldgate define, by group.
const CLUSTER_SCOPED: &[(&str, &[&str])] = &[
    ("", &["ComponentStatus", "Namespace", "Node", "PersistentVolume"]),
    (
        "admissionregistration.k8s.io",
        &[
            "MutatingAdmissionPolicy",
            "MutatingAdmissionPolicyBinding",
            "MutatingWebhookConfiguration",
            "ValidatingAdmissionPolicy",
            "ValidatingAdmissionPolicyBinding",
            "ValidatingWebhookConfiguration",
        ],
    ),
    ("apiextensions.k8s.io", &["CustomResourceDefinition"]),
    ("apiregistration.k8s.io", &["APIService"]),
    ("certificates.k8s.io", &["CertificateSigningRequest", "ClusterTrustBundle"]),
    ("fieldgate.dev", &["FieldPolicy"]),
    ("flowcontrol.apiserver.k8s.io", &["FlowSchema", "PriorityLevelConfiguration"]),
    ("networking.k8s.io", &["IPAddress", "IngressClass", "ServiceCIDR"]),
    ("node.k8s.io", &["RuntimeClass"]),
    ("rbac.authorization.k8s.io", &["ClusterRole", "ClusterRoleBinding"]),
    ("resource.k8s.io", &["DeviceClass", "DeviceTaintRule", "ResourceSlice"]),
    ("scheduling.k8s.io", &["PriorityClass"]),
    (
        "storage.k8s.io",
        &["CSIDriver", "CSINode", "StorageClass", "VolumeAttachment", "VolumeAttributesClass"],
    ),
];

/// What makes two manifests the same object, whatever their versions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Identity<'a> {
    pub group: &'a str,
    pub kind: &'a str,
    pub namespace: &'a str,
    pub name: &'a str,
}

/// Knows the kinds that live outside namespaces. Any other is taken to be namespaced.
pub struct Scopes {
    default_namespace: String,
    /// The groups in which a kind of this name is cluster-scoped.
    groups_by_kind: HashMap<String, Vec<String>>,
}

impl Scopes {
    /// The kind that gives other kinds their scope.
    pub const DEFINITION: Kind<'static> = Kind::new("apiextensions.k8s.io", "v1", "CustomResourceDefinition");

    /// The built-in kinds, and those of the CustomResourceDefinitions among `objects`.
    pub fn new<'a>(default_namespace: &str, objects: impl IntoIterator<Item = &'a Object>) -> Self {
        let mut scopes =
            Self { default_namespace: default_namespace.to_owned(), groups_by_kind: HashMap::new() };
        for (group, kinds) in CLUSTER_SCOPED {
            kinds.iter().for_each(|kind| scopes.add_cluster_scoped(group, kind));
        }
        for crd in
            objects.into_iter().map(Object::root).filter(|object| Kind::of(*object) == Self::DEFINITION)
        {
            if crd.text_at(&["spec", "scope"]) == "Cluster" {
                scopes.add_cluster_scoped(
                    crd.text_at(&["spec", "group"]),
                    crd.text_at(&["spec", "names", "kind"]),
                );
            }
        }
        scopes
    }

    /// Learns of another kind.
    pub fn add_cluster_scoped(&mut self, group: &str, kind: &str) {
        self.groups_by_kind.entry(kind.to_owned()).or_default().push(group.to_owned());
    }

    /// Which object this is. A cluster-scoped one has the namespace `""`, even if it names another.
    pub fn identity<'a>(&'a self, object: Value<'a>) -> Identity<'a> {
        let group = object.text_at(&["apiVersion"]).split_once('/').map_or("", |(group, _)| group);
        let kind = object.text_at(&["kind"]);
        let namespace = match object.text_at(&["metadata", "namespace"]) {
            _ if self.groups_by_kind.get(kind).is_some_and(|groups| groups.iter().any(|it| it == group)) => {
                ""
            }
            "" => &self.default_namespace,
            named => named,
        };
        Identity { group, kind, namespace, name: object.text_at(&["metadata", "name"]) }
    }

    /// An inventory of the `objects` that have names. Of two with one identity, the later stays.
    pub fn inventory<'a>(
        &self,
        objects: impl IntoIterator<Item = &'a Object>,
        is_complete: bool,
    ) -> Inventory {
        let mut inventory = Inventory::new(is_complete);
        for object in objects {
            let Identity { namespace, name, .. } = self.identity(object.root());
            if !name.is_empty() {
                inventory.insert(namespace, object.document.clone());
            }
        }
        inventory
    }
}
