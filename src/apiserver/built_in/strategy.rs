//! How a workload replaces its Pods.

use super::examples::{DEPLOYMENT, STATEFUL_SET};
use super::subject::{Int32, IntOrText, Optional, Subject, Text};
use super::syntax::{Percent, count_or_percent, not_negative};
use super::uncertain::WAY_OF_APPLYING;
use crate::engine::reader::model;
use crate::engine::{Class, Report, rules};
use crate::json::Value;

rules! {
    STRATEGY = "kubernetes/strategy" {
        summary: "only a rolling update has rollingUpdate settings, and they let it make progress",
        why: "A Deployment must be able to add a Pod or to remove one. A DaemonSet does exactly one of the two.",
        base: Some(DEPLOYMENT),
        failing: "spec: {strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0}}}",
        passing: "spec: {strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}}",
    }
    DEFAULT_PARTITION = "kubernetes/strategy-default-stays" {
        class: Class::Transition,
        summary: "a StatefulSet that had the default strategy goes to OnDelete without the default's partition",
        why: "The API server stored rollingUpdate.partition: 0, and no manifest ever named it, so applying leaves it \
              there. Remove it with kubectl patch, or write rollingUpdate: null and apply client-side.",
        base: Some(STATEFUL_SET),
        given: "old: {}",
        failing: "spec: {updateStrategy: {type: OnDelete}}",
        passing: "{spec: {updateStrategy: {type: OnDelete}}, given: {old: {spec: {updateStrategy: {type: RollingUpdate}}}}}",
    }
}

const ONLY_ROLLING: &str = "may only be set when the type is RollingUpdate";

model! {
    pub struct Strategy<'a> {
        kind: Text<'a> = "type",
        rolling_update: Optional<'a, RollingUpdate<'a>> = "rollingUpdate",
    }
    pub struct RollingUpdate<'a> {
        max_surge: IntOrText<'a> = "maxSurge",
        max_unavailable: IntOrText<'a> = "maxUnavailable",
        partition: Int32<'a>,
    }
}

pub fn check_deployment(subject: &Subject<'_>, strategy: &Strategy<'_>, report: &mut Report) {
    match (strategy.kind.non_empty_or("RollingUpdate"), strategy.rolling_update.get()) {
        (Some("Recreate"), Some(_)) => {
            report.forbidden(&STRATEGY, &strategy.rolling_update, ONLY_ROLLING);
        }
        (Some("Recreate"), None) if subject.old.is_some_and(has_default_rolling_update) => {
            let detail =
                "server-side apply keeps the stored default of this field, and refuses it beside Recreate";
            report.forbidden(&WAY_OF_APPLYING, &strategy.rolling_update, detail);
        }
        (Some("RollingUpdate"), Some(RollingUpdate { max_surge, max_unavailable, .. })) => {
            let surge = count_or_percent(&STRATEGY, max_surge, Percent::Unbounded, report);
            let unavailable = count_or_percent(&STRATEGY, max_unavailable, Percent::UpTo100, report);
            if (surge, unavailable) == (Some(0), Some(0)) {
                report.invalid(&STRATEGY, max_unavailable, "must not be 0 when maxSurge is 0");
            }
        }
        _ => {}
    }
}

fn has_default_rolling_update(old: Value<'_>) -> bool {
    old.text_at(&["spec", "strategy", "type"]) != "Recreate"
        && old.descend(&["spec", "strategy", "rollingUpdate"]).is_none()
}

pub fn check_daemon_set(strategy: &Strategy<'_>, report: &mut Report) {
    let (Some("RollingUpdate"), Some(RollingUpdate { max_surge, max_unavailable, .. })) =
        (strategy.kind.non_empty_or("RollingUpdate"), strategy.rolling_update.get())
    else {
        return;
    };
    let mut amount = |field: &IntOrText<'_>, default: u64| match field.is_absent() {
        true => Some(default),
        false => count_or_percent(&STRATEGY, field, Percent::UpTo100, report),
    };
    match (amount(max_surge, 0), amount(max_unavailable, 1)) {
        (Some(0), Some(0)) => {
            report.required(&STRATEGY, max_unavailable, "must not be 0 when maxSurge is 0");
        }
        (Some(1..), Some(1..)) => {
            report.invalid(
                &STRATEGY,
                max_surge,
                "must be 0 unless maxUnavailable, which is 1 by default, is 0",
            );
        }
        _ => {}
    }
}

pub fn check_stateful_set(subject: &Subject<'_>, strategy: &Strategy<'_>, report: &mut Report) {
    let rolling_update = &strategy.rolling_update;
    match (strategy.kind.get(), rolling_update.get()) {
        (Some("OnDelete"), Some(_)) => {
            report.invalid(&STRATEGY, rolling_update, ONLY_ROLLING);
        }
        (Some("OnDelete"), None) if !subject.is_live && keeps_default_partition(subject) => {
            let detail = "the stored default, partition: 0, stays behind, and is refused beside OnDelete";
            report.invalid(&DEFAULT_PARTITION, rolling_update, detail);
        }
        (_, Some(settings)) => not_negative(&STRATEGY, &settings.partition, report),
        _ => {}
    }
}

fn keeps_default_partition(subject: &Subject<'_>) -> bool {
    let had_default = |old: Value<'_>| {
        old.text_at(&["spec", "updateStrategy", "type"]).is_empty()
            && old.descend(&["spec", "updateStrategy", "rollingUpdate"]).is_none()
    };
    let strategy = subject.object.descend(&["spec", "updateStrategy"]);
    let removes_it =
        strategy.into_iter().flat_map(Value::members).any(|member| member.key() == "rollingUpdate");
    subject.old.is_some_and(had_default) && !removes_it
}
