//! The answer to a request.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::{Action, Finding, Kind};

/// The findings on one request, sorted by what they lead to, each list in the order of the rules.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    /// The kind whose rules ran, or `None` if nothing matched. For a write to `/scale` it is the parent's.
    pub judged_as: Option<Kind<'static>>,
    /// Why the write is denied. It is allowed if there is none.
    pub causes: Vec<Finding>,
    /// What the writer is told.
    pub warnings: Vec<Finding>,
    /// What only logs, metrics and the audit log are told. Offline, these are warnings too.
    pub audited: Vec<Finding>,
    /// How many more findings there were than these lists keep.
    pub omitted: usize,
    /// The same by action and rule id.
    pub omitted_by_rule: BTreeMap<(Action, Cow<'static, str>), usize>,
}

impl Verdict {
    /// A denial for one reason.
    pub fn denied(cause: Finding) -> Self {
        Self { causes: vec![cause], ..Self::default() }
    }

    /// Whether the write may go ahead.
    pub fn is_allowed(&self) -> bool {
        self.causes.is_empty()
    }

    /// The findings that lead to this, as far as they are kept.
    pub fn findings(&self, action: Action) -> &[Finding] {
        match action {
            Action::Deny => &self.causes,
            Action::Warn => &self.warnings,
            Action::Audit => &self.audited,
            Action::Off => &[],
        }
    }

    /// How many findings lead to this, kept or not.
    pub fn count(&self, action: Action) -> usize {
        let omitted = self.omitted_by_rule.iter().filter(|((each, _), _)| *each == action);
        self.findings(action).len() + omitted.map(|(_, count)| count).sum::<usize>()
    }

    /// Adds the verdict of other validators on the same request.
    pub fn merge(&mut self, mut other: Self) {
        self.judged_as = self.judged_as.take().or(other.judged_as);
        self.causes.append(&mut other.causes);
        self.warnings.append(&mut other.warnings);
        self.audited.append(&mut other.audited);
        for ((action, rule), count) in other.omitted_by_rule {
            self.count_omitted(action, rule, count);
        }
    }

    /// The same without what does not deny.
    pub fn only_causes(mut self) -> Self {
        self.omitted_by_rule.retain(|(action, _), _| *action == Action::Deny);
        let omitted = self.omitted_by_rule.values().sum();
        Self { warnings: Vec::new(), audited: Vec::new(), omitted, ..self }
    }

    pub(super) fn push(&mut self, action: Action, finding: Finding) {
        match action {
            Action::Deny => self.causes.push(finding),
            Action::Warn => self.warnings.push(finding),
            Action::Audit => self.audited.push(finding),
            Action::Off => {}
        }
    }

    pub(super) fn count_omitted(&mut self, action: Action, rule: Cow<'static, str>, count: usize) {
        if action != Action::Off && count > 0 {
            self.omitted += count;
            *self.omitted_by_rule.entry((action, rule)).or_default() += count;
        }
    }
}
