//! What CustomResourceDefinitions say of their kinds: which fields exist, their defaults, and `/scale`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use super::path::Step;
use crate::engine::{Kind, MAX_DEPTH, ScaleRoute};
use crate::field::names::did_you_mean;
use crate::json::{Document, Type, Value};

pub const CRD: Kind<'static> = Kind::new("apiextensions.k8s.io", "v1", "CustomResourceDefinition");

/// No schema describes these, as they are the same for every kind.
const METADATA_FIELDS: [&str; 15] = [
    "name",
    "generateName",
    "namespace",
    "labels",
    "annotations",
    "finalizers",
    "ownerReferences",
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
    "managedFields",
    "selfLink",
];

/// A manifest that defaults make larger than this is none that a cluster would store.
const MAX_DEFAULTED_BYTES: usize = 64 << 20;

/// The CustomResourceDefinitions that are at hand.
#[derive(Default)]
pub struct Schemas {
    by_group_and_kind: BTreeMap<(String, String), Arc<Document>>,
}

/// Where a path leaves a schema.
pub(super) struct Lack {
    /// How many steps lead to the first field that is not there.
    pub steps: usize,
    pub hint: String,
}

impl Schemas {
    /// Takes in a CustomResourceDefinition, and ignores any other object.
    pub fn insert(&mut self, crd: Arc<Document>) {
        let root = crd.root();
        if Kind::of(root) == CRD {
            let (group, kind) = (root.text_at(&["spec", "group"]), root.text_at(&["spec", "names", "kind"]));
            self.by_group_and_kind.insert((group.to_owned(), kind.to_owned()), crd);
        }
    }

    /// The `/scale` subresources that they declare.
    pub fn scale_routes(&self) -> Vec<ScaleRoute> {
        let mut routes = Vec::new();
        for ((group, kind), crd) in &self.by_group_and_kind {
            for version in versions(crd) {
                let replicas = version.text_at(&["subresources", "scale", "specReplicasPath"]);
                routes.extend(replicas.strip_prefix('.').map(|replicas| ScaleRoute {
                    kind: Kind::new(group, version.text_at(&["name"]), kind).to_static(),
                    plural: crd.root().text_at(&["spec", "names", "plural"]).to_owned(),
                    replicas: replicas.to_owned(),
                }));
            }
        }
        routes
    }

    /// The object with the defaults that the API server would give it, or `None` if it would give none.
    pub fn with_defaults(&self, object: Value<'_>) -> Option<Document> {
        let schema = self.schema(&Kind::of(object))?;
        let mut defaulter = Defaulter { text: String::with_capacity(object.raw().len()), has_added: false };
        defaulter.write(object, Some(schema), 0);
        Document::parse(defaulter.has_added.then_some(defaulter.text)?).ok()
    }

    /// Where `steps` leave the fields that objects of this kind can have, if that is known to happen.
    pub(super) fn lack(&self, kind: &Kind<'_>, steps: &[Step]) -> Option<Lack> {
        match steps.iter().take(2).map(Step::name).collect::<Vec<_>>()[..] {
            [Some("metadata"), Some(name)] if !METADATA_FIELDS.contains(&name) => {
                return Some(Lack { steps: 2, hint: did_you_mean(name, METADATA_FIELDS) });
            }
            [Some("apiVersion" | "kind" | "metadata"), ..] => return None,
            _ => {}
        }
        let mut schema = self.schema(kind)?;
        for (position, step) in steps.iter().enumerate() {
            let named = step.name().and_then(|name| schema.descend(&["properties", name]));
            let inner = match step {
                Step::Field(_) | Step::Key(_) => named.or(schema.get("additionalProperties")),
                Step::Index(..) => named.or(schema.get("items")).or(schema.get("additionalProperties")),
                Step::Each if schema.get("properties").is_some() => return None,
                Step::Each => schema.get("items").or(schema.get("additionalProperties")),
                Step::Items => schema.get("items"),
                Step::EachBy(name) => match schema.get("items") {
                    Some(item) if is_closed(item) && item.descend(&["properties", name]).is_none() => {
                        return Some(Lack { steps: position + 1, hint: hint(item, name) });
                    }
                    item => item,
                },
            };
            schema = match inner {
                Some(inner) if inner.json_type() == Type::Object => inner,
                None if is_closed(schema) => {
                    return Some(Lack {
                        steps: position + 1,
                        hint: hint(schema, step.name().unwrap_or_default()),
                    });
                }
                _ => return None,
            };
            if is_set(schema, "x-kubernetes-embedded-resource") {
                return None;
            }
        }
        None
    }

    fn schema(&self, kind: &Kind<'_>) -> Option<Value<'_>> {
        let crd = self.by_group_and_kind.get(&(kind.group.to_string(), kind.name.to_string()))?;
        let version = versions(crd).find(|version| version.text_at(&["name"]) == kind.version)?;
        version.descend(&["schema", "openAPIV3Schema"])
    }
}

fn versions(crd: &Document) -> impl Iterator<Item = Value<'_>> {
    crd.root().descend(&["spec", "versions"]).into_iter().flat_map(Value::items)
}

fn properties(schema: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    schema.get("properties").into_iter().flat_map(Value::members)
}

fn is_set(schema: Value<'_>, flag: &str) -> bool {
    schema.get(flag).and_then(Value::as_bool) == Some(true)
}

/// Whether the API server drops the fields that this schema does not name.
fn is_closed(schema: Value<'_>) -> bool {
    !is_set(schema, "x-kubernetes-preserve-unknown-fields") && schema.get("additionalProperties").is_none()
}

fn hint(schema: Value<'_>, name: &str) -> String {
    did_you_mean(name, properties(schema).map(Value::key))
}

struct Defaulter {
    text: String,
    has_added: bool,
}

impl Defaulter {
    fn write(&mut self, value: Value<'_>, schema: Option<Value<'_>>, depth: usize) {
        let Some(schema) = schema.filter(|_| depth < MAX_DEPTH && self.text.len() < MAX_DEFAULTED_BYTES)
        else {
            return self.text.push_str(value.raw());
        };
        match (value.json_type(), schema.get("default")) {
            (Type::Null, Some(default)) if !is_set(schema, "nullable") => {
                self.has_added = true;
                self.write(default, Some(schema), depth);
            }
            (Type::Array, _) => {
                self.text.push('[');
                for (position, item) in value.items().enumerate() {
                    self.text.extend((position > 0).then_some(','));
                    self.write(item, schema.get("items"), depth + 1);
                }
                self.text.push(']');
            }
            (Type::Object, _) => self.write_object(value, schema, depth),
            _ => self.text.push_str(value.raw()),
        }
    }

    fn write_object(&mut self, object: Value<'_>, schema: Value<'_>, depth: usize) {
        let schema_of = |name| schema.descend(&["properties", name]).or(schema.get("additionalProperties"));
        let written = object.members().map(|member| (member.key(), member, schema_of(member.key())));
        let absent: Vec<_> = properties(schema)
            .filter_map(|property| Some((property.key(), property.get("default")?, Some(property))))
            .filter(|(name, ..)| object.members().all(|member| member.key() != *name))
            .collect();
        self.has_added |= !absent.is_empty();

        self.text.push('{');
        for (position, (name, value, schema)) in written.chain(absent).enumerate() {
            let comma = if position > 0 { "," } else { "" };
            let _ = write!(self.text, "{comma}{}:", serde_json::Value::from(name));
            self.write(value, schema, depth + 1);
        }
        self.text.push('}');
    }
}
