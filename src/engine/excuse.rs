//! Excusing the faults of one object by those of another: its stored copy, or the template that it is made from.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Class, Finding, Report, Standing, Unknown};
use crate::field::Reason;

impl Finding {
    /// Whether the same fault in another object could excuse it.
    pub(super) fn is_excusable(&self) -> bool {
        self.rule.class == Class::State && self.identity.is_some() && self.standing != Standing::Unchecked
    }

    /// Makes it one that warns.
    pub(super) fn excuse(&mut self) {
        self.standing = match self.standing {
            Standing::Violated | Standing::Ratcheted => Standing::Ratcheted,
            Standing::Unchecked | Standing::LookupFailed => Standing::Unchecked,
            Standing::Excepted => Standing::Excepted,
        };
    }

    /// Makes it one that warns, and names the exception that covers it.
    pub(super) fn except(&mut self, exception: &str) {
        let was_checked = self.violation.reason != Reason::NotChecked;
        self.standing = if was_checked { Standing::Excepted } else { Standing::Unchecked };
        self.remark = Some(format!("allowed by the exception {exception}").into());
    }

    fn awaits_excuse(&self) -> bool {
        self.is_excusable() && self.standing != Standing::Ratcheted
    }
}

impl Report {
    /// Whether it has a finding that may deny, unless another object excuses it.
    pub fn awaits_excuse(&self) -> bool {
        self.findings.iter().any(Finding::awaits_excuse)
    }

    /// Makes every finding one that warns.
    pub fn excuse_all(&mut self) {
        self.findings.iter_mut().for_each(Finding::excuse);
    }

    /// Excuses the findings that `other` has too. A `remark` tells the writer why, if the stored object is not why.
    pub fn excuse_shared(&mut self, other: &Self, remark: Option<&Arc<str>>) {
        let shared = self.shared_with(other);
        for (finding, is_shared) in self.findings.iter_mut().zip(shared) {
            if is_shared && finding.awaits_excuse() {
                finding.excuse();
                finding.remark = remark.cloned();
            }
        }
    }

    /// Leaves out the findings that `other` has too.
    pub fn remove_shared(&mut self, other: &Self) {
        let mut shared = self.shared_with(other).into_iter();
        self.findings.retain(|_| shared.next() != Some(true));
    }

    /// An object that may excuse the findings is unknown, so they count as a rule that could not run.
    pub fn suspend_excusable(&mut self, why: &Unknown, remark: &Arc<str>) {
        for finding in self.findings.iter_mut().filter(|finding| finding.awaits_excuse()) {
            if finding.standing == Standing::Violated {
                finding.standing = Standing::of_unknown(why);
                finding.remark = Some(remark.clone());
            }
        }
    }

    /// For each finding, whether `other` has it. They are counted, so that one fault excuses only one.
    fn shared_with(&self, other: &Self) -> Vec<bool> {
        // A full report has dropped findings, among which a new one could hide.
        if self.omitted > other.omitted {
            return vec![false; self.findings.len()];
        }
        let mut unused = HashMap::<_, usize>::new();
        for finding in other.findings.iter().filter(|finding| finding.is_excusable()) {
            *unused.entry((&finding.rule.id, finding.identity)).or_default() += 1;
        }
        let mut shared = Vec::with_capacity(self.findings.len());
        for finding in &self.findings {
            match unused.get_mut(&(&finding.rule.id, finding.identity)) {
                Some(count @ 1..) if finding.is_excusable() => {
                    *count -= 1;
                    shared.push(true);
                }
                _ => shared.push(false),
            }
        }
        shared
    }
}
