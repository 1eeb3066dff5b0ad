//! `audit --write-reports`: keeping the reports, and each policy's count of violators, in the cluster.
//!
//! Only what has changed is written, so a quiet cluster's etcd sees no write at all.

use std::fmt;

use futures_util::TryStreamExt;
use serde_json::json;

use crate::cluster::{Cluster, Detail, Error, Failure, Selection};
use crate::engine::Kind;
use crate::json::{Document, Nulls, Value};
use crate::manifest::Problem;
use crate::policy;
use crate::report::{Notes, OMITTED_ANNOTATION, POLICY_REPORT, PolicyReport, PolicyReports, report_kind};

const FIELD_MANAGER: &str = "fieldgate-audit";
const NAMESPACE: Kind<'static> = Kind::new("", "v1", "Namespace");

/// What became of the reports.
#[derive(Default)]
pub struct Tally {
    written: usize,
    unchanged: usize,
    deleted: usize,
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "reports: {} written, {} unchanged, {} deleted", self.written, self.unchanged, self.deleted)
    }
}

pub struct Publisher<'a> {
    pub cluster: &'a Cluster,
    pub reports: &'a PolicyReports,
    pub tally: Tally,
}

impl Publisher<'_> {
    /// Writes the reports that differ from the stored ones. One that fails does not hold up the others.
    pub async fn write_reports(&mut self, notes: &mut Notes) {
        for report in self.reports.iter() {
            match self.write(&report).await {
                Ok(()) => {}
                Err(error) if error.is_not_installed() => {
                    let kind = report_kind(report.namespace);
                    note(&mut notes.warnings, format_args!("{kind} is not installed, so none is written"));
                }
                Err(_) if self.is_going(report.namespace).await => {}
                Err(error) => note(&mut notes.errors, error),
            }
        }
    }

    async fn write(&mut self, report: &PolicyReport<'_>) -> Result<(), Error> {
        let (kind, name) = (report_kind(report.namespace), self.reports.name());
        let stored = self.cluster.get(&kind, report.namespace, name).await?;
        if stored.is_some_and(|stored| says_the_same(stored.root(), report)) {
            self.tally.unchanged += 1;
        } else {
            self.cluster.apply(FIELD_MANAGER, &kind, report.namespace, name, report).await?;
            self.tally.written += 1;
        }
        Ok(())
    }

    /// Whether a namespace has gone or is being deleted, so that it takes no new object.
    async fn is_going(&self, namespace: &str) -> bool {
        let is_terminating =
            |stored: Document| stored.root().descend(&["metadata", "deletionTimestamp"]).is_some();
        let stored = self.cluster.get_as(Detail::Metadata, &NAMESPACE, "", namespace).await;
        !namespace.is_empty() && stored.is_ok_and(|stored| stored.is_none_or(is_terminating))
    }

    /// Deletes our reports from the namespaces in which nothing is judged any more.
    pub async fn delete_stale_reports(&mut self, notes: &mut Notes) {
        match self.delete_stale().await {
            Err(error) if !error.is_not_installed() => note(&mut notes.errors, error),
            _ => {}
        }
    }

    async fn delete_stale(&mut self) -> Result<(), Error> {
        let name = self.reports.name();
        let ours = Selection {
            name: Some(name.to_owned()),
            detail: Detail::Metadata,
            ..Selection::all(&POLICY_REPORT)
        };
        let pages: Vec<_> = self.cluster.pages(ours).try_collect().await?;
        for stored in pages.iter().flat_map(|page| &page.objects) {
            let namespace = stored.root().text_at(&["metadata", "namespace"]);
            if !self.reports.covers(namespace) && omitted(stored.root()).is_some() {
                unless_gone(self.cluster.delete(&POLICY_REPORT, namespace, name).await)?;
                self.tally.deleted += 1;
            }
        }
        Ok(())
    }

    /// Sets `status.violators` of a stored policy. Where the audit is not complete for it, the old count goes.
    pub async fn count_violators(&self, stored: Value<'_>, is_complete: bool, notes: &mut Notes) {
        let name = stored.text_at(&["metadata", "name"]);
        let count = is_complete.then(|| self.reports.violators(name));
        if stored.descend(&["status", "violators"]).and_then(Value::as_integer) == count {
            return;
        }
        let written =
            self.cluster.merge_status(FIELD_MANAGER, &policy::KIND, name, json!({"violators": count})).await;
        if let Err(error) = unless_gone(written) {
            note(&mut notes.errors, error);
        }
    }
}

fn says_the_same(stored: Value<'_>, report: &PolicyReport<'_>) -> bool {
    let Some(wanted) = serde_json::to_string(report).ok().and_then(|text| Document::parse(text).ok()) else {
        return false;
    };
    let is_same =
        |key| stored.get(key).zip(wanted.root().get(key)).is_some_and(|(a, b)| a.same_as(b, Nulls::Present));
    is_same("summary") && is_same("results") && omitted(stored) == omitted(wanted.root())
}

/// Every report of ours has this annotation.
fn omitted(report: Value<'_>) -> Option<&str> {
    report.descend(&["metadata", "annotations", OMITTED_ANNOTATION])?.as_str()
}

fn unless_gone(result: Result<(), Error>) -> Result<(), Error> {
    result.or_else(|error| if error.failure == Failure::NoObject { Ok(()) } else { Err(error) })
}

/// A missing permission would otherwise be reported for each namespace.
fn note(problems: &mut Vec<Problem>, what: impl fmt::Display) {
    let problem = Problem::new(what.to_string());
    if !problems.contains(&problem) {
        problems.push(problem);
    }
}
