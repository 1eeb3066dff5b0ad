//! Requests, limits and quotas.

use std::collections::HashSet;

use crate::apiserver::submission::quantity::{self, MILLI, Notation};
use crate::field::Quantity;
use crate::json::Draft;

/// The resources that decide a Pod's class of service, and that a Pod as a whole can request.
const CPU_AND_MEMORY: [&str; 2] = ["cpu", "memory"];

pub fn apply(type_name: &str, value: &mut Draft<'_>) {
    match type_name {
        "core.v1.ResourceRequirements" | "core.v1.VolumeResourceRequirements" => {
            round_up(value, &["limits", "requests"])
        }
        "core.v1.PodSpec" => round_up(value, &["overhead"]),
        "core.v1.PersistentVolumeSpec" => round_up(value, &["capacity"]),
        "core.v1.ResourceQuotaSpec" => round_up(value, &["hard"]),
        "core.v1.LimitRangeItem" => {
            round_up(value, &["min", "max", "default", "defaultRequest", "maxLimitRequestRatio"]);
            if value.text_at(&["type"]) == "Container" {
                fill_from(value, "default", "max");
                fill_from(value, "defaultRequest", "default");
                fill_from(value, "defaultRequest", "min");
            }
        }
        "core.v1.NodeStatus" => {
            round_up(value, &["capacity", "allocatable"]);
            if !value.has("allocatable") {
                fill_from(value, "allocatable", "capacity");
            }
        }
        "core.v1.Pod" => {
            if let Some(spec) = value.get_mut("spec") {
                requests_from_limits(spec);
            }
        }
        _ => {}
    }
}

fn round_up(owner: &mut Draft<'_>, lists: &[&str]) {
    for list in lists {
        for (_, amount) in owner.get_mut(list).and_then(Draft::members_mut).into_iter().flatten() {
            quantity::round_up(amount);
        }
    }
}

/// Gives the list `target` the resources of `source` that it lacks.
fn fill_from(owner: &mut Draft<'_>, target: &'static str, source: &str) {
    let Some(mut source) = owner.copy_of(&[source]) else { return };
    let Some(amounts) = source.members_mut() else { return };
    owner.set_default(target, Draft::EMPTY);
    if let Some(target) = owner.get_mut(target).and_then(Draft::members_mut) {
        let named: HashSet<_> = target.iter().map(|(name, _)| name.clone()).collect();
        target.extend(amounts.drain(..).filter(|(name, _)| !named.contains(name)));
    }
}

fn requests_from_limits(spec: &mut Draft<'_>) {
    for list in ["containers", "initContainers"] {
        for resources in spec.each_in(list).filter_map(|container| container.get_mut("resources")) {
            fill_from(resources, "requests", "limits");
        }
    }
    if spec.descend(&["resources", "limits"]).is_none() {
        return;
    }
    // A Pod with limits of its own requests what its containers do, or else its limit.
    for resource in CPU_AND_MEMORY {
        let path = ["resources", "requests", resource];
        if spec.descend(&path).is_none()
            && let Some(total) = requested_by_containers(spec, resource)
        {
            spec.set_at(&path, total);
        }
    }
    if let Some(resources) = spec.get_mut("resources") {
        fill_from(resources, "requests", "limits");
    }
}

/// The most that is requested at one time. Sidecars run on beside all that start after them.
fn requested_by_containers(spec: &mut Draft<'_>, resource: &str) -> Option<String> {
    let mut notation: Option<Notation> = None;
    let mut millis_of = |container: &Draft<'_>| {
        let (amount, written_as) =
            quantity::read(&*container.descend(&["resources", "requests", resource])?)?;
        notation.get_or_insert(written_as);
        amount.in_units(MILLI)
    };
    let plain =
        spec.each_in("containers").filter_map(|container| millis_of(container)).fold(0, i128::saturating_add);
    let (mut sidecars, mut peak) = (0_i128, 0_i128);
    for container in spec.each_in("initContainers") {
        let running = sidecars.saturating_add(millis_of(container).unwrap_or_default());
        peak = peak.max(running);
        if container.text_at(&["restartPolicy"]) == "Always" {
            sidecars = running;
        }
    }
    Some(quantity::spell(&Quantity::scaled(peak.max(plain.saturating_add(sidecars)), MILLI), notation?))
}

/// The `status.qosClass` of a Pod with this defaulted `spec`.
pub fn qos_class(spec: &mut Draft<'_>) -> &'static str {
    let mut classes = Vec::from_iter(class_of(spec).filter(|class| *class != "BestEffort"));
    if classes.is_empty() {
        for list in ["containers", "initContainers"] {
            classes.extend(spec.each_in(list).filter_map(|container| class_of(container)));
        }
    }
    classes.dedup();
    match classes[..] {
        [] => "BestEffort",
        [class] => class,
        _ => "Burstable",
    }
}

/// The class of one container, or of a Pod by its own `resources`.
fn class_of(owner: &Draft<'_>) -> Option<&'static str> {
    let resources = owner.descend(&["resources"])?;
    let positive = |list: &str, resource: &str| {
        let (amount, _) = quantity::read(&*resources.descend(&[list, resource])?)?;
        (amount > Quantity::default()).then_some(amount)
    };
    let pairs = CPU_AND_MEMORY.map(|resource| (positive("requests", resource), positive("limits", resource)));
    Some(if pairs.iter().all(|(request, limit)| request.is_none() && limit.is_none()) {
        "BestEffort"
    } else if pairs.iter().all(|(request, limit)| limit.is_some() && request == limit) {
        "Guaranteed"
    } else {
        "Burstable"
    })
}
