//! All the kinds that are known: Kubernetes' own, and those whose definitions are at hand.

use std::collections::HashMap;
use std::sync::Arc;

use super::built_in::BuiltIn;
use super::custom::{CRD, CustomKind};
use super::schema::Schema;
use crate::engine::{Kind, ScaleRoute};
use crate::json::Document;

/// The kinds of fieldgate's own that live outside namespaces.
const OWN_CLUSTER_SCOPED: &[(&str, &str)] =
    &[("fieldgate.dev", "FieldPolicy"), ("fieldgate.dev", "FieldPolicyException")];

/// Answers what is asked of a kind. The default knows the built-in kinds alone.
#[derive(Default)]
pub struct Kinds {
    /// By `kind`, which several groups may share.
    custom: HashMap<String, Vec<CustomKind>>,
    /// The groups and kinds that a cluster serves outside namespaces, where their definitions may not be read.
    discovered_cluster_scoped: Vec<(String, String)>,
}

impl Kinds {
    /// The built-in kinds, and those of the CustomResourceDefinitions among `objects`.
    pub fn with_definitions<'a>(objects: impl IntoIterator<Item = &'a Arc<Document>>) -> Self {
        let mut kinds = Self::default();
        for object in objects {
            kinds.insert(object.clone());
        }
        kinds
    }

    /// Takes in a CustomResourceDefinition, in place of an earlier one of its kind. Any other object is ignored.
    pub fn insert(&mut self, definition: Arc<Document>) {
        if Kind::of(definition.root()) != CRD {
            return;
        }
        let added = CustomKind::new(definition);
        let namesakes = self.custom.entry(added.name().to_owned()).or_default();
        namesakes.retain(|known| known.group() != added.group());
        namesakes.push(added);
    }

    /// Learns from a cluster that a kind lives outside namespaces.
    pub fn insert_cluster_scoped(&mut self, kind: &Kind<'_>) {
        self.discovered_cluster_scoped.push((kind.group.to_string(), kind.name.to_string()));
    }

    /// The definition of a kind, whatever its version.
    pub fn custom(&self, kind: &Kind<'_>) -> Option<&CustomKind> {
        self.custom.get(&*kind.name)?.iter().find(|known| known.group() == kind.group)
    }

    /// Every definition, in no particular order.
    pub fn all_custom(&self) -> impl Iterator<Item = &CustomKind> {
        self.custom.values().flatten()
    }

    /// The schema of a kind's objects.
    pub fn schema(&self, kind: &Kind<'_>) -> Option<&Schema> {
        BuiltIn::of(kind).and_then(BuiltIn::schema).or_else(|| self.custom(kind)?.schema(&kind.version))
    }

    /// A kind's name in URLs and permissions, whatever its version.
    pub fn plural(&self, kind: &Kind<'_>) -> Option<&str> {
        in_any_version(kind).map(|known| known.plural).or_else(|| self.custom(kind).map(CustomKind::plural))
    }

    /// Whether a kind is known to live outside namespaces, whatever its version.
    pub fn is_cluster_scoped(&self, kind: &Kind<'_>) -> bool {
        if let Some(known) = in_any_version(kind) {
            return !known.is_namespaced;
        }
        OWN_CLUSTER_SCOPED.contains(&(&kind.group, &kind.name))
            || self.custom(kind).is_some_and(CustomKind::is_cluster_scoped)
            || self
                .discovered_cluster_scoped
                .iter()
                .any(|(group, name)| *group == kind.group && *name == kind.name)
    }

    /// Every `/scale` subresource, in an order that lets two lists be compared.
    pub fn scale_routes(&self) -> Vec<ScaleRoute> {
        let built_in = BuiltIn::all().iter().filter_map(BuiltIn::scale_route);
        let custom = self.all_custom().flat_map(CustomKind::scale_routes);
        let mut routes: Vec<ScaleRoute> = built_in.chain(custom).collect();
        routes.sort_by(|a, b| a.kind.cmp(&b.kind));
        routes.dedup();
        routes
    }
}

fn in_any_version(kind: &Kind<'_>) -> Option<&'static BuiltIn> {
    BuiltIn::named(&kind.name).iter().find(|known| known.kind().group == kind.group)
}
