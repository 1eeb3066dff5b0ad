//! Access from outside the Kubernetes cluster.

use super::model::Exposure;
use crate::engine::{Report, rules};

rules! {
    UNISOCKET_MEMBER_ACCESS = "hazelcast/expose-unisocket-member-access" {
        summary: "a Unisocket cluster sets no member access",
        why: "Unisocket clients go through one Service, so single members are never exposed.",
        failing: "spec: {exposeExternally: {type: Unisocket, memberAccess: LoadBalancer}}",
        passing: "spec: {exposeExternally: {type: Smart, memberAccess: LoadBalancer}}",
    }
    NODE_DISCOVERY = "hazelcast/expose-node-discovery" {
        summary: "NodePortExternalIP is used only where node discovery is on",
        why: "A member learns its node's external address from the Node object, which it may not read otherwise.",
        given: "flags: ['--hazelcast-node-discovery=false']",
        failing: "spec: {exposeExternally: {memberAccess: NodePortExternalIP}}",
        passing: "spec: {exposeExternally: {memberAccess: LoadBalancer}}",
    }
    DISCOVERY_SERVICE_TYPE = "hazelcast/expose-discovery-service-type" {
        summary: "the discovery Service is a NodePort or a LoadBalancer",
        why: "No other type of Service can be reached from outside.",
        failing: "spec: {exposeExternally: {discoveryServiceType: ClusterIP}}",
        passing: "spec: {exposeExternally: {discoveryServiceType: NodePort}}",
    }
}

pub fn check(exposure: &Exposure<'_>, has_node_discovery: bool, report: &mut Report) {
    let Exposure { kind, member_access, discovery_service_type } = exposure;
    match (kind.non_empty_or("Smart"), member_access.non_empty()) {
        (Some("Unisocket"), Some(_)) => {
            report.forbidden(
                &UNISOCKET_MEMBER_ACCESS,
                member_access,
                "must not be set when type is Unisocket",
            );
        }
        (Some("Smart"), Some("NodePortExternalIP")) if !has_node_discovery => {
            report.invalid(&NODE_DISCOVERY, member_access, "needs node discovery, which is off");
        }
        _ => {}
    }
    if discovery_service_type.non_empty().is_some_and(|kind| !matches!(kind, "NodePort" | "LoadBalancer")) {
        report.invalid(&DISCOVERY_SERVICE_TYPE, discovery_service_type, "must be NodePort or LoadBalancer");
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::testing::table;

    fn exposed(fields: &str) -> String {
        format!("spec: {{exposeExternally: {{{fields}}}}}")
    }

    #[test]
    fn unisocket_has_no_member_access() {
        table(
            &UNISOCKET_MEMBER_ACCESS,
            &[
                ("Smart by default", &exposed("memberAccess: LoadBalancer"), &[]),
                ("empty is absent", &exposed("type: Unisocket, memberAccess: ''"), &[]),
                (
                    "set",
                    &exposed("type: Unisocket, memberAccess: NodePortNodeName"),
                    &["spec.exposeExternally.memberAccess Forbidden"],
                ),
            ],
        );
    }

    #[test]
    fn external_addresses_need_node_discovery() {
        let external = exposed("memberAccess: NodePortExternalIP");
        table(
            &NODE_DISCOVERY,
            &[
                ("off", &external, &["spec.exposeExternally.memberAccess Invalid"]),
                ("on by default", &format!("{{{external}, given: {{flags: []}}}}"), &[]),
                ("omitted", &exposed(""), &[]),
                ("Unisocket", &exposed("type: Unisocket, memberAccess: NodePortExternalIP"), &[]),
            ],
        );
    }

    #[test]
    fn the_discovery_service_is_reachable() {
        table(
            &DISCOVERY_SERVICE_TYPE,
            &[
                ("the default", &exposed("discoveryServiceType: ''"), &[]),
                ("LoadBalancer", &exposed("discoveryServiceType: LoadBalancer"), &[]),
                (
                    "lower case",
                    &exposed("discoveryServiceType: nodeport"),
                    &["spec.exposeExternally.discoveryServiceType Invalid"],
                ),
            ],
        );
    }
}
