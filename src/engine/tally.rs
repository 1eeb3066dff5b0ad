//! From the reports of validators to a verdict.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::{
    Action, Exception, Exceptions, Finding, Kind, Operation, Report, Request, Settings, Standing, Verdict,
    builtin, ratchet,
};
use crate::field::{Reason, Violation};

/// A verdict in the making. It takes in one report at a time, so that a review never holds them all.
pub(super) struct Tally<'a> {
    settings: &'a Settings,
    request: &'a Request<'a>,
    exceptions: &'a Exceptions,
    /// Those that are in force for this object.
    own_exceptions: OnceCell<Vec<&'a Exception>>,
    /// How many findings of each action are kept. The rest are counted.
    max_findings: usize,
    is_harmless: OnceCell<bool>,
    verdict: Verdict,
}

impl<'a> Tally<'a> {
    pub(super) fn new(
        settings: &'a Settings,
        exceptions: &'a Exceptions,
        request: &'a Request<'a>,
        judged_as: &Kind<'static>,
        max_findings: usize,
    ) -> Self {
        let verdict = Verdict { judged_as: Some(judged_as.clone()), ..Verdict::default() };
        let (own_exceptions, is_harmless) = (OnceCell::new(), OnceCell::new());
        Self { settings, request, exceptions, own_exceptions, max_findings, is_harmless, verdict }
    }

    /// Sorts findings by what they lead to, which is at most `strongest_action`.
    pub(super) fn add_report(&mut self, report: Report, strongest_action: Action) {
        let mut lowered_gate = None;
        let mut omitted: BTreeMap<Cow<'static, str>, (usize, Action)> =
            report.past_limit.into_iter().map(|(rule, count)| (rule, (count, Action::Off))).collect();
        for finding in report.findings {
            let is_gate = finding.gates_later_rules && finding.standing == Standing::Violated;
            if is_gate
                && (self.settings.action_of(&finding) != Action::Deny
                    || self.exception_for(&finding).is_some())
            {
                lowered_gate.get_or_insert_with(|| rules_skipped_after(&finding));
            }
            let omitted_of_rule = omitted.get_mut(&finding.rule.id);
            let action = self.add(finding, strongest_action);
            if let Some((_, last_action)) = omitted_of_rule {
                *last_action = action;
            }
        }
        // What a full report left out is taken to lead to the same as the last finding of its rule.
        for (rule, (count, action)) in omitted {
            self.verdict.count_omitted(action, rule, count);
        }
        if let Some(notice) = lowered_gate {
            self.add(notice, strongest_action);
        }
    }

    /// Sorts one finding, and returns what it leads to.
    pub(super) fn add(&mut self, mut finding: Finding, strongest_action: Action) -> Action {
        let mut action = self.settings.action_of(&finding).min(strongest_action);
        if action == Action::Deny && self.is_harmless() {
            finding.excuse();
            action = Action::Warn;
        } else if action == Action::Deny
            && let Some(exception) = self.exception_for(&finding)
        {
            finding.except(&exception.name);
            action = Action::Warn;
        }
        if self.verdict.findings(action).len() < self.max_findings {
            finding.violation.field.shorten();
            self.verdict.push(action, finding);
        } else {
            self.verdict.count_omitted(action, finding.rule.id, 1);
        }
        action
    }

    pub(super) fn finish(self) -> Verdict {
        self.verdict
    }

    fn exception_for(&self, finding: &Finding) -> Option<&'a Exception> {
        let kind = self.verdict.judged_as.as_ref()?;
        let exceptions = self.own_exceptions.get_or_init(|| self.exceptions.of_object(kind, self.request));
        exceptions.iter().copied().find(|exception| exception.covers_rule(&finding.rule.id))
    }

    fn is_harmless(&self) -> bool {
        let Request { operation, object, old, .. } = *self.request;
        *self.is_harmless.get_or_init(|| {
            operation == Operation::Update && old.is_some_and(|old| ratchet::is_harmless(object, old))
        })
    }
}

fn rules_skipped_after(gate: &Finding) -> Finding {
    let detail = format!("the rules that come after {} did not run", gate.rule.id);
    let violation =
        Violation { field: gate.violation.field.clone(), reason: Reason::NotChecked, value: None, detail };
    Finding { standing: Standing::Unchecked, ..Finding::new((&builtin::RULES_SKIPPED).into(), violation) }
}
