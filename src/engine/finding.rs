//! A violation, with the rule that found it and what the engine needs to give it an action.

use std::fmt;
use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::{Arc, LazyLock};

use super::{Rule, RuleRef, Unknown};
use crate::field::{Path, Reason, Shown, Violation};

/// Keyed anew in each process, so that nobody can make a new fault look like an old one.
static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);

/// Whether a finding may deny, and why not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// The rule is violated.
    Violated,
    /// The rule is violated, but this write is not to blame.
    Ratcheted,
    /// The rule is violated, but an exception covers that.
    Excepted,
    /// The rule did not run, as there was nowhere to look a fact up.
    Unchecked,
    /// The rule did not run, as a lookup failed.
    LookupFailed,
}

impl Standing {
    /// That of a rule which lacks a fact.
    pub(super) fn of_unknown(why: &Unknown) -> Self {
        if matches!(why, Unknown::Failed(_)) { Self::LookupFailed } else { Self::Unchecked }
    }
}

/// One rule's complaint about one field.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The rule.
    pub rule: RuleRef,
    /// The fault.
    pub violation: Violation,
    /// What a field that cannot change held before, if that may be shown.
    pub previous: Option<Shown>,
    /// Whether the value is a secret, which no rendering may show.
    pub is_sensitive: bool,
    /// Whether it may deny.
    pub standing: Standing,
    /// The same in words, where there is more to say: which exception covers it, or which owner excuses it.
    pub remark: Option<Arc<str>>,
    /// What a finding on the stored object must share with this one to excuse it, beside the rule.
    pub(super) identity: Option<u64>,
    pub(super) gates_later_rules: bool,
}

impl Finding {
    /// A finding that nothing excuses.
    pub fn new(rule: RuleRef, violation: Violation) -> Self {
        Self {
            rule,
            violation,
            previous: None,
            is_sensitive: false,
            standing: Standing::Violated,
            remark: None,
            identity: None,
            gates_later_rules: false,
        }
    }

    /// A finding about the object as a whole.
    pub fn on_object(rule: &'static Rule, reason: Reason, detail: impl Into<String>) -> Self {
        Self::new(
            rule.into(),
            Violation { field: Path::default(), reason, value: None, detail: detail.into() },
        )
    }

    /// Shows this value, where the field's own is absent or would say too little.
    pub fn showing(&mut self, value: impl Into<Shown>) -> &mut Self {
        self.violation.value = if self.is_sensitive { None } else { Some(value.into()) };
        self
    }

    /// Names the value that the field had before.
    pub fn was(&mut self, previous: impl Into<Shown>) -> &mut Self {
        self.previous = if self.is_sensitive { None } else { Some(previous.into()) };
        self
    }

    /// Keeps the value out of every message and report.
    pub fn redacted(&mut self) -> &mut Self {
        (self.is_sensitive, self.violation.value, self.previous) = (true, None, None);
        self
    }

    /// Ratchets by the field and these amounts, in place of the field and its value.
    pub fn amounts(&mut self, amounts: impl Hash) -> &mut Self {
        self.identity = Some(HASHER.hash_one((&self.violation.field, self.violation.reason, amounts)));
        self
    }

    /// Ratchets by this alone, for a value that keeps its identity when its path changes.
    pub fn identified_by(&mut self, identity: impl Hash) -> &mut Self {
        self.identity = Some(HASHER.hash_one(identity));
        self
    }

    /// Notes that other rules skip because of this fault, so that admitting it comes with a warning.
    pub fn gates_later_rules(&mut self) -> &mut Self {
        self.gates_later_rules = true;
        self
    }

    /// The text of a cause, without its field and rule.
    pub fn message(&self) -> String {
        let mut message = self.violation.message();
        if let Some(previous) = &self.previous {
            message += &format!(" (was {previous})");
        }
        if let Some(remark) = &self.remark {
            message += &format!(" ({remark})");
        } else if self.standing == Standing::Ratcheted {
            message += " (allowed, as this write did not cause it)";
        }
        message
    }
}

/// One line that stands alone: `spec.size: Invalid value: 301: must be at most 300 [pack/rule]`.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.violation.field.segments().is_empty() {
            write!(f, "{}: ", self.violation.field)?;
        }
        write!(f, "{} [{}]", self.message(), self.rule.id)
    }
}
