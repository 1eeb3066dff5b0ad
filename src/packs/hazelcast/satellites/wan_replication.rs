//! Replication to another cluster, and its one-off synchronisation.

use super::setting::Shape::{Defaults, Int32DroppedIfZero, Rewritten, Text};
use super::setting::{Setting, TEXT};
use super::subject::{SPEC_IMMUTABLE, Subject};
use crate::engine::{Class, Report, rules};
use crate::packs::hazelcast::wan::DEFAULT_WAN_PORT;

rules! {
    IMMUTABLE = "hazelcast/wan-replication-immutable" {
        class: Class::Transition,
        summary: "a WanReplication keeps its target, endpoints, queue, batch and acknowledgement",
        why: "Hazelcast cannot change a publisher once it is added. The maps to replicate may change, and an \
              endpoint without a port has 5710.",
        base: Some("{apiVersion: hazelcast.com/v1alpha1, kind: WanReplication, metadata: {name: to-lima},
                    spec: {resources: [{name: carts}], targetClusterName: lima, endpoints: lima.example.com}}"),
        given: "old: {}",
        failing: "spec: {endpoints: 'lima.example.com:5711'}",
        passing: "spec: {endpoints: 'lima.example.com:5710'}",
    }
}

const FIXED: &[Setting] = &[
    ("targetClusterName", TEXT),
    ("endpoints", Rewritten(with_ports)),
    (
        "queue",
        Defaults(&[
            ("capacity", Int32DroppedIfZero(10_000)),
            ("fullBehavior", Text("DISCARD_AFTER_MUTATION")),
        ]),
    ),
    ("batch", Defaults(&[("size", Int32DroppedIfZero(500)), ("maximumDelay", Int32DroppedIfZero(1000))])),
    (
        "acknowledgement",
        Defaults(&[("type", Text("ACK_ON_OPERATION_COMPLETE")), ("timeout", Int32DroppedIfZero(60_000))]),
    ),
];

pub fn check(subject: &Subject<'_, '_>, report: &mut Report) {
    subject.keep(&IMMUTABLE, FIXED, report);
}

pub fn check_sync(subject: &Subject<'_, '_>, report: &mut Report) {
    subject.keep(&SPEC_IMMUTABLE, &[("wanReplicationResourceName", TEXT)], report);
}

/// A list of endpoints as the operator writes it back.
fn with_ports(list: &str) -> String {
    let mut rewritten = String::new();
    for endpoint in list.split(',').map(str::trim).filter(|endpoint| !endpoint.is_empty()) {
        if !rewritten.is_empty() {
            rewritten.push(',');
        }
        match endpoint.matches(':').count() {
            0 => rewritten += &format!("{endpoint}:{DEFAULT_WAN_PORT}"),
            // An IPv6 address has a port only after a bracket.
            2.. if !endpoint.contains("]:") => rewritten += &format!("[{endpoint}]:{DEFAULT_WAN_PORT}"),
            _ => rewritten += endpoint,
        }
    }
    rewritten
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::testing::table;

    #[test]
    fn endpoints_get_the_default_port() {
        assert_eq!(with_ports(" a, ,b:1,fd00::1,[fd00::2]:2,"), "a:5710,b:1,[fd00::1]:5710,[fd00::2]:2");
    }

    #[test]
    fn the_operator_may_turn_a_zero_into_the_default() {
        let forbidden = &["spec.batch Forbidden"];
        let delay = |old, new| {
            format!(
                "{{spec: {{batch: {{maximumDelay: {new}}}}}, given: {{old: {{spec: {{batch: {{maximumDelay: {old}}}}}}}}}}}"
            )
        };
        table(
            &IMMUTABLE,
            &[
                ("the default", &delay(0, 1000), &[]),
                ("another value", &delay(0, 999), forbidden),
                ("back to zero", &delay(1000, 0), forbidden),
            ],
        );
    }
}
