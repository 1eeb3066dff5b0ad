//! The answer to a request.

use super::{Finding, Kind};

/// The findings on one request, sorted by what they lead to, each list in the order of the rules.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    /// The kind whose rules ran, or `None` if nothing matched. For a write to `/scale` it is the parent's.
    pub judged_as: Option<Kind<'static>>,
    /// Why the write is denied. It is allowed if there is none.
    pub causes: Vec<Finding>,
    /// What the writer is told.
    pub warnings: Vec<Finding>,
    /// What only logs, metrics and the audit log are told. Offline, these are warnings too.
    pub audited: Vec<Finding>,
    /// How many more findings there were than a report keeps.
    pub omitted: usize,
}

impl Verdict {
    /// A denial for one reason.
    pub fn denied(cause: Finding) -> Self {
        Self { causes: vec![cause], ..Self::default() }
    }

    /// Whether the write may go ahead.
    pub fn is_allowed(&self) -> bool {
        self.causes.is_empty()
    }
}
