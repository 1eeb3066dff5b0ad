//! The user's overrides of what a violation leads to.

use std::str::FromStr;

use wildmatch::WildMatch;

use super::{Action, Class, RuleRef};
use crate::field::text::Quoted;

/// The start of the ids under which the engine itself speaks.
const OWN_RULES: &str = "fieldgate/";

/// One `GLOB=ACTION`.
#[derive(Clone, Debug)]
pub struct ActionOverride {
    rules: WildMatch,
    /// Whether the glob names nothing, as `*` does.
    is_catch_all: bool,
    action: Action,
}

impl ActionOverride {
    /// Whether the glob covers the whole of this rule id.
    ///
    /// A catch-all leaves fieldgate's own rules alone. Those about policies must hold during a rollout too, and the
    /// others never lead to more than the pack or policy that they are reported for.
    pub fn matches(&self, id: &str) -> bool {
        !(self.is_catch_all && id.starts_with(OWN_RULES)) && self.rules.matches(id)
    }

    /// The glob.
    pub fn glob(&self) -> String {
        self.rules.to_string()
    }
}

impl FromStr for ActionOverride {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (glob, name) = text
            .rsplit_once('=')
            .filter(|(glob, _)| !glob.trim().is_empty())
            .ok_or("expected GLOB=ACTION, as in 'hazelcast/*-exists=warn'")?;
        let action = [Action::Deny, Action::Warn, Action::Audit, Action::Off]
            .into_iter()
            .find(|action| action.as_str().eq_ignore_ascii_case(name.trim()))
            .ok_or("the action must be deny, warn, audit or off")?;
        let is_catch_all = !glob.contains(char::is_alphanumeric);
        Ok(Self { rules: WildMatch::new(glob.trim()), is_catch_all, action })
    }
}

/// Overrides by rule id. The last one that matches wins.
#[derive(Clone, Debug, Default)]
pub struct Actions(pub Vec<ActionOverride>);

impl Actions {
    /// What a violation of `rule` leads to. No override makes advice deny.
    pub fn of(&self, rule: &RuleRef) -> Action {
        let chosen =
            self.0.iter().rfind(|entry| entry.matches(&rule.id)).map_or(rule.action, |entry| entry.action);
        if rule.class == Class::Advice { chosen.min(Action::Warn) } else { chosen }
    }

    /// A warning for each override that could be left out without changing what any of `rules` leads to.
    pub fn without_effect(&self, rules: &[RuleRef]) -> Vec<String> {
        let (mut warnings, mut effective) = (Vec::new(), Vec::new());
        for (position, entry) in self.0.iter().enumerate() {
            let later = &self.0[position + 1..];
            let others = Self([effective.as_slice(), later].concat());
            let matched: Vec<&RuleRef> = rules.iter().filter(|rule| entry.matches(&rule.id)).collect();
            let why = if matched.is_empty() {
                "matches no rule"
            } else if matched.iter().all(|rule| later.iter().any(|other| other.matches(&rule.id))) {
                "has no effect, as a later --action overrides it for every rule that it matches"
            } else if matched.iter().any(|rule| self.of(rule) != others.of(rule)) {
                effective.push(entry.clone());
                continue;
            } else if entry.action == Action::Deny && matched.iter().all(|rule| rule.class == Class::Advice) {
                "has no effect, as it matches only advice, which never denies"
            } else {
                "has no effect, as the rules that it matches have that action anyway"
            };
            warnings.push(format!("--action {} {why}", Quoted(&entry.glob())));
        }
        warnings
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::builtin;

    fn actions(overrides: &[&str]) -> Actions {
        Actions(overrides.iter().map(|text| text.parse().unwrap()).collect())
    }

    #[test]
    fn only_a_glob_that_names_them_reaches_the_engines_own_rules() {
        let cases = [
            ("*=audit", Action::Deny),
            ("*/*=off", Action::Deny),
            ("fieldgate/*=warn", Action::Warn),
            ("*/policy-valid=off", Action::Off),
        ];
        for (text, expected) in cases {
            assert_eq!(actions(&[text]).of(&(&builtin::POLICY_VALID).into()), expected, "{text}");
        }
    }

    #[test]
    fn an_override_without_effect_is_named_with_its_reason() {
        let rule = |id: &'static str, class, action| RuleRef { id: id.into(), class, action };
        let rules = [rule("p/a", Class::State, Action::Deny), rule("p/hint", Class::Advice, Action::Warn)];
        let cases: [(&[&str], &[&str]); 7] = [
            (&["*=audit", "p/a=deny"], &[]),
            (&["q/*=warn"], &["\"q/*\" matches no rule"]),
            (&["p/a=deny", "*=audit"], &["\"p/a\" has no effect, as a later"]),
            (&["p/a=warn", "p/a=warn"], &["as a later"]),
            (&["p/hint=deny"], &["only advice"]),
            (&["p/a=deny"], &["anyway"]),
            (&["*=off", "p/a=off"], &["\"p/a\" has no effect, as the rules"]),
        ];
        for (overrides, expected) in cases {
            let warnings = actions(overrides).without_effect(&rules);
            assert_eq!(warnings.len(), expected.len(), "{overrides:?}: {warnings:?}");
            assert!(
                warnings.iter().zip(expected).all(|(warning, words)| warning.contains(words)),
                "{warnings:?}"
            );
        }
    }
}
