//! The endpoints for replication over a WAN.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::model::Wan;
use crate::engine::reader::{Field, List};
use crate::engine::{Report, Rule, rules};

/// The ports on which every member listens, and what for.
const RESERVED_PORTS: [(u64, &str); 3] = [(5701, "clients"), (5702, "members"), (8081, "the REST API")];

rules! {
    SERVICE_TYPE = "hazelcast/wan-service-type" {
        summary: "a WAN endpoint's Service is a ClusterIP or a LoadBalancer",
        why: "The operator supports no other type for WAN replication.",
        failing: "spec: {advancedNetwork: {wan: [{name: tokyo, port: 5710, portCount: 5, serviceType: NodePort}]}}",
        passing: "spec: {advancedNetwork: {wan: [{name: tokyo, port: 5710, portCount: 5, serviceType: LoadBalancer}]}}",
    }
    PORT_NEGATIVE = "hazelcast/wan-port-negative" {
        summary: "a WAN port and its count are not negative",
        why: "The CRD lets a negative number in, but the operator cannot decode it.",
        failing: "spec: {advancedNetwork: {wan: [{name: tokyo, port: 5710, portCount: -1}]}}",
        passing: "spec: {advancedNetwork: {wan: [{name: tokyo, port: 5710, portCount: 1}]}}",
    }
    PORTS_OVERLAP = "hazelcast/wan-ports-overlap" {
        summary: "no two WAN endpoints share a port",
        why: "A member can listen on a port only once. An endpoint takes `portCount` ports from `port` on, and \
              at least one.",
        failing: "spec: {advancedNetwork: {wan: [{name: tokyo, port: 5710, portCount: 5},
                  {name: lima, port: 5714, portCount: 5}]}}",
        passing: "spec: {advancedNetwork: {wan: [{name: tokyo, port: 5710, portCount: 5},
                  {name: lima, port: 5715, portCount: 5}]}}",
    }
    PORTS_RESERVED = "hazelcast/wan-ports-reserved" {
        summary: "no WAN endpoint takes port 5701, 5702 or 8081",
        why: "Members already listen there for clients, for each other and for the REST API.",
        failing: "spec: {advancedNetwork: {wan: [{name: tokyo, port: 5700, portCount: 5}]}}",
        passing: "spec: {advancedNetwork: {wan: [{name: tokyo, port: 5710, portCount: 5}]}}",
    }
}

/// Wide enough for the sum of any two 64-bit signed integers that are not negative.
type Ports = RangeInclusive<u64>;

pub fn check(endpoints: &List<'_, &Wan<'_>>, report: &mut Report) {
    let mut taken = TakenPorts::default();
    for entry in endpoints.items() {
        let Some(wan) = entry.get() else { continue };
        if wan.service_type.non_empty().is_some_and(|kind| !matches!(kind, "ClusterIP" | "LoadBalancer")) {
            report.forbidden(&SERVICE_TYPE, &wan.service_type, "must be ClusterIP or LoadBalancer");
        }
        let (Some(first), Some(count)) = (unsigned(&wan.port, report), unsigned(&wan.port_count, report))
        else {
            continue;
        };
        let ports = first..=first + count.max(1) - 1;
        let mut refuse = |rule: &'static Rule, detail: String| {
            report.invalid(rule, entry, detail).showing(spell(&ports).as_str()).amounts(&ports);
        };
        if let Some(port) = taken.take(&ports) {
            refuse(&PORTS_OVERLAP, format!("must not share port {port} with an earlier entry"));
        }
        if let Some((port, owner)) = RESERVED_PORTS.iter().find(|(port, _)| ports.contains(port)) {
            refuse(&PORTS_RESERVED, format!("must not include port {port}, which is reserved for {owner}"));
        }
    }
}

fn unsigned(field: &Field<'_, i64>, report: &mut Report) -> Option<u64> {
    let number = u64::try_from(field.or(0)?).ok();
    if number.is_none() {
        report.invalid(&PORT_NEGATIVE, field, "must not be negative").gates_later_rules();
    }
    number
}

fn spell(ports: &Ports) -> String {
    match (ports.start(), ports.end()) {
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first}-{last}"),
    }
}

/// Disjoint ranges, each from its key to its value, so that a long list needs no comparison of every pair.
#[derive(Default)]
struct TakenPorts(BTreeMap<u64, u64>);

impl TakenPorts {
    /// Adds `ports`, and returns the lowest of them that was taken already.
    fn take(&mut self, ports: &Ports) -> Option<u64> {
        let (mut first, mut last, mut shared) = (*ports.start(), *ports.end(), None);
        while let Some((&start, &end)) = self.0.range(..=ports.end()).next_back()
            && end >= *ports.start()
        {
            self.0.remove(&start);
            shared = Some(start.max(*ports.start()));
            (first, last) = (first.min(start), last.max(end));
        }
        self.0.insert(first, last);
        shared
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::testing::table;

    fn wan(entries: &str) -> String {
        format!("spec: {{advancedNetwork: {{wan: [{entries}]}}}}")
    }

    fn changed(old: &str, new: &str) -> String {
        format!("{{{}, given: {{old: {{{}}}}}}}", wan(new), wan(old))
    }

    #[test]
    fn the_service_type_is_supported() {
        table(
            &SERVICE_TYPE,
            &[
                ("supported", &wan("{serviceType: ClusterIP}, {serviceType: ''}, {}"), &[]),
                (
                    "unknown",
                    &wan("{}, {serviceType: Headless}"),
                    &["spec.advancedNetwork.wan[1].serviceType Forbidden"],
                ),
            ],
        );
    }

    #[test]
    fn numbers_are_not_negative() {
        table(
            &PORT_NEGATIVE,
            &[
                ("zero", &wan("{port: 0, portCount: 0}"), &[]),
                (
                    "both",
                    &wan("{port: -1, portCount: -1}"),
                    &[
                        "spec.advancedNetwork.wan[0].port Invalid",
                        "spec.advancedNetwork.wan[0].portCount Invalid",
                    ],
                ),
            ],
        );
    }

    #[test]
    fn ranges_are_disjoint() {
        let (second, third) = ("spec.advancedNetwork.wan[1] Invalid", "spec.advancedNetwork.wan[2] Invalid");
        let largest = format!("{{port: {0}, portCount: {0}}}", i64::MAX);
        table(
            &PORTS_OVERLAP,
            &[
                ("neighbours", &wan("{port: 10, portCount: 5}, {port: 15}, {port: 9}"), &[]),
                ("the last port", &wan("{port: 10, portCount: 5}, {port: 14}"), &[second]),
                ("the first port", &wan("{port: 10, portCount: 5}, {port: 9, portCount: 2}"), &[second]),
                ("a count of 0 is one port", &wan("{port: 10, portCount: 0}, {port: 10}"), &[second]),
                (
                    "inside a wide one",
                    &wan("{port: 10, portCount: 90}, {port: 20}, {port: 50}"),
                    &[second, third],
                ),
                ("around two", &wan("{port: 20}, {port: 50}, {port: 10, portCount: 90}"), &[third]),
                (
                    "a refused entry still takes its ports",
                    &wan("{port: 10}, {port: 10, portCount: 5}, {port: 14}"),
                    &[second, third],
                ),
                ("a negative entry takes none", &wan("{port: 10, portCount: -1}, {port: 10}"), &[]),
                ("the largest numbers", &wan(&format!("{largest}, {largest}")), &[second]),
            ],
        );
    }

    #[test]
    fn ranges_leave_reserved_ports_alone() {
        let first = &["spec.advancedNetwork.wan[0] Invalid"];
        table(
            &PORTS_RESERVED,
            &[
                ("around them", &wan("{port: 5700}, {port: 5703, portCount: 2378}, {port: 8082}"), &[]),
                ("clients", &wan("{port: 5700, portCount: 2}"), first),
                ("members", &wan("{port: 5702}"), first),
                ("REST", &wan("{port: 5703, portCount: 2379}"), first),
                ("all three are one fault", &wan("{port: 1, portCount: 9000}"), first),
                (
                    "a stored range is excused",
                    &changed("{port: 5701}", "{port: 5701, portCount: 1, name: a}"),
                    &[],
                ),
                ("a wider one is not", &changed("{port: 5701}", "{port: 5701, portCount: 2}"), first),
            ],
        );
    }
}
