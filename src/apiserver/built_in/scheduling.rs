//! What decides how many Pods run: autoscalers, disruption budgets and priority classes.

use super::examples::{AUTOSCALER, BUDGET, PRIORITY_CLASS};
use super::selector::{self, Selector};
use super::subject::{Int32, IntOrText, Objects, Optional, Subject, Text};
use super::syntax::{PATH_SEGMENT, Percent, count_or_percent, not_negative, one_of, require};
use crate::engine::reader::{Place, Section, model};
use crate::engine::{Report, rules};

rules! {
    BOUNDS = "kubernetes/autoscaler-bounds" {
        summary: "an autoscaler names its target, and its maximum is at least its minimum and at least 1",
        why: "The minimum is 1 unless it is set.",
        base: Some(AUTOSCALER),
        failing: "spec: {minReplicas: 8}",
        passing: "spec: {minReplicas: 6}",
    }
    METRIC = "kubernetes/autoscaler-metric" {
        summary: "an autoscaler's metric has the block that its type names, and a resource has one target",
        why: "The field targetAverageUtilization went with v2beta1.",
        base: Some(AUTOSCALER),
        failing: "spec: {metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization}}}]}",
        passing: "spec: {metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}]}",
    }
    DISRUPTION_BUDGET = "kubernetes/disruption-budget" {
        summary: "a disruption budget has minAvailable or maxUnavailable, as a count or a percentage",
        why: "Overriding one of a chart's two values leaves the other set, unless it is overridden with null.",
        base: Some(BUDGET),
        failing: "spec: {maxUnavailable: 1}",
        passing: "spec: {maxUnavailable: 1, minAvailable: null}",
    }
    PRIORITY = "kubernetes/priority-class" {
        summary: "a PriorityClass leaves the names and the priorities of the system alone",
        why: "Names that start with system-, and values above one billion, are reserved for Kubernetes' own classes.",
        base: Some(PRIORITY_CLASS),
        failing: "value: 2000000000",
        passing: "value: 1000000000",
    }
}

const MAX_USER_PRIORITY: i32 = 1_000_000_000;
const SYSTEM_CLASSES: [&str; 2] = ["system-cluster-critical", "system-node-critical"];

model! {
    struct Autoscaler<'a> {
        spec: Section<'a, AutoscalerSpec<'a>>,
    }
    struct AutoscalerSpec<'a> {
        target: Section<'a, Reference<'a>> = "scaleTargetRef",
        min: Int32<'a> = "minReplicas",
        max: Int32<'a> = "maxReplicas",
        metrics: Objects<'a, Metric<'a>>,
    }
    struct Reference<'a> {
        kind: Text<'a>,
        name: Text<'a>,
    }
    struct Metric<'a> {
        kind: Text<'a> = "type",
        resource: Optional<'a, ResourceMetric<'a>>,
        container_resource: Optional<'a, ResourceMetric<'a>> = "containerResource",
        pods: Place<'a>,
        object: Place<'a>,
        external: Place<'a>,
    }
    struct ResourceMetric<'a> {
        name: Text<'a>,
        target: Section<'a, Target<'a>>,
    }
    struct Target<'a> {
        kind: Text<'a> = "type",
        utilization: Int32<'a> = "averageUtilization",
        average_value: Place<'a> = "averageValue",
    }

    struct Budget<'a> {
        spec: Section<'a, BudgetSpec<'a>>,
    }
    struct BudgetSpec<'a> {
        min_available: IntOrText<'a> = "minAvailable",
        max_unavailable: IntOrText<'a> = "maxUnavailable",
        selector: Optional<'a, Selector<'a>>,
    }

    struct PriorityClass<'a> {
        metadata: Section<'a, Reference<'a>>,
        value: Int32<'a>,
    }
}

pub fn check_autoscaler(subject: &Subject<'_>, report: &mut Report) {
    let spec = subject.read::<Autoscaler<'_>>().model().spec.model();
    PATH_SEGMENT.required(&BOUNDS, &spec.target.kind, report);
    PATH_SEGMENT.required(&BOUNDS, &spec.target.name, report);
    // Whether the minimum may be 0 depends on a feature gate.
    not_negative(&BOUNDS, &spec.min, report);
    match (spec.min.or(1), spec.max.or(0)) {
        (_, Some(max @ ..=0)) => {
            report.invalid(&BOUNDS, &spec.max, "must be at least 1").showing(max);
        }
        (Some(min), Some(max)) if max < min => {
            report.invalid(&BOUNDS, &spec.max, format!("must be at least minReplicas, which is {min}"));
        }
        _ => {}
    }
    spec.metrics.values().for_each(|metric| check_metric(metric, report));
}

fn check_metric(metric: &Metric<'_>, report: &mut Report) {
    let blocks = [
        ("ContainerResource", metric.container_resource.place),
        ("External", metric.external),
        ("Object", metric.object),
        ("Pods", metric.pods),
        ("Resource", metric.resource.place),
    ];
    require(&METRIC, &metric.kind, report);
    if !metric.kind.is_empty() {
        one_of(&METRIC, &metric.kind, &blocks.map(|(kind, _)| kind), report);
    }
    if let Some((kind, block)) = blocks.iter().find(|(kind, _)| metric.kind.get() == Some(kind))
        && block.value().is_none()
    {
        report.required(&METRIC, block, format!("the type {kind} needs it"));
    }
    for ResourceMetric { name, target } in
        metric.resource.get().into_iter().chain(metric.container_resource.get())
    {
        require(&METRIC, name, report);
        require(&METRIC, &target.kind, report);
        match (target.utilization.readable(), target.average_value.value()) {
            (Some(None), None) => {
                report.required(&METRIC, &target.utilization, "a target needs this or an averageValue");
            }
            (Some(Some(_)), Some(_)) => {
                report.forbidden(&METRIC, &target.average_value, "must not be set beside averageUtilization");
            }
            (Some(Some(..=0)), None) => {
                report.invalid(&METRIC, &target.utilization, "must be more than 0");
            }
            _ => {}
        }
    }
}

pub fn check_budget(subject: &Subject<'_>, report: &mut Report) {
    let BudgetSpec { min_available, max_unavailable, selector: pods } =
        subject.read::<Budget<'_>>().model().spec.model();
    if min_available.is_present() && max_unavailable.is_present() {
        report.invalid(&DISRUPTION_BUDGET, max_unavailable, "must not be set beside minAvailable");
    }
    count_or_percent(&DISRUPTION_BUDGET, min_available, Percent::UpTo100, report);
    count_or_percent(&DISRUPTION_BUDGET, max_unavailable, Percent::UpTo100, report);
    if let Some(pods) = pods.get() {
        selector::check(pods, report);
    }
}

pub fn check_priority_class(subject: &Subject<'_>, report: &mut Report) {
    let PriorityClass { metadata, value } = subject.read::<PriorityClass<'_>>().model();
    let name = metadata.name.get().unwrap_or_default();
    if SYSTEM_CLASSES.contains(&name) {
        return;
    }
    if name.starts_with("system-") {
        report.forbidden(&PRIORITY, &metadata.name, "must not start with system-");
    } else if value.get().is_some_and(|value| value > MAX_USER_PRIORITY) {
        report.forbidden(&PRIORITY, value, format!("must be at most {MAX_USER_PRIORITY}"));
    }
}
