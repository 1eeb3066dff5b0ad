//! A rule, compiled.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::ops::BitOrAssign;
use std::sync::Arc;

use super::path::Step;
use super::scalar::{Notation, Scalar};
use crate::engine::{Index, Kind, RuleRef};
use crate::field::re2::Pattern;
use crate::json::{Nulls, Type, Value};
use crate::policy::variables::{Expression, Variable};

/// How long a `message` may be, and where the text of a `messageExpression` is cut.
pub const MAX_MESSAGE_BYTES: usize = 1024;

/// Some fields, and the checks on them.
pub struct Rule {
    pub id: RuleRef,
    pub summary: Option<String>,
    pub description: Option<String>,
    pub fields: Vec<Vec<Step>>,
    pub when: Option<Expression>,
    /// What `as` says.
    pub notation: Option<Notation>,
    pub is_required: bool,
    pub checks: Vec<Check>,
    pub allowed_changes: Vec<Change>,
    pub message: Option<String>,
    pub message_expression: Option<Expression>,
    pub nested: Vec<Arc<Rule>>,
    /// What its CEL and its parents' guards read of `object`. A violation is old only if these are unchanged.
    pub object_reads: Vec<Vec<String>>,
    /// The same of `self`, for a violation of its `expression`. If there are none, all of `self` counts.
    pub self_reads: Vec<Vec<String>>,
    pub needs: Needs,
    /// Itself, and the rules that are nested in it.
    pub bits: RuleBits,
}

/// Some rules of a policy. Past 64, several share a bit, so the set may hold more than was put into it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct RuleBits(u64);

impl RuleBits {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u64::MAX);

    /// The rule with this number, and its `nested` ones.
    pub fn of(number: usize, nested: &[Arc<Rule>]) -> Self {
        Self(nested.iter().fold(1 << (number % 64), |bits, rule| bits | rule.bits.0))
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOrAssign for RuleBits {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// A check of a value that is present.
pub enum Check {
    Forbidden,
    OneOf(Choices),
    Pattern { pattern: Pattern, must_match: bool },
    Bound { limit: Scalar, outside: Ordering, detail: String },
    In { paths: Vec<Vec<Step>>, detail: String },
    Reference(Kind<'static>),
    UniqueInObject,
    UniqueAmong(Rivals, Vec<Arc<Index>>),
    Acyclic(Graph),
    Expression(Expression),
}

impl Check {
    pub fn expression(&self) -> Option<&Expression> {
        match self {
            Self::Expression(expression) => Some(expression),
            _ => None,
        }
    }
}

/// The values of a `oneOf`.
#[derive(Default)]
pub struct Choices {
    /// With `as`, all of them.
    pub scalars: Vec<Scalar>,
    pub texts: BTreeSet<String>,
    /// The canonical texts of those that are no strings.
    pub others: BTreeSet<String>,
    pub detail: String,
}

impl Choices {
    /// `parsed` is the value as the rule's `as` reads it.
    pub fn allow(&self, value: Value<'_>, parsed: Option<&Scalar>) -> bool {
        match (parsed, value.as_str()) {
            (Some(scalar), _) => self.scalars.contains(scalar),
            (None, Some(text)) => self.texts.contains(text),
            // A boolean has one spelling.
            (None, None) if value.as_bool().is_some() => self.others.contains(value.raw()),
            (None, None) => self.others.contains(&value.canonical(Nulls::Absent)),
        }
    }
}

/// The objects that may not share a value with this one.
#[derive(Clone, Copy)]
pub enum Rivals {
    SameNamespace,
    All,
    OtherNamespaces,
}

/// Where the items of a list keep their own name, and each name that they refer to.
pub struct Graph {
    pub key: Vec<Step>,
    pub edges: Vec<Step>,
}

/// What an update may do to a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Nothing,
    Set,
    Increase,
    Decrease,
    Append,
}

/// When a rule, or one nested in it, has something to check. Its `when` is asked only then.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    /// For any value that is present.
    pub any_value: bool,
    /// For any value of an update that has a counterpart, even an absent one.
    pub any_update: bool,
    /// For a value that has an old one.
    pub both_values: bool,
    /// Whether old values have to be found at all.
    pub pairing: bool,
}

impl Rule {
    /// Works [`needs`](Self::needs) out from the rest.
    pub fn find_needs(&self) -> Needs {
        let compares = |check: &Check| check.expression().is_some_and(|cel| cel.mentions(Variable::OldValue));
        let nested = |need: fn(Needs) -> bool| self.nested.iter().any(|rule| need(rule.needs));
        let any_update = !self.allowed_changes.is_empty() || nested(|needs| needs.any_update);
        let both_values = self.checks.iter().any(compares) || nested(|needs| needs.both_values);
        let guard_compares = self.when.as_ref().is_some_and(|when| when.mentions(Variable::OldValue));
        Needs {
            any_value: self.is_required
                || self.notation.is_some()
                || !self.checks.iter().all(compares)
                || nested(|needs| needs.any_value),
            any_update,
            both_values,
            pairing: any_update || both_values || guard_compares || nested(|needs| needs.pairing),
        }
    }

    /// Whether it checks anything itself, beside leading to nested rules.
    pub fn has_checks(&self) -> bool {
        self.is_required
            || self.notation.is_some()
            || !self.checks.is_empty()
            || !self.allowed_changes.is_empty()
    }

    /// Its `when` and its `expression`.
    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        self.when.iter().chain(self.checks.iter().filter_map(Check::expression))
    }
}

/// Whether `required` takes the value for missing.
pub fn is_empty(value: Value<'_>) -> bool {
    match value.json_type() {
        Type::String => value.as_str() == Some(""),
        Type::Array => value.items().next().is_none(),
        Type::Object => value.members().all(Value::is_null),
        Type::Null | Type::Bool | Type::Number => false,
    }
}

/// These rules and all that are nested in them, in the order of the text.
pub fn flatten(rules: &[Arc<Rule>]) -> Vec<&Rule> {
    rules.iter().flat_map(|rule| [&**rule].into_iter().chain(flatten(&rule.nested))).collect()
}
