//! A rule's identity, and its entry in the catalogue.

use std::borrow::Cow;

/// What a violation leads to, from the mildest up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    /// Nothing.
    Off,
    /// A log line, a metric and an audit annotation.
    Audit,
    /// A warning to the writer.
    Warn,
    /// A denial.
    Deny,
}

impl Action {
    /// The name on the command line and in metrics.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Audit => "audit",
            Self::Warn => "warn",
            Self::Deny => "deny",
        }
    }
}

/// How the engine treats a rule's violations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// It judges the object alone. A violation that the stored object has too only warns.
    State,
    /// It compares with the stored object, and is never ratcheted.
    Transition,
    /// It never denies.
    Advice,
}

/// A rule of a pack, as `fieldgate rules` explains it.
///
/// Its examples are JSON merge patches, written in YAML, over a valid manifest.
#[derive(Debug)]
pub struct Rule {
    /// `<pack>/<rule>`.
    pub id: &'static str,
    /// How its violations are treated.
    pub class: Class,
    /// What holds when the rule passes, in one lower-case line.
    pub summary: &'static str,
    /// What goes wrong otherwise, in whole sentences.
    pub why: &'static str,
    /// The manifest that the examples patch, if it is not the pack's.
    pub base: Option<&'static str>,
    /// What both examples assume, in YAML: `old` (a patch too), `with` (a list of objects), `user`, `flags`.
    pub given: &'static str,
    /// A patch that breaks the rule.
    pub failing: &'static str,
    /// A like patch that is allowed.
    pub passing: &'static str,
}

impl Rule {
    /// What [`rules!`] fills unnamed fields from.
    pub const DEFAULT: Self = Self {
        id: "",
        class: Class::State,
        summary: "",
        why: "",
        base: None,
        given: "{}",
        failing: "",
        passing: "",
    };
}

/// Declares rules as statics, and lists them in a `RULES` constant for the pack's catalogue.
macro_rules! rules {
    ($($name:ident = $id:literal { $($field:ident: $value:expr),+ $(,)? })+) => {
        $(
            #[doc = $id]
            #[allow(clippy::needless_update, reason = "a rule may name every field")]
            pub static $name: $crate::engine::Rule =
                $crate::engine::Rule { id: $id, $($field: $value,)+ ..$crate::engine::Rule::DEFAULT };
        )+
        /// The rules that this module declares.
        pub const RULES: &[&$crate::engine::Rule] = &[$(&$name),+];
    };
}
pub(crate) use rules;

/// As much of a rule as a finding needs, whether it comes from a pack or a policy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleRef {
    /// `<pack or policy>/<rule>`.
    pub id: Cow<'static, str>,
    /// How its violations are treated.
    pub class: Class,
    /// What they lead to when no override says otherwise.
    pub action: Action,
}

impl From<&'static Rule> for RuleRef {
    fn from(rule: &'static Rule) -> Self {
        let action = if rule.class == Class::Advice { Action::Warn } else { Action::Deny };
        Self { id: Cow::Borrowed(rule.id), class: rule.class, action }
    }
}

/// The ids under which the engine itself speaks. Only an override that names them reaches them.
pub mod builtin {
    use super::Class;

    rules! {
        LIMIT = "fieldgate/limit" {
            class: Class::Transition,
            summary: "the object is within the limits on size and nesting",
            why: "What cannot be read cannot be judged, and admitting it would be a way around every rule.",
        }
        LOOKUP_FAILED = "fieldgate/lookup-failed" {
            class: Class::Transition,
            summary: "the objects that decide which rules apply could be read",
            why: "Otherwise a slow API server would switch rules off. The write can be retried.",
        }
        BAD_REVIEW = "fieldgate/bad-review" {
            class: Class::Transition,
            summary: "the AdmissionReview is well formed",
            why: "An HTTP error would admit the object wherever the failure policy is Ignore.",
        }
        INTERNAL_ERROR = "fieldgate/internal-error" {
            class: Class::Transition,
            summary: "the rules ran to their end",
            why: "A rule that fails denies the one write that it was judging, and disturbs no other.",
        }
        POLICY_VALID = "fieldgate/policy-valid" {
            summary: "a FieldPolicy can be loaded",
            why: "A policy with an unknown key, or a bad path, pattern or expression, would check nothing.",
        }
        POLICY_MISTAKE = "fieldgate/policy-mistake" {
            class: Class::Advice,
            summary: "a FieldPolicy names fields that exist, and leaves no plain way around itself",
            why: "A rule on a misspelt field never fires, and nothing else would tell its author.",
        }
        RULES_SKIPPED = "fieldgate/rules-skipped" {
            class: Class::Advice,
            summary: "every rule that applies has run",
            why: "Some faults make later rules skip. If an action admits such a fault, it may hide others.",
        }
    }
}
