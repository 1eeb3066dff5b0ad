//! A kind that a CustomResourceDefinition defines.

use std::sync::{Arc, OnceLock};

use super::built_in::BuiltIn;
use super::schema::Schema;
use crate::engine::{Kind, ScaleRoute};
use crate::json::{Document, Value};

/// The kind of a CustomResourceDefinition.
pub const CRD: Kind<'static> = Kind::new("apiextensions.k8s.io", "v1", "CustomResourceDefinition");

/// A CustomResourceDefinition. The schema of a version is read when it is first needed.
pub struct CustomKind {
    definition: Arc<Document>,
    /// One for each version.
    schemas: Vec<OnceLock<Option<Schema>>>,
}

impl CustomKind {
    pub(super) fn new(definition: Arc<Document>) -> Self {
        let schemas = versions(&definition).map(|_| OnceLock::new()).collect();
        Self { definition, schemas }
    }

    /// The CustomResourceDefinition itself.
    pub fn definition(&self) -> &Arc<Document> {
        &self.definition
    }

    /// The group of its objects.
    pub fn group(&self) -> &str {
        self.definition.root().text_at(&["spec", "group"])
    }

    /// The `kind` of its objects.
    pub fn name(&self) -> &str {
        self.definition.root().text_at(&["spec", "names", "kind"])
    }

    /// Its name in URLs and permissions.
    pub fn plural(&self) -> &str {
        self.definition.root().text_at(&["spec", "names", "plural"])
    }

    /// Whether its objects live outside namespaces.
    pub fn is_cluster_scoped(&self) -> bool {
        self.definition.root().text_at(&["spec", "scope"]) == "Cluster"
    }

    /// The entries of `spec.versions`.
    pub fn versions(&self) -> impl Iterator<Item = Value<'_>> {
        versions(&self.definition)
    }

    /// The entry of `spec.versions` with this name, and its place there.
    pub fn version(&self, name: &str) -> Option<(usize, Value<'_>)> {
        versions(&self.definition).enumerate().find(|(_, version)| version.text_at(&["name"]) == name)
    }

    /// The schema of a version.
    pub fn schema(&self, version: &str) -> Option<&Schema> {
        let (position, version) = self.version(version)?;
        let read = || version.descend(&["schema", "openAPIV3Schema"]).map(Schema::of);
        self.schemas.get(position)?.get_or_init(read).as_ref()
    }

    /// Whether the status of a version is a subresource.
    pub fn has_status(&self, version: &str) -> bool {
        self.version(version)
            .is_some_and(|(_, version)| version.descend(&["subresources", "status"]).is_some())
    }

    pub(super) fn scale_routes(&self) -> impl Iterator<Item = ScaleRoute> {
        versions(&self.definition).filter_map(|version| {
            let replicas =
                version.text_at(&["subresources", "scale", "specReplicasPath"]).strip_prefix('.')?;
            Some(ScaleRoute {
                kind: Kind::new(self.group(), version.text_at(&["name"]), self.name()).to_static(),
                plural: self.plural().to_owned(),
                replicas: replicas.to_owned(),
            })
        })
    }
}

/// Whether a CustomResourceDefinition could define this kind. The group of one always has a dot.
pub fn may_be_custom(kind: &Kind<'_>) -> bool {
    kind.group.contains('.') && BuiltIn::of(kind).is_none_or(|known| known.since.is_some())
}

/// The names that the definition of a kind may have. It is named after the plural, which is nearly always regular.
pub fn likely_definition_names(kind: &Kind<'_>) -> Vec<String> {
    if !may_be_custom(kind) {
        return Vec::new();
    }
    let singular = kind.name.to_ascii_lowercase();
    let mut plurals = vec![format!("{singular}s")];
    if let Some(stem) = singular.strip_suffix('y') {
        plurals.push(format!("{stem}ies"));
    }
    if singular.ends_with(['s', 'x', 'z', 'h']) {
        plurals.extend([format!("{singular}es"), singular]);
    }
    plurals.iter().map(|plural| format!("{plural}.{}", kind.group)).collect()
}

fn versions(definition: &Document) -> impl Iterator<Item = Value<'_>> {
    definition.root().descend(&["spec", "versions"]).into_iter().flat_map(Value::items)
}
