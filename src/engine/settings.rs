//! The user's choices that hold for every validator.

use super::{Action, Actions, Finding, Standing, Validator};

/// What a rule does when a lookup that it needs fails.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum OnLookupError {
    /// Skip the rule, with a warning.
    #[default]
    Warn,
    /// Deny the write.
    Deny,
}

/// The user's choices that hold for every validator.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Overrides of what rules lead to.
    pub actions: Actions,
    /// What a failed lookup leads to.
    pub on_lookup_error: OnLookupError,
}

impl Settings {
    /// The most that a rule of this validator leads to, after the overrides.
    pub fn strongest_action(&self, validator: &dyn Validator) -> Action {
        validator.rules().iter().map(|rule| self.actions.of(rule)).max().unwrap_or(Action::Off)
    }

    /// Whether some rule of this validator leads to a denial, after the overrides.
    pub fn can_deny(&self, validator: &dyn Validator) -> bool {
        self.strongest_action(validator) == Action::Deny
    }

    /// What a finding leads to.
    pub(super) fn action_of(&self, finding: &Finding) -> Action {
        let may_deny = match finding.standing {
            Standing::Violated => true,
            Standing::LookupFailed => self.on_lookup_error == OnLookupError::Deny,
            Standing::Ratcheted | Standing::Excepted | Standing::Unchecked => false,
        };
        self.actions.of(&finding.rule).min(if may_deny { Action::Deny } else { Action::Warn })
    }
}
