//! The log lines of a review. They name rules and fields, and never a value.

use std::fmt;

use super::review::Call;
use crate::engine::{Action, Finding, Verdict};
use crate::field::text::Printable;

const MAX_LISTED: usize = 20;
const MAX_NAME: usize = 253;

/// Logs a line for the causes of a denial, one for the warnings, and one for what is audited.
pub fn log(call: &Call<'_>, verdict: &Verdict) {
    let request = call.request.as_ref();
    for (action, outcome) in [(Action::Deny, "denied"), (Action::Warn, "warned"), (Action::Audit, "audited")]
    {
        let findings = verdict.findings(action);
        if findings.is_empty() {
            continue;
        }
        let text = |text| tracing::field::display(Printable::new(text, MAX_NAME));
        let kind = verdict.judged_as.as_ref().or(request.map(|request| &request.kind));
        tracing::info!(
            uid = text(call.uid),
            operation = request.map(|request| request.operation.as_str()),
            kind = kind.map(|kind| text(&kind.name)),
            namespace = request.map(|request| text(request.namespace)),
            name = request.map(|request| text(request.name)),
            user = request.map(|request| text(request.user.name)),
            dry_run = call.is_dry_run.then_some(true),
            count = verdict.count(action),
            violations = %Listed(findings),
            "{outcome}",
        );
    }
}

struct Listed<'a>(&'a [Finding]);

impl fmt::Display for Listed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, Finding { rule, violation, .. }) in self.0.iter().take(MAX_LISTED).enumerate() {
            write!(f, "{}{}", if position > 0 { ", " } else { "" }, rule.id)?;
            if !violation.field.segments().is_empty() {
                write!(f, " at {}", violation.field)?;
            }
        }
        Ok(())
    }
}
