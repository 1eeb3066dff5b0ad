//! From a manifest to the request that a webhook would be sent.

mod complete;
mod custom_defaults;
mod decode;
mod defaults;
mod merge;
mod origin;
mod prepare;
mod quantity;
#[cfg(test)]
mod tests;

pub(super) use self::complete::is_from_cluster;
use self::complete::{Known, Old};
use crate::engine::{Finding, Kind, Request, Verdict};
use crate::field::{Path, Reason};
use crate::json::{Document, Nulls, Value};
use crate::kinds::{Kinds, Schema, Scopes};

/// A manifest and its old object, each in the form in which a webhook would see it.
pub struct Submission<'a> {
    object: Completed<'a>,
    old: Option<Completed<'a>>,
    namespace: &'a str,
    built_in: Option<&'static Schema>,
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
        let known = Known::of(scopes.kinds, manifest);
        let old = old.map(|old| Completed {
            written: old,
            changed: Known::of(scopes.kinds, old).stored(old, namespace),
        });
        let changed = match &old {
            Some(old) => known.updated(manifest, Old { written: old.written, stored: old.root() }, namespace),
            None => known.created(manifest, namespace),
        };
        Self { object: Completed { written: manifest, changed }, old, namespace, built_in: known.built_in }
    }

    /// The creation of an object that a cluster stores, and so has completed already.
    pub fn of_stored(object: Value<'a>) -> Self {
        let namespace = object.text_at(&["metadata", "namespace"]);
        Self { object: Completed { written: object, changed: None }, old: None, namespace, built_in: None }
    }

    /// What a cluster stores for a manifest of a built-in kind, which a rule that looks the object up must see.
    pub fn as_stored(object: Value<'_>) -> Option<Document> {
        Known::of(&Kinds::default(), object).stored(object, object.text_at(&["metadata", "namespace"]))
    }

    /// The CREATE or UPDATE, by nobody in particular.
    pub fn request(&self) -> Request<'_> {
        Request::write(self.object.root(), self.old.as_ref().map(Completed::root), self.namespace)
    }

    /// The verdict, with fields that lead into the manifest, and a word on each value that is not in it.
    pub fn in_terms_of_manifest(&self, mut verdict: Verdict) -> Verdict {
        if self.object.changed.is_some() {
            for finding in verdict.causes.iter_mut().chain(&mut verdict.warnings).chain(&mut verdict.audited)
            {
                self.explain(finding);
            }
        }
        verdict
    }

    fn explain(&self, finding: &mut Finding) {
        let violation = &mut finding.violation;
        let origin = origin::trace(&violation.field, self.object.root(), self.object.written, self.built_in);
        let is_about_value = !matches!(violation.reason, Reason::Required | Reason::NotChecked);
        if origin.is_added && is_about_value && !self.is_from_string_data(&violation.field) {
            let source =
                if self.is_kept_from_cluster(&violation.field) { "the stored one" } else { "a default" };
            let separator = if violation.detail.is_empty() { "" } else { "; " };
            violation.detail += &format!("{separator}the value is {source}, as the manifest sets none");
        }
        violation.field = origin.field;
    }

    fn is_from_string_data(&self, field: &Path) -> bool {
        let first = field.segments().first().and_then(|segment| segment.name());
        first == Some("data") && Kind::of(self.object.written) == Kind::SECRET
    }

    fn is_kept_from_cluster(&self, field: &Path) -> bool {
        let Some(old) = self.old.as_ref().filter(|old| is_from_cluster(old.written)) else { return false };
        match (old.root().follow(field), self.object.root().follow(field)) {
            (Some(stored), Some(submitted)) => stored.same_as(submitted, Nulls::Absent),
            _ => false,
        }
    }
}

impl Completed<'_> {
    fn root(&self) -> Value<'_> {
        self.changed.as_ref().map_or(self.written, Document::root)
    }
}
