//! The steps from a manifest to the object that admission sees, in their order.

use super::decode::decode;
use super::merge::{Sides, merge};
use super::{custom_defaults, prepare};
use crate::engine::{Kind, MAX_DEPTH};
use crate::json::{Document, Draft, Value};
use crate::kinds::{BuiltIn, Kinds, Schema};

const LAST_APPLIED: [&str; 3] =
    ["metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"];

/// What is known of an object's kind.
#[derive(Clone, Copy)]
pub struct Known<'a> {
    pub built_in: Option<&'static Schema>,
    custom: Option<&'a Schema>,
    /// Whether only the subresource can write the status.
    has_status: bool,
}

/// An old object: as it is written, and as a cluster stores it.
#[derive(Clone, Copy)]
pub struct Old<'a> {
    pub written: Value<'a>,
    pub stored: Value<'a>,
}

impl<'a> Known<'a> {
    pub fn of(kinds: &'a Kinds, object: Value<'_>) -> Self {
        let kind = Kind::of(object);
        if let Some(known) = BuiltIn::of(&kind)
            && let Some(schema) = known.schema()
        {
            return Self { built_in: Some(schema), custom: None, has_status: known.has_status };
        }
        let custom = kinds.custom(&kind);
        Self {
            built_in: None,
            custom: custom.and_then(|custom| custom.schema(&kind.version)),
            has_status: custom.is_some_and(|custom| custom.has_status(&kind.version)),
        }
    }

    /// What a cluster stores for an object that exists, or `None` if that is the object as it is written.
    pub fn stored(self, object: Value<'_>, namespace: &str) -> Option<Document> {
        let mut draft = self.decoded(object, None, namespace)?;
        if let Some(schema) = self.built_in
            && !is_from_cluster(object)
        {
            prepare::for_create(schema.name, &mut draft);
        }
        draft.to_document().ok()
    }

    /// What admission sees of a create, or `None` if that is the manifest as it is written.
    pub fn created(self, manifest: Value<'_>, namespace: &str) -> Option<Document> {
        let mut draft = self.decoded(manifest, None, namespace)?;
        match self.built_in {
            Some(schema) => {
                // A kubelet registers its Node with a status.
                if self.has_status && schema.name != "core.v1.Node" {
                    reset_status(&mut draft, schema);
                }
                prepare::for_create(schema.name, &mut draft);
            }
            None if self.has_status => {
                draft.remove("status");
            }
            None => {}
        }
        draft.to_document().ok()
    }

    /// What admission sees of an update, or `None` if that is the manifest as it is written.
    pub fn updated(self, manifest: Value<'_>, old: Old<'_>, namespace: &str) -> Option<Document> {
        if old.written.nests_deeper_than(MAX_DEPTH) {
            return None;
        }
        let last_applied;
        let sides = if is_from_cluster(old.written) {
            last_applied = Document::parse(old.written.text_at(&LAST_APPLIED)).ok();
            Some(Sides {
                wanted: manifest,
                live: Some(old.stored),
                last: last_applied.as_ref().map(Document::root),
            })
        } else if self.built_in.is_some() && Kind::of(old.written) == Kind::of(manifest) {
            // A default stays behind when what it was derived from changes, so an old manifest is merged onto too.
            Some(Sides { wanted: manifest, live: Some(old.stored), last: Some(old.written) })
        } else {
            None
        };

        let mut draft = self.decoded(manifest, sides, namespace)?;
        if self.has_status {
            draft.remove("status");
            if let Some(status) = old.stored.get("status") {
                draft.set("status", status);
            }
        }
        if let Some(schema) = self.built_in {
            prepare::for_update(schema.name, &mut draft, old.stored);
        }
        draft.to_document().ok()
    }

    /// `None` if there is nothing to do. An object that is too deep is left to the engine, which says so.
    fn decoded<'d>(self, object: Value<'d>, sides: Option<Sides<'d>>, namespace: &'d str) -> Option<Draft<'d>>
    where
        'a: 'd,
    {
        let is_in_namespace = object.text_at(&["metadata", "namespace"]) == namespace;
        let has_schema = self.built_in.is_some() || self.custom.is_some();
        if (is_in_namespace && !has_schema && sides.is_none()) || object.nests_deeper_than(MAX_DEPTH) {
            return None;
        }
        let mut draft = sides.map_or(Draft::from(object), |sides| merge(sides, self.built_in));
        if let Some(metadata) = draft.get_mut("metadata") {
            place_in(metadata, namespace);
        }
        if let Some(schema) = self.built_in {
            decode(&mut draft, schema);
        }
        if let Some(schema) = self.custom {
            custom_defaults::apply(&mut draft, schema);
        }
        Some(draft)
    }
}

/// An object that a cluster has stored holds defaults and other writers' fields.
pub fn is_from_cluster(object: Value<'_>) -> bool {
    !object.text_at(&["metadata", "resourceVersion"]).is_empty()
}

fn place_in<'a>(metadata: &mut Draft<'a>, namespace: &'a str) {
    if namespace.is_empty() {
        metadata.remove("namespace");
    } else {
        metadata.set("namespace", namespace);
    }
}

fn reset_status(object: &mut Draft<'_>, schema: &'static Schema) {
    object.remove("status");
    if let Some(property) = schema.property("status")
        && let Some(unset) = property.unset_value()
    {
        let mut status = Draft::from(unset);
        decode(&mut status, property.schema());
        object.set("status", status);
    }
}
