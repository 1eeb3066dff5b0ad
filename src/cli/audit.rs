//! `fieldgate audit`: what the webhook would say to the objects that a cluster already stores.

use super::outcome::{Exit, Outcome, print};
use super::reporting::{ReportArgs, finish};
use crate::field::names::is_dns1123_subdomain;
use crate::offline::audit::{self, Audit};
use crate::report::{DEFAULT_REPORT_NAME, Judged, Notes, PolicyReports, Report};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    audit: audit::Args,

    #[command(flatten)]
    report: ReportArgs,

    /// Keep the PolicyReports, and each stored policy's count of violators, in the cluster; print only counts
    #[arg(long, conflicts_with = "output")]
    write_reports: bool,

    /// The name of each PolicyReport
    #[arg(long, value_name = "NAME", default_value = DEFAULT_REPORT_NAME, value_parser = object_name)]
    report_name: String,
}

pub fn run(args: Args) -> Outcome {
    let mut notes = Notes::default();
    let policy_reports = || PolicyReports::new(&args.report_name, args.audit.namespace.as_deref());
    let mut report = args.report.start(&args.audit.engine).with_policy_reports(policy_reports());
    let Some(audit) = Audit::open(&args.audit, &mut notes) else { return finish(report, &notes) };
    if args.write_reports {
        return write_reports(&audit, policy_reports(), report, notes);
    }
    audit.run(&mut notes, &mut |results| print(|out| report.add(out, results)))?;
    finish(report, &notes)
}

/// Violations are what it is there to record, so they do not make it fail.
fn write_reports(
    audit: &Audit<'_>,
    mut reports: PolicyReports,
    mut counts: Report,
    mut notes: Notes,
) -> Outcome {
    // With only some of the rules, the reports would say that violations have gone.
    if notes.errors.is_empty() {
        let mut collect = |results: &[Judged]| {
            counts.count(results);
            results.iter().try_for_each(|result| reports.add(result))
        };
        let failed_kinds = audit.run(&mut notes, &mut collect)?;
        let tally = audit.publish(&reports, &failed_kinds, &mut notes);
        print(|out| writeln!(out, "{tally}"))?;
    }
    let exit = finish(counts, &notes)?;
    Ok(if exit == Exit::Denied { Exit::Success } else { exit })
}

fn object_name(name: &str) -> Result<String, &'static str> {
    if is_dns1123_subdomain(name) { Ok(name.to_owned()) } else { Err("not the name of an object") }
}
