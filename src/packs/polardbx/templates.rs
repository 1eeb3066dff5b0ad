//! The Pod templates of the five components, and the groups of CDC.

use super::checks::{one_of, unique};
use super::model::{Resources, Spec};
use crate::engine::reader::Field;
use crate::engine::{Report, rules};

rules! {
    IMAGE_PULL_POLICY = "polardbx/image-pull-policy" {
        summary: "an image pull policy is Always, IfNotPresent or Never",
        why: "The operator copies it into Pods, which the API server would refuse.",
        failing: "spec: {topology: {nodes: {cn: {template: {imagePullPolicy: Sometimes}}}}}",
        passing: "spec: {topology: {nodes: {cn: {template: {imagePullPolicy: Always}}}}}",
    }
    LIMITS_REQUIRED = "polardbx/limits-required" {
        summary: "a template with resource requests has limits",
        why: "The operator sizes the database's heap and buffers from the limits.",
        failing: "spec: {topology: {nodes: {cn: {template: {resources: {requests: {cpu: 1}}}}}}}",
        passing: "spec: {topology: {nodes: {cn: {template: {resources: {requests: {cpu: 1}, limits: {cpu: 2, memory: 4Gi}}}}}}}",
    }
    LIMIT_ENTRY_REQUIRED = "polardbx/limit-entry-required" {
        summary: "a template that names any resource limits both cpu and memory",
        why: "The default limits apply only to a template that names none.",
        failing: "spec: {topology: {nodes: {dn: {template: {resources: {limits: {cpu: 2}}}}}}}",
        passing: "spec: {topology: {nodes: {dn: {template: {resources: {limits: {cpu: 2, memory: 4Gi}}}}}}}",
    }
    REQUEST_WITHIN_LIMIT = "polardbx/request-within-limit" {
        summary: "a request for cpu or memory is at most its limit",
        why: "The API server would refuse the Pods.",
        failing: "spec: {topology: {nodes: {dn: {template: {resources: {requests: {memory: 4Gi}, limits: {cpu: 2, memory: 4G}}}}}}}",
        passing: "spec: {topology: {nodes: {dn: {template: {resources: {requests: {memory: 4Gi}, limits: {cpu: 2, memory: 4Gi}}}}}}}",
    }
    CDC_GROUP_NAME_UNIQUE = "polardbx/cdc-group-name-unique" {
        summary: "the CDC groups have different names",
        why: "Each group becomes a Deployment that is named after it.",
        failing: "spec: {topology: {nodes: {cdc: {groups: [{name: audit}, {name: audit}]}}}}",
        passing: "spec: {topology: {nodes: {cdc: {groups: [{name: audit}, {name: search}]}}}}",
    }
    EXCLUSIVE_CPU_EQUAL = "polardbx/exclusive-cpu-equal" {
        summary: "in an exclusive cluster, each cpu request equals its limit",
        why: "Kubernetes reserves cores only for a Pod whose request and limit are the same.",
        failing: "spec: {exclusive: true, topology: {nodes: {cn: {template: {resources: {requests: {cpu: 1}, limits: {cpu: 2, memory: 4Gi}}}}}}}",
        passing: "spec: {exclusive: true, topology: {nodes: {cn: {template: {resources: {requests: {cpu: 2}, limits: {cpu: 2, memory: 4Gi}}}}}}}",
    }
}

/// The resources that need a limit, each with the power of ten that it is counted in: millicores and bytes.
const LIMITED: [(&str, i64); 2] = [("cpu", -3), ("memory", 0)];

pub fn check(spec: &Spec<'_>, report: &mut Report) {
    let nodes = &spec.topology.nodes;
    let stores = [&nodes.gms.template, &nodes.dn.template]
        .map(|template| (&template.image_pull_policy, &template.resources));
    let stateless = [&nodes.cn.template, &nodes.cdc.template, &nodes.columnar.template]
        .map(|template| (&template.image_pull_policy, &template.resources));
    for (pull_policy, resources) in stores.into_iter().chain(stateless) {
        one_of(&IMAGE_PULL_POLICY, pull_policy, &["Always", "IfNotPresent", "Never"], report);
        if let Some(resources) = resources.get() {
            limits_cover_requests(resources, report);
        }
        if spec.exclusive.get() == Some(true) {
            cpu_request_equals_limit(resources, report);
        }
    }
    unique(&CDC_GROUP_NAME_UNIQUE, nodes.cdc.groups.values().map(|group| &group.name), report);
}

fn limits_cover_requests(Resources { limits, requests }: &Resources<'_>, report: &mut Report) {
    let has_requests = !requests.entries().is_empty();
    if has_requests && limits.is_empty() {
        report.required(&LIMITS_REQUIRED, limits, "must be set when there are requests");
    }
    for (name, unit) in LIMITED {
        let (limit, request) = (limits.entry(name), requests.entry(name));
        if limit.is_absent() && (has_requests || !limits.entries().is_empty()) {
            report.required(&LIMIT_ENTRY_REQUIRED, &limit, "");
        }
        if let (Some(most), Some(wanted)) = (limit.get(), request.get())
            && wanted.quantity().round_up(unit) > most.quantity().round_up(unit)
        {
            let detail = format!("must be at most the limit of {most}");
            report
                .invalid(&REQUEST_WITHIN_LIMIT, &request, detail)
                .amounts((wanted.quantity(), most.quantity()));
        }
    }
}

fn cpu_request_equals_limit(field: &Field<'_, &Resources<'_>>, report: &mut Report) {
    if let Some(Resources { limits, requests }) = field.get()
        && let (Some(limit), Some(request)) = (limits.entry("cpu").get(), requests.entry("cpu").get())
        && request.quantity() != limit.quantity()
    {
        let detail = format!(
            "the cpu request of {request} must equal the limit of {limit} when spec.exclusive is true"
        );
        report.forbidden(&EXCLUSIVE_CPU_EQUAL, field, detail).amounts((request.quantity(), limit.quantity()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::testing::{table, table_under};

    const RESOURCES: &str = "spec.topology.nodes.gms.template.resources";

    #[test]
    fn a_pull_policy_is_known() {
        table_under(
            "spec.topology.nodes.columnar.template",
            &IMAGE_PULL_POLICY,
            &[
                ("empty", "imagePullPolicy: ''", &[]),
                ("lower case", "imagePullPolicy: never", &[".imagePullPolicy NotSupported"]),
            ],
        );
    }

    #[test]
    fn limits_are_complete() {
        table_under(
            RESOURCES,
            &LIMITS_REQUIRED,
            &[
                ("no requests", "requests: {}", &[]),
                ("empty limits", "{requests: {gpu: 1}, limits: {}}", &[".limits Required"]),
                ("unreadable limits", "{requests: {gpu: 1}, limits: 4}", &[]),
            ],
        );
        table_under(
            RESOURCES,
            &LIMIT_ENTRY_REQUIRED,
            &[
                ("nothing named", "{}", &[]),
                (
                    "only a request",
                    "requests: {gpu: 1}",
                    &[".limits[cpu] Required", ".limits[memory] Required"],
                ),
                ("an unreadable limit", "limits: {cpu: 1.5, memory: 1}", &[]),
            ],
        );
    }

    #[test]
    fn requests_are_within_limits_once_rounded() {
        table_under(
            RESOURCES,
            &REQUEST_WITHIN_LIMIT,
            &[
                ("the same millicore", "{requests: {cpu: 1000900u}, limits: {cpu: 1000100u}}", &[]),
                (
                    "the next millicore",
                    "{requests: {cpu: 1000001u}, limits: {cpu: 1}}",
                    &[".requests[cpu] Invalid"],
                ),
                (
                    "past 64 bits",
                    "{requests: {memory: 100E}, limits: {memory: 99E}}",
                    &[".requests[memory] Invalid"],
                ),
            ],
        );
    }

    #[test]
    fn cdc_groups_have_names_of_their_own() {
        table_under(
            "spec.topology.nodes.cdc",
            &CDC_GROUP_NAME_UNIQUE,
            &[
                ("one without a name", "groups: [{}, {name: a}]", &[]),
                ("two without a name", "groups: [{}, {}]", &[".groups[1].name Duplicate"]),
            ],
        );
    }

    #[test]
    fn exclusive_cores_are_requested_in_full() {
        let exclusive = |resources: &str| {
            format!(
                "spec: {{exclusive: true, topology: {{nodes: {{cn: {{template: {{resources: {resources}}}}}}}}}}}"
            )
        };
        table(
            &EXCLUSIVE_CPU_EQUAL,
            &[
                ("another notation", &exclusive("{requests: {cpu: 2000m}, limits: {cpu: 2}}"), &[]),
                ("no cpu request", &exclusive("{requests: {memory: 1}, limits: {cpu: 2}}"), &[]),
                (
                    "not rounded",
                    &exclusive("{requests: {cpu: 1999999u}, limits: {cpu: 2}}"),
                    &["spec.topology.nodes.cn.template.resources Forbidden"],
                ),
            ],
        );
    }
}
