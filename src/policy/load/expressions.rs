//! Loading CEL, and `spec.params`, which it reads.

use super::{Loader, text};
use crate::engine::Kind;
use crate::engine::builtin::POLICY_VALID;
use crate::engine::reader::Place;
use crate::field::names;
use crate::policy::data::Params;
use crate::policy::path::Step;
use crate::policy::variables::{Expression, Variable};

impl Loader<'_> {
    /// Loads `spec.params`. It comes before any expression.
    pub(super) fn params(&mut self, at: &Place<'_>) {
        self.data.has_params = at.value().is_some();
        let (name, namespace) = (at.field("name"), at.field("namespace"));
        if text(&name).is_some_and(|name| matches!(name, "" | "." | "..") || name.contains(['/', '%', '*'])) {
            self.report.invalid(&POLICY_VALID, &name, "must be the name of one object");
        }
        if text(&namespace).is_some_and(|namespace| !names::is_dns1123_label(namespace)) {
            let detail = "must be the name of a namespace; leave it out for that of the judged object";
            self.report.invalid(&POLICY_VALID, &namespace, detail);
        }
        match (self.kind(at), text(&name)) {
            (Some(kind), _) if kind.group.is_empty() && kind.name == Kind::SECRET.name => {
                self.report.forbidden(&POLICY_VALID, &at.field("kind"), "the data of a Secret is never read");
            }
            (Some(kind), Some(name)) => {
                self.data.params =
                    Some(Params::new(kind, text(&namespace).map(str::to_owned), name.to_owned()));
            }
            _ => {}
        }
    }

    /// An expression that bears on the verdict, and whose `self` is at one of `paths`.
    pub(super) fn expression(&mut self, at: &Place<'_>, paths: &[Vec<Step>]) -> Option<Expression> {
        let expression = self.compile(at)?;
        for read in expression.reads() {
            let steps: Vec<Step> = read.path.iter().cloned().map(Step::Field).collect();
            match read.variable {
                Variable::Value | Variable::OldValue => self.read(at, paths, &steps, true),
                Variable::Object | Variable::OldObject => self.read(at, &[Vec::new()], &steps, true),
                Variable::Request | Variable::Namespace | Variable::Params => continue,
            };
        }
        Some(expression)
    }

    /// A `messageExpression`. What it reads counts for nothing, as it never changes a verdict.
    pub(super) fn message_expression(&mut self, at: &Place<'_>) -> Option<Expression> {
        let expression = self.compile(at)?;
        if self.kinds.contains(&Kind::SECRET) {
            self.report.forbidden(&POLICY_VALID, at, "in a policy on Secrets, it could show their data");
        }
        Some(expression)
    }

    fn compile(&mut self, at: &Place<'_>) -> Option<Expression> {
        self.patterns.left?;
        let expression = Expression::compile(text(at)?).map_or_else(|why| self.invalid(at, why), Some)?;
        self.patterns.take(expression.pattern_count(), at, self.report)?;
        if expression.mentions(Variable::Params) && !self.data.has_params {
            return self.invalid(at, "reads params, but spec.params names no object");
        }
        self.data.reads_params |= expression.mentions(Variable::Params);
        self.data.reads_namespace |= expression.mentions(Variable::Namespace);
        for warning in expression.warnings() {
            self.warn(at, warning);
        }
        Some(expression)
    }
}
