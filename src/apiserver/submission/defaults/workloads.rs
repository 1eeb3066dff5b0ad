//! What makes and scales Pods.

use crate::json::Draft;

const DEFAULT_CPU_UTILIZATION: i64 = 80;

pub fn apply(type_name: &str, value: &mut Draft<'_>) {
    match type_name {
        "apps.v1.DeploymentSpec" => {
            value.set_default("replicas", 1);
            value.set_default("revisionHistoryLimit", 10);
            value.set_default("progressDeadlineSeconds", 600);
        }
        "apps.v1.DeploymentStrategy" => rolling_update(value, "25%".into(), "25%".into()),
        "apps.v1.DaemonSetSpec" => value.set_default("revisionHistoryLimit", 10),
        "apps.v1.DaemonSetUpdateStrategy" => rolling_update(value, 1.into(), 0.into()),
        "apps.v1.StatefulSetSpec" => stateful_set(value),
        "apps.v1.StatefulSetUpdateStrategy" if !value.has("type") => {
            value.set("type", "RollingUpdate");
            value.set_default("rollingUpdate", Draft::object([("partition", 0.into())]));
        }
        "apps.v1.ReplicaSetSpec" => value.set_default("replicas", 1),
        "core.v1.ReplicationControllerSpec" => {
            value.set_default("replicas", 1);
            if let Some(labels) = value.copy_of(&["template", "metadata", "labels"]) {
                value.set_default("selector", labels);
            }
        }
        "core.v1.ReplicationController" => labels_from_template(value),
        "batch.v1.Job" => {
            labels_from_template(value);
            if let Some(spec) = value.get_mut("spec") {
                job(spec);
            }
        }
        "batch.v1.PodFailurePolicyOnPodConditionsPattern" => value.set_default("status", "True"),
        "batch.v1.CronJobSpec" => {
            value.set_default("concurrencyPolicy", "Allow");
            value.set_default("successfulJobsHistoryLimit", 3);
            value.set_default("failedJobsHistoryLimit", 1);
        }
        "autoscaling.v1.HorizontalPodAutoscalerSpec" => {
            value.set_default("minReplicas", 1);
            value.set_default("targetCPUUtilizationPercentage", DEFAULT_CPU_UTILIZATION);
        }
        "autoscaling.v2.HorizontalPodAutoscalerSpec" => {
            value.set_default("minReplicas", 1);
            value.set_default("metrics", Draft::List(vec![cpu_metric()]));
        }
        "autoscaling.v2.HorizontalPodAutoscalerBehavior" => scaling_behavior(value),
        "scheduling.v1.PriorityClass" => value.set_default("preemptionPolicy", "PreemptLowerPriority"),
        _ => {}
    }
}

fn rolling_update<'a>(strategy: &mut Draft<'a>, max_unavailable: Draft<'a>, max_surge: Draft<'a>) {
    strategy.set_default("type", "RollingUpdate");
    if strategy.text_at(&["type"]) == "RollingUpdate"
        && let Some(bounds) = strategy.object_or_default("rollingUpdate")
    {
        bounds.set_default("maxUnavailable", max_unavailable);
        bounds.set_default("maxSurge", max_surge);
    }
}

fn stateful_set(spec: &mut Draft<'_>) {
    spec.set_default("replicas", 1);
    spec.set_default("revisionHistoryLimit", 10);
    spec.set_default("podManagementPolicy", "OrderedReady");
    if let Some(retention) = spec.object_or_default("persistentVolumeClaimRetentionPolicy") {
        retention.set_default("whenDeleted", "Retain");
        retention.set_default("whenScaled", "Retain");
    }
    for claim in spec.each_in("volumeClaimTemplates") {
        claim.set("apiVersion", "v1");
        claim.set("kind", "PersistentVolumeClaim");
    }
}

fn labels_from_template(object: &mut Draft<'_>) {
    if let Some(labels) = object.copy_of(&["spec", "template", "metadata", "labels"])
        && let Some(metadata) = object.get_mut("metadata")
    {
        metadata.set_default("labels", labels);
    }
}

/// A CronJob's template gets none of these.
fn job(spec: &mut Draft<'_>) {
    if !spec.has("parallelism") {
        spec.set_default("completions", 1);
        spec.set("parallelism", 1);
    }
    spec.set_default("backoffLimit", if spec.has("backoffLimitPerIndex") { i64::from(i32::MAX) } else { 6 });
    spec.set_default("completionMode", "NonIndexed");
    spec.set_default("suspend", false);
    spec.set_default("manualSelector", false);
    let replacement = if spec.has("podFailurePolicy") { "Failed" } else { "TerminatingOrFailed" };
    spec.set_default("podReplacementPolicy", replacement);
}

fn cpu_metric() -> Draft<'static> {
    let target = Draft::object([
        ("type", "Utilization".into()),
        ("averageUtilization", DEFAULT_CPU_UTILIZATION.into()),
    ]);
    let resource = Draft::object([("name", "cpu".into()), ("target", target)]);
    Draft::object([("type", "Resource".into()), ("resource", resource)])
}

fn scaling_behavior(behavior: &mut Draft<'_>) {
    let policy = |kind: &'static str, value: i64| {
        Draft::object([("type", kind.into()), ("value", value.into()), ("periodSeconds", 15.into())])
    };
    if let Some(up) = behavior.object_or_default("scaleUp") {
        up.set_default("stabilizationWindowSeconds", 0);
        up.set_default("selectPolicy", "Max");
        up.set_default("policies", Draft::List(vec![policy("Pods", 4), policy("Percent", 100)]));
    }
    if let Some(down) = behavior.object_or_default("scaleDown") {
        down.set_default("selectPolicy", "Max");
        down.set_default("policies", Draft::List(vec![policy("Percent", 100)]));
    }
}
