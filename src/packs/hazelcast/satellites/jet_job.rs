//! Jet jobs, and their snapshots.

use super::setting::Shape::{AnyText, Block, Flag};
use super::setting::{Setting, TEXT};
use super::subject::{Baseline, History, SPEC_IMMUTABLE, Subject};
use crate::engine::reader::{Place, Section, model};
use crate::engine::{Class, Kind, Report, rules};
use crate::json::{Type, Value};
use crate::packs::hazelcast::model::{JetBucket, Text};
use crate::packs::hazelcast::release::{Release, V5_19};

/// The state of a job that names none, and also the phase of one that runs.
const RUNNING: &str = "Running";

const JOB: Option<&str> = Some(
    "{apiVersion: hazelcast.com/v1alpha1, kind: JetJob, metadata: {name: etl},
      spec: {hazelcastResourceName: cache, jarName: etl.jar}}",
);

rules! {
    STARTS_RUNNING = "hazelcast/job-starts-running" {
        summary: "a new JetJob has the state Running",
        why: "Only a job that has been submitted can be suspended, restarted or canceled. `audit` leaves this \
              rule out, as a stored job may be in any state.",
        base: JOB,
        failing: "spec: {state: Suspended}",
        passing: "spec: {state: Running}",
    }
    BUCKET_SECRET_EXISTS = "hazelcast/job-bucket-secret-exists" {
        summary: "the Secret for a JetJob's bucket exists",
        why: "The job's JAR cannot be downloaded without its credentials.",
        base: JOB,
        given: "with: [{apiVersion: v1, kind: Secret, metadata: {name: jobs-bucket}}]",
        failing: "spec: {bucketConfig: {bucketURI: 's3://jobs', secretName: bucket}}",
        passing: "spec: {bucketConfig: {bucketURI: 's3://jobs', secretName: jobs-bucket}}",
    }
    STATE_FINAL = "hazelcast/job-state-final" {
        class: Class::Transition,
        summary: "a JetJob that has ended keeps its state",
        why: "Once its phase is Completing, Completed or ExecutionFailed, there is nothing left to steer.",
        base: JOB,
        given: "old: {status: {phase: Completed}}",
        failing: "spec: {state: Restarted}",
        passing: "spec: {state: Running}",
    }
    STATE_NEEDS_RUNNING = "hazelcast/job-state-needs-running" {
        class: Class::Transition,
        summary: "only a running JetJob is suspended, restarted or canceled",
        why: "In any other phase the operator can only resume it.",
        base: JOB,
        given: "old: {spec: {state: Suspended}, status: {phase: Suspended}}",
        failing: "spec: {state: Canceled}",
        passing: "spec: {state: Running}",
    }
    IMMUTABLE = "hazelcast/job-immutable" {
        class: Class::Transition,
        summary: "a JetJob keeps its name, cluster, JAR, main class, bucket and first snapshot",
        why: "They are used when the job is submitted. From 5.19 on, `initialSnapshotResourceName` may be removed.",
        base: JOB,
        given: "old: {}",
        failing: "spec: {jarName: etl-2.jar}",
        passing: "spec: {state: Suspended}",
    }
}

const FIXED: &[Setting] = &[
    ("name", TEXT),
    ("hazelcastResourceName", TEXT),
    ("jarName", TEXT),
    ("mainClass", TEXT),
    ("remoteURL", AnyText),
];
const FIRST_SNAPSHOT: Setting = ("initialSnapshotResourceName", TEXT);
const BUCKET: Setting =
    ("bucketConfig", Block(&[("bucketURI", TEXT), ("secretName", TEXT), ("secret", TEXT)]));

const SNAPSHOT: &[Setting] = &[("name", TEXT), ("jetJobResourceName", TEXT), ("cancelJob", Flag(false))];

model! {
    struct Job<'a> {
        state: Text<'a>,
        bucket: Section<'a, JetBucket<'a>> = "bucketConfig",
    }
}

pub fn check(subject: &Subject<'_, '_>, report: &mut Report) {
    let settings = [FIXED, &[FIRST_SNAPSHOT, BUCKET, ("state", TEXT)]].concat();
    subject.compare(&settings, Baseline::LastApplied, report, |history, report| {
        check_unchanged(history, subject.release, report);
    });
    let job: Section<'_, Job<'_>> = subject.context.read_quietly(subject.spec);
    subject.context.references.must_exist(
        &BUCKET_SECRET_EXISTS,
        &Kind::SECRET,
        job.bucket.credentials(),
        report,
    );
    match subject.request.old {
        Some(stored) => check_state_change(&job.state, stored, report),
        None if !subject.request.is_audit && job.state.non_empty().is_some_and(|state| state != RUNNING) => {
            report.invalid(&STARTS_RUNNING, &job.state, "must be Running when the job is created");
        }
        None => {}
    }
}

pub fn check_snapshot(subject: &Subject<'_, '_>, report: &mut Report) {
    subject.keep(&SPEC_IMMUTABLE, SNAPSHOT, report);
}

fn check_state_change(field: &Text<'_>, stored: Value<'_>, report: &mut Report) {
    let Some(state) = field.non_empty_or(RUNNING) else { return };
    let old_state = match stored.text_at(&["spec", "state"]) {
        "" => RUNNING,
        written => written,
    };
    if state == old_state {
        return;
    }
    match stored.text_at(&["status", "phase"]) {
        "" | RUNNING => {}
        "Completing" | "Completed" | "ExecutionFailed" => {
            report.forbidden(&STATE_FINAL, field, "cannot be changed once the job has ended").was(old_state);
        }
        _ if state == RUNNING => {}
        _ => {
            report.invalid(&STATE_NEEDS_RUNNING, field, "may be set only while the job's phase is Running");
        }
    }
}

fn check_unchanged(spec: &History<'_>, release: Release, report: &mut Report) {
    spec.keep(&IMMUTABLE, FIXED, report);
    let snapshot = spec.field(FIRST_SNAPSHOT.0);
    if release < V5_19 || has_text(&snapshot.new) {
        snapshot.keep_as(&IMMUTABLE, TEXT, report);
    }

    let bucket = spec.field(BUCKET.0);
    let is_object = |place: &Place<'_>| place.value().is_some_and(|value| value.json_type() == Type::Object);
    if is_object(&bucket.baseline) && is_object(&bucket.new) {
        bucket.field("bucketURI").keep_as(&IMMUTABLE, TEXT, report);
        bucket.map(secret_name).keep_as(&IMMUTABLE, TEXT, report);
    } else {
        bucket.keep_as(&IMMUTABLE, Block(&[]), report);
    }
}

/// The field that names a bucket's Secret: the deprecated one only if it alone does.
fn secret_name<'a>(bucket: &'a Place<'a>) -> Place<'a> {
    let (current, deprecated) = (bucket.field("secretName"), bucket.field("secret"));
    if !has_text(&current) && has_text(&deprecated) { deprecated } else { current }
}

fn has_text(place: &Place<'_>) -> bool {
    place.value().is_some_and(|value| value.as_str() != Some(""))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{Facts, NoSource, Request};
    use crate::json::Document;
    use crate::packs::Options;
    use crate::packs::hazelcast::PACK;
    use crate::packs::testing::table;

    fn update(old: &str, new: &str) -> String {
        format!(
            "{{spec: {{{new}}}, given: {{flags: [--hazelcast-operator=5.19], old: {{spec: {{{old}}}}}}}}}"
        )
    }

    #[test]
    fn the_newest_release_lets_the_first_snapshot_go() {
        let (monday, friday) = ("initialSnapshotResourceName: monday", "initialSnapshotResourceName: friday");
        let forbidden = &["spec.initialSnapshotResourceName Forbidden"];
        table(
            &IMMUTABLE,
            &[
                ("removed", &update(monday, ""), &[]),
                ("replaced", &update(monday, friday), forbidden),
                ("added", &update("", friday), forbidden),
            ],
        );
    }

    #[test]
    fn a_stored_job_may_be_in_any_state() {
        let job = Document::parse(r#"{"kind": "JetJob", "spec": {"state": "Canceled"}}"#).unwrap();
        for (is_audit, faults) in [(false, 1), (true, 0)] {
            let request = Request { is_audit, ..Request::write(job.root(), None, "default") };
            let mut report = Report::default();
            (PACK.validate)(&request, &Facts::new(&NoSource), &Options::default(), &mut report);
            assert_eq!(report.findings().len(), faults);
        }
    }

    #[test]
    fn the_secret_is_compared_under_either_name() {
        let old = "bucketConfig: {secretName: a}";
        table(
            &IMMUTABLE,
            &[
                ("the same", &update(old, "bucketConfig: {secret: a}"), &[]),
                (
                    "another",
                    &update(old, "bucketConfig: {secret: b}"),
                    &["spec.bucketConfig.secret Forbidden"],
                ),
                ("none", &update(old, "bucketConfig: {}"), &["spec.bucketConfig.secretName Forbidden"]),
                ("no bucket", &update(old, ""), &["spec.bucketConfig Forbidden"]),
            ],
        );
    }
}
