//! The report of `check` and `audit`.

use super::outcome::{Exit, Outcome, print};
use crate::apiserver::CATALOGUE;
use crate::engine::builtin;
use crate::packs::Pack;
use crate::report::{Format, Notes, Report};
use crate::rule_sources::EngineArgs;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct ReportArgs {
    /// The format of the report
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: Format,
}

impl ReportArgs {
    /// An empty report, which can explain the rules that are in use.
    pub fn start(&self, rules: &EngineArgs) -> Report {
        Report::new(
            self.output,
            rules.packs().chain([&CATALOGUE]).flat_map(Pack::rules).chain(builtin::RULES.iter().copied()),
        )
    }
}

/// Ends a report, and tells how the command came out.
pub fn finish(mut report: Report, notes: &Notes) -> Outcome {
    // There is nowhere left to complain of a standard error that cannot be written.
    let _ = report.write_problems(&mut anstream::stderr().lock(), notes);
    print(|out| report.finish(out, notes))?;
    Ok(match report.summary().denied {
        _ if !notes.errors.is_empty() => Exit::Unusable,
        0 => Exit::Success,
        _ => Exit::Denied,
    })
}
