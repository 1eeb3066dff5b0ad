//! The checks of a value that is present.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Run, Source};
use crate::engine::{Fact, Index, Kind, Scope, Unknown};
use crate::field::Reason;
use crate::field::text::{Quoted, on_one_line};
use crate::json::{Nulls, Value};
use crate::policy::path::{self, Step};
use crate::policy::rule::{Check, Choices, Rivals, Rule};
use crate::policy::scalar::{Notation, Scalar};
use crate::policy::variables::{Expression, Variable};
use crate::policy::walk::Spot;

/// The canonical texts of the values that a rule with `unique: Object` has visited under one parent.
pub type Seen = Option<HashSet<String>>;

/// One check's view of one value.
pub struct Subject<'a, 's> {
    pub rule: &'a Rule,
    pub source: Source,
    pub spot: &'s Spot<'s>,
    pub value: Value<'s>,
}

impl<'a> Run<'a, '_> {
    /// `parsed` is the value as the rule's `as` reads it.
    pub(super) fn check(
        &mut self,
        check: &'a Check,
        it: &Subject<'a, '_>,
        parsed: Option<&Scalar>,
        seen: &mut Seen,
    ) {
        match check {
            Check::Forbidden => self.fail(it, Reason::Forbidden, "may not be set"),
            Check::OneOf(choices) if choices.allow(it.value, parsed) => {}
            Check::OneOf(choices) => self.fail(it, Reason::NotSupported, &choices.detail),
            Check::Pattern { pattern, must_match } => {
                if self.text(it).is_some_and(|text| pattern.is_match(text) != *must_match) {
                    let verb = if *must_match { "must" } else { "must not" };
                    self.fail(it, Reason::Invalid, &format!("{verb} match '{}'", pattern.source()));
                }
            }
            Check::Bound { limit, outside, detail } => {
                let scalar =
                    parsed.cloned().or_else(|| self.read(it.rule, it.spot, it.value, Notation::Number));
                if scalar.is_some_and(|scalar| scalar.partial_cmp(limit) == Some(*outside)) {
                    self.fail(it, Reason::Invalid, detail);
                }
            }
            Check::In(path) => self.is_member(it, path),
            Check::Reference(kind) => self.exists(it, kind),
            Check::UniqueInObject => {
                if !seen.get_or_insert_default().insert(it.value.canonical(Nulls::Absent)) {
                    self.fail(it, Reason::Duplicate, "");
                }
            }
            Check::UniqueAmong(rivals, indexes) => self.is_unclaimed(it, *rivals, indexes),
            Check::Acyclic(graph) => self.has_no_cycle(it, graph),
            Check::Expression(expression) => self.satisfies(it, expression),
        }
    }

    fn fail(&mut self, it: &Subject<'a, '_>, reason: Reason, detail: &str) {
        self.violation(it.rule, it.source, reason, it.spot, detail);
    }

    fn unchecked(&mut self, it: &Subject<'a, '_>, why: &Unknown) {
        let (id, identity) = self.ratchet_terms(it.rule, it.source, it.spot);
        self.report.unchecked(id, it.spot, why).identified_by(identity);
    }

    fn text<'s>(&mut self, it: &Subject<'a, 's>) -> Option<&'s str> {
        let text = it.value.as_str();
        if text.is_none() {
            self.wrong_type(it.rule, it.spot, "a string");
        }
        text
    }

    fn is_member(&mut self, it: &Subject<'a, '_>, path: &[Step]) {
        let members = self.members.entry(&it.rule.id.id).or_insert_with(|| {
            let mut members = HashSet::new();
            Spot::root(self.request.object, None).values(path, |member| {
                members.insert(member.canonical(Nulls::Absent));
            });
            members
        });
        if !members.contains(&it.value.canonical(Nulls::Absent)) {
            self.fail(it, Reason::NotFound, &format!("must be one of {}", path::spell(path)));
        }
    }

    fn exists(&mut self, it: &Subject<'a, '_>, kind: &Kind<'_>) {
        let Some(name) = self.text(it).filter(|name| !name.is_empty()) else { return };
        match self.facts.exists(kind, self.request.namespace, name) {
            Fact::Present(()) => {}
            Fact::Absent => self.fail(it, Reason::NotFound, &format!("no {} has this name", kind.name)),
            Fact::Unknown(why) => self.unchecked(it, &why),
        }
    }

    fn is_unclaimed(&mut self, it: &Subject<'a, '_>, rivals: Rivals, indexes: &[Arc<Index>]) {
        let Some(index) = indexes.iter().find(|index| index.kind == self.request.kind) else { return };
        let (kind, namespace) = (&index.kind.name, self.request.namespace);
        let scope = match rivals {
            Rivals::SameNamespace => Scope::Namespace(namespace.to_owned()),
            Rivals::All => Scope::Cluster,
            Rivals::OtherNamespaces => Scope::OtherNamespaces(namespace.to_owned()),
        };
        match self.facts.duplicate(index, scope, &it.value.canonical(Nulls::Absent), self.request) {
            Fact::Present(rival) if rival.namespace == namespace => {
                self.fail(it, Reason::Duplicate, &format!("already used by {kind} {}", Quoted(&rival.name)));
            }
            // The writer may have no right to know what another namespace holds.
            Fact::Present(_) => self.fail(it, Reason::Duplicate, "already used in another namespace"),
            Fact::Absent => {}
            Fact::Unknown(why) => self.unchecked(it, &why),
        }
    }

    fn satisfies(&mut self, it: &Subject<'a, '_>, expression: &'a Expression) {
        let old = it.spot.old.value();
        if old.is_none() && expression.mentions(Variable::OldValue) {
            return;
        }
        match self.evaluator.holds(expression, Some(it.value), old) {
            Ok(true) => {}
            Ok(false) => {
                self.fail(it, Reason::Invalid, &format!("must satisfy {}", on_one_line(expression.source())));
            }
            Err(error) => {
                let error = format!("the expression could not be evaluated: {error}");
                self.unevaluated(it.rule, it.source, it.spot, &error);
            }
        }
    }
}

impl Choices {
    fn allow(&self, value: Value<'_>, parsed: Option<&Scalar>) -> bool {
        match (parsed, value.as_str()) {
            (Some(scalar), _) => self.scalars.contains(scalar),
            (None, Some(text)) => self.texts.contains(text),
            (None, None) => self.others.contains(&value.canonical(Nulls::Absent)),
        }
    }
}
