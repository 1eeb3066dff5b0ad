//! Settings of the cluster as a whole.

use super::checks::one_of;
use super::model::Spec;
use crate::engine::reader::IntOrString::{Int, String};
use crate::engine::{Report, rules};

rules! {
    PROTOCOL_VERSION = "polardbx/protocol-version" {
        summary: "the MySQL protocol version is 5.7 or 8.0",
        why: "The compute nodes speak these two. 5 and 8 are accepted as short forms.",
        failing: "spec: {protocolVersion: '5.6'}",
        passing: "spec: {protocolVersion: '5.7'}",
    }
    RPC_PROTOCOL_VERSION = "polardbx/rpc-protocol-version" {
        summary: "the RPC protocol version is 1 or 2",
        why: "Compute nodes would not reach the data nodes with any other. A value that is no number takes the default.",
        failing: "spec: {config: {cn: {static: {RPCProtocolVersion: 3}}}}",
        passing: "spec: {config: {cn: {static: {RPCProtocolVersion: 2}}}}",
    }
    SERVICE_TYPE = "polardbx/service-type" {
        summary: "each service type is one that Kubernetes has",
        why: "The operator copies it into a Service, which the API server would refuse.",
        failing: "spec: {serviceType: Headless}",
        passing: "spec: {serviceType: NodePort}",
    }
    UPGRADE_STRATEGY = "polardbx/upgrade-strategy" {
        summary: "the upgrade strategy is Recreate or RollingUpgrade",
        why: "The operator has no other. A Deployment's RollingUpdate is a different word.",
        failing: "spec: {upgradeStrategy: RollingUpdate}",
        passing: "spec: {upgradeStrategy: RollingUpgrade}",
    }
    READONLY_NEEDS_PRIMARY = "polardbx/readonly-needs-primary" {
        summary: "a read-only cluster names its primary",
        why: "It has no data of its own, and replicates that of the primary cluster.",
        failing: "spec: {readonly: true}",
        passing: "spec: {readonly: true, primaryCluster: orders-main}",
    }
}

pub fn check(spec: &Spec<'_>, report: &mut Report) {
    if let Some(version) = spec.protocol_version.get()
        && !matches!(version, Int(0 | 5 | 8) | String("5" | "5.7" | "8" | "8.0"))
    {
        report.not_supported(&PROTOCOL_VERSION, &spec.protocol_version, &["5", "5.7", "8", "8.0"]);
    }

    let rpc_version = &spec.config.cn.fixed.rpc_protocol_version;
    let is_supported = match rpc_version.get() {
        None | Some(Int(0..=2) | String("1" | "2")) => true,
        Some(Int(_)) => false,
        // The operator replaces zero, and whatever is no number, with its default.
        Some(String(text)) => text.parse::<i64>().unwrap_or(0) == 0,
    };
    if !is_supported {
        report.not_supported(&RPC_PROTOCOL_VERSION, rpc_version, &["1", "2"]);
    }

    let nodes = &spec.topology.nodes;
    for service_type in
        [&spec.service_type, &nodes.gms.template.service_type, &nodes.dn.template.service_type]
    {
        one_of(
            &SERVICE_TYPE,
            service_type,
            &["ClusterIP", "NodePort", "LoadBalancer", "ExternalName"],
            report,
        );
    }
    one_of(&UPGRADE_STRATEGY, &spec.upgrade_strategy, &["Recreate", "RollingUpgrade"], report);

    if spec.readonly.get() == Some(true) && spec.primary_cluster.is_empty() {
        report
            .invalid(&READONLY_NEEDS_PRIMARY, &spec.primary_cluster, "must be set when readonly is true")
            .amounts(());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::testing::table;

    #[test]
    fn protocol_versions_are_compared_as_text() {
        let refused = &["spec.protocolVersion NotSupported"];
        table(
            &PROTOCOL_VERSION,
            &[
                ("an integer", "spec: {protocolVersion: 8}", &[]),
                ("zero is the default", "spec: {protocolVersion: 0}", &[]),
                ("a quoted zero is not", "spec: {protocolVersion: '0'}", refused),
                ("nor is empty text", "spec: {protocolVersion: ''}", refused),
            ],
        );
        let refused = &["spec.config.cn.static.RPCProtocolVersion NotSupported"];
        table(
            &RPC_PROTOCOL_VERSION,
            &[
                ("no number is the default", "spec: {config: {cn: {static: {RPCProtocolVersion: v2}}}}", &[]),
                (
                    "another spelling of 1",
                    "spec: {config: {cn: {static: {RPCProtocolVersion: '01'}}}}",
                    refused,
                ),
                ("negative", "spec: {config: {cn: {static: {RPCProtocolVersion: -1}}}}", refused),
            ],
        );
    }

    #[test]
    fn enumerations_are_exact() {
        table(
            &SERVICE_TYPE,
            &[
                ("empty is the default", "spec: {serviceType: ''}", &[]),
                (
                    "in a template",
                    "spec: {topology: {nodes: {dn: {template: {serviceType: nodeport}}}}}",
                    &["spec.topology.nodes.dn.template.serviceType NotSupported"],
                ),
            ],
        );
        table(
            &UPGRADE_STRATEGY,
            &[
                ("known", "spec: {upgradeStrategy: Recreate}", &[]),
                ("lower case", "spec: {upgradeStrategy: recreate}", &["spec.upgradeStrategy NotSupported"]),
            ],
        );
    }

    #[test]
    fn a_read_only_cluster_has_a_primary() {
        table(
            &READONLY_NEEDS_PRIMARY,
            &[
                ("writable", "spec: {readonly: false}", &[]),
                ("empty", "spec: {readonly: true, primaryCluster: ''}", &["spec.primaryCluster Invalid"]),
                (
                    "absent and empty are one fault",
                    "{spec: {readonly: true, primaryCluster: ''}, given: {old: {spec: {readonly: true}}}}",
                    &[],
                ),
            ],
        );
    }
}
