//! `fieldgate check`: the webhook's verdict on files.

use super::outcome::{Exit, Outcome, print};
use super::reporting::{ReportArgs, finish};
use crate::offline::check;
use crate::report::Notes;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    check: check::Args,

    #[command(flatten)]
    report: ReportArgs,

    /// Also exit 1 for a warning, or for a rule that was not checked
    #[arg(long)]
    strict: bool,
}

pub fn run(args: Args) -> Outcome {
    if args.check.all_paths().filter(|path| path.as_os_str() == "-").count() > 1 {
        return Err("standard input (-) can be read only once".into());
    }
    let mut notes = Notes::default();
    let results = check::run(&args.check, &mut notes)?;
    let mut report = args.report.start(&args.check.engine);
    print(|out| report.add(out, &results))?;
    let has_warnings = report.summary().has_warnings() || !notes.warnings.is_empty();
    let exit = finish(report, &notes)?;
    Ok(if args.strict && has_warnings { exit.max(Exit::Denied) } else { exit })
}
