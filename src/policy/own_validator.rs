//! The validator of FieldPolicy and FieldPolicyException objects themselves.

use std::sync::Arc;
use std::time::SystemTime;

use super::crd::KIND;
use super::{exception, load, mistakes};
use crate::engine::builtin::{POLICY_MISTAKE, POLICY_VALID};
use crate::engine::{Fact, Facts, Kind, Report, Request, RuleRef, Validator};
use crate::json::{Document, Value};
use crate::kinds::{self, CRD, Kinds};

/// The validator that refuses an invalid policy or exception, and warns of likely mistakes in a valid one.
pub fn validator() -> Arc<dyn Validator> {
    Arc::new(OwnValidator)
}

struct OwnValidator;

impl Validator for OwnValidator {
    fn kinds(&self) -> Vec<Kind<'static>> {
        vec![KIND, exception::KIND]
    }

    fn rules(&self) -> Vec<RuleRef> {
        vec![(&POLICY_VALID).into(), (&POLICY_MISTAKE).into()]
    }

    fn validate(&self, request: &Request<'_>, facts: &Facts<'_>, report: &mut Report) {
        if request.kind == exception::KIND {
            return validate_exception(request.object, report);
        }
        let Some(policy) = load::compile(request.object, report) else { return };
        let definitions: Vec<Arc<Document>> =
            policy.matching.kinds.iter().filter_map(|kind| definition(kind, facts)).collect();
        for warning in mistakes::warnings(&policy, &Kinds::with_definitions(&definitions)) {
            report.push(&POLICY_MISTAKE, warning);
        }
    }

    /// Patterns and CEL are compiled.
    fn is_slow(&self) -> bool {
        true
    }
}

fn validate_exception(object: Value<'_>, report: &mut Report) {
    let (rule, violations) = match exception::compile(object) {
        Ok(valid) => (&POLICY_MISTAKE, exception::warnings(&valid, SystemTime::now())),
        Err(faults) => (&POLICY_VALID, faults),
    };
    for violation in violations {
        report.push(rule, violation);
    }
}

/// The CRD of a kind. One that is missed costs only a warning.
fn definition(kind: &Kind<'_>, facts: &Facts<'_>) -> Option<Arc<Document>> {
    // All names are asked for at once, as each round of lookups counts.
    let answers: Vec<_> =
        kinds::likely_definition_names(kind).iter().map(|name| facts.object(&CRD, "", name)).collect();
    answers.into_iter().find_map(|answer| match answer {
        Fact::Present(definition) => Some(definition),
        Fact::Absent | Fact::Unknown(_) => None,
    })
}
