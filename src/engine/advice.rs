//! Faults that deny in some circumstances, and only warn in others.

use std::collections::HashSet;

use super::{Action, Class, Finding, Report};
use crate::field::{Path, Reason};

impl Report {
    /// Runs rules whose violations only warn this time, whatever `--action` says.
    pub fn as_advice(&mut self, rules: impl FnOnce(&mut Self)) {
        let first = self.findings.len();
        rules(self);
        self.findings[first..].iter_mut().for_each(make_advice);
    }

    /// Runs `rules` under both of two assumptions, of which it is unknown which holds. What they find under
    /// both is reported as it is. The rest only warns, with the `caveat` of its assumption added.
    pub fn under_either<A: Copy>(
        &mut self,
        assumptions: [A; 2],
        caveat: impl Fn(A) -> String,
        rules: impl Fn(A, &mut Self),
    ) {
        let [first, second] = assumptions.map(|assumption| {
            let mut report = Self::default();
            rules(assumption, &mut report);
            report
        });
        for (rule, in_first) in &first.past_limit {
            let in_both = second.past_limit.get(rule).map_or(0, |in_second| *in_second.min(in_first));
            if in_both > 0 {
                self.past_limit.insert(rule.clone(), in_both);
                self.omitted += in_both;
            }
        }
        let [in_first, in_second] =
            [&first, &second].map(|report| report.findings.iter().map(key).collect::<HashSet<_>>());
        let qualified = |mut finding: Finding, assumption: A| {
            make_advice(&mut finding);
            finding.violation.detail += &caveat(assumption);
            finding
        };
        for finding in first.findings {
            let is_shared = in_second.contains(&key(&finding));
            self.findings.push(if is_shared { finding } else { qualified(finding, assumptions[0]) });
        }
        for finding in second.findings.into_iter().filter(|finding| !in_first.contains(&key(finding))) {
            self.findings.push(qualified(finding, assumptions[1]));
        }
    }
}

/// What makes two findings the same violation.
fn key(finding: &Finding) -> (String, Path, Reason) {
    (finding.rule.id.to_string(), finding.violation.field.clone(), finding.violation.reason)
}

fn make_advice(finding: &mut Finding) {
    finding.rule.class = Class::Advice;
    finding.rule.action = Action::Warn;
    finding.gates_later_rules = false;
}
