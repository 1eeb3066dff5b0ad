//! What a container requests, and its limits.

use std::collections::HashMap;

use super::model::{Container, Resources};
use crate::apiserver::built_in::subject::quantity;
use crate::apiserver::built_in::uncertain::WAY_OF_APPLYING;
use crate::engine::reader::Place;
use crate::engine::{Report, rules};
use crate::field::{Quantity, names};
use crate::json::Type;

rules! {
    RESOURCE = "kubernetes/resource" {
        summary: "a container asks for known resources, in amounts that they come in",
        why: "A resource is cpu, memory, ephemeral-storage, huge pages, or a device with a domain. No amount is \
              negative, and devices come whole.",
        failing: "spec: {containers: [{name: web, image: web, resources: {limits: {gpu: 1}}}]}",
        passing: "spec: {containers: [{name: web, image: web, resources: {limits: {example.com/gpu: 1}}}]}",
    }
    REQUEST_WITHIN_LIMIT = "kubernetes/request-within-limit" {
        summary: "a request is at most its limit, and for a device or huge pages equal to it",
        why: "The container could never use what the scheduler would set aside for it.",
        failing: "spec: {containers: [{name: web, image: web, resources: {requests: {cpu: 100}, limits: {cpu: 500m}}}]}",
        passing: "spec: {containers: [{name: web, image: web, resources: {requests: {cpu: 100m}, limits: {cpu: 500m}}}]}",
    }
}

const HUGE_PAGES: &str = "hugepages-";

pub fn check(container: &Container<'_>, report: &mut Report) {
    let Some(Resources { limits, requests }) = container.resources.get() else { return };
    limits.entries().chain(requests.entries()).for_each(|entry| check_amount(&entry, report));
    if limits.value().is_some_and(|limits| limits.json_type() != Type::Object) {
        return;
    }
    let limit_of: HashMap<&str, Place<'_>> = limits.entries().map(|limit| (limit.key(), limit)).collect();
    for request in requests.entries() {
        match limit_of.get(request.key()) {
            Some(limit) => compare(&request, limit, report),
            None if request.value().is_some() && is_exclusive(request.key()) => {
                let detail = "a request for a device or for huge pages needs an equal limit";
                report.required(&REQUEST_WITHIN_LIMIT, &limits.unwritten_entry(request.key()), detail);
            }
            None => {}
        }
    }
}

fn check_amount(entry: &Place<'_>, report: &mut Report) {
    // Client-side apply drops a null, and decoding reports what is no quantity.
    let Some(amount) = entry.value().and_then(quantity) else { return };
    let name = entry.key();
    let is_standard = matches!(name, "cpu" | "memory" | "ephemeral-storage") || name.starts_with(HUGE_PAGES);
    if !names::is_qualified_name(name) || !(is_standard || name.contains('/')) {
        let detail =
            "must be cpu, memory, ephemeral-storage or hugepages-SIZE, or have a domain such as example.com/";
        report.invalid(&RESOURCE, entry, detail).showing(name);
    } else if amount < Quantity::default() {
        report.invalid(&RESOURCE, entry, "must not be negative");
    } else if is_device(name) && amount.clone().round_up(0) != amount {
        report.invalid(&RESOURCE, entry, "must be a whole number");
    }
}

fn compare(request: &Place<'_>, limit: &Place<'_>, report: &mut Report) {
    let Some(requested) = request.value().and_then(quantity) else { return };
    let Some(written) = limit.value() else {
        if requested > Quantity::default() {
            let detail = "server-side apply reads a null limit as 0, which is less than the request";
            report.invalid(&WAY_OF_APPLYING, limit, detail);
        }
        return;
    };
    let (Some(allowed), Some(shown)) = (quantity(written), written.shown()) else { return };
    if allowed < Quantity::default() {
        return;
    }
    if is_exclusive(request.key()) && requested != allowed {
        report.invalid(&REQUEST_WITHIN_LIMIT, request, format!("must be equal to its limit, {shown}"));
    } else if requested > allowed {
        report.invalid(&REQUEST_WITHIN_LIMIT, request, format!("must be at most its limit, {shown}"));
    }
}

/// What Kubernetes calls an extended resource.
fn is_device(name: &str) -> bool {
    name.contains('/') && !name.contains("kubernetes.io/")
}

/// Whether a node never promises more of it than it has.
fn is_exclusive(name: &str) -> bool {
    is_device(name) || name.starts_with(HUGE_PAGES)
}
