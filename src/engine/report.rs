//! Where rules put what they find.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::reader::Located;
use super::{Class, Finding, Kind, RuleRef, Standing, Unknown, builtin, sensitive};
use crate::field::{Path, Reason, Segment, Violation};
use crate::json::{Nulls, Value};

/// Past this many findings, only the first of each rule is kept, and the rest are counted.
const MAX_FINDINGS: usize = 10_000;

/// The same past this much text: the path of every finding under a huge map key holds that key.
const MAX_TEXT_BYTES: usize = 8 << 20;

/// The findings of one validator on one object.
///
/// Each method takes the rule and the field. It shows the field's value where Kubernetes would, and returns
/// the [`Finding`] for the rule to refine.
#[derive(Default)]
pub struct Report {
    pub(super) findings: Vec<Finding>,
    pub(super) omitted: usize,
    /// How many violations there have been that may deny, kept or not.
    faults: usize,
    text_bytes: usize,
    /// The rules that have had their one finding past the limit, and how many of theirs were omitted after it.
    pub(super) past_limit: BTreeMap<Cow<'static, str>, usize>,
    /// Stands in for an omitted finding while its rule refines it.
    discarded: Option<Finding>,
    is_about_secret: bool,
}

impl Report {
    /// An empty report on an object of this kind.
    pub fn about(kind: &Kind<'_>) -> Self {
        Self { is_about_secret: *kind == Kind::SECRET, ..Self::default() }
    }

    /// What has been found so far.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The faults that were found, without their rules.
    pub fn into_violations(self) -> Vec<Violation> {
        self.findings.into_iter().map(|finding| finding.violation).collect()
    }

    /// Whether another finding of this rule would be kept, and not just counted.
    pub fn keeps(&self, rule: &RuleRef) -> bool {
        !self.is_full() || !self.past_limit.contains_key(&rule.id)
    }

    fn is_full(&self) -> bool {
        self.findings.len() >= MAX_FINDINGS || self.text_bytes >= MAX_TEXT_BYTES
    }

    /// Takes in one of a few violations that were put together elsewhere.
    pub fn push(&mut self, rule: impl Into<RuleRef>, violation: Violation) {
        self.findings.push(Finding::new(rule.into(), violation));
    }

    /// Takes back the findings that `keep` refuses.
    pub fn retain(&mut self, keep: impl FnMut(&Finding) -> bool) {
        self.findings.retain(keep);
    }

    /// Runs rules that later ones depend on. It returns their result, and whether they all held.
    /// Each violation among them [gates later rules](Finding::gates_later_rules).
    pub fn gate<T>(&mut self, rules: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let (first, faults) = (self.findings.len(), self.faults);
        let result = rules(self);
        for finding in &mut self.findings[first..] {
            finding.gates_later_rules |= finding.rule.class != Class::Advice;
        }
        (result, self.faults == faults)
    }

    /// The field is missing.
    pub fn required(
        &mut self,
        rule: impl Into<RuleRef>,
        at: &impl Located,
        detail: impl Into<String>,
    ) -> &mut Finding {
        self.add(rule, Reason::Required, at, detail)
    }

    /// The value is malformed or out of range.
    pub fn invalid(
        &mut self,
        rule: impl Into<RuleRef>,
        at: &impl Located,
        detail: impl Into<String>,
    ) -> &mut Finding {
        self.add(rule, Reason::Invalid, at, detail)
    }

    /// The value, or a change to it, is not allowed here.
    pub fn forbidden(
        &mut self,
        rule: impl Into<RuleRef>,
        at: &impl Located,
        detail: impl Into<String>,
    ) -> &mut Finding {
        self.add(rule, Reason::Forbidden, at, detail)
    }

    /// The value repeats another.
    pub fn duplicate(
        &mut self,
        rule: impl Into<RuleRef>,
        at: &impl Located,
        detail: impl Into<String>,
    ) -> &mut Finding {
        self.add(rule, Reason::Duplicate, at, detail)
    }

    /// The value names something that does not exist.
    pub fn not_found(
        &mut self,
        rule: impl Into<RuleRef>,
        at: &impl Located,
        detail: impl Into<String>,
    ) -> &mut Finding {
        self.add(rule, Reason::NotFound, at, detail)
    }

    /// The value is none of `supported`.
    pub fn not_supported(
        &mut self,
        rule: impl Into<RuleRef>,
        at: &impl Located,
        supported: &[&str],
    ) -> &mut Finding {
        self.add(rule, Reason::NotSupported, at, Violation::supported_values(supported))
    }

    /// The string has more than `max` bytes.
    pub fn too_long(&mut self, rule: impl Into<RuleRef>, at: &impl Located, max: usize) -> &mut Finding {
        self.add(rule, Reason::TooLong, at, Violation::at_most_bytes(max))
    }

    /// The list has `count` items, which is more than `max`.
    pub fn too_many(
        &mut self,
        rule: impl Into<RuleRef>,
        at: &impl Located,
        count: usize,
        max: usize,
    ) -> &mut Finding {
        self.add(rule, Reason::TooMany, at, Violation::at_most_items(max)).showing(count)
    }

    /// The rule cannot run, as a fact that it needs is unknown.
    pub fn unchecked(&mut self, rule: impl Into<RuleRef>, at: &impl Located, why: &Unknown) -> &mut Finding {
        let finding = self.add(rule, Reason::NotChecked, at, why.to_string());
        finding.standing =
            if matches!(why, Unknown::Failed(_)) { Standing::LookupFailed } else { Standing::Unchecked };
        finding
    }

    /// It cannot be told which rules apply, as a lookup failed. This always denies.
    pub fn retry(&mut self, at: &impl Located, why: &Unknown) {
        self.add(&builtin::LOOKUP_FAILED, Reason::NotChecked, at, format!("{why}; please retry"));
    }

    /// A violation with any reason.
    pub fn add(
        &mut self,
        rule: impl Into<RuleRef>,
        reason: Reason,
        at: &impl Located,
        detail: impl Into<String>,
    ) -> &mut Finding {
        self.record(rule.into(), reason, at, detail.into())
    }

    fn record(&mut self, rule: RuleRef, reason: Reason, at: &dyn Located, detail: String) -> &mut Finding {
        self.faults += usize::from(rule.class != Class::Advice && reason != Reason::NotChecked);
        if let Some(omitted_of_rule) = self.past_limit.get_mut(&rule.id) {
            *omitted_of_rule += 1;
            self.omitted += 1;
            let violation = Violation { field: Path::default(), reason, value: None, detail };
            return self.discarded.insert(Finding::new(rule, violation));
        }

        let (mut field, value) = (at.place().path(), at.place().value());
        let is_sensitive = sensitive::is_secret(&at.place(), &field, self.is_about_secret);
        if self.is_full() {
            self.past_limit.insert(rule.id.clone(), 0);
            field.shorten();
        }
        self.text_bytes +=
            detail.len() + field.segments().iter().filter_map(Segment::name).map(str::len).sum::<usize>();
        let is_shown = reason != Reason::TypeInvalid && !is_sensitive;
        let shown = if is_shown { value.and_then(Value::shown) } else { None };
        let mut finding = Finding::new(rule, Violation { field, reason, value: shown, detail });
        finding.is_sensitive = is_sensitive;
        let offending = if reason == Reason::Required { None } else { value };
        finding.amounts(offending.map(|value| value.canonical(Nulls::Absent)));
        self.findings.push_mut(finding)
    }
}
