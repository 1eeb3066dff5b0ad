//! The checks of a value that is present.

use std::collections::HashSet;
use std::sync::Arc;

use super::Run;
use super::subject::{Seen, Subject};
use crate::engine::{Fact, Index, Kind, Scope};
use crate::field::Reason;
use crate::field::text::Quoted;
use crate::json::Nulls;
use crate::policy::path::Step;
use crate::policy::rule::{Check, Rivals};
use crate::policy::scalar::{Notation, Scalar};
use crate::policy::walk::Spot;

impl<'a> Run<'a, '_> {
    /// `parsed` is the value as the rule's `as` reads it.
    pub(super) fn check(
        &mut self,
        check: &'a Check,
        subject: &Subject<'a, '_>,
        parsed: Option<&Scalar>,
        seen: &mut Seen,
    ) {
        match check {
            Check::Forbidden => self.fail(subject, Reason::Forbidden, "may not be set"),
            Check::OneOf(choices) if choices.allow(subject.value, parsed) => {}
            Check::OneOf(choices) => self.fail(subject, Reason::NotSupported, &choices.detail),
            Check::Pattern { pattern, must_match } => {
                if let Some(text) = self.text(subject)
                    && self.facts.may_spend(pattern.steps(text))
                    && pattern.is_match(text) != *must_match
                {
                    let verb = if *must_match { "must" } else { "must not" };
                    self.fail(subject, Reason::Invalid, &format!("{verb} match '{}'", pattern.source()));
                }
            }
            Check::Bound { limit, outside, detail } => {
                let scalar = parsed
                    .cloned()
                    .or_else(|| self.read(subject.rule, subject.spot, subject.value, Notation::Number));
                if scalar.is_some_and(|scalar| scalar.partial_cmp(limit) == Some(*outside)) {
                    self.fail(subject, Reason::Invalid, detail);
                }
            }
            Check::In { paths, detail } => self.is_member(subject, paths, detail),
            Check::Reference(kind) => self.exists(subject, kind),
            Check::UniqueInObject => {
                if !seen.get_or_insert_default().insert(subject.value.canonical(Nulls::Absent)) {
                    self.fail(subject, Reason::Duplicate, "");
                }
            }
            Check::UniqueAmong(rivals, indexes) => self.is_unclaimed(subject, *rivals, indexes),
            Check::Acyclic(graph) => self.has_no_cycle(subject, graph),
            Check::Expression(expression) => self.satisfies(subject, expression),
        }
    }

    fn fail(&mut self, subject: &Subject<'a, '_>, reason: Reason, detail: &str) {
        self.violation(subject.rule, subject.source, reason, subject.spot, detail);
    }

    fn text<'s>(&mut self, subject: &Subject<'a, 's>) -> Option<&'s str> {
        let text = subject.value.as_str();
        if text.is_none() {
            self.wrong_type(subject.rule, subject.spot, "a string");
        }
        text
    }

    fn is_member(&mut self, subject: &Subject<'a, '_>, paths: &[Vec<Step>], detail: &str) {
        let members = self.members.entry(&subject.rule.id.id).or_insert_with(|| {
            let mut members = HashSet::new();
            for path in paths {
                Spot::root(self.request.object, None).values(path, |member| {
                    members.insert(member.canonical(Nulls::Absent));
                });
            }
            members
        });
        if !members.contains(&subject.value.canonical(Nulls::Absent)) {
            self.fail(subject, Reason::NotFound, detail);
        }
    }

    fn exists(&mut self, subject: &Subject<'a, '_>, kind: &Kind<'_>) {
        let Some(name) = self.text(subject).filter(|name| !name.is_empty()) else { return };
        match self.facts.exists(kind, self.request.namespace, name) {
            Fact::Present(()) => {}
            Fact::Absent => self.fail(subject, Reason::NotFound, &format!("no {} has this name", kind.name)),
            Fact::Unknown(why) => self.unchecked(subject.rule, subject.source, subject.spot, &why),
        }
    }

    fn is_unclaimed(&mut self, subject: &Subject<'a, '_>, rivals: Rivals, indexes: &[Arc<Index>]) {
        let Some(index) = indexes.iter().find(|index| index.kind == self.request.kind) else { return };
        let (kind, namespace) = (&index.kind.name, self.request.namespace);
        let scope = match rivals {
            Rivals::SameNamespace => Scope::Namespace(namespace.to_owned()),
            Rivals::All => Scope::Cluster,
            Rivals::OtherNamespaces => Scope::OtherNamespaces(namespace.to_owned()),
        };
        match self.facts.duplicate(index, scope, &subject.value.canonical(Nulls::Absent), self.request) {
            Fact::Present(rival) if rival.namespace == namespace => {
                self.fail(
                    subject,
                    Reason::Duplicate,
                    &format!("already used by {kind} {}", Quoted(&rival.name)),
                );
            }
            // The writer may have no right to know what another namespace holds.
            Fact::Present(_) => self.fail(subject, Reason::Duplicate, "already used in another namespace"),
            Fact::Absent => {}
            Fact::Unknown(why) => self.unchecked(subject.rule, subject.source, subject.spot, &why),
        }
    }
}
