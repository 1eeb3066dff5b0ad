//! The update of a Job.

use super::changes::Update;
use super::pod::has_only_node_affinity;
use crate::apiserver::built_in::examples::JOB;
use crate::apiserver::built_in::jobs::GENERATED_LABELS;
use crate::apiserver::built_in::uncertain::WAY_OF_APPLYING;
use crate::engine::{Class, Report, rules};
use crate::field::Reason::Invalid;
use crate::json::Value;

rules! {
    JOB_SPEC = "kubernetes/job-immutable" {
        class: Class::Transition,
        summary: "a Job keeps its Pod template, its selector, its completions and its policies",
        why: "A Job runs once. Give each run a name of its own, or make it a hook, which is deleted and created again. \
              A suspended Job that has never started may still change where its Pods go.",
        base: Some(JOB),
        given: "old: {}",
        failing: "spec: {template: {spec: {containers: [{name: migrate, image: 'migrate:2'}]}}}",
        passing: "{metadata: {annotations: {helm.sh/hook: pre-upgrade}}, spec: {template: {spec: {containers: [{name: migrate, image: 'migrate:2'}]}}}}",
    }
}

const FROZEN: [&str; 6] = [
    "spec.selector",
    "spec.completionMode",
    "spec.podFailurePolicy",
    "spec.successPolicy",
    "spec.backoffLimitPerIndex",
    "spec.managedBy",
];

pub fn check(update: &Update<'_>, report: &mut Report) {
    FROZEN.iter().for_each(|field| update.freeze(&JOB_SPEC, Invalid, field, report));
    check_completions(update, report);
    let selector = update.manifest.descend(&["spec", "selector"]);
    if !is_set(update.old, "manualSelector") && selector.is_some_and(|own| own.get("matchLabels").is_none()) {
        let detail = "server-side apply puts it in place of the generated selector, which cannot change";
        report.invalid(&WAY_OF_APPLYING, update.place("spec.selector"), detail);
    }

    let may_move =
        is_set(update.old, "suspend") && update.old_manifest.descend(&["status", "startTime"]).is_none();
    for change in update.changes("spec.template") {
        let is_free = match change.names()[2..] {
            ["metadata", "labels", key]
                if GENERATED_LABELS.contains(&key) && !is_set(update.old, "manualSelector") =>
            {
                change.old.is_none() || may_move
            }
            // It is a copy of serviceAccountName.
            ["spec", "serviceAccount"] => true,
            ["spec", "affinity"] => may_move && has_only_node_affinity(&change),
            ["spec", "nodeSelector" | "tolerations" | "schedulingGates", ..]
            | ["spec", "affinity", "nodeAffinity", ..]
            | ["metadata", "labels" | "annotations", ..] => may_move,
            _ => false,
        };
        if !is_free {
            update.refuse(&JOB_SPEC, Invalid, &change, report);
        }
    }
}

fn is_set(job: Value<'_>, flag: &str) -> bool {
    job.descend(&["spec", flag]).and_then(Value::as_bool) == Some(true)
}

fn check_completions(update: &Update<'_>, report: &mut Report) {
    let count = |name: &str| update.new.descend(&["spec", name]).map(Value::raw);
    let is_indexed = update.old.text_at(&["spec", "completionMode"]) == "Indexed";
    if !is_indexed {
        return update.freeze(&JOB_SPEC, Invalid, "spec.completions", report);
    }
    for change in update.changes("spec.completions") {
        if count("completions") != count("parallelism") {
            let detail = "can only change together with parallelism, and to the same number";
            change.report(&JOB_SPEC, Invalid, detail, report);
        }
    }
}
