//! What the API server changes in a decoded object before it stores it, as far as no cluster has a say in that.

use std::collections::{HashMap, HashSet};

use super::defaults::{is_externally_accessible, qos_class};
use crate::json::{Draft, Nulls, Value};

/// Prepares an object of the type with this name, such as `core.v1.Pod`, for its creation.
pub fn for_create(type_name: &str, object: &mut Draft<'_>) {
    let Some(spec) = object.get_mut("spec") else { return };
    match type_name {
        "core.v1.Pod" => {
            let class = qos_class(spec);
            if let Some(status) = object.get_mut("status") {
                status.set_default("phase", "Pending");
                status.set_default("qosClass", class);
            }
        }
        "core.v1.PersistentVolume" => {
            if let Some(status) = object.get_mut("status") {
                status.set_default("phase", "Pending");
            }
        }
        "core.v1.Namespace" => {
            spec.set_default("finalizers", Draft::List(Vec::new()));
            if let Some(finalizers) = spec.get_mut("finalizers").and_then(Draft::items_mut)
                && finalizers.iter().all(|finalizer| finalizer.as_str() != Some("kubernetes"))
            {
                finalizers.push("kubernetes".into());
            }
        }
        "core.v1.PersistentVolumeClaim" => mirror_data_source(spec),
        "core.v1.Service" => complete_addresses(spec),
        _ => {}
    }
}

/// Prepares such an object to replace `old`.
pub fn for_update<'a>(type_name: &str, object: &mut Draft<'a>, old: Value<'a>) {
    let (Some(spec), Some(old_spec)) = (object.get_mut("spec"), old.get("spec")) else { return };
    match type_name {
        "core.v1.Namespace" => *spec = old_spec.into(),
        "core.v1.PersistentVolumeClaim" => mirror_data_source(spec),
        "core.v1.Service" => {
            keep_allocated_values(spec, old_spec);
            drop_what_the_type_lacks(spec, old_spec);
            complete_addresses(spec);
        }
        _ => {}
    }
}

/// `dataSourceRef` is the general form of `dataSource`, which can name only a claim or a snapshot.
fn mirror_data_source(spec: &mut Draft<'_>) {
    match (spec.copy_of(&["dataSource"]), spec.copy_of(&["dataSourceRef"])) {
        (Some(source), None) => match (source.text_at(&["apiGroup"]), source.text_at(&["kind"])) {
            ("", "PersistentVolumeClaim") | ("snapshot.storage.k8s.io", "VolumeSnapshot") => {
                spec.set("dataSourceRef", source);
            }
            _ => {
                spec.remove("dataSource");
            }
        },
        (None, Some(reference)) if !reference.has("namespace") => spec.set("dataSource", reference),
        _ => {}
    }
}

fn complete_addresses(spec: &mut Draft<'_>) {
    if !has_cluster_ip(spec) {
        return;
    }
    if let Some(address) = spec.copy_of(&["clusterIP"]) {
        spec.set_default("clusterIPs", Draft::List(vec![address]));
    }
    let takes_any_family = spec.text_at(&["clusterIP"]) == "None" && !spec.has("selector");
    spec.set_default("ipFamilyPolicy", if takes_any_family { "RequireDualStack" } else { "SingleStack" });
}

/// A manifest that names no address or node port keeps the one that the Service has.
fn keep_allocated_values<'a>(spec: &mut Draft<'a>, old: Value<'a>) {
    let old_spec = Draft::from(old);
    let keep = |spec: &mut Draft<'a>, name: &'static str| {
        if let Some(allocated) = old.get(name) {
            spec.set_default(name, allocated);
        }
    };
    if has_cluster_ip(&old_spec) && has_cluster_ip(spec) {
        for name in ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"] {
            keep(spec, name);
        }
    }
    if is_unchanged(spec, old, "clusterIPs") && !is_unchanged(spec, old, "clusterIP") {
        spec.remove("clusterIPs");
    }
    if has_health_check_port(&old_spec) && has_health_check_port(spec) {
        keep(spec, "healthCheckNodePort");
    }
    if has_node_ports(&old_spec) && has_node_ports(spec) {
        let taken = node_ports(spec);
        let old_ports = old.get("ports").into_iter().flat_map(Value::items);
        let by_name: HashMap<&str, i64> = old_ports
            .filter_map(|port| Some((port.text_at(&["name"]), port.get("nodePort")?.as_integer()?)))
            .collect();
        for port in spec.each_in("ports") {
            if let Some(&number) = by_name.get(port.text_at(&["name"]))
                && !taken.contains(&number)
            {
                port.set_default("nodePort", number);
            }
        }
    }
}

/// A field that only the old type of a Service may have goes with that type, unless the update changes it.
fn drop_what_the_type_lacks(spec: &mut Draft<'_>, old: Value<'_>) {
    type Applies = fn(&Draft<'_>) -> bool;
    let dependent_fields: [(Applies, &[&str]); 4] = [
        (has_cluster_ip, &["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"]),
        (has_health_check_port, &["healthCheckNodePort"]),
        (is_load_balancer, &["allocateLoadBalancerNodePorts", "loadBalancerClass"]),
        (is_externally_accessible, &["externalTrafficPolicy"]),
    ];
    let mut old_spec = Draft::from(old);
    for (applies, names) in dependent_fields {
        if applies(&old_spec) && !applies(spec) {
            for name in names {
                if is_unchanged(spec, old, name) {
                    spec.remove(name);
                }
            }
        }
    }
    if has_node_ports(&old_spec)
        && !has_node_ports(spec)
        && node_ports(spec).is_subset(&node_ports(&mut old_spec))
    {
        for port in spec.each_in("ports") {
            port.remove("nodePort");
        }
    }
}

fn is_unchanged(spec: &Draft<'_>, old: Value<'_>, name: &str) -> bool {
    match (spec.descend(&[name]), old.get(name)) {
        (Some(new), Some(old)) => new.to_document().is_ok_and(|new| new.root().same_as(old, Nulls::Absent)),
        (new, old) => new.is_none() && old.is_none(),
    }
}

fn node_ports(spec: &mut Draft<'_>) -> HashSet<i64> {
    spec.each_in("ports").filter_map(|port| port.integer_at(&["nodePort"])).collect()
}

fn has_cluster_ip(spec: &Draft<'_>) -> bool {
    spec.text_at(&["type"]) != "ExternalName"
}

fn is_load_balancer(spec: &Draft<'_>) -> bool {
    spec.text_at(&["type"]) == "LoadBalancer"
}

fn has_node_ports(spec: &Draft<'_>) -> bool {
    is_load_balancer(spec) || spec.text_at(&["type"]) == "NodePort"
}

fn has_health_check_port(spec: &Draft<'_>) -> bool {
    is_load_balancer(spec) && spec.text_at(&["externalTrafficPolicy"]) == "Local"
}
