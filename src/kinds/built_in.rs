//! Kubernetes' own kinds, from the table that `scripts/generate-kinds` writes.
//!
//! The table has a line for each kind and for each type. A type's line is parsed when something first needs it.

use std::sync::LazyLock;

use serde::Deserialize;

use super::schema::{NamedType, Schema};
use crate::engine::{Kind, ScaleRoute};

/// Sorted by kind.
static KINDS: LazyLock<Vec<BuiltIn>> = LazyLock::new(|| {
    include_str!("table/kinds.jsonl").lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
});

/// Sorted by name.
static TYPES: LazyLock<Vec<NamedType>> =
    LazyLock::new(|| include_str!("table/types.jsonl").lines().filter_map(split_type).collect());

/// One version of one of Kubernetes' own kinds.
#[derive(Debug, Deserialize)]
pub struct BuiltIn {
    #[serde(rename = "apiVersion")]
    api_version: &'static str,
    #[serde(rename = "kind")]
    name: &'static str,
    /// Its name in URLs and permissions.
    pub plural: &'static str,
    /// Whether its objects live in namespaces.
    #[serde(rename = "namespaced")]
    pub is_namespaced: bool,
    /// Whether its status is a subresource, which a write to the object cannot change.
    #[serde(rename = "status", default)]
    pub has_status: bool,
    #[serde(rename = "scale", default)]
    has_scale: bool,
    /// For a kind that the table's release does not serve by default, the first minor version known to have it.
    pub since: Option<u32>,
    #[serde(rename = "type", default)]
    type_name: &'static str,
}

impl BuiltIn {
    /// All of them, by kind.
    pub fn all() -> &'static [Self] {
        &KINDS
    }

    /// Those with this `kind`, in any group and version.
    pub fn named(name: &str) -> &'static [Self] {
        let start = KINDS.partition_point(|known| known.name < name);
        let end = KINDS.partition_point(|known| known.name <= name);
        &KINDS[start..end]
    }

    /// The one with this group, version and kind.
    pub fn of(kind: &Kind<'_>) -> Option<&'static Self> {
        Self::named(&kind.name).iter().find(|known| known.kind() == *kind)
    }

    /// Its group, version and kind.
    pub fn kind(&self) -> Kind<'static> {
        Kind::from_api_version(self.api_version, self.name)
    }

    /// Its schema, if the table's release serves it by default.
    pub fn schema(&self) -> Option<&'static Schema> {
        find_type(self.type_name).map(NamedType::schema)
    }

    pub(super) fn scale_route(&self) -> Option<ScaleRoute> {
        self.has_scale.then(|| ScaleRoute {
            kind: self.kind(),
            plural: self.plural.to_owned(),
            replicas: "spec.replicas".to_owned(),
        })
    }
}

/// The schema of `metadata`, which is the same for every kind.
pub fn object_meta() -> Option<&'static Schema> {
    find_type("meta.v1.ObjectMeta").map(NamedType::schema)
}

fn find_type(name: &str) -> Option<&'static NamedType> {
    TYPES.get(TYPES.binary_search_by_key(&name, |known| known.name).ok()?)
}

/// A line is `["name",{schema}]`.
fn split_type(line: &'static str) -> Option<NamedType> {
    let (name, schema) = line.strip_prefix("[\"")?.strip_suffix(']')?.split_once("\",")?;
    Some(NamedType::new(name, schema, find_type))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::{Document, Value};
    use crate::kinds::ValueType;

    fn references<'a>(schema: Value<'a>, found: &mut Vec<&'a str>) {
        for member in schema.members() {
            match member.as_str() {
                Some(target) if member.key() == "$ref" => found.push(target),
                _ => references(member, found),
            }
        }
    }

    #[test]
    fn every_line_of_the_table_is_read_and_every_reference_resolves() {
        assert_eq!(KINDS.len(), include_str!("table/kinds.jsonl").lines().count());
        assert!(KINDS.is_sorted_by_key(|kind| kind.name));
        assert!(KINDS.iter().all(|kind| kind.schema().is_some() != kind.since.is_some()));
        for line in include_str!("table/types.jsonl").lines() {
            let line = Document::parse(line).unwrap();
            let [name, schema] = Vec::from_iter(line.root().items())[..] else { panic!("not a pair") };
            let mut names = vec![name.as_str().unwrap()];
            references(schema, &mut names);
            for name in names {
                assert_eq!(find_type(name).unwrap().schema().value_type, ValueType::Object, "{name}");
            }
        }
    }

    #[test]
    fn a_field_knows_its_go_type_and_its_release() {
        let pod = BuiltIn::of(&Kind::new("", "v1", "Pod")).unwrap();
        let spec = pod.schema().unwrap().member("spec").unwrap();
        assert_eq!((pod.plural, spec.name), ("pods", "core.v1.PodSpec"));
        assert!(spec.property("hostNetwork").unwrap().drops_zero());
        assert!(!spec.property("hostUsers").unwrap().drops_zero());
        assert_eq!(spec.property("containers").unwrap().patch.merge_key.as_deref(), Some("name"));
        assert_eq!(spec.property("workloadRef").unwrap().since, Some(35));
    }
}
