//! What a policy has against a write, and how that becomes a finding.

use crate::apiserver::field_path::at_field;
use crate::engine::reader::Place;
use crate::engine::{Action, Finding, Report, RuleRef, Standing, Unknown};
use crate::field::{Reason, Segment};
use crate::kinds::Schema;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Ground {
    /// A validation is false, or the policy lacks its params.
    Refused(Reason),
    /// An expression errs.
    Erred,
    /// Only a cluster can tell.
    Unchecked,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Complaint<'a> {
    pub ground: Ground,
    /// The path of the field to blame, which is empty for the whole object.
    pub field: &'a [String],
    pub detail: String,
}

impl Complaint<'_> {
    pub fn of_object(ground: Ground, detail: String) -> Self {
        Self { ground, field: &[], detail }
    }

    /// The same, where it is in doubt whether the policy applies at all.
    pub fn in_doubt(self, doubt: Option<&str>) -> Self {
        match doubt {
            Some(doubt) if self.ground != Ground::Unchecked => {
                let detail = format!("{doubt}; the policy may refuse this: {}", self.detail);
                Self { ground: Ground::Unchecked, detail, ..self }
            }
            _ => self,
        }
    }

    /// Whether it may only follow from a fault for which the API server would not have got as far as the policy.
    pub fn follows_from(&self, earlier: &Finding) -> bool {
        if earlier.rule.action != Action::Deny || earlier.standing != Standing::Violated {
            return false;
        }
        let faulty = earlier.violation.field.segments().iter().map(Segment::name);
        let overlaps = !self.field.is_empty() && faulty.zip(self.field).all(|(a, b)| a == Some(b.as_str()));
        self.ground == Ground::Erred || overlaps && earlier.violation.reason == Reason::TypeInvalid
    }

    pub fn report(&self, rule: RuleRef, root: &Place<'_>, schema: Option<&Schema>, report: &mut Report) {
        at_field(root, self.field, schema, |at| {
            match self.ground {
                Ground::Refused(reason) => report.add(rule, reason, at, &self.detail),
                Ground::Erred => report.add(rule, Reason::Invalid, at, &self.detail),
                Ground::Unchecked => {
                    report.unchecked(rule, at, &Unknown::Disabled(self.detail.as_str().into()))
                }
            };
        });
    }
}
