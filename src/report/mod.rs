//! Verdicts on files and stored objects, for people and for machines.
//!
//! Results are written as they come, so that an audit need not remember the objects that are clean.

mod github;
mod json;
mod junit;
mod result;
mod sarif;
mod summary;
mod text;

use std::io::{self, Write};

pub use result::{Judged, Skipped};
pub use summary::Summary;

use crate::engine::Rule;
use crate::field::text::Printable;
use crate::manifest::Problem;

/// `PATH_MAX`: no real file or object name is cut.
const MAX_SHOWN_NAME: usize = 4096;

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
}

/// All that a run has to say beside its results.
#[derive(Default)]
pub struct Notes {
    /// What no rule applies to.
    pub skipped: Vec<Skipped>,
    /// What could not be judged.
    pub errors: Vec<Problem>,
    /// What looks like a mistake, but is no rule's concern.
    pub warnings: Vec<Problem>,
}

impl Notes {
    fn problems(&self) -> impl Iterator<Item = (Level, &Problem)> {
        Level::pair(&self.errors, &self.warnings)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    Error,
    Warning,
}

impl Level {
    fn pair<'a, T>(errors: &'a [T], warnings: &'a [T]) -> impl Iterator<Item = (Self, &'a T)> {
        errors.iter().map(|it| (Self::Error, it)).chain(warnings.iter().map(|it| (Self::Warning, it)))
    }

    fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

/// One format.
trait Writer {
    fn result(&mut self, out: &mut dyn Write, result: &Judged) -> io::Result<()>;

    fn finish(&mut self, out: &mut dyn Write, notes: &Notes, summary: &Summary) -> io::Result<()>;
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
        };
        Self { format, writer, summary: Summary::default() }
    }

    /// Adds results. They all count, even if they cannot be written.
    pub fn add(&mut self, out: &mut dyn Write, results: &[Judged]) -> io::Result<()> {
        results.iter().for_each(|result| self.summary.count(result));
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
        self.writer.finish(out, notes, &self.summary)
    }
}

fn printable(name: &str) -> Printable<'_> {
    Printable::new(name, MAX_SHOWN_NAME)
}
