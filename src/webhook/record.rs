//! The log line of a review. It names rules and fields, and never a value.

use std::fmt;

use crate::engine::{Finding, Request, Verdict};
use crate::field::text::Printable;

const MAX_LISTED: usize = 20;
const MAX_NAME: usize = 253;

/// Logs a denial, and the violations of rules whose action is `audit`.
pub fn log(uid: &str, request: Option<&Request<'_>>, verdict: &Verdict) {
    for (outcome, findings) in [("denied", &verdict.causes), ("audited", &verdict.audited)] {
        if findings.is_empty() {
            continue;
        }
        let text = |text| tracing::field::display(Printable::new(text, MAX_NAME));
        let kind = verdict.judged_as.as_ref().or(request.map(|request| &request.kind));
        tracing::info!(
            uid = text(uid),
            operation = request.map(|request| request.operation.as_str()),
            kind = kind.map(|kind| text(&kind.name)),
            namespace = request.map(|request| text(request.namespace)),
            name = request.map(|request| text(request.name)),
            user = request.map(|request| text(request.user.name)),
            count = findings.len(),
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
