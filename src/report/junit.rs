//! JUnit XML: a suite for each file, and a test for each object.

use std::collections::BTreeMap;
use std::io::{self, Write};

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::result::Cause;
use super::{Judged, Level, Notes, Summary, Writer, printable};

const NAME: &str = "fieldgate";

#[derive(Default)]
pub struct Junit {
    suites: BTreeMap<String, Vec<TestCase>>,
    /// The stored objects of each kind that have no findings. They share one test, as there may be millions.
    clean: BTreeMap<String, usize>,
}

impl Junit {
    fn add(&mut self, suite: &str, mut case: TestCase) {
        let suite = printable(suite).to_string();
        case.set_classname(&suite);
        self.suites.entry(suite).or_default().push(case);
    }
}

impl Writer for Junit {
    fn result(&mut self, _: &mut dyn Write, result: &Judged) -> io::Result<()> {
        if result.file.is_none() && result.findings().next().is_none() {
            *self.clean.entry(result.kind.clone()).or_default() += 1;
            return Ok(());
        }
        let mut status = TestCaseStatus::success();
        if let Some(first) = result.causes.first() {
            status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            status.set_type(printable(&first.rule).to_string()).set_message(first.to_string());
            status.set_description(lines(result, &result.causes));
        }
        let mut case = TestCase::new(result.to_string(), status);
        if !result.warnings.is_empty() {
            case.set_system_out(lines(result, &result.warnings));
        }
        self.add(result.file.as_deref().unwrap_or(&result.kind), case);
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write, notes: &Notes, _: &Summary) -> io::Result<()> {
        for (kind, count) in std::mem::take(&mut self.clean) {
            self.add(&kind, TestCase::new(format!("{count} without findings"), TestCaseStatus::success()));
        }
        for (level, problem) in notes.problems() {
            let mut status = match level {
                Level::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
                Level::Warning => TestCaseStatus::skipped(),
            };
            status.set_message(&problem.message);
            self.add(problem.file.as_deref().unwrap_or(NAME), TestCase::new(problem.to_string(), status));
        }

        let mut report = Report::new(NAME);
        for (name, cases) in std::mem::take(&mut self.suites) {
            let mut suite = TestSuite::new(name);
            suite.add_test_cases(cases);
            report.add_test_suite(suite);
        }
        out.write_all(report.to_string().map_err(io::Error::other)?.as_bytes())
    }
}

fn lines(result: &Judged, findings: &[Cause]) -> String {
    findings.iter().map(|cause| result.line(cause)).collect::<Vec<_>>().join("\n")
}
