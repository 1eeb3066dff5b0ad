//! The validator of FieldPolicy objects themselves.

use std::sync::Arc;

use super::schema::{CRD, Schemas};
use super::{KIND, load, reads};
use crate::engine::builtin::{POLICY_MISTAKE, POLICY_VALID};
use crate::engine::{Fact, Facts, Kind, Report, Request, RuleRef, Validator};
use crate::json::Document;

/// The validator that refuses an invalid FieldPolicy, and warns of likely mistakes in a valid one.
pub fn validator() -> Arc<dyn Validator> {
    Arc::new(OwnValidator)
}

struct OwnValidator;

impl Validator for OwnValidator {
    fn kinds(&self) -> Vec<Kind<'static>> {
        vec![KIND]
    }

    fn rules(&self) -> Vec<RuleRef> {
        vec![(&POLICY_VALID).into(), (&POLICY_MISTAKE).into()]
    }

    fn validate(&self, request: &Request<'_>, facts: &Facts<'_>, report: &mut Report) {
        let Some(policy) = load::compile(request.object, report) else { return };
        let mut schemas = Schemas::default();
        policy
            .matching
            .kinds
            .iter()
            .flat_map(|kind| definitions(kind, facts))
            .for_each(|crd| schemas.insert(crd));
        for warning in reads::warnings(&policy, &schemas) {
            report.push(&POLICY_MISTAKE, warning);
        }
    }

    /// Patterns and CEL are compiled.
    fn is_slow(&self) -> bool {
        true
    }
}

/// A CRD is named after its kind's plural, which is nearly always regular. One that is missed costs only a warning.
fn definitions(kind: &Kind<'_>, facts: &Facts<'_>) -> Vec<Arc<Document>> {
    if !kind.group.contains('.') {
        return Vec::new();
    }
    let singular = kind.name.to_ascii_lowercase();
    let mut plurals = vec![format!("{singular}s")];
    plurals.extend(singular.strip_suffix('y').map(|stem| format!("{stem}ies")));
    if singular.ends_with(['s', 'x', 'z', 'h']) {
        plurals.extend([format!("{singular}es"), singular]);
    }
    let find = |plural: &String| match facts.object(&CRD, "", &format!("{plural}.{}", kind.group)) {
        Fact::Present(crd) => Some(crd),
        Fact::Absent | Fact::Unknown(_) => None,
    };
    plurals.iter().filter_map(find).collect()
}
