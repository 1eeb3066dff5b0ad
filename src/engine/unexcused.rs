//! The verdict on findings that no ratchet and no exception may lower: those of the API server itself.

use super::{Action, Report, Settings, Verdict};

impl Settings {
    /// Sorts a report by what its findings lead to under these settings alone.
    pub fn unexcused_verdict(&self, report: Report) -> Verdict {
        let mut verdict = Verdict::default();
        for (rule, count) in report.past_limit {
            let last = report.findings.iter().rfind(|finding| finding.rule.id == rule);
            verdict.count_omitted(last.map_or(Action::Off, |finding| self.action_of(finding)), rule, count);
        }
        for mut finding in report.findings {
            finding.violation.field.shorten();
            verdict.push(self.action_of(&finding), finding);
        }
        verdict
    }
}
