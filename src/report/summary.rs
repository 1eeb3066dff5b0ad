//! The counts at the end of a report.

use std::fmt;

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
}

impl Summary {
    pub(super) fn count(&mut self, result: &Judged) {
        self.judged += 1;
        self.denied += usize::from(!result.allowed);
        self.warned += usize::from(result.warnings.iter().any(|warning| !warning.is_unchecked));
        self.not_checked += usize::from(result.findings().any(|(_, finding)| finding.is_unchecked));
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { judged, denied, warned, skipped, not_checked, errors } = self;
        write!(
            f,
            "{judged} judged, {denied} denied, {warned} warned, {skipped} skipped, {not_checked} not checked"
        )?;
        match errors {
            0 => Ok(()),
            1 => f.write_str(", 1 error"),
            _ => write!(f, ", {errors} errors"),
        }
    }
}
