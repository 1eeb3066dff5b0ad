//! The user's overrides of what a violation leads to.

use std::str::FromStr;

use wildmatch::WildMatch;

use super::{Action, Class, RuleRef};

/// One `GLOB=ACTION`.
#[derive(Clone, Debug)]
pub struct ActionOverride {
    rules: WildMatch,
    action: Action,
}

impl ActionOverride {
    /// Whether the glob covers the whole of this rule id.
    pub fn matches(&self, id: &str) -> bool {
        self.rules.matches(id)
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
        Ok(Self { rules: WildMatch::new(glob.trim()), action })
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
}
