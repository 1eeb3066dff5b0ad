//! The rules of the library's policies, with examples that are taken from their tests.

use std::sync::LazyLock;

use super::tried::{Error, Tried};
use crate::cli::test::case::Case;
use crate::engine::{Action, Engine, Rule, Settings, Validator};
use crate::json::{Document, Value};
use crate::kinds::{DEFAULT_NAMESPACE, Kinds, Scopes};
use crate::packs::Example;
use crate::policy::{Policy, library};

/// A policy that does not compile is left out. The library's tests rule that out.
static POLICIES: LazyLock<Vec<(&library::Entry, Policy)>> =
    LazyLock::new(|| library::ALL.iter().filter_map(|entry| Some((entry, entry.compile().ok()?))).collect());

static RULES: LazyLock<Vec<LibraryRule>> = LazyLock::new(|| {
    let mut rules = Vec::new();
    for (entry, policy) in POLICIES.iter() {
        for documented in policy.documented_rules() {
            let (summary, why) =
                (documented.summary.unwrap_or_default(), documented.description.unwrap_or_default());
            let rule =
                Rule { id: &documented.id.id, class: documented.id.class, summary, why, ..Rule::DEFAULT };
            rules.push(LibraryRule { entry, policy, rule, action: documented.id.action });
        }
    }
    rules
});

/// A rule of a policy, in the terms of a pack's.
pub struct LibraryRule {
    pub entry: &'static library::Entry,
    pub policy: &'static Policy,
    pub rule: Rule,
    pub action: Action,
}

pub fn rules() -> impl Iterator<Item = &'static LibraryRule> {
    RULES.iter()
}

impl LibraryRule {
    /// The first case that expects a finding of this rule, and the first that expects none of any.
    pub fn examples(&self) -> Result<[Tried; 2], Error> {
        let mut tests: serde_json::Value = serde_saphyr::from_str(&self.entry.tests())?;
        // Merge keys shuffle the members, and two examples should differ only where it matters.
        tests.sort_all_objects();
        let tests = Document::parse(tests.to_string())?;
        let name = self.rule.id.split_once('/').map_or("", |(_, name)| name);
        let failing = Case::all(tests.root()).find(|case| case.expected_rules().any(|rule| rule == name));
        let passing = Case::all(tests.root()).find(|case| case.expected_rules().next().is_none());
        let (failing, passing) =
            failing.zip(passing).ok_or_else(|| format!("{} lacks an example", self.rule.id))?;
        Ok([self.try_out(&failing)?, self.try_out(&passing)?])
    }

    fn try_out(&self, case: &Case<'_>) -> Result<Tried, Error> {
        let engine = Engine::new(vec![self.policy.clone().into_validator()], Settings::default());
        let scopes = Scopes { kinds: &Kinds::default(), default_namespace: DEFAULT_NAMESPACE };
        let verdict = case.judge(&engine, scopes).map_err(|fault| fault.to_string())?;
        let json = |key| case.written().get(key).map_or("null", Value::raw);
        let mut example = Example {
            object: serde_json::from_str(json("object"))?,
            old: serde_json::from_str(json("oldObject"))?,
            with: serde_json::from_str::<Option<_>>(json("with"))?.unwrap_or_default(),
            flags: vec!["--library".to_owned(), self.entry.name.to_owned()],
            ..Example::default()
        };
        if case.written().text_at(&["operation"]) == "DELETE" {
            example.flags.push("--delete".to_owned());
        }
        Ok(Tried { example, verdict, looks_objects_up: !self.policy.indexes().is_empty() })
    }
}
