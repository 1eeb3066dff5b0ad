//! The workloads that keep Pods running: Deployments, DaemonSets, StatefulSets and their like.

use super::examples::{DEPLOYMENT, STATEFUL_SET};
use super::pod::{self, ClaimTemplate, Template};
use super::selector::{self, Selector};
use super::storage::{CLAIM_SPEC, check_claim_spec};
use super::strategy::{self, Strategy};
use super::subject::{Int32, Objects, Optional, Subject, Text};
use super::syntax::{DNS_LABEL, not_negative, one_of};
use super::uncertain::CLUSTER_STATE;
use crate::engine::reader::{Section, model};
use crate::engine::{Class, Report, rules};

rules! {
    KEEPS_RUNNING = "kubernetes/workload-keeps-running" {
        summary: "the Pods of a Deployment, DaemonSet or StatefulSet always restart, and have no deadline",
        why: "Pods that come to an end belong to a Job.",
        base: Some(DEPLOYMENT),
        failing: "spec: {template: {spec: {restartPolicy: Never}}}",
        passing: "spec: {template: {spec: {restartPolicy: Always}}}",
    }
    COUNTS = "kubernetes/workload-counts" {
        summary: "a workload's counts and times are not negative, and a rollout has time to become ready",
        why: "A Deployment gives up after progressDeadlineSeconds, which is 600 unless it is set.",
        base: Some(DEPLOYMENT),
        failing: "spec: {minReadySeconds: 600}",
        passing: "spec: {minReadySeconds: 600, progressDeadlineSeconds: 1200}",
    }
    STATEFUL_SET_SETTINGS = "kubernetes/statefulset-settings" {
        summary: "a StatefulSet's serviceName is a DNS label, and it retains or deletes its claims",
        why: "The name becomes a part of each Pod's host name.",
        base: Some(STATEFUL_SET),
        failing: "spec: {serviceName: db.shop}",
        passing: "spec: {serviceName: db}",
    }
}

const DEFAULT_PROGRESS_DEADLINE: i32 = 600;
const ONLY_FROM_BEFORE: &str =
    "(allowed only if a release before 1.34 stored the old template, which has a fault too)";

model! {
    struct Workload<'a> {
        spec: Section<'a, Spec<'a>>,
    }
    /// The fields of all these kinds together. Decoding reports one that is in the wrong kind.
    struct Spec<'a> {
        replicas: Int32<'a>,
        min_ready: Int32<'a> = "minReadySeconds",
        history_limit: Int32<'a> = "revisionHistoryLimit",
        progress_deadline: Int32<'a> = "progressDeadlineSeconds",
        selector: Optional<'a, Selector<'a>>,
        template: Section<'a, Template<'a>>,
        strategy: Section<'a, Strategy<'a>>,
        update_strategy: Section<'a, Strategy<'a>> = "updateStrategy",
        service_name: Text<'a> = "serviceName",
        claims: Objects<'a, ClaimTemplate<'a>> = "volumeClaimTemplates",
        retention: Optional<'a, Retention<'a>> = "persistentVolumeClaimRetentionPolicy",
    }
    struct Retention<'a> {
        when_deleted: Text<'a> = "whenDeleted",
        when_scaled: Text<'a> = "whenScaled",
    }
}

pub fn check(subject: &Subject<'_>, report: &mut Report) {
    let spec = subject.read::<Workload<'_>>().model().spec.model();
    not_negative(&COUNTS, &spec.replicas, report);
    not_negative(&COUNTS, &spec.min_ready, report);
    // A ReplicationController's selector is a plain map, and has a default.
    if subject.kind != "ReplicationController" {
        selector::check_of_workload(&spec.selector, spec.template.labels(), report);
    }
    check_keeps_running(&spec.template, report);
    match subject.kind {
        "StatefulSet" => return check_stateful_set(subject, spec, report),
        "Deployment" => {
            not_negative(&COUNTS, &spec.history_limit, report);
            check_progress_deadline(spec, report);
            strategy::check_deployment(subject, &spec.strategy, report);
        }
        "DaemonSet" => {
            not_negative(&COUNTS, &spec.history_limit, report);
            strategy::check_daemon_set(&spec.update_strategy, report);
        }
        _ => {}
    }
    pod::check_template(&spec.template, report);
}

fn check_keeps_running(template: &Template<'_>, report: &mut Report) {
    let spec = &template.spec;
    if matches!(spec.restart_policy.get(), Some("Never" | "OnFailure")) {
        report.not_supported(&KEEPS_RUNNING, &spec.restart_policy, &["Always"]);
    }
    if spec.active_deadline.is_present() {
        report.forbidden(&KEEPS_RUNNING, &spec.active_deadline, "only a Pod or a Job may have a deadline");
    }
}

fn check_progress_deadline(spec: &Spec<'_>, report: &mut Report) {
    if let (Some(deadline), Some(min_ready)) =
        (spec.progress_deadline.or(DEFAULT_PROGRESS_DEADLINE), spec.min_ready.or(0))
        && (deadline <= min_ready || deadline < 0)
    {
        let detail = format!("must be more than minReadySeconds, which is {min_ready}");
        report.invalid(&COUNTS, &spec.progress_deadline, detail).showing(deadline);
    }
}

fn check_stateful_set(subject: &Subject<'_>, spec: &Spec<'_>, report: &mut Report) {
    strategy::check_stateful_set(subject, &spec.update_strategy, report);
    for policy in spec.retention.get().iter().flat_map(|both| [&both.when_deleted, &both.when_scaled]) {
        if !policy.is_empty() {
            one_of(&STATEFUL_SET_SETTINGS, policy, &["Retain", "Delete"], report);
        }
    }
    match subject.read_old::<Workload<'_>>() {
        // These cannot change, so an update is not held to them.
        None => {
            DNS_LABEL.unless_empty(&STATEFUL_SET_SETTINGS, &spec.service_name, report);
            for claim in spec.claims.values() {
                DNS_LABEL.required(&CLAIM_SPEC, &claim.metadata.name, report);
                check_claim_spec(&claim.spec, report);
            }
        }
        // Releases before 1.34 stored a template with faults, and 1.34 checks no update of such a StatefulSet.
        Some(old) if has_faulty_template(&old.spec) => {
            let mut faults = Report::default();
            check_template_with_claims(spec, &mut faults);
            for mut fault in faults.into_violations() {
                fault.detail = format!("{} {ONLY_FROM_BEFORE}", fault.detail).trim_start().to_owned();
                report.push(&CLUSTER_STATE, fault);
            }
            return;
        }
        Some(_) => {}
    }
    check_template_with_claims(spec, report);
}

fn has_faulty_template(spec: &Spec<'_>) -> bool {
    let mut report = Report::default();
    check_template_with_claims(spec, &mut report);
    report.findings().iter().any(|finding| finding.rule.class != Class::Advice)
}

fn check_template_with_claims(spec: &Spec<'_>, report: &mut Report) {
    let claims = spec.claims.values().filter_map(|claim| claim.metadata.name.non_empty()).collect();
    pod::check_stateful_template(&spec.template, &claims, report);
}
