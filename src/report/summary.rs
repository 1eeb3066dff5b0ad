//! The counts at the end of a report.

use std::fmt;
use std::num::NonZeroUsize;

use super::Judged;

/// Numbers of objects, and of errors.
#[derive(Default, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    /// Those that have rules.
    pub judged: usize,
    /// Those with a cause.
    pub denied: usize,
    warned: usize,
    pub(super) skipped: usize,
    not_checked: usize,
    pub(super) errors: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) unchanged: Option<NonZeroUsize>,
}

impl Summary {
    /// Whether an object has a warning, or a rule that was not checked.
    pub fn has_warnings(&self) -> bool {
        self.warned + self.not_checked > 0
    }

    pub(super) fn count(&mut self, result: &Judged) {
        self.judged += 1;
        self.denied += usize::from(!result.allowed);
        self.warned += usize::from(result.warnings.iter().any(|warning| !warning.is_unchecked()));
        self.not_checked += usize::from(result.findings().any(|(_, finding)| finding.is_unchecked()));
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { judged, denied, warned, skipped, not_checked, errors, unchanged } = self;
        write!(
            f,
            "{judged} judged, {denied} denied, {warned} warned, {skipped} skipped, {not_checked} not checked"
        )?;
        if let Some(count) = unchanged {
            write!(f, ", {count} unchanged")?;
        }
        match errors {
            0 => Ok(()),
            1 => f.write_str(", 1 error"),
            _ => write!(f, ", {errors} errors"),
        }
    }
}
