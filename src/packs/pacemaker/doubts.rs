//! How far the features of a CIB that are outside the model put the findings in doubt.

use crate::engine::{Action, Class, Rule, RuleRef};

/// What those features could set right. A configuration that is inside the model has no doubts.
#[derive(Clone, Copy, Default)]
pub struct Doubts {
    /// Whether there is such a feature at all, so that the dry run could be wrong.
    pub about_the_dry_run: bool,
    /// Whether there may be further nodes, or a reason why a resource need not start.
    pub about_bans: bool,
    /// Whether a group may not be ordered after all.
    pub about_groups: bool,
}

/// The rule, which only warns if its finding is in doubt.
pub fn weighed(rule: &'static Rule, is_in_doubt: bool) -> RuleRef {
    if is_in_doubt {
        RuleRef { class: Class::Advice, action: Action::Warn, ..rule.into() }
    } else {
        rule.into()
    }
}
