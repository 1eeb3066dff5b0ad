//! The update of a Pod.

use std::collections::HashSet;

use super::changes::{Change, Update};
use crate::apiserver::built_in::uncertain::CLUSTER_STATE;
use crate::engine::{Class, Report, rules};
use crate::field::Reason::Forbidden;
use crate::field::text::Quoted;
use crate::json::Value;

rules! {
    POD_SPEC = "kubernetes/pod-immutable" {
        class: Class::Transition,
        summary: "a Pod keeps its spec, but for its images",
        why: "It may also gain tolerations, get an earlier deadline and lose scheduling gates. While it has a gate, it \
              may narrow down its nodes. Resources change through the resize subresource.",
        given: "old: {}",
        failing: "spec: {containers: [{name: web, image: web, args: [--debug]}]}",
        passing: "spec: {containers: [{name: web, image: 'web:2'}]}",
    }
}

/// The scheduler and admission plugins set these in a Pod that leaves them out.
const FILLED_IN: [&str; 6] =
    ["nodeName", "imagePullSecrets", "priority", "priorityClassName", "preemptionPolicy", "overhead"];

/// An admission plugin adds a toleration of each to every Pod, on an update too.
const ALWAYS_TOLERATED: [&str; 2] = ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"];

pub fn check(update: &Update<'_>, report: &mut Report) {
    let is_gated = items(update.old, "schedulingGates").next().is_some();
    for change in update.changes("spec") {
        let may_be_filled_in = change.old.is_none() && !update.is_live;
        let rule = match change.names()[1..] {
            ["containers" | "initContainers", "image"]
            | ["tolerations" | "schedulingGates" | "activeDeadlineSeconds", ..] => continue,
            // It is a copy of serviceAccountName.
            ["serviceAccount"] => continue,
            ["nodeSelector", _] if is_gated && change.old.is_none() => continue,
            ["affinity", "nodeAffinity", ..] if is_gated => continue,
            ["affinity"] if is_gated && has_only_node_affinity(&change) => continue,
            ["serviceAccountName"] if may_be_filled_in && is_default_account(&change) => &CLUSTER_STATE,
            [name] if may_be_filled_in && FILLED_IN.contains(&name) => &CLUSTER_STATE,
            _ => &POD_SPEC,
        };
        update.refuse(rule, Forbidden, &change, report);
    }
    check_deadline(update, report);
    check_tolerations(update, report);

    let gates: HashSet<&str> =
        items(update.old, "schedulingGates").map(|gate| gate.text_at(&["name"])).collect();
    for gate in update.place("spec.schedulingGates").items() {
        let name = gate.field("name");
        if name.value().and_then(Value::as_str).is_some_and(|name| !gates.contains(name)) {
            report.forbidden(&POD_SPEC, &name, "a gate cannot be added once the Pod exists");
        }
    }
}

/// Whether an `affinity` that comes or goes as a whole has nothing to say of other Pods.
pub fn has_only_node_affinity(change: &Change<'_>) -> bool {
    let affinity = change.place.value().or(change.old);
    affinity.into_iter().flat_map(Value::members).all(|part| part.key() == "nodeAffinity")
}

fn is_default_account(change: &Change<'_>) -> bool {
    change.place.value().and_then(Value::as_str) == Some("default")
}

fn items<'a>(pod: Value<'a>, list: &str) -> impl Iterator<Item = Value<'a>> + use<'a> {
    pod.descend(&["spec", list]).into_iter().flat_map(Value::items)
}

fn check_deadline(update: &Update<'_>, report: &mut Report) {
    let Some(old) = update.old.descend(&["spec", "activeDeadlineSeconds"]).and_then(Value::as_integer::<i64>)
    else {
        return;
    };
    let place = update.place("spec.activeDeadlineSeconds");
    if place.value().is_none_or(|new| new.as_integer::<i64>().is_some_and(|new| new > old)) {
        report.invalid(&POD_SPEC, place, "can only be lowered once it is set").was(old);
    }
}

fn check_tolerations(update: &Update<'_>, report: &mut Report) {
    let kept: HashSet<[&str; 4]> = items(update.new, "tolerations").map(without_seconds).collect();
    for old @ [key, ..] in items(update.old, "tolerations").map(without_seconds) {
        if !kept.contains(&old) && !ALWAYS_TOLERATED.contains(&key) {
            let detail = format!(
                "the toleration of {} must stay as it is, but for its tolerationSeconds",
                Quoted(key)
            );
            report.forbidden(&POD_SPEC, update.place("spec.tolerations"), detail);
        }
    }
}

fn without_seconds(toleration: Value<'_>) -> [&str; 4] {
    ["key", "operator", "value", "effect"].map(|name| toleration.text_at(&[name]))
}
