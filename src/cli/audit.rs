//! `fieldgate audit`: what the webhook would say to the objects that a cluster already stores.

use super::outcome::{Outcome, print};
use super::reporting::{ReportArgs, finish};
use crate::offline::audit;
use crate::report::Notes;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    audit: audit::Args,

    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: Args) -> Outcome {
    let mut notes = Notes::default();
    let mut report = args.report.start(&args.audit.engine);
    audit::run(&args.audit, &mut notes, &mut |results| print(|out| report.add(out, results)))?;
    finish(report, &notes)
}
