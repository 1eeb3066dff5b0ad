//! From a manifest to the request that a webhook would be sent.

use super::{custom_defaults, merge};
use crate::engine::{Kind, MAX_DEPTH, Request, Verdict};
use crate::json::{Document, Draft, Value};
use crate::kinds::Scopes;

/// A manifest and its old object, each in the form in which a webhook would see it.
pub struct Submission<'a> {
    object: Completed<'a>,
    old: Option<Completed<'a>>,
    namespace: &'a str,
}

/// An object as it is written, and what the API server makes of it if that differs.
struct Completed<'a> {
    written: Value<'a>,
    changed: Option<Document>,
}

impl<'a> Submission<'a> {
    /// The write that applying `manifest` amounts to. It is an update if there is an `old` object.
    pub fn new(scopes: Scopes<'a>, manifest: Value<'a>, old: Option<Value<'a>>) -> Self {
        let namespace = scopes.identity(manifest).namespace;
        Self {
            object: Completed::new(scopes, manifest, old, namespace),
            old: old.map(|old| Completed::new(scopes, old, None, namespace)),
            namespace,
        }
    }

    /// The creation of an object that a cluster stores, and so has completed already.
    pub fn of_stored(object: Value<'a>) -> Self {
        let namespace = object.text_at(&["metadata", "namespace"]);
        Self { object: Completed { written: object, changed: None }, old: None, namespace }
    }

    /// The CREATE or UPDATE, by nobody in particular.
    pub fn request(&self) -> Request<'_> {
        Request::write(self.object.root(), self.old.as_ref().map(Completed::root), self.namespace)
    }

    /// The verdict, with fields that lead into the manifest.
    pub fn in_terms_of_manifest(&self, verdict: Verdict) -> Verdict {
        verdict
    }
}

impl<'a> Completed<'a> {
    fn new(scopes: Scopes<'_>, written: Value<'a>, old: Option<Value<'_>>, namespace: &str) -> Self {
        let submitted = merge::as_submitted(written, old, namespace);
        let kind = Kind::of(written);
        let changed = match scopes.kinds.custom(&kind).and_then(|custom| custom.schema(&kind.version)) {
            Some(schema) if !written.nests_deeper_than(MAX_DEPTH) => {
                let mut draft = Draft::from(submitted.as_ref().map_or(written, Document::root));
                custom_defaults::apply(&mut draft, schema);
                draft.to_document().ok()
            }
            _ => submitted,
        };
        Self { written, changed }
    }

    fn root(&self) -> Value<'_> {
        self.changed.as_ref().map_or(self.written, Document::root)
    }
}
