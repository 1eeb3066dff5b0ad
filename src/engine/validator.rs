//! What a pack or a policy is to the engine.

use std::sync::Arc;

use super::{Facts, Index, Kind, Operation, Report, Request, RuleRef, ScaleRoute};
use crate::json::Value;

/// Which violations of an UPDATE the stored object excuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ratchet {
    /// Each that the stored object has too.
    EachViolation,
    /// All if `spec` is unchanged, else none. For rules where one fault hides others, an old one could hide a new one.
    UnchangedSpec,
}

/// A set of rules for some kinds.
pub trait Validator: Send + Sync {
    /// The kinds that it judges.
    fn kinds(&self) -> Vec<Kind<'static>>;

    /// Every rule that it may report.
    fn rules(&self) -> Vec<RuleRef>;

    /// Judges one request. It is a pure function, and is called again whenever it asked for a fact that
    /// first had to be fetched.
    fn validate(&self, request: &Request<'_>, facts: &Facts<'_>, report: &mut Report);

    /// Reports what is wrong with `old`, the stored object of an UPDATE, so that ratcheting can excuse it.
    fn validate_stored(&self, request: &Request<'_>, old: Value<'_>, facts: &Facts<'_>, report: &mut Report) {
        let create = Request { operation: Operation::Create, object: old, old: None, ..request.clone() };
        self.validate(&create, facts, report);
    }

    /// Whether it judges this operation.
    fn judges(&self, operation: Operation) -> bool {
        matches!(operation, Operation::Create | Operation::Update)
    }

    /// The `/scale` subresources that would get around its rules.
    fn scale_routes(&self) -> Vec<ScaleRoute> {
        Vec::new()
    }

    /// The indexes that it looks objects up in.
    fn indexes(&self) -> Vec<Arc<Index>> {
        Vec::new()
    }

    /// How its violations are ratcheted.
    fn ratchet(&self) -> Ratchet {
        Ratchet::EachViolation
    }

    /// Whether a small object may take it milliseconds, so that it must not run on an I/O thread.
    fn is_slow(&self) -> bool {
        false
    }
}
