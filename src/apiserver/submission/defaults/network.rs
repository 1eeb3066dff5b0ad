//! Services, and the kinds around them.

use crate::json::Draft;

const DEFAULT_AFFINITY_SECONDS: i64 = 3 * 60 * 60;

pub fn apply(type_name: &str, value: &mut Draft<'_>) {
    match type_name {
        "core.v1.ServiceSpec" => service(value),
        "core.v1.ServicePort" => {
            value.set_default("protocol", "TCP");
            let target = value.copy_of(&["targetPort"]).unwrap_or_default();
            if (target.as_integer() == Some(0) || target.as_str() == Some(""))
                && let Some(port) = value.integer_at(&["port"])
            {
                value.set("targetPort", port);
            }
        }
        "core.v1.EndpointPort" | "discovery.v1.EndpointPort" | "networking.v1.NetworkPolicyPort" => {
            value.set_default("protocol", "TCP");
        }
        "networking.v1.NetworkPolicySpec" => {
            let mut directions = vec!["Ingress".into()];
            if value.has("egress") {
                directions.push("Egress".into());
            }
            value.set_default("policyTypes", Draft::List(directions));
        }
        "networking.v1.IngressClassParametersReference" => value.set_default("scope", "Cluster"),
        _ => {}
    }
}

fn service(spec: &mut Draft<'_>) {
    spec.set_default("type", "ClusterIP");
    spec.set_default("sessionAffinity", "None");
    let timeout = ["sessionAffinityConfig", "clientIP", "timeoutSeconds"];
    match spec.text_at(&["sessionAffinity"]) {
        "None" => {
            spec.remove("sessionAffinityConfig");
        }
        "ClientIP" if spec.descend(&timeout).is_none() => spec.set_at(&timeout, DEFAULT_AFFINITY_SECONDS),
        _ => {}
    }
    if is_externally_accessible(spec) {
        spec.set_default("externalTrafficPolicy", "Cluster");
    }
    if spec.text_at(&["type"]) != "ExternalName" {
        spec.set_default("internalTrafficPolicy", "Cluster");
    }
    if spec.text_at(&["type"]) == "LoadBalancer" {
        spec.set_default("allocateLoadBalancerNodePorts", true);
    }
}

/// Whether the Service with this `spec` takes traffic from outside the cluster.
pub fn is_externally_accessible(spec: &Draft<'_>) -> bool {
    match spec.text_at(&["type"]) {
        "NodePort" | "LoadBalancer" => true,
        "ClusterIP" => spec.has("externalIPs"),
        _ => false,
    }
}
