//! A write to `/scale`, seen as the update of its parent that it amounts to.

use super::{Kind, Subresource};
use crate::json::{Document, Draft, ParseError, Value};

/// Leads from a `/scale` subresource to the field that it sets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScaleRoute {
    /// The parent's kind.
    pub kind: Kind<'static>,
    /// The parent's resource name.
    pub plural: String,
    /// The dotted path of the replica count, as in `spec.replicas`.
    pub replicas: String,
}

impl ScaleRoute {
    pub(super) fn serves(&self, subresource: &Subresource<'_>) -> bool {
        self.plural == subresource.plural
            && self.kind.group == subresource.group
            && self.kind.version == subresource.version
    }

    /// `parent` with the replica count of `scale`, which leaves out a count of 0.
    pub(super) fn apply(&self, scale: Value<'_>, parent: Value<'_>) -> Result<Document, ParseError> {
        let count = scale.descend(&["spec", "replicas"]).map_or(Draft::Integer(0), Draft::from);
        let mut scaled = Draft::from(parent);
        scaled.set_at(&self.replicas.split('.').collect::<Vec<&str>>(), count);
        scaled.to_document()
    }
}
