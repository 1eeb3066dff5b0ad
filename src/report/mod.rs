//! Verdicts on files and stored objects, for people and for machines.
//!
//! Results are written as they come, so that an audit need not remember the objects that are clean.

mod github;
mod json;
mod junit;
mod level;
mod name;
mod notes;
mod policy_report;
mod result;
mod sarif;
mod summary;
mod text;
mod writer;

use std::io::{self, Write};
use std::num::NonZeroUsize;

pub use notes::{Explanation, Notes};
pub use policy_report::{
    DEFAULT_REPORT_NAME, OMITTED_ANNOTATION, POLICY_REPORT, PolicyReport, PolicyReports, report_kind,
};
pub use result::{Judged, Skipped};
pub use summary::Summary;

use crate::engine::Rule;
use level::Level;
use name::printable;
use writer::Writer;

/// How a report is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people, like a compiler's messages
    #[default]
    Text,
    /// One JSON document
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// JUnit XML, a test for each object
    Junit,
    /// Workflow commands that annotate a pull request
    Github,
    /// A List of PolicyReports, one for each namespace, for dashboards
    #[value(name = "policyreport")]
    PolicyReport,
}

/// A report that is being written.
pub struct Report {
    format: Format,
    writer: Box<dyn Writer>,
    summary: Summary,
}

impl Report {
    /// An empty report. Formats that describe rules find them in `catalogue`.
    pub fn new(format: Format, catalogue: impl Iterator<Item = &'static Rule>) -> Self {
        let writer: Box<dyn Writer> = match format {
            Format::Text => Box::new(text::Text),
            Format::Json => Box::new(json::Json::default()),
            Format::Sarif => Box::new(sarif::Sarif::new(catalogue)),
            Format::Junit => Box::new(junit::Junit::default()),
            Format::Github => Box::new(github::Github),
            Format::PolicyReport => Box::new(PolicyReports::new(DEFAULT_REPORT_NAME, None)),
        };
        Self { format, writer, summary: Summary::default() }
    }

    /// The same report, which fills these in if PolicyReports are its format.
    pub fn with_policy_reports(self, reports: PolicyReports) -> Self {
        if self.format == Format::PolicyReport { Self { writer: Box::new(reports), ..self } } else { self }
    }

    /// Counts results without writing them.
    pub fn count(&mut self, results: &[Judged]) {
        results.iter().for_each(|result| self.summary.count(result));
    }

    /// Adds results. They all count, even if they cannot be written.
    pub fn add(&mut self, out: &mut dyn Write, results: &[Judged]) -> io::Result<()> {
        self.count(results);
        results.iter().try_for_each(|result| self.writer.result(out, result))
    }

    /// The counts so far.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// Writes what a person must see even if the report goes to a file.
    pub fn write_problems(&self, stderr: &mut dyn Write, notes: &Notes) -> io::Result<()> {
        if self.format == Format::Github {
            return Ok(());
        }
        notes.problems().try_for_each(|(level, problem)| text::write_problem(stderr, level, problem))
    }

    /// Ends the report.
    pub fn finish(&mut self, out: &mut dyn Write, notes: &Notes) -> io::Result<()> {
        (self.summary.skipped, self.summary.errors) = (notes.skipped.len(), notes.errors.len());
        self.summary.unchanged = NonZeroUsize::new(notes.unchanged);
        self.writer.finish(out, notes, &self.summary)
    }
}
