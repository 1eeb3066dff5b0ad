//! Jobs and CronJobs.

use super::cron;
use super::examples::{CRON_JOB, JOB};
use super::metadata::NAME;
use super::pod::{self, Template};
use super::selector::{self, SELECTS_TEMPLATE, Selector};
use super::subject::{Flag, Int32, Int64, Optional, Subject, Text};
use super::syntax::{not_negative, require};
use crate::engine::reader::{Place, Section, model};
use crate::engine::{Report, rules};

rules! {
    RESTART_POLICY = "kubernetes/job-restart-policy" {
        summary: "the Pods of a Job restart Never or OnFailure, and Never under a podFailurePolicy",
        why: "The default is Always, under which a Job would never end.",
        base: Some(JOB),
        failing: "spec: {template: {spec: {restartPolicy: null}}}",
        passing: "spec: {template: {spec: {restartPolicy: OnFailure}}}",
    }
    COUNTS = "kubernetes/job-counts" {
        summary: "a Job's counts and times are not negative, and an Indexed one has completions",
        why: "The completions are the number of indexes. Limits for each index need the mode Indexed.",
        base: Some(JOB),
        failing: "spec: {completionMode: Indexed, parallelism: 3}",
        passing: "spec: {completionMode: Indexed, parallelism: 3, completions: 3}",
    }
    GENERATED_SELECTOR = "kubernetes/job-selector" {
        summary: "a Job has a selector of its own only with manualSelector, and a CronJob's Jobs never do",
        why: "The API server generates a selector that no other Job shares.",
        base: Some(JOB),
        failing: "spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}}}",
        passing: "spec: {manualSelector: true, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}}}",
    }
    SCHEDULE = "kubernetes/cron-schedule" {
        summary: "a CronJob's schedule is five cron fields or a macro, and its zone is in timeZone",
        why: "Kubernetes has no field for seconds, no L or W, and no @reboot.",
        base: Some(CRON_JOB),
        failing: "spec: {schedule: '0 24 * * *'}",
        passing: "spec: {schedule: '0 0 * * *'}",
    }
}

/// The labels that the API server gives the Pods of a Job, and its selector.
pub const GENERATED_LABELS: [&str; 4] =
    ["controller-uid", "job-name", "batch.kubernetes.io/controller-uid", "batch.kubernetes.io/job-name"];

/// A Job's name becomes the value of a label.
const MAX_JOB_NAME: usize = 63;
/// A CronJob adds 11 characters to name a Job.
const MAX_CRON_JOB_NAME: usize = 52;

model! {
    struct Job<'a> {
        metadata: Section<'a, Metadata<'a>>,
        spec: Section<'a, JobSpec<'a>>,
    }
    struct Metadata<'a> {
        name: Text<'a>,
    }
    struct JobSpec<'a> {
        parallelism: Int32<'a>,
        completions: Int32<'a>,
        completion_mode: Text<'a> = "completionMode",
        active_deadline: Int64<'a> = "activeDeadlineSeconds",
        backoff_limit: Int32<'a> = "backoffLimit",
        backoff_limit_per_index: Int32<'a> = "backoffLimitPerIndex",
        time_to_live: Int32<'a> = "ttlSecondsAfterFinished",
        failure_policy: Place<'a> = "podFailurePolicy",
        manual_selector: Flag<'a> = "manualSelector",
        selector: Optional<'a, Selector<'a>>,
        template: Section<'a, Template<'a>>,
    }
    struct CronJob<'a> {
        metadata: Section<'a, Metadata<'a>>,
        spec: Section<'a, CronJobSpec<'a>>,
    }
    struct CronJobSpec<'a> {
        schedule: Text<'a>,
        time_zone: Text<'a> = "timeZone",
        starting_deadline: Int64<'a> = "startingDeadlineSeconds",
        successful_limit: Int32<'a> = "successfulJobsHistoryLimit",
        failed_limit: Int32<'a> = "failedJobsHistoryLimit",
        job: Section<'a, Job<'a>> = "jobTemplate",
    }
}

pub fn check_job(subject: &Subject<'_>, report: &mut Report) {
    let Job { metadata, spec } = subject.read::<Job<'_>>().model();
    // On an update, the stored default may stand in.
    check_spec(spec, subject.old.is_none(), report);
    match (spec.manual_selector.or(false), spec.selector.readable()) {
        // A stored Job has its generated selector.
        (Some(true), Some(None)) if subject.old.is_none() => {
            report.required(&SELECTS_TEMPLATE, &spec.selector, "manualSelector needs it");
        }
        (Some(true), Some(Some(own))) => {
            let is_sound = selector::check(own, report);
            if is_sound {
                selector::check_match(own, spec.template.labels(), report);
            }
        }
        (Some(false), written) => {
            check_name_length(&metadata.name, MAX_JOB_NAME, report);
            let mut labels = written.flatten().into_iter().flat_map(|own| own.labels.entries());
            if labels.any(|label| !GENERATED_LABELS.contains(&label.key())) {
                report.invalid(&GENERATED_SELECTOR, &spec.selector, "needs manualSelector: true");
            }
        }
        _ => {}
    }
}

pub fn check_cron_job(subject: &Subject<'_>, report: &mut Report) {
    let CronJob { metadata, spec } = subject.read::<CronJob<'_>>().model();
    if !subject.is_live {
        check_name_length(&metadata.name, MAX_CRON_JOB_NAME, report);
    }
    check_schedule(subject, spec, report);
    not_negative(&COUNTS, &spec.starting_deadline, report);
    not_negative(&COUNTS, &spec.successful_limit, report);
    not_negative(&COUNTS, &spec.failed_limit, report);

    let job = &spec.job.spec;
    check_spec(job, false, report);
    if job.completion_mode.get() == Some("Indexed") && job.completions.is_absent() {
        report.required(&COUNTS, &job.completions, "the mode Indexed needs it");
    }
    if job.selector.is_present() {
        report.invalid(&GENERATED_SELECTOR, &job.selector, "is generated for each Job");
    }
    if job.manual_selector.get() == Some(true) {
        report.not_supported(&GENERATED_SELECTOR, &job.manual_selector, &["false"]);
    }
}

fn check_name_length(name: &Text<'_>, max: usize, report: &mut Report) {
    if name.get().is_some_and(|name| name.len() > max) {
        report.invalid(&NAME, name, format!("must have at most {max} characters"));
    }
}

fn check_schedule(subject: &Subject<'_>, spec: &CronJobSpec<'_>, report: &mut Report) {
    require(&SCHEDULE, &spec.schedule, report);
    if let Some(schedule) = spec.schedule.non_empty() {
        // A CronJob from before timeZone may keep its zone in the schedule.
        let had_zone = subject.old.is_some_and(|old| old.text_at(&["spec", "schedule"]).contains("TZ"));
        if schedule.contains("TZ") && (!had_zone || spec.time_zone.is_present()) {
            report.invalid(&SCHEDULE, &spec.schedule, "must not name a time zone; use spec.timeZone");
        } else if let Err(detail) = cron::check(schedule) {
            report.invalid(&SCHEDULE, &spec.schedule, detail);
        }
    }
    if spec.time_zone.get().is_some_and(|zone| zone.is_empty() || zone.eq_ignore_ascii_case("local")) {
        report.invalid(&SCHEDULE, &spec.time_zone, "must be a zone such as Europe/Paris, or be left out");
    }
}

fn check_spec(spec: &JobSpec<'_>, is_new_job: bool, report: &mut Report) {
    let JobSpec { parallelism, completions, backoff_limit, backoff_limit_per_index, time_to_live, .. } = spec;
    for count in [parallelism, completions, backoff_limit, backoff_limit_per_index, time_to_live] {
        not_negative(&COUNTS, count, report);
    }
    not_negative(&COUNTS, &spec.active_deadline, report);
    match spec.completion_mode.or("NonIndexed") {
        // Without either count, both are 1.
        Some("Indexed") if is_new_job && completions.is_absent() && parallelism.is_present() => {
            report.required(&COUNTS, completions, "the mode Indexed needs it");
        }
        Some("NonIndexed") if backoff_limit_per_index.is_present() => {
            report.invalid(&COUNTS, backoff_limit_per_index, "needs completionMode: Indexed");
        }
        _ => {}
    }

    let restart_policy = &spec.template.spec.restart_policy;
    match restart_policy.non_empty_or("Always") {
        Some("Always") => {
            report.required(&RESTART_POLICY, restart_policy, "must be Never or OnFailure");
        }
        Some("OnFailure") if spec.failure_policy.value().is_some() => {
            report.invalid(&RESTART_POLICY, restart_policy, "must be Never beside a podFailurePolicy");
        }
        _ => {}
    }
    pod::check_template(&spec.template, report);
}
