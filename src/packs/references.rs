//! Fields that name another object of the same namespace.

use std::sync::Arc;

use crate::engine::reader::Field;
use crate::engine::{Fact, Facts, Kind, Report, Request, Rule};
use crate::json::Document;

/// Follows the references of one object.
#[derive(Clone, Copy)]
pub struct References<'a> {
    facts: &'a Facts<'a>,
    namespace: &'a str,
}

impl<'a> References<'a> {
    pub fn of(request: &Request<'a>, facts: &'a Facts<'a>) -> Self {
        Self { facts, namespace: request.namespace }
    }

    /// Reports a `reference` that is given and names no object. Returns whether the object is known to exist.
    pub fn must_exist(
        &self,
        rule: &'static Rule,
        kind: &Kind<'_>,
        reference: &Field<'_, &str>,
        report: &mut Report,
    ) -> bool {
        let Some(name) = reference.non_empty() else { return false };
        found(self.facts.exists(kind, self.namespace, name), rule, kind, reference, report).is_some()
    }

    /// The same, for a rule that goes on to read the object.
    pub fn read(
        &self,
        rule: &'static Rule,
        kind: &Kind<'_>,
        reference: &Field<'_, &str>,
        report: &mut Report,
    ) -> Option<Arc<Document>> {
        found(self.facts.object(kind, self.namespace, reference.non_empty()?), rule, kind, reference, report)
    }
}

fn found<T>(
    fact: Fact<T>,
    rule: &'static Rule,
    kind: &Kind<'_>,
    reference: &Field<'_, &str>,
    report: &mut Report,
) -> Option<T> {
    match fact {
        Fact::Present(found) => return Some(found),
        Fact::Absent => {
            report.not_found(rule, reference, format!("must name a {} in this namespace", kind.name))
        }
        Fact::Unknown(why) => report.unchecked(rule, reference, &why),
    };
    None
}
