//! The ports of the advanced network: those for replication over a WAN, and that for clients.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::context::Context;
use super::examples::{LICENSED, ON_OLDEST, WITH_LICENSE_ON_NEWEST};
use super::model::{AdvancedNetwork, Text, Wan};
use super::release::{Release, V5_13, V5_19};
use crate::engine::reader::{Field, Section, model};
use crate::engine::{Report, Rule, rules};

/// The ports on which every member listens, and what for.
const RESERVED_PORTS: [(u64, &str); 3] = [(5701, "clients"), (5702, "members"), (8081, "the REST API")];

/// The ports that clients cannot be moved to.
const NOT_FOR_CLIENTS: [i64; 4] = [5702, 5710, 8080, 8081];

/// The CRD's default from 5.13 on.
pub const DEFAULT_WAN_PORT: i64 = 5710;

const MAX_PORT: u64 = 65_535;

rules! {
    SERVICE_TYPE = "hazelcast/wan-service-type" {
        summary: "a WAN endpoint's Service has a type that the operator supports",
        why: "Those are ClusterIP and LoadBalancer, and from 5.13 on also NodePort and WithExposeExternally.",
        given: ON_OLDEST,
        failing: "spec: {advancedNetwork: {wan: [{name: tokyo, port: 5710, portCount: 5, serviceType: NodePort}]}}",
        passing: "spec: {advancedNetwork: {wan: [{name: tokyo, port: 5710, portCount: 5, serviceType: LoadBalancer}]}}",
    }
    PORT_NEGATIVE = "hazelcast/wan-port-negative" {
        summary: "a WAN port and its count are not negative",
        why: "The CRD lets a negative number in, but the operator cannot decode it.",
        given: ON_OLDEST,
        failing: "spec: {advancedNetwork: {wan: [{name: tokyo, port: 5710, portCount: -1}]}}",
        passing: "spec: {advancedNetwork: {wan: [{name: tokyo, port: 5710, portCount: 1}]}}",
    }
    PORTS_OVERLAP = "hazelcast/wan-ports-overlap" {
        summary: "no two WAN endpoints share a port",
        why: "A member can listen on a port only once. An endpoint takes `portCount` ports from `port` on, and \
              at least one. From 5.13 on it takes just one, which is 5710 by default.",
        given: ON_OLDEST,
        failing: "spec: {advancedNetwork: {wan: [{name: tokyo, port: 5710, portCount: 5},
                  {name: lima, port: 5714, portCount: 5}]}}",
        passing: "spec: {advancedNetwork: {wan: [{name: tokyo, port: 5710, portCount: 5},
                  {name: lima, port: 5715, portCount: 5}]}}",
    }
    PORTS_RESERVED = "hazelcast/wan-ports-reserved" {
        summary: "no WAN endpoint takes port 5701, 5702 or 8081",
        why: "Members already listen there for clients, for each other and for the REST API.",
        given: ON_OLDEST,
        failing: "spec: {advancedNetwork: {wan: [{name: tokyo, port: 5700, portCount: 5}]}}",
        passing: "spec: {advancedNetwork: {wan: [{name: tokyo, port: 5710, portCount: 5}]}}",
    }
    PORT_LIMIT = "hazelcast/wan-port-limit" {
        summary: "a WAN port is at most 65535",
        why: "There is no higher TCP port. The operator refuses one from 5.13 on.",
        base: Some(LICENSED),
        given: WITH_LICENSE_ON_NEWEST,
        failing: "spec: {advancedNetwork: {wan: [{name: tokyo, port: 75710}]}}",
        passing: "spec: {advancedNetwork: {wan: [{name: tokyo, port: 5710}]}}",
    }
    CLIENT_PORT_RESERVED = "hazelcast/client-port-reserved" {
        summary: "the port for clients is not 5702, 5710, 8080 or 8081",
        why: "Members have other uses for those. The port can be set from 5.19 on.",
        base: Some(LICENSED),
        given: WITH_LICENSE_ON_NEWEST,
        failing: "spec: {advancedNetwork: {clientServerSocketEndpointConfig: {port: 8080}}}",
        passing: "spec: {advancedNetwork: {clientServerSocketEndpointConfig: {port: 6701}}}",
    }
}

model! {
    struct ClientEndpoint<'a> {
        port: Field<'a, i64>,
    }
}

/// Wide enough for the sum of any two 64-bit signed integers that are not negative.
type Ports = RangeInclusive<u64>;

pub fn check<'a>(
    network: &AdvancedNetwork<'a>,
    release: Release,
    context: &Context<'a>,
    report: &mut Report,
) {
    if release >= V5_19 {
        let endpoint: Section<'_, ClientEndpoint<'_>> = context.read(network.client_endpoint, report);
        if endpoint.port.get().is_some_and(|port| NOT_FOR_CLIENTS.contains(&port)) {
            report.invalid(&CLIENT_PORT_RESERVED, &endpoint.port, "must not be 5702, 5710, 8080 or 8081");
        }
    }
    let mut taken = TakenPorts::default();
    for entry in network.wan.items() {
        let Some(wan) = entry.get() else { continue };
        check_service_type(&wan.service_type, release, report);
        let Some(ports) = checked_ports(wan, release, context, report) else { continue };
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

fn check_service_type(field: &Text<'_>, release: Release, report: &mut Report) {
    let detail = match field.non_empty() {
        None | Some("ClusterIP" | "LoadBalancer") => return,
        Some(_) if release < V5_13 => "must be ClusterIP or LoadBalancer",
        Some("NodePort" | "WithExposeExternally") => return,
        Some(_) => "must be ClusterIP, LoadBalancer, NodePort or WithExposeExternally",
    };
    report.forbidden(&SERVICE_TYPE, field, detail);
}

/// The ports that an endpoint takes, unless a number is negative or unreadable.
fn checked_ports<'a>(
    wan: &Wan<'a>,
    release: Release,
    context: &Context<'a>,
    report: &mut Report,
) -> Option<Ports> {
    if release < V5_13 {
        let count: Field<'_, i64> = context.read(wan.port_count, report);
        let (first, count) = unsigned(&wan.port, 0, report).zip(unsigned(&count, 0, report))?;
        return Some(first..=first + count.max(1) - 1);
    }
    let port = unsigned(&wan.port, DEFAULT_WAN_PORT, report)?;
    if port > MAX_PORT {
        report.invalid(&PORT_LIMIT, &wan.port, format!("must be at most {MAX_PORT}"));
    }
    Some(port..=port)
}

fn unsigned(field: &Field<'_, i64>, default: i64, report: &mut Report) -> Option<u64> {
    let number = u64::try_from(field.or(default)?).ok();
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
mod tests;
